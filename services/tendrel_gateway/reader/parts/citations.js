/** Citations: copied with a click, and looked up. */

import { button, form, h } from "../core/dom.js";
import { reporting, toast } from "../core/notices.js";
import { href, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";
import { filterFor } from "./filters.js";

/** A place without its work: `465a12`, `p. 465a12`, `f. 182a3`, `vol.14 1b.1`, `img.8`. */
const BARE_PLACE = /^(?:(?:pp?|ff?|fols?|folio|page|vol|img|seq)\.? ?)?\d/;

/** The clipboard's API is withheld from a page that is served over plain HTTP to another machine. */
async function copy(ref, name = ref) {
  try {
    await navigator.clipboard.writeText(ref);
  } catch {
    const put = (event) => {
      event.preventDefault();
      event.clipboardData.setData("text/plain", ref);
    };
    document.addEventListener("copy", put);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", put);
    if (!isCopied) return toast(`The browser would not copy it. It is ${ref}`, true);
  }
  toast(`Copied ${name}`);
}

export const copyButton = (text, name) => button("Copy", () => copy(text, name));

/** A span over several lines is cited as a range. */
export function citation(span) {
  const ref = span.ref_range ?? span.ref;
  return button(ref, () => copy(ref), { class: "citation", title: "Copy this citation" });
}

/** A citation without its work. */
export const placeOf = (ref, work) =>
  ref.startsWith(`${work} `) ? ref.slice(work.length + 1).replace(/:1$/, "") : ref.replace(/^.*(_p?| )/, "");

/** A tick in the text and a label in the margin. CSS draws both, so they are in no selection and no offset. */
export function marginCitation(ref, work) {
  const about = { class: "margin", "data-place": placeOf(ref, work), "aria-label": `Copy ${ref}` };
  return [
    h("span.tick", { title: `Copy ${ref}`, onclick: () => copy(ref) }),
    button(null, () => copy(ref), { ...about, title: `Copy ${ref}`, tabindex: -1, lang: "en" }),
  ];
}

export const textAddress = (span) =>
  href("text", { work: span.work, ...filterFor(span.work), span: written(span) });

/** A box that takes a citation, whole or without the work's name, and gives `found` its span. */
export function citationBox(page, found) {
  const input = h("input", {
    name: "ref",
    required: true,
    placeholder: "Go to a citation",
    "aria-label": "Go to a citation",
  });
  const lookUp = (query) => page.api.get(["citations"], query);
  const submit = async (data) => {
    const ref = data.get("ref").trim();
    const isBare = BARE_PLACE.test(ref) && !ref.startsWith(page.work.id);
    found(await lookUp({ ref: isBare ? `${page.work.id} ${ref}` : ref }));
    input.blur();
  };
  onKeys(page.signal, [["g", "Go to a citation", () => input.select()]]);
  return form(".jump", reporting(submit), input);
}
