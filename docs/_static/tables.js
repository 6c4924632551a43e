// Sorting and filtering for tables of class "sortable". Buttons and an input make both work by keyboard.
(() => {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const EMPTY = "–";

  function addSorting(table) {
    const body = table.tBodies[0];
    const original = [...body.rows];
    const headers = [...table.tHead.rows[0].cells];
    for (const header of headers) {
      const button = element("button", { type: "button", textContent: header.textContent.trim() });
      header.replaceChildren(button);
      header.scope = "col";
      button.addEventListener("click", () => {
        // Ascending, then descending, then the order of the page.
        const order = { null: "ascending", ascending: "descending" }[header.ariaSort];
        for (const other of headers) other.ariaSort = other === header && order ? order : null;
        const text = (row) => row.cells[header.cellIndex].textContent.trim();
        const sign = order === "ascending" ? 1 : -1;
        const compare = (a, b) =>
          (text(a) === EMPTY) - (text(b) === EMPTY) || sign * text(a).localeCompare(text(b), "en");
        body.append(...(order ? [...original].sort(compare) : original));
      });
    }
  }

  function addFilter(table, box) {
    const rows = [...table.tBodies[0].rows];
    const input = element("input", { type: "search", placeholder: "such as: jax dropped" });
    const label = element("label", { textContent: "Filter" });
    const count = element("output");
    const apply = () => {
      const words = input.value.toLowerCase().split(/\s+/);
      for (const row of rows) row.hidden = !words.every((word) => row.textContent.toLowerCase().includes(word));
      count.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
    };
    input.addEventListener("input", apply);
    apply();
    label.append(input);
    const bar = element("div", { className: "table-filter" });
    bar.append(label, count);
    box.before(bar);
  }

  for (const table of document.querySelectorAll("table.compact")) {
    const box = table.closest(".table-wrapper");
    // The build makes the box reachable by keyboard, so it needs a name.
    const heading = table.closest("section").querySelector("h1, h2, h3").textContent.replace(/[¶#]$/, "");
    Object.assign(box, { role: "group", ariaLabel: `Table: ${heading}` });
    if (table.classList.contains("sortable")) {
      addSorting(table);
      addFilter(table, box);
    }
  }
})();
