// The terms of a search. Each can be taken away.

import { change, without } from "./address.js";
import { el, fill, iconButton } from "./dom.js";

export default (root) => ({
  update({ chips }) {
    const chip = ({ name, value, text, image, action, change: patch }) =>
      el(
        "span.chip",
        {},
        image && el("img", { src: image, alt: "" }),
        el("span", { title: text }, text),
        iconButton(action ?? `Remove: ${text}`, "close", () => change(patch ?? without(name, value))),
      );
    fill(root, chips.map(chip));
  },
});
