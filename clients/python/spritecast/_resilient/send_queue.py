"""One connection's send queue. With `drop=True` it coalesces calls to stay bounded."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from itertools import islice

from .._arguments.sprite_keywords import columns_of
from .._errors import Error
from .._protocol.codec import Call, PackedCall, pack_call
from .._wire.event_dispatch import EventDispatcher
from .._wire.futures import SLICE, Reply
from .coalesce import coalesce, signature
from .journal import Journal, subject
from .remote_state import RemoteState, Resource

_OVERHEAD = 1024  # Roughly what Python spends on a waiting call beyond its bytes.
_MILD = 256 << 10  # Up to here the connection is not busy, and every call is kept.
_LIMIT = 16 << 20  # Past this and twice the largest call, the whole queue is coalesced.


@dataclass(eq=False)
class _Entry:
    """A call's place in a message, which is empty once it is dropped or sent."""

    call: PackedCall | None


@dataclass(eq=False)
class _Message:
    """Nothing is dropped from one that `is_fixed`: a question waits to see its effect."""

    entries: list[_Entry]
    reply: Reply | None
    is_fixed: bool


@dataclass
class _Edits:
    """The waiting calls of one object, and those that set each whole column."""

    entries: deque[_Entry] = field(default_factory=deque)
    columns: dict[str, _Entry] = field(default_factory=dict)
    last: Hashable = None


