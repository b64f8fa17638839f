"""A bot on DingTalk's own SDK, for the stand-in that DINGTALK_OPENAPI_ENDPOINT names.

It says back what it has read, and answers "card" with a streamed card. The checks are in
tests/integration/channels/dingtalk/sdk.rs. Arguments: the client id and the client secret.
"""

import asyncio
import os
import sys
import urllib.request
from typing import Any

import dingtalk_stream as sdk  # type: ignore[import-untyped]

LOOPBACK = "127.0.0.1"


def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "socket.sendto"):
        host = arguments[1][0]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    else:
        return
    if host != LOOPBACK:
        print(f"the SDK tried to reach {host}", file=sys.stderr, flush=True)
        os._exit(1)


class Client(sdk.DingTalkStreamClient):
    def get_host_ip(self) -> str:
        """The SDK's own aims a socket at a public address."""
        return LOOPBACK


class Bot(sdk.ChatbotHandler):
    async def process(self, callback: Any) -> tuple[int, str]:
        message = sdk.ChatbotMessage.from_dict(callback.data)
        codes = message.get_image_list() or []
        if message.message_type == "file":
            codes.append(message.extensions["content"]["downloadCode"])
        words = [text.strip() for text in message.get_text_list() or []] + [self.download(code) for code in codes]
        answer = f"{message.sender_nick} in {message.conversation_type}: {' '.join(words)}"
        if words == ["card"]:
            self.stream_card(message)
        elif message.is_in_at_list:
            self.reply_markdown("Heard", answer, message)
        else:
            self.reply_text(answer, message)
        return sdk.AckMessage.STATUS_OK, "OK"

    def download(self, code: str) -> str:
        with urllib.request.urlopen(self.get_image_download_url(code), timeout=30) as response:
            return str(response.read(), "utf-8")

    def stream_card(self, message: Any) -> None:
        card = sdk.AIMarkdownCardInstance(self.dingtalk_client, message)
        card.markdown = "begun"
        data = card.get_card_data(sdk.AICardStatus.INPUTING)
        card.card_instance_id = card.create_and_deliver_card(card.card_template_id, data)
        card.ai_streaming("growing")
        card.ai_finish("finished")


def main() -> None:
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        del os.environ[name]
    sys.addaudithook(keep_to_loopback)
    client = Client(sdk.Credential(*sys.argv[1:]))
    client.register_callback_handler(sdk.ChatbotMessage.TOPIC, Bot())
    asyncio.run(client.start())


if __name__ == "__main__":
    main()
