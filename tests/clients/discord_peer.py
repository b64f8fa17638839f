"""Runs goalpost against simcord: discord_peer.py BINARY HOME.

HOME has the settings of a model that repeats what it is told after "echo: ", asks for a city on "ask me", and sends
report.txt on "report".
"""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import discord
from simcord import interactions
from simcord.backend import serializers
from simcord.backend.models import Message, Overwrite
from simcord.enums import ChannelType, InteractionType, OverwriteType
from simcord_server import Server

DEADLINE = 60
T = TypeVar("T")


async def until(find: Callable[[], T | None], what: str) -> T:
    """simcord tells of no change that is not a gateway event, so this polls."""
    for _ in range(DEADLINE * 50):
        if found := find():
            return found
        await asyncio.sleep(0.02)
    raise AssertionError(f"timed out waiting for {what}")


class World:
    """A server with the bot and four people who may use it."""

    def __init__(self, server: Server, binary: str, home: Path) -> None:
        self.server, self.backend, self.binary, self.home = server, server.backend, binary, home
        self.bot = self.backend.bot_user.id
        self.guild = self.backend.create_guild("Team").id
        people = [self.backend.make_user(name).id for name in ("ada", "bob", "carol", "dan")]
        self.ada, self.bob, self.carol, self.dan = people
        for person in people:
            self.backend.add_member(self.guild, person)
        with (home / "goalpost.toml").open("a") as settings:
            settings.write(f'\n[channels.discord]\ntoken = "simcord-token"\napi_url = "{server.url}"\n')
            settings.write(f"allow = {people}\nchat_messages_per_second = 100\n")
        self.process: asyncio.subprocess.Process | None = None

    async def serve(self) -> None:
        sessions = self.server.sessions
        environment = {"GOALPOST_HOME": str(self.home), "HOME": str(self.home), "LANG": "en"}
        self.process = await asyncio.create_subprocess_exec(self.binary, "serve", env=environment, stdout=sys.stderr)
        await until(lambda: self.server.sessions > sessions, "a session")

    async def kill(self) -> None:
        if self.process and self.process.returncode is None:
            self.process.kill()
            await self.process.wait()

    def channel(self, kind: int = ChannelType.TEXT) -> int:
        return self.backend.create_channel(self.guild, "general", type=kind).id

    def direct(self, person: int) -> int:
        return self.backend.get_dm_channel(person).id

    def mention(self, channel: int, text: str, **fields: Any) -> Message:
        return self.backend.create_message(channel, self.ada, f"<@{self.bot}> {text}", **fields)

    async def shown(self, channel: int, wanted: Callable[[Message], object], what: str) -> Message:
        def find() -> Message | None:
            messages = self.backend.messages.get(channel, {}).values()
            return next((message for message in messages if message.author_id == self.bot and wanted(message)), None)

        return await until(find, what)

    async def expect(self, channel: int, text: str) -> Message:
        return await self.shown(channel, lambda message: text in message.content, repr(text))

    def interact(self, kind: int, channel: int, person: int, data: dict[str, Any], on: Message | None = None) -> None:
        guild = self.backend.get_channel(channel).guild_id
        record, event = interactions.base_payload(
            self.backend, type=kind, channel_id=channel, guild_id=guild, user_id=person, data=data
        )
        if on:
            record.source_message_id = on.id
            event["message"] = serializers.message_payload(self.backend, on)
        self.backend.emit("INTERACTION_CREATE", event)

    async def slash(self, channel: int, words: str, text: str = "") -> None:
        name, *path = words.split()
        command = await until(lambda: self.backend.commands.get(None, {}).get((name, 1)), "the slash commands")
        leaf, nesting = interactions.walk_to_subcommand(command, path)
        filled = [{"name": leaf["options"][0]["name"], "type": 3, "value": text}] if text else []
        options = interactions.nest_options(command, nesting, filled)
        data = {"id": command["id"], "name": name, "type": 1, "options": options}
        self.interact(InteractionType.APPLICATION_COMMAND, channel, self.ada, data)


