"""The live notebook view: a jupyter_rfb frame buffer with its own connection to the server."""

from __future__ import annotations

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._errors import Disconnected, Error
from .._extras import require
from .._protocol.codec import Image
from . import dom_events

if TYPE_CHECKING:
    FrameBuffer = Any
else:
    FrameBuffer = require("jupyter_rfb", "jupyter").RemoteFrameBuffer

_POINTER = {"pointer_down": "down", "pointer_up": "up", "pointer_move": "move", "wheel": "wheel"}
_KEYS = {"key_down": "key", "key_up": "key_up"}
_BUTTONS = {1: "left", 2: "right", 3: "middle"}
_WHEEL_PIXELS_A_NOTCH = 100
_BUSY_AFTER = 0.1
_TOO_LATE = (
    "spritecast: a click or selection was left out, as the server had no room to keep its picture"
    " until the cell ended. scene.web() takes input while a cell runs."
)

Scene = Any  # It makes widgets, so it cannot be imported here.


class _Frame(NamedTuple):
    place: int  # The frame buffer's index.
    number: int  # The server's.
    pushed_at: float | None  # If it went without waiting for the page's receipts.


def create(
    scene: Scene,
    connect: Callable[[], Scene],
    *,
    size: tuple[int, int] = (800, 450),
    quality: int = 80,
) -> Widget:
    """`size` is in the page's pixels, and `quality` is of the JPEG frames while things move."""
    if len(size) != 2 or min(size) < 1:
        raise ValueError(f"size: want a positive (width, height), but got {size!r}")
    if not 1 <= quality <= 100:
        raise ValueError(f"quality: want 1 to 100, but got {quality!r}")
    return Widget(scene, connect, size, quality)


