// "The same person?": a few faces of each of two people, and the answers.

import { change } from "./address.js";
import { button, counted, el, fill } from "./dom.js";
import { portrait } from "./faces.js";

export default (root, send) => ({
  update({ pair }) {
    const people = pair.map(({ id }) => id);
    const side = ({ id, name, photos, faces }) =>
      el(
        "button.side",
        { onclick: () => change({ person: [id] }) },
        el("span.few", {}, faces.map(portrait)),
        el("small", {}, [name, counted(photos, "photo")].filter(Boolean).join(" · ")),
      );
    const answer = (label, iconName, kind, look) =>
      button(label, iconName, () => send({ kind, people }), look);
    fill(
      root,
      el("h2", {}, "The same person?"),
      el("div.pair", {}, pair.map(side)),
      el(
        "div.buttons",
        {},
        answer("Yes", "check", "merge", ".primary"),
        answer("No", "close", "apart"),
        answer("Not sure", "redo", "skip"),
      ),
    );
  },
});
