"""The session for long jobs, with `drop` or `reconnect`.

A caller only copies its arrays and posts them, in one step that no interrupt can split. The worker,
which waits for no server while `drop` is on, keeps the journal and the send queue. The sender dials
and writes.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from time import monotonic
from typing import Any

from .._errors import Disconnected, Error, Timeout, log
from .._protocol.codec import Args, Call, PackedCall, detached, message, pack_call
from .._wire.connection import MAX_MESSAGE, Connection, Route
from .._wire.futures import SLICE, OneShotEvent, Reply
from .._wire.session import SYNC, Session, Shape, errors_of, outcome
from .._wire.split_messages import check_size, messages
from .journal import Journal
from .lazy_result import LazyResult
from .remote_state import RemoteState, Resource
from .send_queue import SendQueue

_RETRY_INTERVAL = 0.25
_LARGE = 64 << 10  # With `drop`, the journal hears whether a `create` of this size was refused.
_PATIENCE = 1.0  # How long a question waits for a server that is away.
# How far a caller may run ahead of the worker, or without `drop`, of the connection.
_LEAD = 1 << 20
_LEAD_A_CALL = 128  # So some thousands of small calls may pass while the worker coalesces.


class ResilientSession(Session):
    def __init__(self, route: Route, reconnect: bool, drop: bool) -> None:
        super().__init__(route)
        self.drops, self._reconnects = drop, reconnect
        self._journal, self._remote_state = Journal(), RemoteState()
        self._send_queue: SendQueue | None = None
        self._inbox: SimpleQueue[Callable[[], object] | None] = SimpleQueue()
        self._failure: Error = Disconnected(f"the server at {route.address} is away")
        self._first, self._attempt, self._hurry, self._over = (
            OneShotEvent(),
            OneShotEvent(),
            OneShotEvent(),
            OneShotEvent(),
        )
        self._caught_up, self._lead, self._is_unconfirmed = Reply(), 0, False
        self._caught_up.set()
        try:
            for work, name in ((self._worker, "worker"), (self._sender, "send")):
                threading.Thread(target=work, name=f"spritecast-{name}", daemon=True).start()
            self._first.wait(_PATIENCE if drop and reconnect else None)
            if self._over.is_set:
                raise self._failure
        except BaseException:
            self._stop()
            raise

    def stream(self, calls: list[Call], owned: bool) -> None:
        self._post(calls, owned, None)

    def change(self, calls: list[Call], owned: bool) -> Any:
        method, args = calls[0]
        has_answer = len(calls) == 1 and method in ("camera", "clock")
        if self.drops and not has_answer:
            return self._post(calls, owned, None)
        reply = Reply()
        self._post(calls, owned, reply)
        if self.drops and args:
            return LazyResult(partial(self._outcome, calls, reply))
        return self._outcome(calls, reply)

    def request(self, method: str, args: Args, in_place: bool = False) -> Any:
        question, reply = pack_call((method, detached(args))), Reply(in_place)
        check_size(question, self._max_message, may_split=False)
        self._await_server()
        self._is_unconfirmed = False
        try:
            self._inbox.put(partial(self._queue, [question], reply))
            self._await(reply)
        finally:
            self._is_unconfirmed |= not reply.is_set or reply.error is not None
        self._raise_refusals()
        return outcome([(method, args)], reply)

    def journal_shape(self, name: str) -> Shape | None:
        reply = Reply()
        self._inbox.put(lambda: reply.finish(None, self._journal.shape(name)))
        self._await(reply, is_local=True)
        return reply.result  # type: ignore[no-any-return]

    def wait(self, timeout: float | None) -> bool:
        return self._over.wait(timeout)

    def close(self) -> None:
        try:
            self._flush()
            self._raise_refusals()
        except Disconnected as error:
            self.raise_unless_tolerated(error)
        finally:
            self._stop()

    def disown(self) -> None:
        self._failure = Disconnected("a scene does not survive a fork; connect again in the child")
        self.closed.is_set = self._over.is_set = True
        if self._connection:
            self._connection.disown()

    def raise_unless_tolerated(self, error: Disconnected) -> None:
        if not self._reconnects or self._over.is_set:
            raise error

    @property
    def _max_message(self) -> int:
        return self._connection.max_message if self._connection else MAX_MESSAGE

    def _post(self, calls: list[Call], owned: bool, reply: Reply | None) -> None:
        if self._refused:
            self._raise_refusals()
        if self._over.is_set:
            raise self._failure_reason()
        packed = [pack_call(call if owned else (call[0], detached(call[1]))) for call in calls]
        for call in packed:
            check_size(call, self._max_message)
            self._lead += _LEAD_A_CALL + call.size
        if self._lead > _LEAD:  # Only now, as the worker has had the time of the copy to catch up.
            self._await(self._caught_up, is_local=self.drops)
        self._is_unconfirmed = True
        self._inbox.put(partial(self._record, packed, reply))
        self._is_unconfirmed = True  # Again, in case another thread's question went in between.
        if self._lead > _LEAD:
            mark = Reply()
            self._inbox.put(mark.set if self.drops else partial(self._queue, [], mark))
            self._caught_up, self._lead = mark, 0

    def _outcome(self, calls: list[Call], reply: Reply) -> Any:
        self._await(reply)
        if isinstance(reply.error, Disconnected):
            return self.raise_unless_tolerated(reply.error)
        return outcome(calls, reply)

    def _await(self, reply: Reply, is_local: bool = False) -> None:
        start = monotonic()
        while not reply.wait(SLICE):
            if self._over.is_set:
                reply.finish(self._failure_reason())
            elif not is_local and (connection := self._connection):
                connection.check_stall_timeout(reply, start)

    def _await_server(self) -> None:
        self._first.wait(None)  # The first dial obeys `timeout`.
        attempt, end = self._attempt, monotonic() + _PATIENCE
        while not (self.connected or self._over.is_set or attempt.is_set) and monotonic() < end:
            self._hurry.set()
            attempt.wait(0.01)
        if not self.connected:
            raise self._failure_reason()

    def _failure_reason(self) -> Error:
        failure = (self._connection and self._connection.failure) or self._failure
        return type(failure)(str(failure), failure.code)  # Re-raising would grow a traceback.

    def _flush(self) -> None:
        """With `reconnect`, a server that has come back, or comes just now, gets the last state."""
        if not (self._is_unconfirmed if self.connected else self._reconnects):
            return
        try:
            self.request("sync", {})
        except Disconnected as error:
            if isinstance(error, Timeout) or not self._reconnects:
                raise
            self.request("sync", {})

    def _stop(self) -> None:
        self._failure = Disconnected("the scene is closed")
        for event in (self.closed, self._over, self._hurry):
            event.set()
        self._inbox.put(None)
        if self._connection:
            self._connection.close()

    # The worker's thread.

    def _worker(self) -> None:
        while work := self._inbox.get():
            try:
                work()
            except (
                Exception
            ) as error:  # Such as no memory. The job goes on, on a new connection or none.
                log.exception("spritecast: a change was lost")
                if self._connection:
                    self._connection.fail(Disconnected(f"the client failed: {error!r}"))
            del work  # It holds arrays.
        self._journal = Journal()

    def _queue(self, calls: list[PackedCall], reply: Reply | None) -> None:
        if self._send_queue:
            self._send_queue.add(calls, reply)
        elif reply:
            reply.finish(self._failure_reason())

    def _record(self, packed: list[PackedCall], reply: Reply | None) -> None:
        if reply and len(packed) == 1 and packed[0].method == "camera":
            reply.on_done = partial(self._on_camera_reply, packed[0].args)
        if self.drops and self._send_queue:
            if len(packed) == 1 and packed[0].method == "create" and packed[0].size > _LARGE:
                name = packed[0].args["id"]
                reply = Reply(on_done=partial(self._on_create_reply, name))
                self._journal.begin_unconfirmed(name, reply)
            self._send_queue.add_droppable(packed, reply)
            return
        calls = [(call.method, call.args) for call in packed]
        self._queue(packed, reply)
        if reply:
            self._await(reply)
            verdicts = zip(calls, errors_of(calls, reply), strict=True)
            calls = [call for call, no in verdicts if not no or isinstance(no, Disconnected)]
        for call in calls:
            self._journal.record(call)

    def _on_camera_reply(self, args: Args, reply: Reply) -> None:
        """On any thread."""
        if reply.result:
            self._inbox.put(partial(self._journal.record_camera_reply, args, dict(reply.result)))

    def _on_create_reply(self, name: str, reply: Reply) -> None:
        """On any thread."""
        error = None if isinstance(reply.error, Disconnected) else reply.error
        if error:
            self._note_refusals([{"method": "create", "code": error.code, "message": str(error)}])
        self._inbox.put(
            partial(self._journal.end_unconfirmed, name, reply, bool(error), reply.sent_at > 0)
        )

    def _adopt(self, connection: Connection, send_queue: SendQueue, attempt: OneShotEvent) -> None:
        first, last = self._remote_state.missed_removals(self._journal, self.events)
        before, after = ([[call] for call in calls] for calls in (first, last))
        subscriptions = [[call] for call in self.events.restore_calls()]
        for group in (*before, *self._journal.restore_calls(None), *after, *subscriptions):
            on_done = None if group[0][0] == "remove" else self._warn_of  # A new server has none.
            send_queue.add([pack_call(call) for call in group], Reply(on_done=on_done))
        self._is_unconfirmed |= self._first.is_set
        self._connection, self._send_queue, self._is_starved = connection, send_queue, False
        attempt.set()
        self._first.set()

    # The sender's thread.

    def _sender(self) -> None:
        is_told, last = False, None
        while not self._over.is_set:
            attempt, self._attempt, self._hurry = self._attempt, OneShotEvent(), OneShotEvent()
            connection = Connection(self.route, self.events.post, share=False)
            try:
                connection.open()
                if last:
                    self._retire(last, connection)
                is_told, last, connection.lingers = False, connection, self._reconnects
                self._serve(connection, attempt)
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

    def _retire(self, last: Connection, successor: Connection) -> None:
        """The last connection's calls must not land on the restored scene. A server that was only
        stalled gets `timeout` to apply them, and is then told to discard the rest."""
        end = monotonic() + (self.route.timeout or 0)
        while not (last.ended.wait(SLICE) or self._over.is_set) and monotonic() < end:
            pass
        last.close()
        if not self._over.is_set:
            successor.replace(last)

    def _serve(self, connection: Connection, attempt: OneShotEvent) -> None:
        send_queue = SendQueue(self._journal, self.events, self._remote_state, self._warn_of)
        connection.on_end = lambda: send_queue.end(connection.failure or self._failure)
        self._inbox.put(partial(self._adopt, connection, send_queue, attempt))
        self._checking = None
        try:
            while not attempt.wait(SLICE) and not self._over.is_set:
                pass
            while not (connection.failure or self._over.is_set) and (taken := send_queue.take()):
                with self._confirming(connection, send_queue.removed()):
                    self._write(connection, *taken)
                del taken  # It holds arrays.
        finally:
            send_queue.end(connection.failure or self._failure)

    @contextmanager
    def _confirming(self, connection: Connection, removed: list[Resource]) -> Iterator[None]:
        """A removal that a broken connection may have lost is to be made again on the next."""

        def on_reply(reply: Reply) -> None:
            self._collect_refusals(reply)
            if reply.error:
                self._inbox.put(partial(self._remote_state.undo_removals, removed))

        if not (removed and self._reconnects):
            yield
            return
        reply = Reply(on_done=on_reply)
        try:
            yield
            connection.write(message(SYNC, True), reply)
        except Error as error:
            reply.finish(error)
            raise

    def _write(
        self, connection: Connection, batches: list[list[PackedCall]], reply: Reply | None
    ) -> None:
        # With nobody waiting and no other server to try, there is no reason to give up.
        patient = not self._reconnects
        try:
            groups = [
                group for calls in batches for group in messages(calls, connection.max_message)
            ]
            if reply and groups:
                self._check(connection, force=True, patient=patient)
            if groups:
                self._transmit(connection, groups, reply, patient)
            elif reply:
                reply.finish(None)
            self._check(connection, force=False, patient=patient)
        except Error as error:
            if reply:
                reply.finish(error)
            if connection.failure:
                raise
            if not reply:
                log.warning("spritecast: %s", error)
