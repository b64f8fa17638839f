// How the channels are doing, and what waits for the operator.

import { approvalCard } from "./cards.js";
import { CONSOLE, call, read } from "./server.js";
import { ago, badge, button, empty, h, keepFresh, link, region, t } from "./ui.js";

export function overview(signal) {
  const act = (path, body) => () => call(`${CONSOLE}/${path}`, { body }).finally(refresh);
  const rows = {
    channels: channel,
    approvals: (approval) => approvalCard(approval, refresh),
    pairings: (request) => pairing(request, act),
    parked: (reply) => parked(reply, act),
  };
  const [figures, about] = [h("div.figures"), h("p.muted")];
  const drawFigures = region(figures, (counts) =>
    Object.entries(counts).map(([key, count]) => h("div.card", h("strong", String(count)), h("span.muted", t(key)))),
  );
  const sections = Object.entries(rows).map(([name, row]) => {
    const list = h("div.stack");
    const draw = region(list, (items) => (items.length ? items.map(row) : empty(`${name}-none`)));
    return { name, draw, node: h("section", { ariaLabel: t(name) }, h("h2", t(name)), list) };
  });
  const refresh = keepFresh(signal, async () => {
    const data = await read(`${CONSOLE}/overview`, { signal });
    const { queued_turns, owed_replies, parked_replies } = data;
    const decisions = data.approvals.length + data.pairings.length;
    drawFigures({ queued_turns, owed_replies, decisions, parked_replies });
    for (const { name, draw } of sections) draw(data[name]);
    about.textContent = `${t("agent")} ${data.agent} · goalpost ${data.version}`;
  });
  const heading = h("div.line.wraps", h("h1.grow", t("overview")), about);
  return h("div.page", heading, figures, h("div.columns", sections.map(({ node }) => node)));
}

function channel({ id, ready, standing_by, last_heard, problem }) {
  const state = ready ? badge("good", t(standing_by ? "standing-by" : "listening")) : badge("bad", t("deaf"));
  return h(
    "article.card",
    h("div.line", h("h3.grow.channel", id), state),
    h("p.muted", last_heard ? [t("last-heard"), " ", ago(last_heard)] : t("never-heard")),
    problem && h("p.problem", problem),
  );
}

function pairing({ code, name, user, expires_at }, act) {
  const decide = (approve) => act(`pairings/${encodeURIComponent(code)}`, { approve });
  return h(
    "article.card",
    h("div.line", h("h3.grow", name), h("code", code)),
    h(
      "div.line.wraps",
      h("span.muted.grow", user, " · ", t("expires"), " ", ago(expires_at)),
      h("div.actions", button(t("let-in"), decide(true), true), button(t("deny"), decide(false))),
    ),
  );
}

function parked({ conversation, position, created_at, text, reason }, act) {
  return h(
    "article.card",
    h("div.line", h("a.grow.clip", { href: link("conversations", conversation) }, conversation), ago(created_at)),
    h("p.text", text),
    h("div.line", h("p.problem.grow", reason), button(t("retry"), act("parked/retry", { conversation, position }))),
  );
}
