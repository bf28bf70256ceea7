/** The filter of parallels. The URL has it under the names that the API gives it, but for `wording`. */

import { button, checkbox, field, form, h, select } from "../core/dom.js";
import { counted } from "../core/numbers.js";
import { change, route } from "../core/route.js";
import { label } from "../text/script.js";
import { authorChoices, categoryChoices, suggesting, workChoices } from "./works.js";

const FRACTION = { max: 1, step: "any" };
const BOUNDS = [
  ["Similarity (0 to 1)", "min_similarity", "max_similarity", FRACTION],
  ["Length", "min_length", "max_length"],
  ["Co-occurrences", "min_cooccurrences", "max_cooccurrences"],
];
const RANGE = ["Offsets in this work", "start", "end"];
const LISTS = [
  ["Only these works", "include", workChoices],
  ["Not these works", "exclude", workChoices],
  ["Only these categories", "include_category", categoryChoices],
  ["Not these categories", "exclude_category", categoryChoices],
  ["Only these authors", "author", authorChoices],
  ["Not these authors", "exclude_author", authorChoices],
];
const KINDS = { "": "Any", literal: "Literal", semantic: "Reworded" };
const WORDINGS = { "": "Left out", all: "Shown too", stock: "Shown alone" };
const DIRECTIONS = { "": "Any", from: "From others", to: "From this work to others", unknown: "Unknown" };

export const PERIODS = {
  earlier: "Earlier",
  contemporary: "Overlapping in date",
  later: "Later",
  undated: "Undated",
};

const MEASURES = [...BOUNDS.flatMap(([, least, most]) => [least, most]), "kind"];
const SCOPE = [...LISTS.map(([, name]) => name), "min_year", "max_year"];
const STANDING = ["period", "direction", "wording"];

export const currentFilter = () => route().values([...MEASURES, ...SCOPE, ...STANDING]);

/** The filter as the API takes it. The reader leaves stock wording out unless `wording` asks for it. */
export function askedFilter() {
  const { wording, ...filter } = currentFilter();
  return { ...filter, stock: route().get("wording") === "all" ? null : route().get("wording") === "stock" };
}

/** Says that stock wording is left out, with how many `parallels` of it if they were counted. */
export const stockNote = (parallels) =>
  !route().has("wording") &&
  parallels !== 0 &&
  h(
    "p.muted.stock",
    {},
    `Stock wording is left out${parallels ? `: ${counted(parallels, "parallel")}` : ""}. `,
    button("Show it", () => change({ wording: "all" }), { class: "quiet" }),
  );

/** How many of a work's parallels under a query `stockNote` has to tell of. */
export async function countStock(api, work, query) {
  if (route().has("wording")) return 0;
  const asked = { ...query, stock: true, limit: 1 };
  return (await api.get(["works", work.id, "parallels"], asked)).total;
}

export const currentMeasures = () => route().values(MEASURES);

/**
 * The filter to take along to a work. What chooses this work's partners would hide, from the other end,
 * the parallel that is being followed. So another work keeps only the measures, the exclusions and the pair.
 */
export function filterFor(work) {
  const [here, filter] = [route().get("work"), currentFilter()];
  if (!here || route().view === "search") return {};
  if (work === here) return filter;
  const include = filter.include?.includes(work)
    ? filter.include.map((it) => (it === work ? here : it))
    : null;
  const exclude = filter.exclude?.filter((it) => it !== here);
  return { ...currentMeasures(), include, exclude, wording: filter.wording };
}

/** Where a view has several sets of works, a `prefix` tells each one's names apart. */
export const scopeNames = (prefix) => SCOPE.map((name) => prefix + name);

/** As a request's body has it, where a year is no list. */
export function currentScope(prefix = "") {
  const given = Object.entries(route().values(scopeNames(prefix)));
  return Object.fromEntries(
    given.map(([name, values]) => [name.slice(prefix.length), name.endsWith("_year") ? values[0] : values]),
  );
}

export const scopeFields = (prefix = "") => [
  ...LISTS.map(([words, name, choose]) => listField([words, prefix + name, choose])),
  boundsField(["Years", `${prefix}min_year`, `${prefix}max_year`, { min: -9999, max: 9999 }]),
];

/** What a form's fields say, with null for those that are empty. */
export function answers(data, names = SCOPE) {
  const given = (name) => [...new Set(data.getAll(name).map((value) => value.trim()))];
  return Object.fromEntries(names.map((name) => [name, given(name)]));
}

export function filterForm({ hasRange = false, hasScope = true } = {}) {
  const names = [...MEASURES, ...(hasScope ? [...SCOPE, ...STANDING] : []), ...(hasRange ? RANGE.slice(1) : [])];
  return form(
    ".filters",
    (data) => change(answers(data, names)),
    [...BOUNDS, ...(hasRange ? [RANGE] : [])].map(boundsField),
    choice("Kind", KINDS, "kind"),
    hasScope && scopeFields(),
    hasScope && [
      choice("Beside this work", { "": "Any date", ...PERIODS }, "period"),
      choice("Direction", DIRECTIONS, "direction"),
      choice("Stock wording", WORDINGS, "wording"),
    ],
    h(
      "p.actions",
      {},
      h("button.primary", {}, "Apply"),
      button("Clear", () => change(answers(new FormData(), names))),
    ),
  );
}

/** The form, behind a button that says how many of its fields are set. */
export function filterMenu({ hasScope = true } = {}) {
  const count = Object.keys(hasScope ? currentFilter() : currentMeasures()).length;
  const popover = h("div.popover", { id: "filters", popover: true }, filterForm({ hasScope }));
  const words = count ? `Filters (${count})` : "Filters";
  return [h("button", { popovertarget: popover.id, class: count ? "primary" : null }, words), popover];
}

const choice = (words, choices, name) => field(words, select(choices, route().get(name), { name }));

function boundsField([words, least, most, limits]) {
  const input = (name, side) => {
    const about = { name, value: route().get(name), placeholder: side, "aria-label": `${words}, ${side}` };
    return h("input", { type: "number", min: 0, ...limits, ...about });
  };
  return h(
    "div.field",
    {},
    h("span", {}, words),
    h("span.bounds", {}, input(least, "from"), input(most, "to")),
  );
}

function listField([words, name, choose]) {
  const chosen = route()
    .getAll(name)
    .map((value) => checkbox(label(value), { name, value, checked: true }));
  return h("div.field", {}, h("span", {}, words), suggesting({ name, "aria-label": words }, choose), chosen);
}
