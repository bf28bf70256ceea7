/** The heat map: each letter tinted by the number of parallels that lie over it. */

import { h } from "../core/dom.js";
import { paint } from "./paint.js";

/** The least count of each level. */
const LEVELS = [1, 2, 3, 5, 10];

export const heatLevel = (depth) => LEVELS.findLastIndex((least) => depth >= least) + 1;

/** What dresses a `Pane` in the parallels that pass a filter. */
export function heat(work, filter) {
  return {
    isLate: true,
    fetch: (api, start, end) =>
      api.get(["works", work.id, "coverage"], { ...filter, start, end, bins: end - start }),
    paint: (passage, coverage, pins) => paint(passage, work.language, heatRuns(passage, coverage), pins),
  };
}

/** A stack has the level of its first letter. */
export function heatRuns(passage, { start, depths }) {
  const found = [];
  for (let offset = passage.start, end; offset < passage.end; offset = end) {
    const level = heatLevel(depths[offset - start]);
    end = passage.stackEdge(offset + 1, 1);
    if (found.at(-1)?.end === offset && found.at(-1)["data-heat"] === level) found.at(-1).end = end;
    else if (level) found.push({ start: offset, end, "data-heat": level });
  }
  return found;
}

export function heatLegend() {
  const swatch = (least, place) => {
    const most = LEVELS[place + 1] - 1;
    return h(
      "span",
      { "data-heat": place + 1 },
      most === least ? least : most ? `${least}–${most}` : `${least}+`,
    );
  };
  return h("span.legend.heat", {}, "Parallels over a letter", LEVELS.map(swatch));
}
