/** Scrolling one pane along with another, by the parallels of their works. */

import { clamp } from "../core/numbers.js";
import { spansOf } from "../parts/dotplot.js";

/** In code points: links are fetched for a stretch of the leading work at a time. */
const STRETCH = 8000;
/** And for this much on either side, which is more than a screen holds. */
const MARGIN = 2500;
/** A link counts half when it is this far from the reading line, as a part of the text in view. */
const NEAR = 0.05;
/** Staying within this of where the follower is counts for more, so that a stock phrase does not throw it. */
const STAYING = 5000;
const LOYALTY = 4;

/** `fetchLinks(start, end)` gets the leader's links in a range. Returns what brings the follower in line. */
export function following(leader, follower, fetchLinks) {
  const stretches = new Map();
  const linksNear = (offset) => {
    const start = offset - (offset % STRETCH);
    if (!stretches.has(start)) {
      const asked = fetchLinks(Math.max(start - MARGIN, 0), start + STRETCH + MARGIN);
      asked.catch(() => stretches.delete(start));
      stretches.set(
        start,
        asked.then(({ rows }) => rows.map(spansOf)),
      );
    }
    return stretches.get(start);
  };

  let isBusy = false;
  return async () => {
    if (isBusy) return;
    isBusy = true;
    try {
      // The leader may move on while the follower loads.
      for (let top = null; top !== leader.text.scrollTop && leader.offsetAt() !== null;) {
        top = leader.text.scrollTop;
        await align(leader, follower, await linksNear(leader.offsetAt()));
      }
    } finally {
      isBusy = false;
    }
  };
}

async function align(leader, follower, links) {
  const [here, there] = [leader.offsetAt(), follower.offsetAt()];
  const [top, bottom] = [leader.offsetAt(0), leader.offsetAt(1) + 1];
  const distance = ({ start, end }, offset) => Math.abs(clamp(offset, start, end) - offset);
  const weight = ([own, other]) =>
    ((own.end - own.start) / (1 + (distance(own, here) / (NEAR * (bottom - top))) ** 2)) *
    (distance(other, there) < STAYING ? LOYALTY : 1);
  const inView = links.filter(([own]) => own.end > top && own.start < bottom);
  if (!inView.length) return;
  const [own, other] = inView.reduce((best, link) => (weight(link) > weight(best) ? link : best));
  const anchor = clamp(here, own.start, own.end - 1);
  const partner =
    other.start + Math.floor(((anchor - own.start) * (other.end - other.start)) / (own.end - own.start));
  const height = leader.heightOf(anchor);
  if (height !== null) await follower.show(partner, height);
}
