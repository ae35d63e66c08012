"""The live notebook view: a jupyter_rfb frame buffer with its own connection to the server."""

from __future__ import annotations

import asyncio
import threading
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from ._errors import Disconnected
from ._extras import require
from ._open import connect
from ._questions import Image
from ._scene import Scene
from ._web import dom

if TYPE_CHECKING:
    FrameBuffer = Any
else:
    FrameBuffer = require("jupyter_rfb", "jupyter").RemoteFrameBuffer

_POINTER = {"pointer_down": "down", "pointer_up": "up", "pointer_move": "move", "wheel": "wheel"}
_BUTTONS = {1: "left", 2: "right", 3: "middle"}
_WHEEL_PIXELS_A_NOTCH = 100
_BUSY_AFTER = 0.1


def create(scene: Scene, *, size: tuple[int, int] = (800, 450), quality: int = 80) -> Widget:
    """`size` is in the page's pixels, and `quality` is of the JPEG frames while things move."""
    if len(size) != 2 or min(size) < 1:
        raise ValueError(f"size: want a positive (width, height), but got {size!r}")
    if not 1 <= quality <= 100:
        raise ValueError(f"quality: want 1 to 100, but got {quality!r}")
    return Widget(scene, size, quality)


class Widget(FrameBuffer):  # type: ignore[misc]
    def __init__(self, scene: Scene, size: tuple[int, int], quality: int) -> None:
        self._scene = scene  # A spawned server lives as long as its scene.
        self._link: Scene | None = None
        self._css_size: tuple[float, float] = size
        self._size = dom.frame_size(*size)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._heard = threading.Event()
        self._pushed = 0
        super().__init__(css_width=f"{size[0]}px", css_height=f"{size[1]}px", quality=quality)
        self._join()

    def get_frame(self) -> Image | None:
        with suppress(Disconnected):
            if link := self._join():
                return link.screenshot(size=self._size, overlay=True)[..., :3]
        return None

    def handle_event(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "close":
            if self._link:
                self._link.close()
        elif kind == "resize":
            # The loop that gets the page's messages, which need not be the one that runs cells.
            self._loop = asyncio.get_running_loop()
            width, height = self._css_size = event["width"], event["height"]
            self._size = dom.frame_size(width * event["ratio"], height * event["ratio"])
            # Frames pushed before the page was ready get no receipt, and would hold up the rest.
            if self._pushed:
                self._request()
                self._push()
        elif args := self._input(event):
            modifiers = [dom.MODIFIERS[name] for name in event["modifiers"]]
            with suppress(Disconnected):
                if link := self._join():
                    link.input(**args, modifiers=modifiers)

    def _input(self, event: dict[str, Any]) -> dict[str, Any] | None:
        if event["type"] == "key_down":
            key = dom.key_name(event["key"])
            return {"type": "key", "key": key} if key else None
        kind = _POINTER.get(event["type"])
        if not kind:
            return None
        args = {
            "type": kind,
            "x": event["x"] * self._size[0] / self._css_size[0],
            "y": event["y"] * self._size[1] / self._css_size[1],
            "size": self._size,
        }
        if kind == "wheel":
            return args | {"delta": -event["dy"] / _WHEEL_PIXELS_A_NOTCH}
        if kind == "move":
            return args
        return args | {"button": _BUTTONS[event["button"]]} if event["button"] in _BUTTONS else None

    def _join(self) -> Scene | None:
        """On the scene's own connection, a frame would take the errors of the user's calls."""
        if not (self._link and self._link.connected) and self._scene.connected and self.comm:
            self._link = connect(self._scene.address, token=self._scene._channel.session._token)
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
        if (frame := self.get_frame()) is not None:
            self.send_frame(frame)

    def _request(self) -> None:
        self._heard.set()
        self.request_draw()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Adds a still, for where the notebook is read without its kernel."""
        data, metadata = super()._repr_mimebundle_(**options)
        if self._scene.connected:
            data["image/png"] = self._scene.screenshot(format="png", size=self._size, overlay=True)
        return data, metadata
