"""Decompresses and decodes a file into numbered lines."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, cast

import chardet
import numpy as np
from numpy.typing import NDArray

from ..model.errors import FileError, FileRewritten, log
from ..model.reader_interface import STANDARD_INPUT

Line = tuple[int, str]
Bookmark = tuple[int, int, tuple[Line, ...]]

_HEAD = 1 << 16
_DECOMPRESSORS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# Windows-1252 keeps the numbers of any other code page.
_ENCODINGS = ("utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# Terminal colours, padding, and the marks that joined files and web pages leave.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0\x1a\ufeff\u200b\u200e\u200f]")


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
            self._check()
            at = self.tell()
            if count := super().readinto(buffer) or 0:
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
        self.bytes: IO[bytes] = opener(self._file) if opener else self._file
        # From a pipe, only those that have come.
        self.start = cast("io.BufferedReader", self.bytes).peek(_HEAD)

    def share_read(self) -> float | None:
        size = os.fstat(self._file.fileno()).st_size if self._file.seekable() else 0
        return min(self._file.tell() / size, 1.0) if size else None

    def __del__(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()


def visible(line: str) -> str:
    text = line.rstrip("\n")
    return text if text.isprintable() else _INVISIBLE.sub("", text)


@dataclass(frozen=True)
class Block:
    """Many rows, as they were read: making a `Line` of each would take as long as parsing it."""

    numbers: NDArray[np.int64]
    texts: list[str]

    @classmethod
    def of(cls, lines: list[Line]) -> Block:
        return cls(np.array([n for n, _ in lines], np.int64), [text for _, text in lines])

    def __getitem__(self, row: int) -> Line:
        return int(self.numbers[row]), visible(self.texts[row])


class Lines:
    """A stream's lines, numbered from 1. It never reads ahead unasked, as a pipe would block."""

    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        encoding = chardet.detect(stream.start, include_encodings=_ENCODINGS)["encoding"]
        self._text = io.TextIOWrapper(cast("Any", stream.bytes), encoding, "replace")
        self.start = stream.start.decode(self._text.encoding, "replace")
        self._number = 0
        self._ahead: deque[Line] = deque()

    def __iter__(self) -> Lines:
        return self

    def __next__(self) -> Line:
        if self._ahead:
            return self._ahead.popleft()
        line = self._text.readline()
        if not line:
            raise StopIteration
        self._number += 1
        return self._number, visible(line)

    def put_back(self, lines: Iterable[Line]) -> None:
        self._ahead.extendleft(reversed(list(lines)))

    def bookmark(self) -> Bookmark:
        return self._text.tell(), self._number, tuple(self._ahead)

    def go_to(self, bookmark: Bookmark) -> None:
        if bookmark != self.bookmark():  # a compressed file seeks by reading from its start
            self._text.seek(bookmark[0])
            self._number, self._ahead = bookmark[1], deque(bookmark[2])

    def next_filled(self) -> Line | None:
        """The next line that is neither blank nor a comment."""
        return next((line for line in self if line[1].strip()[:1] not in ("", "#")), None)

    def take(self, count: int, announced: int) -> Block:
        """The `count` rows that line `announced` promised, blank lines aside."""
        assert not self._ahead
        texts = list(islice(iter(self._text.readline, ""), count))
        block = Block(np.arange(len(texts), dtype=np.int64) + self._number + 1, texts)
        self._number += len(texts)
        if any(map(str.isspace, texts)):
            rows = [block[row] for row, text in enumerate(texts) if not text.isspace()]
            rows += islice((line for line in self if line[1].strip()), count - len(rows))
            block = Block.of(rows)
        elif len(texts) == count > 0 and not texts[-1].endswith("\n"):
            log.warning("line %d has no line end, so its last number may be cut", self._number)
        if len(block.texts) < count:
            raise FileError(
                f"line {announced} announces {count} rows, "
                f"but the file ends after {len(block.texts)}"
            )
        return block


def plain(lines: Iterable[Line]) -> str:
    """Lines as ASCII, for libraries that count its bytes and take blank lines for a frame."""
    text = "\n".join(text for _, text in lines).replace("\xa0", " ")
    return text.encode("ascii", "replace").decode().rstrip() + "\n"


def is_finished(path: str) -> bool:
    """Whether its last line has ended. A decompressor speaks up by itself."""
    stream = Stream(path)
    if stream.compressed:
        return True
    stream.bytes.seek(-min(len(stream.start), 4), 2)
    return stream.bytes.read().rstrip(b"\0").endswith((b"\n", b"\r"))
