// The messages that have a search's words in them.

import { h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { currentRoute } from "../lib/route.js";
import { at } from "../lib/server.js";
import { ago, chatName, t } from "../lib/words.js";
import { pagedList } from "./paged.js";

const REFRESH_MS = 5000;

/** @param {AbortSignal} signal @param {(row: HTMLAnchorElement) => HTMLElement} point Gives a row its address. */
export function matchList(signal, point) {
  const note = h("div");
  const onRead = (/** @type {Page<Match> & { complete: boolean }} */ { complete }) =>
    draw(note, complete, () => !complete && h("p", "row muted", t("still-indexing")));
  const row = (/** @type {Match} */ { id, conversation, thread, created_at, excerpt }) => {
    const title = h("div", "line", h("strong", "grow clip", chatName(conversation)), ago(created_at));
    const node = h("a", "row", title, h("p", "muted excerpt", marked(excerpt, currentRoute().query.q ?? "")));
    Object.assign(node.dataset, { id: conversation.id, thread, at: id });
    return point(node);
  };
  const key = (/** @type {Match} */ { thread, id }) => `${thread} ${id} ${currentRoute().query.q}`;
  const list = pagedList(signal, { path: at("search"), key, row, none: "nothing-found", onRead, everyMs: REFRESH_MS });
  return { node: h("section", { ariaLabel: t("in-messages") }, h("h2", "", t("in-messages")), note, list.node), list };
}

/** @param {string} text @param {string} words */
function marked(text, words) {
  const wanted = words.match(/[\p{L}\p{N}]+/gu);
  const pieces = wanted ? text.split(new RegExp(`(${wanted.join("|")})`, "iu")) : [text];
  return pieces.map((piece, index) => (index % 2 ? h("mark", "", piece) : piece));
}
