/** A work of any length as scrolling text, with its citations in the margin and a strip of the whole. */

import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { reporting } from "../core/notices.js";
import { clamp } from "../core/numbers.js";
import { linePins, marginWidth, separateCitations } from "./lines.js";
import { paint } from "./paint.js";
import { boxOf, offsetBelow, offsetOf, offsetUnder, rangeOf } from "./offsets.js";
import { gloss, isRespelt, learn } from "./romanising.js";
import { Passage, TAGS } from "./script.js";
import { Scroller } from "./scroller.js";
import { Strip } from "./strip.js";

/** In code points: a screen or two. */
const chunkLength = (language) => (language === "zh" ? 1000 : 4000);
/** How far past its nominal end a chunk may run, to end with a line or a sentence. */
const reach = (language) => chunkLength(language) / 5;
/** The height at which the reader's place is, as a part of the pane's. */
export const READING_LINE = 0.25;

export const fontLoaded = (language) =>
  language === "bo" && document.fonts.load('1em "Noto Serif Tibetan"', "ཀ").catch(() => null);

export class Pane {
  #work;
  #dress;
  #scroller;
  #lights = new Map();
  #jumps = 0;
  #margin = 0;
  #sizes = new ResizeObserver((entries) => entries.forEach(({ target }) => this.#resized(target)));

