/** A list of the API's, read page by page as the reader nears its end. Back returns to the same row of it. */

import { button, fill, h } from "../core/dom.js";
import { load } from "../core/notices.js";
import { figure } from "../core/numbers.js";
import { remember, remembered } from "../core/route.js";

const PAUSE_MS = 150;

/**
 * Puts the `first` page's items into `list` through `make`, and returns what goes below the list.
 * `fetchPage(cursor)` gets the others, and `onPage` sees each.
 */
export function paged(list, first, fetchPage, make, onPage) {
  const footer = h("div.more");
  const nearing = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && entries.at(-1).target.click(),
  );
  let place = remembered(list.className || list.tagName);
  const add = (page) => {
    list.append(...page.items.map(make));
    onPage?.(page);
    const next = () => {
      nearing.disconnect();
      load(footer, async () => add(await fetchPage(page.next_cursor)));
    };
    if (place && page.next_cursor && list.children.length <= place.row + page.items.length / 2) {
      setTimeout(() => list.isConnected && next());
      return null;
    }
    const wanted = place;
    place = null;
    if (wanted) setTimeout(() => returnTo(list, wanted));
    if (!page.next_cursor) return null;
    const more = button(`Show more (${figure(list.children.length)} of ${figure(page.total)})`, next);
    nearing.observe(more);
    return more;
  };
  keepPlace(list, () => !place);
  return fill(footer, add(first));
}

const scrollerOf = (list) => list.closest(".panel, main");

function returnTo(list, { row, top, link }) {
  const element = list.children[row] ?? list.lastElementChild;
  if (!list.isConnected || !element) return;
  scrollerOf(list).scrollTop += element.getBoundingClientRect().top - top;
  if (link !== undefined) element.querySelectorAll("a")[link]?.focus({ preventScroll: true });
}

/** Notes the row whose link is followed, or else the first row in view. */
function keepPlace(list, isSettled) {
  const keep = (element, link) => {
    const row = [...list.children].indexOf(element);
    remember(list.className || list.tagName, { row, top: element.getBoundingClientRect().top, link });
  };
  let timer;
  const scrolled = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      if (!list.isConnected) return document.removeEventListener("scroll", scrolled, true);
      const { top } = scrollerOf(list).getBoundingClientRect();
      const first = [...list.children].find((row) => row.getBoundingClientRect().bottom > top);
      if (first && isSettled()) keep(first);
    }, PAUSE_MS);
  };
  document.addEventListener("scroll", scrolled, true);
  list.addEventListener("click", ({ target }) => {
    const [row, link] = [[...list.children].find((it) => it.contains(target)), target.closest("a")];
    if (!link) return;
    clearTimeout(timer);
    keep(row, [...row.querySelectorAll("a")].indexOf(link));
  });
}
