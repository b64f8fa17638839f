// One chain of the audit record.

import { dotted, h } from "../lib/dom.js";
import { at } from "../lib/server.js";
import { clock, lookUp, personName, t } from "../lib/words.js";
import { badge } from "./layout.js";
import { pagedList } from "./paged.js";

const REFRESH_MS = 5000;

/** @param {AbortSignal} signal @param {string} chain @param {boolean} isKept */
export function auditList(signal, chain, isKept = true) {
  const none = isKept ? "audit-none" : "audit-off";
  return pagedList(signal, { path: at("audit", chain), key: ({ seq }) => String(seq), row, none, everyMs: REFRESH_MS });
}

/** @param {AuditRecord} record */
function row(record) {
  const field = (/** @type {string[]} */ ...names) =>
    names.map((name) => record[name]).find((value) => typeof value === "string");
  const [word, subject] = [field("change", "decision", "response"), field("tool_name", "subagent_type", "subject")];
  const excerpt = field("message", "objective", "result", "prompt");
  const actor = personName({ id: field("actor") ?? "", name: record.actor_name ?? null });
  const title = dotted(lookUp(`event-${record.event}`) ?? record.event, word && (lookUp(`word-${word}`) ?? word));
  return h(
    "article",
    "row record",
    h("div", "line", h("h3", "grow", title), record.status === "failed" && badge("bad", t("failed"))),
    h("p", "muted", dotted(clock(record.start_time), actor, subject && h("code", "", subject))),
    excerpt && h("p", "excerpt", excerpt),
    h("details", "", h("summary", "", t("full-record")), h("pre", { tabIndex: 0 }, record.text)),
  );
}
