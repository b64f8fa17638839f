// The audit record, one chain at a time.

import { CONSOLE, read } from "./server.js";
import { badge, button, clock, empty, fill, h, json, link, paneHeading, report, split, t } from "./ui.js";

const PAGE = "audit";

// The fields that say the most about a record, whichever it has.
const TELLING = ["tool_name", "subagent_type", "response", "change", "decision", "subject"];

export function audit(signal, chosen) {
  const list = h("div.list");
  unfold(list, `${CONSOLE}/${PAGE}`, signal, (chains, { enabled }) => [
    enabled ? !chains.length && empty("audit-none") : empty("audit-off"),
    chains.map((chain) => row(chain, chosen)),
  ]);
  return split(PAGE, t(PAGE), null, list, chosen && pane(chosen, signal));
}

// Draws a list's first page into `node`, with a button that adds the next.
function unfold(node, path, signal, draw) {
  const items = [];
  const add = async (query) => {
    const page = await read(path + query, { signal });
    items.push(...page.data);
    const more = () => add(`?${new URLSearchParams({ cursor: page.next_cursor })}`);
    fill(node, draw(items, page), page.has_more && button(t("more"), more));
  };
  add("").catch(report);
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
  const draw = (records) => (records.length ? h("ol.timeline", records.map(entry)) : empty("audit-none"));
  unfold(body, `${CONSOLE}/${PAGE}/${encodeURIComponent(chain)}`, signal, draw);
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
