/** Citations: copied with a click, and looked up. */

import { button, form, h } from "../core/dom.js";
import { reporting, toast } from "../core/notices.js";
import { href, written } from "../core/route.js";
import { onKeys } from "../core/shortcuts.js";

/** A place without its work: `465a12`, `p. 465a12`, `f. 182a3`, `vol.14 1b.1`, `img.8`. */
const BARE_PLACE = /^(?:(?:pp?|ff?|fols?|folio|page|vol|img|seq)\.? ?)?\d/;

/** The clipboard's API is withheld from a page that is served over plain HTTP to another machine. */
async function copy(ref) {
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
    if (!isCopied) return toast(`The browser would not copy it. The citation is ${ref}`, true);
  }
  toast(`Copied ${ref}`);
}

/** A span over several lines is cited as a range. */
export function citation(span) {
  const ref = span.ref_range ?? span.ref;
  return button(ref, () => copy(ref), { class: "citation", title: "Copy this citation" });
}

/** Its label is drawn by CSS, so that it is in no selection and no count of offsets. */
export function marginCitation(ref, work) {
  const place = ref.startsWith(`${work} `)
    ? ref.slice(work.length + 1).replace(/:1$/, "")
    : ref.replace(/^.*(_p?| )/, "");
  const about = { class: "margin", "data-place": place, "aria-label": `Copy ${ref}`, title: `Copy ${ref}` };
  return button(null, () => copy(ref), { ...about, tabindex: -1, lang: "en" });
}

export const textAddress = (span) => href("text", { work: span.work, span: written(span) });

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
