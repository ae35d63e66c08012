"""Works out a text table's separator, header and first row from its first lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ..model import column_names
from ..model.errors import FileError
from ..model.number_notation import Notation, is_number, readings
from ..model.table import Hints
from .blocks import Line
from .row_parser import Layout, filled_width, split

# Spaces come before commas, which may be decimal: 1,5 200,5 is two numbers.
_SEPARATORS = ("\t", ";", "|", None, ",")
# A row may start with a colour or a spreadsheet's error, and is then no comment.
COMMENT = re.compile(
    r"\s*(#(?![0-9a-fA-F]{6}(\w\w)?\b|N/A|[A-Z/0]+[!?])|//|%|!|@\s|@TYPE|```)[#/%!\s]*"
)
# A number that is no part of a unit such as m2, s-1 or 1/s.
_AMOUNT = re.compile(r"(?<![\w^])(?<![^\W\d]-)(?!1/\D)\d")
_LETTER = re.compile(r"[^\W\d_eE]")  # but for that of an exponent
_DEFAULT_NAME = re.compile(r"(v|var|col|column|field)[ _]?\d+|", re.IGNORECASE)


@dataclass(frozen=True)
class Start:
    layout: Layout
    header: Line | None
    first_row: int  # a line number


def count_numbers(fields: Sequence[str]) -> int:
    return sum(map(is_number, fields))


def _is_word(cell: str) -> bool:
    return not readings(cell) and not _AMOUNT.match(cell)


def looks_like_row(text: str) -> bool:
    """Whether a line is mainly numbers, whatever its separator is."""
    if COMMENT.match(text):
        return False
    splits = (split(text, separator) for separator in _SEPARATORS)
    return any(count_numbers(fields) >= max(2, len(fields) / 3) for fields in splits)


def find_start(sample: Sequence[Line], hints: Hints) -> Start:
    guesses = [_Guess(sample, separator, hints) for separator in _SEPARATORS]
    return max(guesses, key=_Guess.score).start()


class _Guess:
    """The first lines as they read under one separator."""

    def __init__(self, sample: Sequence[Line], separator: str | None, hints: Hints) -> None:
        self._sample, self._separator, self._hints = sample, separator, hints
        self._fields = {n: split(text, separator) for n, text in sample if not COMMENT.match(text)}
        self._numbers = {n: count_numbers(fields) for n, fields in self._fields.items()}
        rows = [n for n, count in self._numbers.items() if count >= 2]
        # Between widths that are as common, the later: titles come first.
        widths = Counter(len(self._fields[n]) for n in reversed(rows))
        self._width = widths.most_common(1)[0][0] if rows else 0
        self._rows = [n for n in rows if len(self._fields[n]) == self._width]
        self._filled = max((filled_width(self._fields[n]) for n in self._rows), default=0)
        self._header = self._find_header()

    def score(self) -> tuple[bool, bool, int, float]:
        named = self._header is not None and self._names_position(self._header)
        fits = bool(self._rows) and self._header is not None and self._fits(self._header)
        first = self._rows[0] if self._rows else 0
        total = sum(len(fields) for n, fields in self._fields.items() if n >= first)
        numeric = sum(self._numbers[n] for n in self._rows) / max(total, 1)
        return named, fits, len(self._rows), numeric

    def _names(self, line: Line) -> list[str]:
        text = line[1]
        if comment := COMMENT.match(text):
            text = re.sub(r"(?i)^(columns?|fields)\s*[:=]?\s+(?!\d)", "", text[comment.end() :])
        if self._separator is None:
            text = re.sub(r"\s+(?=[(\[])", "", text).replace(", ", " ")  # x (m) is one name
        names = split(text, self._separator)
        if self._lacks_row_name(text, names):
            return ["index", *names]
        return split(text, None) if comment and len(names) == 1 else names

    def _lacks_row_name(self, text: str, names: list[str]) -> bool:
        """R's write.table quotes its header and each row's name, and gives that column no head."""
        return (
            text.startswith('"')
            and len(names) == self._width - 1
            and all(row.startswith('"') for n, row in self._sample if n in self._rows)
        )

    def _fits(self, line: Line) -> bool:
        names = self._names(line)
        return len(names) >= self._filled and filled_width(names) <= self._width

    def _names_wanted(self, line: Line) -> bool:
        wanted = {column_names.key(word) for word in self._hints.columns if not word.isdecimal()}
        return bool(wanted) and wanted <= set(map(column_names.key, self._names(line)))

    def _replaces(self, header: Line, line: Line) -> bool:
        """TrackMate names its columns three times over, and the first names are the full ones."""
        if not (self._fits(header) and self._fits(line)):
            return not self._fits(header)
        if self._names_wanted(header) != self._names_wanted(line):
            return self._names_wanted(line)
        with suppress(FileError):
            same = column_names.position(self._names(header)) == column_names.position(
                self._names(line)
            )
            return not (same and header[0] in self._fields and line[0] - header[0] < 3)
        return True

    def _names_position(self, line: Line) -> bool:
        if not _LETTER.search(line[1]):
            return False
        names = self._names(line)
        if self._names_wanted(line):
            return True
        try:
            return bool(column_names.position(names))
        except FileError:
            return True  # twice, which is reported once the table is read

    def _find_header(self) -> Line | None:
        """The last line that names positions above the rows, else the first of their width."""
        header = None
        for line in self._sample:
            if self._names_position(line):
                if header is None or self._replaces(header, line):
                    header = line
            elif header and line[0] in self._rows:
                break
        rows_above = [n for n in self._rows if header and n < header[0]]
        if header and not any(self._numbers[n] == self._filled for n in rows_above):
            return header
        above = [line for line in self._sample if self._rows and line[0] < self._rows[0]]
        for line in reversed(above):
            names = self._names(line)
            words = not count_numbers(names) and 2 * sum(map(_is_word, names)) > self._filled
            if words and line[0] in self._fields and self._fits(line):
                return line
        return self._numbered_header()

    def _numbered_header(self) -> Line | None:
        """pandas heads unnamed columns 0,1,2, which a row of fractions would not be written as."""
        if self._separator is None or len(self._rows) < 2 or self._rows[0] != self._sample[0][0]:
            return None
        first, second = (self._fields[n] for n in self._rows[:2])
        index = first[0] == ""
        counts = first[index:] == [str(k) for k in range(len(first) - index)]
        return self._sample[0] if counts and all("." in cell for cell in second[index:]) else None

    def start(self) -> Start:
        header = self._header
        if header and self._rows and not self._fits(header):
            if header[0] in self._fields:
                raise self._header_mismatch(header)
            self._check_order(header)
            header = None
        if header is None and not self._rows:
            raise self._no_rows()
        names = self._names(header) if header else []
        width = max(self._filled, filled_width(names))
        names = (names + [""] * width)[:width]
        if count_numbers(names) >= 2 or all(map(_DEFAULT_NAME.fullmatch, names)):
            index = bool(header) and names[0] == "" and any(names)
            names = ["index"] * index + [""] * (width - index)
        notation = Notation(self._hints.decimal, points_may_group=self._separator == ";")
        return Start(Layout(names, notation, self._separator), header, self._first_row(header))

    def _first_row(self, header: Line | None) -> int:
        """Anything that may be a faulty row counts as one, so that it is reported, not skipped."""
        for n, fields in self._fields.items():
            if header:
                if n > header[0] and any(_AMOUNT.search(field) for field in fields):
                    return n
            elif n in self._rows or self._may_be_row(n):
                return n
        assert header is not None
        raise FileError(f"there are no rows below the header on line {header[0]}")

    def _may_be_row(self, n: int) -> bool:
        fields = self._fields[n]
        if self._numbers[n] >= 2 and is_number(fields[0]):
            return True
        model = self._fields[self._rows[0]]
        pairs = [cell for cell, other in zip(fields, model, strict=False) if is_number(other)]
        return len(fields) == self._width and all(
            readings(cell) or re.search(r"\d", cell) for cell in pairs
        )

    def _check_order(self, comment: Line) -> None:
        """A comment that does not fit the rows is prose, unless it disputes their order."""
        names = self._names(comment)
        if all(" " not in name for name in names) and len(names) < self._filled:
            found = column_names.position(names)
            if found != list(range(len(found))) and not self._hints.columns:
                raise self._header_mismatch(comment)

    def _header_mismatch(self, header: Line) -> FileError:
        row = next((n for n in self._rows if n > header[0]), self._rows[0])
        count = filled_width(self._names(header))
        advice = ""
        if self._separator == "," and self._filled > count:
            advice = "; if commas are decimal marks too, save the file with semicolons or tabs"
        return FileError(
            f"line {row} has {self._width} fields, but the header on line {header[0]} "
            f"names {count}{advice}"
        )

    def _no_rows(self) -> FileError:
        if not self._fields:
            return FileError("there are no rows in it")
        number, text = [line for line in self._sample if line[0] in self._fields][:2][-1]
        return FileError(f"line {number}: wanted a row of two or more numbers, got {text[:60]!r}")
