// What waits for the operator: approvals, strangers, stuck replies, and channels and gateways that are down.

import { dotted, h } from "../lib/dom.js";
import { draw, drawList, hold } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { link } from "../lib/route.js";
import { at, read, write } from "../lib/server.js";
import { steadily } from "../lib/steady.js";
import { ago, around, channelName, personName, t } from "../lib/words.js";
import { actionButton, pressButtons } from "./controls.js";
import { badge, chatLink, empty, personLink, section } from "./layout.js";

/** @typedef {{ key: string, build: () => HTMLElement, data: unknown }} Matter */

/** @param {AbortSignal} signal */
export function waitingList(signal) {
  const [list, foot] = [h("div", "stack"), h("div")];
  const refresh = keepFresh(signal, async () => {
    /** @type {Overview} */
    const { approvals, pairings, parked, channels, gateways } = await read(at("overview"));
    const deaf = channels.filter(({ ready }) => !ready);
    const failing = gateways.filter(({ working }) => working === false);
    const all = [
      ...deaf.map(({ id, problem }) => fault(channelName(id), t("deaf"), problem)),
      ...failing.map(({ id, last_error }) => fault(gatewayName(id), t("failing"), last_error?.text)),
      ...approvals.map((data) => matter(data.id, data, () => approvalCard(data, refresh))),
      ...pairings.map((data) => matter(data.code, data, () => pairingCard(data, refresh))),
      ...parked.map((data) =>
        matter(`${data.conversation.id} ${data.position}`, data, () => parkedCard(data, refresh)),
      ),
    ];
    drawList(
      list,
      all,
      ({ key }) => key,
      ({ build }) => build(),
    );
    draw(foot, list.childElementCount, (count) => !count && empty("nothing-waits"));
  });
  const node = section(t("needs-you"), list, foot);
  node.className = "waiting";
  return { node, refresh };
}

/** @type {(key: string, data: unknown, build: () => HTMLElement) => Matter} */
const matter = (key, data, build) => ({ key, data, build });

/** @param {string} id */
export const gatewayName = (id) => (id === "default" ? t("default-gateway") : id);

/** @param {string} name @param {string} state @param {string | null | undefined} problem */
function fault(name, state, problem) {
  const title = h("h3", "grow", h("a", { href: link("system") }, name));
  const build = () => h("article", "card", h("div", "line", title, badge("bad", state)), h("p", "text", problem));
  return matter(`${state} ${name}`, problem, build);
}

/** The card stays as large as it was, so that the next one does not move under the pointer. @param {HTMLElement} card @param {string} outcome */
function settle(card, outcome) {
  hold(card);
  card.tabIndex = -1;
  if (card.contains(document.activeElement)) card.focus({ preventScroll: true });
  steadily(() => card.querySelector(".actions")?.replaceChildren(h("span", "outcome", outcome)));
  card.classList.add("decided");
}

/** @param {Approval} approval @param {Refresh} refresh @returns {HTMLElement} */
export function approvalCard({ conversation, requester, text, expires_at, buttons }, refresh) {
  /** @type {Parameters<typeof pressButtons>[2]} */
  const then = ({ name }, notice) => {
    settle(card, notice ? t("not-done") : t(`done-${name}`));
    return refresh();
  };
  const isPrivate = conversation.name === requester.name;
  const place = chatLink(isPrivate ? { id: conversation.id, name: channelName(conversation.id) } : conversation);
  const card = h(
    "article",
    "card approval",
    h("div", "line", h("h3", "grow", dotted(personLink(requester), place)), badge("warn", t("approval"))),
    h("p", "request", text),
    h(
      "div",
      "line wraps",
      pressButtons(conversation.id, buttons, then),
      expires_at && h("span", "muted grow right", around("expires", ago(expires_at))),
    ),
  );
  return card;
}

/** @param {Pairing} pairing @param {Refresh} refresh @returns {HTMLElement} */
export function pairingCard({ code, person, expires_at }, refresh) {
  const decide = (/** @type {boolean} */ approve) => async () => {
    await write(at("pairings", code), { approve });
    settle(card, approve ? t("done-let-in") : t("done-turn-away"));
    await refresh();
  };
  const buttons = [actionButton(t("let-in"), decide(true), "primary"), actionButton(t("turn-away"), decide(false))];
  const card = h(
    "article",
    "card",
    h("div", "line", h("h3", "grow", personName(person)), badge("warn", t("pairing"))),
    h("p", "muted", dotted(person.id, [t("code"), " ", h("code", "", code)])),
    h(
      "div",
      "line wraps",
      h("div", "actions", buttons),
      h("span", "muted grow right", around("expires", ago(expires_at))),
    ),
  );
  return card;
}

/** @param {Parked} reply @param {Refresh} refresh @returns {HTMLElement} */
function parkedCard({ conversation, position, created_at, text, reason }, refresh) {
  const retry = async () => {
    await write(at("parked", "retry"), { conversation: conversation.id, position });
    settle(card, t("done-retry"));
    await refresh();
  };
  const card = h(
    "article",
    "card",
    h("div", "line", h("h3", "grow", chatLink(conversation)), badge("bad", t("parked"))),
    h("p", "quoted", text),
    h("p", "problem", reason),
    h("div", "line", h("div", "actions grow", actionButton(t("retry"), retry)), ago(created_at)),
  );
  return card;
}
