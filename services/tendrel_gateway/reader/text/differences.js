/** The heat map of one of two works side by side, with its own words marked in the parallels that are read. */

import { heat, heatRuns } from "./heat.js";
import { differenceMarks, paint } from "./paint.js";

/** Of the parallels over one chunk, the longest are looked at. */
const LONGEST = 100;

/**
 * `colour` is `source` or `target`. `rank(parallel)` is 0 for one that is not marked.
 * Of two that overlap, only the one of higher rank is.
 */
export function heatWithDifferences(work, filter, colour, rank) {
  const tints = heat(work, filter);
  const path = ["works", work.id, "parallels"];
  return {
    isLate: true,
    fetch: (api, start, end) =>
      Promise.all([
        tints.fetch(api, start, end),
        api.get(path, { ...filter, start, end, sort: "length", limit: LONGEST, differences: true }),
      ]),
    paint(passage, [coverage, { items }], pins) {
      const [first, ...others] = items.filter(rank).sort((a, b) => rank(b) - rank(a));
      const isClear = (it) =>
        rank(it) === rank(first) ||
        it.source.end <= first.source.start ||
        first.source.end <= it.source.start;
      const marks = [first ?? [], others.filter(isClear)]
        .flat()
        .map((it) => differenceMarks(it, "source", colour));
      const inside = ({ offset }) => passage.start <= offset && offset < passage.end;
      return paint(
        passage,
        work.language,
        [...heatRuns(passage, coverage), ...marks.flatMap((it) => it.ranges)],
        [...marks.flatMap((it) => it.pins).filter(inside), ...pins],
      );
    },
  };
}
