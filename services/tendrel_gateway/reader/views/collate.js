/** Collate: the witnesses of a text, or its translations, in columns. */

import { button, checkbox, field, form, h, select } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, percent } from "../core/numbers.js";
import { change, href, route } from "../core/route.js";
import { textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { paged } from "../parts/paged.js";
import { suggesting, workChoices, workName } from "../parts/works.js";
import { excerpt } from "../text/paint.js";
import { label, shareWording } from "../text/script.js";

const UNITS = { "": "Words, or sentences for translations", word: "Words", sentence: "Sentences" };
const KINDS = { variant: "Variant", spelling: "Spelling", omission: "Omission", moved: "Moved" };
const FILES = { csv: "CSV", xlsx: "Excel", tei: "TEI", collatex: "CollateX" };
const SUFFIXES = { tei: ".xml", collatex: ".json" };
const PAGE = 200;

export function collate(page) {
  const [witnesses, results] = [route().getAll("witness"), h("div")];
  page.show(h("section.sheet.full", {}, h("h1.unseen", {}, "Collate"), question(witnesses), results));
  if (witnesses.length > 1) return load(results, () => collation(page.api, witnesses), "Collating…");
  results.append(
    empty("Set the witnesses of a text side by side", "Name two works or more. The first is the base text."),
  );
}

function question(witnesses) {
  const submit = (data) =>
    change({
      witness: data.getAll("witness").map((it) => it.trim()),
      by: data.get("by"),
      wording: data.has("spelling") ? null : 1,
      differing: data.get("differing"),
    });
  const title = "A work's id, or WORK:START-END for a part of it";
  const input = (value, place) =>
    field(place ? `Witness ${place + 1}` : "Base text", suggesting({ name: "witness", value, title }, workChoices));
  const fields = h("div.filters", {}, [...witnesses, "", ""].slice(0, Math.max(witnesses.length, 2)).map(input));
  const more = () => {
    fields.append(input("", fields.children.length));
    fields.lastChild.querySelector("input").focus();
  };
  return form(
    ".stack",
    submit,
    fields,
    h(
      "p.actions.spaced",
      {},
      button("Another witness", more),
      select(UNITS, route().get("by"), { name: "by", "aria-label": "What the rows are made of" }),
      checkbox("Show spelling variants", { name: "spelling", checked: !route().has("wording") }),
      checkbox("Only differences", { name: "differing", value: 1, checked: route().has("differing") }),
      h("button.primary", {}, "Collate"),
    ),
  );
}

async function collation(api, witnesses) {
  const asked = { witnesses, by: route().get("by"), spelling: !route().has("wording") };
  const about = await api.get(["collation"], asked).catch((error) => {
    if (error.status === 409) return { unaligned: error };
    throw error;
  });
  if (about.unaligned) return alignmentOffer(api, witnesses, about.unaligned);
  const fetchPage = (cursor) =>
    api.get(["collation", "rows"], { ...asked, differing: route().has("differing"), limit: PAGE, cursor });
  const [first, body, [base]] = [await fetchPage(), h("tbody.collated"), about.witnesses];
  const counts = Object.entries(KINDS).flatMap(([kind, name]) =>
    about.kinds[kind] ? h(`span.${kind}`, {}, `${name}: ${counted(about.kinds[kind], "row")}`) : [],
  );
  const heading = ({ name, work, title, date, start }) =>
    h(
      "th",
      { scope: "col" },
      h("a", { href: href("text", { work, at: start || null }) }, workName(name, title)),
      h(
        "small.muted.facts",
        {},
        date ? label(date) : h("span", {}, "Undated"),
        name in base.agreement &&
          h("span", {}, `${about.by === "word" ? "agrees with" : "pairs with"} ${percent(base.agreement[name])} of the base`),
      ),
    );
  const table = h(
    "table.collation",
    { "--columns": about.witnesses.length },
    h("thead", {}, h("tr", {}, h("th", { scope: "col" }, "Row"), about.witnesses.map(heading))),
    body,
  );
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, `${counted(about.rows, "row")} of ${about.by}s`),
      h("span.legend.kinds", {}, counts),
      downloads("collation", ["collation", "files"], { query: asked }, FILES, "Export all", SUFFIXES),
    ),
    first.total ? table : empty("No row differs", "Show all rows, or the spelling variants."),
    paged(body, first, fetchPage, (it) => tableRow(it, about.witnesses)),
  ];
}

function tableRow({ number, kind, readings, groups, moved }, witnesses) {
  const cell = ({ name, language }) => {
    const [span, elsewhere] = [readings[name], moved[name]];
    if (!span) {
      const there = elsewhere && ["Moved to ", h("a", { href: textAddress(elsewhere) }, elsewhere.ref)];
      return h("td.absent", {}, h("small", {}, there ?? "Nothing"));
    }
    const isOwn = kind !== "sentence" && !groups.find((it) => it.includes(name)).includes(witnesses[0].name);
    const about = { href: textAddress(span), title: span.ref, class: isOwn && "departs" };
    return h("td", {}, h("a", about, span.text.trim() ? excerpt(span, language) : span.ref));
  };
  return h(
    "tr",
    { "data-kind": kind },
    h("th", { scope: "row" }, number, KINDS[kind] && h("small", {}, KINDS[kind])),
    witnesses.map(cell),
  );
}

/** Witnesses in different languages are collated along a stored alignment, which “Side by side” makes. */
async function alignmentOffer(api, witnesses, error) {
  const works = await Promise.all(witnesses.map((it) => api.get(["works", it.replace(/:\d+-\d+$/, "")])));
  const others = works.filter((it) => !shareWording(it.language, works[0].language));
  if (!others.length) throw error;
  const link = ({ id }) =>
    h("a.button", { href: href("compare", { work: works[0].id, other: id }) }, `Align ${id} with ${works[0].id}`);
  return [empty("An alignment is needed first", error.message), h("p.actions.centred", {}, others.map(link))];
}
