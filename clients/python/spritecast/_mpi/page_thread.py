"""Rank 0's web server. It runs on a thread of its own, and its pages wait there for pictures."""

from __future__ import annotations

import asyncio
import math
import threading
import time
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from aiohttp import web

from .._errors import Error
from .._http.access_control import link_token
from .._http.http_server import open_site
from .._open_scene import connect
from .._protocol.codec import Args, Image
from .._web.input_queue import Input
from .._web.page_session import PageSession
from .._web.server_connection import QUICK, Picture, Reply, ServerConnection
from .compositing import Shot

_T = TypeVar("_T")
_LOOK_AGAIN = 1.0  # Seconds until a picture that had not changed is merged again.


class _MergedConnection(ServerConnection):
    """A person's connection to the overlay server. The ranks give what lies under the overlay."""

    inspects = False

    def __init__(self, thread: PageThread, address: str, session: PageSession) -> None:
        super().__init__(address, partial(connect, address), session.hear)
        self._pages, self.session = thread, session
        self._args: Args = {}
        self._last = b""
        self._again: asyncio.TimerHandle | None = None
        self._drawn: asyncio.Future[Picture] = self._loop.create_future()

    async def draw(self, args: dict[str, Any]) -> Picture:
        self._args = args | {"supersample": 1, "overlay": "figure", "look": None}
        self._drawn = self._loop.create_future()
        self._pages.waiting.append(self)
        self._pages.wanted.set()
        return await self._drawn

    async def act(self, inputs: list[Input]) -> list[Reply]:
        playing = (await self._ask("panel"))["playing"]
        replies = await super().act(inputs)
        steering = [args for args in inputs if args["type"] == "control"]
        if playing != (await self._ask("panel"))["playing"]:
            steering.append({"type": "seek", "playing": not playing})
        self._pages.steering += steering
        self._pages.is_steered |= any(args["type"] != "seen" for args in inputs)
        if steering:
            self._pages.wanted.set()
        return replies

    def hurry(self) -> None:
        self._pages.is_steered = True

    def close(self) -> None:
        self._drawn.cancel()
        super().close()

    @property
    def is_waiting(self) -> bool:
        return not self._drawn.done()

    async def shot(self) -> Shot:
        size = self._args["size"]
        viewport = (await self._ask("list", _viewport=size))["_viewport"]
        self._args["camera"] = camera = viewport["camera"]
        hidden = [own["id"] for own in viewport["look"].get("objects", ()) if "visible" in own]
        return Shot(size, self._args["scale"], camera, hidden, has_overlay=True)

    async def finish(self, merged: Image | Error) -> None:
        if isinstance(merged, Error):
            raise merged
        shot = await self._ask("screenshot", **self._args, _pixels=merged.tobytes())
        if self.is_waiting:
            self._drawn.set_result(Picture(shot["data"], shot["frame"]))
        # No rank tells of its changes, so a picture that has moved is taken to go on moving.
        if self._args.get("quality") == QUICK["quality"]:
            if self._again:
                self._again.cancel()
            delay = _LOOK_AGAIN if shot["data"] == self._last else 0
            self._again = self._loop.call_later(delay, self.session.hear, "changed", {})
            self._last = shot["data"]

    def fail(self, error: Exception) -> None:
        if self.is_waiting:
            self._drawn.set_exception(error)


class PageThread:
    """The program's thread calls the methods. The lists belong to the loop."""

    def __init__(self, address: str, *, port: int, host: str, url: str | None) -> None:
        self.wanted = threading.Event()  # A page waits for a picture, or has worked a control.
        self.is_steered = False
        self.waiting: list[_MergedConnection] = []
        self.steering: list[Input] = []
        self._served: list[_MergedConnection] = []
        app, listener, self.link = open_site(
            lambda session: _MergedConnection(self, address, session), link_token(), host, port, url
        )
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(
            target=self._loop.run_forever, name="spritecast-web", daemon=True
        )
        self._thread.start()

        async def start() -> None:
            await self._runner.setup()
            await web.SockSite(self._runner, listener).start()

        self._run(start())

    def _run(self, work: Coroutine[Any, Any, _T]) -> _T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def wait_until_wanted(self, deadline: float) -> bool:
        left = deadline - time.monotonic()
        return left > 0 and self.wanted.wait(None if math.isinf(left) else left)

    def take_input(self) -> list[Input]:
        """Applies what people have done while they waited, and returns what the ranks must hear."""

        async def take() -> list[Input]:
            self.wanted.clear()
            self._served = [page for page in self.waiting if page.is_waiting]
            self.waiting = []
            for page in self._served:
                await _for_page(page, page.session.apply_input)
            steering, self.steering, self.is_steered = self.steering, [], False
            return steering

        return self._run(take())

    def take_shots(self) -> list[Shot]:
        async def take() -> list[Shot]:
            shots = [(page, await _for_page(page, page.shot)) for page in self._served]
            self._served = [page for page, shot in shots if shot]
            return [shot for _, shot in shots if shot]

        return self._run(take())

    def deliver(self, number: int, merged: Image | Error) -> None:
        page = self._served[number]
        self._run(_for_page(page, lambda: page.finish(merged)))

    def close(self) -> None:
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _for_page(
    page: _MergedConnection, work: Callable[[], Coroutine[Any, Any, _T]]
) -> _T | None:
    """What goes wrong for one page, which may have left, is told to it and never to the program."""
    try:
        return await work() if page.is_waiting else None
    except (Error, ConnectionError, RuntimeError) as error:
        page.fail(error)
        return None
