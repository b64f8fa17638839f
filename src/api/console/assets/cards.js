// A goal and an approval, with the buttons that an admin has on them.

import { CONSOLE, read } from "./server.js";
import { ago, badge, button, h, json, link, t, toast } from "./ui.js";

const GOAL_TONES = { running: "busy", met: "good", saved: "plain", paused: "plain" };

function controls(conversation, buttons, refresh) {
  const press = (action) => async () => {
    const { notice } = await read(`${CONSOLE}/conversations/${encodeURIComponent(conversation)}/press`, {
      body: { action },
    });
    if (notice) toast(notice);
    await refresh();
  };
  const isPrimary = (name) => name === "approve" || name === "resume";
  return h("div.actions", buttons.map(({ name, action }) => button(t(name), press(action), isPrimary(name))));
}

export const goalBadge = (goal) => badge(GOAL_TONES[goal.state] ?? "warn", t(`goal-${goal.state}`));

export function goalCard({ id, goal, goal_buttons }, refresh) {
  const criterion = ({ text, evidence }) =>
    h(
      evidence ? "li.met" : "li",
      h("span.tick", { role: "img", ariaLabel: t(evidence ? "criterion-met" : "criterion-open") }),
      h("div", text, evidence && h("q", evidence)),
    );
  const [used, allowed] = [goal.continuation_count, goal.max_continuations];
  const saysMore = goal.criteria.some(({ text, evidence }) => evidence || text !== goal.objective);
  return h(
    "section.card.goal",
    h("div.line", h("h3.grow", t("goal")), goalBadge(goal)),
    h("p.objective", goal.objective),
    saysMore && h("ul.criteria", goal.criteria.map(criterion)),
    h("div.line.muted", h("span.grow", t("continuations")), `${used} / ${allowed}`),
    h("progress", { value: used, max: allowed || 1, ariaLabel: t("continuations") }),
    controls(id, goal_buttons, refresh),
  );
}

export function approvalCard({ conversation, tool_name, arguments: given, expires_at, buttons }, refresh) {
  return h(
    "article.card.approval",
    h("div.line", h("code.grow", tool_name), badge("warn", t("needs-approval"))),
    json(given),
    h(
      "div.line.wraps",
      h("a.clip", { href: link("conversations", conversation) }, conversation),
      h("span.muted.grow", expires_at && [t("expires"), " ", ago(expires_at)]),
      controls(conversation, buttons, refresh),
    ),
  );
}
