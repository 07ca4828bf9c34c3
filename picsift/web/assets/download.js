// A plain link, so that the browser saves a zip of any size as it arrives.

import { el, fill, icon } from "./dom.js";

export default (root) => ({
  update: ({ address }) =>
    fill(
      root,
      el("a.button.primary", { href: address, download: "" }, icon("folder_zip"), "Download as zip"),
    ),
});
