/** Variant forms, such as 闇 and 暗. They are one token to the aligner, and so no difference, but an editor cares. */

import { languageOf, pointCount } from "./script.js";

const WORDS = {
  zh: /\[[^\][]*[-+*/@?][^\][]*\]|[\p{L}\p{Radical}\p{Co}]\p{M}*|[〓◇◆□■●\ufffd]+/gu,
  bo: /[\p{L}\p{M}]+|[〓◇◆□■●\ufffd]+/gu,
  sa: /[\p{L}\p{M}]+|[〓◇◆□■●\ufffd]+/gu,
};
/** How many words of each side one variant may have, the likeliest first: པདྨ is written for པད་མ. */
const SIZES = [
  [1, 1],
  [1, 2],
  [2, 1],
  [1, 3],
  [3, 1],
  [2, 3],
  [3, 2],
];

/** In the shape of a pair's `differences`. Outside those, the two spans have the same tokens in order. */
export function variants(pair) {
  // Sanskrit and Pāli have whole words here, and their division is the editor's.
  if (languageOf(pair.source.text) === "sa") return [];
  const [ours, theirs] = ["source", "target"].map((side) => agreeing(pair, side));
  return ours.flatMap((words, stretch) => spellings(words, theirs[stretch]));
}

function spellings(ours, theirs) {
  const found = [];
  const isEven = (i, j) => ours.length - i === theirs.length - j;
  const meet = (i, j) => i <= ours.length && j <= theirs.length && ours[i]?.form === theirs[j]?.form;
  for (let [i, j] = [0, 0]; i < ours.length && j < theirs.length;) {
    const differs = ours[i].form !== theirs[j].form;
    const uneven = differs && !isEven(i, j) && SIZES.find(([a, b]) => meet(i + a, j + b));
    const [a, b] = uneven || SIZES[0];
    if (differs) found.push({ source: across(ours, i, a), target: across(theirs, j, b) });
    [i, j] = [i + a, j + b];
  }
  return found;
}

const across = (words, first, count) => ({ start: words[first].start, end: words[first + count - 1].end });

export function tokensOf({ text, start }) {
  let [index, end] = [0, start];
  return [...text.matchAll(WORDS[languageOf(text) ?? "zh"])].map((token) => {
    const from = end + pointCount(text.slice(index, token.index));
    [index, end] = [token.index + token[0].length, from + pointCount(token[0])];
    return { start: from, end, form: token[0].normalize("NFD") };
  });
}

/** The words of one side before its first difference, and after each. */
function agreeing(pair, side) {
  const differing = pair.differences.map((it) => it[side]);
  const stretches = Array.from({ length: differing.length + 1 }, () => []);
  let next = 0;
  for (const word of tokensOf(pair[side])) {
    while (differing[next]?.end <= word.start) next += 1;
    if (!(differing[next]?.start < word.end)) stretches[next].push(word);
  }
  return stretches;
}
