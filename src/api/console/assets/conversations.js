// The conversations of every channel, and one of them with its transcript and its goal.

import { approvalCard, goalBadge, goalCard } from "./cards.js";
import { composer } from "./composer.js";
import { CONSOLE, SESSIONS, read } from "./server.js";
import { ago, badge, button, clock, empty, fill, h, json } from "./ui.js";
import { keepFresh, link, paneHeading, region, split, t } from "./ui.js";

const PAGE = "conversations";
const NEAR_THE_END_PX = 80;

// How far the list has been unfolded, which outlasts the choice of another conversation.
let listPages = 1;

export function conversations(signal, chosen) {
  const list = h("div.list");
  const more = async () => {
    listPages += 1;
    await refresh();
  };
  const draw = region(list, ({ items, hasMore }) => [
    items.length ? items.map((item) => row(item, chosen)) : empty("conversations-none"),
    hasMore && button(t("more"), more),
  ]);
  const refresh = keepFresh(signal, async () => {
    const pages = await readPages(`${CONSOLE}/${PAGE}`, "cursor", listPages, (page) => page, signal);
    draw({ items: pages.flatMap((page) => page.data), hasMore: pages.at(-1).has_more });
  });
  return split(PAGE, t(PAGE), button(t("new-chat"), newChat, true), list, chosen && pane(chosen, signal));
}

async function readPages(path, parameter, count, pageOf, signal) {
  const replies = [await read(path, { signal })];
  while (replies.length < count && pageOf(replies.at(-1)).has_more) {
    const query = new URLSearchParams({ [parameter]: pageOf(replies.at(-1)).next_cursor });
    replies.push(await read(`${path}?${query}`, { signal }));
  }
  return replies;
}

async function newChat() {
  const { id } = await read(SESSIONS, { body: {} });
  location.hash = link(PAGE, `api:${id}`);
}

function row({ id, channel, title, updated_at, running, waiting, goal }, chosen) {
  const place = h("span.channel", channel === "api" ? "API" : channel);
  const activity = waiting ? badge("warn", t("waiting")) : running && !goal && badge("busy", t("running"));
  return h(
    "a.row",
    { href: link(PAGE, id), ariaCurrent: id === chosen ? "true" : null },
    h("strong.clip", title || (channel === "api" ? t("untitled") : id)),
    h("div.line.wraps.muted", h("span.grow", place, " · ", ago(updated_at)), activity || (goal && goalBadge(goal))),
  );
}

function pane(id, signal) {
  const [heading, messages, approvals] = [h("div.heading"), h("div.stack"), h("div.stack")];
  const [live, foot, goal] = [h("div.stack"), h("div.foot"), h("aside.goal-slot")];
  const scroller = h("div.transcript", { role: "log", tabIndex: 0 }, messages, live, approvals);
  let pages = 1;
  let writesTo;

  // Follows the newest message, unless the reader has scrolled away from it.
  const following = (change) => {
    const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < NEAR_THE_END_PX;
    change();
    if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
  };
  const earlier = async () => {
    pages += 1;
    await refresh();
  };
  const drawHeading = region(heading, ({ title, thread }) =>
    paneHeading(PAGE, title || t("untitled"), id, thread && h("a", { href: link("audit", thread) }, t("audit"))),
  );
  const drawMessages = region(messages, ({ items, hasMore }) => [
    hasMore && button(t("earlier"), earlier),
    items.length ? items.map(message) : empty("messages-none"),
  ]);
  const drawApprovals = region(approvals, (items) => items.map((approval) => approvalCard(approval, refresh)));
  const drawGoal = region(goal, (data) => data.goal && goalCard(data, refresh));

  const refresh = keepFresh(signal, async () => {
    const path = `${CONSOLE}/${PAGE}/${encodeURIComponent(id)}`;
    const replies = await readPages(path, "before_id", pages, (reply) => reply.messages, signal);
    const [{ title, thread, session, goal, goal_buttons, approvals }] = replies;
    const items = replies.toReversed().flatMap((reply) => reply.messages.data);
    following(() => {
      drawHeading({ title, thread });
      drawGoal({ id, goal, goal_buttons });
      drawMessages({ items, hasMore: replies.at(-1).messages.has_more });
      drawApprovals(approvals);
      if (writesTo === session) return;
      writesTo = session;
      fill(foot, session ? composer({ session, signal, live, following, refresh }) : h("p.muted", t("read-only")));
    });
  });
  return h("section.pane.conversation", heading, goal, scroller, foot);
}

function message({ role, content, tool_calls, created_at }) {
  const fold = (label, summary, body) => h("details", h("summary", t(label), " ", h("code", summary)), body);
  const bubble = (text) => h(`div.bubble.${role}`, h("p.text", text), clock(created_at));
  if (role === "tool") return fold("tool-result", content, h("pre", content));
  if (role === "system") return fold("continued", "", h("pre", content));
  return [
    content !== "" && bubble(content),
    tool_calls.map(({ name, arguments: given }) =>
      name === "ask_user" && given?.question ? bubble(String(given.question)) : fold("tool-call", name, json(given)),
    ),
  ];
}
