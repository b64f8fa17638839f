// The audit record, one chain at a time.

import { CONSOLE, read } from "./server.js";
import { badge, clock, empty, fill, h, json, link, paneHeading, report, split, t } from "./ui.js";

const PAGE = "audit";

// The fields that say the most about a record, whichever it has.
const TELLING = ["tool_name", "subagent_type", "response", "change", "decision", "subject"];

export function audit(signal, chosen) {
  const list = h("div.list");
  const draw = ({ enabled, chains }) =>
    fill(
      list,
      enabled ? !chains.length && empty("audit-none") : empty("audit-off"),
      chains.map((chain) => row(chain, chosen)),
    );
  read(`${CONSOLE}/${PAGE}`, { signal }).then(draw, report);
  return split(PAGE, t(PAGE), null, list, chosen && pane(chosen, signal));
}

function row({ id, conversation }, chosen) {
  return h(
    "a.row",
    { href: link(PAGE, id), ariaCurrent: id === chosen ? "true" : null },
    h("strong.clip", conversation || t("audit-access")),
    h("span.muted.clip", id),
  );
}

function pane(chain, signal) {
  const body = h("div.transcript");
  const draw = (records) => fill(body, records.length ? h("ol.timeline", records.map(entry)) : empty("audit-none"));
  read(`${CONSOLE}/${PAGE}/${encodeURIComponent(chain)}`, { signal }).then(draw, report);
  return h("section.pane", h("div.heading", paneHeading(PAGE, t("timeline"), chain)), body);
}

function entry(record) {
  const { event, start_time, actor_name, status } = record;
  const text = record.message ?? record.objective ?? record.result ?? record.prompt;
  return h(
    "li",
    h(
      "div.line.wraps",
      h("h3", t(`event-${event}`, event)),
      TELLING.map((field) => record[field] && h("code", record[field])),
      status === "failed" && badge("bad", t("failed")),
      h("span.muted", actor_name && `${actor_name} · `, clock(start_time)),
    ),
    text && h("p.text.excerpt", text),
    h("details", h("summary", t("full-record")), json(record)),
  );
}
