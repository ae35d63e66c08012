"""One connection to the server under test, which delivers its bytes in a chosen way."""

import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from .codec import decode, encode
from .matchers import Failure, brief

OnReply = Callable[[Any, Any], None]  # Takes a response's error and result.
_TRICKLED_BYTES = 2048  # The rest of a longer message goes in one piece.


class Delivery(Enum):
    WHOLE = "whole"
    BYTES = "byte by byte"
    TOGETHER = "run together"


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    token: str | None
    timeout: float

    @classmethod
    def parse(cls, address: str, token: str | None, timeout: float) -> "Endpoint":
        host, _, port = address.rpartition(":")
        if not host or not port.isdecimal() or int(port) > 65535:
            raise Failure(f"{brief(address)} is not HOST:PORT")
        return cls(host.strip("[]"), int(port), token, timeout)


class Connection:
    """Replies are checked by `settle`, which all deliveries but TOGETHER call at each request."""

    def __init__(self, endpoint: Endpoint, delivery: Delivery) -> None:
        self.events: deque[tuple[Any, Any]] = deque()
        self._endpoint = endpoint
        self._delivery = delivery
        self._unsent = bytearray()
        self._awaited: deque[tuple[int, OnReply]] = deque()
        self._last_id = 0
        try:
            self._socket = socket.create_connection(
                (endpoint.host, endpoint.port), endpoint.timeout
            )
        except OSError as cause:
            raise Failure(f"cannot connect to {endpoint.host}:{endpoint.port}: {cause}") from None
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._stream = self._socket.makefile("rb")

    def close(self) -> None:
        self._stream.close()
        self._socket.close()

    def send(self, data: bytes) -> None:
        self._unsent += data
        if self._delivery is not Delivery.TOGETHER:
            self._flush()

    def request(self, method: Any, params: Any, on_reply: OnReply, msgid: int | None) -> None:
        self._last_id += 1
        msgid = self._last_id if msgid is None else msgid
        self._awaited.append((msgid, on_reply))
        self.send(encode([0, msgid, method, params]))
        if self._delivery is not Delivery.TOGETHER:
            self.settle()

    def attempt(self, method: str, /, **args: Any) -> tuple[Any, Any]:
        """A request's error and result."""
        replies: list[tuple[Any, Any]] = []
        self.request(method, [args], lambda error, result: replies.append((error, result)), None)
        self.settle()
        return replies[0]

    def call(self, method: str, /, **args: Any) -> Any:
        """The result of a request that must succeed."""
        error, result = self.attempt(method, **args)
        if error is not None:
            raise Failure(f"{method} was refused: {brief(error)}")
        return result

    def settle(self) -> None:
        """Sends what is held back, and checks every response that is due."""
        self._flush()
        while self._awaited:
            self._receive()

    def next_event(self) -> tuple[Any, Any]:
        self.settle()
        while not self.events:
            self._receive()
        return self.events.popleft()

    def await_close(self) -> None:
        self.settle()
        try:
            more = self._stream.read(1)
        except ConnectionResetError:
            return
        except TimeoutError:
            raise Failure("the server left the connection open") from None
        if more or self.events:
            raise Failure("the server sent more where it should have closed the connection")

    def _flush(self) -> None:
        data, self._unsent = self._unsent, bytearray()
        trickled = min(len(data), _TRICKLED_BYTES) if self._delivery is Delivery.BYTES else 0
        # The server may rightly stop reading halfway. What it sent, or did not, gives the verdict.
        with suppress(OSError):
            for index in range(trickled):
                self._socket.sendall(data[index : index + 1])
            if len(data) > trickled:
                self._socket.sendall(data[trickled:])

    def _read(self, count: int) -> bytes:
        try:
            data = self._stream.read(count)
        except TimeoutError:
            raise Failure(f"no answer within {self._endpoint.timeout:g} s") from None
        except OSError as cause:
            raise Failure(f"the server dropped the connection: {cause}") from None
        if len(data) < count:
            raise Failure("the server dropped the connection")
        return data

    def _receive(self) -> None:
        try:
            message = decode(self._read)
        except (RecursionError, TypeError, ValueError) as cause:
            raise Failure(f"the server sent bytes that cannot be decoded: {cause}") from None
        match message:
            case [2, str(name), [dict(payload)]]:
                self.events.append((name, payload))
            case [1, msgid, error, result] if self._awaited and msgid == self._awaited[0][0]:
                self._awaited.popleft()[1](error, result)
            case _:
                raise Failure(f"wanted an event or the next response, got {brief(message)}")
