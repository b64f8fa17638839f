"""A bot on qq-botpy that talks to the QQ stand-in until it is killed: qq_sdk.py URL APP_ID SECRET.

It repeats private messages and their files, answers a mention with a button, and says who pressed it.
"""

import asyncio
import sys
from typing import Any
from urllib.parse import urlsplit

import aiohttp
import botpy  # type: ignore[import-untyped]

TOKEN_URL = "https://bots.qq.com/app/getAppAccessToken"
BUTTON = {
    "id": "0",
    "render_data": {"label": "Yes", "visited_label": "Yes", "style": 1},
    "action": {"type": 1, "permission": {"type": 2}, "data": "yes", "unsupport_tips": "Update QQ"},
}


def point_at(origin: str) -> None:
    """The token's address is fixed in the SDK. Every call and socket passes here, so none can go elsewhere."""
    host = urlsplit(origin).netloc
    botpy.http.Route.SCHEME, botpy.http.Route.DOMAIN = "http", host
    request = aiohttp.ClientSession._request

    async def confined(session: aiohttp.ClientSession, method: str, url: Any, **options: Any) -> Any:
        target = f"{origin}/app/getAppAccessToken" if str(url) == TOKEN_URL else str(url)
        if urlsplit(target).netloc != host:
            raise RuntimeError(f"the SDK asked for {target}")
        return await request(session, method, target, **options)

    aiohttp.ClientSession._request = confined  # type: ignore[assignment]


class Bot(botpy.Client):
    async def on_c2c_message_create(self, message: Any) -> None:
        heard = message.content
        for file in message.attachments:
            async with aiohttp.ClientSession() as session, session.get(file.url) as response:
                heard += f"{file.filename} of {file.size} bytes: {await response.text()}"
        await message.reply(content=f"heard {heard}")

    async def on_group_at_message_create(self, message: Any) -> None:
        text = f"**{message.author.member_openid}** said {message.content.strip()}"
        keyboard = {"content": {"rows": [{"buttons": [BUTTON]}]}}
        await message.reply(msg_type=2, markdown={"content": text}, keyboard=keyboard)

    async def on_interaction_create(self, press: Any) -> None:
        await self.api.on_interaction_result(press.id, 0)
        text = f"{press.group_member_openid} pressed {press.data.resolved.button_data}"
        await self.api.post_group_message(press.group_openid, content=text, event_id=press.event_id)


async def main(origin: str, app_id: str, secret: str) -> None:
    point_at(origin)
    intents = botpy.Intents(public_messages=True, interaction=True)
    async with Bot(intents=intents, timeout=60, ext_handlers=False) as bot:
        await bot.start(app_id, secret)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
