/** A list of the API's, read page by page as the reader nears its end. */

import { button, fill, h } from "../core/dom.js";
import { load } from "../core/notices.js";
import { figure } from "../core/numbers.js";

/**
 * Puts the `first` page's items into `list` through `make`, and returns what goes below the list.
 * `fetchPage(cursor)` gets the others, and `onPage` sees each.
 */
export function paged(list, first, fetchPage, make, onPage) {
  const footer = h("div.more");
  const nearing = new IntersectionObserver(
    (entries) => entries.at(-1).isIntersecting && entries.at(-1).target.click(),
  );
  const add = (page) => {
    list.append(...page.items.map(make));
    onPage?.(page);
    if (!page.next_cursor) return null;
    const more = button(`Show more (${figure(list.children.length)} of ${figure(page.total)})`, () => {
      nearing.disconnect();
      load(footer, async () => add(await fetchPage(page.next_cursor)));
    });
    nearing.observe(more);
    return more;
  };
  return fill(footer, add(first));
}
