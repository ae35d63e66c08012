"""An event and a reply future that are safe against KeyboardInterrupt.

`threading.Event` and `Condition` take a lock in Python code, so Ctrl-C can leave it held for good.
A caller's thread waits only on what is here, and starts no thread that others depend on.
"""

import math
from _thread import allocate_lock
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from .._errors import Error

SLICE = 0.1  # The longest single wait. Windows delivers Ctrl-C only between two.


def check_timeout(timeout: float | None) -> None:
    if timeout is not None and not 0 < timeout < 1e9:
        raise ValueError(f"timeout must be a positive number of seconds or None, not {timeout}")


class OneShotEvent:
    """A flag that is set once."""

    __slots__ = ("_gate", "is_set")

    def __init__(self) -> None:
        self.is_set = False
        self._gate = allocate_lock()
        self._gate.acquire()

    def set(self) -> None:
        self.is_set = True
        with suppress(RuntimeError):  # It was open already.
            self._gate.release()

    def wait(self, timeout: float | None) -> bool:
        end = math.inf if timeout is None else monotonic() + timeout
        while not self.is_set and (left := end - monotonic()) > 0:
            if self._gate.acquire(timeout=min(left, SLICE)):
                self.set()  # Opens it for the next waiter.
        return self.is_set


class Reply(OneShotEvent):
    """The answer to one request. `on_done` runs before any waiter wakes."""

    __slots__ = ("error", "in_place", "on_done", "result", "sent_at")

    def __init__(
        self, in_place: bool = False, on_done: Callable[["Reply"], None] | None = None
    ) -> None:
        super().__init__()
        self.in_place, self.on_done, self.sent_at = in_place, on_done, 0.0
        self.error: Error | None = None
        self.result: Any = None

    def finish(self, error: Error | None, result: Any = None) -> None:
        if not self.is_set:
            self.error, self.result = error, result
            if self.on_done:
                self.on_done(self)
            self.set()
