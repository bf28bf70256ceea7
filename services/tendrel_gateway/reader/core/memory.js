/** What a tab keeps through a reload. It may name restricted works, so it is kept for one key alone. */

const MEMORY = "tendrel-memory";

const all = () => JSON.parse(sessionStorage.getItem(MEMORY)) ?? {};

export const recall = (name) => all()[name] ?? null;

/** What the browser has no room for is forgotten, so that no older value takes its place. */
export function keep(name, value) {
  try {
    sessionStorage.setItem(MEMORY, JSON.stringify({ ...all(), [name]: value }));
  } catch {
    if (value !== null) keep(name, null);
  }
}

/** Forget all if it was kept for another key, as when this tab was away while the remembered key changed. */
export function belongTo(key) {
  if (recall("key") !== key) forgetAll();
  keep("key", key);
}

export const forgetAll = () => sessionStorage.removeItem(MEMORY);
