// The terms of a search. Each can be taken away.

import { el, fill, iconButton } from "./dom.js";

export default (root, send) => ({
  update({ chips }) {
    const chip = ({ name, value, text, image }) =>
      el(
        "span.chip",
        {},
        image && el("img", { src: image, alt: "" }),
        el("span", { title: text }, text),
        iconButton(`Remove: ${text}`, "close", () => send({ name, value })),
      );
    fill(root, chips.map(chip));
  },
});
