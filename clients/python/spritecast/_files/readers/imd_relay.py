"""Holds the connection to an engine on a viewer's behalf, as a process of its own.

An engine waits for a viewer that does not read, and aborts if one vanishes without DISCONNECT. No
thread of the viewer can prevent that once the viewer is stopped or killed. So this program always
reads, and lasts until the engine has closed the connection. It needs only the standard library.

Usage: imd_relay.py HOST PORT SECONDS. A byte on standard input, or its end, says that the viewer
has gone. Standard output carries marshalled values: for each frame, its byte order, its packets by
kind and how many frames were skipped before it; and last a fault's text, which may be empty.
"""

from __future__ import annotations

import marshal
import os
import select
import signal
import socket
import struct
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from typing import IO

Packets = dict[int, bytes]

_HEADER = struct.Struct(">ii")  # a packet's kind, and how many items follow
_MOST_ITEMS = 1 << 28
_MOST_WAITING_BYTES = 64 << 20
_FRAME_OVERHEAD = 512  # about what Python adds to a waiting frame's bytes
_PARTING_RATE = 100  # steps between frames
_ROUND_TRIP_SECONDS = 0.25


class Kind(IntEnum):
    DISCONNECT = 0
    ENERGIES = 1
    POSITION = 2
    GO = 3
    HANDSHAKE = 4
    RATE = 8
    SESSION = 10
    TIME = 12
    BOX = 13
    VELOCITY = 14
    FORCE = 15


# Where a session says whether it sends each, in the order that they come.
VECTORS = {Kind.POSITION: 3, Kind.VELOCITY: 5, Kind.FORCE: 6}
_ITEM_BYTES = {Kind.ENERGIES: 40, Kind.SESSION: 1, Kind.TIME: 24, Kind.BOX: 36}
_ITEM_BYTES |= dict.fromkeys(VECTORS, 12)


class _EngineError(Exception):
    pass


class _Outbox:
    """What the viewer has yet to take. The oldest frames make room for the newest."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._frames: deque[tuple[str, Packets]] = deque()
        self._bytes = self._skipped = 0
        self._fault: str | None = None

    def put(self, order: str, packets: Packets) -> None:
        with self._changed:
            if self._fault is not None:
                return
            self._frames.append((order, packets))
            self._bytes += _queued_size(packets)
            while self._bytes > _MOST_WAITING_BYTES and len(self._frames) > 1:
                self._pop()
                self._skipped += 1
            self._changed.notify()

    def end(self, fault: str) -> None:
        with self._changed:
            self._fault = fault if self._fault is None else self._fault
            self._changed.notify()

    def deliver(self) -> None:
        with suppress(OSError), open(sys.stdout.fileno(), "wb", closefd=False) as viewer:
            while frame := self._next():
                marshal.dump(frame, viewer)
                viewer.flush()
            marshal.dump(self._fault, viewer)

    def _next(self) -> tuple[str, Packets, int] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self._fault is not None)
            skipped, self._skipped = self._skipped, 0
            return (*self._pop(), skipped) if self._frames else None

    def _pop(self) -> tuple[str, Packets]:
        self._bytes -= _queued_size(self._frames[0][1])
        return self._frames.popleft()


def _queued_size(packets: Packets) -> int:
    return _FRAME_OVERHEAD + sum(map(len, packets.values()))


class _Disconnector:
    """Says DISCONNECT once the viewer has gone, at a moment that the engine survives.

    With `nowait on`, LAMMPS of 22 Jul 2025 crashes if it reads that on a step for which a frame is
    due, which by default is every step. So frames are spaced out first, and it is said just after
    one. Version 2 from LAMMPS is known by its frames, which alone have no energies.
    """

    def __init__(self, sock: socket.socket) -> None:
        self._link = sock
        self._wanted = False
        self._delicate: bool | None = None  # unknown until the first frame
        self._spaced_at: float | None = None

    def begin(self, *_: object) -> None:
        self._wanted = True
        if self._delicate is False:
            self.now()
        elif self._delicate and self._spaced_at is None:
            self._spaced_at = time.monotonic()
            self._send(Kind.RATE, _PARTING_RATE)

    def after_frame(self, *, delicate: bool) -> None:
        self._delicate = delicate
        if self._spaced_at and time.monotonic() - self._spaced_at > _ROUND_TRIP_SECONDS:
            self.now()
        elif self._wanted:
            self.begin()

    def now(self) -> None:
        self._send(Kind.DISCONNECT, 0)
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_WR)

    def _send(self, kind: Kind, value: int) -> None:
        with suppress(OSError):
            self._link.sendall(_HEADER.pack(kind, value))


def _greeting(stream: IO[bytes]) -> tuple[str, int]:
    """The byte order and the version, which is the one number that comes in the engine's order."""
    try:
        greeting = stream.read(_HEADER.size)
    except ConnectionResetError:
        raise _EngineError("the engine ended before it answered") from None
    for order in "<>":
        for version in (2, 3):
            if greeting == struct.pack(">i", Kind.HANDSHAKE) + struct.pack(order + "i", version):
                return order, version
    raise _EngineError("what listens there does not speak IMD version 2 or 3")


