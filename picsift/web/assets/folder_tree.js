// The library's folders. A click opens one, and each can be shown or forgotten.

import { go } from "./address.js";
import { el, fill, icon } from "./dom.js";

export default (root, send) => ({
  update({ rows }) {
    const focused = root.querySelector(".ps-opener:focus")?.dataset.path;
    const line = ({ path, name, detail, depth, open, bare }) => {
      const link = (text, onclick) =>
        el("button.link", { onclick, "aria-label": `${text} ${name}` }, text);
      const note = [detail, bare && "No subfolders"].filter(Boolean).join(" · ");
      return el(
        "div.branch",
        { style: `--depth: ${depth}` },
        el(
          "button.opener",
          { onclick: () => send({ kind: "open", path }), "aria-expanded": open, "data-path": path },
          icon(open ? "expand_more" : "chevron_right"),
          el("span", {}, el("strong", {}, name), note && el("small", {}, note)),
        ),
        link("Show", () => go("search", { folder: [path] })),
        link("Forget", () => send({ kind: "forget", path })),
      );
    };
    fill(root, rows.map(line));
    [...root.querySelectorAll(".ps-opener")].find((e) => e.dataset.path === focused)?.focus();
  },
});
