// Addresses. Each is `#/page`, or `#/page/id`, with its filters as a query.

import { queryText } from "./server.js";

/** @returns {Route} */
export function currentRoute() {
  const [path, query = ""] = location.hash.split("?");
  const [, page = "", id = ""] = path.split("/");
  return { page, id: decoded(id), query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A chat app may have cut an address short. @param {string} text */
function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** @param {string} page @param {string} id @param {Query} query */
export function link(page, id = "", query = {}) {
  return `#/${page}${id && `/${encodeURIComponent(id).replaceAll("%3A", ":")}`}${queryText(query)}`;
}

/** The present address, with these filters changed. @param {Query} changes */
export function changed(changes) {
  const { page, id, query } = currentRoute();
  return link(page || "goals", id, { ...query, ...changes });
}
