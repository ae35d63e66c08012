"""The base class of sessions: it writes calls, and raises the errors that arrive later."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import Any

from .._errors import Disconnected, Error, log, refusal
from .._protocol.codec import Args, BatchPart, Call, PackedCall, message, pack_call
from .connection import Connection, Route
from .event_dispatch import EventDispatcher
from .futures import OneShotEvent, Reply

Shape = tuple[int, frozenset[str]]

_CHECK_INTERVAL = 0.1  # How often a stream of calls asks whether any was refused.
_LATER_PART = "part:"  # It fails only because an earlier part of its upload did.
SYNC = [pack_call(("sync", {}))]


class Session(ABC):
    """A scene's line to its server. It keeps calls in order, whatever threads make them."""

    drops = False

    def __init__(self, route: Route) -> None:
        self.route, self.events = route, EventDispatcher()
        self.closed = OneShotEvent()
        self._connection: Connection | None = None
        self._refused: deque[tuple[Args, int]] = deque()
        self._checking: Reply | None = None
        self._unchecked = False
        self._next_check = 0.0

    @property
    def connected(self) -> bool:
        return self._connection is not None and not self._connection.failure

    @abstractmethod
    def stream(self, calls: list[Call]) -> None:
        """Send changes as one batch, without waiting."""

    @abstractmethod
    def stream_encoded(self, message: bytes, on_error: Callable[[Error], None]) -> None:
        """The shortest way to send a small notification."""

    @abstractmethod
    def change(self, calls: list[Call]) -> Any:
        """As `stream`, and return the answer: None while the server is away."""

    @abstractmethod
    def request(self, method: str, args: Args, in_place: bool = False) -> Any:
        """Make a request, and raise first what the server refused of earlier calls."""

    @abstractmethod
    def wait(self, timeout: float | None) -> bool:
        """Wait until the session is over."""

    @abstractmethod
    def close(self) -> None:
        """Wait until all calls are applied, hang up, and raise any refusal not yet raised."""

    @abstractmethod
    def disown(self) -> None:
        """In a forked child: make every call fail."""

    def journal_shape(self, name: str) -> Shape | None:
        """The rows and columns that this client has given an object, if it keeps a journal."""
        return None

    @property
    def avoids_round_trips(self) -> bool:
        """Whether a question could hold up a long job, or end it."""
        return self.drops or not self.connected

    def raise_unless_tolerated(self, error: Disconnected) -> None:
        """Raise `error`, unless this session goes on without its server."""
        raise error

    def note_sync(self, result: Args) -> None:
        """Log the server's warnings, and keep its refusals for the next call."""
        self._note_refusals(result["errors"], result["dropped"])

    def _transmit(
        self,
        connection: Connection,
        groups: list[list[PackedCall]],
        reply: Reply | None,
    ) -> None:
        """Write a message for each group. `reply` gets their answers, as if they were one."""
        if reply is None:
            self._unchecked = True
            connection.write([p for group in groups for p in message(group, False)])
        elif len(groups) == 1:
            connection.write(message(groups[0], True), reply)
        else:
            gather = _Gather(groups, reply)
            for group in groups:
                connection.write(message(group, True), Reply(on_done=gather.add))
            reply.sent_at = monotonic()

    def _check(self, connection: Connection, force: bool) -> None:
        """Ask for refusals without waiting, but let no questions pile up on a slow server."""
        if self._unchecked and (force or monotonic() > self._next_check):
            self._next_check = monotonic() + _CHECK_INTERVAL
            if force or not self._checking or self._checking.is_set:
                self._checking, self._unchecked = Reply(on_done=self._collect_refusals), False
                connection.write(message(SYNC, True), self._checking)

    def _warn_of(self, reply: Reply) -> None:
        """For a call that no caller made, and so none should be raised in."""
        results = reply.result.get("results", ()) if isinstance(reply.result, dict) else ()
        problem = reply.error or next((refusal(error) for error, _ in results if error), None)
        if problem and not isinstance(problem, Disconnected):
            log.warning("spritecast: the server refused a part of the restored scene: %s", problem)

    def _collect_refusals(self, reply: Reply) -> None:
        if reply.result:
            self.note_sync(reply.result)

    def _note_refusals(self, refused: list[Args], unlisted: int = 0) -> None:
        errors = []
        for error in refused:
            if error["method"] == "sync":
                log.warning("spritecast: at %s: %s", self.route.address, error["message"])
            elif not error["message"].startswith(_LATER_PART):
                errors.append(error)
        if errors:
            first, count = self._refused.pop() if self._refused else (errors[0], 0)
            self._refused.append((first, count + len(errors) + unlisted))

    def _raise_refusals(self) -> None:
        try:
            first, count = self._refused.popleft()
        except IndexError:
            return
        more = f" (and {count - 1} more after it)" if count > 1 else ""
        raise refusal(first, f"an earlier {first['method']} was refused{more}: ")


class _Gather:
    """Gives one reply the answers to several messages, as if they had been one."""

    def __init__(self, groups: list[list[PackedCall]], reply: Reply) -> None:
        self._groups, self._reply = deque(groups), reply
        self._results: list[Any] = []
        self._held: list[int] = []  # The places in the results that a batch's last part fills.
        self._failure: Args | None = None  # Of the first of its parts that failed.

    def add(self, answer: Reply) -> None:
        group, error = self._groups.popleft(), answer.error
        if isinstance(error, Disconnected):
            self._reply.finish(error)
            return
        failure = {"code": error.code, "message": str(error)} if error else None
        places = []
        for call in group:
            if not call.continues:
                self._results.append((None, None))
            places.append(len(self._results) - 1)
        is_batch = len(group) > 1
        if isinstance(group, BatchPart):
            self._held += places
            self._failure = failure = self._failure or failure
            places, is_batch = self._held if group.is_last else [], True
        if is_batch and not failure:
            outcomes = answer.result["results"]
        else:
            outcomes = [(failure, answer.result)] * len(places)
        for place, one in zip(places, outcomes, strict=True):
            if not self._results[place][0]:
                self._results[place] = one
        if self._groups:
            return
        if len(self._results) > 1:
            self._reply.finish(None, {"results": self._results})
        else:
            failure, result = self._results[0]
            self._reply.finish(failure and refusal(failure), result)


def errors_of(calls: list[Call], reply: Reply) -> list[Error | None]:
    """What became of each of the calls that `reply` answers."""
    if len(calls) == 1 or reply.error:
        return [reply.error] * len(calls)
    outcomes = zip(calls, reply.result["results"], strict=True)
    return [error and refusal(error, f"{call[0]} in a batch: ") for call, (error, _) in outcomes]


def outcome(calls: list[Call], reply: Reply) -> Any:
    for error in errors_of(calls, reply):
        if error:
            raise error
    return reply.result
