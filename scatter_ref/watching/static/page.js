(() => {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => (document.documentElement.dataset.theme = dark.matches ? "dark" : "light");
  dark.addEventListener("change", follow);
  follow();

  // In a notebook's frame, a plain link to a fragment would load the notebook's own address.
  for (const link of document.querySelectorAll('td a[href^="#"]')) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      const site = document.querySelector(link.getAttribute("href"));
      site.open = true;
      site.querySelector("summary").focus({ preventScroll: true });
      site.scrollIntoView();
    });
  }

  const main = document.querySelector("main");
  if (frameElement) new ResizeObserver(() => (frameElement.style.height = `${main.offsetHeight + 2}px`)).observe(main);
})();
