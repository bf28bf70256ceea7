/** The library's works, for naming them and choosing among them. */

import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { label } from "../text/script.js";

const FRESH_MS = 60_000;
let known = { until: 0 };
let lists = 0;

/** A map from ids to works. Titles only adorn a page, so if they cannot be had it is empty. */
export function catalogue() {
  if (Date.now() > known.until) {
    const works = api()
      .all(["works"])
      .catch(() => ((known.until = 0), []));
    known = {
      until: Date.now() + FRESH_MS,
      works: works.then((all) => new Map(all.map((it) => [it.id, it]))),
    };
  }
  return known.works;
}

export function forgetCatalogue() {
  known = { until: 0 };
}

export const workName = (id, title) => [h("b.id", {}, label(id)), title && [" ", label(title)]];

/** The same for a work of which only the id is at hand. Its title follows. */
export function named(id) {
  const element = h("span.name", {}, workName(id));
  catalogue().then((works) => fill(element, workName(id, works.get(id)?.title)));
  return element;
}

/** An input that suggests what `choose` makes of the works: pairs of a value and a label. */
export function suggesting(attributes, choose) {
  const list = h("datalist", { id: `suggestions-${++lists}` });
  const option = ([value, words]) => h("option", { value }, words);
  const onfocus = async () => fill(list, choose([...(await catalogue()).values()]).map(option));
  return [h("input", { ...attributes, list: list.id, autocomplete: "off", onfocus }), list];
}

export const workChoices = (works) => works.map((work) => [work.id, work.title]);

const valuesOf = (detail) => (works) =>
  [...new Set(works.flatMap((work) => work[detail] ?? []))].map((it) => [it]);

export const categoryChoices = valuesOf("category");
export const authorChoices = valuesOf("author");

const PASSES = { literal: "literal parallels", semantic: "reworded parallels", layers: "layers" };

let method = null;

/** What a work has not been searched for, or null if it is complete. */
export function lacking({ language, passes, pending }) {
  const names = Object.keys(PASSES).filter(
    (it) => !passes.includes(it) && (it !== "layers" || language === "bo"),
  );
  const words = pending ? "Not readable yet" : `No ${names.map((it) => PASSES[it]).join(" or ")} yet`;
  const title =
    "Its job is running, has failed, or was not asked to find these. Add its file again to find them.";
  const element = names.length ? h("small.lacking", { title }, words) : null;
  if (names.join() !== "literal") return element;
  // A library of the paper's profile has no literal pass.
  element.hidden = true;
  method ??= api()
    .get(["method"])
    .catch(() => (method = null));
  method.then((known) => (element.hidden = known?.profile === "paper"));
  return element;
}

/** An input for an access label, which suggests those in use. */
export function accessInput(attributes) {
  const title = "A label has Latin letters, digits and the signs . _ : -, and begins with no sign.";
  const choices = (works) => valuesOf("access")([{ access: "public" }, { access: "restricted" }, ...works]);
  return suggesting({ pattern: "\\s*[A-Za-z0-9][\\w.:\\-]{0,63}\\s*", title, ...attributes }, choices);
}
