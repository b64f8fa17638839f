// Each channel and gateway with its state and its last error, and the turns that have failed.

import { dotted, h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { link } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { ago, channelName, count, lookUp, t } from "../lib/words.js";
import { badge, chatLink, empty, facts, heading, section } from "../parts/layout.js";
import { gatewayName } from "../parts/waiting.js";

/** @param {AbortSignal} signal @returns {View} */
export function system(signal) {
  const [figures, channels, gateways, errors] = [h("div"), h("div", "list"), h("div", "list"), h("div", "list")];
  const refresh = keepFresh(signal, async () => {
    /** @type {[Overview, { data: TurnError[] }]} */
    const [overview, failed] = await Promise.all([read(at("overview")), read(at("errors"))]);
    const { queued_turns, owed_replies, parked_replies, version } = overview;
    draw(figures, [queued_turns, owed_replies, parked_replies, version], () =>
      facts([
        [t("queued-turns"), count(queued_turns)],
        [t("owed-replies"), count(owed_replies)],
        [t("parked-replies"), count(parked_replies)],
        [t("version"), version],
      ]),
    );
    draw(channels, overview.channels, (all) => (all.length ? all.map(channel) : empty("channels-none")));
    draw(gateways, overview.gateways, (all) => all.map(gateway));
    draw(errors, failed.data, (all) => (all.length ? all.map(error) : empty("errors-none")));
  });
  const parts = h("div", "stack loose", section(t("channels"), channels), section(t("gateways"), gateways));
  const columns = h("div", "columns even", parts, section(t("recent-errors"), errors));
  const audit = h("a", { href: link("audit") }, t("audit-record"));
  return { node: h("div", "page", heading(t("system"), audit), figures, columns), show: refresh };
}

/** @param {LastError | null} error */
const lastError = (error) =>
  error && h("p", "text", h("span", "muted", t("last-error"), " ", ago(error.at), " · "), error.text);

/** @param {ChannelHealth} channel */
function channel({ id, kind, ready, standing_by, last_heard, problem, last_error }) {
  const state = ready ? badge("good", standing_by ? t("standing-by") : t("listening")) : badge("bad", t("deaf"));
  const heard = last_heard ? [t("last-heard"), " ", ago(last_heard)] : t("never-heard");
  return h(
    "article",
    "row",
    h("div", "line", h("h3", "grow", channelName(id)), state),
    h("p", "muted", dotted(kind !== id && channelName(kind), heard)),
    problem ? h("p", "problem", problem) : lastError(last_error),
  );
}

/** @param {GatewayHealth} gateway */
function gateway({ id, kind, agent, working, last_error }) {
  const used = working ? badge("good", t("answering")) : badge("bad", t("failing"));
  return h(
    "article",
    "row",
    h("div", "line", h("h3", "grow", gatewayName(id)), working === null ? badge("plain", t("unused")) : used),
    h("p", "muted", dotted(lookUp(`gateway-${kind}`) ?? kind, agent)),
    lastError(last_error),
  );
}

/** @param {TurnError} error */
const error = ({ at, conversation, gateway, text }) =>
  h(
    "article",
    "row",
    h("div", "line", h("h3", "grow clip", dotted(chatLink(conversation), gateway !== "default" && gateway)), ago(at)),
    h("p", "text", text),
  );
