// What can be opened beside a transcript: the conversation's threads, and a thread's files and audit record.

import { dotted, h } from "../lib/dom.js";
import { link } from "../lib/route.js";
import { at } from "../lib/server.js";
import { clock, counted, t } from "../lib/words.js";
import { auditList } from "./audit.js";
import { fileButton } from "./controls.js";
import { empty } from "./layout.js";
import { pagedList } from "./paged.js";
import { gatewayName } from "./waiting.js";

export const PANELS = ["threads", "files", "audit"];
const REFRESH_MS = 5000;

/** @param {AbortSignal} signal @param {Route} route @param {Pick<ChatDetails, "thread" | "title" | "audited">} chat */
export function panel(signal, { id, query }, { thread: current, title, audited }) {
  const thread = query.thread ?? current;
  const started = (/** @type {{ node: HTMLElement, show: (query: Query) => unknown }} */ list, filter = {}) => {
    list.show(filter);
    return list.node;
  };
  if (query.panel === "audit") {
    return thread ? started(auditList(signal, thread, audited)) : empty(audited ? "audit-none" : "audit-off");
  }
  const path = at("conversations", id, query.panel);
  if (query.panel === "files") {
    const row = (/** @type {FileLink} */ file) => h("div", "row", fileButton(file));
    const list = pagedList(signal, { path, key: ({ name }) => name, row, none: "files-none", everyMs: REFRESH_MS });
    return started(list, { thread });
  }
  /** @param {string | undefined} wanted @param {string} title @param {Child} about */
  const choice = (wanted, title, about) =>
    h(
      "a",
      {
        href: link("conversations", id, { ...query, thread: wanted, at: null }),
        className: "row",
        ariaCurrent: (wanted ?? current) === thread ? "true" : null,
      },
      h("strong", "clip", title || t("untitled-thread")),
      h("span", "muted", about),
    );
  const row = (/** @type {Thread} */ { id, title, gateway, messages, created_at }) =>
    choice(
      id,
      title,
      dotted(
        clock(created_at),
        t(counted("n-messages", messages), messages),
        gateway !== "default" && gatewayName(gateway),
      ),
    );
  const list = pagedList(signal, { path, key: ({ id }) => id, row, none: "threads-none", everyMs: REFRESH_MS });
  return [choice(undefined, title, t("current-thread")), started(list)];
}
