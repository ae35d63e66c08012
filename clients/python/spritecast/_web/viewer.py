"""One open page: its input goes to the server, and the server's pictures come back.

The page sends JSON maps, whose `type` is `size`, `arrived` (for each frame) or one of `input`'s.
It gets JPEG frames as binary messages, and as text a notice to show, which is empty when all is
well.
"""

import asyncio
import json
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import monotonic
from typing import Any

from aiohttp import WSCloseCode, web

from .._errors import Disconnected, Error
from .._open import connect
from .._scene import Scene
from . import dom

_QUICK = {"quality": 70}
_SHARP = {"quality": 95, "supersample": 2}
_SHORTEST_FRAME = 1 / 60
_STILL_AFTER = 0.25
_RETRY_AFTER = 0.5
_MOST_INPUTS = 256
_POINTER_KEYS = {"type", "x", "y", "size", "button", "delta", "modifiers"}


class Viewer:
    def __init__(self, page: web.WebSocketResponse, address: str) -> None:
        self._page, self._address = page, address
        self._loop = asyncio.get_running_loop()
        # The scene's calls block. One thread keeps them in order, closing included.
        self._thread = ThreadPoolExecutor(1, "spritecast-web")
        self._scene: Scene | None = None
        self._wake = asyncio.Event()
        self._inputs: deque[dict[str, Any]] = deque(maxlen=_MOST_INPUTS)
        self._release: dict[str, Any] | None = None  # What would end the drag in progress.
        self._size: tuple[int, int] | None = None
        self._changed = self._in_flight = False
        self._notice: str | None = None

    async def run(self) -> None:
        """Serve the page until it goes."""
        showing = asyncio.create_task(self._show())
        try:
            async for message in self._page:
                try:
                    self._receive(json.loads(message.data))
                except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                    reason = b"not a message of this page"
                    await self._page.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)
                self._wake.set()
        finally:
            showing.cancel()
            self._thread.submit(self._leave)
            self._thread.shutdown(wait=False)
            with suppress(asyncio.CancelledError, ConnectionError):
                await showing

    def _receive(self, message: Any) -> None:
        kind = message["type"]
        if kind == "arrived":
            self._in_flight = False
        elif kind == "size":
            self._size = dom.frame_size(message["width"], message["height"])
            self._changed = True
        elif kind == "key":
            modifiers = [dom.MODIFIERS[name] for name in message["modifiers"]]
            if key := dom.key_name(str(message["key"])):
                self._inputs.append({"type": kind, "key": key, "modifiers": modifiers})
        elif kind in ("move", "down", "up", "wheel") and message.keys() <= _POINTER_KEYS:
            message["modifiers"] = [dom.MODIFIERS[name] for name in message["modifiers"]]
            if kind == "move" and self._inputs and self._inputs[-1]["type"] == "move":
                self._inputs.pop()
            self._inputs.append(message)
        else:
            raise ValueError(kind)

    async def _show(self) -> None:
        while True:
            try:
                await self._in_thread(self._join)
                await self._follow()
            except Disconnected:
                await self._say(f"Waiting for the server at {self._address}")
            except Error as error:
                await self._say(str(error))
            await asyncio.sleep(_RETRY_AFTER)

    async def _follow(self) -> None:
        """Send a quick frame for each change, and a sharp one once the picture is still."""
        self._inputs.clear()
        self._changed = True
        quick = sharp = b""
        next_frame = 0.0
        sharpen_at: float | None = None
        while self._scene and self._scene.connected:
            self._wake.clear()
            if self._inputs:
                inputs, self._inputs = self._inputs, deque(maxlen=_MOST_INPUTS)
                await self._in_thread(partial(self._forward, inputs))

            now = monotonic()
            ready = self._size and not self._in_flight
            due = (next_frame if self._changed else sharpen_at) if ready else None
            if due is None or due > now:
                # Losing the server wakes nobody, so look again soon in any case.
                # Not wait_for, which before Python 3.12 can swallow a cancellation.
                timer = self._loop.call_later(due - now if due else _RETRY_AFTER, self._wake.set)
                await self._wake.wait()
                timer.cancel()
            elif self._changed and not (sharpen_at and sharpen_at < next_frame):
                self._changed, next_frame = False, now + _SHORTEST_FRAME
                # A change may not show, as when it is out of view.
                if (frame := await self._in_thread(partial(self._draw, _QUICK))) != quick:
                    quick, sharp, sharpen_at = frame, b"", None
                    await self._send(frame)
                sharpen_at = sharpen_at or monotonic() + _STILL_AFTER
            else:
                sharpen_at = None
                if (frame := await self._in_thread(partial(self._draw, _SHARP))) != sharp:
                    sharp = frame
                    await self._send(frame)

    async def _send(self, frame: bytes) -> None:
        self._in_flight = True
        await self._page.send_bytes(frame)
        await self._say("")

    async def _say(self, notice: str) -> None:
        if notice != self._notice:
            self._notice = notice
            await self._page.send_str(notice)

    async def _in_thread(self, work: Callable[[], Any]) -> Any:
        return await self._loop.run_in_executor(self._thread, work)

    def _note_change(self) -> None:
        self._changed = True
        self._wake.set()

    # The rest runs in the thread.

    def _join(self) -> None:
        self._leave()
        self._scene = connect(self._address)
        self._scene.on("changed", lambda _: self._loop.call_soon_threadsafe(self._note_change))

    def _draw(self, look: dict[str, Any]) -> bytes:
        assert self._scene
        frame: bytes = self._scene.screenshot(size=self._size, format="jpeg", overlay=True, **look)
        return frame

    def _forward(self, inputs: deque[dict[str, Any]]) -> None:
        assert self._scene
        for args in inputs:
            try:
                self._scene.call("input", **args)
            except Disconnected:
                raise
            except (Error, OverflowError, ValueError):
                continue  # The server has logged it, or MessagePack cannot spell it.
            if args["type"] == "up":
                self._release = None
            elif args["type"] == "down" or (args["type"] == "move" and self._release):
                self._release = {**(self._release or {}), **args, "type": "up"}

    def _leave(self) -> None:
        scene, self._scene = self._scene, None
        release, self._release = self._release, None
        if scene:
            with suppress(Error), scene:
                if release:  # Or the view would stay stuck to the next page's pointer.
                    scene.call("input", **release)