class SendQueue:
    """One thread adds, and another takes. `remote_state` outlives the connection."""

    def __init__(
        self,
        journal: Journal,
        events: EventDispatcher,
        remote_state: RemoteState,
        on_summary: Callable[[Reply], None],
    ) -> None:
        self._on_summary = on_summary
        self._journal, self._events, self._remote_state = journal, events, remote_state
        self._changed = threading.Condition()
        self._queue: deque[_Message] = deque()
        self._edits: dict[str, _Edits] = {}
        self._cost = self._largest = 0
        self._removed: list[Resource] = []
        self._is_thinned = False
        self._failure: Error | None = None

    def add(self, calls: list[PackedCall], reply: Reply | None) -> None:
        """Queue a message that is sent as it is, and so are all before it."""
        with self._changed:
            self._edits.clear()
            self._push(_Message([_Entry(call) for call in calls], reply, is_fixed=False))
            for message in reversed(self._queue):
                if message.is_fixed:
                    break
                message.is_fixed = True
                for entry in message.entries:
                    if entry.call:
                        self._remote_state.note_made((entry.call.method, entry.call.args))
            self._cost = self._largest = 0

    def add_droppable(self, calls: list[PackedCall], reply: Reply | None) -> None:
        """Record changes in the journal, and queue them in place of what they make needless."""
        with self._changed:
            message = _Message([], reply, is_fixed=False)
            for call in calls:
                self._enqueue_droppable(call, message)
            self._push(message)
            if self._cost > _LIMIT + 2 * self._largest:
                self._coalesce()

    def take(self) -> tuple[list[list[PackedCall]], Reply | None] | None:
        """Wait a while for some notifications, or for one request. None once disconnected."""
        with self._changed:
            if not self._changed.wait_for(lambda: self._queue or self._failure, SLICE):
                return [], None
            if self._failure:
                return None
            reply = self._queue[0].reply
            taken = [self._pop()]
            size = sum(call.size for call in taken[0])
            while not reply and self._queue and not self._queue[0].reply:
                if size > _MILD and not self._is_thinned:
                    break
                taken.append(self._pop())
                size += sum(call.size for call in taken[-1])
            if self._is_thinned:  # What a batch has lost comes later, so no frame may fall between.
                taken = [[call for calls in taken for call in calls]]
            if not self._queue:
                self._cost, self._largest, self._is_thinned = 0, 0, False
            return taken, reply

    def removed(self) -> list[Resource]:
        """What the calls have removed that were taken since this was last asked."""
        names, self._removed = self._removed, []
        return names

    def end(self, failure: Error) -> None:
        with self._changed:
            self._failure = failure
            while self._queue:
                if reply := self._queue.popleft().reply:
                    reply.finish(failure)
            self._edits.clear()
            self._changed.notify()

    def _push(self, message: _Message) -> None:
        self._queue.append(message)
        if self._failure:
            self.end(self._failure)
        self._changed.notify()

    def _pop(self) -> list[PackedCall]:
        message = self._queue.popleft()
        calls = [entry.call for entry in message.entries if entry.call]
        if not message.is_fixed:
            self._cost -= _OVERHEAD * len(message.entries) + sum(call.size for call in calls)
        for entry in message.entries:
            entry.call = None
        for call in calls:
            self._note_sent((call.method, call.args))
        return calls

    def _note_sent(self, call: Call) -> None:
        if (name := subject(call)) in self._edits:
            entries = self._edits[name].entries
            while entries and not entries[0].call:
                entries.popleft()
            if not entries:
                del self._edits[name]
        self._remote_state.note_made(call)
        self._removed += self._remote_state.note_removed(call)

    def _enqueue_droppable(self, packed: PackedCall, message: _Message) -> None:
        call = method, args = packed.method, packed.args
        is_recorded, name = self._journal.record(call), subject(call)
        if name is None or (name in self._journal and not is_recorded):
            relies_on_the_rest = method in ("clear", "remove") or name or "fit" in args
            if relies_on_the_rest:
                self._edits.clear()
            self._add_entry(packed, message)
            return
        edits = self._edits.setdefault(name, _Edits())
        like, instead = signature(call), [packed]
        if edits.entries and self._cost + packed.size > _MILD:
            if method == "create":
                while count := _replaceable(edits.entries, packed):
                    self._drop(edits, count)
            elif like and like == edits.last:
                self._drop(edits, 1)
            elif is_recorded and any(
                edits.columns.get(key, _SENT).call for key in _replaced_columns(call)
            ):
                missed = self._drop(edits, _since_creation(edits.entries))
                restoring = self._journal.restore_object_calls(name, [*missed, call])
                like, instead = None, [pack_call(call) for call in restoring]
        edits.last = like
        if method == "create":
            edits.columns.clear()
        for one in instead:
            edits.entries.append(entry := self._add_entry(one, message))
            edits.columns |= dict.fromkeys(_replaced_columns((one.method, one.args)), entry)

    def _add_entry(self, call: PackedCall, message: _Message) -> _Entry:
        message.entries.append(_Entry(call))
        self._cost += _OVERHEAD + call.size
        self._largest = max(self._largest, call.size)
        return message.entries[-1]

    def _drop(self, edits: _Edits, count: int) -> list[Call]:
        """Drop an object's last calls, and return them."""
        dropped = []
        for entry in (edits.entries.pop() for _ in range(count)):
            if entry.call:
                self._cost -= entry.call.size
                dropped.append((entry.call.method, entry.call.args))
                entry.call, self._is_thinned = None, True
        return dropped[::-1]

    def _coalesce(self) -> None:
        messages: list[_Message] = []
        while self._queue and not self._queue[-1].is_fixed:
            messages.append(self._queue.pop())
        missed = [e.call for message in reversed(messages) for e in message.entries if e.call]
        self._edits.clear()
        self._cost = 0
        # A request, so that what it cannot know, such as that an id is gone, raises in no caller.
        whole = _Message([], Reply(on_done=self._on_summary), is_fixed=False)
        for call in coalesce(missed, self._journal, self._remote_state, self._events):
            self._add_entry(pack_call(call), whole)
        self._largest = self._cost
        self._push(whole)
        for message in messages:
            if message.reply:
                message.reply.finish(None)


_SENT = _Entry(None)


def _replaced_columns(call: Call) -> list[str]:
    """The columns that an update replaces whole, its links among them."""
    method, args = call
    if method != "update" or "offset" in args or "indices" in args:
        return []
    names = [name for name, column in columns_of(args).items() if column is not None]
    return [*names, "links"] if "pairs" in (args.get("links") or ()) else names


def _replaceable(entries: deque[_Entry], create: PackedCall) -> int:
    """How many calls, from the last waiting `create` on, a new one replaces.

    The server may refuse the new one. So the first that waits stays, and any under half its size.
    """
    count = _since_creation(entries) + 1
    before = islice(entries, max(len(entries) - count, 0))
    if not any(entry.call and entry.call.method == "create" for entry in before):
        return 0
    last = entries[-count].call
    return count if last and create.size <= 2 * last.size else 0


def _since_creation(entries: deque[_Entry]) -> int:
    """How many follow the last `create`, which keeps its place as objects are drawn by age."""
    for count, entry in enumerate(reversed(entries)):
        if entry.call and entry.call.method == "create":
            return count
    return len(entries)
