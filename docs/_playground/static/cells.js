/**
 * The calls' arrays as grids of inputs. `change(edit, visit)` hears each keystroke.
 * A visit lasts while one cell has the focus. It is {input, was, word}: `was` is the value that it found there.
 */
class Cells {
  constructor(element, change) {
    Object.assign(this, { element, change, groups: [] });
  }

  /** The inputs stay while the arrays keep their shapes, and the one in use keeps what was typed. */
  show(grids) {
    this.grids = grids;
    const outline = (grids) => JSON.stringify(grids.map(({ name, shape, places }) => [name, shape, places]));
    // Two arrays that pass through equal values must not merge under the caret.
    if (outline(grids) !== outline(this.groups) && !this.element.contains(document.activeElement)) {
      this.groups = [];
      this.element.replaceChildren();
    }
    const names = grids.map(({ name }) => name);
    for (const grid of grids.filter((grid) => !this.groups.some((group) => standsFor(group, grid)))) {
      this.groups.push(this.build(grid, names.indexOf(grid.name) !== names.lastIndexOf(grid.name)));
      this.element.append(this.groups.at(-1).element);
    }
    for (const group of this.groups) {
      const grid = grids.find((grid) => standsFor(group, grid));
      group.element.inert = !grid && !group.element.contains(document.activeElement);
      for (const [cell, input] of grid ? group.inputs.entries() : []) {
        if (input !== document.activeElement) setCell(input, grid.cells[cell]);
      }
      fitCells(group);
    }
  }

  build({ name, shape, cells, places, words }, isAmbiguous) {
    const label = isAmbiguous ? `${name} of call ${places.map(([call]) => call + 1).join(", ")}` : name;
    const inputs = (cells ?? []).map((value, cell) => {
      const input = make("input", {
        value,
        "aria-label": shape.length ? `${label}[${position(cell, shape).join(", ")}]` : label,
        tabindex: cell ? -1 : 0,
        autocomplete: "off",
        autocapitalize: "off",
        spellcheck: "false",
      });
      let visit;
      input.addEventListener("focus", () => {
        for (const other of inputs) other.tabIndex = other === input ? 0 : -1;
        input.select();
        visit ??= { input, was: input.value, word: words?.[cell] };
      });
      input.addEventListener("input", () => {
        fitCells(group);
        // These are the first keystrokes of a number, not mistakes.
        const isBegun = /^\s*[-+]?\.?\s*$/.test(input.value);
        this.change({ places, cell, value: isBegun ? visit.was : input.value }, visit);
        visit.isBegun = isBegun;
      });
      input.addEventListener("blur", () => {
        // A change of window does not end the visit.
        if (input === document.activeElement) return;
        if (visit.isBegun || input.ariaInvalid === "true") setCell(input, visit.was);
        visit = undefined;
      });
      input.addEventListener("keydown", (event) => moveAmong(inputs, cell, event));
      return input;
    });
    const body = cells
      ? make("div", { class: "playground-grid" }, ...rowsOf(inputs, shape))
      : make("div", { class: "playground-note" }, `${shape.join(" × ")}: edit it in the text`);
    const element = make("div", { role: "group", "aria-label": label }, make("span", { "aria-hidden": "true" }, label), body);
    const group = { name, shape, places, inputs, element };
    return group;
  }
}

function standsFor(group, grid) {
  return String(group.shape) === String(grid.shape) && grid.places.map(String).includes(String(group.places[0]));
}

function setCell(input, value) {
  input.value = value;
  input.removeAttribute("aria-invalid");
}

function rowsOf(inputs, shape) {
  const columns = shape.at(-1) ?? 1;
  return Array.from({ length: inputs.length / columns }, (_, row) => {
    const element = make("div", {}, ...inputs.slice(row * columns, (row + 1) * columns));
    element.classList.toggle("starts-plane", row > 0 && row % shape.at(-2) === 0);
    return element;
  });
}

function position(flat, shape) {
  return shape.map((size, axis) => Math.floor(flat / shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % size);
}

function fitCells({ element, inputs }) {
  element.style.setProperty("--characters", Math.max(1, ...inputs.map(({ value }) => value.length)));
}

/** Rows wrap, so up and down go by where the cells lie. `among` starts with the nearest. */
function onNextLine(input, among) {
  const line = among.find(({ offsetTop }) => offsetTop !== input.offsetTop)?.offsetTop;
  const distance = ({ offsetLeft }) => Math.abs(offsetLeft - input.offsetLeft);
  return among.filter(({ offsetTop }) => offsetTop === line).sort((a, b) => distance(a) - distance(b))[0];
}

/** Left and right move the caret first, and leave the cell only from its edge. */
function moveAmong(inputs, cell, event) {
  const { selectionStart, selectionEnd, value } = inputs[cell];
  const next = {
    ArrowUp: () => onNextLine(inputs[cell], inputs.slice(0, cell).reverse()),
    ArrowDown: () => onNextLine(inputs[cell], inputs.slice(cell + 1)),
    ArrowLeft: selectionStart === 0 && (() => inputs[cell - 1]),
    ArrowRight: selectionEnd === value.length && (() => inputs[cell + 1]),
    Enter: () => inputs[cell + 1],
  }[event.key];
  if (!next || event.shiftKey || !isPlainKey(event)) return;
  event.preventDefault();
  next()?.focus();
}
