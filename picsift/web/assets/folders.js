// The folders to go on to, in the dialog that adds one.

import { button, fill } from "./dom.js";

export default (root, send) => ({
  update: ({ folders }) =>
    fill(
      root,
      folders.map(({ name, path, icon }) => button(name, icon, () => send({ path }))),
    ),
});
