/** Loading, empty and error states, and passing messages. */

import { button, fill, h } from "./dom.js";
import { keepFocus } from "./focus.js";

const TOAST_MS = 4000;
const ERROR_TOAST_MS = 9000;
let toastTimer;

export const loading = (words = "Loading…") => h("p.notice.loading", { role: "status" }, words);

export const empty = (title, ...advice) => h("div.notice", {}, h("h2", {}, title), h("p", {}, advice));

export function problem(error, retry, offersLibrary = false) {
  if (error.status === undefined) reportError(error);
  const isPassing = !(error.status >= 400 && error.status < 500) || error.status === 429;
  return h(
    "div.notice.problem",
    { role: "alert" },
    h("p", {}, error.message),
    h(
      "p.actions",
      {},
      isPassing && retry && button("Try again", retry),
      error.status === 409 && button("Reload", () => location.reload()),
      error.status === 401 && button("Enter a key", () => location.reload()),
      offersLibrary && h("a.button", { href: "#/library" }, "Go to the library"),
    ),
  );
}

export const isAbort = (error) => error.name === "AbortError";

/** Fill an element with what `make` comes to, or with its error. A later call for the element wins. */
export async function load(element, make, words) {
  const waiting = loading(words);
  keepFocus(element);
  fill(element, waiting);
  try {
    const content = await make();
    if (waiting.parentNode) fill(element, content);
  } catch (error) {
    const retry = () => load(element, make, words);
    if (waiting.parentNode && !isAbort(error)) fill(element, problem(error, retry));
  }
}

export function toast(words, isError = false) {
  const element = document.querySelector("#toast");
  element.classList.toggle("failed", isError);
  element.textContent = words;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), isError ? ERROR_TOAST_MS : TOAST_MS);
}

/** The warnings of this view's answers. One that has been dismissed does not come back with each request. */
const warned = new Set();

/** Say what an answer has left out, until that is dismissed or the view is left. */
export function warn(words) {
  if (warned.has(words)) return;
  warned.add(words);
  const dismiss = button("Dismiss", () => notice.remove(), { class: "quiet" });
  const notice = h("p", {}, h("span", {}, words), dismiss);
  document.querySelector("#warnings").append(notice);
}

export function clearWarnings() {
  warned.clear();
  fill(document.querySelector("#warnings"));
}

/** For an action that has no place of its own to show an error in. */
export function reporting(action) {
  return async (...given) => {
    try {
      await action(...given);
    } catch (error) {
      if (isAbort(error)) return;
      if (error.status === undefined) reportError(error);
      toast(error.message, true);
    }
  };
}
