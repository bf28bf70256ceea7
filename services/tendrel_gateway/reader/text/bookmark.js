/** Keeping the reader's place in the URL. */

import { note, route } from "../core/route.js";

/** Browsers limit how often the address may be rewritten. */
const PAUSE_MS = 150;

/** Notes `places()` whenever the reader has stopped scrolling one of the elements. Returns what says so too. */
export function bookmark(signal, elements, places) {
  let timer;
  const cancel = () => clearTimeout(timer);
  const moved = () => {
    cancel();
    timer = setTimeout(() => signal.aborted || note(places()), PAUSE_MS);
  };
  for (const element of elements) element.addEventListener("move", moved);
  addEventListener("popstate", cancel, { signal });
  return moved;
}

/** Go to the place that the URL has under `name`. If it has none, bring `chosen` into view, or the beginning. */
export async function resume(pane, name, chosen) {
  const at = route().offset(name);
  if (at === null) await (chosen == null ? pane.show(0) : pane.reveal(chosen));
  else if (at !== pane.offsetAt()) await pane.show(at);
}
