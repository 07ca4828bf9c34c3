// A button that opens a list. Unlike in a <select>, moving through the list chooses nothing.

import { el, fill, icon } from "./dom.js";

const SEARCHED_FROM = 9;
const MOST = 200;
const GAP_PX = 6;

/** Has `opener` open `popover` beside itself, on the side with more room. */
export function attach(opener, popover) {
  opener.popoverTargetElement = popover;
  popover.addEventListener("beforetoggle", () => {
    const { top, bottom, right } = opener.getBoundingClientRect();
    const below = innerHeight - bottom >= top;
    Object.assign(popover.style, {
      top: below ? `${bottom + GAP_PX}px` : "auto",
      bottom: below ? "auto" : `${innerHeight - top + GAP_PX}px`,
      maxHeight: `${(below ? innerHeight - bottom : top) - 3 * GAP_PX}px`,
      right: `clamp(0.5rem, ${innerWidth - right}px, 100vw - var(--width) - 0.5rem)`,
    });
  });
}

/** `choices` have a `value`, a `text`, perhaps a `detail` and a `depth`. `isChosen` ticks some. */
export function menu(title, choices, pick, isChosen = () => false) {
  const list = el("div", { role: "menu", "aria-label": title });
  const item = ({ value, text, detail, depth = 0 }) =>
    el(
      "button",
      {
        role: "menuitem",
        "aria-current": isChosen(value),
        title: depth ? value : text,
        style: `--depth: ${depth}`,
        onclick: () => (popover.hidePopover(), pick(value)),
      },
      el("span", {}, text),
      detail && el("small", {}, detail),
      isChosen(value) && icon("check"),
    );
  const field = el("input.field", { placeholder: "Find", "aria-label": `Find in ${title}` });
  field.hidden = choices.length < SEARCHED_FROM;
  field.oninput = () => {
    const typed = field.value.trim().toLowerCase();
    const found = choices.filter(({ text }) => text.toLowerCase().includes(typed));
    const note = found.length > MOST ? "Type to find the others." : !found.length && "None.";
    fill(list, found.slice(0, MOST).map(item), note && el("small", {}, note));
  };
  const popover = el("div.popover", { popover: "auto", tabindex: -1 }, field, list);
  popover.addEventListener("beforetoggle", ({ newState }) => {
    if (newState !== "open") return;
    field.value = "";
    field.oninput();
  });
  popover.addEventListener("toggle", ({ newState }) => {
    if (newState === "open") (field.hidden ? popover : field).focus();
  });
  popover.addEventListener("keydown", (event) => {
    const items = [...list.querySelectorAll("button")];
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (by) items[Math.max(0, items.indexOf(document.activeElement) + by)]?.focus();
    else if (event.key === "Enter" && event.target === field && field.value) items[0]?.click();
    else return;
    event.preventDefault();
  });
  const opener = el(
    "button.button",
    { "aria-label": title, "aria-haspopup": "menu" },
    el("span", {}, title),
    icon("expand_more"),
  );
  attach(opener, popover);
  return el("div.chooser", {}, opener, popover);
}
