/** Tibetan in Wylie, if the reader has chosen that. The gateway spells each syllable once. */

import { api } from "../core/api.js";
import { h } from "../core/dom.js";

const CHOICE = "tendrel-wylie";
/** A syllable with its tsheg, or any other sign of the script. */
const PIECES = /[\u0f00\u0f20-\u0f33\u0f35\u0f37\u0f39\u0f40-\u0fbc]+[་༌]?|[\u0f00-\u0fff]/gu;
const BATCH = 5000;

const spellings = new Map();
let batch = null;

export const isRomanised = () => localStorage.getItem(CHOICE) !== null;

export function offerWylie(control, reopen) {
  control.ariaPressed = isRomanised();
  control.onclick = () => {
    if (isRomanised()) localStorage.removeItem(CHOICE);
    else localStorage.setItem(CHOICE, "on");
    control.ariaPressed = isRomanised();
    reopen();
  };
}

/** Fetch the spellings that a text needs. Texts that are asked for together share their requests. */
export function learn(text) {
  const unknown = (text.match(PIECES) ?? []).filter((it) => !spellings.has(it));
  if (!unknown.length) return null;
  batch ??= { pieces: new Set(), done: Promise.resolve().then(spellBatch) };
  for (const piece of unknown) batch.pieces.add(piece);
  return batch.done;
}

async function spellBatch() {
  const pieces = [...batch.pieces];
  batch = null;
  while (pieces.length) {
    const asked = pieces.splice(0, BATCH);
    const { texts } = await api().post(["romanisations"], { texts: asked });
    asked.forEach((piece, place) => spellings.set(piece, texts[place]));
  }
}

function textNodes(element) {
  const [nodes, walker] = [[], document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/** Put Wylie in place of an element's Tibetan. */
export async function respell(element) {
  await Promise.all(textNodes(element).map((node) => learn(node.data)));
  for (const node of textNodes(element))
    node.data = node.data.replace(PIECES, (it) => spellings.get(it) ?? it);
  for (const part of [element, ...element.querySelectorAll("[lang]")])
    if (part.lang === "bo") part.lang = "bo-Latn";
}

/** Set Wylie under each syllable that has been learnt. The text stays as it is, and so do its offsets. */
export function gloss(element) {
  for (const node of textNodes(element)) {
    const parts = node.data.split(new RegExp(`(${PIECES.source})`, "u"));
    const glossed = (part, place) =>
      place % 2 ? h("span.glossed", { "data-gloss": spellings.get(part) }, part) : part;
    if (parts.length > 1) node.replaceWith(...parts.map(glossed).filter(Boolean));
  }
}
