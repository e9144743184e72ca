// <labkit-figure> lets the panels of the picture before it wrap, so that they need not shrink.
// Each panel is a window on a copy of that picture. Where no script runs, the picture stays whole.
// Every figure brings this script, so the class is left unnamed and is defined only once.
if (!customElements.get("labkit-figure")) customElements.define("labkit-figure", class extends HTMLElement {
  picture() {
    for (let node = this; node; node = node.parentElement) {
      const before = node.previousElementSibling;
      const found = before?.matches("img") ? before : before?.querySelector("img");
      if (found) return found;
    }
  }

  connectedCallback() {
    const picture = this.picture();
    if (picture?.getAttribute("width") !== this.dataset.width) return;
    const panels = Number(this.dataset.panels);
    const columns = Number(this.dataset.columns);
    const rows = Math.ceil(panels / columns);
    const usual = this.dataset.width / columns;
    const least = 0.875 * usual; // labels of 10 px, and a panel that fits a phone
    const most = 1.125 * usual;
    const grid = document.createElement("div");
    grid.className = "labkit-figure";
    grid.setAttribute("role", "img");
    grid.setAttribute("aria-label", picture.alt || this.parentElement.textContent);
    grid.style.cssText = `display: grid; overflow-x: auto; max-width: ${most * columns}px;
      grid-template-columns: repeat(auto-fit, minmax(max(${least}px, ${99 / columns}%), 1fr))`;
    for (let i = 0; i < panels; i++) {
      const panel = grid.appendChild(document.createElement("div"));
      panel.style.cssText = `overflow: hidden; width: 100%; max-width: ${most}px; margin: 0 auto`;
      const copy = panel.appendChild(picture.cloneNode());
      const row = Math.floor(i / columns);
      copy.style.cssText = `display: block; width: ${100 * columns}%; max-width: none; height: auto;
        margin: 0; translate: ${-100 * (i % columns) / columns}% ${-100 * row / rows}%`;
      copy.onload = () => {
        panel.style.aspectRatio = (copy.naturalWidth / columns) / (copy.naturalHeight / rows);
      };
    }
    picture.replaceWith(grid);
    this.remove();
  }
});
