"""MessagePack in and out, with large arrays sent from, and received into, their own memory."""

import os
import socket
import struct
import threading
from collections.abc import Callable, Iterator
from time import monotonic
from typing import Any, NamedTuple

import msgpack
import numpy as np
from numpy.typing import NDArray

from .times import to_seconds, to_times

Array = NDArray[Any]
Image = NDArray[np.uint8]
Args = dict[str, Any]
Call = tuple[str, Args]
Parts = list[bytes | memoryview]

_LARGE = 1 << 15  # Below this, a copy costs less than one more send.
_READ_SIZE = 1 << 16
_WAIT_FOR_ALL = getattr(socket, "MSG_WAITALL", 0)
_BIN32 = 0xC6
_FIXMAP, _FIXARRAY = 0x80, 0x90
_GAP = os.urandom(16)  # It holds the place of a large array's bytes.
_PACKED_GAP = msgpack.packb(_GAP)


def _data_form(column: Array) -> Args:
    """That of times, or of integers of which some are missing."""
    if column.dtype.kind == "M":
        return {"times": to_seconds(column)}
    return {"integers": np.asarray(column), "missing": np.ma.getmaskarray(column)}


def _typed(value: object) -> object:
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"cannot send a {type(value).__name__}")


def _typed_with_gap(value: object) -> object:
    if not isinstance(value, np.ndarray):
        return _typed(value)
    if value.dtype.kind == "M" or (type(value) is not np.ndarray and np.ma.isMaskedArray(value)):
        return _data_form(value)
    if value.nbytes < _LARGE:
        return {"dtype": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    _local.left_out.append(value)
    return {"dtype": value.dtype.str, "shape": value.shape, "data": _GAP}


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.packer = msgpack.Packer(default=_typed)
        self.gap_packer = msgpack.Packer(default=_typed_with_gap)
        self.left_out: list[Array] = []


_local = _PerThread()


def encode(value: Any) -> Parts:
    """The buffers that encode `value`. An array becomes a typed map; a large one is borrowed."""
    large = _local.left_out = []
    packed = _local.gap_packer.pack(value)
    if not large:
        return [packed]
    _local.left_out = []
    *heads, tail = packed.split(_PACKED_GAP)
    parts: Parts = []
    for head, array in zip(heads, large, strict=True):
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        parts += head + struct.pack(">BI", _BIN32, min(len(data), 0xFFFFFFFF)), data
    return [*parts, tail] if tail else parts


def pack(value: Any) -> bytes:
    return _local.packer.pack(value)  # type: ignore[no-any-return]


def size_of(parts: Parts) -> int:
    return sum(map(len, parts))


class PackedCall(NamedTuple):
    """A call, and the bytes of its `args`. One that `continues` is a later part of a split call."""

    method: str
    args: Args
    parts: Parts
    size: int
    continues: bool


def pack_call(call: Call, continues: bool = False) -> PackedCall:
    method, args = call
    parts = encode(args)
    return PackedCall(method, args, parts, size_of(parts) + len(method) + 2, continues)


class BatchPart(list[PackedCall]):
    """Calls that the server holds until the last part of their batch."""

    def __init__(self, calls: list[PackedCall], index: int, count: int) -> None:
        super().__init__(calls)
        self.place, self.is_last = (index, count), index + 1 == count


def message(calls: list[PackedCall], is_request: bool) -> Parts:
    """One call, or a batch of several."""
    head = b"\x94\0\0" if is_request else b"\x93\2"
    if isinstance(calls, BatchPart):
        keys = b"\x82\xa4part" + pack(calls.place)
    elif len(calls) > 1:
        keys = b"\x81"
    else:
        return [head + pack(calls[0].method) + b"\x91", *calls[0].parts]
    count = _local.packer.pack_array_header(len(calls))
    parts: Parts = [head + b"\xa5batch\x91" + keys + b"\xa5calls" + count]
    for call in calls:
        parts += (b"\x92" + pack(call.method), *call.parts)
    return parts


def detached(value: Any) -> Any:
    """`value` with its arrays copied, for a call that is kept after its caller has moved on."""
    if isinstance(value, np.ndarray):
        return value.copy("C")
    if isinstance(value, dict):
        return {key: detached(child) for key, child in value.items()}
    return value


def to_array(data: bytes | memoryview, dtype: str, shape: Any) -> Array:
    """A writable array of received bytes, which shares their memory if it can."""
    array = np.frombuffer(data, dtype).reshape(shape)
    return array if array.flags.writeable else array.copy()


def with_arrays(value: Any) -> Any:
    """A result with an array in place of each typed map among its maps."""
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("data"), bytes | memoryview) and "dtype" in value:
        return to_array(value["data"], value["dtype"], value["shape"])
    return {key: with_arrays(child) for key, child in value.items()}


