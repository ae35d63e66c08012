"""The session for long jobs, with `drop` or `reconnect`.

A caller hands its call to the journal, in one step that no interrupt can split. A thread dials, and
writes what the journal gives.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import count
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from .._errors import Disconnected, Error, Timeout, log
from .._protocol.codec import Args, Call, Parts, message, pack_call
from .._wire.connection import MAX_MESSAGE, Route
from .._wire.futures import SLICE, OneShotEvent, Reply
from .._wire.session import SYNC, Session, Shape
from .._wire.split_messages import check_size, messages
from . import journal
from .journal import Journal
from .journal_connection import JournalConnection
from .lazy_result import LazyResult

_RETRY_INTERVAL = 0.25
_PATIENCE = 1.0  # How long a question waits for a server that is away.
_CHECK_INTERVAL = 1.0  # How often a stream of calls asks for the server's warnings.
_MOST_LAZY = 1024  # Answers that are kept track of, in case they are read.


class ResilientSession(Session):
    _connection: JournalConnection | None

    def __init__(self, route: Route, reconnect: bool, drop: bool) -> None:
        super().__init__(route)
        self.drops, self._reconnects = drop, reconnect
        self._journal = Journal(drop)
        self._tickets = count(1)
        self._wakeups: SimpleQueue[None] = SimpleQueue()
        self._failure: Error = Disconnected(f"the server at {route.address} is away")
        self._first, self._attempt, self._hurry, self._over = (OneShotEvent() for _ in range(4))
        self._taken = Reply()  # It is set when the sender next takes from the journal.
        self._is_unconfirmed = False
        self._warned_at: dict[int, float] = {}
        try:
            threading.Thread(target=self._sender, name="spritecast-send", daemon=True).start()
            self._first.wait(_PATIENCE if drop and reconnect else None)
            if self._over.is_set:
                raise self._failure
        except BaseException:
            self._stop()
            raise

    def stream(self, calls: list[Call]) -> None:
        self._before_change()
        self._after_adding(self._journal.add(self._requests(calls)))

    def stream_encoded(self, message: bytes, on_error: Callable[[Error], None]) -> None:
        try:
            self._before_change()
            if (flags := self._journal.add_bytes(message)) != journal.QUEUED:
                self._after_adding(flags)
        except Error as error:
            on_error(error)
            raise

    def change(self, calls: list[Call]) -> Any:
        method, args = calls[0]
        has_answer = len(calls) == 1 and method in ("camera", "clock")
        if self.drops and not has_answer:
            return self.stream(calls)
        self._before_change()
        if self.drops and args:
            reply = self._add(self._requests(calls), journal.NO_WAIT, Reply())
            return LazyResult(partial(self._lazy_result, reply))
        reply = self._add(self._requests(calls), journal.CHANGE, Reply())
        self._await(reply)
        if isinstance(reply.error, Disconnected):
            return self.raise_unless_tolerated(reply.error)
        if reply.error:
            raise reply.error
        return reply.result

    def request(self, method: str, args: Args, in_place: bool = False) -> Any:
        question = pack_call((method, args))
        check_size(question, self._max_message, may_split=False)
        self._await_server()
        reply = self._ask(message([question], True), in_place)
        # What the server lacks goes before the next question, and then what is drawn after it.
        for _ in range(2 if method == "sync" else 0):
            if reply.error or not self._journal.is_stale():
                break
            self.note_sync(reply.result)
            reply = self._ask(message([question], True), in_place)
        self._take_notices()
        self._raise_refusals()
        if reply.error:
            raise reply.error
        return reply.result

    def journal_shape(self, name: str) -> Shape | None:
        return None if self._over.is_set else self._journal.shape(name)

    def wait(self, timeout: float | None) -> bool:
        return self._over.wait(timeout)

    def close(self) -> None:
        try:
            self._flush()
        except Disconnected as error:
            self.raise_unless_tolerated(error)
        finally:
            self._stop()
        self._take_notices()
        self._journal, self._connection = Journal(self.drops), None  # Those hold the scene.
        self._raise_refusals()

    def disown(self) -> None:
        self._failure = Disconnected("a scene does not survive a fork; connect again in the child")
        self.closed.is_set = self._over.is_set = True
        if self._connection:
            self._connection.disown()

    def raise_unless_tolerated(self, error: Disconnected) -> None:
        if not self._reconnects or self._over.is_set:
            raise error
        self._raise_refusals()  # The journal's own, which need no server.

    @property
    def _max_message(self) -> int:
        return self._connection.max_message if self._connection else MAX_MESSAGE

    def _requests(self, calls: list[Call]) -> Parts:
        groups = messages([pack_call(call) for call in calls], self._max_message)
        return [part for group in groups for part in message(group, True)]

    def _before_change(self) -> None:
        if self._refused:
            self._raise_refusals()
        if self._over.is_set:
            raise self._failure_reason()
        self._is_unconfirmed = True

    def _after_adding(self, flags: int) -> None:
        if flags & journal.NO_MEMORY:
            raise MemoryError
        if flags & journal.WAKE:
            self._wakeups.put(None)
        if flags & journal.HAS_NOTICE:
            self._take_notices()
        while flags & journal.BACKED_UP and not self._over.is_set:
            taken = self._taken
            if not self._journal.is_backed_up():
                break
            self._await(taken)

    def _add(self, parts: Parts, wait: int, reply: Reply) -> Reply:
        """The reply is finished with no result if the journal does not send the call."""
        connection, ticket = self._connection, next(self._tickets)
        replies = connection.replies if connection else {}
        if wait == journal.NO_WAIT:
            replies.pop(ticket - _MOST_LAZY, None)
        replies[ticket] = reply, wait == journal.QUESTION
        flags = self._journal.add(parts, wait, ticket)
        if not connection or connection.failure:
            reply.finish(self._failure_reason())
        elif not flags & journal.QUEUED:
            replies.pop(ticket, None)
            reply.finish(None)
        self._after_adding(flags)
        return reply

    def _ask(self, question: Parts, in_place: bool = False) -> Reply:
        self._is_unconfirmed, reply = False, Reply(in_place)
        try:
            self._await(self._add(question, journal.QUESTION, reply))
        finally:
            self._is_unconfirmed |= not reply.is_set or reply.error is not None
        return reply

    def _lazy_result(self, reply: Reply) -> Any:
        """A call that a summary has replaced gets no answer."""
        if not reply.is_set and self.connected:
            self._collect_refusals(checked := self._ask(message(SYNC, True)))
            if isinstance(checked.error, Disconnected):
                self.raise_unless_tolerated(checked.error)
        self._take_notices()
        self._raise_refusals()
        return reply.result

    def _take_notices(self) -> None:
        if refused := self._journal.take_notice(journal.REFUSALS):
            self._note_refusals([refused], refused["count"] - 1)
        for topic, what in (
            (journal.STALE, "the picture is stale until the server takes what it has refused"),
            (journal.LOSSES, "calls about other clients' objects are being lost"),
        ):
            notice = self._journal.take_notice(topic)
            if notice and monotonic() > self._warned_at.get(topic, -60) + 60:
                self._warned_at[topic] = monotonic()
                log.warning("spritecast: %s: %s", what, notice["message"])

    def _await(self, reply: Reply) -> None:
        start, connection = monotonic(), self._connection
        while not reply.wait(SLICE):
            if self._over.is_set or not connection or connection.failure:
                reply.finish((connection and connection.failure) or self._failure_reason())
            else:
                connection.check_stall_timeout(reply, start)

    def _await_server(self) -> None:
        self._first.wait(None)  # The first dial obeys `timeout`.
        attempt, end = self._attempt, monotonic() + _PATIENCE
        while not (self.connected or self._over.is_set or attempt.is_set) and monotonic() < end:
            self._hurry.set()
            attempt.wait(0.01)
        if not self.connected or self._over.is_set:
            raise self._failure_reason()

    def _failure_reason(self) -> Error:
        failure = (self._connection and self._connection.failure) or self._failure
        return type(failure)(str(failure), failure.code)  # Re-raising would grow a traceback.

    def _flush(self) -> None:
        """With `reconnect`, a server that has come back, or comes just now, gets the last state."""
        is_behind = self._is_unconfirmed or not self._journal.is_idle() or self._journal.is_stale()
        if not (is_behind if self.connected else self._reconnects):
            return
        try:
            self.note_sync(self.request("sync", {}))
        except Disconnected as error:
            if isinstance(error, Timeout) or not self._reconnects:
                raise
            self.note_sync(self.request("sync", {}))

    def _stop(self) -> None:
        self._failure = Disconnected("the scene is closed")
        for event in (self.closed, self._over, self._hurry):
            event.set()
        self._wakeups.put(None)
        if self._connection:
            self._connection.close()

    # The sender's thread.

    def _sender(self) -> None:
        is_told, last, own = False, None, self._journal
        while not self._over.is_set:
            attempt, self._attempt, self._hurry = self._attempt, OneShotEvent(), OneShotEvent()
            connection = JournalConnection(self.route, self.events.post, own, self._on_answer)
            try:
                connection.open()
                if last:
                    self._retire(last, connection)
                is_told, last, connection.lingers = False, connection, self._reconnects
                self._serve(connection, own, attempt)
                failure = connection.failure or self._failure
            except Error as error:
                failure = error
            if not (connection.lingers and isinstance(failure, Timeout)):
                connection.close()
            if self.closed.is_set:
                break
            self._failure = failure
            is_turned_away = not self._first.is_set and not isinstance(failure, Disconnected)
            if is_turned_away or not self._reconnects:
                self._over.set()
            elif not is_told:
                log.warning("spritecast: %s. Going on without it", failure)
                is_told = True
            attempt.set()
            self._first.set()
            self._hurry.wait(_RETRY_INTERVAL)
        self._first.set()
        if last:
            last.close()

    def _retire(self, last: JournalConnection, successor: JournalConnection) -> None:
        """The last connection's calls must not land on the restored scene. A server that was only
        stalled gets `timeout` to apply them, and is then told to discard the rest."""
        end = monotonic() + (self.route.timeout or 0)
        while not (last.ended.wait(SLICE) or self._over.is_set) and monotonic() < end:
            pass
        last.close()
        if not self._over.is_set:
            successor.replace(last)

    def _on_answer(self) -> None:
        """On the reader's thread. The journal may have held calls back until now."""
        if not self._journal.is_idle() and self._wakeups.empty():
            self._wakeups.put(None)

    def _serve(self, connection: JournalConnection, own: Journal, attempt: OneShotEvent) -> None:
        connection.on_end = partial(self._wakeups.put, None)
        connection.serve()
        self._connection, self._checking = connection, None
        attempt.set()
        self._first.set()
        try:
            while not (connection.failure or self._over.is_set):
                data = own.next_bytes()
                taken, self._taken = self._taken, Reply()
                taken.set()
                if data:
                    # With nobody waiting and no other server to try, there is no reason to give up.
                    connection.write([data], patient=not self._reconnects)
                else:
                    self._idle()
        finally:
            own.disconnect()
            self._taken.set()
            for reply, _ in list(connection.replies.values()):
                reply.finish(self._failure_reason())

    def _idle(self) -> None:
        self._take_notices()
        is_checking = self._checking and not self._checking.is_set
        if self._is_unconfirmed and not is_checking and monotonic() > self._next_check:
            self._next_check, self._checking = monotonic() + _CHECK_INTERVAL, Reply()
            self._checking.on_done = self._collect_refusals
            self._is_unconfirmed = False
            with suppress(MemoryError):
                self._add(message(SYNC, True), journal.QUESTION, self._checking)
        else:
            with suppress(Empty):
                self._wakeups.get(timeout=SLICE)
