"""The journal, which is in C: see clients/c/journal/journal.h. Any thread may call it."""

import ctypes
import sys
import weakref
from ctypes import POINTER, byref, c_bool, c_char, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from functools import cache
from time import monotonic_ns
from typing import Any

import msgpack
import numpy as np

from .._errors import Error
from .._protocol.codec import Args, Parts, pack
from .._server_process import beside_server
from .._wire.session import Shape

NO_WAIT, CHANGE, QUESTION = range(3)
QUEUED, WAKE, BACKED_UP, HAS_NOTICE, NO_MEMORY = (1 << bit for bit in range(5))
REFUSALS, LOSSES, STALE = range(3)

_FILE = "spritecast-journal" + (".dll" if sys.platform == "win32" else ".so")
_SHORT = 1 << 15  # Adding so few bytes takes less time than letting other threads run would.
_SHAPE_ROOM = 1 << 15


class _Text(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t))


class _Notice(ctypes.Structure):
    _fields_ = (
        ("count", c_uint64),
        ("code", c_char * 24),
        ("method", c_char * 24),
        ("message", c_char * 256),
    )

    def as_error(self) -> Args | None:
        """As the protocol has errors, with their `count`."""
        if not self.count:
            return None
        texts = {key: getattr(self, key) for key in ("code", "method", "message")}
        return {"count": self.count} | {k: v.decode(errors="replace") for k, v in texts.items()}


class _Outcome(ctypes.Structure):
    _fields_ = (("ticket", c_uint64), ("refusal", _Notice))


_ADDING = c_size_t, c_int, c_uint64, c_uint64
# The result of each, and its arguments after the journal.
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "destroy": (None,),
    "add": (c_int, POINTER(_Text), *_ADDING),
    "add_bytes": (c_int, c_char_p, *_ADDING),
    "is_backed_up": (c_bool,),
    "is_idle": (c_bool,),
    "is_stale": (c_bool,),
    "disconnect": (None, c_uint64),
    "next": (None, POINTER(_Text), c_uint64),
    "receive": (c_bool, c_char_p, c_size_t, POINTER(_Outcome), c_uint64),
    "acknowledge": (c_size_t, c_size_t, POINTER(c_uint64)),
    "take_notice": (None, c_int, POINTER(_Notice)),
    "shape": (c_size_t, POINTER(_Text), c_char_p, c_size_t),
}


@cache
def _library(loader: type[ctypes.CDLL]) -> Any:
    if not (path := beside_server(_FILE)):
        raise Error(
            f"drop and reconnect need {_FILE}, which comes with the server. Install spritecast "
            "without SPRITECAST_CLIENT_ONLY, or set SPRITECAST_SERVER to a built server",
            "unsupported",
        )
    library = loader(str(path))
    library.journal_create.restype, library.journal_create.argtypes = c_void_p, [c_bool]
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, f"journal_{name}")
        function.restype, function.argtypes = result, [c_void_p, *arguments]
    return library


class Journal:
    def __init__(self, drop: bool) -> None:
        # The first lets other threads run meanwhile, and the second keeps the global lock.
        self._slow, self._quick = _library(ctypes.CDLL), _library(ctypes.PyDLL)
        self._handle = c_void_p(self._quick.journal_create(drop))
        if not self._handle:
            raise MemoryError
        weakref.finalize(self, self._slow.journal_destroy, self._handle).atexit = False

    def add(self, parts: Parts, wait: int = NO_WAIT, ticket: int = 0) -> int:
        """Copy the messages of one call, and return the flags."""
        if sum(map(len, parts)) < _SHORT:
            return self.add_bytes(b"".join(parts), wait, ticket)
        arrays = [np.frombuffer(part, np.uint8) for part in parts]
        texts = (_Text * len(arrays))(*(_Text(array.ctypes.data, array.size) for array in arrays))
        flags: int = self._slow.journal_add(
            self._handle, texts, len(texts), wait, ticket, monotonic_ns()
        )
        return flags

    def add_bytes(self, message: bytes, wait: int = NO_WAIT, ticket: int = 0) -> int:
        flags: int = self._quick.journal_add_bytes(
            self._handle, message, len(message), wait, ticket, monotonic_ns()
        )
        return flags

    def is_backed_up(self) -> bool:
        return bool(self._quick.journal_is_backed_up(self._handle))

    def is_idle(self) -> bool:
        return bool(self._quick.journal_is_idle(self._handle))

    def is_stale(self) -> bool:
        return bool(self._quick.journal_is_stale(self._handle))

    def take_notice(self, topic: int) -> Args | None:
        self._quick.journal_take_notice(self._handle, topic, notice := _Notice())
        return notice.as_error()

    def shape(self, name: str) -> Shape | None:
        id = np.frombuffer(name.encode(), np.uint8)
        room = ctypes.create_string_buffer(_SHAPE_ROOM)
        text = _Text(id.ctypes.data, id.size)
        if not (size := self._quick.journal_shape(self._handle, text, room, _SHAPE_ROOM)):
            return None
        count, columns = msgpack.unpackb(room.raw[:size])
        return count, frozenset(columns)

    def disconnect(self) -> None:
        self._slow.journal_disconnect(self._handle, monotonic_ns())

    def next_bytes(self) -> memoryview | None:
        """They last until this or `disconnect` is called."""
        self._quick.journal_next(self._handle, text := _Text(), monotonic_ns())
        if not text.size:
            return None
        return memoryview((c_char * text.size).from_address(text.data)).cast("B")

    def acknowledge(self, count: int) -> tuple[int, int]:
        """How many empty responses were taken, and the ticket of a question that comes next."""
        taken = self._quick.journal_acknowledge(self._handle, count, byref(ticket := c_uint64()))
        return taken, ticket.value

    def receive(self, message: Any) -> tuple[bool, int, Args | None]:
        """Whether it is in order; and of a response, the ticket and the program's refusal."""
        data, outcome = pack(message), _Outcome()
        is_fit = self._quick.journal_receive(self._handle, data, len(data), outcome, monotonic_ns())
        return is_fit, outcome.ticket, outcome.refusal.as_error()