class Widget(FrameBuffer):  # type: ignore[misc]
    def __init__(
        self, scene: Scene, connect: Callable[[], Scene], size: tuple[int, int], quality: int
    ) -> None:
        self._scene = scene  # A spawned server lives as long as its scene.
        self._connection: Scene | None = None
        self._connect = connect
        self._area = dom_events.Area(*size)
        # From the last that the page is known to have shown. The server holds the same ones.
        self._frames: deque[_Frame] = deque()
        self._sent_at: datetime | None = None  # Of the page's message in hand, by its clock.
        self._loop: asyncio.AbstractEventLoop | None = None
        self._heard = threading.Event()
        self._pushed = 0
        # The server takes a call that waits behind a draft for input, and answers with a sample.
        self._drawing = threading.RLock()
        super().__init__(css_width=f"{size[0]}px", css_height=f"{size[1]}px", quality=quality)
        self.observe(self._received, names="_frame_feedback")
        self._join()

    def get_frame(self) -> Image | None:
        with self._drawing, suppress(Disconnected):
            if connection := self._join():
                size, scale = self._area.frame()
                look = {"format": "rgba", "overlay": True, "draft": True}
                shot = connection.call("screenshot", size=size, scale=scale, **look)
                self._frames.append(_Frame(self._rfb_frame_index + 1, shot["frame"], None))
                return np.frombuffer(shot["data"], np.uint8).reshape(size[1], size[0], 4)[..., :3]
        return None

    def handle_event(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "close":
            if self._connection:
                self._connection.close()
        elif kind == "resize":
            # The loop that gets the page's messages, which need not be the one that runs cells.
            self._loop = asyncio.get_running_loop()
            self._area = dom_events.Area(event["width"], event["height"], event["ratio"])
            # Frames pushed before the page was ready get no receipt, and would hold up the rest.
            if self._pushed:
                self._request()
                self._push()
        elif args := self._input(event):
            modifiers = [dom_events.MODIFIERS[name] for name in event.get("modifiers", ())]
            try:
                if connection := self._join():
                    connection.call("input", **args, modifiers=modifiers)
            except Disconnected:
                pass
            except Error as error:
                if error.code != "not_found":
                    raise
                self.print(_TOO_LATE)

    def _handle_msg(self, msg: dict[str, Any]) -> None:
        self._sent_at = msg.get("header", {}).get("date")
        super()._handle_msg(msg)

    def _received(self, _: object) -> None:
        """The page's messages come in order, so no later input is about an earlier frame."""
        with self._drawing, suppress(Disconnected):
            shown = self._frame_feedback.get("index", 0)
            while len(self._frames) > 1 and self._frames[1].place <= shown:
                self._frames.popleft()
            if self._frames and self._connection:
                self._connection.call("input", type="seen", frame=self._frames[0].number)

    def _frame_on_show(self) -> int | None:
        """The server's number for what the person saw as the page sent its message.

        While a cell runs, the page keeps back all but one receipt. That one gives the lag from
        this clock to a frame's arrival by the page's, and so places the frames pushed after it.
        """
        receipt = self._frame_feedback
        lag = receipt.get("localtime", 0) - receipt.get("timestamp", 0)
        latest = self._sent_at.timestamp() - lag if isinstance(self._sent_at, datetime) else 0
        for frame in reversed(self._frames.copy()):
            arrived = frame.pushed_at is not None and frame.pushed_at <= latest
            if arrived or frame.place <= receipt.get("index", 0):
                return frame.number
        return None

    def _input(self, event: dict[str, Any]) -> dict[str, Any] | None:
        if kind := _KEYS.get(event["type"]):
            key = dom_events.key_name(event["key"])
            return {"type": kind, "key": key} if key else None
        if event["type"] == "pointer_leave":
            return {"type": "leave"}
        kind = _POINTER.get(event["type"])
        if not kind:
            return None
        size, _ = self._area.frame()
        args = {
            "type": kind,
            "x": event["x"] * size[0] / max(self._area.width, 1),
            "y": event["y"] * size[1] / max(self._area.height, 1),
            "size": size,
        }
        if (frame := self._frame_on_show()) is not None:
            args["frame"] = frame
        if kind == "wheel":
            return args | {"delta": -event["dy"] / _WHEEL_PIXELS_A_NOTCH}
        if kind == "move":
            return args
        return args | {"button": _BUTTONS[event["button"]]} if event["button"] in _BUTTONS else None

    def _join(self) -> Scene | None:
        """On the scene's own connection, a frame would take the errors of the user's calls."""
        if (
            not (self._connection and self._connection.connected)
            and self._scene.connected
            and self.comm
        ):
            self._connection = self._connect()
            self._frames.clear()
            self._connection.call("input", type="join")
            self._connection.call("input", type="seen", frame=0)
            self._connection.on("changed", self._changed)
        return self._connection

    def _changed(self, _: object) -> None:
        """On the connection's event thread."""
        if self._heard.is_set() or not self._pushed:
            self._heard.clear()
            self._pushed = 0
            if self._loop and not self._loop.is_closed():
                self._loop.call_soon_threadsafe(self._request)
        # A running cell blocks the loop, so frames are pushed from here. The page's receipts
        # cannot be read either, so the pace slackens: a hidden tab hoards all that it is sent.
        if not self._heard.wait(_BUSY_AFTER * (1 + self._pushed / 300)):
            self._pushed += 1
            self._push()

    def _push(self) -> None:
        with self._drawing:
            if (frame := self.get_frame()) is not None:
                self._frames[-1] = self._frames[-1]._replace(pushed_at=time.time())
                self.send_frame(frame)

    def _request(self) -> None:
        self._heard.set()
        self.request_draw()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Adds a still, for where the notebook is read without its kernel."""
        data, metadata = super()._repr_mimebundle_(**options)
        if self._scene.connected:
            size, scale = self._area.frame()
            data["image/png"] = self._scene.screenshot(
                format="png", size=size, scale=scale, overlay=True
            )
        return data, metadata
