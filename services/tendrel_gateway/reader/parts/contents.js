/** The known works that a book duplicates, contains or is a part of. */

import { h } from "../core/dom.js";
import { counted, percent } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { workName } from "./works.js";

const RELATIONS = {
  duplicates: "duplicates",
  contains: "contains",
  part_of: "is a part of",
  overlaps: "has a long section of",
};
const SHOWN_PLACES = 3;

export const collationAddress = (witnesses) => href("collate", { witness: witnesses });

export function overlapRow(overlap) {
  const { book, relation, work, title, places } = overlap;
  const place = (it) => h("a", { href: href("text", { work: book, at: it.start }) }, it.citation);
  const [{ other_start: start, other_end: end }] = places;
  const parts = [`${book}:${written(places[0])}`, `${work}:${written({ start, end })}`];
  return h(
    "li",
    {},
    h(
      "span",
      {},
      [workName(book), ` ${RELATIONS[relation] ?? relation} `],
      h("a", { href: href("text", { work, at: start }) }, workName(work, title)),
    ),
    h(
      "small.muted.facts",
      {},
      places.slice(0, SHOWN_PLACES).map(place),
      places.length > SHOWN_PLACES && h("span", {}, counted(places.length - SHOWN_PLACES, "more place")),
      h("span", {}, `${percent(overlap.other_share)} of ${work}, ${percent(overlap.similarity)} alike`),
      overlap.is_scattered
        ? h("span", {}, "with other text between its pieces")
        : h("a", { href: collationAddress(relation === "duplicates" ? [book, work] : parts) }, "Collate"),
    ),
  );
}
