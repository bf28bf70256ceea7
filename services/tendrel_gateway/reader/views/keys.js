/** Keys: who may use the library, and what each may see. */

import { keepKey } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { button, field, fill, h, select } from "../core/dom.js";
import { empty, load, reporting } from "../core/notices.js";
import { copyButton } from "../parts/citations.js";
import { label } from "../text/script.js";

const SCOPES = { read: "Read", write: "Read, add and change", admin: "Everything, keys too" };
const HEADS = ["Name", "May", "Sees", "Made", "State"];

const day = (time) => new Date(time).toLocaleDateString("en-GB", { dateStyle: "medium" });

export async function keys(page) {
  const { api, caller } = page;
  if (!page.isAdmin) return page.show(empty("This key may not manage keys", "That needs an admin's."));
  const [listing, made] = [h("div"), h("div", { "aria-live": "polite" })];
  const draw = () => load(listing, async () => table(await api.all(["keys"])));

  /** From its first key on, a library turns away whoever has none. So that key is an admin's, and this tab's. */
  async function create(data) {
    const until = data.get("until") && new Date(`${data.get("until")}T23:59:59`).toISOString();
    const labels = data
      .get("labels")
      .split(/[\s,，、;]+/)
      .filter(Boolean);
    const key = await api.post(["keys"], {
      name: data.get("name").trim(),
      scope: data.get("scope"),
      labels,
      expires_at: until || null,
    });
    if (!caller.key) {
      keepKey(key.secret);
      caller.key = key.id;
    }
    fill(
      made,
      h(
        "section.banner.stack",
        { "aria-label": "The new key" },
        h("p", {}, "The key for ", label(key.name), " is shown only this once. Keep it safe."),
        h("p.actions", {}, h("code.secret", {}, key.secret), copyButton(key.secret, "the key")),
      ),
    );
  }

  async function askForKey() {
    const fields = [
      !caller.key &&
        h("p", {}, "From its first key on, the library asks everyone for one. So this one is your own."),
      field("Whose it is", h("input", { name: "name", required: true, maxlength: 200 })),
      field("It may", select(caller.key ? SCOPES : { admin: SCOPES.admin }, "read", { name: "scope" })),
      field("Access labels that it sees besides public, between commas", h("input", { name: "labels" })),
      field("Valid until, or empty for ever", h("input", { name: "until", type: "date" })),
    ];
    if (await ask("Make a key", fields, "Make it", create)) await draw();
  }

  async function revoke(key) {
    const own =
      key.id === caller.key && " It is the one that you are using, so make sure that you have another.";
    const words = h("p", {}, "It is refused from now on, and cannot be brought back.", own);
    if (await ask(`Revoke the key of ${key.name}?`, words, "Revoke", () => api.delete(["keys", key.id])))
      await draw();
  }

  function row(key) {
    const hasExpired = key.expires_at && new Date(key.expires_at) < new Date();
    const ending = key.expires_at && `${hasExpired ? "Expired" : "Until"} ${day(key.expires_at)}`;
    const control = button(
      "Revoke",
      reporting(() => revoke(key)),
      { "aria-label": `Revoke ${key.name}` },
    );
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, label(key.name), key.id === caller.key && h("small.muted", {}, " (yours)")),
      h("td", {}, SCOPES[key.scope] ?? key.scope),
      h("td", {}, key.scope === "admin" ? "all" : ["public", ...key.labels].join(", ")),
      h("td", {}, day(key.created_at)),
      h(
        "td",
        {},
        key.revoked_at
          ? `Revoked ${day(key.revoked_at)}`
          : h("span.actions", {}, ending, !hasExpired && control),
      ),
    );
  }

  function table(all) {
    if (!all.length) return empty("The library has no keys", "Whoever sits at this computer may use it.");
    const heads = h(
      "tr",
      {},
      HEADS.map((words) => h("th", { scope: "col" }, words)),
    );
    return h("table.listing", {}, h("thead", {}, heads), h("tbody", {}, all.map(row)));
  }

  const header = h(
    "header.results",
    {},
    h("h1", {}, "Keys"),
    button("Make a key", reporting(askForKey), { class: "primary" }),
  );
  page.show(h("section.sheet", {}, header, made, listing));
  await draw();
}
