/** Finding words in the open work, of which the browser's own Find sees only a few screens. */

import { button, fill, form, h } from "../core/dom.js";
import { reporting } from "../core/notices.js";
import { figure } from "../core/numbers.js";
import { note, route } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { isIndic } from "../text/script.js";

const PAGE = 1000;
/** More hits than this are left to Search. */
const MOST_HITS = 10_000;

export function findBox({ api, work, signal }, pane) {
  const words = "Find in this work";
  const input = h("input", { type: "search", placeholder: words, "aria-label": words, autocomplete: "off" });
  const tally = h("span.muted.tally", { role: "status" });
  let found = { text: "", spans: [], total: 0 };
  let current = null;

  async function search(text) {
    const language = isIndic(work.language) ? work.language : undefined;
    const [spans, query] = [[], { text, language, exact: true, include: [work.id], limit: PAGE }];
    let page = { total: 0 };
    while (text && (!spans.length || page.next_cursor) && spans.length < MOST_HITS) {
      page = await api.post(["search"], { ...query, cursor: page.next_cursor });
      if (!page.total) break;
      spans.push(...page.items.map((hit) => hit.target));
    }
    if (text !== input.value.trim()) return;
    [found, current] = [{ text, spans: spans.sort((a, b) => a.start - b.start), total: page.total }, null];
    note({ find: text });
    pane.light("found", spans);
    show();
  }

  function show() {
    const { text, spans, total } = found;
    const count = spans.length < total ? `the first ${figure(spans.length)}` : figure(total);
    const place = current ? `${figure(spans.indexOf(current) + 1)} of ${count}` : `${figure(total)} found`;
    fill(tally, text && (total ? place : "Not found"));
    arrows.hidden = !total;
    pane.light("current", current);
  }

  /** On from the last hit while that is in view, and else from what is. */
  async function advance(step) {
    if (input.value.trim() !== found.text) await search(input.value.trim());
    const { spans } = found;
    if (!spans.length) return;
    const from = pane.stepFrom(current, step);
    current =
      step > 0
        ? (spans.find((it) => it.start >= from) ?? spans[0])
        : (spans.findLast((it) => it.end <= from) ?? spans.at(-1));
    show();
    await pane.reveal(current.start);
    note({ at: pane.offsetAt() });
  }

  const go = reporting(advance);
  const arrows = h(
    "span.actions",
    { hidden: true },
    button("↑", () => go(-1), { "aria-label": "The hit before" }),
    button("↓", () => go(1), { "aria-label": "The hit after" }),
  );
  input.addEventListener("input", () => input.value || search(""));
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    go(-1);
  });
  onKeys(signal, [["f", words, () => input.select()]]);
  input.value = route().get("find") ?? "";
  if (input.value) reporting(search)(input.value.trim());
  return form(".jump.actions", () => go(1), input, tally, arrows);
}