def from_data_form(column: Any) -> Any:
    """A column of a result's `data`, after `with_arrays`, as it would be given."""
    match column:
        case {"times": seconds}:
            return to_times(seconds)
        case {"integers": integers, "missing": missing}:
            return np.ma.MaskedArray(integers, missing.view(bool))
    return column


class Decoder:
    """Reads one message after another, from bytes and then a socket. Raises EOFError at the end.

    `progress` is when a long message last came nearer to its end.
    """

    def __init__(self, unread: bytes | memoryview = b"") -> None:
        self._socket: socket.socket | None = None
        self._unread = memoryview(unread)
        self._parts: Iterator[memoryview] = iter(())
        self._coming = 0
        self.progress = 0.0

    @classmethod
    def of_parts(cls, parts: Iterator[memoryview], size: int) -> "Decoder":
        """For so many bytes, which come a part at a time."""
        decoder = cls()
        decoder._parts, decoder._coming = parts, size
        return decoder

    @property
    def is_empty(self) -> bool:
        return not self._unread and not self._coming

    def start(self, sock: socket.socket, unread: bytes) -> None:
        self._socket, self._unread = sock, memoryview(unread)

    def read(self, in_place: Callable[[], bool]) -> Any:
        """The next message. If `in_place()`, its large `bin` values are writable memoryviews."""
        self._peek()
        return self._descend() if in_place() else self._unpack()

    def buffered(self) -> memoryview:
        """What has come and is not yet read. It waits for at least one byte."""
        self._peek()
        return self._unread

    def skip(self, size: int) -> None:
        self._unread = self._unread[size:]

    def _peek(self) -> int:
        if not self._unread and self._coming:
            self._unread = next(self._parts)
            self._coming -= len(self._unread)
        if not self._unread:
            self._unread = memoryview(self._socket.recv(_READ_SIZE) if self._socket else b"")
            if not self._unread:
                raise EOFError
        return self._unread[0]

    def _unpack(self) -> Any:
        unpacker = msgpack.Unpacker(max_buffer_size=0, read_size=1024, unicode_errors="replace")
        fed, step = 0, 256
        while True:
            self._peek()
            piece = self._unread[:step]
            unpacker.feed(piece)
            try:
                value = unpacker.unpack()
            except msgpack.OutOfData:
                fed, step = fed + len(piece), _READ_SIZE
                if fed > _READ_SIZE:
                    self.progress = monotonic()
                self._unread = self._unread[len(piece) :]
            else:
                self._unread = self._unread[unpacker.tell() - fed :]
                return value

    def _descend(self) -> Any:
        tag = self._peek()
        if tag == _BIN32:
            _, size = struct.unpack(">BI", self._take(5))
            return self._take(size)
        if tag & 0xF0 not in (_FIXMAP, _FIXARRAY):
            return self._unpack()
        self._unread = self._unread[1:]
        if tag & 0xF0 == _FIXMAP:
            return {self._unpack(): self._descend() for _ in range(tag & 0x0F)}
        return [self._descend() for _ in range(tag & 0x0F)]

    def _take(self, size: int) -> memoryview:
        buffer = np.empty(size, np.uint8).data  # Unlike a bytearray, this is not cleared first.
        filled = 0
        while filled < size and not self.is_empty:
            self._peek()
            part = self._unread[: size - filled]
            buffer[filled : filled + len(part)] = part
            self.skip(len(part))
            filled += len(part)
        while filled < size:
            step = min(size - filled, 1 << 18)
            count = self._socket and self._socket.recv_into(buffer[filled:], step, _WAIT_FOR_ALL)
            self.progress = monotonic()
            if not count:
                raise EOFError
            filled += count
        return buffer
