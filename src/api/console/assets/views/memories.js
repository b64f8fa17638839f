// What the built-in agent remembers, in every chat.

import { dotted, h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { changed, link } from "../lib/route.js";
import { write } from "../lib/server.js";
import { ago, t } from "../lib/words.js";
import { actionButton, ask } from "../parts/controls.js";
import { chatLinkById, heading, personLink, searchBox } from "../parts/layout.js";
import { pagedList } from "../parts/paged.js";

const MEMORIES = "api/v1/memories";
const REFRESH_MS = 5000;

/** @param {AbortSignal} signal @returns {View} */
export function memories(signal) {
  const [search, scope] = [searchBox(t("search-memories"), signal), h("div")];
  /** @type {(memory: Memory) => HTMLElement} */
  const row = (memory) => memoryRow(memory, list.refresh);
  const list = pagedList(signal, {
    path: MEMORIES,
    key: ({ id }) => id,
    row,
    none: "memories-none",
    everyMs: REFRESH_MS,
  });
  return {
    node: h("div", "page", heading(t("memories"), search.node), scope, list.node),
    show(route) {
      const { q, chat } = route.query;
      const all = h("a", { href: changed({ chat: null }) }, t("all-chats"));
      draw(scope, [q, chat], () => chat && dotted([t("memory-of"), " ", chatLinkById(chat)], all));
      search.show(route);
      return list.show({ q, chat });
    },
  };
}

/** @param {Memory} memory @param {Refresh} refresh */
function memoryRow({ id, fact, chat, author, author_name, created_at }, refresh) {
  const remove = async () => {
    if (!(await ask(t("ask-delete-memory"), h("p", "quoted", fact), t("delete")))) return;
    await write(`${MEMORIES}/${id}`, {}, "DELETE");
    await refresh();
  };
  const source = dotted(
    personLink({ id: author, name: author_name }),
    chat !== author && chatLinkById(chat),
    ago(created_at),
    h("a", { href: link("memories", "", { chat }) }, t("same-chat")),
  );
  const about = h("div", "grow", h("p", "", fact), h("p", "muted", source));
  return h("article", "row line", about, actionButton(t("delete"), remove));
}
