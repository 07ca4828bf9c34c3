// Round portraits, each with a name to type or change. A click opens the person.

import { change } from "./address.js";
import { counted, el, fill, icon } from "./dom.js";
import { nameField, nameList, portrait } from "./faces.js";
import { Selection } from "./selection.js";

export default function (root, send) {
  const wall = el("div.wall");
  const names = nameList();
  const more = el("button.button.outlined", { onclick: () => send({ kind: "more" }) }, "Show more");
  const drawn = new Map(); // a card that has not changed stays, along with what is typed in it
  let people = [];
  const selection = new Selection(
    ({ kind }, places) => send({ kind, people: places.map((at) => people[at].id) }),
    "Selected people",
  );

  function card(person) {
    const label = person.name ?? `Person ${person.id}`;
    const toggle = (event) =>
      selection.toggle(
        people.findIndex(({ id }) => id === person.id),
        event.shiftKey,
      );
    const onclick = (event) =>
      selection.size || event.ctrlKey || event.metaKey || event.shiftKey
        ? toggle(event)
        : change({ person: [person.id], picture: [] });
    return el(
      "div.person",
      {},
      el("button.face", { onclick, "aria-label": label }, portrait(person.cover)),
      el(
        "button.tick",
        { onclick: toggle, "aria-label": `Select ${label}`, "aria-pressed": false },
        icon("check"),
      ),
      nameField(person.name, `Name of ${label}`, names, (name) =>
        send({ kind: "name", people: [person.id], name }),
      ),
      el("small", {}, counted(person.photos, "photo")),
    );
  }

  fill(root, wall, more, names, selection.element);
  return {
    update(data) {
      const selected = new Set(selection.places.map((at) => people[at].id));
      const focused = root.contains(document.activeElement) && document.activeElement;
      const before = new Map(drawn);
      people = data.people;
      drawn.clear();
      for (const person of people) {
        const key = JSON.stringify(person);
        drawn.set(key, before.get(key) ?? card(person));
      }
      const nodes = [...drawn.values()];
      // Moving a field would end the typing in it, so only those around it move.
      for (const node of [...wall.children]) if (!nodes.includes(node)) node.remove();
      const fixed = nodes.findIndex((node) => focused && node.contains(focused));
      if (fixed < 0) fill(wall, nodes);
      else {
        nodes[fixed].before(...nodes.slice(0, fixed));
        nodes[fixed].after(...nodes.slice(fixed + 1));
      }
      selection.reset(nodes, data.actions);
      people.forEach(({ id }, at) => selected.has(id) && selection.toggle(at));
      names.offer(data.names);
      more.hidden = !data.more;
    },
  };
}
