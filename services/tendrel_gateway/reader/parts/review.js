/** Correcting a book's layers from the keyboard: accept, reject, move and add. */

import { failure } from "../core/api.js";
import { reporting, toast } from "../core/notices.js";
import { change, note, route, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { layerName, LAYERS } from "../text/book.js";

const QUEUE = 1000;
const DONE = { accept: "Accepted", reject: "Rejected", move: "Moved", add: "Added" };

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
  #made = [];
  /** The last correction of each span, as it was when the span was shown. */
  #seen = new Map();
  #place = 0;
  #isBusy = false;

  /** `redraw(hasSaved)` is called when the draft or the stored layers have changed. */
  constructor(page, pane, redraw) {
    this.#page = page;
    this.#pane = pane;
    this.#redraw = redraw;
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
      ["1 2 3 4 5 6 7", "The new span's layer", ({ key }) => this.chooseLayer(Object.keys(LAYERS)[key - 1])],
      ["u", "Undo the last correction", () => this.undo()],
    ]);
  }

  /** Note the state in which a stored span is shown, so that a correction cannot overturn a later one. */
  saw(span) {
    if (span?.layer) this.#seen.set(keyOf(span), span.correction ?? null);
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

  chooseLayer(layer) {
    this.layer = layer;
    this.#redraw(false);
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

  undo() {
    return this.#act(async () => {
      if (!this.#made.length) return toast("There is nothing to undo since this book was opened.");
      const { id, action, layer, start, end, to_start, to_end } = this.#made.at(-1);
      await this.#page.api.delete(this.#path("corrections", id));
      this.#made.pop();
      await this.#saved({ start, end }, to_end && { start: to_start, end: to_end });
      if (this.left !== null) this.left = (await this.#predictions(1)).total;
      toast("Undone");
      change({
        ...naming(action === "add" ? null : { start, end, layer }),
        at: action === "add" ? this.#pane.offsetAt() : null,
      });
      if (action === "add") this.saw({ start, end, layer });
    });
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
      const edit = {
        revision: this.#page.work.revision,
        action,
        ...span,
        to_start: to?.start,
        to_end: to?.end,
        seen: { correction: this.#seen.get(keyOf(span)) ?? null },
      };
      const made = await this.#page.api.post(this.#path("corrections"), edit).catch(async (error) => {
        throw error.status === 409 ? await this.#overtaken(span, error) : error;
      });
      this.#made.push(made);
      this.saw({ ...span, ...to, correction: made.id });
      await this.#saved(span, to);
      toast(`${DONE[action]}: ${layerName(span.layer).toLowerCase()}. Press u to undo.`);
      if (route().has("review") && action !== "add") await this.#goTo(() => this.#place);
      else change({ ...naming({ ...span, ...to }), at: this.#pane.offsetAt() });
    });
  }

  /** Show a span as somebody else has left it, and give the error that explains this. */
  async #overtaken(span, error) {
    const { revision } = await this.#page.api.get(this.#path());
    if (revision !== this.#page.work.revision)
      return failure(409, "Not saved: the text of this work has been replaced. Reload the page.");
    await this.#saved(span);
    change({ ...naming(span), at: this.#pane.offsetAt() });
    return failure(409, `Not saved. ${error.message} The span is now shown as it stands.`);
  }

  async #saved(span, to) {
    await Promise.all([span, to].filter(Boolean).map((it) => this.#pane.refresh(it)));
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
    const { items, total } = await this.#predictions(Math.min(this.#place + 50, QUEUE));
    const chosen = keyOf(chosenSpan());
    const wanted = choose(items.findIndex((it) => keyOf(it) === chosen));
    this.#place = Math.max(0, Math.min(wanted, items.length - 1));
    this.left = total;
    this.saw(items[this.#place]);
    change({ ...naming(items[this.#place]), at: total ? null : this.#pane.offsetAt() });
  }
}
