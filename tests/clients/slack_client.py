"""A bot on Slack's own SDK, run against the stand-in: slack_client.py URL BOT_TOKEN APP_TOKEN.

tests/integration/channels/slack/sdk.rs plays the users. It shows that the two agree on frames and names, and nothing
about Slack's limits or retries.
"""

import sys
from queue import Queue
from typing import Any
from urllib.request import Request, urlopen

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError
from slack_sdk.models import blocks
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

PATIENCE = 60
Object = dict[str, Any]


def plain(text: str) -> blocks.Block:
    section = blocks.RichTextSectionElement(elements=[blocks.RichTextElementParts.Text(text=text)])
    return blocks.RichTextBlock(elements=[section])


def answer_message(web: WebClient, event: Object) -> None:
    user = web.users_info(user=event["user"], include_locale=True)["user"]
    assert user["locale"] == "en-US", user
    text = f"{user['profile']['real_name']} wrote {event['text']}"
    buttons = blocks.ActionsBlock(elements=[blocks.ButtonElement(text="Go", action_id="b0", value="go")])
    web.chat_postMessage(channel=event["channel"], text=text, blocks=[blocks.MarkdownBlock(text=text), buttons])


def return_file(web: WebClient, event: Object) -> None:
    file = web.files_info(file=event["files"][0]["id"])["file"]
    with urlopen(Request(file["url_private_download"], headers={"Authorization": f"Bearer {web.token}"})) as response:
        content = response.read()
    web.files_upload_v2(channel=event["channel"], filename=file["name"], content=content, initial_comment="your file")


def answer_mention(web: WebClient, event: Object) -> None:
    web.reactions_add(channel=event["channel"], timestamp=event["ts"], name="eyes")
    sent = web.chat_postMessage(channel=event["channel"], thread_ts=event["ts"], text="<!here> in the thread")
    thread = web.conversations_replies(channel=event["channel"], ts=event["ts"])["messages"]
    assert [message["ts"] for message in thread] == [event["ts"], sent["ts"]], thread


def answer_press(web: WebClient, press: Object) -> None:
    channel, text = press["channel"]["id"], f"pressed {press['actions'][0]['value']}"
    web.chat_update(channel=channel, ts=press["message"]["ts"], text=text, blocks=[plain(text)])
    web.chat_postEphemeral(channel=channel, user=press["user"]["id"], text="for you alone")


def check_the_rest(web: WebClient, channel: str) -> None:
    assert channel in [chat["id"] for chat in web.users_conversations(types="im")["channels"]]
    assert web.conversations_info(channel=channel)["channel"]["is_im"]
    ts = web.chat_postMessage(channel=channel, text="passing")["ts"]
    pages = web.conversations_history(channel=channel, limit=2)
    history = [message["ts"] for page in pages for message in page["messages"]]
    assert len(history) > 2 and history[0] == ts and history == sorted(set(history), reverse=True), history
    web.pins_add(channel=channel, timestamp=ts)
    web.pins_remove(channel=channel, timestamp=ts)
    web.chat_delete(channel=channel, ts=ts)
    try:
        web.chat_delete(channel=channel, ts=ts)
    except SlackApiError as error:
        assert error.response["error"] == "message_not_found"
    else:
        raise AssertionError("a message was deleted twice")


def serve(socket: SocketModeClient, requests: Queue[SocketModeRequest]) -> None:
    web = socket.web_client
    me = web.auth_test()
    while True:
        request = requests.get(timeout=PATIENCE)
        notice = {"text": f"ran {request.payload['text']}"} if request.accepts_response_payload else None
        socket.send_socket_mode_response(SocketModeResponse(request.envelope_id, notice))
        event = request.payload.get("event", {})
        if request.type == "interactive":
            answer_press(web, request.payload)
        elif event.get("type") == "app_mention":
            assert f"<@{me['user_id']}>" in event["text"], event
            answer_mention(web, event)
        elif event.get("channel_type") != "im" or event.get("bot_id") == me["bot_id"]:
            continue
        elif event.get("subtype") == "file_share":
            return_file(web, event)
        elif event["text"] == "finish":
            return check_the_rest(web, event["channel"])
        else:
            answer_message(web, event)


def main(url: str, bot_token: str, app_token: str) -> None:
    requests: Queue[SocketModeRequest] = Queue()
    web = WebClient(token=bot_token, base_url=f"{url}/api/")
    socket = SocketModeClient(app_token=app_token, web_client=web, concurrency=1)
    socket.socket_mode_request_listeners.append(lambda _, request: requests.put(request))
    try:
        socket.connect()
        serve(socket, requests)
    finally:
        socket.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
