// Each label with a bar for its count. A click shows its photos.

import { el, fill, icon } from "./dom.js";

export default (root, send) => ({
  update({ rows, chosen }) {
    const most = rows.reduce((top, { count = 0 }) => Math.max(top, count), 1);
    const hadFocus = root.contains(document.activeElement);
    const line = (row) =>
      el(
        "button",
        {
          onclick: () => send({ key: row.key }),
          "aria-pressed": row.key === chosen,
          disabled: row.count === 0 ? "" : null,
          style: row.icon ? null : `--share: ${row.count / most}`,
        },
        row.icon && icon(row.icon),
        el("span.name", { title: row.title }, row.title),
        row.count?.toLocaleString("en"),
      );
    fill(root, rows.map(line));
    if (hadFocus) root.querySelector('[aria-pressed="true"]').focus();
  },
});
