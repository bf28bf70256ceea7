/** A book's chapters and sabche, as the way to move through it. */

import { h } from "../core/dom.js";
import { label } from "../text/script.js";

/** Code points of a heading that the list shows. */
const TITLE = 120;

export class Outline {
  #sections;
  #address;
  /** For each section that is in the page, its link and a function that folds or unfolds it. */
  #entries = new Map();
  #current = null;

  /** `address` gives the link to a section. Only the levels that are unfolded are in the page. */
  constructor(sections, address) {
    this.#sections = sections;
    this.#address = address;
    this.element = this.#list(sections);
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

  #list(sections) {
    return h(
      "ol",
      {},
      sections.map((section) => this.#entry(section)),
    );
  }

  #entry(section) {
    const title = label([...section.title].slice(0, TITLE).join(""));
    const link = h(
      "a",
      { href: this.#address(section), title: section.ref, "data-layer": section.layer },
      title,
    );
    const unfold = (isOpen) => {
      if (!item.querySelector("ol")) item.append(this.#list(section.sections));
      item.lastChild.hidden = !isOpen;
      toggle.ariaExpanded = isOpen;
    };
    const onclick = () => unfold(toggle.ariaExpanded !== "true");
    const toggle = h("button.twisty", { "aria-expanded": "false", "aria-label": "Its parts", onclick });
    const item = h("li", {}, section.sections.length > 0 && toggle, link);
    this.#entries.set(section, { link, unfold });
    return item;
  }
}
