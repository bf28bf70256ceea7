/** Correcting a book's layers from the keyboard: accept, reject, move and add. */

import { failure, replaced } from "../core/api.js";
import { reporting, toast } from "../core/notices.js";
import { change, note, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { layerName, LAYERS } from "../text/book.js";
import { Colleagues } from "./colleagues.js";
import { spanAfter, VERDICTS } from "./corrections.js";
import { ORIGINS } from "./span.js";

const QUEUE = 1000;
/** A reviewer who is not alone passes over some of so many predictions, so that the two are given others. */
const APART = 40;

/** The span that the URL names, with its layer unless it is a new one. */
export function chosenSpan() {
  const span = route().span("span");
  return span && { ...span, layer: route().get("layer") };
}

export const naming = (span) => ({ span: written(span), layer: span?.layer });

const keyOf = (span) => JSON.stringify(naming(span));

export class Review {
  /** Where the chosen span's edges have been moved to, until that is saved. */
  draft = null;
  /** The layer that a new span will get. */
  layer = "quotation";
  /** How many predictions are left to review, once that is known. */
  left = null;
  #page;
  #pane;
  #redraw;
  #colleagues;
  /** For each thing that was done here, the corrections that it took. */
  #made = [];
  /** The span that `draft` belongs to. */
  #drafted = null;
  /** Drafts that were left unsaved, which come back with their spans. */
  #drafts = new Map();
  #hasStoodApart = false;
  /** The last correction of each span, as it was when the span was shown. */
  #seen = new Map();
  #place = 0;
  #isBusy = false;

  /** `redraw(hasSaved)` is called when the draft or the stored layers have changed. */
  constructor(page, pane, redraw) {
    this.#page = page;
    this.#pane = pane;
    this.#redraw = redraw;
    this.#colleagues = new Colleagues(page, (theirs) => this.#heard(theirs));
    page.signal.addEventListener(
      "abort",
      () => this.draft && toast("The span that you moved has not been saved.", true),
    );
    addEventListener("beforeunload", (event) => this.draft && event.preventDefault(), {
      signal: page.signal,
    });
    const direction = ({ key }) => (key === "ArrowRight" ? 1 : -1);
    onKeys(page.signal, [
      ["r", "Review the predictions, the least confident first", () => this.start()],
      ["j k", "The next and the previous one", ({ key }) => this.skip(key === "j" ? 1 : -1)],
      ["a Enter", "Accept the span, or save it as it now is", () => this.save()],
      ["x", "Reject it", () => this.reject()],
      ["ArrowLeft ArrowRight", "Move its end by a syllable", (event) => this.nudge("end", direction(event))],
      [
        "Shift+ArrowLeft Shift+ArrowRight",
        "Move its beginning",
        (event) => this.nudge("start", direction(event)),
      ],
      ["n", "Begin a new span", () => this.begin()],
      ["1 2 3 4 5 6 7", "The span's layer", ({ key }) => this.chooseLayer(Object.keys(LAYERS)[key - 1])],
      ["u", "Undo the last correction", () => this.undo()],
    ]);
  }

  /** Note the state in which a stored span is shown, so that a correction cannot overturn a later one. */
  saw(span) {
    if (span?.layer) this.#seen.set(keyOf(span), span.correction ?? null);
  }

  /** Call it when the address may name another span. */
  follow() {
    const key = keyOf(chosenSpan());
    if (key === this.#drafted) return;
    if (this.draft) {
      this.#drafts.set(this.#drafted, this.draft);
      toast("The span that you moved has not been saved. Back returns to it.", true);
    }
    [this.#drafted, this.draft] = [key, this.#drafts.get(key) ?? null];
    this.#drafts.delete(key);
  }

  start(layer = route().get("review") ?? "all") {
    note({ review: layer });
    return this.#act(() => this.#goTo(() => 0));
  }

  skip(step) {
    if (!route().has("review")) return this.start();
    return this.#act(() =>
      this.#goTo((found) => (found < 0 ? this.#place + Math.min(step, 0) : found + step)),
    );
  }

  /** After the chosen span, or else at the line that is being read. */
  begin() {
    const { passage } = this.#pane;
    const last = chosenSpan()?.end;
    const from = last > passage.start && last < passage.end ? last : this.#pane.offsetAt();
    const start = passage.syllableEdge(from - 1, 1);
    change({ ...naming({ start, end: passage.syllableEdge(start, 1) }), at: this.#pane.offsetAt() });
  }

  /** A stored span goes to another layer by being rejected in its own, and added to that one. */
  chooseLayer(layer) {
    const span = chosenSpan();
    if (!span?.layer) {
      this.layer = layer;
      return this.#redraw(false);
    }
    if (layer === span.layer) return;
    return this.#act(async () => {
      const [moved, made] = [{ ...span, ...this.draft, layer }, []];
      try {
        made.push(await this.#post("add", moved, null, false));
        made.push(await this.#post("reject", span));
      } catch (error) {
        for (const { id } of made) await this.#page.api.delete(this.#path("corrections", id));
        await this.#saved(span, moved);
        throw error;
      }
      await this.#done(made, `Now ${layerName(layer).toLowerCase()}`, span, moved);
      change({ ...naming(moved), at: this.#pane.offsetAt() });
    });
  }

  /** An edge that meets the other pushes it along. */
  async nudge(edge, step) {
    const chosen = chosenSpan();
    if (!chosen || this.#isBusy) return;
    await this.#pane.reveal((this.draft ?? chosen)[edge] - (edge === "end"));
    const [{ start, end }, { passage }] = [this.draft ?? chosen, this.#pane];
    const moved = { start, end, [edge]: passage.syllableEdge({ start, end }[edge], step) };
    if (moved.start >= moved.end)
      moved[edge === "end" ? "start" : "end"] = passage.syllableEdge(moved[edge], step);
    if (moved.start < moved.end) this.draft = written(moved) === written(chosen) ? null : moved;
    this.#redraw(false);
  }

  save() {
    const [chosen, { draft }] = [chosenSpan(), this];
    if (!chosen) return;
    if (!chosen.layer) return this.#correct("add", { ...chosen, ...draft, layer: this.layer });
    return this.#correct(draft ? "move" : "accept", chosen, draft);
  }

  reject() {
    return chosenSpan()?.layer && this.#correct("reject", chosenSpan());
  }

  /** Put a section of the outline on a level, from 1. 0 takes that back. */
  setLevel({ layer, heading }, level) {
    return this.#act(async () => {
      const made = await this.#post("accept", { layer, ...heading, level }, null, false);
      await this.#done([made], level ? `The outline is fitted to level ${level} for the heading, as far as it can be` : "Its level is reset", heading);
    });
  }

  undo() {
    return this.#act(async () => {
      if (!this.#made.length) return toast("Nothing has been corrected since this view was opened.");
      for (const correction of this.#made.at(-1)) await this.takeBack(correction);
    });
  }

  /** Delete any correction, and say what its span is without it: an earlier correction may still hold. */
  async takeBack(correction) {
    const { id, layer, start, end, placed } = correction;
    await this.#page.api.delete(this.#path("corrections", id));
    this.#made = this.#made.map((made) => made.filter((it) => it.id !== id)).filter((made) => made.length);
    if (!placed) return toast("Undone");
    await this.#saved({ start, end }, spanAfter(correction));
    if (this.left !== null) this.left = (await this.#predictions(1)).total;
    const query = { layer, start, end, origin: Object.keys(ORIGINS), sources: 0 };
    const near = await this.#page.api.all(this.#path("layers"), query);
    const span = near.find((it) => written(it) === written(correction));
    const name = layerName(layer).toLowerCase();
    const other = near.some((it) => it.origin !== "rejected") ? `, but another ${name} is marked there` : "";
    toast(
      span
        ? `Undone. The ${name} stands as before: ${ORIGINS[span.origin].toLowerCase()}.`
        : `Undone. The span is gone${other}.`,
    );
    this.saw(span ?? { layer, start, end });
    change({ ...naming(span), at: span ? null : this.#pane.offsetAt() });
  }

  #path(...parts) {
    return ["works", this.#page.work.id, ...parts];
  }

  /** A key that is pressed before the next span shows would judge it unseen, and is ignored. */
  async #act(action) {
    if (this.#isBusy) return;
    this.#isBusy = true;
    await reporting(action)();
    this.#isBusy = false;
  }

  #correct(action, span, to) {
    return this.#act(async () => {
      const made = await this.#post(action, span, to);
      await this.#done([made], `${VERDICTS[action]}: ${layerName(span.layer).toLowerCase()}`, span, to);
      if (route().has("review") && action !== "add") await this.#goTo(() => this.#place);
      else change({ ...naming({ ...span, ...to }), at: this.#pane.offsetAt() });
    });
  }

  async #post(action, span, to, wasShown = true) {
    const edit = {
      revision: this.#page.work.revision,
      action,
      ...span,
      to_start: to?.start,
      to_end: to?.end,
      seen: wasShown ? { correction: this.#seen.get(keyOf(span)) ?? null } : null,
    };
    const post = () => this.#page.api.post(this.#path("corrections"), edit);
    const made = await this.#colleagues.own(post).catch(async (error) => {
      throw error.status === 409 && wasShown ? await this.#overtaken(span, error) : error;
    });
    this.saw({ ...span, ...to, correction: made.id });
    return made;
  }

  async #done(made, words, ...spans) {
    this.#made.push(made);
    this.draft = null;
    await this.#saved(...spans);
    toast(`${words}. Press u to undo.`);
  }

  /** Show what others have just corrected, and say so. */
  async #heard(corrections) {
    await this.#saved(...corrections.flatMap((it) => [it, spanAfter(it)]));
    const ours = corrections.findLast((it) => keyOf(it) === keyOf(chosenSpan()));
    const { action, layer } = ours ?? corrections.at(-1);
    const what = `${ours ? "this" : "another"} ${layerName(layer).toLowerCase()}`;
    toast(`Somebody else has ${VERDICTS[action].toLowerCase()} ${what}.`, Boolean(ours));
    if (!ours) return;
    this.#hasStoodApart = false;
    change({ at: this.#pane.offsetAt() });
  }

  /** Show a span as somebody else has left it, and give the error that explains this. */
  async #overtaken(span, error) {
    const { revision } = await this.#page.api.get(this.#path());
    if (revision !== this.#page.work.revision)
      return failure(409, `Not saved. ${replaced(this.#page.work).message}`);
    this.#hasStoodApart = false;
    await this.#saved(span);
    change({ ...naming(span), at: this.#pane.offsetAt() });
    return failure(409, `Not saved. ${error.message} The span is now shown as it stands.`);
  }

  async #saved(...spans) {
    await Promise.all(spans.filter(Boolean).map((it) => this.#pane.refresh(it)));
    this.#redraw(true);
  }

  /** The least confident of those that are left in the layer under review. */
  #predictions(limit) {
    const layer = route().get("review");
    return this.#page.api.get(this.#path("layers"), {
      origin: "predicted",
      sort: "confidence",
      sources: 0,
      layer: layer === "all" ? null : layer,
      limit,
    });
  }

  /** `choose` gets the chosen span's place among the predictions, or -1, and gives the place to go to. */
  async #goTo(choose) {
    const { items, total } = await this.#predictions(Math.min(this.#place + APART + 10, QUEUE));
    const chosen = keyOf(chosenSpan());
    let wanted = choose(items.findIndex((it) => keyOf(it) === chosen));
    if (this.#colleagues.areAtWork && !this.#hasStoodApart) {
      wanted += 1 + Math.floor(Math.random() * Math.min(APART, items.length - wanted - 1));
      this.#hasStoodApart = true;
    }
    this.#place = Math.max(0, Math.min(wanted, items.length - 1));
    this.left = total;
    this.saw(items[this.#place]);
    change({ ...naming(items[this.#place]), at: total ? null : this.#pane.offsetAt() });
  }
}
