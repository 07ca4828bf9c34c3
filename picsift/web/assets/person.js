// The head of one person's page, or of one face that has no person.

import { go } from "./address.js";
import { button, el, fill } from "./dom.js";
import { nameField, nameList, portrait } from "./faces.js";

export default (root, send) => ({
  update({ person, detail, names }) {
    const list = nameList();
    list.offer(names);
    const people = [person.id];
    const search = () => go("search", { person: [person.name ?? person.id] });
    const give = (name) => send({ kind: "name", people, face: person.cover, name });
    const hiding = person.hidden
      ? button("Bring back", "visibility", () => send({ kind: "show", people }))
      : button("Hide", "visibility_off", () => send({ kind: "hide", people }));
    fill(
      root,
      portrait(person.cover),
      el("div.about", {}, nameField(person.name, "Name", list, give), el("small", {}, detail)),
      person.id && el("div.buttons", {}, button("Photos", "search", search, ".primary"), hiding),
      list,
    );
  },
});
