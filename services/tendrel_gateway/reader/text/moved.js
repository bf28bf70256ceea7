/** Wording that both passages have, but in another order, as when a commentary quotes first what it ends with. */

import { tokensOf } from "./variants.js";

/** So many tokens in a row are no chance. */
const RUN = 4;

const runAt = (tokens, place) =>
  tokens
    .slice(place, place + RUN)
    .map((it) => it.form)
    .join(" ");

/** The spans of one `side`'s differences, parted into what is its `own` and what is only `moved`. */
export function partedDifferences(pair, side) {
  const [tokens, other] = [side, side === "source" ? "target" : "source"].map((it) => tokensOf(pair[it]));
  const known = new Set(other.map((_, place) => runAt(other, place)));
  const differing = pair.differences.map((it) => it[side]);
  const parts = { own: [], moved: [] };
  let [next, reach, last] = [0, 0, null];
  tokens.forEach(({ start, end }, place) => {
    if (place + RUN <= tokens.length && known.has(runAt(tokens, place))) reach = place + RUN;
    for (; differing[next]?.end <= start; next += 1) last = null;
    if (!(differing[next]?.start < end)) return;
    const part = place < reach ? parts.moved : parts.own;
    if (part === last) part.at(-1).end = end;
    else part.push({ start, end });
    last = part;
  });
  return parts;
}
