// Controls that stand for a parameter of the address. They read it and change it, and hold nothing.

import { change, values } from "./address.js";
import { button, el, fill } from "./dom.js";
import { menu } from "./menu.js";

const last = (name) => values(name).at(-1) ?? "";

/** `ends` are parameters that refined the text before, and go when another is typed. */
export function textField({ name, ends = [], ...attributes }) {
  const input = el("input.field", { autocomplete: "off", ...attributes });
  let agreed; // the value that field and address last had in common
  function write() {
    const text = input.value.trim() && input.value;
    if (text === agreed) return;
    agreed = text;
    const ended = Object.fromEntries(text ? ends.map((each) => [each, []]) : []);
    change({ [name]: text ? [text] : [], ...ended });
  }
  for (const type of ["change", "search"]) input.addEventListener(type, write);
  input.addEventListener("keydown", (e) => e.key === "Enter" && !e.isComposing && write());
  let read;
  const follow = () => {
    if (last(name) !== read && last(name) !== agreed) input.value = agreed = last(name);
    read = last(name);
  };
  return { element: input, follow };
}

function text({ name, title, placeholder, kind }) {
  const { element, follow } = textField({ name, placeholder });
  return { element: el(`label.control.${kind}`, {}, el("span", {}, title), element), follow };
}

/** With `kind` "choices", several can hold at once. Choosing a chosen one takes it away. */
function choice({ name, title, choices, kind, prefix = "" }) {
  const own = () => values(name).filter((value) => value.startsWith(prefix));
  const pick = (value) =>
    change((now) => {
      const others = kind === "choices" ? now.getAll(name).filter((each) => each !== value) : [];
      return { [name]: now.getAll(name).includes(value) ? others : [...others, value] };
    });
  const chooser = menu(title, choices, pick, (value) => values(name).includes(value));
  const textOf = (value) => choices.find((each) => each.value === value)?.text ?? value;
  return {
    element: el("div.control", {}, el("span", { "aria-hidden": true }, title), chooser),
    follow: () => fill(chooser.querySelector("span"), own().map(textOf).join(", ") || "Any"),
  };
}

function toggle({ name, title }) {
  const onchange = () => change({ [name]: box.checked ? ["true"] : [] });
  const box = el("input", { type: "checkbox", onchange });
  return {
    element: el("label.control.switch", {}, box, title),
    follow: () => (box.checked = ["true", "1"].includes(last(name).toLowerCase())),
  };
}

function segments({ name, title, choices }) {
  const buttons = choices.map(({ value, text }, at) =>
    el("button", { onclick: () => change({ [name]: at ? [value] : [] }) }, text),
  );
  function follow() {
    const chosen = choices.findIndex(({ value }) => value === last(name));
    buttons.forEach((each, at) => (each.ariaPressed = at === Math.max(0, chosen)));
  }
  return { element: el("div.segments", { role: "group", "aria-label": title }, buttons), follow };
}

const link = ({ title, icon, change: patch }) => ({
  element: button(title, icon, () => change(patch)),
  follow() {},
});

const KINDS = { text, date: text, choice, choices: choice, switch: toggle, segments, link };

export const control = (declared) => KINDS[declared.kind](declared);

/** Calls `follow` whenever the address may have changed. Returns the function that ends this. */
export function following(follow) {
  for (const type of ["popstate", "picsift-run"]) addEventListener(type, follow);
  return () => ["popstate", "picsift-run"].forEach((type) => removeEventListener(type, follow));
}

export default function (root) {
  let drawn = [];
  const follow = () => drawn.forEach((each) => each.follow());
  return {
    update({ controls }) {
      drawn = controls.map(control);
      fill(root, ...drawn.map((each) => each.element));
      follow();
    },
    close: following(follow),
  };
}
