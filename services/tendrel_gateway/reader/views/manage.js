/** Manage: every work with its details and its state, to be changed one by one or many at once. */

import { button, fill, h } from "../core/dom.js";
import { keepFocus } from "../core/focus.js";
import { empty, load, reporting, toast } from "../core/notices.js";
import { counted, figure } from "../core/numbers.js";
import { go, href, route } from "../core/route.js";
import { editDetails, removeWorks, revertWorks } from "../parts/details.js";
import { saveCatalogue } from "../parts/downloads.js";
import { finderBox, foundWorks } from "../parts/finder.js";
import { JobList } from "../parts/jobs.js";
import { paged } from "../parts/paged.js";
import { forgetCatalogue, lacking, workName } from "../parts/works.js";
import { label } from "../text/script.js";

const COLUMNS = { author: "Author", date: "Date", category: "Category", access: "Access" };
const PAGE = 200;

export async function manage(page) {
  const { api, signal } = page;
  if (!page.mayWrite)
    return page.show(empty("This key may only read", "Managing works needs one that may write."));
  const [listing, actions] = [
    h("div"),
    h("p.actions.chosen-works", { role: "toolbar", "aria-label": "Chosen works" }),
  ];
  const chosen = new Set();
  let works = [];
  let reads = 0;

  async function read() {
    const turn = ++reads;
    const found = await foundWorks(api, { pending: true });
    if (turn !== reads || (JSON.stringify(found) === JSON.stringify(works) && works.length)) return;
    works = found;
    forgetCatalogue();
    fill(listing, table());
    drawActions();
  }
  const jobs = new JobList(page, read);

  const changing = (change, these, words) =>
    reporting(async () => {
      if (await change(api, these)) toast(`${words} ${counted(these.length, "work")}.`);
      jobs.watch([]);
    });

  function drawActions() {
    const these = works.filter(({ id }) => chosen.has(id));
    const revertible = these.filter((work) => work.previous_revision);
    const action = (words, onclick, isOffered) => button(words, onclick, { disabled: !isOffered });
    for (const box of listing.querySelectorAll("tbody input")) box.checked = chosen.has(box.value);
    const all = listing.querySelector("thead input");
    if (all) all.checked = these.length === works.length;
    keepFocus(actions);
    fill(
      actions,
      h("b", {}, `${figure(these.length)} of ${counted(works.length, "work")} chosen`),
      action("Edit details", changing(editDetails, these, "Saved"), these.length),
      action(
        "Get their catalogue",
        reporting(() => saveCatalogue(these.map((it) => it.id))),
        these.length,
      ),
      action("Replace the text", () => go("library", { replace: these[0].id }), these.length === 1),
      action("Revert", changing(revertWorks, revertible, "Reverting"), revertible.length),
      action("Remove", changing(removeWorks, these, "Removed"), these.length),
    );
  }

  function choice(words, these, attributes) {
    const onchange = ({ target }) => {
      for (const { id } of these) chosen[target.checked ? "add" : "delete"](id);
      drawActions();
    };
    return h("input", { type: "checkbox", "aria-label": words, onchange, ...attributes });
  }

  function row(work) {
    const name = workName(work.id, work.title);
    return h(
      "tr",
      {},
      h("td", {}, choice(`Choose ${work.id}`, [work], { value: work.id, checked: chosen.has(work.id) })),
      h(
        "th",
        { scope: "row" },
        work.pending ? name : h("a", { href: href("text", { work: work.id }) }, name),
        " ",
        lacking(work),
      ),
      Object.keys(COLUMNS).map((detail) => h("td", {}, work[detail] && label(work[detail]))),
      h(
        "td",
        {},
        button("Edit", changing(editDetails, [work], "Saved"), {
          class: "quiet",
          "aria-label": `Edit ${work.id}`,
        }),
      ),
    );
  }

  function table() {
    if (!works.length) return empty(route().get("q") ? "No work matches" : "The library is empty");
    const part = (from) => ({
      items: works.slice(from, from + PAGE),
      total: works.length,
      next_cursor: from + PAGE < works.length && from + PAGE,
    });
    const heads = [
      choice("Choose all", works),
      "Work",
      ...Object.values(COLUMNS),
      h("span.unseen", {}, "Edit"),
    ];
    const body = h("tbody");
    const footer = paged(body, part(0), part, row);
    return [
      h(
        "table.listing",
        {},
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            heads.map((it) => h("th", { scope: "col" }, it)),
          ),
        ),
        body,
      ),
      footer,
    ];
  }

  const state = h("div");
  page.show(
    h(
      "section.sheet.wide",
      {},
      h("h1.unseen", {}, "Manage"),
      jobs.element,
      finderBox(signal, reporting(read)),
      actions,
      state,
      listing,
    ),
  );
  await load(state, read);
}
