/** Trace: one passage through every work that has it, on a time line and by its wordings. */

import { checkbox, field, folded, form, h, select } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, percent } from "../core/numbers.js";
import { go, route } from "../core/route.js";
import { citation, textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { answers, currentScope, scopeFields, scopeNames } from "../parts/filters.js";
import { mostQuoted } from "../parts/quoted.js";
import { timeLine } from "../parts/timeline.js";
import { workName } from "../parts/works.js";
import { excerpt } from "../text/paint.js";
import { label, LANGUAGES } from "../text/script.js";

const KINDS = { semantic: "reworded", translation: "translation" };
const OPEN_PLACES = 6;

export function trace(page) {
  const results = h("div");
  page.show(h("section.sheet.roomy", {}, question(), results));
  const [work, span, text] = [route().get("work"), route().span("span"), route().get("q")];
  if (!text && !(work && span)) return results.append(introduction(page.api));
  const asked = {
    ...(text ? { text } : { span: { work, ...span } }),
    ...currentScope(),
    language: route().get("language"),
    translations: !route().has("own"),
  };
  load(results, () => history(page.api, asked), "Tracing…");
}

function question() {
  const names = ["q", "language", "own", ...scopeNames("")];
  const submit = (data) =>
    go("trace", { ...answers(data, names), ...(!data.get("q").trim() && route().values(["work", "span"])) });
  const about = { name: "q", rows: 2, "aria-label": "Passage", placeholder: "A verse or a sentence" };
  const latin = { "": "Told by its spelling", bo: "Tibetan, in Wylie", sa: "Sanskrit", pi: "Pāli" };
  return form(
    ".stack",
    submit,
    h("textarea", { ...about, required: !route().span("span") }, route().get("q")),
    folded(
      "Where to look",
      () =>
        h(
          "div.filters",
          {},
          scopeFields(),
          field("Latin letters are", select(latin, route().get("language"), { name: "language" })),
          checkbox("Only in its own language", { name: "own", value: 1, checked: route().has("own") }),
        ),
      names.slice(1).some((name) => route().has(name)),
    ),
    h("p.actions", {}, h("button.primary", {}, "Trace")),
  );
}

function introduction(api) {
  const list = () => {
    const element = h("div");
    load(element, () => mostQuoted(api, ["quoted"], "quoted"), "Counting every quotation in the library…");
    return element;
  };
  return h(
    "div",
    {},
    empty("Follow a passage through time", "Paste it here, or select it in a text and choose “Trace”."),
    folded("The library's most quoted passages", list),
  );
}

async function history(api, asked) {
  const places = [];
  for (let cursor = null, page; cursor || !page; cursor = page.next_cursor) {
    page = await api.post(["trace"], { ...asked, limit: 1000, cursor });
    places.push(...page.items);
  }
  if (!places.length) return empty("No work has this passage", "Try a shorter part of it, or more works.");
  const wordings = [...Map.groupBy(places, (it) => it.wording).values()];
  const cards = wordings.map(wordingCard);
  const works = new Set(places.map((it) => it.target.work));
  const sizes = [counted(places.length, "place"), counted(works.size, "work"), counted(wordings.length, "wording")];
  const show = (row) => {
    cards[row].scrollIntoView({ block: "center" });
    cards[row].focus();
  };
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, `${sizes[0]} in ${sizes[1]}, with ${sizes[2]}`),
      downloads("trace", ["trace"], { body: asked }),
    ),
    timeLine(wordings, show),
    h("ol.cards.traced", {}, cards),
  ];
}

/** The places that have one wording, the earliest first. */
function wordingCard(places) {
  const [first] = places;
  const changed = first.differences.map((it) => it.target);
  const ranges = changed.map(({ start, end }) => ({ start, end, class: "differs target", role: "mark" }));
  const caret = ({ start }) => ({ offset: start, node: h("span.caret.target", { title: "Words are left out" }) });
  const pins = changed.filter((it) => it.start === it.end).map(caret);
  const change = ({ source, target }) => h("li", {}, label(source.text || "∅"), " ] ", label(target.text || "∅"));
  const facts = [
    LANGUAGES[first.language],
    KINDS[first.kind],
    first.kind === "translation"
      ? `${percent(first.score)} likely`
      : !first.differences.length && "the words that were traced",
    counted(places.length, "place"),
  ];
  const list = (some) => h("ol.places", {}, some.map(place));
  const rest = places.slice(OPEN_PLACES);
  return h(
    "li.card",
    { tabindex: -1 },
    h("header", {}, h("h3", {}, `Wording ${first.wording}`), h("span.muted", {}, facts.filter(Boolean).join(" · "))),
    h("blockquote.target", {}, excerpt(first.target, first.language, ranges, pins)),
    first.differences.length > 0 && h("ul.readings-changed", { "aria-label": "Changes" }, first.differences.map(change)),
    list(places.slice(0, OPEN_PLACES)),
    rest.length > 0 && folded(counted(rest.length, "more place"), () => list(rest)),
  );
}

const place = ({ target, date, year, title, quoted }) =>
  h(
    "li",
    {},
    h("span.date", { class: year === null && "muted" }, date ? label(date) : "Undated"),
    h("a", { href: textAddress(target) }, workName(target.work, title)),
    quoted && h("small.muted", {}, "as a quotation"),
    citation(target),
  );
