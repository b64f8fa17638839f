// Asking for the token. The address stays as it is, so a shared one opens once it has been given.

import { fill, h } from "../lib/dom.js";
import { at, call, isRefused } from "../lib/server.js";
import { t } from "../lib/words.js";

/** @param {() => void} onSignedIn */
export function signIn(onSignedIn) {
  const input = h("input", { type: "password", required: true, autofocus: true, autocomplete: "current-password" });
  const problem = h("p", { className: "problem", role: "alert" });
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    // As a header it must be ASCII, and a fetch with anything else would look like a server that is down.
    const token = input.value.trim().replaceAll(/[^ -~]/g, "?");
    try {
      await call(at("overview"), { headers: { authorization: `Bearer ${token}` } });
      sessionStorage.setItem("token", token);
      onSignedIn();
    } catch (error) {
      fill(problem, isRefused(error) ? t("wrong-token") : t("unreachable"));
    }
  };
  return h(
    "form",
    { className: "card sign-in", onsubmit },
    h("h1", "", t("sign-in-title")),
    h("p", "muted", t("sign-in-help")),
    h("label", "", t("token"), input),
    problem,
    h("button", "primary", t("sign-in")),
  );
}
