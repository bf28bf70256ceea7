/** Noticing what others do to a book while it is being reviewed. */

import { replaced } from "../core/api.js";
import { warn } from "../core/notices.js";
import { unplacedWarning } from "./corrections.js";

const POLL_MS = 3000;
/** Whoever has corrected the book within this time is taken to be still at it. */
const RECENT_MS = 5 * 60_000;

export class Colleagues {
  #page;
  #onCorrections;
  #known = null;
  #lastAt = 0;
  #polled = Promise.resolve();

  /** `onCorrections` gets those that others have made since the last look. */
  constructor(page, onCorrections) {
    [this.#page, this.#onCorrections] = [page, onCorrections];
    this.#poll();
  }

  get areAtWork() {
    return Date.now() - this.#lastAt < RECENT_MS;
  }

  /** Make a correction of this reader's own, between two looks, so that it is not taken for another's. */
  own(correct) {
    const made = this.#polled.then(correct);
    this.#polled = made.then(({ id }) => this.#known?.add(id)).catch(() => null);
    return made;
  }

  /** A look that fails says nothing, since whatever the reviewer does next will show the error. */
  async #poll() {
    this.#polled = this.#polled.then(() => document.hidden || this.#look()).catch(() => true);
    if ((await this.#polled) !== false && !this.#page.signal.aborted) setTimeout(() => this.#poll(), POLL_MS);
  }

  /** False once the text has been replaced. */
  async #look() {
    const { api, work, caller } = this.#page;
    const [present, all] = await Promise.all([
      api.get(["works", work.id]),
      api.all(["works", work.id, "corrections"]),
    ]);
    if (present.revision !== work.revision) {
      warn(replaced(work).message);
      return false;
    }
    const unplaced = all.filter((it) => !it.placed).length;
    if (unplaced && !this.#known) warn(unplacedWarning(unplaced));
    const theirs = all.filter((it) => (this.#known ? !this.#known.has(it.id) : it.by !== caller.key));
    if (theirs.length) this.#lastAt = Date.parse(theirs.at(-1).created_at);
    if (theirs.length && this.#known) await this.#onCorrections(theirs);
    this.#known = new Set(all.map((it) => it.id));
    return true;
  }
}
