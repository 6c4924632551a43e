/** The controls that step through the writes and reorder them. `move(act)` changes the playback and redraws. */
function playbackControls(playback, move) {
  const back = button("‹", "Previous write (P)", () => move(() => playback.back()));
  const forward = button("Step ›", "Next write (N)", () => move(() => playback.forward()));
  const counter = make("span", { class: "scatter-counter" });
  back.setAttribute("aria-label", "Previous write");
  const stepper = make("span", { role: "group", "aria-label": "Step through the writes" }, back, forward, counter);
  stepper.addEventListener("keydown", (event) => {
    const act = {
      ArrowLeft: () => playback.back(),
      ArrowRight: () => playback.forward(),
      Home: () => (playback.done = 0),
      End: () => (playback.done = null),
    }[event.key];
    if (!act || !isPlainKey(event)) return;
    event.preventDefault();
    move(act);
  });
  const options = playback.orderNames.map((name) => make("option", {}, name));
  const orders = make("select", { "aria-label": "Order of the writes", title: "Try another order" }, ...options);
  orders.addEventListener("change", () => move(() => (playback.orderName = orders.value)));
  return {
    elements: playback.length ? [stepper, ...(options.length > 1 ? [orders] : [])] : [],
    update() {
      counter.textContent = playback.isStepping ? `${playback.done} / ${playback.length}` : "";
      orders.value = playback.orderName;
    },
  };
}

function traceTables(scripts) {
  const row = (tag, texts, attributes) => make("tr", {}, ...texts.map((text) => make(tag, attributes, text)));
  const tables = scripts.map(({ table: { head, rows } }, panel) => {
    const caption = scripts.length > 1 ? [make("caption", {}, `Call ${panel + 1}`)] : [];
    const body = make("tbody", {}, ...rows.map((texts) => row("td", texts)));
    return make("table", {}, ...caption, make("thead", {}, row("th", head, { scope: "col" })), body);
  });
  const filled = tables.filter((table) => table.tBodies[0].rows.length);
  return [make("div", { tabindex: 0, role: "group", "aria-label": "The trace" }, ...filled)];
}

function callText(call) {
  const text = make("pre", { tabindex: 0 }, call);
  const copy = button("Copy", "Copy the call text", async () => {
    try {
      await navigator.clipboard.writeText(call);
      copy.textContent = "Copied";
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(text);
      copy.textContent = "Selected";
    }
    setTimeout(() => (copy.textContent = "Copy"), 2000);
  });
  return [text, copy];
}

/** What a figure offers besides its picture. Tables and text open in `drawer`, one at a time. */
function offers({ script, call, name, playground }, drawer, svg, element) {
  const openers = [];
  function opener(text, label, content) {
    const own = button(text, label, () => {
      const opens = own.getAttribute("aria-expanded") === "false";
      for (const other of openers) other.setAttribute("aria-expanded", opens && other === own);
      drawer.replaceChildren(...(opens ? content() : []));
    });
    own.setAttribute("aria-expanded", false);
    openers.push(own);
  }
  if (script.some(({ table }) => table.rows.length)) opener("Table", "Show each write", () => traceTables(script));
  if (call) opener("Call", "Show the call text", () => callText(call));
  return make(
    "span",
    { class: "scatter-offers" },
    ...openers,
    button("SVG", "Download as SVG", () => save(svgFile(svg, element), `${name}.svg`)),
    button("PNG", "Download as PNG", async () => save(await pngFile(svg, element), `${name}.png`)),
    ...(playground ? [make("a", { href: playground }, "Open in playground")] : []),
  );
}
