"""One open page: its input goes to the server, and the server's pictures come back.

The page sends JSON maps, whose `type` is one of `input`'s, or:

    size      {width, height, ratio}: its picture's area, and the display's pixels to each of those
    visible   {visible}: a hidden tab gets no pictures
    save      {size, _scale, _look}: asks for a PNG
    arrived   {frame}: the receipt that it owes for each message, with the picture on show

It gets JSON maps, whose `type` is:

    picture   {frame, bytes, save, heard}: so many bytes follow in binary messages, unless a newer
              picture cuts them short. It shows the effect of the page's first `heard` inputs.
              With `save`, which is "png" or "csv", they are a file to download
    joined    the server has a new seat for it
    code      {python, command}: the answer to that input
    panel     {panel}: as the server's event
    notice    {text, down}: why there are no pictures, or empty when all is well. If the server is
              `down`, input is of no use
    refusal   {text}: why an input had no effect
"""

import asyncio
import json
import math
from collections.abc import AsyncIterable, Callable
from contextlib import suppress
from time import monotonic
from typing import Any, Protocol

from .._errors import Disconnected, Error
from . import dom_events
from .flow_control import FlowControl
from .input_queue import InputQueue
from .server_connection import QUICK, SAVED, SHARP, Picture, ServerConnection

_SHORTEST_FRAME = 1 / 60
_STILL_AFTER = 0.25
_RETRY_AFTER = 0.5
_HEARTBEAT = 0.5
_TOO_LATE = 2.0  # For a press to reach a program, as the page has told of a stall by then.
_HURRY_AFTER, _SLOW_PICTURE = 0.05, 2.0
_MOST_OWED = 64
_SAVE_KEYS = ("size", "_scale", "_look")
_NEEDS_TOKEN = (
    "The server needs a token, and `spritecast web` has none or a wrong one. "
    "Set SPRITECAST_TOKEN to the server's token, and start `spritecast web` again."
)


class Channel(Protocol):
    async def send_str(self, data: str) -> None: ...
    async def send_bytes(self, data: bytes) -> None: ...


