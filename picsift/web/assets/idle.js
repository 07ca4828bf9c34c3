// When a script may run the page unasked. Streamlit ends the run in progress for a new one,
// and a search or a click that the first was carrying is lost with it.

const QUIET_MS = 700;
let touched = -Infinity;

for (const type of ["keydown", "pointerdown", "click", "popstate"])
  addEventListener(type, () => (touched = performance.now()), { capture: true });

// Input from before `since` is known to have been answered.
export const idle = (since = -Infinity) =>
  touched <= Math.max(since, performance.now() - QUIET_MS) &&
  !document.querySelector('[data-test-script-state="running"]');
