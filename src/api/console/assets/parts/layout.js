// What every page is made of.

import { fill, h, icon } from "../lib/dom.js";
import { draw } from "../lib/draw.js";
import { changed, currentRoute, link } from "../lib/route.js";
import { at, read } from "../lib/server.js";
import { steadily } from "../lib/steady.js";
import { chatName, personName, t } from "../lib/words.js";
import { explain } from "./controls.js";

const TYPING_MS = 250;

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => h("span", `badge ${tone}`, h("span", "", text));

/** @param {string} key */
export const empty = (key) => h("p", "empty", t(key));

/** @param {Named} person */
export const personLink = (person) => h("a", { href: link("people", person.id) }, personName(person));

/** @param {Named} chat */
export const chatLink = (chat) => h("a", { href: link("conversations", chat.id) }, chatName(chat));

/** @type {Map<string, Promise<ChatDetails | null>>} */
const chats = new Map();

/** Where only the id is known. Its name follows. @param {string} id */
export function chatLinkById(id) {
  const node = chatLink({ id, name: null });
  if (!chats.has(id))
    chats.set(
      id,
      read(at("conversations", id)).catch(() => null),
    );
  chats.get(id)?.then((chat) => chat && steadily(() => fill(node, chatName({ id, name: chat.name ?? chat.title }))));
  return node;
}

/** @param {string} href @param {string} label */
export const backLink = (href, label) => h("a", { href, className: "back" }, icon("back"), label);

/** @param {string} title @param {Child[]} tools */
export const heading = (title, ...tools) => h("div", "heading", h("h1", "grow", title), tools);

/** @param {string} title @param {Child[]} children */
export const section = (title, ...children) => h("section", { ariaLabel: title }, h("h2", "", title), children);

/** @param {[string, Child][]} pairs */
export const facts = (pairs) =>
  h(
    "dl",
    "facts",
    pairs.map(([term, value]) => value && h("div", "", h("dt", "", term), h("dd", "", value))),
  );

/** Has `node` say why its data was refused, as for an address of something that is gone. @param {HTMLElement} node */
export const showRefusal = (node) => (/** @type {Error} */ error) =>
  draw(node, explain(error), (text) => h("p", "empty", text));

/**
 * A filter that is part of the address, as `q`. Only the start of a search adds to the history.
 * @param {string} label
 * @param {AbortSignal} signal
 */
export function searchBox(label, signal) {
  let timer = 0;
  const search = () => {
    if (signal.aborted) return;
    const address = changed({ q: node.value.trim() });
    if (currentRoute().query.q) location.replace(address);
    else location.assign(address);
  };
  const oninput = (/** @type {Event} */ event) => {
    clearTimeout(timer);
    if (!(event instanceof InputEvent && event.isComposing)) timer = setTimeout(search, TYPING_MS);
  };
  const node = h("input", { type: "search", placeholder: label, ariaLabel: label, maxLength: 200, oninput });
  node.addEventListener("compositionend", oninput);
  const show = (/** @type {Route} */ { query: { q = "" } }) => {
    if (node.value.trim() !== q) node.value = q;
  };
  return { node, show };
}

/** A filter that is part of the address. @param {string} name @param {string} label */
export function choiceBox(name, label) {
  const node = h("select", { ariaLabel: label, onchange: () => location.assign(changed({ [name]: node.value })) });
  /** @param {string[][]} options Each a value and its label. The first is for no value. */
  const show = (options) => {
    const chosen = currentRoute().query[name] ?? "";
    const all = options.some(([value]) => value === chosen) ? options : [...options, [chosen, chosen]];
    draw(node, all, () => all.map(([value, text]) => h("option", { value }, text)));
    node.value = chosen;
  };
  return { node, show };
}
