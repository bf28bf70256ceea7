/** A canvas that stays sharp at any size, in the colours of the theme. */

import { h } from "./dom.js";

/** `draw` gets the context, the size in CSS pixels, and a function from a CSS variable to its colour. */
export function canvas(signal, draw) {
  const element = h("canvas");
  const colours = new Map();
  const colour = (name) => {
    if (!colours.has(name)) {
      element.style.color = `var(${name})`;
      colours.set(name, getComputedStyle(element).color);
    }
    return colours.get(name);
  };
  const redraw = () => {
    const { clientWidth: width, clientHeight: height } = element;
    Object.assign(element, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const context = element.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    colours.clear();
    if (width && height) draw(context, width, height, colour);
  };
  const sizes = new ResizeObserver(redraw);
  sizes.observe(element);
  signal.addEventListener("abort", () => sizes.disconnect());
  addEventListener("themechange", redraw, { signal });
  return { element, redraw };
}
