// Clusters and albums: a mosaic, a name and a count. A click opens a card's `search`, makes its
// `change` to the address, or else sends its `key`.

import { change, go } from "./address.js";
import { address, el, fill } from "./dom.js";

export default (root, send) => ({
  update({ cards }) {
    const image = (tile) =>
      el("img", { loading: "lazy", src: address(tile, "thumbnail"), alt: "", draggable: false });
    const open = (to) =>
      to.search ? go("search", to.search) : to.change ? change(to.change) : send({ key: to.key });
    const card = ({ title, detail, cover, ...to }) =>
      el(
        "button.card",
        { onclick: () => open(to) },
        el("span.mosaic", {}, cover.map(image)),
        el("strong", { title }, title),
        el("small", {}, detail),
      );
    fill(root, cards.map(card));
  },
});
