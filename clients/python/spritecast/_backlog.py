"""For `drop=True`: what waits for a busy link, with each column only in its newest version."""

import threading
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field

from ._codec import Call, Parts, as_one, detached, encode
from ._errors import Error
from ._keys import OTHER_SIZE
from ._link import Link

_LIMIT = 64 << 20  # Of calls that cannot be dropped. Past it, the caller waits.
_OVERHEAD = 256  # Roughly what Python spends on a queued message beyond its bytes.

_Keys = frozenset[tuple[str, str]]  # What an update sets, such as ("sprites", "position").


@dataclass
class _Message:
    """Fixed bytes, or else the calls of a batch, which may yet be dropped one by one."""

    data: bytes = b""
    calls: list[Call] = field(default_factory=list)
    cost: int = _OVERHEAD


@dataclass
class _Version:
    """A queued update. If it `reshapes`, later calls may rely on its columns or its length."""

    message: _Message
    call: Call
    reshapes: bool


@dataclass
class _Object:
    """What is queued for one object. An update of `settled` keys and `rows` reshapes nothing."""

    versions: dict[_Keys, _Version] = field(default_factory=dict)
    settled: set[_Keys] = field(default_factory=set)
    rows: int = -1
    last: Call | None = None


def _replaceable(call: Call) -> _Keys | None:
    """The keys of a whole-column update, which a later one of the same keys makes needless."""
    method, args = call
    if method != "update" or "sprites" not in args or {"offset", "indices"} & args.keys():
        return None
    if any(column is None for column in args["sprites"].values()):
        return None
    if {"texture", "capacity"} & args.get("style", {}).keys():  # Other calls depend on these.
        return None
    return frozenset((part, key) for part in args if part != "id" for key in args[part])


def _weight(call: Call) -> int:
    return sum(map(len, encode(call)))


class Backlog:
    """Writes to a link without blocking. A thread sends whatever did not fit."""

    def __init__(self, link: Link, timeout: float | None) -> None:
        self._link, self._timeout = link, timeout
        self._changed = threading.Condition()
        self._queue: deque[_Message] = deque()
        self._objects: defaultdict[str, _Object] = defaultdict(_Object)
        self._cost = 0
        self._busy = False

    def write(self, parts: Parts, calls: list[Call], droppable: bool) -> None:
        """Send `parts`, which spell `calls`. Only a notification may be `droppable`."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._cost < _LIMIT, self._timeout):
                raise self._link.time_out("took no data")
            if not self._busy:
                if rest := self._link.write(parts, block=False):
                    self._queue.append(_Message(b"".join(rest), cost=0))
                    self._busy = True
                    threading.Thread(
                        target=self._drain, name="spritecast-send", daemon=True
                    ).start()
            elif droppable and any(map(_replaceable, calls)):
                self._push(_Message(calls=[(method, detached(args)) for method, args in calls]))
            else:
                self._push(_Message(b"".join(parts), cost=_OVERHEAD + sum(map(len, parts))))
                for call in calls:
                    self._note_kept(call)

    def flush(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy)

    def _push(self, message: _Message) -> None:
        self._queue.append(message)
        self._cost += message.cost
        for call in message.calls:
            if keys := _replaceable(call):
                self._replace(message, call, keys)
            else:
                self._charge(message, call)
                self._note_kept(call)

    def _charge(self, message: _Message, call: Call) -> None:
        weight = _weight(call)
        message.cost += weight
        self._cost += weight

    def _note_kept(self, call: Call) -> None:
        method, args = call
        if "id" in args:
            item = self._objects[args["id"]]
            item.last = None
            keeps_shape = "sprites" not in args or {"offset", "indices"} & args.keys()
            if method != "update" or not keeps_shape:
                item.settled.clear()

    def _replace(self, message: _Message, call: Call, keys: _Keys) -> None:
        item = self._objects[call[1]["id"]]
        rows = len(next(iter(call[1]["sprites"].values())))
        displaced = {("sprites", OTHER_SIZE.get(key)) for _, key in keys}
        if rows != item.rows or any(displaced & other for other in item.settled):
            item.settled.clear()
        new = _Version(message, call, reshapes=keys not in item.settled)
        old = item.versions.get(keys)
        if old and old.message.calls:
            if old.reshapes and old.call is not item.last:
                self._charge(old.message, old.call)
            else:
                new.reshapes |= old.reshapes
                old.message.calls = [other for other in old.message.calls if other is not old.call]
        item.versions[keys], item.rows, item.last = new, rows, call
        item.settled.add(keys)

    def _drain(self) -> None:
        while parts := self._next():
            with suppress(Error):  # The link holds the failure, for the next call to raise.
                self._link.write(parts)

    def _next(self) -> Parts:
        with self._changed:
            self._changed.notify_all()
            while self._queue and not self._link.failure:
                message = self._queue.popleft()
                self._cost -= message.cost
                calls, message.calls = message.calls, []
                if calls:
                    method, args = as_one(calls)
                    return encode((2, method, (args,)))
                if message.data:
                    return [message.data]
            self._busy, self._cost = False, 0
            self._queue.clear()
            self._objects.clear()
            return []
