// The front page: what is being worked on, what needs the operator, and what it has cost.

import { h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { changed, currentRoute } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { count, personName, t } from "../lib/words.js";
import { goalList } from "../parts/goal.js";
import { choiceBox, heading } from "../parts/layout.js";
import { plots } from "../parts/plots.js";
import { waitingList } from "../parts/waiting.js";

const PEOPLE_REFRESH_MS = 60_000;

/** @param {AbortSignal} signal @returns {View} */
export function goals(signal) {
  const states = h("nav", { className: "tabs", ariaLabel: t("state") });
  const list = goalList(signal, ({ counts }) => draw(states, [counts, location.hash], () => stateTabs(counts)));
  const [figures, waiting] = [plots(signal), waitingList(signal)];
  const [owner, period] = [choiceBox("person", t("person")), choiceBox("days", t("period"))];
  const loadPeople = async () => {
    /** @type {Page<Person>} */
    const { data } = await read(at("people"), { limit: "200" });
    // Anyone further on is chosen from their own page.
    const { person } = currentRoute().query;
    if (person && !data.some(({ id }) => id === person)) {
      data.push(await read(at("people", person)).catch(() => ({ id: person })));
    }
    const label = (/** @type {Person} */ one) => {
      const hasNamesake = one.name && data.some(({ id, name }) => id !== one.id && name === one.name);
      return hasNamesake ? `${personName(one)} (${one.id})` : personName(one);
    };
    owner.show([["", t("everyone")], ...data.map((one) => [one.id, label(one)])]);
  };
  const refreshPeople = keepFresh(signal, loadPeople, { everyMs: PEOPLE_REFRESH_MS });
  const main = h("section", { className: "goals", ariaLabel: t("goals") }, states, list.node);
  return {
    node: h(
      "div",
      "page",
      heading(t("goals"), owner.node, period.node),
      h("div", "front", figures.node, waiting.node, main),
    ),
    show({ query: { state, person, days } }) {
      period.show([["", t("last-days", 30)], ...["7", "90"].map((days) => [days, t("last-days", days)])]);
      return Promise.all([
        list.show({ state, person }),
        waiting.refresh(),
        figures.show({ person, days }),
        refreshPeople(),
      ]);
    },
  };
}

/** @param {GoalList["counts"]} counts */
function stateTabs(counts) {
  const chosen = currentRoute().query.state ?? "";
  const all = Object.values(counts).reduce((sum, count) => sum + count, 0);
  return Object.entries({ "": all, ...counts }).map(([state, number]) =>
    h(
      "a",
      { href: changed({ state }), ariaCurrent: state === chosen ? "true" : null },
      t(`group-${state || "all"}`),
      h("span", "count", count(number)),
    ),
  );
}
