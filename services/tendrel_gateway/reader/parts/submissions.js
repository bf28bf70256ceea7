/** What became of an upload: each work, and each file or catalogue row that was not used. */

import { button, fill, folded, h } from "../core/dom.js";
import { reporting } from "../core/notices.js";
import { counted, figure } from "../core/numbers.js";
import { plainly } from "../core/wording.js";
import { saveCatalogue } from "./downloads.js";
import { label } from "../text/script.js";

/** A list shows so many entries, and as many again for each click. */
const STEP = 50;
/** A list of no more than this is unfolded. */
const FEW = 10;
/** What most needs a look comes first. */
const OUTCOMES = ["replaced", "new", "described", "unchanged"];

const outcomeOf = ({ effect }) => effect?.outcome ?? "described";
const restricts = ({ access }) => Boolean(access) && access !== "public";

/** After a check, `proceed` sends the same files in earnest and `attach` adds one. Else `revert` takes an id. */
export function uploadReport(
  { items, passed_over, unmatched_rows, notes },
  { proceed, attach, revert, dismiss },
) {
  const refusals = items.filter((it) => it.problem);
  const byOutcome = Map.groupBy(
    items.filter((it) => !it.problem),
    outcomeOf,
  );
  const taken = OUTCOMES.flatMap((outcome) => byOutcome.get(outcome) ?? []);
  const counts = OUTCOMES.filter((it) => byOutcome.has(it)).map(
    (it) => `${figure(byOutcome.get(it).length)} ${it}`,
  );
  const accepted = `${counted(taken.length, "work")} ${proceed ? "would be accepted" : "accepted"}`;
  const refusal = ({ work, problem }) =>
    h("li.problem", { role: "alert" }, h("b", {}, label(work)), `: ${plainly(problem.detail)}`);
  const unmatched = ({ work, file, line, access }) =>
    h("li", {}, h("b", {}, label(work)), ` ${file}, line ${line}`, access && ` (${access})`);
  const lost = unmatched_rows.filter(restricts).length;
  return h(
    "section.report",
    { "aria-label": "Upload" },
    h(
      "p.actions",
      {},
      h("b", {}, [accepted, counts.join(", ")].filter(Boolean).join(": "), "."),
      proceed && "So far, nothing has changed.",
      proceed && taken.length > 0 && button("Add them now", proceed, { class: "primary" }),
      button(proceed ? "Cancel" : "Dismiss", dismiss, { class: "quiet" }),
    ),
    proceed && byOutcome.has("new") && catalogueOffer(taken, attach),
    stepwise("ul.stack", refusals, refusal),
    stepwise("ul.outcomes", taken, (it) => row(it, revert)),
    stepwise("ul.stack.muted", notes, (note) => h("li", {}, label(plainly(note)))),
    lost > 0 && h("p.problem", {}, `${counted(lost, "restriction")} could not be applied to any work.`),
    group(
      counted(unmatched_rows.length, "catalogue row matches", "catalogue rows match") + " no work",
      unmatched_rows,
      unmatched,
    ),
    [...Map.groupBy(passed_over, (it) => it.reason)].map(([reason, files]) =>
      group(`${figure(files.length)} passed over as ${reason}`, files, ({ file }) =>
        h("li", {}, label(file)),
      ),
    ),
  );
}

function catalogueOffer(submissions, attach) {
  return h(
    "p.actions",
    {},
    h("span.muted", {}, "For titles, authors, dates and labels:"),
    button(
      "Get a catalogue to fill in",
      reporting(() => saveCatalogue(submissions.map((it) => it.work))),
    ),
    button("Attach a catalogue", attach),
  );
}

function row(submission, revert) {
  const { work, effect, access, opening, isReverted } = submission;
  const outcome = outcomeOf(submission);
  const sizes = [effect?.previous_characters, effect?.characters].filter((size) => size != null).map(figure);
  const kept = effect?.kept_details.join(", ");
  const facts = [
    effect && `${sizes.join(" → ")} characters`,
    restricts(submission) && `access: ${access}`,
    effect?.repaired && "mends a damaged text",
    kept && `keeps its corrected ${kept}`,
  ];
  // A second revert would bring the upload back, so the button serves once.
  const undo = reporting(async ({ currentTarget: control }) => {
    control.disabled = true;
    await revert(work).finally(() => (control.disabled = false));
  });
  return h(
    "li",
    { "data-outcome": outcome },
    h("b", {}, label(work)),
    h("span.outcome", {}, isReverted ? "reverted" : outcome),
    h("span.muted", {}, isReverted ? `back to ${sizes[0]} characters` : facts.filter(Boolean).join(" · ")),
    opening && h("span.opening", { title: "How its text begins" }, label(opening)),
    revert && outcome === "replaced" && !isReverted && button("Revert", undo),
  );
}

function group(title, entries, draw) {
  return entries.length > 0 && folded(title, () => stepwise("ul", entries, draw), entries.length <= FEW);
}

export function stepwise(selector, entries, draw) {
  if (!entries.length) return null;
  const list = h(selector);
  const extend = () => {
    list.append(...entries.slice(list.children.length, list.children.length + STEP).map(draw));
    const left = entries.length - list.children.length;
    fill(more, `Show more (${figure(left)} left)`).hidden = !left;
  };
  const more = button("", extend, { class: "quiet" });
  extend();
  return h("div", {}, list, more);
}
