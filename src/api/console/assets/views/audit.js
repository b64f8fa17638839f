// The audit record by itself: every chain, also of threads that are gone, and one chain's records.

import { h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { link } from "../lib/route.js";
import { at } from "../lib/server.js";
import { t } from "../lib/words.js";
import { auditList } from "../parts/audit.js";
import { backLink, heading } from "../parts/layout.js";
import { pagedList } from "../parts/paged.js";

const REFRESH_MS = 10_000;

/** @param {AbortSignal} signal @returns {View} */
export function chains(signal) {
  const note = h("div");
  const onRead = (/** @type {Page<Chain> & { enabled: boolean }} */ { enabled }) =>
    draw(note, enabled, () => !enabled && h("p", "note", t("audit-off")));
  const row = (/** @type {Chain} */ { id, conversation }) =>
    h(
      "a",
      { href: link("audit", id), className: "row" },
      h("strong", "clip", conversation || t("access-decisions")),
      h("span", "muted clip", id),
    );
  const path = at("audit");
  const list = pagedList(signal, { path, key: ({ id }) => id, row, none: "audit-none", onRead, everyMs: REFRESH_MS });
  const head = [backLink(link("system"), t("system")), heading(t("audit-record"))];
  return { node: h("div", "page", head, note, list.node), show: list.refresh };
}

/** @param {AbortSignal} signal @param {string} id @returns {View} */
export function chain(signal, id) {
  const list = auditList(signal, id);
  const head = [backLink(link("audit"), t("audit-record")), heading(id === "access" ? t("access-decisions") : id)];
  return { node: h("div", "page", head, list.node), show: list.refresh };
}
