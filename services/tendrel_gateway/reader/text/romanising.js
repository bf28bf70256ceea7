/** Tibetan in Wylie, and Sanskrit or Pāli in the other script, if the reader has chosen that.
 * The gateway spells each syllable or word once. */

import { api } from "../core/api.js";
import { h } from "../core/dom.js";
import { isIndic } from "./script.js";

const CHOICE = "tendrel-wylie";
const SCRIPT = "tendrel-script";
/** For each choice, the pieces that are spelt. */
const PIECES = {
  // A syllable with its tsheg, or any other sign of the script.
  wylie: /[\u0f00\u0f20-\u0f33\u0f35\u0f37\u0f39\u0f40-\u0fbc]+[་༌]?|[\u0f00-\u0fff]/gu,
  latin: /[\u0900-\u097f]+/gu,
  devanagari: /(?:(?<=[eo] ?)['’])?\p{Script=Latin}[\p{Script=Latin}\u0300-\u036f\d_]*/gu,
};
const BATCH = 2000;

const spellings = new Map();
const batches = new Map();

const isRomanised = () => localStorage.getItem(CHOICE) !== null;

const choiceFor = (language) => (isIndic(language) ? localStorage.getItem(SCRIPT) : isRomanised() && "wylie");

export const isRespelt = (language) => Object.hasOwn(PIECES, choiceFor(language));

export function offerScripts(control, reopen) {
  control.value = localStorage.getItem(SCRIPT) ?? "";
  control.onchange = () => {
    localStorage.setItem(SCRIPT, control.value);
    reopen();
  };
}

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
export function learn(text, language) {
  const choice = choiceFor(language);
  const unknown = (text.match(PIECES[choice]) ?? []).filter((it) => !spellings.has(it));
  if (!unknown.length) return null;
  if (!batches.has(choice))
    batches.set(choice, { pieces: new Set(), done: Promise.resolve(choice).then(spellBatch) });
  const batch = batches.get(choice);
  for (const piece of unknown) batch.pieces.add(piece);
  return batch.done;
}

async function spellBatch(choice) {
  const pieces = [...batches.get(choice).pieces];
  const direction = choice === "devanagari" ? { into_script: "sa" } : {};
  batches.delete(choice);
  while (pieces.length) {
    const asked = pieces.splice(0, BATCH);
    const { texts } = await api().post(["romanisations"], { texts: asked, ...direction });
    asked.forEach((piece, place) => spellings.set(piece, texts[place]));
  }
}

function textNodes(element) {
  const [nodes, walker] = [[], document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  return nodes;
}

/** Put the chosen script in place of an element's own. */
export async function respell(element, language) {
  const pieces = PIECES[choiceFor(language)];
  await Promise.all(textNodes(element).map((node) => learn(node.data, language)));
  for (const node of textNodes(element))
    node.data = node.data.replace(pieces, (it) => spellings.get(it) ?? it);
  for (const part of [element, ...element.querySelectorAll("[lang]")])
    if (part.lang === "bo" && !isIndic(language)) part.lang = "bo-Latn";
}

/** Set its spelling under each piece that has been learnt. The text and its offsets stay as they are. */
export function gloss(element, language) {
  for (const node of textNodes(element)) {
    const parts = node.data.split(new RegExp(`(${PIECES[choiceFor(language)].source})`, "u"));
    const glossed = (part, place) =>
      place % 2 && spellings.get(part) !== part ? h("span.glossed", { "data-gloss": spellings.get(part) }, part) : part;
    if (parts.length > 1) node.replaceWith(...parts.map(glossed).filter(Boolean));
  }
}
