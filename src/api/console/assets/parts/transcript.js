// A thread's lines, and the answer that is being written.

import { h } from "../lib/dom.js";
import { follow } from "../lib/server.js";
import { clock, t } from "../lib/words.js";
import { fileButton, pressButtons } from "./controls.js";
import { markdown } from "./markdown.js";

const SUMMARY_CHARS = 160;

/** @param {string} conversation @param {Line} line @param {Refresh} refresh */
export function transcriptLine(conversation, line, refresh) {
  const { kind, text, tool, buttons, files, created_at } = line;
  if (tool || kind === "continuation") {
    const start = tool && h("span", "", text.slice(0, SUMMARY_CHARS));
    const summary = h("summary", "", t(`line-${kind}`), " ", tool && h("code", "", tool), " ", start);
    return h("details", `step ${kind}`, summary, h("pre", { tabIndex: 0 }, text));
  }
  return h(
    "div",
    `bubble ${kind}`,
    line.markdown ? markdown(line.markdown) : text && h("p", "text", text),
    files.length > 0 && h("div", "actions", files.map(fileButton)),
    buttons.length > 0 && pressButtons(conversation, buttons, refresh, text),
    clock(created_at),
  );
}

/**
 * Writes a session's deltas into `node`, and has everything else read from the store.
 * @param {string} session
 * @param {AbortSignal} signal
 * @param {{ node: HTMLElement, following: (change: () => void) => void, refresh: Refresh }} pane
 */
export function followDraft(session, signal, { node, following, refresh }) {
  /** Only a text whose start was seen is shown. @type {HTMLElement | undefined} */
  let draft;
  /** The old draft stays until the transcript has caught up, so that the answer never blinks. */
  const next = async (/** @type {boolean} */ mayFollow) => {
    const finished = draft;
    draft = mayFollow ? h("p", "bubble answer text draft") : undefined;
    await refresh();
    following(() => finished?.remove());
  };
  follow(session, signal, (event) => {
    if (!event || event.type === "done") {
      next(false);
    } else if (event.type === "text_delta") {
      following(() => {
        if (draft && !draft.isConnected) node.append(draft);
        draft?.append(event.content ?? "");
      });
    } else if (event.answer || ["started", "text_restart", "tool_call", "tool_result"].includes(event.type)) {
      next(true);
    } else if (event.id) {
      refresh();
    }
  });
}
