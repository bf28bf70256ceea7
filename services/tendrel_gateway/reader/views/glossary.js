/** How each work or translator renders a term, counted in the stored alignments. */

import { fill, folded, form, h, select } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, figure, percent } from "../core/numbers.js";
import { go, route } from "../core/route.js";
import { citation, textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { answers, currentScope, scopeFields } from "../parts/filters.js";
import { workName } from "../parts/works.js";
import { excerpt } from "../text/paint.js";
import { label, languageOf, LANGUAGES } from "../text/script.js";

const GROUPS = { work: "By work", author: "By translator" };
const TARGETS = { "": "In every language", zh: "In Chinese", bo: "In Tibetan", sa: "In Sanskrit" };
const TYPED = { "": "Guess the language", bo: "From Wylie", sa: "From Sanskrit" };
const CHOICES = ["term", "language", "to", "by"];
const PLACES = 20;
const EXPORTED_PLACES = 1000;

export async function glossary(page) {
  const query = { ...currentScope(), ...Object.fromEntries(CHOICES.map((it) => [it, route().get(it)])) };
  const [box, results] = [termBox(query), h("div")];
  page.show(h("section.sheet.roomy", {}, box, results));
  if (query.term?.trim()) return load(results, () => entries(page.api, query), "Counting…");
  box.elements.term.focus();
  const advice = "Type a term to see how each work renders it, how often and where. Only aligned works are counted.";
  fill(results, empty("A glossary from your alignments", advice));
}

function termBox({ term, language, to, by }) {
  const about = { name: "term", required: true, value: term, spellcheck: "false", autocapitalize: "off" };
  return form(
    ".search",
    (data) => go("glossary", { ...answers(data, CHOICES), ...answers(data) }),
    h(
      "p.actions",
      {},
      h("input.term", { ...about, "aria-label": "Term", placeholder: "Chinese, Tibetan, Wylie or Sanskrit" }),
      select(TYPED, language, { name: "language", "aria-label": "Language of the term" }),
      select(TARGETS, to, { name: "to", "aria-label": "Language of the renderings" }),
      select(GROUPS, by, { name: "by", "aria-label": "Count by" }),
      h("button.primary", {}, "Count"),
    ),
    folded("Whose renderings", () => h("div.filters", {}, scopeFields()), Object.keys(currentScope()).length > 0),
  );
}

async function entries(api, query) {
  const found = await api.all(["glossary"], { ...query, places: PLACES });
  if (!found.length) return empty("Nothing found", "Check the spelling, or align works that have the term.");
  const groups = [...Map.groupBy(found, (it) => JSON.stringify([it.name, it.language])).values()];
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, counted(found.filter((it) => it.rendering).length, "rendering")),
      downloads("glossary", ["glossary"], { query: { ...query, places: EXPORTED_PLACES } }),
    ),
    groups.map((own) => group(own, query.by === "author")),
  ];
}

function group(own, isByAuthor) {
  const [{ name, title, author, language }] = own;
  const total = own.reduce((sum, it) => sum + it.count, 0);
  const works = [...new Set(own.flatMap((it) => it.works))].join(", ");
  const facts = [isByAuthor ? works : author, LANGUAGES[language], counted(total, "place")];
  return h(
    "section.renderings",
    {},
    h("h3", {}, isByAuthor ? label(name ?? "No known translator") : workName(name, title)),
    h("p.muted", {}, label(facts.filter(Boolean).join(" · "))),
    own.map((entry) => folded(summary(entry), () => places(entry))),
  );
}

const summary = ({ rendering, language, count, share }) => [
  rendering ? excerpt({ text: rendering, start: 0 }, language) : h("span.muted", {}, "Left out, or not found"),
  h("span.share", { "--share": share, "aria-hidden": "true" }),
  h("span.muted", {}, `${figure(count)} · ${percent(share)}`),
];

function places({ places: listed, count, language }) {
  const side = (span, sentence, own) =>
    h(
      "div",
      {},
      sentence ? excerpt(sentence, own, span ? [{ start: span.start, end: span.end, class: "found whole" }] : []) : h("span.muted", {}, "No partner"),
      sentence && [citation(span ?? sentence), h("a.onward", { href: textAddress(span ?? sentence) }, "In the text")],
    );
  return h(
    "div.places",
    {},
    listed.map((it) =>
      h(
        "div.sentence",
        {},
        side(it.source, it.source_sentence, languageOf(it.source.text)),
        side(it.target, it.target_sentence, language),
      ),
    ),
    count > listed.length && h("p.muted", {}, `The first ${listed.length} of ${figure(count)}. An export has more.`),
  );
}
