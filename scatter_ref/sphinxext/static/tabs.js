// An entry's folds share a name, so that opening one closes the last.
document.querySelectorAll(".scatter-more").forEach((row, number) => {
  for (const fold of row.children) fold.name = `scatter-more-${number}`;
});

/** Turn blocks that each start with a rubric into tabs. */
function makeTabs(group, number) {
  const panels = [...group.children];
  const tabs = panels.map((panel, at) => {
    const title = panel.querySelector(".rubric");
    const id = `scatter-tab-${number}-${at}`;
    const tab = make("button", { type: "button", role: "tab", id }, title.textContent);
    tab.addEventListener("click", () => select(at));
    tab.addEventListener("keydown", (event) => {
      const next = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
      if (next === undefined || !isPlainKey(event)) return;
      event.preventDefault();
      select((next + panels.length) % panels.length).focus();
    });
    title.remove();
    panel.setAttribute("role", "tabpanel");
    panel.setAttribute("aria-labelledby", id);
    return tab;
  });
  function select(chosen) {
    tabs.forEach((tab, at) => {
      tab.setAttribute("aria-selected", at === chosen);
      tab.tabIndex = at === chosen ? 0 : -1;
      panels[at].hidden = at !== chosen;
    });
    return tabs[chosen];
  }
  group.prepend(make("div", { role: "tablist", "aria-label": "Framework" }, ...tabs));
  select(0);
}
