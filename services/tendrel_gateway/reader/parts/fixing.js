/** Fixing a row of an alignment: each side is chosen clause by clause. */

import { ask } from "../core/dialogs.js";
import { button, h } from "../core/dom.js";
import { failure } from "../core/api.js";
import { load, reporting, toast } from "../core/notices.js";
import { excerpt } from "../text/paint.js";
import { isIndic, Passage, pointCount } from "../text/script.js";

/** In code points: how much is shown on each side of the row, and added by each “Earlier” or “Later”. */
const REACH = { zh: 80, bo: 400, sa: 400, pi: 400 };
const CLAUSE = /[^，。、；：？！\u3000།༎༔|/।॥,;.?!]*(?:[，。、；：？！\u3000།༎༔|/।॥,;.?!][」』）”’\s]*)*/gu;
/** What has no punctuation for longer than half the reach is offered by its words or characters. */
const PIECE = /\p{Script=Han}\P{Script=Han}*|[^\s་]+[\s་]*|[\s་]+/gu;

/**
 * `spans` are the row's sides, of which one may be null, and `near` are offsets in each work to show instead.
 * Resolves to the job that aligns the works again, or to null.
 */
export async function fixRow(api, works, spans, near) {
  const sides = works.map((work, side) => new Chooser(api, work, spans[side], near[side]));
  let job = null;
  const save = async () => {
    const chosen = sides.filter((it) => it.span).map((it) => ({ work: it.work.id, ...it.span }));
    if (!chosen.length) throw failure(400, "Choose some clauses in at least one of the works.");
    const revisions = Object.fromEntries(works.map((work) => [work.id, work.revision]));
    job = await api.post(["works", works[0].id, "fixes", works[1].id], { spans: chosen, revisions });
  };
  const advice =
    "Choose the clauses that translate each other. If a passage has no partner, choose nothing in the other " +
    "work. The rows around it are then aligned again.";
  const content = [h("p.muted", {}, advice), h("div.choosers", {}, ...sides.map((it) => it.element))];
  await ask("Fix this row", content, "Save the fix", save);
  return job;
}

class Chooser {
  #api;
  #shown;
  #clauses = h("div.clauses");

  constructor(api, work, span, near) {
    Object.assign(this, { work, span: span && { start: span.start, end: span.end } });
    this.#api = api;
    const reach = REACH[work.language];
    const more = (words, change) => button(words, () => this.#show(change(this.#shown)));
    const sought = h("input", {
      type: "search",
      placeholder: "Find words elsewhere",
      "aria-label": `Find words in ${work.id}`,
      onkeydown: (event) => {
        if (event.key !== "Enter" || event.isComposing) return;
        event.preventDefault();
        reporting(() => this.#find(sought.value))();
      },
    });
    this.element = h(
      "fieldset",
      {},
      h("legend", {}, work.id),
      this.#clauses,
      h(
        "p.actions",
        {},
        more("Earlier", ({ start, end }) => ({ start: start - reach, end })),
        more("Later", ({ start, end }) => ({ start, end: end + reach })),
        button("Choose nothing", () => this.#choose(null)),
        sought,
      ),
    );
    this.#around(span ?? { start: near, end: near });
  }

  #around({ start, end }) {
    this.#show({ start: start - REACH[this.work.language], end: end + REACH[this.work.language] });
  }

  /** The next place that has the words, after what is shown. */
  async #find(text) {
    const { id, language } = this.work;
    const query = { text, include: [id], exact: true, language: isIndic(language) ? language : undefined };
    const places = (await this.#api.post(["search"], { ...query, limit: 1000 })).items.map((it) => it.target);
    if (!places.length) return toast(`${id} does not have these words.`, true);
    this.span = null;
    this.#around(places.find((it) => it.start >= this.#shown.end) ?? places[0]);
  }

  #show({ start, end }) {
    const { id, characters, language } = this.work;
    this.#shown = { start: Math.max(0, start), end: Math.min(characters, end) };
    load(this.#clauses, async () => {
      const { text } = await this.#api.get(["works", id, "text"], this.#shown);
      const passage = new Passage(text, this.#shown.start);
      const cuts = cutsOf(passage, REACH[language] / 2, Object.values(this.span ?? {}), characters);
      return cuts.slice(1).map((to, place) => this.#clause(passage, cuts[place], to));
    });
  }

  #clause(passage, start, end) {
    const box = h("input", {
      type: "checkbox",
      "data-start": start,
      "data-end": end,
      checked: this.#has(start, end),
      onchange: () => this.#choose(toggled(this.span, { start, end }, box.checked)),
    });
    return h("label", {}, box, excerpt({ text: passage.cut(start, end), start }, this.work.language));
  }

  #has(start, end) {
    return Boolean(this.span) && this.span.start <= start && end <= this.span.end;
  }

  #choose(span) {
    this.span = span;
    for (const box of this.#clauses.querySelectorAll("input")) {
      box.checked = this.#has(Number(box.dataset.start), Number(box.dataset.end));
    }
  }
}

/** A side is one passage. So a new clause brings those between, and one that is taken out takes the fewer beyond it. */
function toggled(span, clause, isChosen) {
  if (!span) return clause;
  if (isChosen) return { start: Math.min(span.start, clause.start), end: Math.max(span.end, clause.end) };
  const [before, after] = [clause.start - span.start, span.end - clause.end];
  if (!before && !after) return null;
  return before > after ? { ...span, end: clause.start } : { ...span, start: clause.end };
}

/** The offsets between the whole clauses of a passage, with the `edges` of what is chosen. */
function cutsOf(passage, longest, edges, characters) {
  const cuts = [passage.start];
  for (const clause of passage.cut().match(CLAUSE)) {
    const pieces = pointCount(clause) > longest ? clause.match(PIECE) : [clause];
    for (const piece of pieces) cuts.push(cuts.at(-1) + pointCount(piece));
  }
  const isWhole = (cut) => (cut > passage.start || !cut) && (cut < passage.end || cut === characters);
  const isShown = (cut) => passage.start <= cut && cut <= passage.end;
  const isBesideEdge = (cut) => edges.some((edge) => !/[\p{L}\p{N}]/u.test(passage.cut(...[cut, edge].sort(byValue))));
  return [...new Set([...cuts.filter((it) => isWhole(it) && !isBesideEdge(it)), ...edges.filter(isShown)])].sort(byValue);
}

const byValue = (a, b) => a - b;
