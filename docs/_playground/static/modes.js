/** A row of menus for each call whose op has modes. `change(edit, {word})` hears each choice. */
class Modes {
  constructor(element, change) {
    Object.assign(this, { element, change });
  }

  show(ops, modes) {
    const outline = JSON.stringify([ops, modes.map((own) => own.map(({ name, options }) => [name, options]))]);
    if (outline !== this.outline) {
      const focused = this.menus?.indexOf(document.activeElement);
      this.outline = outline;
      this.menus = [];
      const rows = modes.map((own, call) => own.length && this.build(own, call, ops));
      this.element.replaceChildren(...rows.filter(Boolean));
      this.menus[focused]?.focus();
    }
    modes.flat().forEach(({ value }, at) => (this.menus[at].value = value));
  }

  build(modes, call, ops) {
    const labels = modes.map(({ name, options, word }) => {
      const menu = make("select", {}, ...options.map((option) => make("option", { value: option }, option)));
      menu.addEventListener("change", () => this.change({ call, name, value: menu.value }, { word }));
      this.menus.push(menu);
      return make("label", {}, name, menu);
    });
    const title = ops.length > 1 ? [make("span", { class: "playground-note" }, `${call + 1}: ${ops[call]}`)] : [];
    return make("div", { role: "group", "aria-label": `Modes of call ${call + 1}` }, ...title, ...labels);
  }
}
