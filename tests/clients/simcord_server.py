"""Puts simcord's Discord on a loopback port.

simcord has the state, the REST routes, the permissions and the events, and is made to run inside a discord.py bot. It has
no sockets, so HTTP and the gateway's handshake are ours.
"""

import asyncio
import io
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import discord
from aiohttp import web
from simcord._clock import Clock
from simcord.backend import Backend, serializers
from simcord.backend.cdn import CDN_BASE
from simcord.backend.errors import BackendError
from simcord.http import dispatch

DISPATCH, HEARTBEAT, IDENTIFY, INVALID_SESSION, HELLO, HEARTBEAT_ACK = 0, 1, 2, 9, 10, 11


class WallClock(Clock):
    """simcord's own clock stands still, and ids must tell the time."""

    def now(self) -> datetime:
        return datetime.now(UTC)


class Server:
    def __init__(self) -> None:
        self.backend = Backend(clock=WallClock())
        self.url = ""
        self.sessions = 0
        self.refusals: list[str] = []
        application = web.Application()
        application.router.add_get("/", self.converse)
        application.router.add_get("/cdn/{path:.*}", self.download)
        application.router.add_get("/api/v10/gateway/bot", self.name_gateway)
        application.router.add_route("*", "/api/v10/{path:.*}", self.answer)
        self.runner = web.AppRunner(application, shutdown_timeout=1)

    async def start(self) -> None:
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    def encode(self, payload: object) -> str:
        return json.dumps(payload).replace(CDN_BASE, f"{self.url}/cdn")

    async def name_gateway(self, _: web.Request) -> web.Response:
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        return web.json_response({"url": self.url.replace("http", "ws"), "shards": 1, "session_start_limit": limit})

    async def download(self, request: web.Request) -> web.Response:
        content = self.backend.cdn.get(f"{CDN_BASE}/{request.match_info['path']}")
        return web.Response(body=content, status=404 if content is None else 200)

    async def answer(self, request: web.Request) -> web.Response:
        path, files = f"/{request.match_info['path']}", []
        if request.content_type == "multipart/form-data":
            form = await request.post()
            body = json.loads(str(form["payload_json"]))
            parts = [part for part in form.values() if isinstance(part, web.FileField)]
            files = [discord.File(io.BytesIO(part.file.read()), part.filename) for part in parts]
        else:
            body = await request.json() if request.body_exists else None
        try:
            result = dispatch(self.backend, request.method, path, json=body, params=dict(request.query), files=files)
        except BackendError as error:
            self.refusals.append(f"{request.method} {path}: {error}")
            return web.json_response(error.to_json(), status=error.status)
        return web.Response(status=204) if result is None else web.json_response(result, dumps=self.encode)

    async def converse(self, request: web.Request) -> web.WebSocketResponse:
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        frames: asyncio.Queue[str] = asyncio.Queue()
        sequence = 0

        def announce(event: str, payload: Mapping[str, Any]) -> None:
            nonlocal sequence
            sequence += 1
            frames.put_nowait(self.encode({"op": DISPATCH, "s": sequence, "t": event, "d": payload}))

        async def write() -> None:
            while True:
                await socket.send_str(await frames.get())

        await socket.send_json({"op": HELLO, "d": {"heartbeat_interval": 41250}})
        writer = asyncio.create_task(write())
        try:
            async for frame in socket:
                opcode = frame.json()["op"]
                if opcode == IDENTIFY:
                    for event, payload in self.opening():
                        announce(event, payload)
                    self.backend.subscribers.append(announce)
                    self.sessions += 1
                else:
                    await socket.send_json(
                        {"op": HEARTBEAT_ACK if opcode == HEARTBEAT else INVALID_SESSION, "d": False}
                    )
        finally:
            writer.cancel()
            self.backend.subscribers[:] = [other for other in self.backend.subscribers if other is not announce]
        return socket

    def opening(self) -> list[tuple[str, Mapping[str, Any]]]:
        backend = self.backend
        ready = {
            "v": 10,
            "user": serializers.user_payload(backend.bot_user),
            "application": {"id": str(backend.application_id), "flags": 0},
            "guilds": [{"id": str(guild), "unavailable": True} for guild in backend.guilds],
            "session_id": "session",
            "resume_gateway_url": self.url.replace("http", "ws"),
        }
        events: list[tuple[str, Mapping[str, Any]]] = [("READY", ready)]
        for guild in backend.guilds.values():
            # simcord gives the present as the time of joining, whenever it is asked.
            joined_at = guild.members[backend.bot_user.id].joined_at
            events.append(
                ("GUILD_CREATE", {**serializers.guild_create_payload(backend, guild), "joined_at": joined_at})
            )
        return events
