// Building blocks. Every string becomes a text node, so nothing that a user wrote is ever parsed as HTML.

import { Refusal } from "./server.js";

const REFRESH_MS = 2000;
const TOAST_MS = 6000;

let strings = {};
let toastTimer;

export async function loadStrings() {
  const headers = localStorage.lang ? { "accept-language": localStorage.lang } : {};
  const loaded = await (await fetch("console/strings.json", { headers })).json();
  strings = loaded.strings;
  document.documentElement.lang = loaded.lang;
}

export const t = (key, fallback = key) => strings[key.replaceAll(/[_.]/g, "-")] ?? fallback;

// h("p.muted", { title: "…" }, "text", node, [more]). The properties are optional; null and false are skipped.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

// Draws into `node` only when the data has changed, so that focus, selection and open folds survive a refresh.
export function region(node, draw) {
  let drawn;
  return (data) => {
    // The minute is part of it, since "3 minutes ago" goes stale by itself.
    const key = JSON.stringify([data, node.querySelector("time.ago") && new Date().getMinutes()]);
    if (key !== drawn) fill(node, draw(data));
    drawn = key;
  };
}

// Runs `load` now and every few seconds while the page is in sight. Returns a way to run it at once.
export function keepFresh(signal, load) {
  let latest = Promise.resolve();
  const refresh = () => (latest = latest.then(() => signal.aborted || load()).catch(report));
  const tick = async () => {
    if (!document.hidden) await refresh();
    if (!signal.aborted) setTimeout(tick, REFRESH_MS);
  };
  tick();
  return refresh;
}

export function toast(text) {
  const node = fill(document.getElementById("toast"), text);
  node.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (node.hidden = true), TOAST_MS);
}

export function report(error) {
  if (error.name !== "AbortError") toast(error instanceof Refusal ? error.message : t("unreachable"));
}

export function button(label, act, isPrimary = false) {
  const onclick = async () => {
    node.disabled = true;
    await Promise.resolve().then(act).catch(report);
    node.disabled = false;
  };
  const node = h(isPrimary ? "button.primary" : "button", { type: "button", onclick }, label);
  return node;
}

export const badge = (tone, text) => h(`span.badge.${tone}`, text);
export const empty = (key) => h("p.empty", t(key));
export const json = (value) => h("pre", JSON.stringify(value, null, 2));
export const link = (page, id) => `#/${page}/${encodeURIComponent(id)}`;

const UNITS = { day: 86400, hour: 3600, minute: 60 };

export function ago(moment) {
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const unit = Object.keys(UNITS).find((name) => Math.abs(seconds) >= UNITS[name]);
  const format = new Intl.RelativeTimeFormat(document.documentElement.lang, { style: "short" });
  return time("time.ago", moment, unit ? format.format(Math.trunc(seconds / UNITS[unit]), unit) : t("just-now"));
}

export function clock(moment) {
  const date = new Date(moment);
  const day = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  const options = { ...day, hour: "numeric", minute: "2-digit" };
  return time("time", moment, date.toLocaleString(document.documentElement.lang, options));
}

function time(selector, moment, text) {
  return h(selector, { dateTime: moment, title: new Date(moment).toLocaleString(document.documentElement.lang) }, text);
}

// A list beside what is chosen from it. A phone shows one of the two.
export function split(page, title, action, list, chosen) {
  const side = h("aside.side", h("div.heading", h("h1", title), action), list);
  return h(chosen ? "div.split.has-choice" : "div.split", side, chosen ?? h("section.pane", empty(`${page}-choose`)));
}

export function paneHeading(page, title, subtitle, ...actions) {
  const back = h("a.back", { href: `#/${page}`, ariaLabel: t("back") }, "‹");
  return [back, h("div.grow", h("h2.clip", title), h("p.muted.clip", subtitle)), actions];
}
