/** Two works against each other: a stroke for each link, so that a shared order shows as a diagonal. */

import { canvas } from "../core/canvas.js";
import { h } from "../core/dom.js";
import { counted, figure } from "../core/numbers.js";
import { label } from "../text/script.js";

/** A row of the API's links as a span in each of the two works. */
export const spansOf = ([a, b, c, d]) => [
  { start: a, end: b },
  { start: c, end: d },
];

export class DotPlot {
  #lengths;
  #cursor = h("span.cursor");

  /** The first work runs down and the other across. `choose` gets the two spans of the link nearest a click. */
  constructor(works, { rows, total }, noun, signal, choose) {
    this.#lengths = works.map((work) => work.characters);
    const picture = canvas(signal, (...tools) => this.#draw(rows, ...tools)).element;
    const onclick = (event) => {
      const [down, across] = [event.offsetY / picture.clientHeight, event.offsetX / picture.clientWidth];
      const distance = ([a, b, c, d]) =>
        Math.hypot((a + b) / 2 / this.#lengths[0] - down, (c + d) / 2 / this.#lengths[1] - across);
      if (rows.length)
        choose(spansOf(rows.reduce((best, row) => (distance(row) < distance(best) ? row : best))));
    };
    const caption =
      rows.length < total
        ? `The longest ${figure(rows.length)} of ${counted(total, noun)}`
        : counted(total, noun);
    this.element = h(
      "figure.dotplot",
      {},
      h("span.axis.across", {}, label(works[1].id), " →"),
      h("span.axis.down", {}, label(works[0].id), " →"),
      h("div.plot", { role: "img", "aria-label": `Dot plot of ${caption}`, onclick }, picture, this.#cursor),
      h("figcaption", {}, caption),
    );
  }

  /** Mark the place that is being read in each work. */
  point(offsets) {
    const [top, left] = offsets.map((offset, side) => `${(100 * offset) / this.#lengths[side]}%`);
    Object.assign(this.#cursor.style, { top, left });
  }

  #draw(rows, context, width, height, colour) {
    const [down, across] = [height / this.#lengths[0], width / this.#lengths[1]];
    const isDense = rows.length > 300;
    Object.assign(context, {
      strokeStyle: colour("--bar-4"),
      lineCap: "round",
      lineWidth: isDense ? 1.5 : 2.5,
      globalAlpha: isDense ? 0.55 : 0.9,
    });
    for (const [a, b, c, d] of rows) {
      context.beginPath();
      context.moveTo(c * across, a * down);
      context.lineTo(d * across + 0.1, b * down + 0.1);
      context.stroke();
    }
  }
}
