/** The upload in hand. It goes on when its view is left, and its report outlasts a reload. */

import { api } from "../core/api.js";
import { keep, recall } from "../core/memory.js";
import { toast } from "../core/notices.js";

const MEMORY = "upload";

class Delivery extends EventTarget {
  /** Whether a view shows the state. */
  isWatched = false;
  /** The choices with which the files were last checked. */
  fields = {};
  #files = [];
  #turn = 0;
  #state;

  /** One of `{ sending }`, `{ error }`, `{ report }` and `{ report, isCheck }`, or null. */
  get state() {
    return this.#state === undefined ? recall(MEMORY) : this.#state;
  }

  /** Find out what files would do. `finding` comes to pairs of a file and its path. */
  async check(finding = this.#files, fields = this.fields) {
    if (this.state?.sending === "upload") return toast("Wait until the files before have been sent.", true);
    [this.#files, this.fields] = [await finding, fields];
    return this.#send(true);
  }

  /** Check the same files together with some more, which take the place of any of the same name. */
  include(more) {
    const paths = new Set(more.map(([, path]) => path));
    return this.check([...this.#files.filter(([, path]) => !paths.has(path)), ...more]);
  }

  /** Whether files have been checked, or refused, and could be checked again with other choices. */
  get isWaiting() {
    return this.#files.length > 0 && this.state?.sending !== "upload";
  }

  /** Only what has been shown is done. With other choices than those, the files are checked again. */
  proceed(fields) {
    return JSON.stringify(fields) === JSON.stringify(this.fields)
      ? this.#send(false)
      : this.check(this.#files, fields);
  }

  dismiss() {
    this.#files = [];
    this.#turn += 1;
    this.#set(null);
  }

  /** Note that a work of the report has been reverted. */
  reverted(work) {
    const { report } = this.state;
    const items = report.items.map((it) => (it.work === work ? { ...it, isReverted: true } : it));
    this.#set({ report: { ...report, items } });
  }

  async #send(isCheck) {
    if (!this.#files.length) return this.#set({ error: "There are no files there." });
    const [body, turn] = [new FormData(), ++this.#turn];
    for (const [file, path] of this.#files) body.append("file", file, path);
    for (const [name, value] of Object.entries({ ...this.fields, dry_run: isCheck }))
      if (value !== "") body.append(name, value);
    this.#set({ sending: isCheck ? "check" : "upload" });
    const state = await api()
      .post(["uploads"], body)
      .then(
        (report) => ({ report, isCheck }),
        (error) => ({ error: error.message }),
      );
    if (turn !== this.#turn) return;
    if (state.report && !isCheck) this.#files = [];
    this.#set(state);
    if (!this.isWatched) toast("The files have been read. The library shows what became of them.");
  }

  /** A check is not kept, since a reload loses its files. */
  #set(state) {
    this.#state = state;
    const cutOff = { error: "The page was left while files were being sent. Send them again, to be sure." };
    keep(MEMORY, state?.sending === "upload" ? cutOff : state?.sending || state?.isCheck ? null : state);
    this.dispatchEvent(new Event("change"));
  }
}

export const delivery = new Delivery();

addEventListener("beforeunload", (event) => delivery.state?.sending === "upload" && event.preventDefault());