async def answers_a_long_direct_message_in_parts(world: World) -> None:
    chat = world.direct(world.ada)
    world.backend.create_message(chat, world.ada, "word " * 399 + "last")
    await world.expect(chat, "last")


async def opens_a_thread_in_which_no_mention_is_needed(world: World) -> None:
    thread = world.mention(world.channel(), "hello @everyone").id
    assert not (await world.expect(thread, "hello")).mention_everyone
    world.backend.create_message(thread, world.bob, "and me")
    await world.expect(thread, "and me")


async def whispers_its_help(world: World) -> None:
    channel = world.channel()
    await world.slash(channel, "help")
    assert (await world.expect(channel, "from-chat")).is_ephemeral


async def takes_a_button_press(world: World) -> None:
    chat = world.direct(world.bob)
    world.backend.create_message(chat, world.bob, "ask me")
    question = await world.shown(chat, lambda message: message.components, "a question")
    data = {"custom_id": question.components[0]["components"][1]["custom_id"], "component_type": 2}
    world.interact(InteractionType.MESSAGE_COMPONENT, chat, world.bob, data, on=question)
    assert "Hangzhou" in (await world.expect(chat, "You chose")).content


async def sends_a_file(world: World) -> None:
    chat = world.direct(world.carol)
    world.backend.create_message(chat, world.carol, "report")
    sent = await world.shown(chat, lambda message: message.attachments, "a file")
    assert world.backend.cdn.get(sent.attachments[0]["url"]) == b"all is well"


async def reads_a_paste(world: World) -> None:
    channel = world.channel()
    paste = world.backend.store_attachments(channel, [("message.txt", b"the old mill")])
    await world.expect(world.mention(channel, "sum up", attachments=paste).id, "the old mill")


async def reads_a_quoted_forward_of_an_embed(world: World) -> None:
    backend, alerts, channel = world.backend, world.channel(), world.channel()
    alert = backend.create_message(alerts, backend.make_user("monitor", bot=True).id, embeds=[{"title": "Disk full"}])
    source = {"type": 1, "channel_id": str(alerts), "message_id": str(alert.id)}
    forward = backend.create_message(channel, world.bob, reference=source)
    asked = world.mention(channel, "why?", reference={"channel_id": str(channel), "message_id": str(forward.id)})
    await world.expect(asked.id, "Disk full")


async def names_the_permission_that_it_lacks(world: World) -> None:
    channel = world.channel()
    denied = Overwrite(world.bot, OverwriteType.MEMBER, deny=discord.Permissions(send_messages=True).value)
    world.backend.set_overwrite(channel, denied)
    await world.slash(channel, "goal set", "plan the trip")
    assert (await world.expect(channel, "Send Messages")).is_ephemeral


async def catches_up_after_a_restart(world: World) -> None:
    await world.kill()
    thread, chat = world.mention(world.channel(), "missed").id, world.direct(world.dan)
    world.backend.create_message(chat, world.dan, "my first message")
    await world.serve()
    await world.expect(thread, "missed")
    await world.expect(chat, "my first message")


CHECKS = (
    answers_a_long_direct_message_in_parts,
    opens_a_thread_in_which_no_mention_is_needed,
    whispers_its_help,
    takes_a_button_press,
    sends_a_file,
    reads_a_paste,
    reads_a_quoted_forward_of_an_embed,
    names_the_permission_that_it_lacks,
    catches_up_after_a_restart,
)


async def main() -> None:
    binary, home = sys.argv[1:]
    server = Server()
    await server.start()
    world = World(server, binary, Path(home))
    try:
        await world.serve()
        for check in CHECKS:
            print(check.__name__, file=sys.stderr)
            await check(world)
    finally:
        await world.kill()
        await server.runner.cleanup()
        print(*server.refusals, sep="\n", file=sys.stderr)
    assert not server.refusals, "simcord refused calls"


if __name__ == "__main__":
    asyncio.run(main())
