// One person: why they are let in, their grants, their goals and what they spend.

import { dotted, h } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { keepFresh } from "../lib/fresh.js";
import { link } from "../lib/route.js";
import { at, read, write } from "../lib/server.js";
import { ago, channelName, chatName, personName, t } from "../lib/words.js";
import { actionButton, ask, toast } from "../parts/controls.js";
import { goalList } from "../parts/goal.js";
import { backLink, chatLink, empty, section, showRefusal } from "../parts/layout.js";
import { plots } from "../parts/plots.js";
import { rankBadge } from "./people.js";

/** @param {AbortSignal} signal @param {string} id @returns {View} */
export function person(signal, id) {
  const [head, grants, figures, goals] = [h("div", "stack"), h("div"), plots(signal), goalList(signal)];
  const load = async () => {
    /** @type {PersonDetails} */
    const person = await read(at("people", id));
    const { name, handle, grounds, standing, private_chat } = person;
    const chat = private_chat && h("a", { href: link("conversations", private_chat) }, t("private-chat"));
    const filtered = h("a", { href: link("goals", "", { person: id }) }, t("their-goals"));
    draw(head, [name, handle, grounds, standing, private_chat], () => [
      h("div", "line", h("h1", "", personName(person)), rankBadge(person)),
      h(
        "div",
        "line wraps",
        h(
          "div",
          "grow",
          h("p", "", t(`grounds-${grounds}`)),
          h("p", "muted", dotted(channelName(id), handle && `@${handle}`, id, chat, filtered)),
        ),
        h("div", "actions", grounds !== "token" && changes(person, refresh)),
      ),
    ]);
    draw(grants, person.grants, (all) =>
      all.length
        ? h(
            "div",
            "list",
            all.map((one) => grant(one, id, refresh)),
          )
        : empty("grants-none"),
    );
  };
  const refresh = keepFresh(signal, load, { onRefused: showRefusal(head) });
  const columns = h("div", "columns", section(t("goals"), goals.node), section(t("grants"), grants));
  return {
    node: h("div", "page", backLink(link("people"), t("people")), head, figures.node, columns),
    show: () => Promise.all([refresh(), figures.show({ person: id }), goals.show({ person: id })]),
  };
}

/** @param {Person} person @param {Refresh} refresh */
function changes(person, refresh) {
  const { grounds, standing } = person;
  /** @param {string} name @param {Standing} wanted */
  const change = (name, wanted) => {
    const act = async () => {
      // Anyone can take anyone's name.
      const who = h("p", "quoted", dotted(person.handle && `@${person.handle}`, person.id));
      const body = [who, h("p", "muted", t(`ask-${name}-detail`))];
      const question = t(`ask-${name}`, personName(person));
      if (!(await ask(question, body, t(name), name === "pair" ? "primary" : "danger"))) return;
      /** @type {Person} */
      const now = await (await write(at("people", person.id, "standing"), wanted, "PUT")).json();
      const hasKept = name === "revoke" ? now.grounds !== "stranger" : !wanted.admin && now.grounds === "listed_admin";
      if (hasKept) toast(t("still-let-in", t(`grounds-${now.grounds}`)));
      await refresh();
    };
    return actionButton(t(name), act);
  };
  return [
    ["stranger", "open_group"].includes(grounds) && change("pair", { paired: true, admin: false }),
    !grounds.endsWith("admin") && change("make-admin", { paired: standing.paired, admin: true }),
    standing.admin && change("unmake-admin", { paired: standing.paired, admin: false }),
    standing.paired && change("revoke", { paired: false, admin: false }),
  ];
}

/** @param {Grant} grant @param {string} person @param {Refresh} refresh */
function grant({ id, conversation, tool, site, approves, giver, holder, given_at }, person, refresh) {
  const verb = approves ? t("always-approves") : t("always-rejects");
  const what = () => dotted(tool ? [verb, " ", h("code", "", tool)] : t("unattended"), site);
  const givenTo = t("given-to", holder ? personName(holder) : t("everyone"));
  const whose = holder?.id === person ? giver && t("given-by", personName(giver)) : givenTo;
  const withdraw = async () => {
    const about = h("p", "quoted", dotted(what(), chatName(conversation), givenTo));
    if (!(await ask(t("ask-withdraw"), [about, h("p", "muted", t("ask-withdraw-detail"))], t("withdraw")))) return;
    await write(at("conversations", conversation.id, "grants", id), {}, "DELETE");
    await refresh();
  };
  const source = h("p", "muted", dotted(chatLink(conversation), whose, ago(given_at)));
  return h("article", "row line", h("div", "grow", h("p", "", what()), source), actionButton(t("withdraw"), withdraw));
}
