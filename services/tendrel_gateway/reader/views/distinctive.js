/** Distinctive: the wordings that one set of works has and another lacks, or that two share against a third. */

import { checkbox, field, folded, form, h } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, figure, rate } from "../core/numbers.js";
import { go, href, route } from "../core/route.js";
import { textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { answers, currentScope, scopeFields, scopeNames } from "../parts/filters.js";
import { excerpt } from "../text/paint.js";
import { languageOf } from "../text/script.js";

const [AGAINST, SHARED] = ["against.", "shared."];
const BOUNDS = [
  ["Shortest", "min_length", 2],
  ["Longest", "max_length", 8],
  ["Fewest occurrences", "min_count", 2],
  ["Fewest works", "min_works", 1],
  ["Most in the others", "max_against", 0],
  ["How many to list", "top", 100],
];
const FLAGS = {
  common: "However often the others have them",
  nested: "With all their pieces and extensions",
};

const isChosen = (prefix) => Object.keys(currentScope(prefix)).length > 0;

export function distinctive(page) {
  const results = h("div");
  page.show(h("section.sheet.roomy", {}, choices(), results));
  if (isChosen(""))
    return load(results, () => wordings(page.api), "Comparing. A whole canon takes up to a minute…");
  results.append(
    empty(
      "Tell translators apart",
      "Choose some works, such as those of one author, to list the wordings that they have and the others lack.",
    ),
  );
}

function choices() {
  const settings = [...BOUNDS.map(([, name]) => name), ...Object.keys(FLAGS)];
  const names = [...["", AGAINST, SHARED].flatMap(scopeNames), ...settings];
  const set = (title, prefix, isOpen) =>
    folded(
      title,
      () => h("div.filters", { role: "group", "aria-label": title }, scopeFields(prefix)),
      isOpen,
    );
  const bound = ([words, name, usual]) =>
    field(
      words,
      h("input", {
        type: "number",
        name,
        min: Math.min(usual, 1),
        placeholder: usual,
        value: route().get(name),
      }),
    );
  const flag = ([name, words]) => checkbox(words, { name, value: 1, checked: route().has(name) });
  return form(
    ".stack.contrast",
    (data) => go("distinctive", answers(data, names)),
    set("Wordings of these works", "", true),
    set("Shared with these works (optional)", SHARED, isChosen(SHARED)),
    set("Against these works (by default, all others in the language)", AGAINST, isChosen(AGAINST)),
    folded(
      "Which wordings",
      () => h("div.filters", {}, BOUNDS.map(bound), Object.entries(FLAGS).map(flag)),
      settings.some((name) => route().has(name)),
    ),
    h("p.actions", {}, h("button.primary", {}, "Compare")),
  );
}

async function wordings(api) {
  const asked = {
    ...Object.fromEntries(BOUNDS.map(([, name]) => [name, route().get(name) ?? undefined])),
    ...(route().has("common") && { max_against: null }),
    works: currentScope(),
    against: currentScope(AGAINST),
    shared_with: isChosen(SHARED) ? currentScope(SHARED) : null,
    nested: route().has("nested"),
  };
  const found = await api.post(["distinctive"], asked);
  const size = ({ works, tokens }) => `${counted(works, "work")} (${counted(tokens, "token")})`;
  const sharers = found.shared_with ? `, shared with ${size(found.shared_with)}` : "";
  const sets = `Of ${size(found.works)}${sharers}, against ${size(found.against)}.`;
  if (!found.total)
    return empty("No such wording", `${sets} Loosen “Which wordings”, or set them against fewer works.`);

  const columns = [
    ["Keyness", (it) => figure(Math.round(it.keyness))],
    ["Count", (it) => figure(it.count)],
    ["In 10,000", (it) => rate(it.rate)],
    ["Works", (it) => figure(it.works)],
    ...(found.shared_with ? [["Shared", (it) => figure(it.shared_count)]] : []),
    ["Others", (it) => figure(it.against_count)],
  ];
  const row = (it) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h(
          "a",
          { href: href("search", { q: it.text, exact: 1 }) },
          excerpt({ text: it.text, start: 0 }, languageOf(it.text)),
        ),
      ),
      columns.map(([, cell]) => h("td", {}, cell(it))),
      h("td", {}, h("a", { href: textAddress(it.first) }, it.first.ref)),
    );
  const headings = ["Wording", ...columns.map(([name]) => name), "First at"].map((name) =>
    h("th", { scope: "col" }, name),
  );
  const inOneWork = found.items.filter((it) => it.works === 1);
  const areRefrains = found.works.works > 2 && 2 * inOneWork.length > found.items.length;
  const shown = found.items.length < found.total ? `The first ${figure(found.items.length)} of ` : "";
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, shown, counted(found.total, "wording")),
      downloads("distinctive", ["distinctive"], { body: asked }, undefined, "Export these"),
    ),
    h(
      "p.legend.muted",
      {},
      `${sets} Keyness is the log-likelihood of the difference: the higher, the less it looks like chance. `,
      areRefrains &&
        "Most of these stand in one work only: for what the works have in common, raise “Fewest works”. ",
      "A wording opens its search in the whole library.",
    ),
    h(
      "div.scrolling",
      {},
      h("table.wordings", {}, h("thead", {}, h("tr", {}, headings)), h("tbody", {}, found.items.map(row))),
    ),
  ];
}
