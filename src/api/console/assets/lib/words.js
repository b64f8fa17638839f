// The console's strings, and times and numbers in the reader's language.

import { h } from "./dom.js";

/** @type {Record<string, string>} */
let strings = {};
const lang = () => document.documentElement.lang;

export async function loadStrings() {
  const chosen = localStorage.getItem("lang");
  const response = await fetch("console/strings.json", { headers: chosen ? { "accept-language": chosen } : {} });
  const loaded = await response.json();
  strings = loaded.strings;
  document.documentElement.lang = loaded.lang;
}

/** @param {string} key @returns {string | undefined} */
export const lookUp = (key) => strings[key.toLowerCase().replaceAll(/[_.]/g, "-")];

/** `%1` in a string stands for the first value. @param {string} key @param {(string | number)[]} values */
export const t = (key, ...values) => (lookUp(key) ?? key).replaceAll(/%(\d)/g, (_, n) => String(values[n - 1]));

/** A string's key for so many. @param {string} key @param {number} number */
export const counted = (key, number) => (number === 1 && lookUp(`${key}-one`) ? `${key}-one` : key);

/** As `t`, with an element for `%1`. @param {string} key @param {Node} node */
export function around(key, node) {
  const [before, after] = t(key, "%1").split("%1");
  return [before, node, after];
}

/** @param {number} value */
export const count = (value) =>
  value.toLocaleString(lang(), value < 10_000 ? {} : { notation: "compact", maximumSignificantDigits: 3 });

/** The settings' prices name no currency. @param {number} value */
export function money(value) {
  const digits = value > 0 && value < 0.01 ? 4 : 2;
  return value.toLocaleString(lang(), { minimumFractionDigits: digits, maximumFractionDigits: digits });
}

/** @param {number} value @param {string} unit @param {number} digits */
const measure = (value, unit, digits = 0) =>
  value.toLocaleString(lang(), { style: "unit", unit, maximumFractionDigits: digits });

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 90) return measure(seconds, "second");
  return seconds < 5400 ? measure(seconds / 60, "minute") : measure(seconds / 3600, "hour", 1);
}

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1e3) return `${bytes} B`;
  return bytes < 1e6 ? measure(bytes / 1e3, "kilobyte", 1) : measure(bytes / 1e6, "megabyte", 1);
}

/** @param {string} date A UTC day. */
export const day = (date) =>
  new Date(date).toLocaleDateString(lang(), { month: "short", day: "numeric", timeZone: "UTC" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {string} moment */
function distance(moment) {
  const seconds = (Date.parse(moment) - Date.now()) / 1000;
  const [unit, length] = UNITS.find(([, length]) => Math.abs(seconds) >= length) ?? [];
  if (!unit || !length) return seconds > 5 ? t("in-a-moment") : t("just-now");
  return new Intl.RelativeTimeFormat(lang(), { style: "short" }).format(Math.round(seconds / length), unit);
}

/** @param {string} className @param {string} moment @param {string} text */
const time = (className, moment, text) =>
  h("time", { className, dateTime: moment, title: new Date(moment).toLocaleString(lang()) }, text);

/** "3 min ago", or "in 2 hr". It keeps itself up to date. @param {string} moment */
export const ago = (moment) => time("ago", moment, distance(moment));

/** @param {string} moment */
export function clock(moment) {
  const date = new Date(moment);
  /** @type {Intl.DateTimeFormatOptions} */
  const unlessToday = date.toDateString() === new Date().toDateString() ? {} : { month: "short", day: "numeric" };
  return time("", moment, date.toLocaleString(lang(), { ...unlessToday, hour: "numeric", minute: "2-digit" }));
}

export function updateTimes() {
  for (const node of document.querySelectorAll("time")) {
    if (node.className === "ago") node.textContent = distance(node.dateTime);
  }
}

/** Such marks in a name would reverse the words and figures that follow it. @param {string | null} name */
const plain = (name) => name?.replaceAll(/\p{Bidi_Control}/gu, "") ?? "";

/** @param {Named} person */
export const personName = ({ id, name }) => (id === "api:operator" ? t("operator") : plain(name) || id);

/** Where only the name is known. @param {string} name */
export const actorName = (name) => (name === "operator" ? t("operator") : plain(name));

/** @param {Named} chat */
export const chatName = ({ id, name }) => plain(name) || (id.startsWith("api:") ? t("untitled") : id);

/** A channel's own name is as the settings have it. @param {string} id A channel, or the id of anything on one. */
export function channelName(id) {
  const [channel] = id.split(":");
  return lookUp(`channel-${channel}`) ?? channel;
}
