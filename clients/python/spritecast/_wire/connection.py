"""One connection: callers write, and a thread reads, so neither side can block the other."""

import socket
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from .._errors import Disconnected, Error, Timeout, refusal
from .._protocol.codec import Args, Decoder, Parts, encode, size_of
from .futures import SLICE, OneShotEvent, Reply, check_timeout
from .peer_user import check_owner
from .shared_memory import HAS_RUNS, RUN_SECONDS, WORTH_SHARING, Run, SharedMemory
from .sockets import dial, unix_path

# Windows times a whole send, so there each must be short enough for a slow connection.
_MOST_A_SEND = 1 << (18 if sys.platform == "win32" else 30)
_JOINED = 1 << 15
MAX_MESSAGE = 256 << 20


@dataclass(frozen=True)
class Route:
    """How to reach a server. `shortcut` is the path of a Unix socket that it may also have."""

    address: str
    token: str | None = field(repr=False)
    timeout: float | None
    shortcut: str | None = None

    def __post_init__(self) -> None:
        unix_path(self.address)
        check_timeout(self.timeout)


class Connection:
    """It dials on its own thread; `open` waits for that. One thread at a time may write.

    One that `lingers` only stops writing at a time-out, so `ended` tells when the server has
    applied the last of its calls.
    """

    def __init__(self, route: Route, on_event: Callable[[str, Args], None], share: bool) -> None:
        self.lingers = False
        self.failure: Error | None = None
        self.ended = OneShotEvent()
        self.on_end: Callable[[], None] | None = None
        self.hello: Args = {}
        self.max_message = MAX_MESSAGE
        self.socket: socket.socket | None = None
        self._route, self._on_event, self._share = route, on_event, share
        self._greeting = Reply()
        self._replies = deque([self._greeting])
        self.run: Run | None = None
        self._shared: SharedMemory | None = None
        self._decoder = Decoder()
        self._is_tcp = self._coalescing = False
        self._wrote_at = 0.0
        self._reason = self._lost()

    def open(self) -> None:
        try:
            threading.Thread(target=self._run, name="spritecast-read", daemon=True).start()
            self.hello = self.wait(self._greeting)
        except BaseException:
            self.fail(Disconnected("the scene is closed"))
            raise
        self.max_message = self.hello["limits"].get("max_message", self.max_message)

    def replace(self, last: "Connection") -> None:
        """Have the server end an earlier connection, and wait until it has."""
        if name := last.hello.get("_connection"):
            reply = Reply()
            self.write(encode((0, 0, "hello", ({"_replaces": name},))), reply)
            self.hello = self.wait(reply)

    def write(self, parts: Parts, reply: Reply | None = None, patient: bool = False) -> None:
        """Hand one or more whole messages to the kernel. `reply` is for the last, a request.

        A `patient` write has no time limit, as nobody waits for it.
        """
        if reply:
            self._replies.append(reply)  # Responses come in order, so they need no message id.
        self.set_burst(False)
        with self._writing():
            if (shared := self._shared) and size_of(parts) >= WORTH_SHARING:
                for announcement in shared.pieces(parts, lambda: self._stall(patient)):
                    self._send(announcement, patient)
            else:
                for part in _joined(parts):
                    self._send(part, patient)
        if reply:
            reply.sent_at = monotonic()

    def set_burst(self, on: bool) -> None:
        """Make a burst of small messages cheap, or make each leave at once.

        With shared memory they go into a new `run`. On TCP, the kernel joins them while a packet
        is in flight (Nagle's algorithm).
        """
        self.run = None
        if on and HAS_RUNS and (shared := self._shared):
            with self._writing():
                self.run = shared.open_run(lambda: self._stall(False))
            self.announce(self.run)
        elif on != self._coalescing and self._is_tcp and self.socket:
            self._coalescing = on
            with suppress(OSError):
                self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, not on)

    def announce(self, run: Run) -> None:
        run.due = monotonic() + RUN_SECONDS
        with self._writing():
            self._send(run.notice, False)

    def wait(self, reply: Reply) -> Any:
        """The result, for as long as the request or the answers before it keep moving."""
        start = monotonic()
        while not reply.wait(SLICE):
            self.check_stall_timeout(reply, start)
            if self.failure:
                reply.finish(self.failure)
        if reply.error:
            raise reply.error
        return reply.result

    def check_stall_timeout(self, reply: Reply, start: float) -> None:
        """End the connection if `reply`, awaited since `start`, has come no nearer for too long."""
        wrote_at = reply.sent_at or self._wrote_at
        if self._is_overdue(max(start, wrote_at, self._decoder.progress)):
            self._time_out("gave no answer")

    def fail(self, error: Error) -> Error:
        """End the connection, and return the first reason that it was given."""
        failure = self.failure = self.failure or error
        lingers = self.lingers and isinstance(failure, Timeout)
        self._shut(socket.SHUT_WR if lingers else socket.SHUT_RDWR)
        with suppress(IndexError):
            while True:
                self._replies.popleft().finish(failure)
        return failure

    def drain(self) -> None:
        """Stop writing, and wait for the server to apply what it has and hang up."""
        self._shut(socket.SHUT_WR)
        if not self.ended.wait(self._route.timeout):
            raise self._time_out("gave no answer")

    def close(self) -> None:
        self.lingers = False
        self.fail(Disconnected("the scene is closed"))
        self.ended.wait(1)
        self._release()

    def disown(self) -> None:
        """In a forked child: let go of the socket, and leave the parent's connection be."""
        self.failure = Disconnected("a scene does not survive a fork; connect again in the child")
        self._release()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        self._wrote_at = monotonic()
        try:
            yield
        except Error:
            raise
        except OSError:
            self.ended.wait(0 if self.failure else 1)  # The reader may have been told why.
            raise self.fail(self._lost()) from None

    def _shut(self, how: int) -> None:
        if self.socket:
            with suppress(OSError):
                self.socket.shutdown(how)

    def _release(self) -> None:
        shared, self._shared, self.run = self._shared, None, None
        for resource in (self.socket, shared):
            if resource:
                resource.close()

    def _send(self, data: bytes | memoryview, patient: bool) -> None:
        assert self.socket
        rest = memoryview(data)
        while rest:
            try:
                rest = rest[self.socket.send(rest[:_MOST_A_SEND]) :]
                self._wrote_at = monotonic()
            except BlockingIOError:
                self._stall(patient)
            except TimeoutError:
                raise self._time_out("took no data") from None

    def _stall(self, patient: bool) -> None:
        if self.failure:
            raise self.failure
        if not patient and self._is_overdue(self._wrote_at):
            raise self._time_out("took no data")

    def _is_overdue(self, since: float) -> bool:
        return self._route.timeout is not None and monotonic() - since > self._route.timeout

    def _time_out(self, symptom: str) -> Error:
        limit = f" for {self._route.timeout:g} s" if self._route.timeout else ""
        return self.fail(Timeout(f"the server at {self._route.address} {symptom}{limit}"))

    def _lost(self, why: str = "", code: str = "unavailable") -> Error:
        message = f"the server at {self._route.address} has closed the connection"
        return Disconnected(f"{message}: {why}" if why else message, code)

    def _run(self) -> None:
        try:
            self._handshake()
            while True:
                self._receive()
        except Error as error:
            self._reason = error
        except (OSError, EOFError):
            pass
        except (ValueError, LookupError, TypeError):
            message = f"{self._route.address} is not a spritecast server"
            self._reason = Disconnected(message, "bad_message")
        finally:
            self.fail(self._reason)
            if self._greeting.error:
                self._release()
            self.ended.set()
            if self.on_end:
                self.on_end()

    def _receive(self) -> None:
        self._dispatch(self._decoder.read(self._in_place))

    def _handshake(self) -> None:
        route = self._route
        sock = self.socket = dial(route.address, route.shortcut, route.timeout)
        if self.failure:
            raise EOFError
        if not route.token:
            check_owner(sock, route.address)
        self._is_tcp = sock.family in (socket.AF_INET, socket.AF_INET6)
        unread = b""
        if self._share and not self._is_tcp:
            self._shared, unread = SharedMemory.negotiate(sock)
        self._decoder.start(sock, unread)
        hello = encode((0, 0, "hello", ({"token": route.token} if route.token else {},)))
        with suppress(OSError):  # The server may have left a last word.
            sock.sendall(b"".join(hello))

    def _in_place(self) -> bool:
        return bool(self._replies) and self._replies[0].in_place

    def _parts(self, piece: memoryview) -> Iterator[memoryview]:
        """The server says how much of it is ready, again and again."""
        start = 0
        while start < len(piece):
            end = self._decoder.read(lambda: False)
            yield piece[start:end]
            start = end

    def _dispatch(self, message: Any) -> None:
        match message:
            case [1, *_] if self.failure:
                pass
            case [1, _, error, result]:
                self._decoder.progress = monotonic()
                self._replies.popleft().finish(error and refusal(error), result)
            case [2, "error", [error]] if not error.get("method"):
                self._reason = self._lost(error["message"], error["code"])
            case [2, name, [event]]:
                self._on_event(name, event)
            case [3 | 6 as kind, offset, size] if shared := self._shared:
                whole = shared.piece(offset, size)
                piece = Decoder(whole) if kind == 3 else Decoder.of_parts(self._parts(whole), size)
                while not piece.is_empty:
                    inner = piece.read(self._in_place)
                    if piece.is_empty:
                        shared.release()  # Before the caller wakes, and asks for the next.
                    self._dispatch(inner)
            case _:
                raise ValueError("not an RPC message")


def _joined(parts: Parts) -> Parts:
    """The same bytes in fewer buffers, with no copy of a large one."""
    if len(parts) == 1:
        return parts
    joined: Parts = []
    small: Parts = []
    for part in parts:
        if len(part) < _JOINED:
            small.append(part)
        else:
            joined += [b"".join(small), part]
            small = []
    return [*joined, b"".join(small)]
