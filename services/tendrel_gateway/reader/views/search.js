/** Search: one box for Chinese, Tibetan or Wylie, within a language or across the two. */

import { checkbox, folded, form, h, select } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, percent } from "../core/numbers.js";
import { go, route } from "../core/route.js";
import { citation, textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { answers, currentScope, scopeFields } from "../parts/filters.js";
import { paged } from "../parts/paged.js";
import { named } from "../parts/works.js";
import { excerpt } from "../text/paint.js";
import { languageOf, pointCount, TAGS } from "../text/script.js";

const TARGETS = { "": "In its own language", zh: "In Chinese", bo: "In Tibetan" };
const KINDS = {
  exact: "exact",
  literal: "literal",
  semantic: "reworded",
  translation: "translation",
  equivalent: "equivalent",
};
const PAGE = 25;
const PAIR_COLOURS = 4;

export async function search(page) {
  const [work, span] = [route().get("work"), route().span("span")];
  const stored = work && span && (await page.api.get(["works", work, "text"], span));
  const sought = stored ? { span: { work, ...span } } : { text: route().get("q") ?? "" };
  const results = h("div");
  const box = searchBox(stored ? stored.text : sought.text, Boolean(stored));
  page.show(h("section.sheet", {}, box, results));
  if (stored || sought.text.trim()) {
    return load(
      results,
      () =>
        hits(page.api, { ...sought, ...currentScope(), to: route().get("to"), ...wording() }),
      "Searching…",
    );
  }
  box.elements.q.focus();
  results.append(
    empty(
      "Search the library",
      "Type or paste a term, a passage or a whole draft, in Chinese, Tibetan or Wylie. Choose the other language to find its translation.",
    ),
  );
}

function wording() {
  return { exact: route().has("exact"), strict: route().has("strict") };
}

/** A stored passage is sought as such until it is edited, because its neighbours help to translate it. */
function searchBox(text, isStored) {
  const tag = () => (input.lang = TAGS[languageOf(input.value)] ?? "");
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    input.form.requestSubmit();
  };
  const about = {
    name: "q",
    required: true,
    rows: 1,
    spellcheck: "false",
    autocapitalize: "off",
    "aria-label": "Chinese, Tibetan or Wylie",
  };
  const input = h(
    "textarea",
    { ...about, placeholder: "Chinese, Tibetan or Wylie", onkeydown, oninput: tag },
    text,
  );
  const original = input.value;
  const submit = (data) => {
    const sought =
      isStored && input.value === original ? route().values(["work", "span"]) : { q: input.value };
    const chosen = { to: data.get("to"), exact: data.get("exact"), strict: data.get("strict") };
    go("search", { ...sought, ...chosen, ...answers(data) });
  };
  tag();
  return form(
    ".search",
    submit,
    input,
    h(
      "p.actions",
      {},
      select(TARGETS, route().get("to"), { name: "to", "aria-label": "Language to search" }),
      checkbox("Exact wording", { name: "exact", value: 1, checked: route().has("exact") }),
      checkbox("No variants", { name: "strict", value: 1, checked: route().has("strict") }),
      h("button.primary", {}, "Search"),
    ),
    folded(
      "Where to search",
      () => h("div.filters", {}, scopeFields()),
      Object.keys(currentScope()).length > 0,
    ),
  );
}

async function hits(api, query) {
  const fetchPage = (cursor) => api.post(["search"], { ...query, limit: PAGE, cursor });
  const first = await fetchPage();
  if (!first.total) {
    return empty(
      "Nothing found",
      query.exact || query.strict
        ? `Search without “${query.strict ? "No variants" : "Exact wording"}”.`
        : "Try a shorter passage, more works, or the other language.",
    );
  }
  const list = h("ol.cards.hits");
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, counted(first.total, "result")),
      downloads("hits", ["search"], { body: query }),
    ),
    list,
    paged(list, first, fetchPage, card),
  ];
}

function card({ source, target, before, after, pairs, kind, score, equivalent, convincing }) {
  const lit = (side) =>
    pairs.map(({ [side]: { start, end } }, number) => ({
      start,
      end,
      class: `pair pair-${number % PAIR_COLOURS}`,
      "data-pair": number,
    }));
  const inContext = { text: before + target.text + after, start: target.start - pointCount(before) };
  const found = { start: target.start, end: target.end, class: pairs.length ? "found" : "found whole" };
  const facts = [
    equivalent ? `equivalent ${equivalent}` : KINDS[kind],
    kind !== "exact" && `score ${percent(score)}`,
    convincing === false && "may be a chance likeness",
  ];
  return h(
    "li.card",
    { onpointerover: pointAtPair, onpointerleave: pointAtPair },
    h("header", {}, h("a", { href: textAddress(target) }, named(target.work)), citation(target.ref)),
    h("blockquote.context", {}, excerpt(inContext, languageOf(target.text), [found, ...lit("target")])),
    kind !== "exact" &&
      h(
        "div.ours",
        {},
        h("span.muted", {}, "Query"),
        h("blockquote", {}, excerpt(source, languageOf(source.text), lit("source"))),
      ),
    h("footer.muted", {}, facts.filter(Boolean).join(" · ")),
  );
}

function pointAtPair({ target, currentTarget }) {
  for (const word of currentTarget.querySelectorAll("[data-pair]")) {
    word.classList.toggle("pointed", word.dataset.pair === target.dataset.pair);
  }
}
