"""What a scene and its handles share: the session, batches, and what is known of each object."""

import atexit
import os
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from ._codec import Args, Call, detached, encode
from ._errors import Disconnected, Error, log
from ._process import Process
from ._session import Session

_AWAITED_IN_BATCH = ("create", "texture")
_MAY_RESIZE = ("create", "append", "remove", "clear")


@dataclass
class Known:
    """What this client last knew of an object, so that misuse raises with no round trip."""

    count: int | None = None
    columns: set[str] | None = None
    solid: bool = False  # It is an ellipsoid, so three sizes may be one value.
    timed_by_texture: bool = False


class _Batching(threading.local):
    calls: list[Call] | None = None


class _Resources:
    """What must be released, even if the program never closes its scene."""

    def __init__(self, session: Session, process: Process | None) -> None:
        self.session, self.process = session, process
        self._lock = threading.RLock()
        _open.add(self)

    def close(self) -> None:
        with self._lock:
            if self not in _open:
                return
            try:
                self.session.close()
            finally:
                if self.process:
                    self.process.release()
                _open.discard(self)

    def close_unasked(self) -> None:
        try:
            self.close()
        except Error as error:
            log.error("spritecast: %s", error)

    def close_soon(self) -> None:
        # The collector may run in any thread, even the one that reads the server's answers.
        threading.Thread(target=self.close_unasked, name="spritecast-close", daemon=True).start()


_open: set[_Resources] = set()


@atexit.register
def _close_all() -> None:
    for resources in list(_open):
        resources.close_unasked()


def _disown_all() -> None:
    while _open:
        resources = _open.pop()
        resources.session.disown()
        if resources.process:
            resources.process.disown()


os.register_at_fork(after_in_child=_disown_all)


class Channel:
    def __init__(self, session: Session, process: Process | None) -> None:
        self.session, self.process = session, process
        self._known: weakref.WeakValueDictionary[str, Known] = weakref.WeakValueDictionary()
        self._created: dict[str, Known] = {}  # Keeps knowledge alive where no handle does.
        self._known_lock = threading.Lock()
        self.batching = _Batching()
        self._subscribing = threading.Lock()
        resources = _Resources(session, process)
        self.close = resources.close
        weakref.finalize(self, resources.close_soon).atexit = False

    def send(self, calls: list[Call], wait: bool = False) -> Any:
        """Change the scene, a message a call. With `wait`, return the last call's answer."""
        batch = self.batching.calls
        if batch is not None:
            batch += [(method, detached(args)) for method, args in calls]
            return None
        result = None
        for call in calls:
            result = self._deliver([call], wait)
        return result

    def send_encoded(self, message: bytes) -> None:
        try:
            self.session.stream_encoded(message)
        except Error as error:
            self._note(error)
            raise

    def count(self, name: str) -> int:
        """Ask how many sprites an object has. That works in a batch that has not yet changed it."""
        for method, args in self.batching.calls or ():
            if args.get("id", name) == name and method in _MAY_RESIZE:
                raise RuntimeError(f"the length of {name!r} is not known until this batch is sent")
        for item in self._ask("list", {"prefix": name})["objects"]:
            if item["id"] == name:
                return int(item["count"])
        raise Error(f"there is no object {name!r}", "not_found")

    def ask(self, method: str, args: Args, in_place: bool = False) -> Any:
        if self.batching.calls is not None:
            raise RuntimeError(f"{method} needs an answer, so it cannot be part of a batch")
        return self._ask(method, args, in_place)

    def _ask(self, method: str, args: Args, in_place: bool = False) -> Any:
        try:
            return self.session.ask(method, args, in_place)
        except Error as error:
            self._note(error)
            raise

    def confirm(self, method: str, args: Args) -> None:
        """Make a request that need not be made while the server is away."""
        try:
            self.ask(method, args)
        except Disconnected as error:
            self.session.excuse(error)

    def subscribe(self) -> None:
        with self._subscribing, suppress(Disconnected):
            self._ask("subscribe", {"events": self.session.events.names()})

    def known(self, name: str) -> Known:
        """The one record that all handles of an object share."""
        with self._known_lock:
            return self._created.get(name) or self._known.setdefault(name, Known())

    def names(self, prefix: str) -> list[str]:
        with self._known_lock:
            return [name for name in self._known if name.startswith(prefix)]

    def created(self, name: str) -> None:
        self._created[name] = self.known(name)

    def removed(self, names: list[str]) -> None:
        self.forget(names)
        for name in names:
            self._created.pop(name, None)

    def forget(self, names: list[str] | None = None) -> None:
        """Distrust what is known of these objects, or of all, as it may have become wrong."""
        for name in self.names("") if names is None else names:
            known = self.known(name)
            known.count = known.columns = None

    @contextmanager
    def batch(self) -> Iterator[None]:
        if self.batching.calls is not None:
            yield
            return
        calls: list[Call] = []
        self.batching.calls = calls
        try:
            yield
        except BaseException:
            self.forget()
            raise
        finally:
            self.batching.calls = None
        wait = any(method in _AWAITED_IN_BATCH for method, _ in calls)
        for group in self._groups(calls):
            self._deliver(group, wait)

    def _groups(self, calls: list[Call]) -> Iterator[list[Call]]:
        group: list[Call] = []
        total = 0
        for call in calls:
            size = sum(map(len, encode(call)))
            if group and total + size > self.session.room:
                yield group
                group, total = [], 0
            group.append(call)
            total += size
        if group:
            yield group

    def _deliver(self, calls: list[Call], wait: bool) -> Any:
        try:
            if wait:
                return self.session.change(calls)
            self.session.stream(calls)
        except BaseException as error:
            self._note(error)
            raise
        return None

    def _note(self, error: BaseException) -> None:
        if not isinstance(error, Disconnected):
            self.forget()
        elif self.process and (fate := self.process.fate()) and fate not in str(error):
            error.args = (f"{error}; {fate}",)
