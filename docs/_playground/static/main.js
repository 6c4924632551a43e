const BASE = document.currentScript.src;
const ADDRESS_DELAY_MS = 400;

const root = document.querySelector(".playground");
const part = (name) => document.getElementById(`playground-${name}`);
const { first, examples } = JSON.parse(root.dataset.playground);
const editor = part("text");
const panels = [...part("views").querySelectorAll("[data-view]")];
const cells = new Cells(part("cells"), (change) => edit("cell", change));
const modes = new Modes(part("modes"), (change) => edit("mode", change));

/** What the next request will ask for. `isDue` says that the page does not show it yet. */
const wish = { view: "flow", call: 0, to: "", edits: [], isDue: true };
let engine, entries, addressTimer, drawnWidth, damage;

// Asking and showing

function refresh(changes = {}) {
  Object.assign(wish, changes, { isDue: true });
  pump();
}

function edit(kind, change) {
  wish.edits.push({ kind, change });
  refresh();
}

/** One request is out at a time. Whatever changes meanwhile goes into the next. */
async function pump() {
  root.setAttribute("aria-busy", wish.isDue && !damage);
  if (!wish.isDue || damage || !engine?.isFree) return;
  const { view, call, to } = wish;
  const request = { text: editor.value, edits: wish.edits.splice(0), view, call, to, width: viewWidth() };
  wish.isDue = false;
  drawnWidth = request.width;
  const reply = await engine.ask(request);
  if (engine.isReady) showStatus();
  if (editor.value === request.text && !damage) show(reply, request);
  pump();
}

function show({ text, controls, output, error, rejected }, request) {
  if (text !== undefined && text !== request.text) {
    editor.value = text;
    textChanged();
  }
  // Values that the reader has changed since must not jump back.
  if (controls && !wish.edits.length) showControls(controls);
  if (request.edits.length) cells.reject(Boolean(rejected));
  part("controls").disabled = !controls;
  showMessage(error ?? (rejected && { cause: rejected }));
  const panel = panels.find(({ dataset }) => dataset.view === request.view);
  panel.inert = !output;
  if (!output) return;
  const page = { ops: controls.ops, view: request.view, call: Math.min(request.call, controls.ops.length - 1) };
  VIEWS[request.view](panel.lastElementChild, output, { ...page, choose: refresh });
  panel.classList.remove("is-blank");
}

function showControls({ ops, grids, modes: choices }) {
  cells.show(grids);
  modes.show(ops, choices);
  if (!ops.includes(part("op").value)) part("op").value = ops[0];
  showEntry();
}

function showEntry() {
  const address = entries?.[part("op").value];
  part("entry").hidden = !address;
  if (address) part("entry").href = new URL(address, BASE);
}

