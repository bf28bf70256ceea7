/** Buttons that save a list as a file. */

import { download } from "../core/api.js";
import { button, h } from "../core/dom.js";
import { reporting } from "../core/notices.js";

const TABLES = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines" };

/** The name of the format ends both the path and the file's name, which may have a `suffix` after it, or its own in a map. */
export function downloads(name, path, options, formats = TABLES, heading = "Export all", suffix = "") {
  const offer = ([format, words]) => {
    const save = async ({ currentTarget: control }) => {
      Object.assign(control, { disabled: true, textContent: "Exporting…" });
      const ending = typeof suffix === "string" ? suffix : (suffix[format] ?? "");
      await reporting(download)(`${name}.${format}${ending}`, [...path, format], options);
      Object.assign(control, { disabled: false, textContent: words });
    };
    return button(words, save);
  };
  return h(
    "span.actions",
    { role: "group", "aria-label": "Export" },
    h("span.muted", {}, heading),
    Object.entries(formats).map(offer),
  );
}

/** A workbook with a row for each of these ids, which can be filled in and dropped on the library. */
export const saveCatalogue = (works) => download("catalogue.xlsx", ["catalogue"], { body: { works } });
