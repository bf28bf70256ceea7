/** The gateway's public API. A path is a list of its parts, so that any id is safe in it. */

import { warn } from "./notices.js";

const KEY = "tendrel-key";
const PAGE = 1000;

export const failure = (status, message) => Object.assign(new Error(message), { status });

/** For this tab, or with `lasting` for this browser. Says whether there was a key before. */
export function keepKey(key, lasting = false) {
  const hadOne = storedKey() !== null;
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  if (key) (lasting ? localStorage : sessionStorage).setItem(KEY, key);
  return hadOne;
}

const storedKey = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

/** Its requests end when `signal` aborts. */
export function api(signal) {
  const json = async (method, path, options) => {
    const answer = await send(method, path, { ...options, signal });
    return answer.status === 204 ? null : answer.json();
  };
  const get = (path, query) => json("GET", path, { query });
  return {
    get,
    post: (path, body) => json("POST", path, { body }),
    put: (path) => json("PUT", path),
    delete: (path) => json("DELETE", path),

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
    throw failure(0, "The server does not answer. Check that `tendrel serve` is running, and try again.");
  });
  const warnings = answer.headers.get("tendrel-warnings");
  if (warnings) JSON.parse(decodeURIComponent(warnings)).forEach(warn);
  if (answer.ok) return answer;
  const { detail } = await answer.json().catch(() => ({}));
  throw failure(
    answer.status,
    detail ?? `The server answers with status ${answer.status}. Try again shortly.`,
  );
}
