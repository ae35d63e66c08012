"""Charts of the numbers that a file or an engine gives for each frame, such as its energy."""

from __future__ import annotations

import math
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby

from ..._api.scene import Scene
from ..._errors import suggestion
from ..model.errors import FileError
from ..model.object_data import shortened
from ..model.reader_interface import Load, Loads
from ..model.table import Table
from ..sources.file_series import Source, excerpt

_USUAL_CHARTS = 3
_MOST_SERIES = 32  # half of a scene's
# Unasked, these are charted first, and then others in the order of the file.
_PREFERRED = (
    r"t|temp|(kinetic.?)?temperature",
    r"e|(total.?)?energy|e.?tot(al)?",
    r"potential.?energy|e.?pot|pe",
    r"p|press(ure)?",
)


def _rank(name: str) -> int:
    matches = (k for k, form in enumerate(_PREFERRED) if re.fullmatch(form, name, re.IGNORECASE))
    return next(matches, len(_PREFERRED))


def remove_charts(scene: Scene) -> None:
    """Those of whatever the scene showed before."""
    names = scene.call("list", id="", details=True).get("_series", ())
    for name in names:
        scene.samples(name, replace=True)
    if names:
        scene.view(plot=None)


class Charts:
    """Gathers the values of each frame that is read from `source`, against its number.

    `wanted` names those to chart. If it is empty, they are a few of those that change. An
    excerpt's frames keep their numbers and the curve before them, unless a timeline counts them.
    """

    def __init__(
        self, source: Source, wanted: Sequence[str], every: int = 1, *, timeline: bool = False
    ) -> None:
        self.first, last = 0, None
        if excerpt_of := None if timeline else source.excerpt_of:
            source, self.first, last = excerpt_of
        self.source = replace(source, index=partial(self._index, source))
        if excerpt_of:
            self.source = excerpt(self.source, self.first, last)
        self._wanted, self._every = list(wanted), every
        self._lock = threading.Lock()
        self._unread: list[Load | None] = []  # by frame, where they can be read again
        self._surveyed = self.first % every
        self._waiting: dict[int, dict[str, float]] = {}
        self._first: dict[str, float] = {}  # the first finite value of each series that is kept
        self._changing: set[str] = set()
        self._sent: set[str] = set()
        self._charted: list[str] = []

    @property
    def has_values(self) -> bool:
        return bool(self._first)

    def _index(self, source: Source) -> Loads:
        for k, load in enumerate(source.index()):
            if source.hurried:  # It may be skipped, and is in memory already.
                self._add(k, load())
                yield load
                continue
            noting = partial(self._noted, k, load)
            if not source.once_only and k == len(self._unread):
                self._unread.append(noting)
            yield noting

    def _noted(self, k: int, load: Load) -> Table:
        table = load()
        if k >= len(self._unread) or self._unread[k]:
            self._add(k, table)
        if k < len(self._unread):
            self._unread[k] = None
        return table

    def _add(self, k: int, table: Table) -> None:
        values = {shortened(name, 255): value for name, value in table.values.items()}
        if k == self.first and (missing := [name for name in self._wanted if name not in values]):
            hint = suggestion(missing[0], values) or f"; it has {', '.join(values) or 'none'}"
            raise FileError(f"{self.source.name}: a frame has no value {missing[0]!r}{hint}")
        with self._lock:
            if new := [name for name in values if name not in self._first]:
                new.sort(key=lambda name: (name not in self._wanted, _rank(name)))
                room = max(_MOST_SERIES, len(self._wanted)) - len(self._first)
                self._first |= dict.fromkeys(new[:room], math.nan)
            kept = {name: value for name, value in values.items() if name in self._first}
            for name, value in kept.items():
                if not math.isfinite(self._first[name]):
                    self._first[name] = value
                elif value != self._first[name]:
                    self._changing.add(name)
            if kept:
                self._waiting[k] = kept

    def read_ahead(self) -> bool:
        """Reads the next frame that has been found, for its values. False if there is none."""
        if self._surveyed >= len(self._unread):
            return False
        if load := self._unread[self._surveyed]:
            with suppress(FileError, OSError):  # It is reported when the frame is shown.
                load()
        self._surveyed += self._every
        return True

    def send(self, scene: Scene | None) -> None:
        """Gives the scene what has been gathered since the last call, or with None drops it."""
        with self._lock:
            waiting, self._waiting = sorted(self._waiting.items()), {}
            names = list(self._first)
            changing = [name for name in names if name in self._changing]
        if scene is None:
            return
        # A call replaces what lies between its steps, so each has a run of frames.
        for _, run in groupby(enumerate(waiting), lambda item: item[1][0] - item[0] * self._every):
            frames = [frame for _, frame in run]
            for name in names:
                if samples := [(k, values[name]) for k, values in frames if name in values]:
                    steps, numbers = zip(*samples, strict=True)
                    scene.samples(name, steps, numbers, replace=name not in self._sent)
                    self._sent.add(name)
        charted = self._wanted or sorted(changing, key=_rank)[:_USUAL_CHARTS]
        if charted != self._charted:
            self._charted = charted
            scene.view(plot=charted)
