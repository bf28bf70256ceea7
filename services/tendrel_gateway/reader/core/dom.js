/** Building elements. A string only ever becomes a text node or an attribute's value, never markup. */

/** `h("a.link", { href, onclick }, "text", [children])`. What is null or false is left out. */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, children);
}

export function fill(element, ...children) {
  const content = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (child != null && child !== false) content.append(child);
  element.replaceChildren(content);
  return element;
}

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);

export const field = (label, ...controls) => h("label.field", {}, h("span", {}, label), controls);

export const checkbox = (label, attributes) =>
  h("label.check", {}, h("input", { type: "checkbox", ...attributes }), label);

/** `choices` maps each value to its label. */
export function select(choices, chosen, attributes) {
  const option = ([value, label]) => h("option", { value, selected: value === (chosen ?? "") }, label);
  return h("select", attributes, Object.entries(choices).map(option));
}

/** A form that the page handles itself. `submit` gets its FormData. */
export function form(selector, submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(new FormData(event.currentTarget));
  };
  return h(`form${selector}`, { onsubmit, autocomplete: "off" }, children);
}

/** A folding element whose content is made when it is first opened. */
export function folded(summary, makeContent, isOpen = false) {
  const details = h("details", { open: isOpen }, h("summary", {}, summary));
  details.unfold = () => {
    if (details.children.length === 1) details.append(makeContent());
    details.open = true;
  };
  details.addEventListener("toggle", () => details.open && details.unfold());
  if (isOpen) details.unfold();
  return details;
}

export function dialog(title, ...content) {
  const close = button("Close", () => element.close(), { class: "quiet" });
  const element = h(
    "dialog",
    { "aria-label": title, onclose: () => element.remove() },
    h("header", {}, h("h2", {}, title), close),
    content,
  );
  document.body.append(element);
  element.showModal();
  return element;
}
