/** Adding files and folders to the library, by dropping or choosing them. It first shows what they would do. */

import { button, checkbox, field, fill, h, select } from "../core/dom.js";
import { loading, reporting } from "../core/notices.js";
import { change, route } from "../core/route.js";
import { isIndic, label, SCHEMES } from "../text/script.js";
import { delivery } from "./delivery.js";
import { uploadReport } from "./submissions.js";
import { accessInput } from "./works.js";

const ENCODINGS = { "": "UTF-8", big5: "Big5", gb18030: "GB18030", "utf-16": "UTF-16" };
const LATIN = { "": "As the files say", sa: "Sanskrit", pi: "Pāli", bo: "Wylie" };
const PASSES = { "": "Everything", literal: "Literal parallels only (fastest)" };
const WAITS = { check: "Reading the files…", upload: "Sending the files. You can go on reading meanwhile…" };

/** An input for choosing files, which gives `take` pairs of a file and its name. */
function picker(take, attributes) {
  const onchange = ({ target }) => {
    if (target.files.length) take([...target.files].map((file) => [file, file.name]));
    target.value = "";
  };
  return h("input", { type: "file", hidden: true, onchange, ...attributes });
}

/** With `replace` in the address, a file becomes the text of that work, whatever its name. */
export function uploader(page, jobs) {
  const replacing = route().get("replace");
  if (delivery.isWaiting && delivery.fields.id !== (replacing ?? "")) delivery.dismiss();
  const before = delivery.isWaiting ? delivery.fields : {};
  const encoding = select(ENCODINGS, before.encoding, { name: "encoding" });
  const language = select(LATIN, before.language, { name: "language" });
  const scheme = select(SCHEMES, before.format, { name: "format" });
  const typing = field("Typed in", scheme);
  language.onchange = () => {
    typing.hidden = !isIndic(language.value);
    if (typing.hidden) scheme.value = "";
  };
  language.onchange();
  const passes = select(PASSES, before.passes, { name: "passes" });
  const access = accessInput({ name: "access", value: before.access, placeholder: "As it is, or public" });
  const keeping = checkbox("Do not replace any text", { checked: before.replace === false });
  const controls = [encoding, language, scheme, passes, access[0]];
  const fields = () => ({
    ...Object.fromEntries(controls.map((it) => [it.name, it.value.trim()])),
    id: replacing ?? "",
    replace: !keeping.control.checked,
  });
  const check = reporting((finding) => delivery.check(finding, fields()));
  const files = picker(check, { multiple: true });
  const onchange = ({ target }) => target !== files && delivery.isWaiting && check();
  const zone = h(
    "div.dropzone",
    { onchange },
    h(
      "p",
      {},
      h(
        "b",
        {},
        replacing
          ? ["Drop the new text of ", label(replacing), " here"]
          : "Drop texts, folders or archives here",
      ),
      h("small.muted", {}, "Plain text, CBETA, Derge, OpenPecha, Wylie, GRETIL, SuttaCentral, Word or a catalogue"),
    ),
    field("Encoding", encoding),
    field("Latin letters", language),
    typing,
    field("Find", passes),
    field("Access label", access),
    replacing ? button("Do not replace it", () => change({ replace: null })) : keeping,
    button("Choose files", () => files.click(), { class: "primary" }),
    files,
  );
  const dragging = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type === "drop") check(dropped(event.dataTransfer));
  };
  for (const type of ["dragover", "dragleave", "drop"])
    document.addEventListener(type, dragging, { signal: page.signal });
  return [zone, outcome(page, jobs, fields)];
}

function outcome({ api, signal }, jobs, fields) {
  const element = h("div", { "aria-live": "polite" });
  const catalogue = picker((more) => delivery.include(more), { accept: ".csv,.tsv,.txt,.xlsx" });
  const dismiss = () => delivery.dismiss();
  const proceed = async () => {
    await delivery.proceed(fields());
    if (signal.aborted) return;
    jobs.watch(delivery.state?.report?.items.flatMap((it) => it.job ?? []) ?? []);
    if (route().has("replace") && !delivery.isWaiting) change({ replace: null });
  };
  const revert = async (work) => {
    jobs.watch([await api.post(["works", work, "revert"])]);
    delivery.reverted(work);
  };
  const draw = () => {
    const { sending, error, report, isCheck } = delivery.state ?? {};
    const actions = isCheck ? { proceed, attach: () => catalogue.click() } : { revert };
    fill(
      element,
      sending && loading(WAITS[sending]),
      error &&
        h(
          "p.actions",
          {},
          h("span.problem", { role: "alert" }, error),
          button("Dismiss", dismiss, { class: "quiet" }),
        ),
      report && [uploadReport(report, { ...actions, dismiss }), catalogue],
    );
  };
  delivery.isWatched = true;
  delivery.addEventListener("change", draw, { signal });
  signal.addEventListener("abort", () => (delivery.isWatched = false));
  draw();
  return element;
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
