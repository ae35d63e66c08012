"""A running engine's frames, over versions 2 and 3 of the Interactive Molecular Dynamics protocol.

imdclient must be told the number of atoms before it connects, which takes a topology file. The
stream states that number itself.
"""

from __future__ import annotations

import socket
import struct
from contextlib import suppress
from enum import IntEnum
from typing import IO, Literal
from urllib.parse import urlsplit

import numpy as np

from ..faults import FileError
from ..file import File, Loads, ready
from ..table import Array, Cell, Table

SCHEME = "imd://"

_Order = Literal["<", ">"]
_ORDERS: tuple[_Order, ...] = ("<", ">")
_HEADER = struct.Struct(">ii")  # a packet's kind, and how many items follow
_HANDSHAKE_SECONDS = 30
_MOST_ITEMS = 1 << 28


class _Kind(IntEnum):
    DISCONNECT = 0
    ENERGIES = 1
    POSITION = 2
    GO = 3
    HANDSHAKE = 4
    SESSION = 10
    TIME = 12
    BOX = 13
    VELOCITY = 14
    FORCE = 15


_ITEMS = {
    _Kind.ENERGIES: "10i4",  # of which only the first, the step, is an integer
    _Kind.SESSION: "u1",
    _Kind.TIME: "f8,f8,i8",
    _Kind.BOX: "(3,3)f4",
    **dict.fromkeys((_Kind.POSITION, _Kind.VELOCITY, _Kind.FORCE), "3f4"),
}
# Where a session says whether it sends each, in the order that they come.
_VECTORS = {_Kind.POSITION: 3, _Kind.VELOCITY: 5, _Kind.FORCE: 6}


def read(file: File) -> Loads:
    address = urlsplit(file.path)
    if not address.hostname or not address.port:
        raise FileError("wanted imd://HOST:PORT")
    try:
        link = socket.create_connection((address.hostname, address.port), _HANDSHAKE_SECONDS)
    except OSError as error:
        raise FileError(f"no engine is listening there: {error.strerror or error}") from None
    with link, link.makefile("rb") as stream:
        order = _byte_order(stream)
        link.settimeout(None)
        link.sendall(_HEADER.pack(_Kind.GO, 0))
        try:
            yield from _frames(stream, order)
        finally:
            with suppress(OSError):
                link.sendall(_HEADER.pack(_Kind.DISCONNECT, 0))


def _byte_order(stream: IO[bytes]) -> _Order:
    """The version is the one number that comes in the engine's own order."""
    try:
        greeting = stream.read(_HEADER.size)
    except TimeoutError:
        raise FileError("the engine does not answer; is another viewer watching it?") from None
    for order in _ORDERS:
        for version in (2, 3):
            if greeting == struct.pack(">i", _Kind.HANDSHAKE) + struct.pack(order + "i", version):
                return order
    raise FileError("what listens there does not speak IMD version 2 or 3")


def _frames(stream: IO[bytes], order: _Order) -> Loads:
    last = _Kind.POSITION
    found: dict[int, Array] = {}
    with suppress(ConnectionResetError):  # how some engines end
        while len(header := stream.read(_HEADER.size)) == _HEADER.size:
            kind, count = _HEADER.unpack(header)
            if kind == _Kind.DISCONNECT:
                return
            if kind not in _ITEMS or not 0 <= count <= _MOST_ITEMS:
                raise FileError(f"the engine sent an unknown packet: kind {kind}, length {count}")
            item = np.dtype(_ITEMS[kind]).newbyteorder(order)
            if len(body := stream.read(count * item.itemsize)) < count * item.itemsize:
                raise FileError("the engine stopped in the middle of a frame")
            found[kind] = np.frombuffer(body, item)
            if kind == _Kind.SESSION:
                sent = [vector for vector, at in _VECTORS.items() if found[kind][at]]
                if _Kind.POSITION not in sent:
                    raise FileError("the engine is set to send no positions")
                last = sent[-1]
            elif kind == last:
                yield ready(_table(found))
                found = {}


def _table(found: dict[int, Array]) -> Table:
    table = Table.of({k.name.lower(): found[k] for k in _VECTORS if k in found}, atomic=True)
    if _Kind.ENERGIES in found:
        table.step = int(found[_Kind.ENERGIES][0, 0])
    if _Kind.TIME in found:
        _, table.time, table.step = found[_Kind.TIME][0].tolist()
    if _Kind.BOX in found:
        table.cell = Cell(np.zeros(3), found[_Kind.BOX][0].astype(float))
    return table
