// The chat box, and what a session says that its transcript does not hold: the draft, notices and files.

import { SESSIONS, call, follow } from "./server.js";
import { button, fill, h, report, t } from "./ui.js";

export function composer({ session, signal, live, following, refresh }) {
  let draft;
  const add = (node) => {
    following(() => live.append(node));
    return node;
  };
  // The draft stays until the transcript has caught up, so that the answer never blinks.
  const settle = async () => {
    const finished = draft;
    draft = undefined;
    await refresh();
    finished?.remove();
  };
  const post = async (path, body) => {
    await listening;
    const response = await call(`${SESSIONS}/${session}/${path}`, { body: { ...body, stream: true } });
    // It has been stored. Its events come through `follow`.
    await response.body.cancel();
  };
  const handlers = {
    started: refresh,
    tool_call: settle,
    tool_result: refresh,
    done: settle,
    text_delta({ content }) {
      draft ??= add(h("p.bubble.assistant.text.draft"));
      following(() => draft.append(content));
    },
    text_restart() {
      draft?.remove();
      draft = undefined;
    },
    message({ content, answer, buttons, files, card }) {
      // Answers are in the transcript, and cards are drawn from the conversation's state.
      const isShownElsewhere = answer || card;
      const presses = card ? [] : buttons.map(({ label, action }) => button(label, () => post("press", { action })));
      const controls = [...presses, ...files.map((file) => button(`↓ ${file.name}`, () => download(file)))];
      if (!isShownElsewhere || controls.length) {
        add(h("div.bubble.notice", !isShownElsewhere && h("p.text", content), h("div.actions", controls)));
      }
      return answer ? settle() : refresh();
    },
  };
  const listening = follow(session, signal, (event) => handlers[event.type]?.(event));

  const onkeydown = (event) => {
    // Enter also ends a word in a Chinese input method.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    input.form.requestSubmit();
  };
  const input = h("textarea", { rows: 1, placeholder: t("message"), ariaLabel: t("message"), onkeydown });
  const onsubmit = async (event) => {
    event.preventDefault();
    const content = input.value;
    if (!content.trim()) return;
    input.value = "";
    fill(live, draft);
    await post("chat", { content }).catch((error) => {
      input.value ||= content;
      report(error);
    });
  };
  return h("form.composer", { onsubmit }, input, h("button.primary", t("send")));
}

async function download({ name, url }) {
  const href = URL.createObjectURL(await (await call(`.${url}`)).blob());
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
