"""Bytes to numbered lines: compression, encodings and line ends."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any, cast

from .table import FileError

Line = tuple[int, str]

_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Terminal colours, padding, and the marks that joined files and web pages leave.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0\x1a\ufeff\u200b\u200e\u200f]")


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("spritecast-cp1252", _as_windows_text)


def head(stream: IO[bytes]) -> bytes:
    """The next bytes, unconsumed. From a pipe, only those that have come."""
    return cast("io.BufferedReader", stream).peek(1024)[:1024]


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    start = head(stream)
    for magic, opener in _DECOMPRESSORS.items():
        if start.startswith(magic):
            return cast("IO[bytes]", opener(stream))
    return stream


def share_read(stream: IO[bytes]) -> float | None:
    status = os.fstat(stream.fileno())
    if not stat.S_ISREG(status.st_mode) or status.st_size == 0:
        return None
    return min(stream.tell() / status.st_size, 1.0)


def _encoding(start: bytes) -> str:
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return name
    for name, low, high in (("utf-16-le", 0, 1), ("utf-16-be", 1, 0)):
        if start[high::2].count(0) > 0.4 * len(start) and 0 not in start[low::2]:
            return name
    if len(re.findall(b"[\x01-\x08\x0e-\x19]", start)) > len(start) // 100:
        raise FileError("not text, and not in a binary format that spritecast reads")
    return "utf-8"


class Lines:
    """A stream's lines, numbered from 1. It never reads ahead unasked, as a pipe would block."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._text = io.TextIOWrapper(
            cast("io.BufferedReader", stream), _encoding(head(stream)), "spritecast-cp1252"
        )
        self._source = self._read()
        self._ahead: deque[Line] = deque()

    def _read(self) -> Iterator[Line]:
        for number, line in enumerate(self._text, 1):
            text = line.rstrip("\n")
            yield number, text if text.isprintable() else _INVISIBLE.sub("", text)

    def close(self) -> None:
        self._text.close()

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> Line:
        return self._ahead.popleft() if self._ahead else next(self._source)

    def put_back(self, lines: list[Line]) -> None:
        self._ahead.extendleft(reversed(lines))

    def next_filled(self) -> Line | None:
        """The next line that is neither blank nor a comment."""
        return next((line for line in self if line[1].strip()[:1] not in ("", "#")), None)

    def take(self, count: int, announced: int) -> list[Line]:
        """The `count` rows that line `announced` promised, blank lines aside."""
        rows = list(islice((line for line in self if line[1].strip()), count))
        if len(rows) < count:
            raise FileError(
                f"line {announced} announces {count} rows, but the file ends after {len(rows)}"
            )
        return rows
