import { fill, iconButton, tellFrame } from "./dom.js";

export default function (root) {
  const choose = () => tellFrame({ kind: "choose", what: "picture" });
  fill(
    root,
    iconButton(
      "Search by a picture: choose, drop or paste one",
      "image_search",
      choose,
      ".outlined",
    ),
  );
}
