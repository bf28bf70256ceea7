/** Changing works: their details and access label, their text, and whether the library has them. */

import { ask } from "../core/dialogs.js";
import { checkbox, field, h } from "../core/dom.js";
import { isAbort } from "../core/notices.js";
import { counted } from "../core/numbers.js";
import { accessInput, authorChoices, categoryChoices, suggesting } from "./works.js";

const DETAILS = { title: "Title", author: "Author or translator", date: "Date", category: "Category" };
const CHOICES = { author: authorChoices, category: categoryChoices };
const NAMED = 5;

const named = (works) => (works.length === 1 ? works[0].id : counted(works.length, "work"));

/** Do it for each work. If any fails, the error names them, and a second try is for those alone. */
function forEach(works, act) {
  let left = works;
  return async (data) => {
    const failures = new Map();
    for (const work of left)
      await act(work, data).catch((error) => {
        if (isAbort(error)) throw error;
        failures.set(work, `${work.id}: ${error.message}`);
      });
    left = [...failures.keys()];
    if (!left.length) return;
    const done = works.length > 1 ? `Done for ${works.length - left.length} of ${works.length}. ` : "";
    const more = left.length > NAMED ? ` And ${left.length - NAMED} more.` : "";
    throw new Error(done + [...failures.values()].slice(0, NAMED).join(" ") + more);
  };
}

/** Only the fields that are typed in change, so that each work keeps what the others do not share. */
export function editDetails(api, works) {
  const touched = new Set();
  const about = (name) => {
    const isShared = works.every((work) => work[name] === works[0][name]);
    const shown = isShared ? { value: works[0][name] } : { placeholder: "They differ, and stay so" };
    return { name, ...shown, oninput: () => touched.add(name) };
  };
  const input = (name) => (CHOICES[name] ? suggesting(about(name), CHOICES[name]) : h("input", about(name)));
  const fields = [
    Object.entries(DETAILS).map(([name, words]) => field(words, input(name))),
    field("Access label", accessInput(about("access"))),
    h("p.muted", {}, "Everyone may read a work labelled public. Any other label needs a key that has it."),
  ];
  const save = (work, data) => {
    const changes = Object.fromEntries([...touched].map((name) => [name, data.get(name).trim() || null]));
    if (changes.access === null) return Promise.reject(new Error("Give a label, or the word public."));
    return api.patch(["works", work.id], changes);
  };
  return ask(`Details of ${named(works)}`, fields, "Save", forEach(works, save));
}

export function removeWorks(api, works) {
  const content = [
    h(
      "p",
      {},
      "Texts, parallels and alignments are deleted for good. Keep the files if you may want them back.",
    ),
    checkbox("Also delete the corrections of the layers", { name: "purge" }),
  ];
  const remove = (work, data) => api.delete(["works", work.id], { purge: data.has("purge") });
  return ask(`Remove ${named(works)}?`, content, "Remove", forEach(works, remove));
}

export function revertWorks(api, works) {
  const words = h(
    "p",
    {},
    "The text from before the last replacement comes back. Reverting again undoes that.",
  );
  const revert = (work) => api.post(["works", work.id, "revert"]);
  return ask(`Revert ${named(works)}?`, words, "Revert", forEach(works, revert));
}