function showMessage(error) {
  editor.setAttribute("aria-invalid", Boolean(error?.line));
  if (!error?.line) return part("message").replaceChildren(error?.cause ?? "");
  const { cause, line, column } = error;
  const place = button(`Line ${line}, column ${column}`, "Go there", () => {
    const at = editor.value.split("\n", line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
    editor.focus();
    editor.setSelectionRange(at, at + 1);
  });
  part("message").replaceChildren(place, ": ", ...withCode(cause));
}

/** `share` is the progress from 0 to 1, or null where it is unknown. `action` is a button's text and act. */
function showStatus(text = "", share, action) {
  const [words, progress, control] = part("status").children;
  if (words.textContent !== text) words.replaceChildren(...withCode(text));
  progress.hidden = share === undefined;
  typeof share === "number" ? (progress.value = share) : progress.removeAttribute("value");
  control.hidden = !action;
  [control.textContent, control.onclick] = action ?? ["", null];
  part("status").hidden = !text;
}

function viewWidth() {
  return Math.floor(part("views").clientWidth);
}

// The address

function textChanged() {
  editor.rows = Math.min(Math.max(editor.value.split("\n").length, 3), 16);
  // Safari limits how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

function address() {
  return new URL(fragmentFor(editor.value) ?? "", location.href).href;
}

function writeAddress() {
  clearTimeout(addressTimer);
  if (!damage) history.replaceState({ text: editor.value }, "", address());
}

/** Put another text in place of everything. */
function load(link) {
  damage = link.damage;
  editor.value = link.text;
  textChanged();
  clearTimeout(addressTimer);
  showMessage(damage && { cause: damage });
  const isDrawn = link.text === first.text && !engine?.isReady && !panels[0].classList.contains("is-blank");
  // Other text only dims the picture that is there, but a link must never seem to have another's answer.
  for (const panel of panels) panel.classList.toggle("is-blank", !(isDrawn && panel === panels[0]));
  document.activeElement.closest?.("#playground-controls *")?.blur();
  showControls(isDrawn ? first.controls : { ops: [part("op").value], grids: [], modes: [] });
  refresh({ call: 0, edits: [] });
}

function followAddress() {
  const link = readFragment(location.hash) ?? history.state;
  // A jump to a heading leaves the call alone.
  if (link) load(link);
  return link;
}

// Starting

function hearEngine(state, detail) {
  if (state === "loading") {
    const isDownloading = detail < 1;
    showStatus(isDownloading ? "Loading Python…" : "Starting Python…", isDownloading ? detail : null);
  } else if (state === "slow") {
    showStatus("Still running…", null, ["Stop", () => engine.stop("The call was stopped.")]);
  } else if (state === "failed") {
    showOff(`Python did not load: ${detail}.`, ["Try again", () => engine.start()]);
  } else {
    showStatus();
    pump();
  }
}

function showOff(text, action) {
  showStatus(text, undefined, action);
  root.setAttribute("aria-busy", false);
}

async function start() {
  if (location.protocol === "file:") {
    return showOff("A browser runs the playground only from a web server. Run `make serve` to start one.");
  }
  try {
    const manifest = await (await fetch(new URL("manifest.json", BASE), { cache: "no-cache" })).json();
    entries = manifest.entries;
    showEntry();
    if (manifest.missing) {
      part("controls").disabled = true;
      const mend = "To enable it, run `make html` on a machine that has npm and pip and can reach their registries.";
      return showOff(`This build has no Python runtime, because ${manifest.missing}. ${mend}`);
    }
    engine = new Engine(manifest, BASE, hearEngine);
  } catch (error) {
    showOff(`Python did not load: ${error.message}.`, ["Try again", start]);
  }
}

editor.addEventListener("input", () => {
  damage = undefined;
  textChanged();
  refresh({ edits: [] });
});
// Whatever link the reader follows, Back must return to this text.
document.addEventListener("click", ({ target }) => target.closest("a[href]") && writeAddress());
// A cell that was left empty or rejected gets its value back, once the focus has settled.
part("cells").addEventListener("focusout", () =>
  setTimeout(() => {
    if (!engine?.isFree || wish.isDue) return;
    if (part("cells").querySelector('[aria-invalid="true"]')) showMessage();
    cells.show(cells.grids);
  }),
);
part("op").addEventListener("change", () => {
  writeAddress();
  history.pushState(null, "", fragmentFor(examples[part("op").value]));
  followAddress();
});
const share = copyButton("Copy link", "Copy a link to this call", address);
part("share").replaceWith(share);
root.addEventListener("click", (event) => {
  if (event.target !== share || fragmentFor(editor.value)) return;
  event.stopPropagation();
  showMessage({ cause: `${LINK_LIMIT}, and this text needs more. Share the text itself.` });
}, { capture: true });

const tabs = part("views").querySelector('[role="tablist"]');
tabs.setAttribute("aria-label", "View");
new MutationObserver(() => {
  const { view } = panels.find(({ hidden }) => !hidden).dataset;
  if (view !== wish.view) refresh({ view });
}).observe(tabs, { subtree: true, attributeFilter: ["aria-selected"] });
new ResizeObserver(() => drawnWidth && viewWidth() !== drawnWidth && refresh()).observe(part("views"));
addEventListener("popstate", followAddress);

// The figure's own offers to show its call and to open it here have no use here.
const prebuilt = panels[0].querySelector(".scatter-figure");
const { script, name } = JSON.parse(prebuilt.querySelector("script").textContent);
window.scatterRef.enliven(prebuilt, { script, name });
if (!followAddress()) load(first);
start();
