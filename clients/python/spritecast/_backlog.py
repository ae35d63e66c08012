"""For `drop=True`: what waits for a busy link, with each column only in its newest version."""

import threading
from collections import deque
from dataclasses import dataclass

from ._codec import Args, Call, Parts, detached, encode
from ._errors import Error
from ._link import Link

_LIMIT = 64 << 20  # Of calls that cannot be dropped. Past it, the caller waits.
_OVERHEAD = 256  # Roughly what Python spends on a queued message beyond its bytes.


@dataclass(eq=False)
class _Message:
    """Fixed bytes, or else the calls of a batch, which may yet be dropped one by one."""

    data: bytes = b""
    calls: list[Call] | None = None
    cost: int = _OVERHEAD


@dataclass
class _Version:
    """A queued whole-column update. Later calls may rely on one that `reshapes` its object."""

    message: _Message
    call: Call
    reshapes: bool


def _whole_columns(method: str, args: Args) -> tuple[frozenset[str], int] | None:
    if method != "update" or args.keys() != {"id", "sprites"}:
        return None
    columns = args["sprites"]
    if not columns or any(column is None for column in columns.values()):
        return None
    return frozenset(columns), len(next(iter(columns.values())))


class Backlog:
    """Writes to a link without blocking. A thread sends whatever did not fit."""

    def __init__(self, link: Link, timeout: float | None) -> None:
        self._link, self._timeout = link, timeout
        self._changed = threading.Condition()
        self._queue: deque[_Message] = deque()
        self._cost = 0
        self._busy = False
        self._versions: dict[tuple[str, frozenset[str]], _Version] = {}
        self._last: dict[str, tuple[Call, int | None]] = {}

    def write(self, parts: Parts, calls: list[Call]) -> None:
        """Send `parts`. `calls` are the same as notifications, or empty if it is a request."""
        with self._changed:
            if not self._changed.wait_for(self._has_room, self._timeout):
                raise self._link.time_out("took no data")
            if self._link.failure:
                raise self._link.failure
            if self._busy and any(_whole_columns(*call) for call in calls):
                self._queue_versions(calls)
            elif self._busy:
                self._queue_bytes(parts)
                for call in calls:
                    self._note(call, None)
            elif rest := self._link.write(parts, block=False):
                self._queue_bytes(rest)
                self._busy = True
                threading.Thread(target=self._drain, name="spritecast-write", daemon=True).start()

    def _has_room(self) -> bool:
        return self._cost < _LIMIT or not self._busy

    def _queue_bytes(self, parts: Parts) -> None:
        data = b"".join(parts)
        # The rest of the message in flight is free, or one large update would stall the next.
        self._push(_Message(data, cost=_OVERHEAD + len(data) * self._busy))

    def _push(self, message: _Message) -> None:
        self._queue.append(message)
        self._cost += message.cost

    def _note(self, call: Call, rows: int | None) -> None:
        method, args = call
        if "id" in args:
            if rows is None and method == "update" and args["id"] in self._last:
                rows = self._last[args["id"]][1]
            self._last[args["id"]] = ((method, {}) if rows is None else call, rows)

    def _queue_versions(self, calls: list[Call]) -> None:
        message = _Message(calls=[(method, detached(args)) for method, args in calls])
        for call in list(message.calls or ()):
            whole = _whole_columns(*call)
            if whole is None:
                message.cost += _weight(call)
                self._note(call, None)
                continue
            names, rows = whole
            name = call[1]["id"]
            last_call, last_rows = self._last.get(name, (None, None))
            old = self._versions.get((name, names))
            reshapes = old is None or rows != last_rows
            if old and (not old.reshapes or old.call is last_call):
                reshapes |= old.reshapes
                self._discard(old)
            elif old and old.message.calls:
                old.message.cost += _weight(old.call)
                self._cost += _weight(old.call) * (old.message is not message)
            self._versions[name, names] = _Version(message, call, reshapes)
            self._note(call, rows)
        self._push(message)

    def _discard(self, version: _Version) -> None:
        message = version.message
        if message.calls:
            message.calls = [call for call in message.calls if call is not version.call]

    def _drain(self) -> None:
        while parts := self._next():
            try:
                self._link.write(parts)
            except Error:
                continue  # The link holds the failure, for the next call to raise.

    def _next(self) -> Parts:
        with self._changed:
            self._changed.notify_all()
            parts: Parts = []
            while self._queue and not parts and not self._link.failure:
                message = self._queue.popleft()
                self._cost -= message.cost
                if message.data:
                    parts = [message.data]
                elif message.calls:
                    parts = encode((2, "batch", ({"calls": message.calls},)))
                    message.calls = None
            if not parts:
                self._busy, self._cost = False, 0
                self._queue.clear()
                self._versions.clear()
                self._last.clear()
            return parts


def _weight(call: Call) -> int:
    return sum(map(len, encode(call)))
