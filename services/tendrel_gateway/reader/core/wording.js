/** The API's messages, which speak to programs and to the command's users, in the words of the reader. */

const FIELDS = {
  access: "Access label",
  labels: "Access labels",
  expires_at: "Valid until",
  external_id: "External id",
  include: "Only these works",
  exclude: "Not these works",
  include_category: "Only these categories",
  exclude_category: "Not these categories",
  exclude_author: "Not these authors",
  q: "Query",
  text: "Query",
  to: "Language",
  ref: "Citation",
};

const REMEDIES = [
  [/Run `tendrel (reindex|verify)[^.]*\./, "An admin can repair it under “Check for damage”."],
  [
    /Verify(ing)? the library (to see what to do|shows how( to repair it)?)\./,
    "An admin can “Check for damage”.",
  ],
  [/List the works to see (their ids|theirs)\./, "The library lists its works."],
  [/[^.]*TENDREL_[^.]*\./g, " Whoever runs the library must mend its settings."],
  [/Send an API key as [^.]*\./, "Enter a key."],
  [/,? with `tendrel [^`]*`| with --[a-z-]+/g, ""],
];

const fieldName = (name) =>
  FIELDS[name] ??
  name
    .replace(/^min_/, "least ")
    .replace(/^max_/, "greatest ")
    .replaceAll("_", " ")
    .replace(/^./, (letter) => letter.toUpperCase());

export const plainly = (words) => REMEDIES.reduce((text, pair) => text.replace(...pair), words);

/** The message of one of the API's problems. */
export function explained({ detail, faults }) {
  const sentence = ({ field, detail }) =>
    `${field ? `${fieldName(field)}: ` : "It cannot be so: "}${detail.replace(/\.?$/, ".")}`;
  return faults ? faults.map(sentence).join(" ") : plainly(detail);
}
