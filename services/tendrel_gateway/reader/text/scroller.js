/** A scrolling list of numbered chunks, of which only those near the viewport are loaded and in the page. */

import { fill, h } from "../core/dom.js";
import { isAbort, loading, problem } from "../core/notices.js";

/** In heights of the viewport: how far beyond it chunks are loaded, and how far they are kept. */
const LOADED = 2;
const KEPT = 5;

export class Scroller {
  /** Consecutive. Each has an `index` and an `element`. */
  chunks = [];
  #count;
  #load;
  #signal;
  #opening = new AbortController();
  #isFilling = false;
  #placedAt = 0;

  /**
   * `load(index, signal)` makes a chunk. The element gets a `move` event when the reader scrolls it,
   * and a `settle` event whenever what it shows has changed.
   */
  constructor(element, count, load, signal) {
    this.element = element;
    this.#count = count;
    this.#load = load;
    this.#signal = signal;
    element.addEventListener("scroll", () => this.#scrolled(), { passive: true });
    addEventListener("resize", () => this.#fill(), { signal });
  }

  /** Load a chunk and those on either side, unless it is there. False if it failed, or another was asked for. */
  async open(index, retry) {
    if (this.chunks.some((chunk) => chunk.index === index) && !this.#isOpening) return true;
    this.#opening.abort();
    this.#opening = new AbortController();
    const signal = this.#live();
    const wanted = [index - 1, index, index + 1].filter((it) => it >= 0 && it < this.#count);
    this.element.ariaBusy = "true";
    if (!this.chunks.length) fill(this.element, loading());
    try {
      const chunks = await Promise.all(wanted.map((it) => this.#load(it, signal)));
      signal.throwIfAborted();
      this.chunks = chunks;
      fill(
        this.element,
        chunks.map((chunk) => chunk.element),
      );
    } catch (error) {
      if (signal.aborted) return false;
      this.chunks = [];
      fill(this.element, problem(error, retry));
    }
    this.element.ariaBusy = null;
    return this.chunks.length > 0;
  }

  /** Scroll for a reason other than the reader's hand. */
  scrollBy(pixels) {
    this.element.scrollTop += pixels;
    this.#placedAt = this.element.scrollTop;
    this.#settle();
  }

  get #isOpening() {
    return this.element.ariaBusy === "true";
  }

  #live() {
    return AbortSignal.any([this.#signal, this.#opening.signal]);
  }

  #scrolled() {
    if (this.#signal.aborted || this.#isOpening || this.element.scrollTop === this.#placedAt) return;
    this.#placedAt = this.element.scrollTop;
    this.element.dispatchEvent(new Event("move"));
    this.#settle();
  }

  #settle() {
    this.element.dispatchEvent(new Event("settle"));
    this.#fill();
  }

  /** The chunk that is needed next, the one below first. */
  #wanted() {
    if (!this.chunks.length || this.#isOpening || this.element.querySelector(".problem")) return null;
    const [first, last] = [this.chunks[0], this.chunks.at(-1)];
    if (last.index + 1 < this.#count && this.#beyond(last.element, "bottom") < LOADED) return last.index + 1;
    return first.index > 0 && -this.#beyond(first.element, "top") < LOADED ? first.index - 1 : null;
  }

  /** How many viewports an element's edge lies below the same edge of the viewport. */
  #beyond(element, edge) {
    const view = this.element.getBoundingClientRect();
    return (element.getBoundingClientRect()[edge] - view[edge]) / view.height;
  }

  async #fill() {
    const [index, signal] = [this.#wanted(), this.#live()];
    if (this.#isFilling || index === null || signal.aborted) return;
    this.#isFilling = true;
    const side = index > this.chunks[0].index ? "append" : "prepend";
    try {
      const chunk = await this.#load(index, signal);
      signal.throwIfAborted();
      this.#steadily(() => this.#add(chunk, side));
    } catch (error) {
      if (!isAbort(error)) this.#steadily(() => this.element[side](this.#failure(error)));
    }
    this.#isFilling = false;
    this.#settle();
  }

  #add(chunk, side) {
    const { chunks } = this;
    this.element[side](chunk.element);
    if (side === "append") {
      chunks.push(chunk);
      while (-this.#beyond(chunks[1].element, "top") > KEPT) chunks.shift().element.remove();
    } else {
      chunks.unshift(chunk);
      while (this.#beyond(chunks.at(-2).element, "bottom") > KEPT) chunks.pop().element.remove();
    }
  }

  #failure(error) {
    const retry = () => {
      notice.remove();
      this.#fill();
    };
    const notice = h("div", {}, problem(error, retry));
    return notice;
  }

  /** Keep what is in view where it is. Where the browser anchors scrolling itself, nothing is left to do. */
  #steadily(change) {
    const isInView = (chunk) => this.#beyond(chunk.element, "bottom") > -1;
    const anchor = (this.chunks.find(isInView) ?? this.chunks.at(-1)).element;
    const [top, unseen] = [anchor.getBoundingClientRect().top, this.element.scrollTop - this.#placedAt];
    change();
    const drift = anchor.getBoundingClientRect().top - top;
    if (Math.abs(drift) >= 1) this.element.scrollTop += drift;
    this.#placedAt = this.element.scrollTop - unseen;
  }
}
