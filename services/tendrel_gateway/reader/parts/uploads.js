/** Adding files and folders to the library, by dropping or choosing them. */

import { button, checkbox, field, h, select } from "../core/dom.js";
import { load } from "../core/notices.js";
import { uploadReport } from "./submissions.js";

const ENCODINGS = { "": "UTF-8", big5: "Big5", gb18030: "GB18030", "utf-16": "UTF-16" };
const PASSES = { "": "Everything", literal: "Literal parallels only (fastest)" };

export function uploader({ api, signal }, jobs) {
  const outcome = h("div", { "aria-live": "polite" });
  const encoding = select(ENCODINGS, "", { name: "encoding" });
  const passes = select(PASSES, "", { name: "passes" });
  const checking = checkbox("Check first");
  const keeping = checkbox("Do not replace any text");

  /** `finding` comes to pairs of a file and its path. */
  const send = (finding, isCheck = checking.control.checked) =>
    load(outcome, async () => submit(await finding, isCheck), "Reading the files…");
  async function submit(files, isCheck) {
    if (!files.length) return h("p.problem", { role: "alert" }, "There are no files there.");
    const body = new FormData();
    for (const [file, path] of files) body.append("file", file, path);
    for (const { name, value } of [encoding, passes]) if (value) body.append(name, value);
    body.append("dry_run", isCheck);
    body.append("replace", !keeping.control.checked);
    const report = await api.post(["uploads"], body);
    jobs.watch(report.items.flatMap((it) => it.job ?? []));
    return uploadReport(report, {
      proceed: isCheck && (() => send(files, false)),
      revert: async (work) => jobs.watch([await api.post(["works", work, "revert"])]),
    });
  }

  const onchange = () => {
    if (picker.files.length) send([...picker.files].map((file) => [file, file.name]));
    picker.value = "";
  };
  const picker = h("input", { type: "file", multiple: true, hidden: true, onchange });
  const zone = h(
    "div.dropzone",
    {},
    h(
      "p",
      {},
      h("b", {}, "Drop texts, folders or archives here"),
      h("small.muted", {}, "Plain text, CBETA, Derge, OpenPecha, Wylie, Word or a catalogue"),
    ),
    field("Encoding", encoding),
    field("Find", passes),
    h("div.choices", {}, checking, keeping),
    button("Choose files", () => picker.click(), { class: "primary" }),
    picker,
  );
  const dragging = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") send(dropped(event.dataTransfer));
  };
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, dragging, { signal });
  return [zone, outcome];
}

/** A drop's items can be read only during its event, so all are taken before anything is awaited. */
async function dropped({ items }) {
  const taken = [...items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = taken.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [[file, file.name]]));
  return (await Promise.all(found)).flat();
}

async function filesIn(entry) {
  // What is hidden, such as a checkout's history, is sent as an empty file, so that the answer names it.
  if (entry.name.startsWith(".")) return [[new Blob(), entry.fullPath.slice(1)]];
  if (entry.isFile) return [[await new Promise((...ends) => entry.file(...ends)), entry.fullPath.slice(1)]];
  const [reader, files] = [entry.createReader(), []];
  const read = () => new Promise((...ends) => reader.readEntries(...ends));
  for (let entries = await read(); entries.length; entries = await read()) {
    files.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
  return files;
}
