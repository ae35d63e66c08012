"""A raw client on a Unix socket, with the shared memory of protocol.md 1.10."""

import mmap
import socket
from collections import deque
from itertools import cycle

import msgpack

from support.server import PATIENCE
from support.wire import Wire, _decode, pack

PLACE = 512 << 10


class LocalWire(Wire):
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(PATIENCE)
        self.socket.connect(str(path))
        self.events = deque()
        self._unpacker = msgpack.Unpacker(object_hook=_decode, max_buffer_size=1 << 30)
        self._last_id = 0


class SharedWire(LocalWire):
    """Sends every message in pieces of `piece` bytes, and counts the pieces that it is sent."""

    def __init__(self, path, piece=PLACE, parts=False):
        super().__init__(path)
        self.socket.sendall(pack([4, 0, int(parts)]))
        answer, (descriptor, receipts), *_ = socket.recv_fds(self.socket, 64, 2)
        _, self.inward, outward = msgpack.unpackb(answer)
        self.file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self.memory = mmap.mmap(descriptor, self.inward + outward)
        self.receipts = socket.socket(fileno=receipts)
        self.receipts.settimeout(PATIENCE)
        self.gives_receipts = True
        self.lent = self.parts = 0
        self._piece, self._out = piece, 0
        self._places = cycle(range(0, self.inward, PLACE))
        self._borrowed = msgpack.Unpacker(object_hook=_decode, max_buffer_size=1 << 30)

    def close(self):
        for part in (self.socket, self.receipts, self.memory, self.file):
            part.close()

    def await_receipts(self, leaving=0):
        while self._out > leaving:
            receipts = self.receipts.recv(64)
            if not receipts:
                raise EOFError("the server closed the connection")
            self._out -= len(receipts)

    def send(self, data):
        for start in range(0, len(data), self._piece):
            self.await_receipts(leaving=self.inward // PLACE - 1)
            piece, offset = memoryview(data)[start : start + self._piece], next(self._places)
            self.memory[offset : offset + len(piece)] = piece
            self.socket.sendall(pack([3, offset, len(piece)]))
            self._out += 1

    def receive(self):
        for message in self._borrowed:
            return message
        message = super().receive()
        if message[0] not in (3, 6):
            return message
        kind, offset, size = message
        start = 0
        while start < size:
            end = size if kind == 3 else super().receive()
            self._borrowed.feed(self.memory[offset + start : offset + end])
            self.parts += 1
            start = end
        self.lent += 1
        if self.gives_receipts:
            self.receipts.send(b"\0")
        return self.receive()
