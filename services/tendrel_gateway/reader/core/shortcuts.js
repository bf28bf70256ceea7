/** Keyboard shortcuts, and the list of those that hold now. */

import { dialog, h } from "./dom.js";

const NAMES = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };
const FIELDS = "input:not([type=checkbox]), textarea, select";
const groups = new Set();

/** `bindings` are `[keys between spaces, what they do, handler]`. They hold until `signal` aborts. */
export function onKeys(signal, bindings) {
  if (signal?.aborted) return;
  groups.add(bindings);
  signal?.addEventListener("abort", () => groups.delete(bindings));
}

export function offerShortcuts(control) {
  const row = ([keys, words]) => [
    h(
      "dt",
      {},
      keys.split(" ").map((key) =>
        h(
          "kbd",
          {},
          key.replace(/\w+$/, (name) => NAMES[name] ?? name),
        ),
      ),
    ),
    h("dd", {}, words),
  ];
  control.onclick = () => dialog("Shortcuts", h("dl.shortcuts", {}, [...groups].reverse().flat().map(row)));
  onKeys(undefined, [["?", "This list", control.onclick]]);
}

addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (document.querySelector("dialog[open], :popover-open")) return;
  if (key === "Escape" && target.closest(FIELDS) && !event.isComposing)
    return (document.querySelector("main .text") ?? document.querySelector("main")).focus();
  const isTheirs = target.closest(FIELDS) || (key === "Enter" && target.closest("a, button, summary"));
  if (isTheirs || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const pressed = event.shiftKey && key.length > 1 ? `Shift+${key}` : key;
  const binding = [...groups].flat().findLast(([keys]) => keys.split(" ").includes(pressed));
  if (binding) {
    event.preventDefault();
    binding[2](event);
  }
});
