/** The reader: shows the view that the URL names. */

import { demandKey, offerKey } from "./core/access.js";
import { api, failure } from "./core/api.js";
import { fill } from "./core/dom.js";
import { keepFocus } from "./core/focus.js";
import { belongTo } from "./core/memory.js";
import { clearWarnings, loading, problem } from "./core/notices.js";
import { go, onRoute, route } from "./core/route.js";
import { offerShortcuts, onKeys } from "./core/shortcuts.js";
import { offerThemes } from "./core/theme.js";
import { offerViews, showHeading } from "./parts/heading.js";
import { offerScripts, offerWylie } from "./text/romanising.js";
// The other views are fetched when first shown. This one brings the modules that most of them share.
import "./views/text.js";

const WORK_VIEWS = new Set(["text", "compare", "table", "layers", "cited", "overview"]);
const VIEWS = new Set(["library", "search", "glossary", "trace", "collate", "network", "distinctive", "manage", "keys", ...WORK_VIEWS]);
const main = document.querySelector("main");

let shown = null;

/** What a view is given. Its `signal` aborts when the reader leaves it. */
class Page {
  work = null;
  caller = null;
  mayWrite = false;
  isAdmin = false;
  #leaving = new AbortController();
  signal = this.#leaving.signal;
  api = api(this.signal, () => this.work);
  #route = route();
  #followed = [];
  #onChange = null;

  show(...content) {
    this.signal.throwIfAborted();
    fill(main, content);
  }

  /** Stay up when only these parameters change. `onChange` is called now, and then after each change. */
  follow(names, onChange) {
    this.#followed = names;
    this.#onChange = onChange;
    onChange();
  }

  /** Says whether the view could take the new route as it stands. */
  adapt(next) {
    if (!this.#onChange || !next.equals(this.#route, this.#followed)) return false;
    this.#onChange();
    return true;
  }

  leave() {
    this.#leaving.abort();
  }
}

/** A browser remembers a module that it could not fetch, so only a reload tries again. */
async function fetchView(name) {
  const module = await import(`./views/${name}.js`).catch(() => {
    throw failure(404, "This view could not be fetched. Check that the server runs, and reload the page.");
  });
  return module[name];
}

async function open() {
  shown?.leave();
  clearWarnings();
  keepFocus(main);
  document.querySelector("dialog[open]")?.close();
  const page = (shown = new Page());
  const { view } = route();
  try {
    page.show(loading());
    if (!VIEWS.has(view)) throw failure(404, `The reader has no view “${view}”. Go to the library.`);
    const id = WORK_VIEWS.has(view) ? route().get("work") : undefined;
    if (id === null) throw failure(404, "This address names no work. Choose one in the library.");
    const asked = [page.api.get(["caller"]), id && page.api.get(["works", id]), fetchView(view)];
    const [caller, work, show] = await Promise.all(asked);
    page.signal.throwIfAborted();
    Object.assign(page, {
      work,
      caller,
      mayWrite: caller.scope !== "read",
      isAdmin: caller.scope === "admin",
    });
    belongTo(caller.key);
    showHeading(work);
    offerKey(caller);
    offerViews(page);
    await show(page);
    if (document.activeElement === document.body) main.focus({ preventScroll: true });
  } catch (error) {
    if (page.signal.aborted) return;
    if (!page.work) showHeading(null);
    if (error.status === 401) {
      offerKey(null);
      offerViews(page);
    }
    page.show(error.status === 401 ? demandKey() : problem(error, open, true));
    main.querySelector("input")?.focus();
  }
}

offerThemes(document.querySelector("#theme"));
offerWylie(document.querySelector("#wylie"), open);
offerScripts(document.querySelector("#script"), open);
offerShortcuts(document.querySelector("#help"));
onKeys(undefined, [
  ["/", "Search", () => (route().view === "search" ? main.querySelector("textarea")?.focus() : go("search"))],
]);
onRoute((next) => shown.adapt(next) || open());
open();
