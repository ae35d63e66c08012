"""Many lines as bytes, since making a string of each would take longer than parsing it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Line = tuple[int, str]
Indices = NDArray[np.intp]

NEWLINE, SPACE = ord("\n"), ord(" ")
_NONE = np.zeros(0, np.intp)
# Terminal colours, padding, and the marks that joined files and web pages leave.
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\0\x1a\ufeff\u200b\u200e\u200f]")


def visible(line: bytes) -> str:
    text = line.rstrip(b"\r\n").decode(errors="replace")
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def _padding(codes: NDArray[np.uint8], ends: Indices) -> Indices:
    """Where the spaces and control characters before each of these newlines start."""
    starts, padded = ends.copy(), np.arange(len(ends))
    while len(padded):
        at = starts[padded]
        before = codes[at - 1]
        padded = padded[(before <= SPACE) & (before != NEWLINE) & (at > 0)]
        starts[padded] -= 1
    return starts


@dataclass(frozen=True)
class Block:
    """Consecutive lines in UTF-8, each with its newline. Those that are not blank are its rows."""

    read: Callable[[], bytes]  # from memory, or from the file again
    size: int  # in bytes
    first: int  # a line number
    count: int  # of lines
    quotes: int
    blanks: Indices  # the numbers of the blank lines
    padding: Indices  # where spaces start that only a newline follows

    @classmethod
    def scan(cls, data: bytes, first: int) -> Block:
        codes = np.frombuffer(data, np.uint8)
        quotes = int(np.count_nonzero(codes == ord('"'))) if b'"' in data else 0
        newlines = codes == NEWLINE
        if not (data.startswith(b"\n") or np.any(newlines[1:] & (codes[:-1] <= SPACE))):
            count = int(np.count_nonzero(newlines))
            return cls(lambda: data, len(data), first, count, quotes, _NONE, _NONE)
        ends = np.flatnonzero(newlines)
        padding = _padding(codes, ends)
        blanks = np.flatnonzero(padding == np.concatenate([[0], ends[:-1] + 1]))
        return cls(lambda: data, len(data), first, len(ends), quotes, first + blanks, padding)

    @classmethod
    def of(cls, lines: Sequence[Line]) -> Block:
        """Any numbers that the lines skip become blank lines."""
        texts = dict(lines)
        numbers = range(min(texts, default=1), max(texts, default=0) + 1)
        data = "".join([texts.get(number, "") + "\n" for number in numbers]).encode()
        return cls.scan(data, numbers.start)

    def __len__(self) -> int:
        return self.count - len(self.blanks)

    def lines(self) -> Iterator[Line]:
        return enumerate(map(visible, self.read().split(b"\n")[:-1]), self.first)

    def rows(self) -> Iterator[Line]:
        data, start = self.read(), 0
        for number in range(self.first, self.first + self.count):
            end = data.index(b"\n", start)
            if (text := visible(data[start:end])).strip():
                yield number, text
            start = end + 1


def rows_of(blocks: Sequence[Block]) -> Iterator[Line]:
    return (row for block in blocks for row in block.rows())


def row_numbers(blocks: Sequence[Block]) -> NDArray[np.integer[Any]]:
    """The line number of each row of blocks that are in order."""
    if not blocks:
        return np.zeros(0, np.int64)
    first, end = blocks[0].first, blocks[-1].first + blocks[-1].count
    dtype: type[np.integer[Any]] = np.int32 if end < 2**31 else np.int64
    numbers = np.arange(first, end, dtype=dtype)
    if sum(map(len, blocks)) == len(numbers):
        return numbers
    filled = np.zeros(len(numbers), bool)
    for block in blocks:
        filled[block.first - first :][: block.count] = True
        filled[block.blanks - first] = False
    return numbers[filled]
