"""The plain session: each caller writes to the socket itself, from its own arrays."""

import threading
from collections.abc import Callable
from time import monotonic
from typing import Any

from .._errors import Disconnected, Error
from .._protocol.codec import Args, Call, pack_call
from .connection import Connection, Route
from .futures import SLICE, Reply
from .session import Session, outcome
from .shared_memory import RUN_ROOM, RUN_SECONDS, Run
from .split_messages import check_size, messages

# Small messages may share packets once this many have followed one another within this gap.
_BURST_COUNT, _BURST_GAP = 16, 1e-4


class DirectSession(Session):
    """An interrupt may cut a message short. The next call then starts a new connection."""

    _connection: Connection

    def __init__(self, route: Route) -> None:
        super().__init__(route)
        self._lock = threading.RLock()
        self._torn = False
        self._burst, self._last_write = 0, 0.0
        self._connection = self._dial()

    @property
    def connected(self) -> bool:
        return not self.closed.is_set and (self._torn or not self._connection.failure)

    def stream(self, calls: list[Call]) -> None:
        self._send(calls, None)

    def stream_encoded(self, message: bytes, on_error: Callable[[Error], None]) -> None:
        try:
            with self._lock:
                connection = self._connection
                if self._torn or self._refused or connection.failure:
                    self._raise_refusals()
                    connection = self._live_connection()
                self._unchecked = self._torn = True
                if (run := connection.run) and (
                    end := (start := run.length[0]) + len(message)
                ) < RUN_ROOM:
                    run.bytes[start:end] = message
                    run.length[0] = end
                    if monotonic() > run.due:
                        self._renew(connection, run)
                else:
                    self._send_small(connection, message)
                self._torn = False
        except Error as error:
            self._torn &= not self._connection.failure
            on_error(error)
            raise

    def change(self, calls: list[Call]) -> Any:
        reply = Reply()
        self._send(calls, reply).wait(reply)
        return outcome(calls, reply)

    def request(self, method: str, args: Args, in_place: bool = False) -> Any:
        reply = Reply(in_place)
        connection = self._send([(method, args)], reply, is_question=True)
        try:
            return connection.wait(reply)
        finally:
            if reply.is_set:
                self._raise_refusals()

    def wait(self, timeout: float | None) -> bool:
        start = monotonic()
        while self.connected:
            left = SLICE if timeout is None else start + timeout - monotonic()
            if left <= 0:
                return False
            self.closed.wait(min(left, SLICE))
        return True

    def close(self) -> None:
        try:
            is_checking = self._checking and not self._checking.is_set
            if self._torn:
                with self._lock:  # Unless it is another thread's write, and ends well.
                    if self._torn:
                        self._connection.drain()
            if not self._torn and self.connected and (self._unchecked or is_checking):
                self.request("sync", {})
            self._raise_refusals()
        finally:
            self.closed.set()
            self._torn = False
            self._connection.close()

    def disown(self) -> None:
        self._lock, self._torn = threading.RLock(), False
        self._connection.disown()

    def _send(
        self, calls: list[Call], reply: Reply | None, is_question: bool = False
    ) -> Connection:
        packed = [pack_call(call) for call in calls]
        with self._lock:
            if self._refused and not is_question:
                self._raise_refusals()
            connection = self._live_connection()
            if is_question:
                check_size(packed[0], connection.max_message, may_split=False)
            groups = messages(packed, connection.max_message)
            self._torn, self._burst = True, 0
            try:
                if is_question:
                    self._check(connection, force=True)
                self._transmit(connection, groups, reply)
                if reply is None:
                    self._check(connection, force=False)
            except Disconnected:
                self._torn = False
                raise
            self._torn = False
        return connection

    def _renew(self, connection: Connection, run: Run) -> None:
        has_paused, self._burst = monotonic() > run.due + RUN_SECONDS, 0
        connection.announce(run)
        if has_paused:  # The next message ends it, and need not wait for the server's next look.
            connection.run = None
        self._check(connection, force=False)

    def _send_small(self, connection: Connection, message: bytes) -> None:
        now = monotonic()
        if now - self._last_write > _BURST_GAP:
            self._burst = 0
            connection.set_burst(False)
        self._burst, self._last_write = self._burst + 1, now
        try:
            sent = connection.socket.send(message)  # type: ignore[union-attr]
        except OSError:
            sent = 0
        if sent < len(message):
            self._burst = 0
            connection.write([message[sent:]])
        if now > self._next_check:
            self._burst = 0
            self._check(connection, force=False)
        if self._burst == _BURST_COUNT:
            connection.set_burst(True)

    def _dial(self) -> Connection:
        connection = Connection(self.route, self.events.post, share=True)
        connection.open()
        return connection

    def _live_connection(self) -> Connection:
        if self._torn:
            self._recover()
        if failure := self._connection.failure:
            raise type(failure)(str(failure), failure.code)  # Re-raising would grow a traceback.
        return self._connection

    def _recover(self) -> None:
        """The server discards half a message with its connection, once it has applied the rest."""
        try:
            self._connection.drain()
            self._connection.close()
            self._connection = self._dial()
            self._checking = None
            for call in self.events.restore_calls():
                self._transmit(self._connection, [[pack_call(call)]], Reply(on_done=self._warn_of))
        except Disconnected as error:
            self._connection.failure, self._torn = error, False
            raise
        self._torn = False
