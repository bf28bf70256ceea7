/** A box that narrows the library's works. The gateway does the matching, since it knows the variant forms. */

import { h } from "../core/dom.js";
import { note, route } from "../core/route.js";

const PAUSE_MS = 150;
const natural = new Intl.Collator("en", { numeric: true }).compare;

/** `onChange` is called when the address has other words. */
export function finderBox(signal, onChange) {
  let timer;
  const oninput = ({ target }) => {
    note({ q: target.value });
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || onChange(), PAUSE_MS);
  };
  const words = "Find a work by its number, title, author, category or label";
  const about = { type: "search", value: route().get("q"), autocomplete: "off", placeholder: words };
  return h("input.finder", { ...about, "aria-label": words, oninput });
}

export async function foundWorks(api, query) {
  const works = await api.all(["works"], { ...query, find: route().get("q")?.trim() });
  return works.sort((a, b) => natural(a.id, b.id));
}
