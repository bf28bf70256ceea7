/** The main chain of two works' parallels: those that follow one another in both. The others are strays. */

/** In tokens. Leaving the order and coming back costs twice this, so only a longer stray joins the chain. */
const JUMP = 60;
/** Running ahead in the second work costs one for this many code points, up to the cost of a jump. */
const DRIFT = 100;
/** Neighbours in the chain may overlap by this share of the shorter. */
const OVERLAP = 0.3;
/** A link follows in order one of so many before it. */
const REACH = 200;

/** `links` are pairs of spans in the order of the first work, whose tokens have `tokenLength` code points. */
export function mainChain(links, tokenLength) {
  const jump = JUMP * tokenLength;
  const size = ([own]) => own.end - own.start;
  const ends = links.map((link) => ({ link, score: size(link), before: null }));
  const byEnd = ends.toSorted((a, b) => a.link[0].end - b.link[0].end);
  let [best, passed] = [null, 0];
  ends.forEach((end, place) => {
    const [own, other] = end.link;
    for (; byEnd[passed].link[0].end <= own.start; passed += 1)
      if (!(best?.score >= byEnd[passed].score)) best = byEnd[passed];
    const follow = (earlier, cost) => {
      const score = earlier.score + size(end.link) - cost;
      if (score > end.score) Object.assign(end, { score, before: earlier });
    };
    if (best) follow(best, jump);
    for (const earlier of [...ends.slice(Math.max(place - REACH, 0), place), best ?? []].flat()) {
      const gaps = [own.start - earlier.link[0].end, other.start - earlier.link[1].end];
      if (Math.min(...gaps) < -OVERLAP * Math.min(size(earlier.link), size(end.link))) continue;
      const drift = Math.min(Math.max(gaps[1] - Math.max(gaps[0], 0), 0) / DRIFT, jump);
      follow(earlier, drift - Math.min(...gaps, 0));
    }
  });
  const chain = [];
  let last = ends.reduce((one, other) => (other.score > one.score ? other : one), ends[0]);
  for (; last; last = last.before) chain.push(last.link);
  return chain.reverse();
}
