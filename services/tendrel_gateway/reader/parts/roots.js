/** The works that a commentary explains, and an editor's word on that. */

import { ask } from "../core/dialogs.js";
import { button, field, h, select } from "../core/dom.js";
import { counted, percent } from "../core/numbers.js";
import { href } from "../core/route.js";
import { suggesting, workChoices, workName } from "./works.js";

const CHOICES = { named: "These works", none: "It has none", evidence: "Let the evidence decide" };

/** `onChange` is called once an editor has decided. */
export async function rootTexts({ api, work, mayWrite }, onChange) {
  const path = ["works", work.id, "roots"];
  const { named, roots } = await api.get(path);
  if (!roots.length && !mayWrite) return null;
  const root = (it) =>
    h(
      "li",
      {},
      h("a", { href: href("layers", { work: it.work }) }, workName(it.work, it.title)),
      h("small.muted", {}, `${counted(it.passages, "passage")}, which cover ${percent(it.share)} of it`),
    );
  const save = (data) => {
    const ids = data.getAll("root").flatMap((it) => it.trim() || []);
    if (data.get("choice") === "named" && !ids.length) throw new Error(`Name a work, or choose “${CHOICES.none}”.`);
    return api.put(path, { roots: { named: ids, none: [], evidence: null }[data.get("choice")] });
  };
  const input = (value) => field("Work", suggesting({ name: "root", value }, workChoices));
  const decide = async () => {
    const content = [
      field("Its root text", select(CHOICES, "named", { name: "choice" })),
      [...roots.map((it) => it.work), ""].map(input),
      h("p.muted", {}, "What the book has of these works is then root text, and any other borrowing a quotation."),
    ];
    if (await ask("Name the root text", content, "Save", save)) onChange();
  };
  const state = named ? "An editor has decided this." : roots.length ? "This rests on evidence." : "None is known.";
  return h(
    "section.stack.roots",
    {},
    h("header", {}, h("h2", {}, "Root text"), mayWrite && button("Name…", decide, { class: "quiet" })),
    roots.length > 0 && h("ul.works", {}, roots.map(root)),
    h("p.muted", {}, named && !roots.length ? "An editor has said that it has none." : state),
  );
}
