// Everyone whom the bot knows, and those who ask to be let in.

import { dotted, h } from "../lib/dom.js";
import { draw, drawList } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { link } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { channelName, count, money, personName, t } from "../lib/words.js";
import { badge, empty, heading, searchBox, section } from "../parts/layout.js";
import { pagedList } from "../parts/paged.js";
import { pairingCard } from "../parts/waiting.js";

const REFRESH_MS = 5000;

/** @param {AbortSignal} signal @returns {View} */
export function people(signal) {
  const search = searchBox(t("search-people"), signal);
  const path = at("people");
  const list = pagedList(signal, { path, key: ({ id }) => id, row, none: "people-none", everyMs: REFRESH_MS });
  const [requests, none, lists] = [h("div", "stack"), h("div"), h("div", "stack")];
  const refresh = keepFresh(signal, async () => {
    /** @type {Overview} */
    const { pairings, channels } = await read(at("overview"));
    const card = (/** @type {Pairing} */ pairing) => pairingCard(pairing, () => list.refresh().then(refresh));
    drawList(requests, pairings, ({ code }) => code, card);
    draw(none, requests.childElementCount, (count) => !count && empty("pairings-none"));
    const listed = channels.map(({ id, admins, allow, groups }) => ({ id, admins, allow, groups }));
    draw(lists, listed, () => (listed.length ? listed.map(accessLists) : empty("channels-none")));
  });
  const side = h(
    "div",
    "stack loose",
    section(t("pairings"), requests, none),
    section(t("in-the-settings"), lists, h("a", { href: link("audit", "access") }, t("access-decisions"))),
  );
  return {
    node: h(
      "div",
      "page",
      heading(t("people"), search.node),
      h("div", "columns", section(t("known-people"), list.node), side),
    ),
    show(route) {
      search.show(route);
      return Promise.all([list.show({ q: route.query.q }), refresh()]);
    },
  };
}

/** @param {Person} person */
export function rankBadge({ grounds }) {
  if (grounds === "stranger") return badge("plain", t("rank-none"));
  return grounds === "token" || grounds.endsWith("admin")
    ? badge("busy", t("rank-admin"))
    : badge("good", t("rank-user"));
}

/** @param {Person} person */
function row(person) {
  const { id, handle, grounds, tokens, cost } = person;
  const used = t("n-tokens", count(tokens));
  const spent = cost > 0 ? [h("span", "roomy", used, " · "), t("n-cost", money(cost))] : used;
  return h(
    "a",
    { href: link("people", id), className: "row paired" },
    h("span", "clip", h("strong", "", personName(person)), handle && h("span", "muted", ` @${handle}`)),
    h("span", "right", rankBadge(person)),
    h("span", "muted clip", dotted(channelName(id), t(`grounds-${grounds}`))),
    h("span", "muted right", person.tokens > 0 && spent),
  );
}

/** @param {Pick<ChannelHealth, "id" | "admins" | "allow" | "groups">} channel */
function accessLists({ id, ...lists }) {
  const line = (/** @type {[string, string[]]} */ [name, entries]) =>
    h(
      "p",
      "excerpt",
      h("span", "muted", t(`list-${name}`), " "),
      entries.length ? h("code", "", entries.join(", ")) : "–",
    );
  return h("article", "card", h("h3", "", channelName(id)), Object.entries(lists).map(line));
}
