/** Asking for an API key. */

import { keepKey } from "./api.js";
import { checkbox, dialog, field, form, h } from "./dom.js";

const control = document.querySelector("#key");

/** The bar's button: to forget a key, or where the public may read, to give one. */
export function offerKey(caller, reopen) {
  control.hidden = !caller || (!caller.key && caller.scope !== "read");
  control.textContent = caller?.key ? "Forget key" : "Enter a key";
  control.onclick = () => {
    if (caller.key) {
      keepKey(null);
      return reopen();
    }
    const asking = dialog(
      "Enter an API key",
      keyForm(() => {
        asking.close();
        reopen();
      }),
    );
  };
}

/** What stands in place of a view that needs a key. The key that was sent, if any, is forgotten. */
export function demandKey(reopen) {
  const wasRefused = keepKey(null);
  return h(
    "section.sheet.slim",
    {},
    h("h1", {}, "This library needs an API key"),
    wasRefused && h("p.problem", { role: "alert" }, "That key is unknown or has been revoked."),
    keyForm(reopen),
  );
}

function keyForm(done) {
  const submit = (data) => {
    keepKey(data.get("key").trim(), data.has("lasting"));
    done();
  };
  const key = { name: "key", type: "password", required: true, autofocus: true, pattern: "\\s*[!-~]+\\s*" };
  return form(
    ".stack",
    submit,
    h(
      "p.muted",
      {},
      "Whoever runs the library makes one with ",
      h("code", {}, "tendrel keys create NAME"),
      ".",
    ),
    field("API key", h("input", { ...key, title: "A key has only Latin letters, digits and signs." })),
    checkbox("Remember it on this device", { name: "lasting" }),
    h("button.primary", {}, "Continue"),
  );
}
