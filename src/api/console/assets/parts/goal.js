// A goal as a row of a list, and as the card that a chat shows.

import { dotted, h, icon } from "../lib/dom.js";
import { link } from "../lib/route.js";
import { at } from "../lib/server.js";
import { ago, channelName, clock, count, duration, money, personName, t } from "../lib/words.js";
import { badge } from "./layout.js";
import { pagedList } from "./paged.js";

/** @type {Record<GoalGroup, Tone>} */
const TONES = { working: "busy", needs_user: "warn", stopped: "bad", met: "good", cleared: "plain" };

/** @param {GoalSummary} goal */
export function goalBadge({ group, state, state_text }) {
  return badge(state === "paused" || state === "saved" ? "plain" : TONES[group], state_text);
}

/** @param {GoalSummary} goal */
export function progress({ items_met, items }) {
  const meter = h("progress", { max: items || 1, value: items_met, ariaLabel: t("criteria") });
  return h("span", "progress", meter, `${items_met}/${items}`);
}

/** @param {{ tokens: number, cost: number }} spent */
export const spending = ({ tokens, cost }) =>
  dotted(t("n-tokens", count(tokens)), cost > 0 && t("n-cost", money(cost)));

/** @param {GoalSummary} goal */
function goalRow(goal) {
  const { id, objective, owner, seconds, created_at } = goal;
  const about = dotted(personName(owner), channelName(owner.id), ago(created_at));
  return h(
    "a",
    { href: link("goals", id), className: "row paired" },
    h("strong", "clip", objective),
    h("span", "right", goalBadge(goal)),
    h("span", "muted clip", about, h("span", "roomy", " · ", dotted(duration(seconds), spending(goal)))),
    h("span", "muted right", progress(goal)),
  );
}

/** @param {AbortSignal} signal @param {(first: GoalList) => void} [onRead] */
export function goalList(signal, onRead) {
  return pagedList(signal, { path: at("goals"), key: (goal) => goal.id, row: goalRow, none: "goals-none", onRead });
}

/** @param {GoalCard} goal @param {boolean} isWhole Otherwise only the reasons against it are shown, as in a chat. */
export function criteria(goal, isWhole) {
  const item = (/** @type {GoalItem} */ { text, met, evidence, reason, output }) =>
    h(
      "li",
      met ? "met" : "",
      h("span", { className: "tick", role: "img", ariaLabel: met ? t("met") : t("not-met") }, met && icon("met")),
      h(
        "div",
        "",
        h("p", "", text === goal.objective ? t("the-objective") : text),
        isWhole && evidence && h("p", "evidence", evidence),
        (isWhole || !met) && reason && h("p", "muted", t("verifier-says", reason)),
        isWhole && output && h("pre", { tabIndex: 0 }, output),
      ),
    );
  return h("ol", "criteria", goal.criteria.map(item));
}

/** What else its card says. @param {GoalCard} goal */
export const remarks = ({ notes, latest, waiting_until, unattended }) => [
  waiting_until && h("p", "note", t("waits-until"), " ", clock(waiting_until)),
  notes.map((note) => h("p", "note", note)),
  latest && h("p", "muted", t("latest", latest)),
  unattended && h("p", "muted", t("unattended")),
];
