// The address is changed here and nowhere else. Each change is made on top of the one before,
// whatever the server has heard so far, so two quick actions never lose the first.

import { inTurn } from "./outbox.js";

export const values = (name) => new URLSearchParams(location.search).getAll(name);

/** `patch` gives parameters their new lists of values. It may be a function of the present ones. */
export const change = (patch) => inTurn(() => visit(location.pathname, location.search, patch));

export const go = (page, parameters = {}) =>
  inTurn(() => visit(page === "search" ? "/" : `/${page}`, "", parameters));

export const without = (name, value) => (now) => ({
  [name]: now.getAll(name).filter((each) => each !== value),
});

function visit(path, search, patch) {
  const now = new URLSearchParams(search);
  for (const [name, list] of Object.entries(typeof patch === "function" ? patch(now) : patch)) {
    now.delete(name);
    for (const value of list) now.append(name, value);
  }
  const address = now.size ? `${path}?${now}` : path;
  if (address === location.pathname + location.search) return;
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate")); // Streamlit follows, as it does Back
}
