/** Network: the library's works by date, joined by who draws on whom. */

import { field, fill, folded, form, h, select } from "../core/dom.js";
import { clearWarnings, empty, load } from "../core/notices.js";
import { counted, figure, percent } from "../core/numbers.js";
import { change, changed, href, route } from "../core/route.js";
import { collationAddress } from "../parts/contents.js";
import { answers, currentScope, scopeFields, scopeNames } from "../parts/filters.js";
import { graph, linkAddress } from "../parts/graph.js";
import { GROUNDS } from "../parts/parallels.js";
import { stepwise } from "../parts/submissions.js";
import { suggesting, workChoices, workName } from "../parts/works.js";

const SIZES = { 30: "30", "": "100", 300: "300", 1000: "1,000" };
const VERBS = { contains: "contains", part_of: "is a part of" };

export function network(page) {
  const [results, progress] = [h("div"), h("p.muted", { role: "status" })];
  page.show(h("section.sheet.full", {}, h("h1.unseen", {}, "Network"), question(), progress, results));
  load(results, async () => drawn(await counting(page.api, progress)), "Counting what the works share…");
}

function question() {
  const scope = scopeNames("");
  return form(
    ".stack",
    (data) => change(answers(data, ["around", "top", ...scope])),
    h(
      "div.filters",
      {},
      field("Around the work", suggesting({ name: "around", value: route().get("around") }, workChoices)),
      field("The strongest links", select(SIZES, route().get("top"), { name: "top" })),
      h("p.actions", {}, h("button.primary", {}, "Draw")),
    ),
    folded(
      "Which works",
      () => h("div.filters", {}, scopeFields()),
      scope.some((name) => route().has(name)),
    ),
  );
}

/** A large library is counted over several calls. It is drawn as it is if it keeps changing. */
async function counting(api, progress) {
  const asked = { ...currentScope(), around: route().get("around"), top: route().get("top") ?? 100 };
  for (let left = Infinity; ; ) {
    const found = await api.get(["network", "works"], asked);
    fill(progress, found.uncounted > 0 && `${counted(found.uncounted, "work")} not counted yet.`);
    if (!found.uncounted || found.uncounted >= left) return found;
    left = found.uncounted;
    clearWarnings(); // the next answer has those that still hold
  }
}

function drawn({ works, links, weaker_links: weaker }) {
  const byId = new Map(works.map((it) => [it.work, it]));
  const textOf = (work) => byId.get(work).edition_of;
  const between = links.filter((it) => textOf(it.source) !== textOf(it.target));
  const edges = between.map((it) => ({ ...it, source: textOf(it.source), target: textOf(it.target) }));
  const linked = new Set(edges.flatMap((it) => [it.source, it.target]));
  const all = [...Map.groupBy(works, (it) => it.edition_of).values()];
  const texts = all.filter((editions) => linked.has(editions[0].work) || editions.length > 1);
  if (!texts.length)
    return empty("No links to draw", "These works share nothing but stock wording. Add or choose more works.");
  const name = (work) => h("a", { href: href("overview", { work }) }, workName(work, byId.get(work).title));
  const verb = (link) => VERBS[link.relation] ?? (link.reason ? "draws on" : "shares wording with");
  const row = (link) =>
    h(
      "li",
      {},
      h("span", {}, name(link.source), ` ${verb(link)} `, name(link.target)),
      h(
        "small.muted.facts",
        {},
        h("span", {}, `${percent(link.share)} of the first, ${percent(link.target_share)} of the second`),
        link.reason && h("span", {}, `later by ${GROUNDS[link.reason] ?? link.reason}`),
        h("a", { href: linkAddress(link) }, counted(link.parallels, "parallel")),
      ),
    );
  const group = (editions) =>
    h(
      "li",
      {},
      h("span", {}, editions.map((it, place) => [place > 0 && " = ", name(it.work)])),
      h("small", {}, h("a", { href: collationAddress(editions.map((it) => it.work)) }, "Collate them")),
    );
  const editions = texts.filter((it) => it.length > 1);
  return [
    h(
      "header.results",
      {},
      h("h2.count", {}, `${counted(between.length, "link")} among ${counted(texts.length, "text")}`),
      route().has("around") && h("a", { href: changed({ around: null }) }, "The whole library"),
    ),
    h(
      "p.muted",
      {},
      "An arrow leads from a text to one that draws on it, and a dashed line has no known direction. ",
      "Choose a text to see all that it is linked with. Stock wording does not count. ",
      weaker > 0 && `Left out: ${counted(weaker, "weaker link")}. `,
      all.length > texts.length && `Texts with no link among these: ${figure(all.length - texts.length)}.`,
    ),
    graph(texts, edges, (work) => changed({ around: work })),
    h(
      "div.citing",
      {},
      between.length > 0 && h("section", {}, h("h2", {}, "Links"), stepwise("ol.works", between, row)),
      editions.length > 0 &&
        h("section", {}, h("h2", {}, "Editions of one text"), stepwise("ul.works", editions, group)),
    ),
  ];
}
