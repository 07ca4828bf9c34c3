// A double-click or a held key acts once, on every page. By the second click, something else may
// stand under the pointer. What is meant to be pressed in quick succession has `data-repeats`.

import { STREAMLIT_BUTTON } from "./outbox.js";

const ACTS = "button, a, summary";
const REPEATS = '[data-repeats], [data-testid="stNumberInput"]';
const AGAIN_MS = 600;
let last = {};
addEventListener("input", () => (last = {}), { capture: true });

/** Whether the same thing was done a moment ago: a slow double-click, or Enter struck twice. */
function again(what, { timeStamp }) {
  const repeated = what === last.what && timeStamp - last.at < AGAIN_MS;
  last = { what, at: timeStamp };
  return repeated;
}

function drop(type, isSlip) {
  const listener = (event) => {
    if (!event.target.closest || event.target.closest(REPEATS) || !isSlip(event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  addEventListener(type, listener, { capture: true });
}

drop("click", (event) => {
  const button = event.target.closest(STREAMLIT_BUTTON);
  const soon = again(button?.textContent, event) && button;
  return soon || (event.detail > 1 && event.target.closest(ACTS));
});

drop("keydown", (event) => {
  const { key, repeat, target } = event;
  if (key === " ") return repeat && target.closest(ACTS);
  if (key !== "Enter" || target.closest("textarea")) return false;
  return repeat || (target.matches(".stForm input") && again(`${target.id} ${target.value}`, event));
});
