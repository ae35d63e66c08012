"""Closes each scene, however the program leaves it: dropped, at exit, or in a worker process."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import ExitStack, closing
from typing import Any, TypeVar, cast

from .._errors import Error, log
from .._server_process import ServerProcess
from .._wire.session import Session

_Helper = TypeVar("_Helper", bound=Any)


class Resources:
    """What must be released, even if the program never closes its scene."""

    def __init__(self, session: Session, process: ServerProcess | None) -> None:
        self.session, self.process = session, process
        self.others = ExitStack()
        self._helpers: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        _open.add(self)
        if _is_worker():  # It ends by os._exit, which runs no atexit function.
            self._hook = sys.modules["multiprocessing.util"].Finalize(
                None, self.close_logging_errors, exitpriority=0
            )
            self.others.callback(self._hook.cancel)

    def helper(self, name: Hashable, start: Callable[[], _Helper]) -> _Helper:
        """Something that is started at its first use, and closed with the scene."""
        if name not in self._helpers:
            self._helpers[name] = self.others.enter_context(closing(start()))
        return cast(_Helper, self._helpers[name])

    def close(self) -> None:
        with self._lock:
            if self not in _open:
                return
            try:
                with self.others:
                    self.session.close()
            finally:
                if self.process:
                    self.process.release()
                _open.discard(self)

    def close_logging_errors(self) -> None:
        try:
            self.close()
        except Error as error:
            log.error("spritecast: %s", error)

    def close_dropped(self) -> None:
        """The collector may call this in any thread, even one that closing would wait for."""
        if self not in _open:
            return
        if _is_worker() and threading.current_thread() is threading.main_thread():
            self.close_logging_errors()  # A pool kills a worker as soon as its task returns.
        else:
            closer = threading.Thread(
                target=self.close_logging_errors, name="spritecast-close", daemon=True
            )
            closer.start()


_open: set[Resources] = set()


def _is_worker() -> bool:
    module = sys.modules.get("multiprocessing")
    return bool(module and module.parent_process() and "multiprocessing.util" in sys.modules)


@atexit.register
def _close_all() -> None:
    for resources in list(_open):
        resources.close_logging_errors()


def _disown_all() -> None:
    while _open:
        resources = _open.pop()
        resources.session.disown()
        if resources.process:
            resources.process.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
