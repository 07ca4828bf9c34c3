import { fill, iconButton, tellFrame } from "./dom.js";

export default function (root) {
  const choose = () => tellFrame({ kind: "choose picture" });
  fill(root, iconButton("Search by a picture", "image_search", choose, ".outlined"));
}
