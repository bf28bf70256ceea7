/** Cited: the works that a book names, and the passages of it that others quote. */

import { ask } from "../core/dialogs.js";
import { button, field, folded, h, select } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { counted, figure } from "../core/numbers.js";
import { change, href, route } from "../core/route.js";
import { textAddress } from "../parts/citations.js";
import { downloads } from "../parts/downloads.js";
import { mostQuoted } from "../parts/quoted.js";
import { suggesting, workChoices, workName } from "../parts/works.js";
import { label } from "../text/script.js";

const STATUSES = { "": "All names", found: "In the library", ambiguous: "Ambiguous", lacking: "Not in the library" };

export function cited(page) {
  const [names, passages] = [h("section.names"), h("section")];
  page.show(h("div.sheet.wide.citing", {}, names, passages));
  const list = () => load(names, () => namedWorks(page, list));
  list();
  load(passages, () => mostQuoted(page.api, ["works", page.work.id, "quoted"], `${page.work.id}-quoted`));
}

async function namedWorks({ api, work, mayWrite }, listAgain) {
  const path = ["works", work.id, "cited"];
  const all = await api.all(path);
  if (!all.length) return empty("It names no work", "No title was found in it, nor before a quotation.");
  const status = route().get("status");
  const shown = all.filter((it) => !status || it.status === status);
  const assign = reporting(async (name) => (await addAlias(api, name)) && listAgain());
  const row = (name) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, label(name.name)),
      h("td", {}, folded(figure(name.count), () => h("ol", {}, name.places.map(place)))),
      h("td", {}, standsFor(name)),
      mayWrite && h("td", {}, button("Assign…", () => assign(name), { class: "quiet" })),
    );
  const onchange = (event) => change({ status: event.target.value });
  const headings = ["Name", "Places", "Work", mayWrite && "Alias"].filter(Boolean);
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, counted(shown.length, "name")),
      select(STATUSES, status, { onchange, "aria-label": "Which names" }),
      downloads(`${work.id}-cited`, path, {}),
    ),
    h(
      "table.cited",
      {},
      h("thead", {}, h("tr", {}, headings.map((it) => h("th", { scope: "col" }, it)))),
      h("tbody", {}, shown.map(row)),
    ),
  ];
}

const place = (span) => h("li", {}, h("a", { href: textAddress(span) }, span.ref));

function standsFor({ work, title, candidates }) {
  const link = (it) => h("a", { href: href("text", { work: it.work }) }, workName(it.work, it.title));
  const candidate = (it) =>
    h("li", {}, link(it), it.quotations > 0 && h("small.muted", {}, ` has ${counted(it.quotations, "quotation")}`));
  if (work) return link({ work, title });
  if (!candidates.length) return h("span.muted", {}, "Not in the library");
  return [h("span.muted", {}, candidates.length > 1 ? "One of" : "Perhaps"), h("ul", {}, candidates.map(candidate))];
}

function addAlias(api, { name }) {
  const content = [
    h("p", {}, "The name ", label(name), " becomes an alias of this work, for every book of the library."),
    field("Work", suggesting({ name: "work", required: true }, workChoices)),
  ];
  return ask("Assign a name", content, "Assign", async (data) => {
    const { id, metadata } = await api.get(["works", data.get("work").trim()]);
    const aliases = [...new Set([metadata.aliases ?? [], name].flat())].join("; ");
    await api.patch(["works", id], { metadata: { aliases } });
  });
}
