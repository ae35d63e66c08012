"""The index of a source's frames, which a background thread extends."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable

from ..model.errors import FileError
from ..model.reader_interface import Load
from ..model.table import Table
from .file_series import Source


class FrameIndex:
    def __init__(self, source: Source) -> None:
        """Finds the first frame, and nothing more until `start`."""
        self.source = source
        self._index = source.index()
        self._loads: list[Load] | deque[Load] = deque(maxlen=1) if source.once_only else []
        self._changed = threading.Condition()
        self._taken, self._stopped = -1, False
        self.ended = False
        self.fault: Exception | None = None  # what ended it early
        if (first := next(self._index, None)) is None:
            raise FileError(f"{source.name}: there are no frames in it")
        self._loads.append(first)
        self.count = 1

    def start(self, on_next: Callable[[], None]) -> None:
        """`on_next` is called when the frame after the last one taken is found, and at the end."""
        threading.Thread(target=self._find, args=[on_next], name="index", daemon=True).start()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify()

    def take(self, k: int) -> tuple[int, Table]:
        """Frame `k`, or the newest where frames cannot be had again; with its number."""
        with self._changed:
            k = self.count - 1 if self.source.once_only else k
            load = self._loads[-1 if self.source.once_only else k]
            self._taken = k
            self._changed.notify()
        return k, load()

    def _has_room(self) -> bool:
        """A pipe's writer is held up, rather than lose a frame."""
        lossless = self.source.once_only and not self.source.hurried
        return self._stopped or not lossless or self._taken == self.count - 1

    def _find(self, on_next: Callable[[], None]) -> None:
        try:
            for load in self._index:
                with self._changed:
                    self._changed.wait_for(self._has_room)
                    if self._stopped:
                        break
                    self._loads.append(load)
                    self.count += 1
                    awaited = self.count == self._taken + 2
                if awaited:
                    on_next()
        except Exception as error:
            self.fault = error
        del self._index
        self.ended = True
        on_next()
