/** A book's chapters and sabche, as the way to move through it. */

import { button, h } from "../core/dom.js";
import { counted } from "../core/numbers.js";
import { label } from "../text/script.js";

/** Code points of a heading that the list shows. */
const TITLE = 120;

const titleOf = ({ number, title }) => [
  number && h("small.muted", {}, `${number} `),
  title && label([...title].slice(0, TITLE).join("")),
];

export class Outline {
  #sections;
  #address;
  #setLevel;
  /** For each section that is in the page, its link and a function that folds or unfolds it. */
  #entries = new Map();
  #current = null;

  /**
   * `address` gives the link to a section. Only the levels that are unfolded are in the page.
   * An editor has `setLevel`, which takes a section and a level from 1, or 0 to take that back.
   */
  constructor(sections, address, setLevel) {
    this.#sections = sections;
    this.#address = address;
    this.#setLevel = setLevel;
    this.element = this.#list(sections, [], 1);
  }

  /** Unfold to the innermost section around an offset, and mark it. */
  mark(offset) {
    const around = (sections) => sections.findLast(({ start }) => start <= offset);
    const path = [];
    for (let it = around(this.#sections); it; it = around(it.sections)) path.push(it);
    if (path.at(-1) === this.#current) return;
    for (const section of path.slice(0, -1)) this.#entries.get(section).unfold(true);
    this.#entries.get(this.#current)?.link.removeAttribute("aria-current");
    this.#current = path.at(-1);
    const link = this.#entries.get(this.#current)?.link;
    link?.setAttribute("aria-current", "location");
    link?.scrollIntoView({ block: "nearest" });
  }

  /** The parts that are `missing` stand where they should be. */
  #list(sections, missing, level) {
    const entries = sections.flatMap((section) => [
      ...section.missing_before.map((part) => [section.start, this.#missing(part)]),
      [section.start, this.#entry(section, level)],
    ]);
    const gaps = missing.map((part) => [part.end, this.#missing(part)]);
    return h(
      "ol",
      {},
      [...gaps, ...entries].sort(([a], [b]) => a - b).map(([, element]) => element),
    );
  }

  #missing(part) {
    const about = { href: this.#address(part), title: `It is announced and not found. Look from ${part.ref} on.` };
    return h("li.missing", {}, h("a", about, "Not found: ", titleOf(part)));
  }

  #entry(section, level) {
    const { ref, layer, verses, doubt, sections, missing } = section;
    const title = [ref, verses > 0 && counted(verses, "verse")].filter(Boolean).join(" · ");
    const link = h(
      "a",
      { href: this.#address(section), title, "data-layer": layer },
      doubt && h("b.doubt", { title: doubt }, "? "),
      titleOf(section),
    );
    const unfold = (isOpen) => {
      if (!item.querySelector("ol")) item.append(this.#list(sections, missing, level + 1));
      item.lastChild.hidden = !isOpen;
      toggle.ariaExpanded = isOpen;
    };
    const onclick = () => unfold(toggle.ariaExpanded !== "true");
    const toggle = h("button.twisty", { "aria-expanded": "false", "aria-label": "Its parts", onclick });
    const item = h(
      "li",
      {},
      sections.length + missing.length > 0 && toggle,
      link,
      h("div.about", {}, doubt && h("small", {}, `Unsure. ${doubt}`), this.#levels(section, level)),
    );
    this.#entries.set(section, { link, unfold });
    return item;
  }

  #levels(section, level) {
    if (!this.#setLevel || !section.heading) return null;
    const control = (words, name, to) =>
      button(words, () => this.#setLevel(section, to), { class: "quiet", "aria-label": name, title: name });
    return h(
      "span.actions",
      {},
      h("small.muted", {}, `Level ${level}`),
      level > 1 && control("←", "Raise this heading by a level", level - 1),
      control("→", "Lower this heading by a level", level + 1),
      section.is_placed_by_editor && control("Reset", "Reset its level", 0),
    );
  }
}

/** How many of the sections are unsure, and how many parts are not found, at any depth. */
export function faults(sections) {
  const all = (some) => some.flatMap((it) => [it, ...all(it.sections)]);
  const unsure = all(sections).filter((it) => it.doubt).length;
  const missing = all(sections).flatMap((it) => [...it.missing, ...it.missing_before]).length;
  const words = [unsure && counted(unsure, "unsure heading"), missing && `${counted(missing, "part")} not found`];
  return words.filter(Boolean).join(", ");
}
