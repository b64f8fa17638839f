// The conversations of every channel, beside the one that is chosen.

import { dotted, fill, h } from "../lib/dom.js";
import { currentRoute, link } from "../lib/route.js";
import { at, read, SESSIONS, write } from "../lib/server.js";
import { ago, channelName, chatName, t } from "../lib/words.js";
import { actionButton } from "../parts/controls.js";
import { goalBadge } from "../parts/goal.js";
import { badge, choiceBox, empty, heading, searchBox } from "../parts/layout.js";
import { matchList } from "../parts/matches.js";
import { pagedList } from "../parts/paged.js";
import { conversation } from "./conversation.js";

/** @param {AbortSignal} signal @returns {View} */
export function conversations(signal) {
  const [search, channel] = [searchBox(t("search-conversations"), signal), choiceBox("channel", t("channel"))];
  const list = pagedList(signal, { path: at("conversations"), key: ({ id }) => id, row, none: "conversations-none" });
  const [names, matches] = [h("h2", "", t("in-names")), matchList(signal, point)];
  const found = h("div", "scroll", names, list.node, matches.node);
  const tools = h("div", "line", search.node, channel.node);
  const side = h(
    "div",
    "side",
    heading(t("conversations"), actionButton(t("new-chat"), newChat, "primary")),
    tools,
    found,
  );
  const slot = h("div", "slot");
  const node = h("div", "split", side, slot);
  const channels = read(at("overview")).then(
    (/** @type {Overview} */ { channels }) => channels,
    () => [],
  );
  /** @type {{ key: string, view?: View, leaving: AbortController } | undefined} */
  let chosen;

  return {
    node,
    async show(route) {
      const { q, thread, at: message } = route.query;
      const key = `${route.id} ${thread} ${message}`;
      if (chosen?.key !== key) {
        chosen?.leaving.abort();
        const leaving = new AbortController();
        const view = route.id ? conversation(AbortSignal.any([signal, leaving.signal]), route) : undefined;
        chosen = { key, view, leaving };
        fill(slot, view?.node ?? empty("conversations-choose"));
        node.classList.toggle("has-choice", Boolean(view));
      }
      search.show(route);
      for (const row of found.querySelectorAll("a")) point(row);
      names.hidden = matches.node.hidden = !q;
      const filter = { q, channel: route.query.channel };
      await Promise.all([list.show(filter), matches.list.show(filter), chosen.view?.show(route)]);
      const ids = [...(await channels).map(({ id }) => id), "api"];
      channel.show([["", t("all-channels")], ...ids.map((id) => [id, channelName(id)])]);
    },
  };
}

async function newChat() {
  const { id } = await (await write(SESSIONS)).json();
  location.assign(link("conversations", `api:${id}`));
}

/** A row keeps the address's filters and its open panel. @param {HTMLAnchorElement} row */
function point(row) {
  const [{ id, thread, at }, route] = [row.dataset, currentRoute()];
  row.href = link("conversations", id, { ...route.query, thread, at });
  row.ariaCurrent = id === route.id && at === route.query.at && (!at || thread === route.query.thread) ? "true" : null;
  return row;
}

/** @param {Chat} chat */
function row({ id, name, title, is_group, updated_at, running, waiting, goal }) {
  const activity = waiting
    ? badge("warn", t("waiting"))
    : goal
      ? goalBadge(goal)
      : running && badge("busy", t("running"));
  const node = h(
    "a",
    "row",
    h("div", "line", h("strong", "grow clip", chatName({ id, name: name ?? title })), ago(updated_at)),
    h(
      "div",
      "line",
      h("span", "muted grow clip", dotted(channelName(id), is_group && t("group"), name && title)),
      activity,
    ),
  );
  node.dataset.id = id;
  return point(node);
}
