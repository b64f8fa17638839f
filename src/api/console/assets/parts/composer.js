// The chat box. What is in it outlasts a reload, with the key of a send whose outcome is unknown.

import { fill, h } from "../lib/dom.js";
import { call, isRefused, newKey, queryText, SESSIONS, writeWithKey } from "../lib/server.js";
import { steadily } from "../lib/steady.js";
import { t } from "../lib/words.js";
import { explain, iconButton } from "./controls.js";

/** @typedef {{ content: string, files: Upload[], tried?: { key: string, body: string } }} Draft */

/** @param {string} session @param {Refresh} onSent */
export function composer(session, onSent) {
  /** @type {Draft} */
  let draft = JSON.parse(sessionStorage.getItem(`draft ${session}`) ?? '{"content": "", "files": []}');
  /** @type {Set<File>} */
  const uploading = new Set();
  const [chips, problem] = [h("div", "actions"), h("p", { className: "problem", role: "alert" })];
  const say = (text = "") => steadily(() => fill(problem, text));

  const change = (/** @type {Partial<Draft>} */ changes) => {
    draft = { ...draft, ...changes };
    sessionStorage.setItem(`draft ${session}`, JSON.stringify(draft));
  };
  const drawFiles = () => {
    const chip = (/** @type {Upload} */ file) => {
      const remove = () => {
        change({ files: draft.files.filter((other) => other !== file) });
        drawFiles();
        input.focus();
      };
      return h("span", "chip", h("span", "clip", file.name), iconButton("close", t("remove", file.name), remove));
    };
    const arriving = [...uploading].map(({ name }) => h("span", "chip muted", t("uploading", name)));
    steadily(() => fill(chips, draft.files.map(chip), arriving));
    send.disabled = uploading.size > 0;
  };
  const upload = async (/** @type {File} */ file) => {
    uploading.add(file);
    drawFiles();
    try {
      const path = `${SESSIONS}/${session}/files${queryText({ name: file.name })}`;
      const stored = await (await call(path, { method: "POST", body: file })).json();
      change({ files: [...draft.files, stored] });
    } catch (error) {
      say(t("not-uploaded", file.name, explain(error)));
    }
    uploading.delete(file);
    drawFiles();
  };
  /** @param {Event} event @param {FileList | null | undefined} files */
  const take = (event, files) => {
    if (!files?.length) return;
    event.preventDefault();
    say();
    [...files].forEach(upload);
    picker.value = "";
  };

  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const { content, files, tried } = draft;
    if (input.readOnly || uploading.size || !(content.trim() || files.length)) return;
    const body = JSON.stringify([content.trim(), files]);
    const key = tried?.body === body ? tried.key : newKey();
    change({ tried: { key, body } });
    input.readOnly = true;
    try {
      const message = { content: content.trim(), files, stream: true };
      // Once the headers have come, it is stored. What follows is read with the conversation.
      (await writeWithKey(`${SESSIONS}/${session}/chat`, message, key)).body?.cancel();
      change({ content: "", files: draft.files.filter((file) => !files.includes(file)), tried: undefined });
      input.value = "";
      say();
      drawFiles();
      onSent();
    } catch (error) {
      if (isRefused(error)) change({ tried: undefined });
      say(isRefused(error) ? explain(error) : t("send-unknown"));
    }
    input.readOnly = false;
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    // Enter also ends a word in a Chinese input method.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  };

  /** @type {HTMLTextAreaElement} */
  const input = h("textarea", { rows: 1, value: draft.content, placeholder: t("message"), ariaLabel: t("message") });
  input.onkeydown = onkeydown;
  input.oninput = () => change({ content: input.value });
  input.onpaste = (event) => take(event, event.clipboardData?.files);
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = (event) => take(event, picker.files);
  const attach = iconButton("attach", t("attach"), () => picker.click());
  const send = h("button", "primary", t("send"));
  const form = h(
    "form",
    { className: "composer", onsubmit },
    problem,
    chips,
    h("div", "line", attach, picker, input, send),
  );
  form.ondragover = (event) => event.preventDefault();
  form.ondrop = (event) => take(event, event.dataTransfer?.files);
  drawFiles();
  if (draft.tried) say(t("send-unknown"));
  return form;
}
