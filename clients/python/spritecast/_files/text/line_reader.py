"""Decompresses and decodes a file into numbered lines."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import IO, Any, cast

import numpy as np

from ..model.errors import FileError, FileRewritten, log
from ..model.reader_interface import STANDARD_INPUT
from .blocks import NEWLINE, Block, Line, visible

Bookmark = tuple[int, int, tuple[Line, ...]]

_HEAD = 1 << 16
_BLOCK = 1 << 20  # bytes that one thread parses at a time, within its cache
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Windows-1252 keeps the numbers of any other code page.
_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"
TERMINAL_COLOR = re.compile(rb"\x1b\[[0-9;]*m")

# glibc returns freed memory to the system until it has seen a large allocation freed. Each block's
# temporary arrays would then be paged in anew, which takes a fifth of the time.
np.empty(16 * _BLOCK, np.uint8)


class _Growing(io.FileIO):
    """A file whose end is waited at, for as long as `wait` says that more may come."""

    def __init__(self, path: str, wait: Callable[[], bool]) -> None:
        super().__init__(path)
        self._path, self._wait = path, wait
        self._status = os.fstat(self.fileno())
        self._last = 0, b""  # the bytes that were last read, and where

    def readinto(self, buffer: Any) -> int:
        more = True
        while True:
            at = self.tell()
            count = super().readinto(buffer) or 0
            self._check()  # after reading, as those bytes may be another file's already
            if count:
                self._last = at, bytes(buffer[:count])
            if count or not more:
                return count
            more = self._wait()

    def _check(self) -> None:
        """Anything but growth makes it another file."""
        before, now = self._status, os.stat(self._path)
        self._status, here = now, self.tell()
        if not os.path.samestat(before, now) or now.st_size < here:
            raise FileRewritten
        if (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns):
            at, last = self._last
            self.seek(at)
            if now.st_size <= before.st_size or self.read(len(last)) != last:
                raise FileRewritten
            self.seek(here)


class Stream:
    """A file's bytes, decompressed, with the first of them at hand."""

    def __init__(self, path: str, wait: Callable[[], bool] | None = None) -> None:
        piped = path == STANDARD_INPUT
        target = sys.stdin.fileno() if piped else path
        raw = _Growing(path, wait) if wait else io.FileIO(target, closefd=not piped)
        self._file = io.BufferedReader(raw, _HEAD)
        start = self._file.peek(8)
        opener = next((v for magic, v in _DECOMPRESSORS.items() if start.startswith(magic)), None)
        self.compressed = opener is not None
        # Where the same bytes can be had again, at any offset.
        self.path = None if piped or wait or opener or not raw.seekable() else os.path.abspath(path)
        self.bytes: IO[bytes] = opener(self._file) if opener else self._file
        # From a pipe, only those that have come.
        self.start = cast("io.BufferedReader", self.bytes).peek(_HEAD)

    def share_read(self) -> float | None:
        size = os.fstat(self._file.fileno()).st_size if self._file.seekable() else 0
        return min(self._file.tell() / size, 1.0) if size else None

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()


