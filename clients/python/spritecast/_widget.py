"""The live notebook view: a jupyter_rfb frame buffer with its own connection to the server."""

from __future__ import annotations

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import Disconnected
from ._extras import require
from ._questions import Image
from ._web import dom

if TYPE_CHECKING:
    FrameBuffer = Any
else:
    FrameBuffer = require("jupyter_rfb", "jupyter").RemoteFrameBuffer

_POINTER = {"pointer_down": "down", "pointer_up": "up", "pointer_move": "move", "wheel": "wheel"}
_KEYS = {"key_down": "key", "key_up": "key_up"}
_BUTTONS = {1: "left", 2: "right", 3: "middle"}
_WHEEL_PIXELS_A_NOTCH = 100
_BUSY_AFTER = 0.1
_FRAMES_KEPT = 64

Scene = Any  # It makes widgets, so it cannot be imported here.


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
        self._link: Scene | None = None
        self._connect = connect
        self._area = dom.Area(*size)
        # The server's number for each of the last frames, by the frame buffer's own.
        self._frames: deque[tuple[int, int]] = deque(maxlen=_FRAMES_KEPT)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._heard = threading.Event()
        self._pushed = 0
        # The server takes a call that waits behind a draft for input, and answers with a sample.
        self._drawing = threading.RLock()
        super().__init__(css_width=f"{size[0]}px", css_height=f"{size[1]}px", quality=quality)
        self._join()

    def get_frame(self) -> Image | None:
        with self._drawing, suppress(Disconnected):
            if link := self._join():
                size, scale = self._area.frame()
                look = {"format": "rgba", "overlay": True, "draft": True}
                shot = link.call("screenshot", size=size, scale=scale, **look)
                self._frames.append((self._rfb_frame_index + 1, shot["frame"]))
                return np.frombuffer(shot["data"], np.uint8).reshape(size[1], size[0], 4)[..., :3]
        return None

    def handle_event(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "close":
            if self._link:
                self._link.close()
        elif kind == "resize":
            # The loop that gets the page's messages, which need not be the one that runs cells.
            self._loop = asyncio.get_running_loop()
            self._area = dom.Area(event["width"], event["height"], event["ratio"])
            # Frames pushed before the page was ready get no receipt, and would hold up the rest.
            if self._pushed:
                self._request()
                self._push()
        elif args := self._input(event):
            modifiers = [dom.MODIFIERS[name] for name in event.get("modifiers", ())]
            with suppress(Disconnected):
                if link := self._join():
                    link.call("input", **args, modifiers=modifiers)

    def _input(self, event: dict[str, Any]) -> dict[str, Any] | None:
        if kind := _KEYS.get(event["type"]):
            key = dom.key_name(event["key"])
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
        # The page's receipts and its events come in order, so this is what the person saw.
        shown = self._frame_feedback.get("index", 0)
        if seen := [frame for index, frame in list(self._frames) if index <= shown]:
            args["frame"] = seen[-1]
        if kind == "wheel":
            return args | {"delta": -event["dy"] / _WHEEL_PIXELS_A_NOTCH}
        if kind == "move":
            return args
        return args | {"button": _BUTTONS[event["button"]]} if event["button"] in _BUTTONS else None

    def _join(self) -> Scene | None:
        """On the scene's own connection, a frame would take the errors of the user's calls."""
        if not (self._link and self._link.connected) and self._scene.connected and self.comm:
            self._link = self._connect()
            self._link.on("changed", self._changed)
        return self._link

    def _changed(self, _: object) -> None:
        """On the link's event thread."""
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
