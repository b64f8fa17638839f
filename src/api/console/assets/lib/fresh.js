// Reading again and again, and saying so when that stops working.

import { fixed } from "./dom.js";
import { isRefused, read } from "./server.js";
import { steadily } from "./steady.js";
import { t } from "./words.js";

const REFRESH_MS = 2000;
/** A read that takes longer is from a server that may be frozen. */
const LATE_MS = 3000;

/** The readers whose data is out of date, each with the time of its last answer. @type {Map<object, Date>} */
const behind = new Map();

function markStale() {
  const [banner, since] = [fixed("stale"), behind.values().next().value];
  if (banner.hidden === !since) return;
  steadily(() => {
    banner.hidden = !since;
    banner.textContent = since ? t("stale", since.toLocaleTimeString(document.documentElement.lang)) : "";
    document.body.classList.toggle("stale", Boolean(since));
  });
}

/**
 * Runs `load` every few seconds while the page is in sight, and never twice at once. Gives a way to run it now.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} load
 * @param {{ everyMs?: number, onRefused?: (error: Error) => void }} options
 * @returns {Refresh}
 */
export function keepFresh(signal, load, { everyMs = REFRESH_MS, onRefused } = {}) {
  let [answeredAt, timer, latest, isQueued] = [new Date(), 0, Promise.resolve(), false];
  const mark = (/** @type {boolean} */ isBehind) => {
    if (isBehind && !signal.aborted) behind.set(load, answeredAt);
    else behind.delete(load);
    markStale();
  };
  const run = async () => {
    isQueued = false;
    if (signal.aborted) return;
    clearTimeout(timer);
    const watch = setTimeout(mark, LATE_MS, true);
    try {
      await load();
      answeredAt = new Date();
      mark(false);
    } catch (error) {
      const isDealtWith = onRefused && isRefused(error);
      if (isDealtWith) onRefused(error);
      mark(!isDealtWith);
    }
    clearTimeout(watch);
    timer = setTimeout(ifInSight, behind.has(load) ? REFRESH_MS : everyMs);
  };
  const refresh = () => {
    if (!isQueued) latest = latest.then(run);
    isQueued = true;
    return latest;
  };
  const ifInSight = () => document.hidden || refresh();
  document.addEventListener("visibilitychange", ifInSight, { signal });
  signal.addEventListener("abort", () => mark(false));
  return refresh;
}

/**
 * The first `count` pages of a list. Each is read anew, since an item may have moved from one to another.
 * @template {Page<unknown>} Listing
 * @param {string} path
 * @param {Query} query
 * @param {number} count
 */
export async function readPages(path, query, count, cursorName = "cursor") {
  /** @type {Listing[]} */
  const pages = [await read(path, query)];
  for (let last = pages[0]; pages.length < count && last.has_more; pages.push(last)) {
    last = await read(path, { ...query, [cursorName]: last.next_cursor });
  }
  return pages;
}