  /**
   * `dress.fetch(api, start, end)` gets what `dress.paint(passage, fetched, pins)` needs to make a chunk's nodes.
   * With `dress.isLate`, which is for what moves no text, the bare text does not wait for it.
   */
  constructor(work, dress, signal) {
    this.#work = work;
    this.#dress = dress;
    this.signal = signal;
    const about = {
      lang: TAGS[work.language] ?? work.language,
      tabindex: 0,
      role: "document",
      "aria-label": work.id,
    };
    this.text = h("div.text", {
      ...about,
      onsettle: () => this.#settled(),
      onkeydown: (it) => this.#key(it),
    });
    const count = Math.ceil(work.characters / chunkLength(work.language));
    this.#scroller = new Scroller(this.text, count, (...asked) => this.#load(...asked), signal);
    this.strip = new Strip(work, signal, (offset) => this.#jump(offset));
    this.element = h("div.pane", {}, this.text, this.strip.element);
    signal.addEventListener("abort", () => {
      for (const name of this.#lights.keys()) this.light(name, null);
      this.#sizes.disconnect();
    });
  }

  /** Bring an offset to a height in the pane, given as a part of it. */
  async show(offset, height = READING_LINE) {
    offset = clamp(offset, 0, this.#work.characters - 1);
    const jump = ++this.#jumps;
    const index = this.#chunkAt(offset)?.index ?? Math.floor(offset / chunkLength(this.#work.language));
    if (!(await this.#scroller.open(index, () => this.show(offset, height))) || jump !== this.#jumps) return;
    this.#scroller.scrollBy(((this.heightOf(offset) ?? 0) - height) * this.text.clientHeight);
  }

  /** Scroll only if the offset is not well in view. */
  async reveal(offset) {
    const height = this.heightOf(offset);
    if (height === null || height < 0.03 || height > 0.85) await this.show(offset);
  }

  isInView(offset) {
    const height = this.heightOf(offset);
    return height !== null && height >= 0 && height <= 1;
  }

  /** Whether any of a span is in view. */
  shows(span) {
    return (
      Boolean(span) &&
      span.end > this.offsetAt(0) &&
      (span.start <= this.offsetAt(1) || this.isInView(span.start))
    );
  }

  /** Where a step goes on from: the edge of a span while that is in view, and else the top of what is. */
  stepFrom(span, step) {
    return this.shows(span) ? (step > 0 ? span.end : span.start) : this.offsetAt(0);
  }

  /** Where an offset's line is, as a part of the pane's height, or null if it is not loaded. */
  heightOf(offset) {
    const chunk = this.#chunkAt(offset);
    if (!chunk) return null;
    const [box, view] = [boxOf(chunk, offset), this.text.getBoundingClientRect()];
    return (box.top + box.height / 2 - view.top) / view.height;
  }

  /** The beginning of the line at a height, or null while nothing is loaded. */
  offsetAt(height = READING_LINE) {
    const view = this.text.getBoundingClientRect();
    const y = view.top + height * view.height - 2;
    const chunks = this.#scroller.chunks.filter(({ passage }) => passage.points.length);
    const chunk = chunks.find(({ element }) => element.getBoundingClientRect().bottom > y) ?? chunks.at(-1);
    return chunk ? offsetBelow(chunk, y) : null;
  }

  /** All that is loaded. */
  get passage() {
    const passages = this.#scroller.chunks.map((chunk) => chunk.passage);
    return new Passage(passages.map((it) => it.cut()).join(""), passages[0]?.start);
  }

  /** Highlight a span or a list of them, or with null none. The text's nodes stay as they are, and so does a selection. */
  light(name, span) {
    if (!CSS.highlights.has(name))
      CSS.highlights.set(name, Object.assign(new Highlight(), { priority: Number(name === "current") }));
    const highlight = CSS.highlights.get(name);
    for (const range of this.#lights.get(name)?.ranges ?? []) highlight.delete(range);
    const ranges = this.#scroller.chunks.flatMap((chunk) =>
      [span ?? []]
        .flat()
        .filter(({ start, end }) => start < chunk.passage.end && chunk.passage.start < end)
        .map((it) => rangeOf(chunk, it)),
    );
    for (const range of ranges) highlight.add(range);
    this.#lights.set(name, { span, ranges, chunks: new Set(this.#scroller.chunks) });
  }

  /** `picked` gets the offset of a click, and `selected` the span of a selection, once it is complete. */
  onPoint(picked, selected = () => null) {
    let isPressed = false;
    let timer;
    const report = () => {
      const span = this.selection();
      if (span && !this.signal.aborted) selected(span);
    };
    const released = () => {
      if (isPressed) report();
      isPressed = false;
    };
    const clicked = (event) => {
      const chunk = this.#scroller.chunks.find(({ element }) => element.contains(event.target));
      const offset = chunk && !event.target.closest("button, .tick") ? offsetUnder(chunk, event) : null;
      if (offset !== null && !this.selection()) picked(offset);
    };
    // A finger and the keyboard select without releasing a button.
    const changed = () => {
      clearTimeout(timer);
      if (!isPressed) timer = setTimeout(report, 400);
    };
    this.text.addEventListener("mousedown", () => (isPressed = true));
    this.text.addEventListener("click", clicked);
    document.addEventListener("mouseup", released, { signal: this.signal });
    document.addEventListener("selectionchange", changed, { signal: this.signal });
  }

  /** What the reader has selected of this text, or null. */
  selection() {
    const [selection, { chunks }] = [getSelection(), this.#scroller];
    if (selection.isCollapsed || !chunks.length || !this.text.contains(selection.anchorNode)) return null;
    const range = selection.getRangeAt(0);
    const offset = (node, index) =>
      chunks.reduce((sum, it) => sum + offsetOf(it, node, index) - it.passage.start, chunks[0].passage.start);
    const span = {
      start: offset(range.startContainer, range.startOffset),
      end: offset(range.endContainer, range.endOffset),
    };
    return span.start < span.end ? this.passage.whole(span) : null;
  }

  /** Dress again the chunks that a span touches. */
  async refresh({ start, end }) {
    const touched = this.#scroller.chunks.filter(
      ({ passage }) => start <= passage.end && passage.start <= end,
    );
    const dressed = async (chunk) =>
      this.#paint(chunk, await this.#fetch(this.#client(this.signal), chunk.index));
    await Promise.all(touched.map(dressed));
  }

  #client(signal) {
    return api(signal, () => this.#work);
  }

  #chunkAt(offset) {
    return this.#scroller.chunks.find(({ passage }) => passage.start <= offset && offset < passage.end);
  }

  #bounds(index) {
    const { language, characters } = this.#work;
    return {
      start: index * chunkLength(language),
      end: Math.min((index + 1) * chunkLength(language) + reach(language), characters),
    };
  }

  #fetch(client, index) {
    const { start, end } = this.#bounds(index);
    return this.#dress.fetch(client, start, end);
  }

  async #load(index, signal) {
    const { id, language, characters } = this.#work;
    const [client, bounds] = [this.#client(signal), this.#bounds(index)];
    const [span, marks, fetched] = await Promise.all([
      client.get(["works", id, "text"], bounds),
      client.all(["works", id, "marks"], bounds),
      this.#dress.isLate ? null : this.#fetch(client, index),
      fontLoaded(language),
    ]);
    if (isRespelt(language)) await learn(span.text, language);
    const read = new Passage(span.text, span.start);
    const edge = (at) =>
      at > 0 && at < characters ? read.breakAfter(at, reach(language)) : Math.min(at, characters);
    const passage = read.part(edge(bounds.start), edge(bounds.start + chunkLength(language)));
    const own = marks.filter(({ offset }) => passage.start <= offset && offset < passage.end);
    const chunk = { index, passage, marks: own, element: h("div.chunk", { "data-start": passage.start }) };
    this.#margin = Math.max(this.#margin, marginWidth(own, this.#work));
    this.text.style.setProperty("--place-length", this.#margin);
    this.#sizes.observe(chunk.element);
    this.#paint(chunk, fetched);
    if (this.#dress.isLate) reporting(async () => this.#paint(chunk, await this.#fetch(client, index)))();
    return chunk;
  }

  #paint(chunk, fetched) {
    const pins = linePins(chunk, this.#work);
    const { passage, element } = chunk;
    fill(
      element,
      fetched ? this.#dress.paint(passage, fetched, pins) : paint(passage, this.#work.language, [], pins),
    );
    element.toggleAttribute("data-dressed", Boolean(fetched));
    if (isRespelt(this.#work.language)) gloss(element, this.#work.language);
    if (!element.isConnected) return;
    separateCitations(element);
    for (const [name, { span }] of this.#lights) this.light(name, span);
  }

  #resized(element) {
    if (element.isConnected) separateCitations(element);
  }

  #settled() {
    if (!this.#scroller.chunks.length) return;
    this.strip.frame(this.offsetAt(0), this.offsetAt(1));
    for (const [name, { span, chunks }] of this.#lights) {
      if (span && !this.#scroller.chunks.every((chunk) => chunks.has(chunk))) this.light(name, span);
    }
  }

  /** A jump is the reader's own move, as scrolling is. */
  async #jump(offset) {
    await this.show(offset);
    this.text.dispatchEvent(new Event("move"));
  }

  #key(event) {
    const offset = { Home: 0, End: this.#work.characters }[event.key];
    if (offset === undefined) return;
    event.preventDefault();
    this.#jump(offset);
  }
}
