"""Lines of fields to columns, for every text format."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from ..._arguments.column_types import Texts
from ..model import parallel
from ..model.errors import FileError
from ..model.number_notation import Notation, NumberFormatError, integers
from ..model.parallel import on_every_core
from ..model.table import Array, Table, concatenated
from .arrow_csv import DELIMITER, TEXT, Parsed
from .blocks import Block, Line, row_numbers

RowFinder = Callable[[Block], Iterable[Line]]

_LEARNT_ROWS = 20
_FEW_BLOCKS = 4
# A no-break space groups digits in 1 234,5; anywhere else it is a space.
_FIELD = re.compile("(?:(?<![\\d.,])\\d{1,3}(?:[\xa0\u202f\u2009]\\d{3}(?!\\d))+|\\S)+")
_INTEGER = re.compile(r"[-+]?\d+")
# In a cell, a sign of a comment, a printed list, an odd quote or an invisible character.
_UNTIDY = re.compile(
    r'(?m)^(#(?![0-9a-fA-F]{6})|//|[%!@`"\[({|])|\s#|\\.*"'
    r"|[\0-\x09\x0b-\x1f\x7f\xa0\u2000-\u200f\u202f\ufeff]"
)


class _SpaceSeparated(csv.excel):
    """pandas doubles a quote within a cell, and R escapes it."""

    delimiter, escapechar = " ", "\\"
    skipinitialspace = strict = True


def split(text: str, separator: str | None) -> list[str]:
    """A line's fields. A separator of None is any run of spaces and tabs."""
    if '"' in text:
        with suppress(csv.Error):  # A stray quote is text.
            if separator is None:
                spaced = [text.strip().replace("\t", " ")]
                return next(csv.reader(spaced, _SpaceSeparated))
            fields = next(csv.reader([text], delimiter=separator, skipinitialspace=True))
            return [field.strip() for field in fields]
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
    unread: Collection[int] = ()  # columns that the table goes without

    def fields(self, line: Line) -> list[str]:
        fields, width = split(line[1], self.separator), len(self.names)
        if len(fields) < width or any(fields[width:]):
            raise FileError(
                f"line {line[0]}: the table has {width} columns, but this row has "
                f"{len(fields)}: {line[1].strip()[:60]!r}"
            )
        return fields[:width]

    def numbers(self, line: Line) -> Array:
        """Those of one line of a header."""
        try:
            return self.notation.read(self.fields(line))
        except NumberFormatError as error:
            raise FileError(f"line {line[0]}: {error}") from None

    def read(self, rows: list[Line]) -> Table:
        return self.read_block(Block.of(rows[part]) for part in parallel.blocks(len(rows)))

    def read_block(self, blocks: Iterable[Block], rows_in: RowFinder = Block.rows) -> Table:
        """`rows_in` is asked about any block that may hold other lines than plain rows."""
        blocks = filter(len, blocks)
        head = list(islice(blocks, _FEW_BLOCKS))
        for block in head[:1] if not self.notation.known else []:
            for _, text in islice(block.rows(), _LEARNT_ROWS):
                self.notation.learn(split(text, self.separator))
        rows = sum(map(len, head)) if len(head) < _FEW_BLOCKS else None
        parts = self._parse_all(chain(head, blocks), rows_in, rows)
        indices = [k for k in range(len(self.names)) if k not in self.unread]
        names = [self.names[k] for k in indices]
        facts = {"lines": row_numbers([part.block for part in parts]), "notation": self.notation}
        if not parts:
            return Table.of([(name, np.zeros(0)) for name in names], **facts)
        cells = split(next(parts[0].block.rows())[1], parts[0].separator)
        integral = {k for k, cell in enumerate(cells) if _INTEGER.fullmatch(cell)}
        types = {k: self._common_type(parts, k, integral=k in integral) for k in indices}
        parts = on_every_core(lambda part: part.with_types(types), parts, rows=rows)

        def column(k: int) -> Array | Texts:
            if types[k] is TEXT:
                return self._texts(parts, k)
            return concatenated([part.values(k) for part in parts])

        return Table.of(zip(names, on_every_core(column, indices, rows=rows), strict=True), **facts)

    def _parse_all(
        self, blocks: Iterator[Block], rows_in: RowFinder, rows: int | None
    ) -> list[Parsed]:
        mark = self.notation.mark or "."
        types: dict[int, Any] = {}

        def parse(block: Block) -> Parsed | None:
            with suppress(ValueError):
                part = Parsed.of(block, self.separator, mark, types)
                if part.has_only_rows(len(self.names), _UNTIDY):
                    return part
            tidy = [(row[0], DELIMITER.join(self.fields(row))) for row in rows_in(block)]
            return Parsed.of(Block.of(tidy), DELIMITER, mark, {}) if tidy else None

        if (first := next(filter(None, map(parse, blocks)), None)) is None:
            return []
        # It takes a tenth longer to infer them each time.
        types |= {
            k: first.type(k) for k in range(len(self.names)) if str(first.type(k)) == "double"
        }
        return [first, *filter(None, on_every_core(parse, blocks, rows=rows))]

    def _common_type(self, parts: list[Parsed], k: int, *, integral: bool) -> Any:
        """A column is text throughout if it is so anywhere. `integral` speaks of its first cell."""
        types = {str(part.type(k)): part.type(k) for part in parts}
        types.pop("null", None)
        if len(types) == 1 and next(iter(types)).startswith(("int", "date", "timestamp")):
            return types.popitem()[1]
        if types.keys() - {"int64"} != {"double"} or not self.notation.mark:
            return TEXT
        # Arrow takes integers that pass 63 bits for doubles.
        rounded = integral and any(part.is_huge(k) for part in parts)
        return TEXT if rounded else types["double"]

    def _texts(self, parts: list[Parsed], k: int) -> Array | Texts:
        """Numbers in a notation that Arrow does not read stay cells, until they are wanted."""
        order: dict[str, int] = {}
        pieces = []
        for part in parts:
            ranks = [order.setdefault(label, len(order)) for label in part.labels(k)]
            pieces.append(np.array(ranks, np.int32)[part.codes(k)])
        codes, labels = np.concatenate(pieces), list(order)
        if not self.notation.mostly_numbers([labels[code] for code in codes[:100]]):
            return Texts(codes, labels, declared=False)
        exact = integers(labels)
        return (np.array(labels, object) if exact is None else exact)[codes]
