/** Between places in the page and offsets, in an element whose text is exactly a passage. */

import { pointCount } from "./script.js";

/** The offset of a place in the element, or of its nearer end if the place is outside. */
export function offsetOf({ element, passage }, node, index) {
  const before = new Range();
  before.selectNodeContents(element);
  const side = before.comparePoint(node, index);
  if (side) return side < 0 ? passage.start : passage.end;
  before.setEnd(node, index);
  return passage.start + pointCount(before.toString());
}

/** The part of a span that lies in the element, in whole stacks. */
export function rangeOf({ element, passage }, span) {
  const { start, end } = passage.whole(span);
  const [from, to] = [start, end].map((offset) => passage.cut(passage.start, offset).length);
  const [range, nodes] = [new Range(), document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
  for (let seen = 0; seen < to && nodes.nextNode(); seen += nodes.currentNode.length) {
    const node = nodes.currentNode;
    if (seen <= from && from < seen + node.length) range.setStart(node, from - seen);
    if (to <= seen + node.length) range.setEnd(node, to - seen);
  }
  return range;
}

/** Of the stack at an offset. White space that has collapsed has no box, and gets that of a neighbour. */
export function boxOf(chunk, offset) {
  for (let reach = 0; ; reach = 2 * reach + 1) {
    const [start, end] = [
      Math.max(offset - reach, chunk.passage.start),
      Math.min(offset + reach + 1, chunk.passage.end),
    ];
    const box = rangeOf(chunk, { start, end }).getBoundingClientRect();
    if (box.height || reach > chunk.passage.points.length) return box;
  }
}

/** The first offset whose line reaches below a height in the window. */
export function offsetBelow(chunk, y) {
  let [low, high] = [chunk.passage.start, chunk.passage.end - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    const { top, height } = boxOf(chunk, middle);
    if (top + height / 2 < y) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The offset of the letter under the pointer, or null if it is beside the text. */
export function offsetUnder(chunk, { clientX: x, clientY: y }) {
  const caret = document.caretPositionFromPoint(x, y);
  if (!caret) return null;
  const after = offsetOf(chunk, caret.offsetNode, caret.offset);
  const isUnder = (offset) => {
    const { left, right } = boxOf(chunk, offset);
    return offset >= chunk.passage.start && offset < chunk.passage.end && left <= x && x <= right;
  };
  const offset = [after, after - 1].find(isUnder);
  return offset === undefined ? null : chunk.passage.stackEdge(offset, -1);
}
