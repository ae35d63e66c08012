"""One open page: its input goes to the server, and the server's pictures come back.

The page sends JSON maps, whose `type` is one of `input`'s, or:

    size      {width, height, ratio}: its picture's area, and the display's pixels to each of those
    visible   {visible}: a hidden tab gets no pictures
    save      asks for a PNG
    arrived   {frame}: the receipt that it owes for each message, with the picture on show

It gets JSON maps, whose `type` is:

    picture   {frame, bytes, save, heard}: so many bytes follow in binary messages, unless a newer
              picture cuts them short. It shows the effect of the page's first `heard` inputs
    panel     {panel}: as the server's event
    notice    {text}: why there are no pictures, or empty when all is well
    refusal   {text}: why an input had no effect
"""

import asyncio
import json
import math
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from aiohttp import WSCloseCode, web

from .._api import dom_events
from .._errors import Disconnected, Error
from .flow_control import FlowControl
from .input_queue import InputQueue
from .server_connection import QUICK, SAVED, SHARP, Picture, ServerConnection

_SHORTEST_FRAME = 1 / 60
_STILL_AFTER = 0.25
_RETRY_AFTER = 0.5
_HEARTBEAT = 0.5  # The page takes a longer silence for a stalled link.
_HURRY_AFTER, _SLOW_PICTURE = 0.05, 2.0
_MOST_OWED = 64
_NEEDS_TOKEN = (
    "The server needs a token, and `spritecast web` has none or a wrong one. "
    "Set SPRITECAST_TOKEN to the server's token, and start `spritecast web` again."
)


