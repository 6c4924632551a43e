const PNG_SCALE = 2;

/** A standalone SVG file of what is on screen, in the colours of the page's theme. */
function svgFile(svg, element) {
  const copy = svg.cloneNode(true);
  const theme = getComputedStyle(element);
  const paper = document.createElementNS(svg.namespaceURI, "rect");
  paper.setAttribute("width", "100%");
  paper.setAttribute("height", "100%");
  paper.setAttribute("fill", theme.getPropertyValue("--scatter-paper"));
  copy.prepend(paper);
  return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
}

async function pngFile(svg, element) {
  const image = new Image();
  image.src = URL.createObjectURL(svgFile(svg, element));
  await image.decode();
  const canvas = make("canvas", { width: image.width * PNG_SCALE, height: image.height * PNG_SCALE });
  canvas.getContext("2d", { alpha: false }).drawImage(image, 0, 0, canvas.width, canvas.height);
  URL.revokeObjectURL(image.src);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function save(file, name) {
  const link = make("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