def _read_at(path: str, offset: int, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(offset)
        if len(data := file.read(size)) < size:
            raise FileError("it has become shorter since it was opened")
    return data


def _encoding(start: bytes) -> str:
    if start.isascii() and b"\0" not in start:
        return "utf-8"  # chardet takes a tenth of a second to load its models
    import chardet

    return chardet.detect(start, include_encodings=_ENCODINGS)["encoding"] or "utf-8"


class Lines:
    """A stream's lines, numbered from 1. It never waits for more than is asked, as a pipe would."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        encoding = _encoding(stream.start)
        self.start = stream.start.decode(encoding, "replace")
        # Other text is recoded as it is read, to UTF-8 whose lines end in a newline.
        self._decoder = None
        if not encoding.startswith("utf-8") or re.search("\r[^\n]", self.start):
            decoder = codecs.getincrementaldecoder(encoding)("replace")
            self._decoder = io.IncrementalNewlineDecoder(decoder, translate=True)
        self._buffer, self._at = b"", 0
        self._passed = 0  # bytes before the buffer
        self._unended = False  # the buffer's last newline is not the file's
        self._number = 0
        self._row_bytes = 64  # more than the last rows took each
        self._ahead: deque[Line] = deque()

    def _read(self, size: int) -> bytes:
        while True:
            data = cast("io.BufferedReader", self.stream.bytes).read1(size)
            recoded = self._decoder.decode(data, not data).encode() if self._decoder else data
            if recoded or not data:
                return recoded

    def _extend(self, more: bytes) -> None:
        self._passed += self._at
        self._buffer, self._at = self._buffer[self._at :] + more, 0

    def _has_line(self, size: int = _HEAD) -> bool:
        """Reads until the buffer holds a whole line. False at the end."""
        while self._buffer.find(b"\n", self._at) < 0:
            more = self._read(size)
            if not more and self._at == len(self._buffer):
                return False
            self._extend(more or b"\n")
            self._unended = not more
        return True

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> Line:
        if self._ahead:
            return self._ahead.popleft()
        if not self._has_line():
            raise StopIteration
        start, self._at = self._at, self._buffer.index(b"\n", self._at) + 1
        self._number += 1
        return self._number, visible(self._buffer[start : self._at])

    def is_cut(self) -> bool:
        """Whether the line that was last read ends the file, with no line end."""
        return self._unended and self._at == len(self._buffer)

    def put_back(self, lines: Iterable[Line]) -> None:
        self._ahead.extendleft(reversed(list(lines)))

    def bookmark(self) -> Bookmark:
        return self._passed + self._at, self._number, tuple(self._ahead)

    def go_to(self, bookmark: Bookmark) -> None:
        offset, self._number, self._ahead = bookmark[0], bookmark[1], deque(bookmark[2])
        if not self._decoder and not self._passed <= offset <= self._passed + len(self._buffer):
            self._buffer, self._passed, self._unended = b"", self.stream.bytes.seek(offset), False
        elif self._decoder and offset < self._passed:  # as with a compressed file, start again
            self._decoder.reset()
            self._buffer, self._passed, self._unended = b"", self.stream.bytes.seek(0), False
        while offset > self._passed + len(self._buffer) and (more := self._read(_BLOCK)):
            self._buffer, self._passed = more, self._passed + len(self._buffer)
        self._at = min(offset - self._passed, len(self._buffer))

    def next_filled(self) -> Line | None:
        """The next line that is neither blank nor a comment."""
        return next((line for line in self if line[1].strip()[:1] not in ("", "#")), None)

    def next_block(self, most_rows: int = _BLOCK) -> Block | None:
        """At least one more line, or None at the end."""
        if self._ahead:
            return Block.of([self._ahead.popleft()])
        size = min(_BLOCK, self._row_bytes * most_rows)
        if self.stream.path and len(self._buffer) - self._at < size // 2:  # A file never blocks.
            self._extend(self._read(size))
        if not self._has_line(max(size, _HEAD)):
            return None
        # With what is left of the last reading, the buffer may hold more than a block.
        reach = self._at + self._row_bytes * most_rows
        end = max(self._buffer.rfind(b"\n", self._at, reach), self._buffer.index(b"\n", self._at))
        data = self._buffer[self._at : end + 1]
        if size < _BLOCK or (block := Block.scan(data, self._number + 1)).count > most_rows:
            ends = np.flatnonzero(np.frombuffer(data, np.uint8) == NEWLINE)
            block = Block.scan(data[: ends[:most_rows][-1] + 1], self._number + 1)
        offset = self._passed + self._at
        self._at, self._number = self._at + block.size, self._number + block.count
        self._row_bytes = block.size // block.count + 8
        if block.size < _HEAD or not self.stream.path or self._decoder or self._unended:
            return block
        # Reading it again takes less time than finding memory for all of a large file.
        return replace(block, read=partial(_read_at, self.stream.path, offset, block.size))

    def take(self, count: int, announced: int) -> list[Block]:
        """The `count` rows that line `announced` promised, blank lines aside."""
        blocks, found = [], 0
        while found < count:
            if (block := self.next_block(count - found)) is None:
                raise FileError(
                    f"line {announced} announces {count} rows, but the file ends after {found}"
                )
            blocks.append(block)
            found += len(block)
        if count and self.is_cut():
            log.warning("line %d has no line end, so its last number may be cut", self._number)
        return blocks


def plain(lines: Iterable[Line]) -> str:
    """Lines as ASCII, for libraries that count its bytes and take blank lines for a frame."""
    text = "\n".join(text for _, text in lines).replace("\xa0", " ")
    return text.encode("ascii", "replace").decode().rstrip() + "\n"


def as_written(start: bytes) -> bytes:
    """First bytes, before an editor changed their encoding or line ends, or a terminal coloured
    them. They can then be compared with a text format's signature."""
    text = TERMINAL_COLOR.sub(b"", start.replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS))
    return re.sub(rb"\r\n?", b"\n", text)


def is_finished(path: str) -> bool:
    """Whether its last line has ended. A decompressor speaks up by itself."""
    stream = Stream(path)
    if stream.compressed:
        return True
    stream.bytes.seek(-min(len(stream.start), 4), 2)
    return stream.bytes.read().rstrip(b"\0").endswith((b"\n", b"\r"))