class WebSocketSession:
    def __init__(self, page: web.WebSocketResponse, connect: "Connect") -> None:
        self._page = page
        self._connection = connect(self)
        self._flow, self._inputs, self._wake = FlowControl(), InputQueue(), asyncio.Event()
        self._area: dom_events.Area | None = None
        self._visible = True
        self._notice = ""
        self._panel: dict[str, Any] | None = None  # Until it is sent.
        self._changed = self._save_asked = self._saving = False
        self._quick = self._sharp = b""  # The last of each that was sent.
        self._unsent = b""  # The rest of a large picture.
        self._next_quick = 0.0
        self._sharpen_at = self._drawing_since = math.inf
        self._draw_seconds = 0.0

    async def run(self) -> None:
        """Serve the page until it goes."""
        tasks = [asyncio.create_task(work) for work in (self._show(), self._heartbeat())]
        try:
            async for message in self._page:
                try:
                    self._receive(json.loads(message.data))
                except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                    reason = b"not a message of this page"
                    await self._page.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)
                self._wake.set()
        finally:
            for task in tasks:
                task.cancel()
            self._connection.close()
            for task in tasks:
                with suppress(asyncio.CancelledError, ConnectionError):
                    await task

    def _receive(self, message: Any) -> None:
        kind = message["type"]
        if kind == "arrived":
            self._flow.received(monotonic())
            self._inputs.note_seen(message.get("frame"))
        elif kind == "size":
            self._area = dom_events.Area(
                message["width"], message["height"], message.get("ratio", 1)
            )
            self._changed = True
        elif kind == "visible":
            self._visible = bool(message["visible"])
        elif kind == "save":
            self._save_asked = True
        else:
            self._inputs.add(message)
            if self._inputs.steering and monotonic() - self._drawing_since > _HURRY_AFTER:
                self._connection.hurry()

    def hear(self, name: str, event: dict[str, Any]) -> None:
        """Takes the server's `changed` and `panel` events."""
        if name == "panel":
            self._panel = event
        else:
            self._changed = True
        self._wake.set()

    async def _heartbeat(self) -> None:
        while True:
            slow = monotonic() - self._drawing_since > _SLOW_PICTURE
            if self._flow.owed() < _MOST_OWED:
                await self._tell("notice", text="The server is busy" if slow else self._notice)
            await asyncio.sleep(_HEARTBEAT)

    async def _show(self) -> None:
        while True:
            try:
                await self._connection.join()
                await self._follow()
            except Disconnected as error:
                waiting = f"Waiting for the server at {self._connection.address}"
                await self._say(str(error) if error.code == "unauthorized" else waiting)
            except Error as error:
                await self._say(_NEEDS_TOKEN if error.code == "unauthorized" else str(error))
            await asyncio.sleep(_RETRY_AFTER)

    async def apply_input(self) -> None:
        if inputs := self._inputs.take():
            for refusal in await self._connection.act(inputs):
                await self._tell("refusal", text=refusal)

    async def _follow(self) -> None:
        self._inputs.restart()
        self._changed, self._quick = True, b""
        while self._connection.connected:
            self._wake.clear()
            await self.apply_input()
            if self._panel and self._flow.owed() < _MOST_OWED:
                panel, self._panel = self._panel, None
                await self._tell("panel", panel=panel)
            try:
                due = await self._send_what_is_due()
            except Disconnected:
                raise
            except Error as error:  # The person keeps their camera, and may be able to mend it.
                await self._say(str(error))
                self._changed, self._quick, self._sharpen_at = True, b"", math.inf
                due = self._next_quick = monotonic() + _RETRY_AFTER
            # Losing the server wakes nobody, so look again soon in any case.
            # Not wait_for, which before Python 3.12 can swallow a cancellation.
            delay = min(due - monotonic(), _RETRY_AFTER)
            timer = asyncio.get_running_loop().call_later(delay, self._wake.set)
            await self._wake.wait()
            timer.cancel()

    async def _send_what_is_due(self) -> float:
        """A quick picture for each change, and a sharp one once all is still.

        Returns when to look again.
        """
        if not (self._area and self._visible):
            return math.inf
        now = monotonic()
        free_at = self._flow.free_at(now)
        quick_at = max(self._next_quick, free_at - self._draw_seconds)
        if not self._changed or self._saving:
            quick_at = math.inf
        other_at = max(free_at, 0 if self._unsent or self._save_asked else self._sharpen_at)
        if min(quick_at, other_at) > now:
            return min(quick_at, other_at)
        if self._save_asked and not self._saving:
            self._save_asked, self._sharp, self._sharpen_at = False, b"", now
            await self._send(await self._draw(SAVED), save=True)
        elif quick_at <= other_at:
            await self._send_quick(now)
        elif self._unsent:
            await self._send_piece(self._flow.piece)
        else:
            self._sharpen_at = math.inf
            if (picture := await self._draw(SHARP)).data != self._sharp:
                self._sharp = picture.data
                self._inputs.note_sent(picture.frame, is_new=False)
                await self._send(picture)
        return now

    async def _send_quick(self, now: float) -> None:
        self._changed = False
        picture = await self._draw(QUICK, self._flow.shrink())
        self._draw_seconds = monotonic() - now
        self._next_quick = max(now + _SHORTEST_FRAME, now + self._draw_seconds)
        self._flow.drawn(len(picture.data))
        if picture.data != self._quick:  # A change may not show, as when it is out of view.
            self._quick, self._sharp, self._sharpen_at = picture.data, b"", math.inf
            self._inputs.note_sent(picture.frame, is_new=True)
            await self._send(picture, whole=True)
        else:
            self._inputs.note_same(picture.frame)
        self._sharpen_at = min(self._sharpen_at, monotonic() + _STILL_AFTER)

    async def _draw(self, look: dict[str, Any], shrink: float = 1) -> Picture:
        assert self._area
        self._drawing_since = monotonic()
        try:
            return await self._connection.draw(look, self._area, shrink)
        finally:
            self._drawing_since = math.inf

    async def _send(self, picture: Picture, *, save: bool = False, whole: bool = False) -> None:
        """Unless `whole`, it goes in pieces, so that a newer picture need not wait behind it."""
        await self._say("")
        size, heard = len(picture.data), self._inputs.taken
        await self._tell("picture", frame=picture.frame, bytes=size, save=save, heard=heard)
        self._unsent, self._saving = picture.data, save
        await self._send_piece(len(picture.data) if whole else self._flow.piece)

    async def _send_piece(self, size: int) -> None:
        piece, self._unsent = self._unsent[:size], self._unsent[size:]
        self._saving &= bool(self._unsent)
        self._flow.sent(len(piece), monotonic())
        await self._page.send_bytes(piece)

    async def _say(self, notice: str) -> None:
        if notice != self._notice:
            self._notice = notice
            await self._tell("notice", text=notice)

    async def _tell(self, kind: str, **fields: Any) -> None:
        text = json.dumps({"type": kind, **fields})
        self._flow.sent(len(text), monotonic())
        await self._page.send_str(text)


Connect = Callable[[WebSocketSession], ServerConnection]
