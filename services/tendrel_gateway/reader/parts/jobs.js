/** Jobs as they run, and those that have failed. */

import { button, fill, h } from "../core/dom.js";
import { keep, recall } from "../core/memory.js";
import { isAbort, problem, reporting } from "../core/notices.js";
import { counted, timeLeft } from "../core/numbers.js";
import { href } from "../core/route.js";
import { plainly } from "../core/wording.js";
import { label } from "../text/script.js";
import { overlapRow } from "./contents.js";
import { stepwise } from "./submissions.js";

const STAGES = {
  tokens: "reading the text",
  seeds: "indexing",
  literal: "finding literal parallels",
  vectors: "indexing by meaning",
  semantic: "finding reworded parallels",
  alignment: "aligning sentences",
  layers: "marking layers",
};
const SHOWN = 8;
const BUSY_MS = 700;
const IDLE_MS = 4000;

export const isOpen = (job) => job.state === "queued" || job.state === "running";

/** Until a job has ended, `seen` gets each of its states. */
export async function finished(api, job, seen) {
  while (isOpen(job)) {
    seen(job);
    await new Promise((resolve) => setTimeout(resolve, BUSY_MS));
    job = await api.get(["jobs", job.id]);
  }
  return job;
}

export function progress(job) {
  const words = [job.state, job.state !== "done" && STAGES[job.stage]].filter(Boolean).join(": ");
  return [
    h("progress", { value: job.progress, "aria-label": `Progress of ${job.work}` }),
    h("span.state", {}, words),
    job.seconds_left !== null && h("span.muted", {}, timeLeft(job.seconds_left)),
    job.error && h("p.problem", {}, plainly(job.error)),
  ];
}

export class JobList {
  element = h("section.jobs", { "aria-label": "Jobs" });
  #page;
  #onChange;
  /** The jobs that this tab has begun or cancelled. They stay listed until they are done or dismissed. */
  #watched = new Map(recall("jobs")?.map((job) => [job.id, job]));
  #overlaps = new Map();
  #drawn = null;
  #timer;
  #polls = 0;

  /** `onChange` is called when the works may have changed. */
  constructor(page, onChange) {
    this.#page = page;
    this.#onChange = reporting(onChange);
    this.#poll();
  }

  watch(jobs) {
    for (const job of jobs.slice(0, SHOWN)) this.#watched.set(job.id, job);
    this.#drawn = { ended: null };
    this.#poll();
  }

  async #poll() {
    const { api, signal } = this.#page;
    const poll = ++this.#polls;
    let isBusy = false;
    clearTimeout(this.#timer);
    try {
      const list = (state) => api.get(["jobs"], { state, limit: SHOWN });
      const renewed = [...this.#watched.values()].map((job) =>
        job.state !== "done" ? api.get(["jobs", job.id]).catch(this.#unwatching(job)) : job,
      );
      const [running, queued, failed, done, ...own] = await Promise.all([
        ...["running", "queued", "failed", "done"].map(list),
        ...renewed,
      ]);
      if (poll !== this.#polls) return;
      for (const job of own) if (job && this.#watched.has(job.id)) this.#watched.set(job.id, job);
      await Promise.all(own.filter((job) => job?.state === "done").map((job) => this.#examine(job)));
      keep(
        "jobs",
        [...this.#watched.values()].filter((job) => job.state !== "done"),
      );
      isBusy = running.total + queued.total > 0 || [...this.#watched.values()].some(isOpen);
      this.#draw([running, queued, failed], done.total);
    } catch (error) {
      if (isAbort(error)) return;
      this.#drawn = { ended: null };
      fill(this.element, problem(error));
    }
    if (!signal.aborted && poll === this.#polls)
      this.#timer = setTimeout(() => this.#poll(), isBusy ? BUSY_MS : IDLE_MS);
  }

  /** Find the known works that a new book duplicates or contains. */
  async #examine(job) {
    if (this.#overlaps.has(job.id) || job.partner) return;
    this.#overlaps.set(job.id, []);
    if (!job.passes_done.some((it) => it === "literal" || it === "semantic")) return;
    const found = await this.#page.api.all(["works", job.work, "contents"]).catch(this.#unwatching(job));
    this.#overlaps.set(job.id, found?.filter((it) => it.relation !== "overlaps") ?? []);
  }

  /** A job that has gone with its work is no error. */
  #unwatching(job) {
    return (error) => {
      if (error.status !== 404) throw error;
      this.#watched.delete(job.id);
    };
  }

  #draw(lists, doneCount) {
    const listed = lists.flatMap((list) => list.items);
    const jobs = [...new Map([...listed, ...this.#watched.values()].map((job) => [job.id, job])).values()];
    const unlisted = lists.reduce((sum, list) => sum + list.total, 0) - listed.length;
    const ended = JSON.stringify([doneCount, jobs.map((job) => job.passes_done)]);
    const shown = jobs.map((job) => ({ ...job, seconds_left: timeLeft(job.seconds_left) }));
    const all = JSON.stringify([shown, unlisted, [...this.#overlaps]]);
    if (this.#drawn && ended !== this.#drawn.ended) this.#onChange();
    if (all !== this.#drawn?.all) {
      fill(
        this.element,
        h(
          "ul",
          {},
          jobs.map((job) => this.#row(job)),
        ),
        unlisted > 0 && h("p.muted", {}, `And ${counted(unlisted, "more job")}.`),
      );
    }
    this.#drawn = { ended, all };
  }

  #row(job) {
    const act = (action) => async () => this.watch([await this.#page.api.post(["jobs", job.id, action])]);
    const name = label(job.partner ? `${job.work} with ${job.partner}` : job.work);
    return h(
      "li",
      { "data-state": job.state },
      job.passes_done.length ? h("a", { href: href("text", { work: job.work }) }, name) : h("b", {}, name),
      progress(job),
      job.state !== "done" &&
        (isOpen(job) ? button("Cancel", reporting(act("cancel"))) : button("Retry", reporting(act("retry")))),
      job.state === "cancelled" &&
        button("Dismiss", () => this.#watched.delete(job.id) && this.watch([]), { class: "quiet" }),
      stepwise("ul.works", this.#overlaps.get(job.id) ?? [], overlapRow),
    );
  }
}
