// Clusters and albums: a mosaic, a name and a count.

import { address, el, fill } from "./dom.js";

export default (root, send) => ({
  update({ cards }) {
    const image = (tile) =>
      el("img", { loading: "lazy", src: address(tile, "thumbnail"), alt: "", draggable: false });
    const card = ({ key, title, detail, cover }) =>
      el(
        "button.card",
        { onclick: () => send({ key }) },
        el("span.mosaic", {}, cover.map(image)),
        el("strong", { title }, title),
        el("small", {}, detail),
      );
    fill(root, cards.map(card));
  },
});
