/** Dialogs that do something, and stay open with its error if it fails. */

import { button, dialog, fill, form, h } from "./dom.js";
import { isAbort } from "./notices.js";

/** `act` gets the form's data. Resolves to true once it has succeeded, and to false if the dialog is closed. */
export function ask(title, content, words, act) {
  return new Promise((resolve) => {
    const fault = h("p.problem", { role: "alert" });
    const proceed = h("button.primary", {}, words);
    const submit = async (data) => {
      proceed.disabled = true;
      try {
        await act(data);
        resolve(true);
        element.close();
      } catch (error) {
        if (!isAbort(error)) fill(fault, error.message);
      }
      proceed.disabled = false;
    };
    const actions = h(
      "p.actions",
      {},
      proceed,
      button("Cancel", () => element.close()),
    );
    const element = dialog(title, form(".stack", submit, content, fault, actions));
    element.querySelector("form :is(input, select, button:not(.primary))").focus();
    element.addEventListener("close", () => resolve(false));
  });
}
