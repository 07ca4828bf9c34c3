// The faces of a dropped picture, each beside the person whom it shows.

import { change } from "./address.js";
import { counted, el, fill, icon } from "./dom.js";
import { portrait } from "./faces.js";

export default (root) => ({
  update({ found }) {
    const match = ({ picture, person }) =>
      el(
        person ? "button.match" : "div.match",
        person ? { onclick: () => change({ person: [person.id], picture: [] }) } : {},
        el("img.portrait", { src: picture, alt: "" }),
        person && [icon("arrow_forward"), portrait(person.cover)],
        el(
          "span.about",
          {},
          el("strong", {}, person ? (person.name ?? "No name yet") : "Nobody in the library"),
          person && el("small", {}, counted(person.photos, "photo")),
        ),
      );
    fill(root, found.map(match));
  },
});
