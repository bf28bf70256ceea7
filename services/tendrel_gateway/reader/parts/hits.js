/** A search's hits: a concordance with the term in the middle, or cards for longer passages. */

import { h, select } from "../core/dom.js";
import { counted, percent } from "../core/numbers.js";
import { change, route } from "../core/route.js";
import { excerpt } from "../text/paint.js";
import { label, languageOf, LANGUAGES, pointCount } from "../text/script.js";
import { citation, textAddress } from "./citations.js";
import { downloads } from "./downloads.js";
import { paged } from "./paged.js";
import { workName } from "./works.js";

const KINDS = {
  exact: "exact",
  literal: "literal",
  semantic: "reworded",
  translation: "translation",
  equivalent: "equivalent",
};
const SORTS = {
  "": "Best first",
  date: "Earliest first",
  before: "By the words before",
  after: "By the words after",
};
const LAYOUTS = { lines: "Concordance", cards: "Cards" };
const COLUMNS = ["Work", "Before", "Hit", "After", "Citation"];
/** A hit up to so many code points leaves room in a line for the words around it. */
const SHORT = { zh: 16, bo: 40, sa: 60 };
const PAIR_COLOURS = 4;

/** The address parameters that change only the list. */
export const LIST_STATE = ["sort", "show"];

export function hitList(first, fetchPage, query, narrowed) {
  const isShort = ({ target, model, language }) => !model && !language && pointCount(target.text) <= SHORT[languageOf(target.text)];
  const usual = first.items.every(isShort) ? "lines" : "cards";
  const layout = Object.hasOwn(LAYOUTS, route().get("show")) ? route().get("show") : usual;
  const choose = (name, choices, chosen, words) =>
    select(choices, chosen, {
      name,
      "aria-label": words,
      onchange: ({ target }) => change({ [name]: target.value }),
    });
  const list = layout === "lines" ? h("tbody") : h("ol.cards.hits");
  const headings = COLUMNS.map((name) => h("th", { scope: "col" }, name));
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, counted(first.total, "result")),
      narrowed,
      choose("sort", SORTS, route().get("sort"), "Sort"),
      choose("show", LAYOUTS, layout, "Show as"),
      downloads("hits", ["search"], { body: query }),
    ),
    layout === "lines" ? h("table.concordance.hits", {}, h("thead", {}, h("tr", {}, headings)), list) : list,
    paged(list, first, fetchPage, layout === "lines" ? line : card),
  ];
}

const workLink = ({ target, title, date }) =>
  h(
    "a",
    { href: textAddress(target), title },
    h("span.name", {}, workName(target.work, title)),
    date && h("small.muted", {}, " ", label(date)),
  );

function line(hit) {
  const { target, before, after, kind, score } = hit;
  const words = (text) => h("div", {}, excerpt({ text, start: 0 }, languageOf(target.text)));
  return h(
    "tr",
    {},
    h("td.source", {}, workLink(hit)),
    h("td.before", {}, words(before)),
    h(
      "td.term",
      {},
      h("a.found.whole", { href: textAddress(target), tabindex: -1 }, words(target.text).firstChild),
    ),
    h("td.after", {}, words(after)),
    h(
      "td.place",
      {},
      kind !== "exact" && h("small.muted", {}, `near, ${percent(score)}`),
      citation(target),
    ),
  );
}

function card(hit) {
  const { source, target, before, after, pairs, kind, score, equivalent, convincing } = hit;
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
    LANGUAGES[hit.language],
    equivalent ? `equivalent ${equivalent}` : KINDS[kind],
    kind !== "exact" && `score ${percent(score)}`,
    convincing === false && "may be a chance likeness",
  ];
  return h(
    "li.card",
    { onpointerover: pointAtPair, onpointerleave: pointAtPair },
    h("header", {}, workLink(hit), citation(target)),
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
