// Put a figure in the place of the link to it, once its fold opens. Where that fails, the link still works.
for (const link of document.querySelectorAll(".on-demand a")) {
  const load = async () => {
    const response = await fetch(link.href);
    if (!response.ok) return;
    const block = new DOMParser().parseFromString(await response.text(), "text/html").querySelector(".scatter-block");
    link.parentElement.replaceWith(block);
    const data = block.querySelector('.scatter-figure > script[type="application/json"]');
    window.scatterRef.enliven(data.parentElement, JSON.parse(data.textContent));
  };
  link.closest("details").addEventListener("toggle", load, { once: true });
}
