"""A bot on Feishu's own SDK, which says what it has read: feishu_sdk.py URL APP_ID APP_SECRET.

It runs until it is killed. The checks are in tests/integration/channels/feishu/sdk.rs.
"""

import io
import json
import sys
import uuid
from typing import Any

import lark_oapi as lark  # type: ignore[import-untyped]
from lark_oapi.event.callback.model import p2_card_action_trigger as presses  # type: ignore[import-untyped]

im = lark.im.v1


def stay_on_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.getaddrinfo"):
        host = arguments[1][0] if event == "socket.connect" else arguments[0]
        if host != "127.0.0.1":
            raise RuntimeError(f"the SDK tried to reach {host}")


def build(model: Any, **fields: Any) -> Any:
    builder = model.builder()
    for name, value in fields.items():
        getattr(builder, name)(value)
    return builder.build()


def done(response: Any) -> Any:
    assert response.success(), f"{response.code}: {response.msg}"
    return response


def card(text: str, *buttons: dict[str, Any]) -> dict[str, Any]:
    elements = [{"tag": "markdown", "content": text}, *buttons]
    return {"schema": "2.0", "config": {"update_multi": True}, "body": {"elements": elements}}


class Bot:
    def __init__(self, client: Any) -> None:
        self.client, self.api = client, client.im.v1

    def on_message(self, data: Any) -> None:
        message = data.event.message
        content = json.loads(message.content)
        if message.message_type != "text":
            self.send(message.chat_id, message.message_type, self.copy(message, content))
        elif content["text"] == "card":
            behavior = {"type": "callback", "value": {"city": "oslo"}}
            button = {"tag": "button", "text": {"tag": "plain_text", "content": "Oslo"}, "behaviors": [behavior]}
            self.send(message.chat_id, "interactive", card("Which city?", button))
        elif content["text"] == "recall":
            done(self.api.pin.delete(build(im.DeletePinRequest, message_id=message.parent_id)))
            done(self.api.message.delete(build(im.DeleteMessageRequest, message_id=message.parent_id)))
        elif content["text"] == "history":
            self.reply(message, ", ".join(self.history(message.thread_id)))
        elif content["text"] == "app":
            self.reply(message, self.describe_app())
        else:
            self.reply(message, self.describe(data.event, content["text"]))

    def on_press(self, data: Any) -> Any:
        press = data.event
        message_id = press.context.open_message_id
        content = json.dumps(card(f"{press.operator.open_id} chose {press.action.value['city']}"))
        body = build(im.PatchMessageRequestBody, content=content)
        done(self.api.message.patch(build(im.PatchMessageRequest, message_id=message_id, request_body=body)))
        pin = build(im.CreatePinRequestBody, message_id=message_id)
        done(self.api.pin.create(build(im.CreatePinRequest, request_body=pin)))
        return presses.P2CardActionTriggerResponse({"toast": {"type": "info", "content": "Noted"}})

    def describe(self, event: Any, text: str) -> str:
        message = event.message
        body = build(im.CreateMessageReactionRequestBody, reaction_type=build(im.Emoji, emoji_type="OneSecond"))
        reaction = build(im.CreateMessageReactionRequest, message_id=message.message_id, request_body=body)
        done(self.api.message_reaction.create(reaction))
        person = build(lark.contact.v3.GetUserRequest, user_id=event.sender.sender_id.open_id, user_id_type="open_id")
        parts = [f"{done(self.client.contact.v3.user.get(person)).data.user.name} in {message.chat_type}: {text}"]
        parts += [f"mentioning {mention.id.open_id}" for mention in message.mentions or []]
        if message.parent_id:
            quoted = done(self.api.message.get(build(im.GetMessageRequest, message_id=message.parent_id))).data.items[0]
            parts.append(f"quoting {json.loads(quoted.body.content)['text']}")
        return ", ".join(parts)

    def describe_app(self) -> str:
        models, api = lark.application.v6, self.client.application.v6
        scopes = done(api.scope.list(build(models.ListScopeRequest))).data.scopes
        app = done(api.application.get(build(models.GetApplicationRequest, app_id="me", lang="en_us"))).data.app
        granted = [scope.scope_name for scope in scopes if scope.grant_status == 1]
        return " ".join(granted + app.callback_info.subscribed_callbacks)

    def history(self, thread: str) -> list[str]:
        """People's words, and the type of each message of the bot's, newest first."""
        query = {"container_id_type": "thread", "container_id": thread, "sort_type": "ByCreateTimeDesc"}
        found = []
        while True:
            page = done(self.api.message.list(build(im.ListMessageRequest, page_size=3, **query))).data
            for item in page.items:
                is_person = item.sender.sender_type == "user"
                found.append(json.loads(item.body.content)["text"] if is_person else item.msg_type)
            if not page.has_more:
                return found
            query["page_token"] = page.page_token

    def copy(self, message: Any, content: dict[str, str]) -> dict[str, str]:
        """Downloads the message's file or picture, and uploads it again."""
        kind = message.message_type
        key = content[f"{kind}_key"]
        request = build(im.GetMessageResourceRequest, message_id=message.message_id, file_key=key, type=kind)
        # Unless it is given a name, the SDK sends the file as a plain field.
        file = (key, io.BytesIO(done(self.api.message_resource.get(request)).file.read()))
        if kind == "image":
            body = build(im.CreateImageRequestBody, image_type="message", image=file)
            uploaded = done(self.api.image.create(build(im.CreateImageRequest, request_body=body)))
            return {"image_key": uploaded.data.image_key}
        body = build(im.CreateFileRequestBody, file_type="stream", file_name=content["file_name"], file=file)
        return {"file_key": done(self.api.file.create(build(im.CreateFileRequest, request_body=body))).data.file_key}

    def send(self, chat: str, kind: str, content: dict[str, Any]) -> None:
        fields = {"receive_id": chat, "msg_type": kind, "content": json.dumps(content), "uuid": str(uuid.uuid4())}
        body = build(im.CreateMessageRequestBody, **fields)
        sent = done(
            self.api.message.create(build(im.CreateMessageRequest, receive_id_type="chat_id", request_body=body))
        )
        assert sent.data.message_id.startswith("om_")

    def reply(self, message: Any, text: str) -> None:
        content, in_thread = json.dumps({"text": text}), bool(message.thread_id)
        body = build(im.ReplyMessageRequestBody, msg_type="text", content=content, reply_in_thread=in_thread)
        done(self.api.message.reply(build(im.ReplyMessageRequest, message_id=message.message_id, request_body=body)))


def main(url: str, app_id: str, secret: str) -> None:
    sys.addaudithook(stay_on_loopback)
    bot = Bot(build(lark.Client, app_id=app_id, app_secret=secret, domain=url))
    handler = lark.EventDispatcherHandler.builder("", "")
    handler.register_p2_im_message_receive_v1(bot.on_message).register_p2_card_action_trigger(bot.on_press)
    lark.ws.Client(app_id, secret, lark.LogLevel.WARNING, handler.build(), domain=url, auto_reconnect=False).start()


if __name__ == "__main__":
    main(*sys.argv[1:])
