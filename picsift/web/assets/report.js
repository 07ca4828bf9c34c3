// A report or an audit, which is a page of its own, at its full height.

import { el, fill } from "./dom.js";

export default (root) => ({
  update({ address, title }) {
    const onload = ({ target: frame }) => {
      const page = frame.contentDocument;
      const { colorScheme, color } = getComputedStyle(root);
      Object.assign(page.documentElement.style, { colorScheme, color, overflow: "hidden" });
      Object.assign(page.body.style, { margin: 0, padding: "0 3px 1rem", fontSize: "15px" });
      page.querySelector("h1")?.remove(); // the page around it has one
      const fit = () => (frame.style.height = `${page.documentElement.offsetHeight}px`);
      new ResizeObserver(fit).observe(page.documentElement);
    };
    fill(root, el("iframe", { onload, title, sandbox: "allow-same-origin", src: address }));
  },
});
