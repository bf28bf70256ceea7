/** The whole of a work from top to bottom: a picture of its parallels, and its scrollbar. */

import { canvas } from "../core/canvas.js";
import { h } from "../core/dom.js";
import { clamp, percent } from "../core/numbers.js";
import { heatLevel } from "./heat.js";

export const STRIP_BINS = 300;
/** In parts of the work. */
const STEPS = { ArrowUp: -0.01, ArrowDown: 0.01, PageUp: -0.1, PageDown: 0.1, Home: -1, End: 1 };
const LEAST_BAR = 3;

export class Strip {
  #coverage = { depths: [], shares: [] };
  #picture;
  #length;
  #shown = [0, 0];

  constructor(work, signal, jump) {
    this.#length = work.characters;
    this.#picture = canvas(signal, (...tools) => this.#draw(...tools));
    let wanted = null;
    // While one jump loads, a drag only notes where the next goes.
    const jumpTo = async (share) => {
      const isIdle = wanted === null;
      wanted = Math.round(clamp(share, 0, 1) * this.#length);
      if (!isIdle) return;
      for (let reached = null; reached !== wanted;) await jump((reached = wanted));
      wanted = null;
    };
    const dragged = (event) => {
      const { top, height } = this.element.getBoundingClientRect();
      if (this.element.hasPointerCapture(event.pointerId)) jumpTo((event.clientY - top) / height);
    };
    const onpointerdown = (event) => {
      this.element.setPointerCapture(event.pointerId);
      dragged(event);
    };
    const onkeydown = (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      const step = STEPS[event.key];
      jumpTo(step < 0 ? this.#shown[0] + step : this.#shown[1] + step);
    };
    const role = {
      role: "slider",
      "aria-orientation": "vertical",
      "aria-label": `Place in ${work.id}`,
      tabindex: 0,
    };
    const handlers = { onpointerdown, onpointermove: dragged, onkeydown };
    this.element = h("div.strip", { ...role, ...handlers }, this.#picture.element, h("div.thumb"));
  }

  show(coverage) {
    this.#coverage = coverage;
    this.#picture.redraw();
  }

  /** Mark the range that is in view. */
  frame(start, end) {
    const [from, to] = (this.#shown = [start / this.#length, end / this.#length]);
    Object.assign(this.element.lastChild.style, { top: `${100 * from}%`, height: `${100 * (to - from)}%` });
    Object.assign(this.element, { ariaValueNow: Math.round(100 * from), ariaValueText: percent(from) });
  }

  /** A bar's length is how much of its stretch has parallels, and its colour how many they are there. */
  #draw(context, width, height, colour) {
    const { depths, shares } = this.#coverage;
    const edge = (bin) => Math.round((bin * height) / depths.length);
    shares.forEach((share, bin) => {
      if (!share) return;
      context.fillStyle = colour(`--bar-${heatLevel(Math.round(depths[bin] / share))}`);
      context.fillRect(
        0,
        edge(bin),
        Math.max(LEAST_BAR, share * width),
        Math.max(edge(bin + 1) - edge(bin), 1),
      );
    });
  }
}
