/** What people have said of a book's layers, as a list that leads to each span and takes any back. */

import { button, dialog, h } from "../core/dom.js";
import { load, reporting } from "../core/notices.js";
import { counted } from "../core/numbers.js";
import { changed, written } from "../core/route.js";
import { layerName } from "../text/book.js";
import { label, Passage } from "../text/script.js";
import { stepwise } from "./submissions.js";

export const VERDICTS = { accept: "Accepted", reject: "Rejected", move: "Moved", add: "Added" };
/** Code points of a span that its row shows. */
const SHOWN = 60;

/** Where a correction has left its span. */
export const spanAfter = ({ layer, start, end, to_start, to_end }) =>
  to_end ? { layer, start: to_start, end: to_end } : { layer, start, end };

export const unplacedWarning = (count) =>
  `${counted(count, "correction has", "corrections have")} no place in the present text. “Corrections” lists what was said.`;

/** `undo`, if the reader may, gets a correction. */
export function showCorrections({ api, work }, undo) {
  const content = h("div");
  const element = dialog("Corrections", content);
  const row = (correction) => {
    const { action, layer, text, placed, created_at } = correction;
    const whole = new Passage(text);
    const words = label(whole.cut(0, whole.stackEdge(SHOWN, 1)) + (whole.end > SHOWN ? "…" : ""));
    const address = changed({ span: written(spanAfter(correction)), layer, at: null, review: null });
    const time = new Date(created_at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    return h(
      "li",
      {},
      h("span.muted", {}, `${VERDICTS[action]}: ${layerName(layer).toLowerCase()}, ${time}`),
      undo &&
        button(
          "Undo",
          reporting(() => undo(correction).then(draw)),
          { class: "quiet" },
        ),
      h("p", {}, placed ? h("a", { href: address, onclick: () => element.close() }, words) : words),
      !placed && h("p.problem", {}, "The text has been replaced, and the new one lacks this passage."),
    );
  };
  const draw = () =>
    load(content, async () => {
      const all = (await api.all(["works", work.id, "corrections"]))
        .reverse()
        .sort((a, b) => a.placed - b.placed);
      return stepwise("ul.corrections", all, row) ?? h("p.muted", {}, "Nobody has corrected this book yet.");
    });
  draw();
}
