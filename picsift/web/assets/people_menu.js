// Finding someone by a picture, and what is seldom needed.

import { el, fill, iconButton, tellFrame } from "./dom.js";
import { menu } from "./menu.js";

const CHOICES = [
  { value: "export", text: "Write names to XMP sidecars" },
  { value: "off", text: "Turn faces off" },
];

export default function (root, send) {
  const choose = () => tellFrame({ kind: "choose", what: "picture" });
  const label = "Who is this? Choose, drop or paste a picture";
  fill(
    root,
    el(
      "div.buttons",
      {},
      iconButton(label, "person_search", choose),
      menu("More", CHOICES, (kind) => send({ kind })),
    ),
  );
}
