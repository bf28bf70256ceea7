/** Variant forms, such as 闇 and 暗. They are one token to the aligner, and so no difference, but an editor cares. */

import { languageOf, pointCount } from "./script.js";

const TOKENS = { zh: /\p{L}\p{M}*/gu, bo: /[\p{L}\p{M}]+/gu };

/** In the shape of a pair's `differences`. Outside those, the two spans have the same tokens in order. */
export function variants(pair) {
  const [ours, theirs] = ["source", "target"].map((side) => agreeing(pair, side));
  if (ours.length !== theirs.length) return [];
  return ours
    .map((source, place) => ({ source, target: theirs[place] }))
    .filter(({ source, target }) => source.form !== target.form);
}

function agreeing(pair, side) {
  const { text, start } = pair[side];
  const differing = pair.differences.map((it) => it[side]);
  const tokens = [];
  let [index, end, next] = [0, start, 0];
  for (const token of text.matchAll(TOKENS[languageOf(text) ?? "zh"])) {
    const from = end + pointCount(text.slice(index, token.index));
    [index, end] = [token.index + token[0].length, from + pointCount(token[0])];
    while (differing[next]?.end <= from) next += 1;
    if (!(differing[next]?.start < end)) tokens.push({ start: from, end, form: token[0].normalize("NFD") });
  }
  return tokens;
}
