// One conversation: a thread's transcript, its goal's card, what waits in it, and in a session the chat box.

import { h } from "../lib/dom.js";
import { draw, drawList } from "../lib/draw.js";
import { keepFresh, readPages } from "../lib/fresh.js";
import { changed } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { steadily } from "../lib/steady.js";
import { t } from "../lib/words.js";
import { chatHeading, goalCard } from "../parts/chat-head.js";
import { composer } from "../parts/composer.js";
import { empty, showRefusal } from "../parts/layout.js";
import { PANELS, panel } from "../parts/panels.js";
import { followDraft, transcriptLine } from "../parts/transcript.js";
import { approvalCard } from "../parts/waiting.js";

const NEAR_THE_END_PX = 80;
const DEEPEST_PAGE = 20;

/** @param {AbortSignal} signal @param {Route} route @returns {View} */
export function conversation(signal, route) {
  const { id } = route;
  const [head, card, top, foot] = [h("div", "heading"), h("div"), h("div", "foot"), h("div", "below")];
  const [lines, drafts, later, approvals] = [0, 1, 2, 3].map(() => h("div", "stack"));
  const log = h("div", { className: "transcript", role: "log", ariaLabel: t("transcript"), tabIndex: 0 });
  log.append(top, lines, drafts, later, approvals);
  const beside = h("aside", "panel scroll");
  let [pages, drawn, closing] = [1, "", new AbortController()];

  /** Follows the newest line, unless the reader has scrolled away from it. @param {() => void} change */
  const following = (change) =>
    steadily(() => {
      const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < NEAR_THE_END_PX;
      change();
      if (isAtEnd) log.scrollTop = log.scrollHeight;
    });
  const earlier = async () => {
    const fromEnd = log.scrollHeight - log.scrollTop;
    pages += 1;
    await refresh();
    log.scrollTop = log.scrollHeight - fromEnd;
  };

  /** @param {Page<Line>[]} newestFirst */
  const drawLines = (newestFirst) => {
    const all = newestFirst.toReversed().flatMap((page) => page.data);
    drawList(
      lines,
      all,
      (line) => line.id,
      (line) => Object.assign(transcriptLine(id, line, refresh), { id: line.id }),
    );
    draw(top, [newestFirst.at(-1)?.has_more, all.length > 0], ([hasMore, hasLines]) =>
      hasMore ? h("button", { type: "button", onclick: earlier }, t("earlier")) : !hasLines && empty("messages-none"),
    );
  };
  /** @param {ChatDetails} chat */
  const drawState = (chat) => {
    const { name, title, tokens, cost, thread, audited, session, goal, goal_buttons } = chat;
    const { query } = route;
    const isCurrent = (query.thread ?? thread) === thread;
    draw(head, [name, title, tokens, cost, query], () => chatHeading(chat, query, refresh));
    draw(card, isCurrent && [goal, goal_buttons], () => isCurrent && goal && goalCard(id, goal, goal_buttons, refresh));
    draw(later, isCurrent && [chat.running, chat.queued], () => isCurrent && underWay(chat));
    drawList(
      approvals,
      isCurrent ? chat.approvals : [],
      (one) => one.id,
      (one) => approvalCard(one, refresh),
    );
    draw(foot, [isCurrent, session], () => {
      if (!isCurrent)
        return h(
          "p",
          "muted",
          t("earlier-thread"),
          " ",
          h("a", { href: changed({ thread: null, at: null }) }, t("to-current")),
        );
      if (!session) return h("p", "muted", t("read-only"));
      return composer(session, () => {
        log.scrollTop = log.scrollHeight;
        return refresh();
      });
    });
    draw(beside, [query, thread, title, audited], () => {
      closing.abort();
      closing = new AbortController();
      return PANELS.includes(query.panel) && panel(AbortSignal.any([signal, closing.signal]), route, chat);
    });
    if (session && isCurrent && !drawn) followDraft(session, signal, { node: drafts, following, refresh });
  };
  const load = async () => {
    /** @type {ChatDetails} */
    const chat = await read(at("conversations", id));
    const [wanted, path] = [`${chat.revision} ${pages}`, at("conversations", id, "transcript")];
    /** @type {Page<Line>[] | false} */
    const transcript = wanted !== drawn && (await readPages(path, { thread: route.query.thread }, pages, "before_id"));
    following(() => {
      drawState(chat);
      if (transcript) drawLines(transcript);
    });
    drawn = wanted;
  };
  /** Goes back to a message that a search has found. One that was undone is not there. @param {string} message */
  const reach = async (message) => {
    const find = () => document.getElementById(message);
    while (!find() && top.querySelector("button") && pages < DEEPEST_PAGE && !signal.aborted) await earlier();
    find()?.classList.add("found");
    steadily(() => find()?.scrollIntoView({ block: "center" }));
  };
  const refresh = keepFresh(signal, load, { onRefused: showRefusal(top) });
  return {
    node: h("section", "conversation", head, h("div", "beside", h("div", "talk", card, log, foot), beside)),
    async show(next) {
      const isFirst = !drawn;
      route = next;
      await refresh();
      if (isFirst && route.query.at) await reach(route.query.at);
    },
  };
}

/** @param {ChatDetails} chat */
const underWay = ({ running, queued }) => [
  running && h("p", "working muted", t("agent-working")),
  queued.map((text) => h("div", "bubble user queued", h("p", "text", text), h("span", "muted", t("queued")))),
];
