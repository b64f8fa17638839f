// Goals, spending and errors by day.

import { dotted, fill, h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { at, read } from "../lib/server.js";
import { count, counted, day, money, t } from "../lib/words.js";
import { showRefusal } from "./layout.js";

const REFRESH_MS = 10_000;

/** @typedef {Exclude<keyof Day, "date">} Measure */

/** @type {Measure[]} */
const MEASURES = ["goals_set", "goals_met", "tokens", "cost", "errors"];

/** @param {AbortSignal} signal */
export function plots(signal) {
  const node = h("section", { className: "plots", ariaLabel: t("by-day") });
  /** @type {Query} */
  let query = {};
  const load = async () => {
    /** @type {{ days: Day[] }} */
    const { days } = await read(at("figures"), query);
    draw(node, days, build);
  };
  const refresh = keepFresh(signal, load, { everyMs: REFRESH_MS, onRefused: showRefusal(node) });
  const show = (/** @type {Query} */ wanted) => {
    query = wanted;
    return refresh();
  };
  return { node, show };
}

/** @param {Measure} measure @param {number} value */
const format = (measure, value) => (measure === "cost" ? money(value) : count(value));

/** @param {Day[]} days */
function build(days) {
  const hasPrices = days.some(({ cost }) => cost > 0);
  return [
    plot(t("goals"), days, ["goals_set", "goals_met"]),
    hasPrices ? plot(t("spending"), days, ["cost"], "tokens") : plot(t("spending"), days, ["tokens"]),
    plot(t("errors"), days, ["errors"]),
    h("details", "", h("summary", "", t("as-table")), h("div", { className: "wide", tabIndex: 0 }, table(days))),
  ];
}

/**
 * The caption has the sums, or the figures of the day that is pointed at.
 * @param {string} title
 * @param {Day[]} days
 * @param {Measure[]} drawn Each is a bar, in front of the one before.
 * @param {Measure[]} others
 */
function plot(title, days, drawn, ...others) {
  const highest = Math.max(...days.flatMap((one) => drawn.map((measure) => one[measure])));
  const [when, figures] = [h("span", "muted"), h("p", "figures")];
  const describe = (/** @type {Day[]} */ some) => {
    const figure = (/** @type {Measure} */ measure) => {
      const sum = some.reduce((total, one) => total + one[measure], 0);
      const key = drawn.length > 1 && h("i", measure);
      return h("span", "", h("strong", "", format(measure, sum)), " ", key, t(counted(`measure-${measure}`, sum)));
    };
    fill(when, some.length === 1 ? day(some[0].date) : t("last-days", some.length));
    fill(figures, [...drawn, ...others].map(figure));
  };
  const bar = (/** @type {Day} */ one, /** @type {Measure} */ measure) => {
    const node = h("i", measure);
    node.style.height = `${Math.max((100 * one[measure]) / highest, 4)}%`;
    return one[measure] > 0 && node;
  };
  const column = (/** @type {Day} */ one) =>
    h(
      "div",
      { onpointerenter: () => describe([one]) },
      drawn.map((measure) => bar(one, measure)),
    );
  describe(days);
  const peak = highest > 0 && t("peak", format(drawn[0], highest));
  const [first, last] = [day(days[0].date), day(days[days.length - 1].date)];
  const ariaLabel = dotted(title, `${first} – ${last}`, peak).join("");
  return h(
    "figure",
    "card",
    h("figcaption", "line", h("h3", "grow", title), when),
    figures,
    h("div", { className: "bars", role: "img", ariaLabel, onpointerleave: () => describe(days) }, days.map(column)),
    h(
      "p",
      "axis",
      [first, peak, last].map((text) => h("span", "", text)),
    ),
  );
}

/** @param {Day[]} days */
function table(days) {
  const row = (/** @type {Day} */ one) =>
    h(
      "tr",
      "",
      h("td", "", day(one.date)),
      MEASURES.map((measure) => h("td", "right", format(measure, one[measure]))),
    );
  const headings = MEASURES.map((measure) => h("th", "right", t(`column-${measure}`)));
  return h("table", "", h("tr", "", h("th", "", t("utc-day")), headings), days.toReversed().map(row));
}
