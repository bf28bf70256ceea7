/** Scrolling one pane along with another, by the parallels of their works. */

import { clamp } from "../core/numbers.js";

/** A link counts half when it is this far from the reading line, as a part of the text in view. */
const NEAR = 0.05;
/** Staying within this of where the follower is counts for more, so that a stock phrase does not throw it. */
const STAYING = 5000;
const LOYALTY = 4;

/** Returns what brings the follower in line: by the `chain`, or where none of it is in view by any of the `links`. */
export function following(leader, follower, chain, links) {
  let isBusy = false;
  return async () => {
    if (isBusy) return;
    isBusy = true;
    try {
      // The leader may move on while the follower loads.
      for (let top = null; top !== leader.text.scrollTop && leader.offsetAt() !== null;) {
        top = leader.text.scrollTop;
        await align(leader, follower, chain, links);
      }
    } finally {
      isBusy = false;
    }
  };
}

async function align(leader, follower, chain, links) {
  const [here, there] = [leader.offsetAt(), follower.offsetAt()];
  const [top, bottom] = [leader.offsetAt(0), leader.offsetAt(1) + 1];
  const distance = ({ start, end }, offset) => Math.abs(clamp(offset, start, end) - offset);
  const weight = ([own, other]) =>
    ((own.end - own.start) / (1 + (distance(own, here) / (NEAR * (bottom - top))) ** 2)) *
    (distance(other, there) < STAYING ? LOYALTY : 1);
  const isInView = ([own]) => own.end > top && own.start < bottom;
  const inView = chain.some(isInView) ? chain.filter(isInView) : links.filter(isInView);
  if (!inView.length) return;
  const [own, other] = inView.reduce((best, link) => (weight(link) > weight(best) ? link : best));
  const anchor = clamp(here, own.start, own.end - 1);
  const partner =
    other.start + Math.floor(((anchor - own.start) * (other.end - other.start)) / (own.end - own.start));
  const height = leader.heightOf(anchor);
  if (height !== null) await follower.show(partner, height);
}
