// What stands above a transcript: the conversation's name, and its goal's card.

import { dotted, h, icon } from "../lib/dom.js";
import { changed, link } from "../lib/route.js";
import { at, write } from "../lib/server.js";
import { channelName, chatName, duration, t } from "../lib/words.js";
import { ask, explain, iconButton, pressButtons, toast } from "./controls.js";
import { criteria, goalBadge, progress, remarks, spending } from "./goal.js";
import { PANELS } from "./panels.js";

/** Whether the card is unfolded. A phone has no room for that at first. */
const isCardOpen = () => (sessionStorage.getItem("card") ?? String(innerWidth > 900 && innerHeight > 700)) === "true";

/** @param {Pick<ChatDetails, "id" | "name" | "title" | "tokens" | "cost">} chat @param {Route["query"]} query @param {Refresh} refresh */
export function chatHeading(chat, query, refresh) {
  const { id, name, title } = chat;
  const rename = async () => {
    const input = h("input", { value: name ?? "", maxLength: 100, ariaLabel: t("name") });
    if (!(await ask(t("rename"), [input, h("p", "muted", t("rename-help"))], t("save"), "primary"))) return;
    await write(at("conversations", id, "name"), { name: input.value }, "PUT");
    await refresh();
  };
  const tab = (/** @type {string} */ panel) => {
    const isOpen = query.panel === panel;
    return h("a", { href: changed({ panel: isOpen ? null : panel }), ariaCurrent: isOpen ? "true" : null }, t(panel));
  };
  const list = link("conversations", "", { q: query.q, channel: query.channel });
  return [
    h("a", { href: list, className: "back narrow", ariaLabel: t("back-to-list") }, icon("back")),
    h(
      "div",
      "grow",
      h(
        "div",
        "line",
        h("h2", "clip", chatName({ id, name: name ?? title })),
        iconButton("rename", t("rename"), () => rename().catch((error) => toast(explain(error)))),
      ),
      h("p", "muted clip", dotted(channelName(id), spending(chat), id)),
    ),
    h("nav", { className: "tabs", ariaLabel: t("beside") }, PANELS.map(tab)),
  ];
}

/** @param {string} conversation @param {GoalCard} goal @param {Control[]} buttons @param {Refresh} refresh */
export function goalCard(conversation, goal, buttons, refresh) {
  const budget = t("n-continuations", goal.continuations, goal.max_continuations);
  const summary = h("summary", "", h("strong", "grow clip", goal.objective), progress(goal), goalBadge(goal));
  const card = h(
    "details",
    { className: "goal-card", open: isCardOpen(), ariaLabel: t("goal") },
    summary,
    h(
      "div",
      "stack",
      criteria(goal, false),
      remarks(goal),
      h(
        "div",
        "line wraps",
        pressButtons(conversation, buttons, refresh, goal.objective),
        h(
          "span",
          "muted grow right",
          dotted(
            budget,
            duration(goal.seconds),
            spending(goal),
            h("a", { href: link("goals", goal.id) }, t("details")),
          ),
        ),
      ),
    ),
  );
  summary.onclick = () => sessionStorage.setItem("card", String(!card.open));
  return card;
}
