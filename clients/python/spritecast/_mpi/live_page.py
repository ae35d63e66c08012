"""A live page of the merged picture. All ranks draw for it when the program calls `refresh`."""

from __future__ import annotations

import math
import time
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from .._api.scene import Scene
from .._errors import Error
from .._extras import require
from .._protocol.codec import Args
from .collective import Intracomm, on_every_rank, on_first_rank
from .compositing import Shot
from .merge import merge
from .overlay_server import Legends, OverlayServer, mirror_settings

if TYPE_CHECKING:
    from typing_extensions import Self

    from .page_thread import PageThread

# After pictures, the program runs for so many times as long as they took, unless a person steers.
_REST, _REST_WHILE_STEERED = 4, 1
_POLL_SECONDS = 0.005
# After so long with no picture, the ranks meet only this often, and at least at every eighth call.
_IDLE_SECONDS, _MEETING_SECONDS, _MOST_SKIPPED = 1, 0.05, 7
_DRAW, _STOP = 254, 255  # Any other signal is the number of calls to skip.


class LivePage:
    """What `spritecast.mpi.web` returns. `link` opens the page, and is the same on every rank."""

    def __init__(self, scene: Scene, comm: Intracomm, options: dict[str, Any]) -> None:
        self._scene, self._comm = scene, comm
        self._server: OverlayServer | None = None
        self._pages: PageThread | None = None
        self._signal = bytearray(1)
        self._skips, self._skipped, self._met_at = 0, 0, -math.inf
        self._ended_at, self._seconds = -math.inf, 0.0  # Of the last pictures.
        self._stack_at: ArrayLike | None = None
        with ExitStack() as started:
            link = on_first_rank(comm, lambda: self._start(started, options))
            mirror_settings(scene, comm, self._server)
            self.link: str = comm.bcast(link)
            self._started = started.pop_all()
        scene._context.resources.others.callback(self.close)

    def _start(self, started: ExitStack, options: dict[str, Any]) -> str:
        require("aiohttp", "web")
        from .page_thread import PageThread

        self._server = OverlayServer(self._scene)
        started.callback(self._server.close)
        self._pages = PageThread(self._server.scene.address, **options)
        started.callback(self._pages.close)
        return self._pages.link

    def refresh(self, *, stack_at: ArrayLike | None = None) -> None:
        """Take the people's input, and merge the pictures that they wait for. Every rank calls it.

        `stack_at` is as for `screenshot`. A scene that cannot be merged raises nothing here: the
        page gives the cause.
        """
        self._stack_at = stack_at
        if self._skips:
            self._skips -= 1
            return
        if self._pages:
            self._signal[0] = self._next_signal(self._pages)
        self._comm.Bcast(self._signal)
        if self._signal[0] == _DRAW:
            self._serve()
        else:
            self._skips = self._skipped = self._signal[0]

    def _next_signal(self, pages: PageThread) -> int:
        now = time.monotonic()
        step, self._met_at = (now - self._met_at) / (self._skipped + 1), now
        if pages.wanted.is_set():
            rest = _REST_WHILE_STEERED if pages.is_steered else _REST
            return _DRAW if now >= self._ended_at + rest * self._seconds else 0
        if now < self._ended_at + _IDLE_SECONDS:
            return 0
        return (
            _MOST_SKIPPED
            if step * _MOST_SKIPPED < _MEETING_SECONDS
            else int(_MEETING_SECONDS / step)
        )

    def wait(self, timeout: float | None = None) -> None:
        """Go on serving, for so many seconds or until the job is ended. Every rank calls it."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while True:
            if self._pages:
                self._signal[0] = _DRAW if self._pages.wait_until_wanted(deadline) else _STOP
            request = self._comm.Ibcast(self._signal)
            while not request.Test():  # A blocking call would keep a core busy.
                time.sleep(_POLL_SECONDS)
            if self._signal[0] == _STOP:
                return
            self._serve()

    def _serve(self) -> None:
        self._skips = self._skipped = 0
        start, comm, pages = time.monotonic(), self._comm, self._pages
        steering = comm.bcast(on_first_rank(comm, pages.take_input if pages else list))
        if steering:
            on_every_rank(comm, lambda: self._steer(steering))
        mirror_settings(self._scene, comm, self._server)
        shots: list[Shot] = comm.bcast(on_first_rank(comm, pages.take_shots if pages else list))
        for number, shot in enumerate(shots):
            try:
                picture, legends = merge(self._scene, comm, shot._replace(stack_at=self._stack_at))
            except Exception as error:  # All ranks raise, and opening a page must not end a job.
                picture, legends = Error(str(error)), {}
            on_first_rank(comm, partial(self._deliver, number, picture, legends))
        self._ended_at = time.monotonic()
        self._seconds = self._ended_at - start

    def _deliver(self, number: int, picture: Any, legends: Legends) -> None:
        assert self._server and self._pages
        self._server.set_legends(legends)
        self._pages.deliver(number, picture)

    def _steer(self, inputs: list[Args]) -> None:
        for args in inputs:
            with suppress(Error):  # A control need not be on every rank.
                self._scene.call("input", **args)
        self._scene.call("hello")  # Its answer follows the controls' events.

    def close(self) -> None:
        """Stop serving. Closing the scene does so too."""
        self._started.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
