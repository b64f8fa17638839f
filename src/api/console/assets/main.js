// The frame: signing in, the bar, and which page is shown.

import { audit } from "./audit.js";
import { conversations } from "./conversations.js";
import { overview } from "./overview.js";
import { CONSOLE, call, signOut } from "./server.js";
import { button, fill, h, loadStrings, report, t } from "./ui.js";

const PAGES = { overview, conversations, audit };
const root = document.documentElement;
let leaving = new AbortController();

function show() {
  leaving.abort();
  leaving = new AbortController();
  const [, asked, id] = location.hash.split("/");
  const page = Object.hasOwn(PAGES, asked) ? asked : "overview";
  const content = sessionStorage.token ? PAGES[page](leaving.signal, id && decodeURIComponent(id)) : signIn();
  fill(document.getElementById("bar"), bar(page));
  fill(document.getElementById("view"), content).querySelector("[autofocus]")?.focus();
}

function bar(current) {
  const isSignedIn = Boolean(sessionStorage.token);
  const tab = (page) => h("a", { href: `#/${page}`, ariaCurrent: page === current ? "page" : null }, t(page));
  const theme = Object.assign(button(h("span.half-moon"), switchTheme), { title: t("theme"), ariaLabel: t("theme") });
  return [
    h("a.brand", { href: "#/" }, h("img", { src: "console/icon.svg", alt: "" }), "goalpost"),
    isSignedIn && h("nav", Object.keys(PAGES).map(tab)),
    h("div.tools", button(t("other-language"), switchLanguage), theme, isSignedIn && button(t("sign-out"), signOut)),
  ];
}

async function switchLanguage() {
  localStorage.lang = root.lang === "en" ? "zh-CN" : "en";
  await loadStrings();
  show();
}

function switchTheme() {
  const systems = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = localStorage.theme = (root.dataset.theme ?? systems) === "dark" ? "light" : "dark";
}

function signIn() {
  const input = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const problem = h("p.problem", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    // As a header it must be ASCII, and a fetch with anything else would look like a server that is down.
    const token = input.value.trim().replaceAll(/[^ -~]/g, "?");
    try {
      await call(`${CONSOLE}/overview`, { token });
      sessionStorage.token = token;
      show();
    } catch (error) {
      if (error.status === 401) fill(problem, t("wrong-token"));
      else report(error);
    }
  };
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", t("sign-in-title")),
    h("p.muted", t("sign-in-help")),
    h("label", t("token"), input),
    problem,
    h("button.primary", t("sign-in")),
  );
}

if (localStorage.theme) root.dataset.theme = localStorage.theme;
await loadStrings();
addEventListener("hashchange", show);
show();
