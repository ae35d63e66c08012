"""The `with` block of `Scene.batch`, which is safe against KeyboardInterrupt."""

import threading
import weakref
from collections.abc import Callable
from contextlib import ContextDecorator
from functools import partial
from typing import Any

from .._protocol.codec import Call


class Batching(threading.local):
    calls: list[Call] | None = None


class _WatchedExit:
    """Ctrl-C can fall just after `__enter__`, or before the first line of `__exit__`.

    Even then the `with` statement lets go of the `__exit__` that it took at its start. So each
    statement gets one of its own, whose end gives the batch up.
    """

    def __get__(self, batch: "Batch | None", owner: type["Batch"]) -> Callable[..., None]:
        if batch is None:
            return owner._finish
        finish = partial(owner._finish, batch)
        if batch._calls is None:
            batch._watch = weakref.ref(finish, batch._abort)
        return finish


class Batch(ContextDecorator):
    """One inside another adds to the outer."""

    __exit__ = _WatchedExit()

    def __init__(
        self, batching: Batching, send: Callable[[list[Call]], object], forget: Callable[[], None]
    ) -> None:
        self._batching, self._send, self._forget = batching, send, forget
        self._calls: list[Call] | None = None
        self._watch: object = None

    def __enter__(self) -> None:
        if self._batching.calls is None:
            self._calls = self._batching.calls = []

    def _recreate_cm(self) -> "Batch":
        return Batch(self._batching, self._send, self._forget)

    def _finish(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind:
            self._abort()
        elif (calls := self._calls) is not None:
            self._batching.calls = None
            if calls:
                self._send(calls)
        self._calls = self._watch = None

    def _abort(self, _: Any = None) -> None:
        if self._calls is not None:
            if self._batching.calls is self._calls:
                self._batching.calls = None
            self._forget()
