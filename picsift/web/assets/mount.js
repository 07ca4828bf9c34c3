// Joins a script to Streamlit. Each script's default export takes (root, send) and returns
// { update(data), close() }, both optional. `send` runs the page's Python, with an action or none.

import { Outbox } from "./outbox.js";

const mounted = new WeakMap();

export async function mount(component) {
  const { parentElement } = component;
  // The frame hears what is done in the other views, so none of them may be drawn before it.
  const scripts = [component.data.script, "frame"].map((name) => import(`./${name}.js`));
  const [{ default: create }] = await Promise.all(scripts);
  // Calls that wait for a script end in any order. Streamlit cleans up at once after one that a
  // later run has overtaken, which must then neither draw its old data nor take the view away.
  const drawing = setTimeout(() => draw(create, component));
  return () => {
    clearTimeout(drawing);
    const link = mounted.get(parentElement);
    if (!link || parentElement.isConnected) return;
    mounted.delete(parentElement);
    link.outbox.close();
    link.view.close?.();
    link.root.remove();
  };
}

function draw(create, { parentElement, data: { script, data, ...receipt }, setStateValue }) {
  if (!mounted.has(parentElement)) {
    const root = parentElement.appendChild(document.createElement("div"));
    root.className = `ps-view ps-${script}`;
    const outbox = new Outbox();
    const view = create(root, (action) => outbox.send(action)) ?? {};
    mounted.set(parentElement, { root, outbox, view });
  }
  const link = mounted.get(parentElement);
  link.outbox.hear({ ...receipt, run: data.run }, setStateValue);
  // Streamlit calls again on every run. Redrawing the same data would lose the keyboard's focus.
  const text = JSON.stringify(data);
  if (text !== link.text) link.view.update?.(data);
  link.text = text;
  dispatchEvent(new Event("picsift-run")); // Streamlit's own links change the address unannounced
}
