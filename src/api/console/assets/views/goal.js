// One goal: what it asks for, the evidence, what it made and cost, and how it went.

import { dotted, h } from "../lib/dom.js";
import { draw, drawList } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { link } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { actorName, channelName, chatName, clock, count, duration, money, t } from "../lib/words.js";
import { fileButton, pressButtons } from "../parts/controls.js";
import { criteria, goalBadge, remarks } from "../parts/goal.js";
import { backLink, badge, empty, facts, personLink, section, showRefusal } from "../parts/layout.js";
import { approvalCard } from "../parts/waiting.js";

/** @param {AbortSignal} signal @param {string} id @returns {View} */
export function goal(signal, id) {
  const [head, figures, approvals, work, course] = [
    h("div", "stack"),
    h("div"),
    h("div", "stack"),
    h("div", "stack loose"),
    h("div"),
  ];
  const load = async () => {
    /** @type {GoalDetails} */
    const data = await read(at("goals", id));
    const { goal, conversation, thread, files, changes, changed_files } = data;
    draw(head, [goal.objective, goal.state_text, data.goal_buttons, conversation], () => {
      const chat = h("a", { href: link("conversations", conversation.id, { thread }) }, t("in-chat"));
      const place = conversation.name !== goal.owner.name && chatName(conversation);
      const about = dotted(personLink(goal.owner), channelName(conversation.id), place, clock(goal.created_at), chat);
      return [
        h("h1", "", goal.objective),
        h(
          "div",
          "line wraps",
          goalBadge(goal),
          h("span", "muted grow", about),
          pressButtons(conversation.id, data.goal_buttons, refresh, goal.objective),
        ),
      ];
    });
    draw(figures, goal, costs);
    drawList(
      approvals,
      data.approvals,
      ({ id }) => id,
      (approval) => approvalCard(approval, refresh),
    );
    const remarked = [goal.notes, goal.latest, goal.waiting_until, goal.unattended];
    draw(work, [goal.criteria, remarked, files, changes, changed_files], () => [
      section(t("criteria"), h("div", "card", criteria(goal, true), remarks(goal))),
      section(t("files"), files.length ? h("div", "actions", files.map(fileButton)) : empty("goal-files-none")),
      changed_files > 0 && changedFiles(changes, changed_files),
    ]);
    draw(course, data.timeline, (moments) =>
      section(t("timeline"), moments.length ? h("ol", "timeline card", moments.map(moment)) : empty("timeline-none")),
    );
  };
  const refresh = keepFresh(signal, load, { onRefused: showRefusal(head) });
  const columns = h("div", "columns", h("div", "stack loose", approvals, work), course);
  return { node: h("div", "page", backLink(link("goals"), t("goals")), head, figures, columns), show: refresh };
}

/** @param {GoalCard} goal */
const costs = (goal) =>
  facts([
    [t("criteria-met"), `${goal.items_met} / ${goal.items}`],
    [t("time"), duration(goal.seconds)],
    [t("column-tokens"), count(goal.tokens)],
    [t("column-cost"), goal.cost > 0 && money(goal.cost)],
    [t("continuations"), `${goal.continuations} / ${goal.max_continuations}`],
  ]);

/** @param {ChangedFile[]} changes @param {number} total */
function changedFiles(changes, total) {
  const row = (/** @type {ChangedFile} */ { path, added, removed, is_new }) =>
    h(
      "div",
      "row paired",
      h("span", "", h("code", "", path), " ", is_new && badge("plain", t("new-file"))),
      h("span", "muted right", `+${added} −${removed}`),
    );
  const rest = total > changes.length && h("p", "row muted", t("n-more", count(total - changes.length)));
  return section(t("changed-files"), h("div", "list", changes.map(row), rest));
}

/** @param {Moment} moment */
function moment({ at, kind, state_text, by, score, lines }) {
  const title = kind === "moved" ? state_text : t(`moment-${kind}`, ...(score ?? []));
  return h(
    "li",
    kind,
    h("div", "line", h("h3", "grow", dotted(title, kind === "judged" && state_text)), clock(at)),
    by && h("p", "muted", actorName(by)),
    lines.map((line) => h("p", "text", line)),
  );
}
