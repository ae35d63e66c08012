"""Rules 1.9 and 1.10: the Unix socket, and shared memory."""

import io
import mmap
import os
import socket
import stat
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ..codec import decode, encode
from ..matchers import Failure, between, error, match
from ..session import Session
from ..steps import Serve, case
from .calls import create, row
from .checks import has_columns, lists


class _Link:
    def __init__(self, stack: ExitStack, path: str, timeout: float) -> None:
        self.path, self._stack = path, stack
        self.socket = stack.enter_context(socket.socket(socket.AF_UNIX))
        self.socket.settimeout(timeout)
        self.socket.connect(path)
        self._stream = stack.enter_context(self.socket.makefile("rb"))

    def share(self) -> None:
        self.socket.sendall(encode([4, 0, 0]))
        data, descriptors, _, _ = socket.recv_fds(self.socket, 64, 2)
        answer = decode(io.BytesIO(data).read)
        match([[4, between(1024), between(0)], 2], [answer, len(descriptors)])
        self.inward = answer[1]
        self._stack.callback(os.close, descriptors[0])
        self.memory = self._stack.enter_context(mmap.mmap(descriptors[0], answer[1] + answer[2]))
        self.receipts = self._stack.enter_context(socket.socket(fileno=descriptors[1]))
        self.receipts.settimeout(self.socket.gettimeout())

    def send_piece(self, data: bytes) -> None:
        """Spoils the piece's place once it has the receipt."""
        self.memory[: len(data)] = data
        self.socket.sendall(encode([3, 0, len(data)]))
        match(1, len(self.receipts.recv(1)))
        self.memory[: len(data)] = b"\xc1" * len(data)

    def _read(self, count: int) -> bytes:
        if len(data := self._stream.read(count)) < count:
            raise Failure("the server dropped the connection")
        return data

    def receive(self) -> Any:
        message = decode(self._read)
        if message[0] == 3:
            message = decode(io.BytesIO(self.memory[message[1] : message[1] + message[2]]).read)
            self.receipts.sendall(b"\0")
        return message


@dataclass(frozen=True)
class _Locally(Serve):
    """Starts a server that has a Unix socket too, and talks to that."""

    talk: Callable[[_Link], None] | None = None

    def run(self, session: Session) -> None:
        assert self.talk
        with ExitStack() as stack:
            path = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "socket")
            Serve(("--listen", f"unix:{path}")).run(session)
            try:
                self.talk(_Link(stack, path, session.endpoint.timeout))
            except OSError as cause:
                raise Failure(f"on the Unix socket: {cause}") from None


_CREATE = encode([0, 1, "create", create(row(7)).params])


def _is_private_and_answers(link: _Link) -> None:
    match({"mode": 0o600}, {"mode": stat.S_IMODE(os.stat(link.path).st_mode)})
    link.socket.sendall(_CREATE)
    match([1, 1, None, None], link.receive())


def _sends_in_pieces(link: _Link) -> None:
    link.share()
    for start in range(0, len(_CREATE), 5):
        link.send_piece(_CREATE[start : start + 5])
    match([1, 1, None, None], link.receive())


def _gets_pictures(link: _Link) -> None:
    link.share()
    for side in (512, 400):
        link.send_piece(encode([0, 1, "screenshot", [{"format": "rgba", "size": [side, side]}]]))
        reply = link.receive()
        match([1, 1, None, {"width": side}], reply)
        match(4 * side * side, len(reply[3]["data"]))


def _oversteps(link: _Link) -> None:
    link.share()
    link.socket.sendall(encode([3, link.inward - 1, 2]))
    match([2, "error", [error("bad_message")]], link.receive())


CASES = [
    case(
        "1.9",
        "a private socket serves the same scene",
        _Locally(talk=_is_private_and_answers),
        lists("a"),
    ),
    case(
        "1.10",
        "pieces make a message, and are copied by their receipt",
        _Locally(talk=_sends_in_pieces),
        has_columns(position=row(7)),
    ),
    case("1.10", "large answers arrive", _Locally(talk=_gets_pictures)),
    case("1.10", "a piece out of bounds ends the connection", _Locally(talk=_oversteps), lists()),
]
