/** Choosing the work to set beside this one. */

import { field, form, h } from "../core/dom.js";
import { load } from "../core/notices.js";
import { counted, percent } from "../core/numbers.js";
import { change, changed } from "../core/route.js";
import { askedFilter } from "../parts/filters.js";
import { named, suggesting, workChoices } from "../parts/works.js";
import { LANGUAGES, shareWording } from "../text/script.js";

const SUGGESTED = 12;
/** The languages of the bundled encoder. */
const TRANSLATED = ["zh", "bo", "sa"];

export async function partners(page) {
  const { api, work } = page;
  const list = async (name, query) =>
    (await api.get(["works", work.id, name], { ...query, limit: SUGGESTED })).items;
  const entry = (id, facts) =>
    h("li", {}, h("a", { href: changed({ other: id }) }, named(id)), h("small.muted", {}, facts));
  const section = (title, advice, find) => {
    const content = h("div");
    load(content, async () => {
      const entries = await find();
      return entries.length ? h("ul.works", {}, entries) : h("p.muted", {}, advice);
    });
    return [h("h2", {}, title), content];
  };

  const related = async () =>
    (await list("related", askedFilter())).map((it) =>
      entry(it.work, `${counted(it.parallels, "parallel")}, over ${percent(it.share)} of this work`),
    );
  const aligned = async () =>
    (await list("alignments")).map((it) =>
      entry(
        it.works.find((id) => id !== work.id),
        counted(it.pairs, "pair of sentences", "pairs of sentences"),
      ),
    );
  const counterparts = (to) => async () =>
    (await list("counterparts", { to })).map((it) =>
      entry(it.work, `runs alongside ${percent(it.share)} of this work`),
    );
  const present = new Set((await api.all(["works"])).map((it) => it.language));
  const others = TRANSLATED.filter((it) => present.has(it) && !shareWording(it, work.language));
  page.show(
    h(
      "section.sheet",
      {},
      form(
        ".actions.choice",
        (data) => change({ other: data.get("other").trim() }),
        field(
          "Set beside any work",
          suggesting({ name: "other", required: true, placeholder: "Its id" }, workChoices),
        ),
        h("button.primary", {}, "Open"),
      ),
      section("Sharing most with it", "None. Add more works to the library.", related),
      TRANSLATED.includes(work.language) && [
        section("Aligned with it", "None yet. Open a work in another language to align the two.", aligned),
        others.map((to) =>
          section(
            `Likely counterparts in ${LANGUAGES[to]}`,
            "None was found. Name one above, if you know it.",
            counterparts(to),
          ),
        ),
      ],
    ),
  );
}
