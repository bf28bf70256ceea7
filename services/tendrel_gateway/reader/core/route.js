/** The reader's state is its URL: `#/view?name=value`. A fragment, so what is sought stays out of access logs. */

import { queryString } from "./api.js";

class Route extends URLSearchParams {
  constructor(hash) {
    const [, view, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/s);
    super(query);
    this.view = view || "library";
  }

  /** Null unless it is a whole number. */
  offset(name) {
    return /^\d{1,9}$/.test(this.get(name)) ? Number(this.get(name)) : null;
  }

  /** Written `12-40`. */
  span(name) {
    const [, start, end] = (this.get(name)?.match(/^(\d{1,9})-(\d{1,9})$/) ?? []).map(Number);
    return start < end ? { start, end } : null;
  }

  values(names = [...this.keys()]) {
    return Object.fromEntries(
      names.filter((name) => this.has(name)).map((name) => [name, this.getAll(name)]),
    );
  }

  equals(other, ignored) {
    const rest = (it) =>
      JSON.stringify([it.view, [...it].filter(([name]) => !ignored.includes(name)).sort()]);
    return rest(this) === rest(other);
  }
}

export const route = () => new Route(location.hash);

export const written = (span) => span && `${span.start}-${span.end}`;

export const href = (view, values = {}) => `#/${view}?${queryString(values)}`.replace(/\?$/, "");

/** The present address with these values changed. Null removes one. */
export const changed = (values) => href(route().view, { ...route().values(), ...values });

export const go = (view, values) => visit(href(view, values));

/** A step that Back undoes. */
export const change = (values) => visit(changed(values));

/** Keep the address true, as the reader scrolls or types, without a step in the history. */
export const note = (values) => history.replaceState(history.state, "", changed(values));

/** Keep something with this step of the history, for when Back or a reload returns to it. */
export const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

export const remembered = (name) => history.state?.[name] ?? null;

export function onRoute(listener) {
  addEventListener("popstate", () => listener(route()));
}

function visit(address) {
  if (address !== location.hash) history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
