"""Plays a file in a scene, where a person can pause it, step, seek and change its look."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .._errors import Error
from .._scene import Scene
from .faults import FileError, log
from .frames import Draft, Drafter
from .look import Look
from .panel import Panel
from .reel import Reel
from .series import Source
from .stage import Stage

_IDLE_SECONDS = 0.1  # between looks at the index, and at whether the scene is still there
USUAL_FPS = 30  # also what a speed multiplies, where frames have no pace of their own


class Player:
    def __init__(self, source: Source, look: Look) -> None:
        """Reads the first frame, so that a bad file fails before any window opens."""
        self._reel, self._drafter = Reel(source), Drafter(source.hints, look)
        self._at, self._table = self._reel.take(0)
        self._frame: Draft = self._drafter.draft(self._table)
        self._extent = self._frame.extent
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._seek: dict[str, Any] | None = None
        self._restyled = False
        self._playing, self._rate = True, 1.0
        self._panel: Panel | None = None
        self._timeline: dict[str, Any] | None = None  # as last sent, if one is offered

    def open(self, scene: Scene, id: str | None = None) -> None:
        """Shows the first frame, and starts to look for the others."""
        self._scene = scene
        source = self._reel.source
        self._stage = Stage(scene, source.name, self._drafter.look.view, id, source.folders)
        self._stage.show(self._frame, self._drafter.look)
        scene.step(self._frame.label)
        self._reel.start(self._wake.set)

    def skip_to_end(self) -> None:
        """Shows the last frame, after those that leave trails in it."""
        reel = self._reel
        while not reel.ended or (reel.source.once_only and self._at + 1 < reel.count):
            if reel.source.once_only and self._at + 1 < reel.count:
                self._show(self._at + 1)
            else:
                self._sleep(_IDLE_SECONDS)
        for k in range(max(self._at + 1, reel.count - 1 - self._drafter.look.trail), reel.count):
            self._show(k)
        self._finish()

    def play(
        self,
        fps: float,
        *,
        loop: bool = False,
        paused: bool = False,
        on_fault: Callable[[Exception], None] | None = None,
        on_frame: Callable[[float | None], None] = lambda _: None,
    ) -> None:
        """Plays to the end; or, with `on_fault`, for as long as the scene lasts.

        `on_frame` is told the share that has been played.
        """
        self._playing = not paused
        on_frame(self._frame.progress)
        due, finished = time.monotonic(), False
        try:
            while self._scene.connected or not on_fault:
                reel = self._reel
                ended = reel.ended  # first, as the count is final only then
                at_end = self._at + 1 == reel.count
                try:
                    if ended and at_end and not finished:
                        finished = True
                        self._finish()
                    if ended and at_end and not (loop and reel.count > 1):
                        if not on_fault:
                            return
                        self._playing = False
                    if on_fault or reel.count > 1:
                        self._offer()
                    pace = (fps or USUAL_FPS * (self._rate != 1)) * self._rate
                    wait = due + (1 / pace if pace else 0) - time.monotonic()
                    if self._obey():
                        due = time.monotonic()
                    elif not self._playing or (at_end and not ended):
                        self._sleep(_IDLE_SECONDS)
                    elif wait > 0:
                        self._sleep(min(wait, _IDLE_SECONDS))
                    else:
                        due = time.monotonic() + (wait if pace and -wait < 1 / pace else 0)
                        self._show(0 if at_end else self._at + 1)
                        on_frame(self._frame.progress)
                except (FileError, OSError) as error:
                    if not on_fault or isinstance(error, Error):
                        raise
                    self._playing = self._playing and loop and finished and at_end
                    on_fault(error)
        finally:
            self._reel.stop()
            with suppress(Error):
                if self._panel:
                    self._panel.remove()

    def _sleep(self, seconds: float) -> None:
        self._wake.wait(seconds)
        self._wake.clear()

    def _finish(self) -> None:
        if self._reel.fault:
            raise self._reel.fault
        self._drafter.finish(self._reel.source.name)

    def _show(self, k: int) -> None:
        before = self._at
        self._at = k  # so that a damaged frame can be stepped past
        self._at, self._table = self._reel.take(k)
        self._draw(jumped=self._at != before + 1 and not self._reel.source.once_only)
        self._scene.step(self._frame.label)

    def _draw(self, *, jumped: bool = False) -> None:
        self._frame = self._drafter.draft(self._table)
        self._extent = self._extent or self._frame.extent
        self._stage.show(self._frame, self._drafter.look, jumped=jumped)

    def _offer(self) -> None:
        """Keeps the controls and the timeline up to date, unless the scene is someone else's."""
        if not self._stage.alone:
            return
        if self._panel is None and len(self._table):
            self._panel = Panel(self._scene, self._table, self._drafter.look, self._on_control)
        if self._timeline is None and self._reel.count > 1:
            self._timeline = {}
            self._scene.on("seek", self._on_seek)
        if self._timeline is None or self._seek is not None:
            return
        state: dict[str, Any] = {"steps": self._reel.count, "step": self._at}
        state |= {"playing": self._playing, "rate": self._rate}
        if changes := {key: v for key, v in state.items() if self._timeline.get(key) != v}:
            self._scene.timeline(**changes)
            self._timeline = state

    def _on_seek(self, event: dict[str, Any]) -> None:
        with self._lock:
            self._seek = event
        self._wake.set()

    def _on_control(self) -> None:
        with self._lock:
            self._restyled = True
        self._wake.set()

    def _obey(self) -> bool:
        """Acts on the last that a person asked for. True if that was a seek."""
        with self._lock:
            seek, self._seek = self._seek, None
            restyled, self._restyled = self._restyled, False
        if restyled and self._panel:
            self._restyle(self._panel.look(self._extent))
        if seek is None:
            return False
        reel, resumed = self._reel, seek["playing"] and not self._playing
        self._playing, self._rate = seek["playing"], seek.get("rate", self._rate)
        self._timeline = {}  # The server's now differs from what was sent.
        k = min(seek["step"], reel.count - 1)
        if resumed and reel.ended and k == self._at == reel.count - 1:
            k = 0
        if k > self._at or (k < self._at and not reel.source.once_only):
            self._show(k)
        return True

    def _restyle(self, look: Look) -> None:
        before, self._drafter.look = self._drafter.look, look
        try:
            if before.color_by != look.color_by:
                self._draw()
            elif before.scale != look.scale:
                self._frame = self._drafter.draft(self._table)
                self._stage.resize(self._frame, look)
            self._stage.slice(self._frame, look)
        except FileError as error:
            self._drafter.look = before
            log.warning("%s", error)
