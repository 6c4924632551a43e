// Choosing a tab also switches the sets above it, which changes their height. Keep the chosen one in its place.
document.addEventListener(
  "change",
  (event) => {
    if (!event.target.matches(".sd-tab-set > input")) return;
    const top = () => event.target.parentElement.getBoundingClientRect().top;
    const before = top();
    requestAnimationFrame(() => scrollBy({ top: top() - before, behavior: "instant" }));
  },
  { capture: true },
);
