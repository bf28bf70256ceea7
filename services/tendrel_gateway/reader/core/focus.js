/** Keeping the keyboard's place when a control is drawn again. */

const PATIENCE_MS = 30_000;
const CONTROLS = "select, button, a[name]";

const nameOf = (it) => `${it.tagName} ${it.getAttribute("name") ?? it.ariaLabel ?? it.textContent}`;

/** Call it before `within` is filled anew. The focus then goes to the control of the same name. */
export function keepFocus(within) {
  const { activeElement: held } = document;
  if (!within.contains(held) || !held.matches(CONTROLS)) return;
  const name = nameOf(held);
  const changes = new MutationObserver(() => {
    const twin = [...within.querySelectorAll(CONTROLS)].find((it) => nameOf(it) === name);
    if (!twin || twin === held) return;
    changes.disconnect();
    if (document.activeElement.matches("body, main")) twin.focus({ preventScroll: true });
  });
  changes.observe(within, { childList: true, subtree: true });
  setTimeout(() => changes.disconnect(), PATIENCE_MS);
}
