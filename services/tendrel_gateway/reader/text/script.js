/** What the scripts need. The API counts code points, and JavaScript's strings UTF-16 units. */

import { h } from "../core/dom.js";

export const LANGUAGES = { zh: "Chinese", bo: "Tibetan", sa: "Sanskrit", pi: "Pāli" };
export const TAGS = { zh: "zh-Hant", bo: "bo", sa: "sa", pi: "pi" };
export const SCHEMES = { "": "IAST or Devanāgarī", hk: "Harvard-Kyoto", velthuis: "Velthuis", slp1: "SLP1" };

/** Letters do not tell Pāli from Sanskrit, and the two are set alike. */
const LETTERS = {
  zh: /\p{Script=Han}/u,
  bo: /\p{Script=Tibetan}/u,
  sa: /[\p{Script=Devanagari}\p{Script=Latin}]/u,
};
const OTHER = { zh: "bo", bo: "zh", sa: "pi", pi: "sa" };
const RUNS = { zh: /\p{Script=Han}[\p{Script=Han}\p{M}，。、；：]*/gu, bo: /\p{Script=Tibetan}+/gu };
/** Subjoined letters, vowel signs and variation selectors: all that belongs to the letter before it. */
const ATTACHED = /[\p{M}\u200c\u200d]/u;
const VIRAMA = "\u094d";
const IN_SYLLABLE = /[\p{L}\p{M}]/u;
/** After what a long line may be cut, the least obtrusive first. */
const BREAKS = [/\n+/u, /[。？！][」』）]*|[།༎] +[།༎]+ */u, /[，；：]|[།༎༔]\s+/u, /[་༌](?![།༎])|\s/u];

export const otherLanguage = (language) => OTHER[language];

export const isIndic = (language) => language === "sa" || language === "pi";

/** Whether works of two languages have parallels, and not aligned sentences. */
export const shareWording = (one, other) => one === other || (isIndic(one) && isIndic(other));

export const languageOf = (text) => Object.keys(LETTERS).find((language) => LETTERS[language].test(text));

export const pointCount = (text) => [...text].length;

/** A title or another label, with the `lang` of each script in it. */
export const label = (text) => h("bdi", {}, new Passage(text).tagged());

/** Text that lies at `start` in its work, addressed by the work's offsets. */
export class Passage {
  constructor(text, start = 0) {
    this.points = [...text];
    this.start = start;
    this.end = start + this.points.length;
  }

  at(offset) {
    return this.points[offset - this.start] ?? "";
  }

  cut(from = this.start, to = this.end) {
    return this.points.slice(Math.max(from - this.start, 0), Math.max(to - this.start, 0)).join("");
  }

  part(from, to) {
    return new Passage(this.cut(from, to), from);
  }

  /** The nearest offset, in the direction of `step`, that is not inside a stack. */
  stackEdge(offset, step) {
    const isInside = () =>
      ATTACHED.test(this.at(offset)) || (this.at(offset - 1) === VIRAMA && IN_SYLLABLE.test(this.at(offset)));
    while (offset > this.start && isInside()) offset += step;
    return offset;
  }

  /** A span widened to whole stacks. */
  whole({ start, end }) {
    return { start: this.stackEdge(start, -1), end: this.stackEdge(end, 1) };
  }

  /** The next offset, in the direction of `step`, where a syllable or a space begins. */
  syllableEdge(offset, step) {
    const begins = (pattern) => pattern.test(this.at(offset)) && !pattern.test(this.at(offset - 1));
    do offset += step;
    while (offset > this.start && offset < this.end && !begins(IN_SYLLABLE) && !begins(/\s/));
    return Math.max(this.start, Math.min(offset, this.end));
  }

  /** The best place to cut within `reach` after an offset. It depends on nothing but that stretch. */
  breakAfter(offset, reach) {
    const stretch = this.cut(offset, offset + reach);
    for (const found of BREAKS.map((pattern) => pattern.exec(stretch))) {
      if (found) return offset + pointCount(stretch.slice(0, found.index) + found[0]);
    }
    return (
      offset +
      Math.max(
        [...stretch].findIndex((point) => !ATTACHED.test(point)),
        0,
      )
    );
  }

  /** The runs that are in a language. */
  runs(language) {
    const text = this.cut();
    let [index, end] = [0, this.start];
    return [...text.matchAll(RUNS[language])].map((run) => {
      const start = end + pointCount(text.slice(index, run.index));
      [index, end] = [run.index + run[0].length, start + pointCount(run[0])];
      return { start, end, lang: TAGS[language] };
    });
  }

  /** The runs that need another font than that of a language. */
  foreignRuns(language) {
    return Object.keys(RUNS).flatMap((other) => (other === language ? [] : this.runs(other)));
  }

  tagged() {
    const runs = this.foreignRuns().sort((a, b) => a.start - b.start);
    const nodes = runs.flatMap(({ start, end, lang }, place) => [
      this.cut(runs[place - 1]?.end, start),
      h("span", { lang }, this.cut(start, end)),
    ]);
    return [...nodes, this.cut(runs.at(-1)?.end)];
  }
}
