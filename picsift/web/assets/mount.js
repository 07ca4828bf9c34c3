// Joins a script to Streamlit. Each script's default export takes (root, send) and returns
// { update(data), close() }, both optional. `send` runs the page's Python with an action.

const mounted = new WeakMap();

export async function mount({ parentElement, data, setTriggerValue }) {
  const { default: create } = await import(`./${data.script}.js`);
  if (!mounted.has(parentElement)) {
    const root = parentElement.appendChild(document.createElement("div"));
    root.className = `ps-view ps-${data.script}`;
    const link = { root };
    link.view = create(root, (action) => link.trigger("action", action)) ?? {};
    mounted.set(parentElement, link);
  }
  const link = mounted.get(parentElement);
  link.trigger = setTriggerValue;
  // Streamlit calls again on every run. Redrawing the same data would lose the keyboard's focus.
  const text = JSON.stringify(data);
  if (text !== link.text) link.view.update?.(data);
  link.text = text;
  return () => {
    mounted.delete(parentElement);
    link.view.close?.();
    link.root.remove();
  };
}
