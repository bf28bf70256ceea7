/** The bar's part about the work in hand: its name, and its views. */

import { fill, h } from "../core/dom.js";
import { href, route } from "../core/route.js";
import { currentFilter } from "./filters.js";
import { workName } from "./works.js";

const TABS = {
  text: "Text",
  layers: "Layers",
  compare: "Side by side",
  table: "Table",
  overview: "Overview",
};
const PAGES = { search: "Search", distinctive: "Distinctive wordings" };

export function showHeading(work) {
  const { view } = route();
  for (const link of document.querySelectorAll("#bar > nav a"))
    link.ariaCurrent = link.hash === href(view) ? "page" : null;
  const name = work ? `${work.id} ${work.title ?? ""} · ${TABS[view]}` : (PAGES[view] ?? "Library");
  document.title = `${name} · Tendrel`;
  const tab = ([to, words]) => {
    // The filter and the place go along, and the place changes as the reader scrolls.
    const address = () =>
      href(to, {
        work: work.id,
        ...currentFilter(),
        at: route().offset("at") ?? route().span("span")?.start,
      });
    const renew = (event) => (event.currentTarget.href = address());
    const handlers = { onclick: renew, onpointerdown: renew };
    return h("a", { href: address(), "aria-current": to === view && "page", ...handlers }, words);
  };
  const tabs = Object.entries(TABS).filter(([to]) => to !== "layers" || work?.language === "bo");
  fill(
    document.querySelector("#work"),
    work && [
      h("h1", { title: work.title }, workName(work.id, work.title)),
      h("nav", { "aria-label": "Views" }, tabs.map(tab)),
    ],
  );
}
