"""The memory through which large messages pass to and from a server on a Unix socket."""

from __future__ import annotations

import mmap
import os
import platform
import socket
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgpack
import numpy as np

from .._protocol.codec import Parts
from .futures import SLICE

WORTH_SHARING = 256 << 10
_SLOT = 512 << 10
_PIECE, _OFFER, _RUN = 3, 4, 5
_RUN_HEAD = 4
RUN_ROOM, RUN_SECONDS = _SLOT - _RUN_HEAD, 0.001
# A run's bytes must be seen before its length, and Python has no fence to order them elsewhere.
HAS_RUNS = platform.machine() == "x86_64"


class Run:
    """A piece that grows by one small message at a time, with no system call for most.

    The server looks by itself at what is added until `due`. After that it needs the `notice` again.
    """

    __slots__ = ("bytes", "due", "length", "notice")

    def __init__(self, memory: memoryview, offset: int) -> None:
        self.length = memory[offset : offset + _RUN_HEAD].cast("I")
        self.bytes = memory[offset + _RUN_HEAD : offset + _SLOT]
        self.length[0], self.due = 0, 0.0
        self.notice = msgpack.packb((_RUN, offset, _SLOT))


class SharedMemory:
    """One thread at a time writes pieces, and the connection's reader takes them."""

    def __init__(self, memory: mmap.mmap, inward: int, receipts: socket.socket) -> None:
        self._bytes = np.frombuffer(memory, np.uint8)
        self._slots, self._receipts = inward // _SLOT, receipts
        self._announced = self._receipted = 0
        receipts.settimeout(SLICE)

    @staticmethod
    def negotiate(sock: socket.socket) -> tuple[SharedMemory | None, bytes]:
        """As a connection's first message. Gives the memory, if any, and the bytes left unread."""
        with suppress(OSError):  # A server that turns us away has left its reason.
            sock.sendall(msgpack.packb((_OFFER, 0, 1)))
        answer, descriptors, *_ = socket.recv_fds(sock, 64, 2)
        try:
            if not answer.startswith(bytes((0x93, _OFFER))):
                return None, answer
            _, inward, outward = msgpack.unpackb(answer)
            if len(descriptors) == 2 and inward >= _SLOT:
                memory = mmap.mmap(descriptors[0], inward + outward)
                return SharedMemory(
                    memory, inward, socket.socket(fileno=os.dup(descriptors[1]))
                ), b""
            return None, b""
        finally:
            for descriptor in descriptors:
                os.close(descriptor)

    def pieces(self, parts: Parts, on_stall: Callable[[], None]) -> Iterator[bytes]:
        """Copy one message in, and give each piece's announcement to be sent before the next."""
        filled = 0
        for part in parts:
            rest = np.frombuffer(part, np.uint8)
            while len(rest):
                if not filled:
                    self._await_slot(on_stall)
                start = self._offset() + filled
                size = min(len(rest), _SLOT - filled)
                self._bytes[start : start + size] = rest[:size]
                rest, filled = rest[size:], (filled + size) % _SLOT
                if not filled:
                    yield self._announce(_SLOT)
        if filled:
            yield self._announce(filled)

    def open_run(self, on_stall: Callable[[], None]) -> Run:
        """It takes a slot's turn, and the next message of any other kind ends it."""
        self._await_slot(on_stall)
        run = Run(self._bytes.data, self._offset())
        self._announced += 1
        return run

    def piece(self, offset: int, size: int) -> memoryview:
        """The server's piece, which is ours to read until `release`."""
        return self._bytes[offset : offset + size].data.toreadonly()

    def release(self) -> None:
        self._receipts.send(b"\0")

    def close(self) -> None:
        """The mapping goes with the last view of it."""
        self._receipts.close()

    def _offset(self) -> int:
        return self._announced % self._slots * _SLOT

    def _announce(self, size: int) -> bytes:
        message: bytes = msgpack.packb((_PIECE, self._offset(), size))
        self._announced += 1
        return message

    def _await_slot(self, on_stall: Callable[[], None]) -> None:
        while self._announced - self._receipted >= self._slots:
            try:
                receipts = self._receipts.recv(self._slots)
            except TimeoutError:
                on_stall()
                continue
            if not receipts:
                raise BrokenPipeError
            self._receipted += len(receipts)
