// The schedules of every chat, each with its state and its last error.

import { dotted, h } from "../lib/dom.js";
import { link } from "../lib/route.js";
import { write } from "../lib/server.js";
import { ago, clock, duration, t } from "../lib/words.js";
import { actionButton, ask } from "../parts/controls.js";
import { badge, chatLinkById, choiceBox, heading, personLink } from "../parts/layout.js";
import { pagedList } from "../parts/paged.js";

const SCHEDULES = "api/v1/schedules";
/** @type {Record<Schedule["state"], Tone>} */
const TONES = { active: "good", paused: "plain", proposed: "warn", ended: "plain" };

/** @param {AbortSignal} signal @returns {View} */
export function schedules(signal) {
  const state = choiceBox("state", t("state"));
  /** @type {(schedule: Schedule) => HTMLElement} */
  const row = (schedule) => scheduleRow(schedule, list.refresh);
  const list = pagedList(signal, { path: SCHEDULES, key: ({ id }) => id, row, none: "schedules-none" });
  return {
    node: h("div", "page", heading(t("schedules"), state.node), list.node),
    show({ query }) {
      state.show([["", t("all-states")], ...Object.keys(TONES).map((name) => [name, t(`schedule-${name}`)])]);
      return list.show({ state: query.state });
    },
  };
}

/** @param {Schedule} schedule */
function timing({ at, cron, every_seconds, timezone }) {
  if (at) return clock(at);
  return cron ? [h("code", "", cron), ` (${timezone})`] : t("every", duration(every_seconds ?? 0));
}

/** @param {Schedule} schedule @param {Refresh} refresh */
function scheduleRow(schedule, refresh) {
  const { task, kind, state, running, next_run_at, last_run_at, last_outcome, last_error } = schedule;
  const owner = personLink({ id: schedule.owner, name: schedule.owner_name });
  const place = schedule.conversation !== schedule.owner && chatLinkById(schedule.conversation);
  const last = last_run_at && [t("last-run"), " ", ago(last_run_at), `: ${t(`outcome-${last_outcome}`)}`];
  const hasRuns = last_run_at && kind !== "reminder";
  const runs = hasRuns && h("a", { href: link("conversations", schedule.runs_in) }, t("its-runs"));
  const shown = running ? badge("busy", t("running")) : badge(TONES[state], t(`schedule-${state}`));
  return h(
    "article",
    "row line wraps",
    h(
      "div",
      "about",
      h("div", "line", h("h3", "excerpt", task), shown),
      h("p", "muted", dotted(t(`kind-${kind}`), timing(schedule), owner, place)),
      h("p", "muted", dotted(next_run_at && [t("next-run"), " ", ago(next_run_at)], last, runs)),
      last_error && h("p", "problem", last_error),
    ),
    h("div", "actions", buttons(schedule, refresh)),
  );
}

/** @param {Schedule} schedule @param {Refresh} refresh */
function buttons({ id, task, state, running }, refresh) {
  /** @param {string} verb @param {string} label @param {string} [question] */
  const button = (verb, label, question) =>
    actionButton(label, async () => {
      if (question && !(await ask(question, h("p", "quoted", task), label, verb === "delete" ? "danger" : "primary")))
        return;
      const path = `${SCHEDULES}/${id}`;
      await (verb === "delete" ? write(path, {}, "DELETE") : write(`${path}/${verb}`));
      await refresh();
    });
  return [
    running ? button("stop", t("stop")) : state !== "proposed" && button("run", t("run-now"), t("ask-run")),
    state === "active" && button("pause", t("pause")),
    state === "paused" && button("resume", t("resume")),
    state === "proposed" && button("resume", t("start"), t("ask-start-schedule")),
    button("delete", t("delete"), t("ask-delete-schedule")),
  ];
}
