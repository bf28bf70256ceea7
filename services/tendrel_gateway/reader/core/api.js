/** The gateway's public API. A path is a list of its parts, so that any id is safe in it. */

import { forgetAll } from "./memory.js";
import { warn } from "./notices.js";
import { explained, plainly } from "./wording.js";

const KEY = "tendrel-key";
const PAGE = 1000;

export const failure = (status, message) => Object.assign(new Error(message), { status });

/** For this tab, or with `lasting` for this browser. Says whether there was a key before. */
export function keepKey(key, lasting = false) {
  const hadOne = storedKey() !== null;
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  forgetAll();
  if (key) (lasting ? localStorage : sessionStorage).setItem(KEY, key);
  return hadOne;
}

/** Another tab has changed the key that this one uses too. */
export const onKeyChange = (listener) =>
  addEventListener("storage", ({ key }) => key === KEY && sessionStorage.getItem(KEY) === null && listener());

const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** Its requests end when `signal` aborts. With `shown()`, which gives a work, it refuses offsets of another text. */
export function api(signal, shown) {
  const json = async (method, path, options) => {
    const answer = await send(method, path, { ...options, signal });
    const content = answer.status === 204 ? null : await answer.json();
    if (shown?.()) checkRevision(content, shown());
    return content;
  };
  const get = (path, query) => json("GET", path, { query });
  return {
    get,
    post: (path, body) => json("POST", path, { body }),
    patch: (path, body) => json("PATCH", path, { body }),
    put: (path, body) => json("PUT", path, { body }),
    delete: (path, query) => json("DELETE", path, { query }),

    /** The items of every page. */
    async all(path, query) {
      const items = [];
      let cursor;
      do {
        const page = await get(path, { ...query, limit: PAGE, cursor });
        items.push(...page.items);
        cursor = page.next_cursor;
      } while (cursor);
      return items;
    },
  };
}

export const replaced = (work) =>
  failure(409, `The text of ${work.id} has been replaced. Reload the page for its new text.`);

function checkRevision(content, work) {
  const first = content?.items?.[0] ?? content;
  const isStale = (span) => span?.work === work.id && "ref" in span && span.revision !== work.revision;
  if ([first, first?.source, first?.target].some(isStale)) throw replaced(work);
}

/** Save an answer as a file. A plain link could not send the key. */
export async function download(name, path, options) {
  const answer = await send(options.body ? "POST" : "GET", path, options);
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A list repeats its name, and what is null or empty is left out. */
export function queryString(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().map((one) => [name, one]));
  return new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
}

async function send(method, path, { query = {}, body, signal }) {
  const url = new URL(`v2/${path.map(encodeURIComponent).join("/")}`, location.href);
  url.search = queryString(query);
  const headers = storedKey() ? { Authorization: `Bearer ${storedKey()}` } : {};
  if (body && !(body instanceof FormData)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  const answer = await fetch(url, { method, headers, body, signal, cache: "no-store" }).catch(() => {
    signal?.throwIfAborted();
    throw failure(
      0,
      "The server does not answer. Check the connection and that Tendrel is running, and try again.",
    );
  });
  const warnings = answer.headers.get("tendrel-warnings");
  if (warnings) JSON.parse(decodeURIComponent(warnings)).map(plainly).forEach(warn);
  if (answer.ok) return answer;
  const unexplained = { detail: `The server answers with status ${answer.status}. Try again shortly.` };
  throw failure(answer.status, explained({ ...unexplained, ...(await answer.json().catch(() => null)) }));
}
