"""Lines of fields to columns, for every text format."""

from __future__ import annotations

import csv
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from ..model.errors import FileError
from ..model.number_notation import Notation, integers
from ..model.table import Array, Table, is_whole
from .line_reader import Block, Line, visible

# A no-break space groups digits in 1 234,5; anywhere else it is a space.
_FIELD = re.compile("(?:(?<![\\d.,])\\d{1,3}(?:[\xa0\u202f\u2009]\\d{3}(?!\\d))+|\\S)+")
_INTEGER = re.compile(r"[-+]?\d+")
_PLAIN_NUMBER = re.compile(r"[-+.\deE]*\d\.?")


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

    def _read_plain(self, texts: list[str]) -> list[Array] | None:
        """NumPy's reader, which is many times faster, for rows with nothing odd in them."""
        if not texts or not self.notation.plain:
            return None
        first = split(texts[0], self.separator)
        if len(first) != len(self.names) or not all(map(str.isascii, texts)):
            return None
        # No column is read as integers: before 2.3, NumPy would drop any fractions in it.
        kinds = [("", "f8" if _PLAIN_NUMBER.fullmatch(cell) else "O") for cell in first]
        try:
            data = self._load(texts, kinds)
        except ValueError:
            return None
        if len(data) != len(texts):
            return None
        columns = [data[name] for name in data.dtype.names or ()]
        for index, cell in enumerate(first):
            if _INTEGER.fullmatch(cell):
                columns[index] = self._as_integers(columns[index], texts, index)
        return columns

    def _as_integers(self, column: Array, texts: list[str], index: int) -> Array:
        """Exact integers, where the column turns out to hold nothing else."""
        column = np.ascontiguousarray(column)  # for speed
        if is_whole(column):
            return column.astype(np.int64)
        if np.abs(column).max() >= 2.0**53:
            exact = integers(self._load(texts, "O", index))
            return column if exact is None else exact
        return column

    def _load(self, texts: list[str], kinds: DTypeLike, only: int | None = None) -> Array:
        return np.loadtxt(
            texts,
            kinds,
            comments=None,
            delimiter=self.separator,
            usecols=only,
            quotechar='"',
            ndmin=1,
        )

    def _read_any(self, rows: Block) -> list[Array]:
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
