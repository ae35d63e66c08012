"""Lines of fields to columns, for every text format."""

from __future__ import annotations

import csv
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .faults import FileError
from .numbers import Notation
from .table import Table
from .text import Block, Line, visible

# A no-break space groups digits in 1 234,5; anywhere else it is a space.
_FIELD = re.compile("(?:(?<![\\d.,])\\d{1,3}(?:[\xa0\u202f\u2009]\\d{3}(?!\\d))+|\\S)+")


def split(text: str, separator: str | None) -> list[str]:
    """A line's fields. A separator of None is any run of spaces and tabs."""
    if '"' in text:
        try:
            if separator is None:
                return shlex.split(text.replace("'", "\u2019"))
            fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            return [field.strip() for field in fields]
        except (ValueError, csv.Error):
            pass  # a stray quote is text
    if separator is None:
        return text.split() if text.isascii() else _FIELD.findall(text)
    return [field.strip() for field in text.split(separator)]


def filled_width(fields: Sequence[str]) -> int:
    return max((index + 1 for index, field in enumerate(fields) if field), default=0)


@dataclass(frozen=True)
class Layout:
    """How a file's rows are written."""

    names: list[str]
    notation: Notation
    separator: str | None = None

    def read(self, rows: list[Line]) -> Table:
        return self.read_block(Block.of(rows))

    def read_block(self, rows: Block) -> Table:
        for text in rows.texts[:20]:
            self.notation.learn(split(visible(text), self.separator))
        columns = self._read_plain(rows.texts) or self._read_any(rows)
        return Table(list(self.names), columns, rows.numbers, self.notation)

    def _read_plain(self, texts: list[str]) -> list[NDArray[Any]] | None:
        """NumPy's reader, which is many times faster, for rows with nothing odd in them."""
        if not texts or not self.notation.plain:
            return None
        first = split(texts[0], self.separator)
        if len(first) != len(self.names) or not all(map(str.isascii, texts)):
            return None
        # Integers stay exact, where a column turns out to hold nothing else.
        for whole in ("i8", "f8"):
            kinds = [("", _kind(cell, whole)) for cell in first]
            with suppress(ValueError):
                data = np.loadtxt(
                    texts, kinds, comments=None, delimiter=self.separator, quotechar='"', ndmin=1
                )
                columns = [data[name] for name in data.dtype.names or ()]
                return columns if len(data) == len(texts) else None
        return None

    def _read_any(self, rows: Block) -> list[NDArray[Any]]:
        width = len(self.names)
        cells = np.empty((len(rows.texts), width), dtype=object)
        for row, text in enumerate(map(visible, rows.texts)):
            fields = split(text, self.separator)
            if len(fields) < width or any(fields[width:]):
                raise FileError(
                    f"line {rows.numbers[row]}: the table has {width} columns, but this row has "
                    f"{len(fields)}: {text.strip()[:60]!r}"
                )
            cells[row] = fields[:width]
        return list(cells.T)


def _kind(cell: str, whole: str) -> str:
    if cell.isdecimal():
        return whole
    return "f8" if re.fullmatch(r"[-+.\deE]*\d\.?", cell) else "O"
