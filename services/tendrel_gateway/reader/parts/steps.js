/** A pair of buttons, with their keys, that go to the previous and the next of something. */

import { button, h } from "../core/dom.js";
import { reporting } from "../core/notices.js";
import { onKeys } from "../core/shortcuts.js";

/** `keys` are those for the next and the previous, as in "n p". `advance` gets 1 or -1. */
export function steps(signal, keys, what, advance, labels = ["Previous", "Next"]) {
  const [next, previous] = keys.split(" ");
  const go = reporting(advance);
  onKeys(signal, [[keys, `The next and the previous ${what}`, ({ key }) => go(key === next ? 1 : -1)]]);
  return h(
    "span.actions",
    {},
    button(labels[0], () => go(-1), { title: `The previous ${what} (${previous})` }),
    button(labels[1], () => go(1), { title: `The next ${what} (${next})` }),
  );
}
