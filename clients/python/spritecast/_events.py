"""Runs event callbacks on a thread of their own, so that they may call the scene."""

import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from ._codec import Args
from ._errors import log, suggestion

Callback = Callable[[Args], object]

_NAMES = ("click", "hover", "key", "camera", "animation_end", "error", "changed")
_NEWEST_ONLY = ("hover", "camera")
_MAX_WAITING = 10_000


def with_arrays(hit: Args | None) -> Args | None:
    """A result of `pick`, with its position as an array."""
    return hit and {**hit, "position": np.array(hit["position"], float)}


class Events:
    def __init__(self) -> None:
        self._callbacks: dict[str, list[Callback]] = {}
        self._waiting: deque[tuple[str, Args]] = deque(maxlen=_MAX_WAITING)
        self._lock = threading.Lock()
        self._running = False

    def names(self) -> list[str]:
        with self._lock:
            return [name for name, callbacks in self._callbacks.items() if callbacks]

    def add(self, name: str, callback: Callback) -> None:
        _check(name)
        if not callable(callback):
            raise TypeError(f"a callback must be callable, not {type(callback).__name__}")
        with self._lock:
            self._callbacks.setdefault(name, []).append(callback)

    def remove(self, name: str, callback: Callback | None) -> None:
        _check(name)
        with self._lock:
            known = self._callbacks.get(name, [])
            self._callbacks[name] = [other for other in known if callback not in (None, other)]

    def post(self, name: str, event: Args) -> None:
        with self._lock:
            if name in _NEWEST_ONLY and self._waiting and self._waiting[-1][0] == name:
                self._waiting.pop()
            self._waiting.append((name, event))
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="spritecast-events", daemon=True).start()

    def _run(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running = False
                    return
                name, event = self._waiting.popleft()
                callbacks = list(self._callbacks.get(name, ()))
            if "hit" in event:
                event["hit"] = with_arrays(event["hit"])
            if "ray" in event:
                event["ray"] = {key: np.array(v, float) for key, v in event["ray"].items()}
            for callback in callbacks:
                try:
                    callback(event)
                except BaseException:  # Even SystemExit must not end the thread for the others.
                    log.exception("spritecast: a %s callback failed", name)


def _check(name: str) -> None:
    if name not in _NAMES:
        raise ValueError(f"unknown event {name!r}{suggestion(name, _NAMES)}")
