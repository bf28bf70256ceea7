/** Library: the works by language and category, and adding more. */

import { fill, folded, h } from "../core/dom.js";
import { empty, load } from "../core/notices.js";
import { counted, tokens } from "../core/numbers.js";
import { href, note, route } from "../core/route.js";
import { JobList } from "../parts/jobs.js";
import { uploader } from "../parts/uploads.js";
import { verification } from "../parts/verification.js";
import { forgetCatalogue, workName } from "../parts/works.js";
import { label, LANGUAGES } from "../text/script.js";

/** With more works than this, categories are folded. */
const OPEN_WORKS = 150;
const natural = new Intl.Collator("en", { numeric: true }).compare;

export async function library(page) {
  const shelves = h("div.shelves");
  let works = null;
  const draw = () => works && fill(shelves, shelved(works, page.mayWrite));
  const read = async () => {
    works = (await page.api.all(["works"])).sort((a, b) => natural(a.id, b.id));
    forgetCatalogue();
    return shelved(works, page.mayWrite);
  };
  const oninput = () => {
    note({ q: finder.value });
    draw();
  };
  const words = "Find a work by id, title, author or category";
  const finder = h("input.finder", { type: "search", placeholder: words, "aria-label": words, oninput });
  const jobs = page.mayWrite && new JobList(page, () => read().then(draw));
  page.show(
    h(
      "section.sheet.wide",
      {},
      h("h1.unseen", {}, "Library"),
      jobs && [uploader(page, jobs), jobs.element],
      finder,
      shelves,
      page.isAdmin && verification(page, () => jobs.watch([])),
    ),
  );
  page.follow(["q", "open"], () => {
    finder.value = route().get("q") ?? "";
    draw();
  });
  await load(shelves, read);
}

function shelved(works, mayWrite) {
  if (!works.length) {
    const advice = [
      "Drop texts here, or fetch some with ",
      h("code", {}, "tendrel fetch cbeta T1585 T1830"),
      ".",
    ];
    return empty(
      "The library is empty",
      mayWrite ? advice : "Ask whoever runs it for a key that may see its works.",
    );
  }
  const sought = (route().get("q") ?? "").toLowerCase().split(/\s+/);
  const found = works.filter(({ id, title, author, category }) => {
    const about = [id, id.replace(/(?<=\D)0+/, ""), title, author, category].join(" ").toLowerCase();
    return sought.every((word) => about.includes(word));
  });
  if (!found.length)
    return empty(
      "No work matches",
      "Try fewer words, or ",
      h("a", { href: href("search", { q: route().get("q") }) }, "search the texts"),
      ".",
    );
  const byLanguage = Map.groupBy(found, (work) => work.language);
  const section = ([language, name]) => {
    const own = byLanguage.get(language);
    const categories = [...Map.groupBy(own, (work) => work.category)].sort(([a], [b]) => !a - !b);
    return h(
      "section",
      { "aria-label": name },
      h("h2", {}, name, h("small.muted", {}, ` ${counted(own.length, "work")}`)),
      categories.map(([category, its]) => shelf(category, its, found.length <= OPEN_WORKS)),
    );
  };
  return Object.entries(LANGUAGES)
    .filter(([language]) => byLanguage.has(language))
    .map(section);
}

/** In a large library, the URL has the categories that are unfolded. */
function shelf(category, works, isAlwaysOpen) {
  const name = `${works[0].language}:${category ?? ""}`;
  const summary = [label(category ?? "No category"), h("small.muted", {}, ` ${works.length}`)];
  const opened = () => route().getAll("open");
  const details = folded(
    summary,
    () => h("ul.works", {}, works.map(entry)),
    isAlwaysOpen || opened().includes(name),
  );
  const remember = () =>
    note({ open: [...opened().filter((it) => it !== name), details.open ? name : null] });
  if (!isAlwaysOpen) details.addEventListener("toggle", () => details.isConnected && remember());
  return details;
}

function entry(work) {
  const facts = [
    work.author,
    work.date,
    tokens(work.tokens, work.language),
    work.access !== "public" && work.access,
  ];
  return h(
    "li",
    {},
    h("a", { href: href("text", { work: work.id }) }, workName(work.id, work.title)),
    h("small.muted.facts", {}, facts.filter(Boolean).map(label)),
  );
}
