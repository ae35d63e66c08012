"""The live notebook view: the page, with its messages carried by the notebook's own connection."""

from __future__ import annotations

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from .._extras import require
from .._web import dom_events
from .._web.flow_control import NotebookFlow
from .._web.page_session import PageSession
from .._web.page_source import PageSource, read_source
from .._web.server_connection import ServerConnection

if TYPE_CHECKING:
    AnyWidget = Any
else:
    AnyWidget = require("anywidget", "jupyter").AnyWidget
traitlets = require("traitlets", "jupyter")

Scene = Any  # It makes widgets, so it cannot be imported here.


class _View:
    """One place where the widget is shown. It has a thread, as a cell blocks the kernel's."""

    def __init__(
        self, widget: Widget, id: float, address: str, connect: Callable[[], Scene], quality: int
    ) -> None:
        self.id, self._widget = id, widget
        started: Future[tuple[asyncio.AbstractEventLoop, asyncio.Queue[str | None]]] = Future()

        def connection(session: PageSession) -> ServerConnection:
            return ServerConnection(address, connect, session.hear)

        async def run() -> None:
            inbox: asyncio.Queue[str | None] = asyncio.Queue()
            started.set_result((asyncio.get_running_loop(), inbox))

            async def messages() -> AsyncIterator[str]:
                while (text := await inbox.get()) is not None:
                    yield text

            quick, sharp = {"quality": quality}, {"format": "png"}
            await PageSession(self, connection, NotebookFlow(), quick, sharp).run(messages())

        self._thread = threading.Thread(
            target=lambda: asyncio.run(run()), name="spritecast-widget", daemon=True
        )
        self._thread.start()
        self._loop, self._inbox = started.result()

    def put(self, text: str | None) -> None:
        """None ends it."""
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._inbox.put_nowait, text)

    async def send_str(self, data: str) -> None:
        self._widget.send({"view": self.id, "text": data})

    async def send_bytes(self, data: bytes) -> None:
        self._widget.send({"view": self.id}, [data])


class Widget(AnyWidget):  # type: ignore[misc]
    """It is one person, at the place where it was last shown."""

    _esm = read_source("widget.js")
    _page = traitlets.Unicode().tag(sync=True)
    _size = traitlets.List().tag(sync=True)
    _view: _View | None = None

    def __init__(
        self,
        scene: Scene,
        connect: Callable[[], Scene],
        *,
        size: tuple[int, int] = (800, 450),
        quality: int = 80,
    ) -> None:
        """`size` is in the page's pixels, and `quality` is of the JPEG frames while things move."""
        if len(size) != 2 or min(size) < 1:
            raise ValueError(f"size: want a positive (width, height), but got {size!r}")
        if not 1 <= quality <= 100:
            raise ValueError(f"quality: want 1 to 100, but got {quality!r}")
        self._scene = scene  # A spawned server lives as long as its scene.
        self._connect, self._quality = connect, quality
        page = PageSource.with_stream("widget_stream.js")
        super().__init__(_page=page.head + page.body, _size=[int(side) for side in size])
        self.on_msg(self._receive)

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        id, kind = message["view"], json.loads(message["text"])["type"]
        if kind == "attach":
            self._detach()
            self.send({"view": id, "attached": True})
            self._view = _View(self, id, self._scene.address, self._connect, self._quality)
        elif self._view and self._view.id == id and kind == "detach":
            self._detach()
        elif self._view and self._view.id == id:
            self._view.put(message["text"])
        if message.get("answer"):
            self.send({"view": id, "answer": True})

    def _detach(self) -> None:
        view, self._view = self._view, None
        if view:
            view.put(None)

    def close(self) -> None:
        self._detach()
        super().close()

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Adds a still, for where the notebook is read without its kernel."""
        data, metadata = super()._repr_mimebundle_(**options)
        if self._scene.connected:
            size, scale = dom_events.Area(*self._size).frame()
            data["image/png"] = self._scene.screenshot(
                format="png", size=size, scale=scale, overlay=True
            )
        return data, metadata
