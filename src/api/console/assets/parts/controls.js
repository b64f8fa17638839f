// Buttons that act, the question before one that cannot be taken back, and what is said of how it went.

import { fixed, h, icon } from "../lib/dom.js";
import { at, call, Refusal, write } from "../lib/server.js";
import { isMeant, steadily } from "../lib/steady.js";
import { lookUp, size, t } from "../lib/words.js";

const TOAST_MS = 6000;
const PRIMARY = ["approve", "resume", "start", "confirm"];
let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  fixed("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fixed("toast").replaceChildren(), TOAST_MS);
}

/** @param {unknown} error */
export function explain(error) {
  return error instanceof Refusal ? (lookUp(`error-${error.code}`) ?? t("refused", error.message)) : t("unreachable");
}

/**
 * A button that changes something.
 * @param {Child} label
 * @param {() => Promise<unknown>} act
 */
export function actionButton(label, act, className = "") {
  const onclick = async (/** @type {MouseEvent} */ click) => {
    if (node.ariaBusy || !isMeant(node, click)) return;
    node.ariaBusy = "true";
    try {
      await act();
    } catch (error) {
      toast(error instanceof Refusal ? explain(error) : t("write-unknown"));
    }
    node.ariaBusy = null;
  };
  const node = h("button", { type: "button", className, onclick }, label);
  node.dataset.acts = "";
  return node;
}

/** @param {Parameters<typeof icon>[0]} name @param {string} label @param {() => unknown} onclick */
export const iconButton = (name, label, onclick) =>
  h("button", { type: "button", className: "icon", title: label, ariaLabel: label, onclick }, icon(name));

/**
 * Resolves to whether the reader agrees. Enter and Escape both decline, unless `body` has a field.
 * @param {string} title
 * @param {Child} body
 * @param {string} yes
 * @returns {Promise<boolean>}
 */
export function ask(title, body, yes, className = "danger") {
  const agree = () => dialog.close("yes");
  const no = h("button", { type: "button", onclick: () => dialog.close() }, t("cancel"));
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    agree();
  };
  const buttons = h(
    "div",
    "actions end",
    no,
    actionButton(yes, async () => agree(), className),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { ariaLabel: title }, h("form", { onsubmit }, h("h2", "", title), body, buttons));
  steadily(() => document.body.appendChild(dialog).showModal());
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/**
 * A conversation's buttons, pressed as its admin. `then` is given the button, and what came of it if that was nothing.
 * @param {string} conversation
 * @param {Control[]} controls
 * @param {(pressed: Control, notice: string | null) => Promise<void>} then
 * @param {string} subject What a question before a press is about.
 */
export function pressButtons(conversation, controls, then, subject = "") {
  const button = (/** @type {Control} */ control) => {
    const { name, label, action, question } = control;
    const press = async () => {
      // A fact's button is labelled with the fact, and a new schedule's says "Cancel", as the one that declines does.
      const about = question === "delete-memory" ? label : subject;
      const yes = question?.startsWith("delete") ? t("delete") : label;
      const detail = lookUp(`ask-${question}-detail`);
      const body = [h("p", "quoted", about), detail && h("p", "muted", detail)];
      if (question && !(await ask(t(`ask-${question}`), body, yes))) return;
      const { notice } = await (await write(at("conversations", conversation, "press"), { action })).json();
      if (notice) toast(notice);
      await then(control, notice);
    };
    const node = actionButton(label, press, PRIMARY.includes(name ?? "") ? "primary" : "");
    // A card's own. The buttons of two messages may have one action.
    if (name) node.dataset.acts = action;
    return node;
  };
  return h("div", "actions", controls.map(button));
}

/** A link could not carry the token. @param {FileLink} file */
export function fileButton({ name, size: bytes, url }) {
  const download = async () => {
    const href = URL.createObjectURL(await (await call(`.${url}`)).blob());
    h("a", { href, download: name.split("/").pop() }).click();
    URL.revokeObjectURL(href);
  };
  const onclick = () => download().catch((error) => toast(explain(error)));
  const label = [icon("file"), h("span", "clip", name), h("span", "muted", size(bytes))];
  return h("button", { type: "button", className: "file", onclick }, label);
}
