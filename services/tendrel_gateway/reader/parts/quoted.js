/** The passages that the most works quote. */

import { folded, h } from "../core/dom.js";
import { empty } from "../core/notices.js";
import { counted } from "../core/numbers.js";
import { href, written } from "../core/route.js";
import { excerpt } from "../text/paint.js";
import { languageOf } from "../text/script.js";
import { citation, textAddress } from "./citations.js";
import { downloads } from "./downloads.js";
import { named, workName } from "./works.js";

export const traceAddress = (span) => href("trace", { work: span.work, span: written(span) });

export async function mostQuoted(api, path, name) {
  const { items } = await api.get(path);
  if (!items.length)
    return empty("None is quoted", "A passage counts where other works mark it as a quotation. Add such works.");
  return [
    h("header.results", {}, h("h2.count", {}, "Most quoted"), downloads(name, path, {}, undefined, "Export these")),
    h("ol.cards.quoted", {}, items.map(card)),
  ];
}

function card({ source, title, secondhand, count, works }) {
  const quoter = (work) => h("li", {}, h("a", { href: href("text", { work }) }, named(work)));
  return h(
    "li.card",
    {},
    h("header", {}, h("a", { href: textAddress(source) }, workName(source.work, title)), citation(source)),
    h("blockquote", {}, excerpt(source, languageOf(source.text))),
    secondhand && h("p.muted", {}, "It is a quotation here too."),
    h(
      "footer",
      {},
      folded(`Quoted in ${counted(count, "work")}`, () => h("ol", {}, works.map(quoter))),
      h("a", { href: traceAddress(source) }, "Trace"),
    ),
  );
}
