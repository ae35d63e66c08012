"""One TCP connection: callers write, and a thread reads, so neither side can block the other."""

import socket
import struct
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ._codec import Args, Decoder, Parts, encode
from ._errors import Disconnected, Error, Timeout, refusal

DEFAULT_PORT = 7733
_MAX_BUFFERS = 512  # sendmsg takes at most IOV_MAX, which is 1024 on Linux and macOS.


class Reply:
    """The answer to one request, once `done` is set."""

    def __init__(self, in_place: bool = False) -> None:
        self.in_place = in_place
        self.done = threading.Event()
        self.error: Error | None = None
        self.result: Any = None

    def finish(self, error: Error | None, result: Any = None) -> None:
        self.error, self.result = error, result
        self.done.set()


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST:PORT`, `[IPV6]:PORT`, `HOST` or `:PORT`."""
    host, colon, port = address.rpartition(":")
    if not colon or address.endswith("]"):
        host, port = address, str(DEFAULT_PORT)
    if not port.isdecimal() or not 0 < int(port) < 65536 or "/" in host:
        raise ValueError(f"an address is HOST:PORT, such as '127.0.0.1:7733', not {address!r}")
    return host.strip("[]") or "127.0.0.1", int(port)


class Link:
    """A connection that has said hello. One thread at a time may write to it."""

    def __init__(
        self,
        address: str,
        token: str | None,
        timeout: float | None,
        on_event: Callable[[str, Args], None],
    ) -> None:
        self.failure: Error | None = None
        self.ended = threading.Event()
        self._address, self._timeout, self._on_event = address, timeout, on_event
        self._replies: deque[Reply] = deque()
        self._replies_lock = threading.Lock()
        self._coalescing = False
        self._socket = self._dial()
        self._decoder = Decoder(self._socket)
        threading.Thread(target=self._read, name="spritecast-read", daemon=True).start()
        try:
            reply = Reply()
            self.expect(reply)
            self.write(encode((0, 0, "hello", ({"token": token} if token else {},))))
            self.hello: Args = self.wait(reply)
        except BaseException:
            self.close()
            raise

    def _dial(self) -> socket.socket:
        try:
            sock = socket.create_connection(split_address(self._address), self._timeout)
        except OSError as error:
            kind = Timeout if isinstance(error, TimeoutError) else Disconnected
            raise kind(
                f"cannot reach a spritecast server at {self._address}: {error.strerror or error}. "
                "Start one with `spritecast serve`, or use spritecast.spawn()"
            ) from None
        sock.settimeout(None)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if self._timeout is not None:
            # The kernel's own time-out, since Python's costs a poll before every send.
            limit = divmod(max(round(self._timeout * 1e6), 1), 1_000_000)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", *limit))
        return sock

    def expect(self, reply: Reply) -> None:
        """Announce the next request. Responses come in order, so they need no message id."""
        with self._replies_lock:
            if self.failure:
                reply.finish(self.failure)
            else:
                self._replies.append(reply)

    def write(self, parts: Parts, *, block: bool = True, coalesce: bool = False) -> Parts:
        """Hand `parts` to the kernel, and return what it had no room for, unless `block`.

        `coalesce` lets the kernel join this to other small messages while a packet is in flight
        (Nagle's algorithm), which makes a burst of them several times cheaper.
        """
        try:
            if coalesce != self._coalescing:
                self._coalescing = coalesce
                self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, not coalesce)
            flags = 0 if block else socket.MSG_DONTWAIT
            if len(parts) == 1:
                sent = self._socket.send(parts[0], flags)
                if sent == len(parts[0]):
                    return []
                parts = _after(parts, sent)
            while parts:
                parts = _after(parts, self._socket.sendmsg(parts[:_MAX_BUFFERS], (), flags))
        except BlockingIOError:
            if block:
                raise self.time_out("took no data") from None
        except OSError:
            self.ended.wait(1)  # The reader may have been told why.
            raise self.fail(self._lost()) from None
        return parts

    def wait(self, reply: Reply) -> Any:
        """The result, for as long as the server keeps sending."""
        reads = self._decoder.reads
        while not reply.done.wait(self._timeout):
            if reads == self._decoder.reads:
                raise self.time_out("gave no answer")
            reads = self._decoder.reads
        if reply.error:
            raise reply.error
        return reply.result

    def time_out(self, symptom: str) -> Error:
        message = f"the server at {self._address} {symptom} for {self._timeout:g} s"
        return self.fail(Timeout(message))

    def fail(self, error: Error) -> Error:
        """End the connection, and return the first reason that it was given."""
        with self._replies_lock:
            failure = self.failure = self.failure or error
            while self._replies:
                self._replies.popleft().finish(failure)
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        return failure

    def drain(self) -> None:
        """Stop writing, and wait for the server to apply what it has and hang up."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)
        self.ended.wait(self._timeout)

    def close(self) -> None:
        self.fail(Disconnected("the scene is closed"))
        self.ended.wait()
        self._socket.close()

    def disown(self) -> None:
        """In a forked child: let go of the socket, and leave the parent's connection be."""
        self.failure = Disconnected("a scene does not survive a fork; connect again in the child")
        self._socket.close()

    def _lost(self) -> Error:
        return Disconnected(f"the server at {self._address} has closed the connection")

    def _in_place(self) -> bool:
        with self._replies_lock:
            return bool(self._replies) and self._replies[0].in_place

    def _read(self) -> None:
        reason = self._lost()
        try:
            while True:
                match self._decoder.read(self._in_place):
                    case [1, _, error, result]:
                        with self._replies_lock:
                            self._replies.popleft().finish(error and refusal(error), result)
                    case [2, "error", [error]] if not error.get("method"):
                        context = f"the server at {self._address} has closed the connection: "
                        reason = Disconnected(context + error["message"], error["code"])
                    case [2, name, [event]]:
                        self._on_event(name, event)
                    case _:
                        raise ValueError("not an RPC message")
        except (OSError, EOFError):
            pass
        except (ValueError, LookupError, TypeError):
            reason = Disconnected(f"{self._address} is not a spritecast server", "bad_message")
        finally:
            self.fail(reason)
            self.ended.set()


def _after(parts: Parts, sent: int) -> Parts:
    for index, part in enumerate(parts):
        if sent < len(part):
            return [memoryview(part)[sent:], *parts[index + 1 :]]
        sent -= len(part)
    return []
