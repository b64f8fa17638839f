// The frame: the bar, and which view an address stands for.

import { fill, fixed, h, icon } from "./lib/dom.js";
import { draw } from "./lib/draw.js";
import { currentRoute, link } from "./lib/route.js";
import { signOut, token } from "./lib/server.js";
import { steadily } from "./lib/steady.js";
import { loadStrings, t, updateTimes } from "./lib/words.js";
import { explain, iconButton, toast } from "./parts/controls.js";
import { chain, chains } from "./views/audit.js";
import { conversations } from "./views/conversations.js";
import { goal } from "./views/goal.js";
import { goals } from "./views/goals.js";
import { memories } from "./views/memories.js";
import { people } from "./views/people.js";
import { person } from "./views/person.js";
import { schedules } from "./views/schedules.js";
import { signIn } from "./views/sign-in.js";
import { system } from "./views/system.js";

/** @typedef {(signal: AbortSignal, id: string) => View} Opener */

/** Each page's view, and the view for one of its items, if that is another. @type {Record<string, [Opener, Opener?]>} */
const PAGES = {
  goals: [goals, goal],
  conversations: [conversations],
  people: [people, person],
  schedules: [schedules],
  memories: [memories],
  system: [system],
  audit: [chains, chain],
};
const TABS = /** @type {const} */ (["goals", "conversations", "people", "schedules", "memories", "system"]);
const TIMES_MS = 20_000;

const [root, main] = [document.documentElement, fixed("view")];
/** @type {{ key: string, view: View, leaving: AbortController } | undefined} */
let shown;
/** How far each address was scrolled, for Back. @type {Map<string, number>} */
const scrolled = new Map();

async function show() {
  const route = currentRoute();
  const page = Object.hasOwn(PAGES, route.page) ? route.page : "goals";
  draw(fixed("bar"), [page, root.lang, Boolean(token())], () => bar(page));
  document.body.classList.toggle("signed-in", Boolean(token()));
  document.title = token() ? `${t(page)} · goalpost` : "goalpost";
  if (!token()) return fill(main, signIn(show)).querySelector("input")?.focus();

  const [ofPage, ofItem] = PAGES[page];
  const key = [page, ofItem && route.id, root.lang].join(" ");
  if (shown?.key === key) return shown.view.show(route);
  const [leaving, top, isFirst] = [new AbortController(), scrolled.get(location.href), !shown];
  shown?.leaving.abort();
  const view = (route.id && ofItem ? ofItem : ofPage)(leaving.signal, route.id);
  shown = { key, view, leaving };
  steadily(() => fill(main, view.node));
  if (!isFirst) main.focus();
  await view.show(route);
  if (top && !leaving.signal.aborted) main.scrollTop = top;
}

/** @param {string} current */
function bar(current) {
  const tab = (/** @type {typeof TABS[number]} */ page) =>
    h("a", { href: link(page), ariaCurrent: page === current ? "page" : null }, icon(page), t(page));
  return [
    token() && h("button", { type: "button", className: "skip", onclick: () => main.focus() }, t("skip")),
    h("a", { className: "brand", href: link("goals") }, h("img", { src: "console/icon.svg", alt: "" }), "goalpost"),
    token() && h("nav", { ariaLabel: t("pages") }, TABS.map(tab)),
    h(
      "div",
      "tools",
      h("button", { type: "button", className: "quiet", onclick: switchLanguage }, t("other-language")),
      iconButton("theme", t("theme"), switchTheme),
      token() && iconButton("leave", t("sign-out"), signOut),
    ),
  ];
}

function switchLanguage() {
  localStorage.setItem("lang", root.lang === "en" ? "zh-CN" : "en");
  loadStrings().then(show, (error) => toast(explain(error)));
}

function switchTheme() {
  const systems = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? systems) === "dark" ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
}

/** `/` goes to the page's search, as on most sites. @param {KeyboardEvent} event */
function searchKey(event) {
  const search = main.querySelector("input[type=search]");
  if (event.key !== "/" || !(search instanceof HTMLElement) || document.activeElement?.matches("input, textarea"))
    return;
  event.preventDefault();
  search.focus();
}

const theme = localStorage.getItem("theme");
if (theme) root.dataset.theme = theme;
await loadStrings();
addEventListener("hashchange", ({ oldURL }) => {
  document.querySelector("dialog")?.close();
  scrolled.set(oldURL, main.scrollTop);
  show();
});
addEventListener("keydown", searchKey);
setInterval(() => steadily(updateTimes), TIMES_MS);
show();
