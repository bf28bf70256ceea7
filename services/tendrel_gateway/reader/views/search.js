/** Search: one box for every language, within one or across them. */

import { button, checkbox, field, fill, folded, form, h, select } from "../core/dom.js";
import { keepFocus } from "../core/focus.js";
import { empty, load } from "../core/notices.js";
import { change, go, route } from "../core/route.js";
import { CHART_STATE, countCharts, groupName, narrowing, worksOf } from "../parts/counts.js";
import { answers, currentScope, scopeFields } from "../parts/filters.js";
import { hitList, LIST_STATE } from "../parts/hits.js";
import { languageOf, LANGUAGES, SCHEMES, TAGS } from "../text/script.js";

const TARGETS = {
  "": "In its own language",
  ...Object.fromEntries(Object.entries(LANGUAGES).map(([code, name]) => [code, `In ${name}`])),
  all: "In all languages",
};
const SCRIPTS = "Chinese, Tibetan, Wylie, Sanskrit or Pāli";
const TYPED = { "": "Guess the language", bo: "From Wylie", sa: "From Sanskrit", pi: "From Pāli" };
/** The choices that go into the query as they are. */
const CHOICES = ["language", "scheme", "to", "min_score"];
const MODES = { exact: "Exact wording", strict: "No variants", pattern: "Pattern" };
const SIGNS = [
  [".", "any character or syllable"],
  [".{1,3}", "one to three of them"],
  ["[AB]", "one of these"],
  ["(AB|C)", "either wording"],
  ["A?", "A or nothing"],
  ["A ~5 B", "at most five apart, in either order"],
];
const PAGE = 50;

export async function search(page) {
  const [work, span] = [route().get("work"), route().span("span")];
  const stored = work && span && (await page.api.get(["works", work, "text"], span));
  const sought = stored ? { span: { work, ...span } } : { text: route().get("q") ?? "" };
  const [charts, results] = [h("div"), h("div")];
  const box = searchBox(stored ? stored.text : sought.text, Boolean(stored));
  page.show(h("section.sheet.roomy", {}, box, charts, results));
  if (stored || sought.text.trim()) {
    const modes = Object.fromEntries(Object.keys(MODES).map((name) => [name, route().has(name)]));
    const bounds = Object.fromEntries(CHOICES.map((name) => [name, route().get(name)]));
    if (bounds.to === "all") Object.assign(bounds, { to: null, all_languages: true });
    return showResults(page, { ...sought, ...currentScope(), ...modes, ...bounds }, charts, results);
  }
  box.elements.q.focus();
  results.append(
    empty(
      "Search the library",
      `Type or paste a term, a passage or a whole draft, in ${SCRIPTS}. Choose another language to find it there. `,
      "To compare sets of works, list their ",
      h("a", { href: "#/distinctive" }, "distinctive wordings"),
      ".",
    ),
  );
}

/** A stored passage is sought as such until it is edited, because its neighbours help to translate it. */
function searchBox(text, isStored) {
  const typed = [
    select(TYPED, route().get("language"), { name: "language", "aria-label": "Language of the query" }),
    select(SCHEMES, route().get("scheme"), { name: "scheme", "aria-label": "How the query is typed" }),
  ];
  const tag = () => {
    const language = languageOf(input.value);
    input.lang = TAGS[language] ?? "";
    for (const choice of typed) choice.hidden = choice.disabled = language !== "sa";
  };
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
    "aria-label": SCRIPTS,
  };
  const input = h(
    "textarea",
    { ...about, placeholder: SCRIPTS, onkeydown, oninput: tag },
    text,
  );
  const original = input.value;
  const submit = (data) => {
    const sought =
      isStored && input.value === original && !data.has("pattern")
        ? route().values(["work", "span"])
        : { q: input.value };
    const chosen = answers(data, [...CHOICES, ...Object.keys(MODES)]);
    go("search", { ...sought, ...chosen, ...answers(data), ...route().values(["by", "measure", "sort"]) });
  };
  const score = {
    type: "number",
    name: "min_score",
    min: 0,
    max: 1,
    step: "any",
    value: route().get("min_score"),
  };
  tag();
  return form(
    ".search",
    submit,
    input,
    h(
      "p.actions",
      {},
      typed,
      select(TARGETS, route().get("to"), { name: "to", "aria-label": "Language to search" }),
      Object.entries(MODES).map(([name, words]) =>
        checkbox(words, { name, value: 1, checked: route().has(name) }),
      ),
      h("button.primary", {}, "Search"),
    ),
    h(
      "p.signs.muted",
      {},
      SIGNS.map(([sign, meaning]) => h("span", {}, h("kbd", {}, sign), " ", meaning)),
    ),
    folded(
      "Where to search",
      () => h("div.filters", {}, scopeFields(), field("Lowest score (0 to 1)", h("input", score))),
      Object.keys(currentScope()).length > 0 || route().has("min_score"),
    ),
  );
}

/** The counts are fetched once, and the hits again only when their order or their works change. */
function showResults(page, query, charts, results) {
  let [counts, listed] = [null, null];
  const drawCharts = () => {
    keepFocus(charts);
    if (counts) fill(charts, countCharts(counts, query));
  };
  const count = async () => {
    counts ??= await page.api.post(["counts"], query);
    drawCharts();
  };
  const list = async () => {
    const only = narrowing();
    const asked = { ...query, sort: route().get("sort") ?? undefined };
    if (only) {
      await count();
      Object.assign(asked, { include: worksOf(counts, only), include_category: [] });
      if (!asked.include.length) return [widening(only), empty("Nothing found", "These works have no hit.")];
    }
    const fetchPage = (cursor) => page.api.post(["search"], { ...asked, limit: PAGE, cursor });
    const first = await fetchPage();
    if (!first.total) return empty("Nothing found", advice(query));
    if (!counts && !first.items[0].model && !query.all_languages) await count();
    return hitList(first, fetchPage, asked, only && widening(only));
  };
  page.follow([...CHART_STATE, ...LIST_STATE], () => {
    drawCharts();
    const state = JSON.stringify(route().values(["only", ...LIST_STATE]));
    if (state !== listed) load(results, list, "Searching…");
    listed = state;
  });
}

const widening = ({ by, name }) =>
  button(["Only ", groupName(by, name), " ✕"], () => change({ only: null }), {
    class: "narrowed",
    title: "Show all hits again",
  });

function advice({ exact, strict, pattern }) {
  if (strict || (exact && !pattern)) return `Search without “${strict ? MODES.strict : MODES.exact}”.`;
  return pattern
    ? "Try a wider gap, or more works."
    : "Try a shorter passage, more works, or another language.";
}