def _frames(stream: IO[bytes]) -> Iterator[Packets]:
    last = Kind.POSITION
    found: Packets = {}
    with suppress(ConnectionResetError):  # how some engines end
        while len(header := stream.read(_HEADER.size)) == _HEADER.size:
            kind, count = _HEADER.unpack(header)
            if kind == Kind.DISCONNECT:
                return
            if kind not in _ITEM_BYTES or not 0 <= count <= _MOST_ITEMS:
                raise _EngineError(
                    f"the engine sent an unknown packet: kind {kind}, length {count}"
                )
            if len(body := stream.read(size := count * _ITEM_BYTES[kind])) < size:
                raise _EngineError("the engine stopped in the middle of a frame")
            if kind == Kind.SESSION:
                sent = [vector for vector, at in VECTORS.items() if any(body[at : at + 1])]
                if Kind.POSITION not in sent:
                    raise _EngineError("the engine is set to send no positions")
                last = sent[-1]
                continue
            found[kind] = body
            if kind == last:
                yield found
                found = {}


def _relay(sock: socket.socket, outbox: _Outbox, seconds: float) -> None:
    parting = _Disconnector(sock)

    def await_viewer_exit() -> None:
        with suppress(OSError):
            os.read(sys.stdin.fileno(), 1)
        outbox.end("")
        parting.begin()

    try:
        signal.signal(signal.SIGTERM, parting.begin)
        sock.settimeout(None)
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # if the engine's host vanishes
        # Not after the greeting: LAMMPS may accept much later, and then allows one second for it.
        sock.sendall(_HEADER.pack(Kind.GO, 0))
        threading.Thread(target=await_viewer_exit, daemon=True).start()
        if not select.select([sock], [], [], seconds)[0]:
            # The viewer gives up, but the engine may yet accept this connection and write to it.
            outbox.end("the engine does not answer; has its run begun, or has it another viewer?")
        with sock.makefile("rb") as stream:
            order, version = _greeting(stream)
            for packets in _frames(stream):
                parting.after_frame(delicate=version == 2 and Kind.ENERGIES not in packets)
                outbox.put(order, packets)
    except (_EngineError, OSError) as error:
        outbox.end(str(error))
    except MemoryError:
        outbox.end("a frame does not fit in memory")
    outbox.end("")
    parting.now()
    with suppress(OSError):  # An engine writes until it has read that.
        while sock.recv(1 << 16):
            pass


def _main(host: str, port: str, seconds: str) -> None:
    outbox = _Outbox()
    try:
        sock = socket.create_connection((host, int(port)), float(seconds))
    except (OSError, UnicodeError) as error:
        outbox.end(f"no engine is listening there: {getattr(error, 'strerror', None) or error}")
        outbox.deliver()
        return
    threading.Thread(target=outbox.deliver).start()
    with sock:
        _relay(sock, outbox, float(seconds))


if __name__ == "__main__":
    _main(*sys.argv[1:])
