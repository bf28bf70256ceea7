/** The bar's part about the work in hand: its name, and its views. */

import { fill, h } from "../core/dom.js";
import { href, route } from "../core/route.js";
import { filterFor } from "./filters.js";
import { lacking, workName } from "./works.js";

const TABS = {
  text: "Text",
  layers: "Layers",
  compare: "Side by side",
  table: "Table",
  cited: "Cited",
  overview: "Overview",
};

const siteLinks = () => [...document.querySelectorAll("#bar > nav a")];

/** The bar offers only the views that the caller's key may use. */
export function offerViews({ mayWrite, isAdmin }) {
  const allowed = { [href("manage")]: mayWrite, [href("keys")]: isAdmin };
  for (const link of siteLinks()) link.hidden = allowed[link.hash] === false;
}

/** A link to a view of a work, which takes the filter along, and the place that `at()` gives when it is used. */
function liveLink(view, work, at, attributes, content) {
  const address = () => href(view, { work: work.id, ...filterFor(work.id), at: at() });
  const renew = (event) => (event.currentTarget.href = address());
  return h("a", { href: address(), onclick: renew, onpointerdown: renew, ...attributes }, content);
}

export const workLink = (work, at) => liveLink("text", work, at, {}, workName(work.id, work.title));

export function showHeading(work) {
  const { view } = route();
  for (const link of siteLinks()) link.ariaCurrent = link.hash === href(view) ? "page" : null;
  const site = siteLinks().find((link) => link.ariaCurrent)?.textContent ?? "Library";
  // A page's title stays in the browser's history, after the key has gone.
  const name = work?.access === "public" ? `${work.id} ${work.title ?? ""} · ` : "";
  document.title = `${work ? name + TABS[view] : site} · Tendrel`;
  const at = () => route().offset("at") ?? route().span("span")?.start;
  const tab = ([to, words]) => liveLink(to, work, at, { "aria-current": to === view && "page" }, words);
  fill(
    document.querySelector("#work"),
    work && [
      h("h1", { title: work.title }, workName(work.id, work.title)),
      lacking(work),
      h("nav", { "aria-label": "Views" }, Object.entries(TABS).map(tab)),
    ],
  );
}
