/** Asking for an API key. */

import { keepKey, onKeyChange } from "./api.js";
import { checkbox, dialog, field, form, h } from "./dom.js";
import { forgetAll } from "./memory.js";

const control = document.querySelector("#key");

/** The page is loaded afresh, so that nothing which one key could see is left for the next. */
export function changeKey(key, lasting) {
  keepKey(key, lasting);
  if (!key) history.replaceState(null, "", "#/library");
  location.reload();
}

onKeyChange(() => {
  forgetAll();
  location.replace("#/library");
  location.reload();
});

/** The bar's button: to forget a key, or where the public may read, to give one. */
export function offerKey(caller) {
  control.hidden = !caller || (!caller.key && caller.scope !== "read");
  control.textContent = caller?.key ? "Forget key" : "Enter a key";
  control.onclick = () => (caller.key ? changeKey(null) : dialog("Enter an API key", keyForm()));
}

/** What stands in place of a view that needs a key. The key that was sent, if any, is forgotten, with all that it saw. */
export function demandKey() {
  const wasRefused = keepKey(null);
  if (wasRefused) addEventListener("popstate", () => location.reload());
  return h(
    "section.sheet.slim",
    {},
    h("h1", {}, "This library needs an API key"),
    wasRefused && h("p.problem", { role: "alert" }, "That key is unknown or has been revoked."),
    keyForm(),
  );
}

function keyForm() {
  const submit = (data) => changeKey(data.get("key").trim(), data.has("lasting"));
  const key = { name: "key", type: "password", required: true, autofocus: true, pattern: "\\s*[!-~]+\\s*" };
  return form(
    ".stack",
    submit,
    h("p.muted", {}, "Whoever runs the library can make you one."),
    field("API key", h("input", { ...key, title: "A key has only Latin letters, digits and signs." })),
    checkbox("Remember it on this device", { name: "lasting" }),
    h("button.primary", {}, "Continue"),
  );
}