class PageSession:
    def __init__(
        self,
        page: Channel,
        connect: "Connect",
        flow: FlowControl,
        quick: dict[str, Any] | None = None,
        sharp: dict[str, Any] | None = None,
    ) -> None:
        """`quick` and `sharp` are keys for those two kinds of screenshot."""
        self._page = page
        self._connection = connect(self)
        self._flow, self._inputs, self._wake = flow, InputQueue(), asyncio.Event()
        self._quick_keys, self._sharp_keys = QUICK | (quick or {}), SHARP | (sharp or {})
        self._area: dom_events.Area | None = None
        self._visible = True
        self._notice: dict[str, Any] = {"text": "", "down": False}
        self._panel: dict[str, Any] | None = None  # Until it is sent.
        self._download: dict[str, Any] | bytes | None = None  # A screenshot's keys, or a CSV file.
        self._changed = self._saving = self._was_late = False
        self._quick = self._sharp = b""  # The last of each that was sent.
        self._unsent = b""  # The rest of a large picture.
        self._next_quick = 0.0
        self._sharpen_at = self._drawing_since = math.inf
        self._draw_seconds = 0.0

    async def run(self, messages: AsyncIterable[str]) -> bool:
        """Serve the page until it goes. False if it sent what no page of ours would."""
        tasks = [asyncio.create_task(work) for work in (self._show(), self._heartbeat())]
        try:
            async for message in messages:
                try:
                    self._receive(json.loads(message))
                except (ValueError, TypeError, LookupError, OverflowError, RecursionError):
                    return False
                self._wake.set()
            return True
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
            keys = {key.lstrip("_"): message[key] for key in _SAVE_KEYS if key in message}
            self._download = SAVED | keys
        elif kind == "control" and self._flow.lateness(monotonic()) > _TOO_LATE:
            self._was_late = True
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
        was_slow = False
        while True:
            slow = monotonic() - self._drawing_since > _SLOW_PICTURE
            if self._flow.owed() < _MOST_OWED and (self._flow.has_heartbeat or slow != was_slow):
                busy = {"text": "The server is busy", "down": False}
                await self._tell("notice", **(busy if slow else self._notice))
            was_slow = slow
            await asyncio.sleep(_HEARTBEAT)

    async def _show(self) -> None:
        while True:
            try:
                await self._connection.join()
                await self._follow()
            except Disconnected as error:
                waiting = f"Waiting for the server at {self._connection.address}"
                await self._say(str(error) if error.code == "unauthorized" else waiting, down=True)
            except Error as error:
                await self._say(
                    _NEEDS_TOKEN if error.code == "unauthorized" else str(error), down=True
                )
            await asyncio.sleep(_RETRY_AFTER)

    async def apply_input(self) -> None:
        if self._was_late:
            self._was_late = False
            await self._tell(
                "refusal", text="A control was left as it was, as the link had stalled"
            )
        inputs = self._inputs.take()
        for kind, result in await self._connection.act(inputs) if inputs else ():
            if kind == "csv":
                self._download = bytes(result)
            elif kind == "code":
                await self._tell(
                    kind, **{key: bytes(text).decode() for key, text in result.items()}
                )
            else:
                await self._tell(kind, text=result)

    async def _follow(self) -> None:
        self._inputs.restart()
        self._changed, self._quick = True, b""
        await self._say("")
        await self._tell("joined")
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
        other_at = max(free_at, 0 if self._unsent or self._download else self._sharpen_at)
        if min(quick_at, other_at) > now:
            return min(quick_at, other_at)
        if self._download and not self._saving:
            wanted, self._download, self._sharp, self._sharpen_at = self._download, None, b"", now
            await self._send_download(wanted)
        elif quick_at <= other_at:
            await self._send_quick(now)
        elif self._unsent:
            await self._send_piece(self._flow.piece)
        else:
            self._sharpen_at = math.inf
            if (picture := await self._draw(self._sharp_keys)).data != self._sharp:
                self._sharp = picture.data
                self._inputs.note_sent(picture.frame, is_new=False)
                await self._send(picture)
        return now

    async def _send_download(self, wanted: dict[str, Any] | bytes) -> None:
        if isinstance(wanted, bytes):
            await self._send(Picture(wanted, 0), save="csv")
            return
        try:
            await self._send(await self._draw(wanted), save="png")
        except Disconnected:
            raise
        except (Error, OverflowError, TypeError, ValueError) as error:
            await self._tell("refusal", text=str(error))

    async def _send_quick(self, now: float) -> None:
        self._changed = False
        picture = await self._draw(self._quick_keys, self._flow.shrink())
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

    async def _draw(self, keys: dict[str, Any], shrink: float = 1) -> Picture:
        assert self._area
        size, scale = self._area.frame(shrink)
        self._drawing_since = monotonic()
        try:
            return await self._connection.draw({"size": size, "scale": scale} | keys)
        finally:
            self._drawing_since = math.inf

    async def _send(self, picture: Picture, *, save: str = "", whole: bool = False) -> None:
        """Unless `whole`, it goes in pieces, so that a newer picture need not wait behind it."""
        await self._say("")
        size, heard = len(picture.data), self._inputs.taken
        await self._tell("picture", frame=picture.frame, bytes=size, save=save, heard=heard)
        self._unsent, self._saving = picture.data, bool(save)
        await self._send_piece(len(picture.data) if whole else self._flow.piece)

    async def _send_piece(self, size: int) -> None:
        piece, self._unsent = self._unsent[:size], self._unsent[size:]
        self._saving &= bool(self._unsent)
        self._flow.sent(len(piece), monotonic(), picture=True)
        await self._page.send_bytes(piece)

    async def _say(self, text: str, *, down: bool = False) -> None:
        if (notice := {"text": text, "down": down}) != self._notice:
            self._notice = notice
            await self._tell("notice", **notice)

    async def _tell(self, kind: str, **fields: Any) -> None:
        text = json.dumps({"type": kind, **fields})
        self._flow.sent(len(text), monotonic())
        await self._page.send_str(text)


Connect = Callable[[PageSession], ServerConnection]
