/** For an admin: checking the library's files against their checksums, and repairing them. */

import { button, folded, h } from "../core/dom.js";
import { load } from "../core/notices.js";
import { counted } from "../core/numbers.js";
import { label } from "../text/script.js";

export function verification({ api }, onRepair) {
  const outcome = h("div", { "aria-live": "polite" });
  const run = (repair) =>
    load(
      outcome,
      async () => {
        const { items } = await api.post(["verify"], { repair });
        if (repair) onRepair();
        return faults(items, !repair && (() => run(true)));
      },
      repair ? "Repairing…" : "Reading every file. A large library takes minutes…",
    );
  const words = "Compare every stored file with its checksum. This changes nothing.";
  return folded("Check for damage", () =>
    h(
      "section.report",
      { "aria-label": "Damage" },
      h(
        "p.actions",
        {},
        button("Verify", () => run(false)),
        h("span.muted", {}, words),
      ),
      outcome,
    ),
  );
}

function faults(found, repair) {
  if (!found.length) return h("p", {}, "No damage was found.");
  const left = found.filter((it) => !it.repaired).length;
  const entry = ({ work, file, problem, remedy, repaired }) =>
    h(
      "li",
      { "data-outcome": repaired ? "repaired" : "damaged" },
      h("b", {}, label(work ?? "The library")),
      h("span.outcome", {}, repaired ? "repaired" : "damaged"),
      h("span.muted", {}, h("code", {}, file), ` ${problem.replace(/\.?$/, ".")} ${remedy ?? ""}`),
    );
  return [
    h(
      "p.actions",
      {},
      h(
        "b",
        {},
        `${counted(found.length, "fault")} found${repair ? "" : `, ${found.length - left} repaired`}.`,
      ),
      repair && button("Repair", repair, { class: "primary" }),
    ),
    h("ul.outcomes", {}, found.map(entry)),
  ];
}
