/** Library: the works by language and category, and adding more. */

import { fill, folded, h } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { counted, tokens } from "../core/numbers.js";
import { href, note, route } from "../core/route.js";
import { finderBox, foundWorks } from "../parts/finder.js";
import { JobList } from "../parts/jobs.js";
import { uploader } from "../parts/uploads.js";
import { verification } from "../parts/verification.js";
import { forgetCatalogue, lacking, workName } from "../parts/works.js";
import { label, LANGUAGES } from "../text/script.js";

/** With more works than this, categories are folded. */
const OPEN_WORKS = 150;

export async function library(page) {
  const [state, shelves] = [h("div"), h("div.shelves")];
  let reads = 0;
  const read = async () => {
    const turn = ++reads;
    const works = await foundWorks(page.api);
    if (turn === reads) fill(shelves, shelved(works, page.mayWrite));
  };
  const jobs = page.mayWrite && new JobList(page, () => read().then(forgetCatalogue));
  page.show(
    h(
      "section.sheet.wide",
      {},
      h("h1.unseen", {}, "Library"),
      jobs && [uploader(page, jobs), jobs.element],
      finderBox(page.signal, reporting(read)),
      state,
      shelves,
      page.isAdmin && verification(page, () => jobs.watch([])),
    ),
  );
  forgetCatalogue();
  await load(state, read);
}

function shelved(found, mayWrite) {
  const sought = route().get("q")?.trim();
  if (!found.length && sought)
    return empty(
      "No work matches",
      "Try fewer words, or ",
      h("a", { href: href("search", { q: sought }) }, "search the texts"),
      ".",
    );
  if (!found.length)
    return empty(
      "The library is empty",
      mayWrite
        ? "Drop texts here, or choose their files."
        : "Ask whoever runs it for a key that may see its works.",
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
    h("small.muted.facts", {}, facts.filter(Boolean).map(label), lacking(work)),
  );
}
