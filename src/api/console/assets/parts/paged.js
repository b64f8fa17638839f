// A list that the server pages and filters, and that keeps itself fresh.

import { h } from "../lib/dom.js";
import { draw, drawList } from "../lib/draw.js";
import { keepFresh, readPages } from "../lib/fresh.js";
import { t } from "../lib/words.js";
import { empty, showRefusal } from "./layout.js";

/**
 * @template Item
 * @template {Page<Item>} [Listing=Page<Item>]
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {string} list.path
 * @param {(item: Item) => string} list.key
 * @param {(item: Item) => HTMLElement} list.row
 * @param {string} list.none The key of what an empty list says, unless it has been searched.
 * @param {(first: Listing) => void} [list.onRead]
 * @param {number} [list.everyMs]
 */
export function pagedList(signal, { path, key, row, none, onRead, everyMs }) {
  const [rows, foot] = [h("div", "rows"), h("div", "foot")];
  const node = h("div", "list", rows, foot);
  /** @type {Query} */
  let query = {};
  let count = 1;
  const load = async () => {
    const asked = query;
    if (node.closest("[hidden]")) return;
    /** @type {Listing[]} */
    const pages = await readPages(path, asked, count);
    if (asked !== query) return;
    const items = [...new Map(pages.flatMap((page) => page.data).map((item) => [key(item), item])).values()];
    onRead?.(pages[0]);
    drawList(rows, items, key, row);
    const isSearched = Boolean(query.q || query.state);
    draw(foot, [items.length > 0, pages.at(-1)?.has_more, isSearched], ([hasItems, hasMore]) => {
      if (hasMore) return h("button", { type: "button", onclick: more }, t("more"));
      return !hasItems && empty(isSearched ? "nothing-found" : none);
    });
  };
  const refresh = keepFresh(signal, load, { everyMs, onRefused: showRefusal(foot) });
  const more = () => {
    count += 1;
    return refresh();
  };
  /** @param {Query} wanted */
  const show = (wanted = {}) => {
    if (JSON.stringify(wanted) !== JSON.stringify(query)) [query, count] = [wanted, 1];
    return refresh();
  };
  return { node, show, refresh };
}
