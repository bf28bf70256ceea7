/** Table: a work's parallels under every filter and sort of the API. */

import { folded, h, select } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, figure, percent } from "../core/numbers.js";
import { change, route } from "../core/route.js";
import { citation, textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { askedFilter, countStock, currentFilter, filterForm, stockNote } from "../parts/filters.js";
import { MEANINGS, parallelLegend } from "../parts/legends.js";
import { paged } from "../parts/paged.js";
import { KINDS, pairAddress, standingOf, strengthOf, wording } from "../parts/parallels.js";
import { named } from "../parts/works.js";

const SORTS = {
  "": "By place in this work",
  target: "By the other work",
  similarity: "Most alike first",
  length: "Longest first",
};
const COLUMNS = ["Here", "There", "Alike", "Length", "Co‑occ."];
const PAGE = 50;

export function table(page) {
  const results = h("div");
  const count = Object.keys({ ...currentFilter(), ...route().values(["start", "end"]) }).length;
  page.show(
    h(
      "section.sheet.wide",
      {},
      folded(
        count ? `Filters (${count})` : "Filters",
        () => filterForm({ hasRange: true }),
        innerWidth > 800,
      ),
      results,
    ),
  );
  load(results, () => rows(page));
}

async function rows({ api, work }) {
  const path = ["works", work.id, "parallels"];
  const query = { ...askedFilter(), ...route().values(["start", "end", "sort"]) };
  const fetchPage = (cursor) =>
    api.get(path, { ...query, differences: true, evidence: true, limit: PAGE, cursor });
  const [first, stock] = await Promise.all([fetchPage(), countStock(api, work, query)]);
  if (!first.total) {
    const isFiltered = Object.keys({ ...currentFilter(), ...route().values(["start", "end"]) }).length > 0;
    const advice = isFiltered ? "Loosen or clear the filters." : "Add more works to the library.";
    return [empty("No parallels", advice), stockNote(stock)];
  }
  const [body, count] = [h("tbody"), h("h2.count")];
  const footer = paged(
    body,
    first,
    fetchPage,
    row,
    ({ total }) => (count.textContent = counted(total, "parallel")),
  );
  const onchange = (event) => change({ sort: event.target.value });
  return [
    h(
      "header.results",
      {},
      count,
      select(SORTS, route().get("sort"), { onchange, "aria-label": "Sort" }),
      downloads(`${work.id}-parallels`, path, { query }),
    ),
    stockNote(stock),
    parallelLegend(),
    h(
      "table.parallels",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          COLUMNS.map((name) =>
            h("th", { scope: "col", title: MEANINGS[name.replace("occ.", "occurrences")] }, name),
          ),
        ),
      ),
      body,
    ),
    footer,
  ];
}

function row(parallel) {
  const { source, target, similarity, length, cooccurrences, kind, evidence } = parallel;
  const measure = (column, ...content) => h("td.measure", { "data-name": COLUMNS[column] }, content);
  return h(
    "tr",
    {},
    h(
      "td",
      {},
      h(
        "header",
        {},
        citation(source),
        h("a", { href: textAddress(source) }, "In the text"),
        h("a", { href: pairAddress(source, target) }, "Side by side"),
      ),
      wording(parallel, "source"),
    ),
    h(
      "td",
      {},
      h("header", {}, citation(target), h("a", { href: textAddress(target) }, named(target.work))),
      wording(parallel, "target"),
      h("small.muted.facts", {}, standingOf(parallel)),
    ),
    evidence === undefined
      ? measure(2, percent(similarity), h("small.muted", {}, KINDS[kind]))
      : measure(
          2,
          KINDS[kind],
          h("small.muted", { title: MEANINGS.Evidence }, `${strengthOf(parallel)}: ${evidence} bits`),
        ),
    measure(3, figure(length)),
    measure(4, figure(cooccurrences)),
  );
}
