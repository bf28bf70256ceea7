/** An edition's lines in a pane: where each begins, its citation in the margin, and which end a row. */

import { h } from "../core/dom.js";
import { marginCitation, placeOf } from "../parts/citations.js";

/** A printed line of Chinese prose has so many characters. A shorter or a longer one ends a paragraph. */
const PROSE = { least: 16, most: 40 };
const SHORTEST_FOOT = 4;
/** A longer citation loses its beginning in the margin. */
const LONGEST_PLACE = 14;

const letters = (text) => text.match(/\p{L}/gu)?.length ?? 0;

function isVerse(line) {
  const feet = line
    .split(/[\p{P}\s]+/u)
    .map(letters)
    .filter(Boolean);
  const isEven = feet.length > 1 && feet.every((it) => it === feet[0] && it >= SHORTEST_FOOT);
  return isEven && (/\p{P}\s*$/u.test(line) || !/\p{P}/u.test(line));
}

const endsRow = (line) => letters(line) < PROSE.least || letters(line) > PROSE.most || isVerse(line);

/** What `paint` pins into a chunk. None of it holds text. */
export function linePins({ passage, marks }, work) {
  const pins = [];
  if (work.language === "zh") {
    let offset = passage.start;
    passage
      .cut()
      .split("\n")
      .forEach((line, place, lines) => {
        if (place && offset < passage.end && (endsRow(lines[place - 1]) || isVerse(line)))
          pins.push({ offset, node: h("br.kept") });
        offset += [...line].length + 1;
      });
  }
  return pins.concat(
    marks.flatMap(({ offset, ref }) => marginCitation(ref, work.id).map((node) => ({ offset, node }))),
  );
}

/** The letters for which the margin needs room. */
export const marginWidth = (marks, work) =>
  Math.min(Math.max(0, ...marks.map(({ ref }) => placeOf(ref, work.id).length)), LONGEST_PLACE);

/** A row has room for one citation. A line that begins inside a row gets a tick, which can be clicked too. */
export function separateCitations(element) {
  const edge = element.getBoundingClientRect().left + parseFloat(getComputedStyle(element).paddingLeft);
  const ticks = [...element.querySelectorAll(".tick")].map((tick) => [tick, tick.getBoundingClientRect()]);
  let taken = -Infinity;
  for (const [tick, { left, top, height }] of ticks) {
    const isCrowded = top < taken + height / 2;
    if (!isCrowded) taken = top;
    tick.toggleAttribute("data-inside", left > edge + height / 4);
    tick.nextSibling.toggleAttribute("data-crowded", isCrowded);
  }
}
