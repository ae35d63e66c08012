"""Lines of fields to columns, for every text format."""

from __future__ import annotations

import csv
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .numbers import Notation
from .table import FileError, Table
from .text import Line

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

    def read(self, rows: Sequence[Line]) -> Table:
        for _, text in rows[:20]:
            self.notation.learn(split(text, self.separator))
        columns = self._read_plain(rows) or self._read_any(rows)
        lines = np.fromiter((number for number, _ in rows), np.int64, len(rows))
        return Table(list(self.names), columns, lines, self.notation)

    def _read_plain(self, rows: Sequence[Line]) -> list[NDArray[Any]] | None:
        """NumPy's reader, which is many times faster, for rows with nothing odd in them."""
        if not rows or not self.notation.plain:
            return None
        texts = [text for _, text in rows]
        first = split(texts[0], self.separator)
        if len(first) != len(self.names) or not all(map(str.isascii, texts)):
            return None
        kinds = [("", "f8" if re.fullmatch(r"[-+.\deE]*\d\.?", cell) else "O") for cell in first]
        try:
            data = np.loadtxt(
                texts, kinds, comments=None, delimiter=self.separator, quotechar='"', ndmin=1
            )
        except ValueError:
            return None
        return [data[name] for name in data.dtype.names or ()] if len(data) == len(rows) else None

    def _read_any(self, rows: Sequence[Line]) -> list[NDArray[Any]]:
        width = len(self.names)
        cells = np.empty((len(rows), width), dtype=object)
        for row, (number, text) in enumerate(rows):
            fields = split(text, self.separator)
            if len(fields) < width or any(fields[width:]):
                raise FileError(
                    f"line {number}: the table has {width} columns, but this row has "
                    f"{len(fields)}: {text.strip()[:60]!r}"
                )
            cells[row] = fields[:width]
        return list(cells.T)
