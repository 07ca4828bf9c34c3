// @ts-check
// A stack's count on its tile, and its photos side by side in the viewer.

import { button, el, icon, request, tellFrame } from "./dom.js";
import { still } from "./player.js";

/** @typedef {{ id: number, name: string, stack?: Tile[], section?: object, month?: string }} Tile */

// These ask about one picture. Any other action on a stack is meant for all its photos.
const ABOUT_THE_TOP = ["similar", "more", "less"];

/** @param {Tile} tile */
export const stackMark = ({ stack }) =>
  stack &&
  el(
    "span.stacked",
    { title: `${stack.length} photos` },
    String(stack.length),
    icon("filter_none"),
  );

/**
 * The ids that an action on a tile applies to.
 * @param {Tile} tile
 * @param {string} kind
 */
export const idsFor = (tile, kind) =>
  (tile.stack && !ABOUT_THE_TOP.includes(kind) ? tile.stack : [tile]).map(({ id }) => id);

/**
 * @param {Tile} tile of the grid
 * @param {Tile} shown the one of its photos that the viewer shows
 * @param {{ show(photo: Tile): void, replace(tile: Tile): void }} viewer
 */
export function stackStrip(tile, shown, viewer) {
  const { stack, section, month } = tile;
  if (!stack) return [];
  const putOnTop = () =>
    request("/api/stacks/top", { method: "POST", body: JSON.stringify({ photo: shown.id }) }).then(
      () => {
        const others = stack.filter(({ id }) => id !== shown.id);
        viewer.replace({ ...shown, section, month, stack: [shown, ...others] });
      },
      ({ message }) => tellFrame({ kind: "trouble", message }),
    );
  const frames = stack.map((photo, at) =>
    el(
      "button",
      { onclick: () => viewer.show(photo), "aria-current": photo.id === shown.id },
      el("img", { src: still(photo), alt: photo.name, loading: "lazy", draggable: false }),
      at === 0 && el("span", {}, "Top"),
    ),
  );
  const choose = button("Put on top", "vertical_align_top", putOnTop, ".on-top");
  choose.disabled = shown.id === tile.id;
  return [el("div.frames", {}, frames), choose];
}
