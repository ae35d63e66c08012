"""Plays a file in a scene, where a person can pause it, step and seek."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any

from ..._api.scene import Scene
from ..._errors import Error
from ..model.errors import FileError
from ..sources.file_series import Source
from ..sources.frame_index import FrameIndex
from ..style.frame_styler import FrameStyler, StyledFrame
from ..style.options import StyleOptions
from .charts import Charts, remove_charts
from .presenter import Presenter

_IDLE_SECONDS = 0.1  # between looks at the index, and at whether the scene is still there
_CHART_SECONDS = 0.03  # between the calls that extend the charts
USUAL_FPS = 30  # also what a speed multiplies, where frames have no pace of their own


class Player:
    def __init__(self, source: Source, options: StyleOptions, *, watched: bool = True) -> None:
        """Reads the first frame, so that a bad file fails before any window opens."""
        plot = options.plot
        self._charts = None if plot is None else Charts(source, plot, timeline=watched)
        self._charts_due = 0.0
        source = self._charts.source if self._charts else source
        self._frame_index, self._styler = FrameIndex(source), FrameStyler(source.hints, options)
        self._at, self._table = self._frame_index.take(0)
        self._frame: StyledFrame = self._styler.styled(self._table)
        self._wake = threading.Event()
        self._lock = threading.Lock()
        self._seek: dict[str, Any] | None = None
        self._playing, self._rate = True, 1.0
        self._timeline: dict[str, Any] | None = None  # as last sent, if one is offered

    def open(self, scene: Scene, id: str | None = None) -> None:
        """Shows the first frame, and starts to look for the others."""
        self._scene = scene
        source = self._frame_index.source
        self._presenter = Presenter(scene, source.name, id, source.folders)
        if self._presenter.alone:
            remove_charts(scene)
        self._presenter.show(self._frame, self._styler.options)
        self._mark_step()
        self._frame_index.start(self._wake.set)

    def skip_to(self, step: int | None) -> None:
        """Shows that frame, or else the last, after those that leave trails in it."""
        frame_index = self._frame_index
        while not frame_index.ended or (
            frame_index.source.once_only and self._at + 1 < frame_index.count
        ):
            if frame_index.source.once_only and self._at + 1 < frame_index.count:
                self._show(self._at + 1)
            else:
                self._sleep(_IDLE_SECONDS)
        while self._charts and self._charts.has_values and self._charts.read_ahead():
            pass
        last = frame_index.count - 1 if step is None else step
        if not self._at <= last < frame_index.count:
            raise ValueError(f"--step: wanted {self._at} to {frame_index.count - 1}, got {last}")
        for k in range(max(self._at + 1, last - self._styler.options.trail), last + 1):
            self._show(k)
        if step is not None:
            self._update_timeline()  # The charts take their mark from it.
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
        stopped = threading.Event()
        if on_fault and self._charts and self._charts.has_values:
            threading.Thread(target=self._read_ahead, args=[stopped], daemon=True).start()
        try:
            while self._scene.connected or not on_fault:
                frame_index = self._frame_index
                ended = frame_index.ended  # first, as the count is final only then
                at_end = self._at + 1 == frame_index.count
                try:
                    if ended and at_end and not finished:
                        finished = True
                        self._finish()
                    if ended and at_end and not (loop and frame_index.count > 1):
                        if not on_fault:
                            return
                        self._playing = False
                    if on_fault or frame_index.count > 1:
                        self._update_timeline()
                    self._send_values()
                    pace = (fps or USUAL_FPS * (self._rate != 1)) * self._rate
                    wait = due + (1 / pace if pace else 0) - time.monotonic()
                    if self._take_seek():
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
            stopped.set()
            self._frame_index.stop()

    def _read_ahead(self, stopped: threading.Event) -> None:
        """Completes the charts, in at most half of the time, so that frames keep their pace."""
        while self._charts and not stopped.is_set():
            start, ended = time.monotonic(), self._frame_index.ended
            found = self._charts.read_ahead()
            if ended and not found:
                return
            stopped.wait(time.monotonic() - start if found else _IDLE_SECONDS)

    def _send_values(self, *, now: bool = False) -> None:
        if not self._charts or (time.monotonic() < self._charts_due and not now):
            return
        self._charts_due = time.monotonic() + _CHART_SECONDS
        self._charts.send(self._scene if self._is_charted() else None)

    def _is_charted(self) -> bool:
        is_wanted = self._presenter.alone or self._styler.options.plot
        return bool(is_wanted and self._charts and self._charts.has_values)

    def _mark_step(self) -> None:
        """With no timeline, a chart's mark is at the count of steps."""
        self._send_values()
        number = self._charts.first + self._at if self._charts and self._is_charted() else None
        self._scene.step(self._frame.label, number=number)

    def _sleep(self, seconds: float) -> None:
        self._wake.wait(seconds)
        self._wake.clear()

    def _finish(self) -> None:
        self._send_values(now=True)
        if self._frame_index.fault:
            raise self._frame_index.fault
        self._styler.finish(self._frame_index.source.name)

    def _show(self, k: int) -> None:
        before = self._at
        self._at = k  # so that a damaged frame can be stepped past
        self._at, self._table = self._frame_index.take(k)
        jumped = self._at != before + 1 and not self._frame_index.source.once_only
        self._frame = self._styler.styled(self._table)
        self._presenter.show(self._frame, self._styler.options, jumped=jumped)
        self._mark_step()

    def _update_timeline(self) -> None:
        """Keeps it up to date, unless the scene is someone else's."""
        if not self._presenter.alone:
            return
        if self._timeline is None and self._frame_index.count > 1:
            self._timeline = {}
            self._scene.on("seek", self._on_seek)
        if self._timeline is None or self._seek is not None:
            return
        state: dict[str, Any] = {"steps": self._frame_index.count, "step": self._at}
        state |= {"playing": self._playing, "rate": self._rate}
        if changes := {key: v for key, v in state.items() if self._timeline.get(key) != v}:
            self._scene.timeline(**changes)
            self._timeline = state

    def _on_seek(self, event: dict[str, Any]) -> None:
        with self._lock:
            self._seek = event
        self._wake.set()

    def _take_seek(self) -> bool:
        """Acts on the last that a person asked for, if there is one."""
        with self._lock:
            seek, self._seek = self._seek, None
        if seek is None:
            return False
        frame_index, resumed = self._frame_index, seek["playing"] and not self._playing
        self._playing, self._rate = seek["playing"], seek.get("rate", self._rate)
        self._timeline = {}  # The server's now differs from what was sent.
        k = min(seek["step"], frame_index.count - 1)
        if resumed and frame_index.ended and k == self._at == frame_index.count - 1:
            k = 0
        if k > self._at or (k < self._at and not frame_index.source.once_only):
            self._show(k)
        return True
