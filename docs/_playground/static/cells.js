const LONGEST_ROW = 12;

/** The calls' arrays as grids of inputs. `change(edit)` hears each keystroke. */
class Cells {
  constructor(element, change) {
    Object.assign(this, { element, change });
  }

  /** The inputs stay while the arrays keep their shapes, and the one in use keeps what was typed. */
  show(grids) {
    const outline = JSON.stringify(grids.map(({ name, shape, places }) => [name, shape, places]));
    const isTyping = this.element.contains(document.activeElement);
    // Two arrays that pass through equal values must not merge under the caret.
    if (outline !== this.outline && !isTyping) {
      this.outline = outline;
      this.inputs = [];
      const names = grids.map(({ name }) => name);
      const isAmbiguous = (name) => names.indexOf(name) !== names.lastIndexOf(name);
      this.element.replaceChildren(...grids.map((grid) => this.build(grid, isAmbiguous(grid.name))));
    }
    this.grids = grids;
    if (outline !== this.outline) return;
    grids.forEach(({ cells }, at) => {
      for (const [cell, input] of this.inputs[at].entries()) {
        if (input === document.activeElement) continue;
        input.value = cells[cell];
        input.removeAttribute("aria-invalid");
      }
      fitCells(this.inputs[at]);
    });
  }

  /** Mark or clear the cell in use. */
  reject(isRejected) {
    const input = document.activeElement;
    if (this.element.contains(input)) input.setAttribute("aria-invalid", isRejected);
  }

  build({ name, shape, cells, places }, isAmbiguous) {
    const label = isAmbiguous ? `${name} of call ${places.map(([call]) => call + 1).join(", ")}` : name;
    const columns = Math.min(shape.at(-1) ?? 1, shape.length > 1 ? Infinity : LONGEST_ROW);
    const plane = shape.length > 2 ? shape.at(-2) * columns : Infinity;
    const inputs = (cells ?? []).map((_, cell) => {
      const input = make("input", {
        "aria-label": shape.length ? `${label}[${position(cell, shape).join(", ")}]` : label,
        tabindex: cell ? -1 : 0,
        autocomplete: "off",
        autocapitalize: "off",
        spellcheck: "false",
      });
      input.classList.toggle("starts-plane", cell >= plane && cell % plane < columns);
      input.addEventListener("focus", () => {
        for (const other of inputs) other.tabIndex = other === input ? 0 : -1;
        input.select();
      });
      input.addEventListener("input", () => {
        fitCells(inputs);
        // These are the first keystrokes of a number, not mistakes.
        if (!/^\s*[-+]?\.?\s*$/.test(input.value)) this.change({ places, cell, value: input.value });
      });
      input.addEventListener("keydown", (event) => moveAmong(inputs, cell, columns, event));
      return input;
    });
    this.inputs.push(inputs);
    const body = cells
      ? make("div", { class: "playground-grid", style: `--columns:${columns}` }, ...inputs)
      : make("div", { class: "playground-note" }, `${shape.join(" × ")}: edit it in the text`);
    return make("div", { role: "group", "aria-label": label }, make("span", { "aria-hidden": "true" }, label), body);
  }
}

function position(flat, shape) {
  return shape.map((size, axis) => Math.floor(flat / shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % size);
}

function fitCells(inputs) {
  inputs[0]?.parentElement.style.setProperty("--characters", Math.max(...inputs.map(({ value }) => value.length)));
}

/** Left and right move the caret first, and leave the cell only from its edge. */
function moveAmong(inputs, cell, columns, event) {
  const { selectionStart, selectionEnd, value } = inputs[cell];
  const step = {
    ArrowUp: -columns,
    ArrowDown: columns,
    ArrowLeft: selectionStart === 0 ? -1 : 0,
    ArrowRight: selectionEnd === value.length ? 1 : 0,
    Enter: 1,
  }[event.key];
  if (!step || event.shiftKey || !isPlainKey(event)) return;
  event.preventDefault();
  inputs[cell + step]?.focus();
}
