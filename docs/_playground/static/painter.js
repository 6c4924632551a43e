// Paints what bridge/scenes.py sends, as scatter_ref/draw/paint/svg.py would paint it for a page.

function svgNode(tag, attributes) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== false && value !== "") node.setAttribute(name, value);
  }
  return node;
}

const colour = (name) => `var(--scatter-${name},${PAINT.colours[name]})`;
const short = (number) => Number(number.toFixed(3));

function outline(d, [stroke, fill, weight, dashed]) {
  const style = [
    `fill:${fill ? colour(fill) : "none"}`,
    dashed && `stroke-dasharray:${PAINT.dashes}`,
    stroke && `stroke:${colour(stroke)}`,
    stroke && weight !== 1 && `stroke-width:${weight}`,
  ];
  return svgNode("path", { d, style: style.filter(Boolean).join(";") });
}

function pathData(verbs, points) {
  let at = 0;
  const next = () => points[at++].map(short).join(" ");
  return verbs.replace(/CCC|QQ|./g, (run) => (run === "Z" ? "z" : run[0] + [...run].map(next).join(" ")));
}

const PAINTERS = {
  path: (verbs, points, pen) => outline(pathData(verbs, points), pen),

  box(left, top, width, height, radius, pen) {
    const [right, bottom, r] = [left + width, top + height, Math.min(radius, width / 2, height / 2)];
    if (!r) return outline(pathData("MLLLZ", [[left, top], [right, top], [right, bottom], [left, bottom]]), pen);
    // The control points of a quarter circle stand this far from its corner.
    const k = Number((r * 0.4477).toFixed(1));
    const points = [
      [left + r, top],
      ...[[right - r, top], [right - k, top], [right, top + k], [right, top + r]],
      ...[[right, bottom - r], [right, bottom - k], [right - k, bottom], [right - r, bottom]],
      ...[[left + r, bottom], [left + k, bottom], [left, bottom - k], [left, bottom - r]],
      ...[[left, top + r], [left, top + k], [left + k, top], [left + r, top]],
    ];
    return outline(pathData(`M${"LCCC".repeat(4)}Z`, points), pen);
  },

  text(x, y, text, ink, anchor, isUpright, part, [size, isMono, isBold]) {
    const node = svgNode("text", {
      x: short(x),
      y: short(y),
      transform: isUpright && `rotate(-90 ${short(x)} ${short(y)})`,
      style: `${anchor === "start" ? "" : `text-anchor:${anchor};`}fill:${colour(ink)}`,
      "font-size": size,
      "font-family": !isMono && PAINT.sans,
      "font-weight": isBold && "bold",
      "data-part": part,
    });
    node.textContent = text;
    return node;
  },
};

function paint({ width, height, alt, groups }) {
  const svg = svgNode("svg", {
    width,
    height,
    role: "img",
    viewBox: `0 0 ${width} ${height}`,
    "aria-label": alt,
    "font-family": PAINT.mono,
    "stroke-linejoin": "round",
  });
  for (const { hook, items } of groups) {
    const data = Object.entries(hook ?? {}).map(([name, value]) => [`data-${name}`, value]);
    const parent = hook ? svg.appendChild(svgNode("g", Object.fromEntries(data))) : svg;
    for (const [kind, ...fields] of items) parent.append(PAINTERS[kind](...fields));
  }
  return svg;
}
