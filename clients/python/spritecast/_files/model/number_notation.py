"""Parses numbers in the notations of other programming languages and locales."""

from __future__ import annotations

import contextlib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

MARKS = {"point": ".", "comma": ","}

_MISSING = re.compile(
    r"|-+|\.|\?|n/?a|<na>|null|none|nil|missing|#[a-z/0]+[!?]?"  # the last: spreadsheet errors
    r"|[-+]?(nan[qs]?(\(\w*\))?|1\.#(ind|[qs]nan)0*)"
)
_INFINITE = re.compile(r"([-+]?)(inf|infinity|∞|1\.#inf0*)")
_WRAPPED = re.compile(r"np\.(?:float|u?int)\d+\((.*)\)")
_HEX = re.compile(r"[-+]?0x[0-9a-f]+(\.[0-9a-f]*)?(p[-+]?\d{1,3})?")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?)(?P<digits>[.,]?\d[\d.,' _]*?)"
    r"(?:(?:[edq]|\*\^| ?[x\xd7*·] ?10\^)(?P<power>[-+]?\d+)"
    r"|(?P<wide>[-+]\d{3}))?"  # Fortran drops the letter before a three-digit exponent
    r"f?(?P<minus>-?)"
)
_SIGNS = str.maketrans("\u2212\u2013\u2010\u2019\u066b\u066c", "---'._")


def _digits_pattern(mark: str, other: str) -> re.Pattern[str]:
    # Groups of two are the Indian way: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}' _]\d{{3}})+|[1-9]\d?(?:{other}\d\d)+{other}\d{{3}}"
    return re.compile(rf"(?:{grouped}|\d*)(?:[{mark}]\d*)?(?<!,)")


_DIGITS = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", r"\.")}


class NumberFormatError(ValueError):
    def __init__(self, row: int, message: str) -> None:
        super().__init__(message)
        self.row = row


def readings(cell: str) -> dict[str, float]:
    """A cell's value under each decimal mark that it can have. A missing value is NaN."""
    text = cell
    if not text.isascii():
        text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", lambda match: "^" + match[0], text)
        text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    text = text.strip().lower()
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[1]
    if _MISSING.fullmatch(text):
        return dict.fromkeys(".,", math.nan)
    if infinite := _INFINITE.fullmatch(text):
        return dict.fromkeys(".,", float(infinite[1] + "inf"))
    if _HEX.fullmatch(text) and len(text) < 24:
        return dict.fromkeys(".,", float.fromhex(text))
    number = _NUMBER.fullmatch(text)
    if not number or (number["sign"] and number["minus"]):
        return {}
    digits = number["digits"]
    if number["wide"] and "." not in digits:
        return {}
    sign = number["sign"] or number["minus"]
    power = number["power"] or number["wide"] or "0"
    return {
        mark: float(sign + re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".") + "e" + power)
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(digits)
    }


def is_number(cell: str) -> bool:
    """Whether a cell holds a value, rather than text or a mark for a missing one."""
    return any(not math.isnan(value) for value in readings(cell).values())


def integers(cells: Iterable[str]) -> NDArray[np.integer[Any]] | None:
    """The cells exactly, if one type of 64 bits holds them all. Missing ones are masked."""
    values, missing = [], []
    for cell in cells:
        try:
            values.append(int(cell))
        except (ValueError, OverflowError):
            if not _MISSING.fullmatch(str(cell).strip().lower()):
                return None
            missing.append(len(values))
            values.append(0)
    # NumPy 1 would wrap a negative number into an unsigned type.
    low, high = min(values), max(values)
    if not (-(2**63) <= low <= high < 2**63 or 0 <= low <= high < 2**64):
        return None
    exact = np.array(values, np.int64 if high < 2**63 else np.uint64)
    return np.ma.array(exact, mask=np.isin(np.arange(len(exact)), missing)) if missing else exact


def _certain_marks(cells: Iterable[dict[str, float]]) -> set[str]:
    return {next(iter(values)) for values in cells if len(values) == 1}


class Notation:
    """The decimal mark of one file: given, or learnt from cells that can be read only one way."""

    def __init__(self, mark: str | None = None, *, points_may_group: bool = False) -> None:
        self._given = mark
        self._seen: set[str] = set()
        self._points_may_group = points_may_group

    def learn(self, cells: Iterable[str]) -> None:
        self._seen |= _certain_marks(map(readings, cells))

    @property
    def known(self) -> bool:
        return bool(self._given or self._seen)

    @property
    def mark(self) -> str | None:
        """The one that numbers can be read with, or None if each column must be looked at."""
        if self._given or len(self._seen) == 1:
            return self._given or next(iter(self._seen))
        return None if self._seen or self._points_may_group else "."

    @staticmethod
    def mostly_numbers(cells: Sequence[str]) -> bool:
        return sum(map(is_number, cells)) > sum(not readings(cell) for cell in cells)

    def read(self, cells: Sequence[str]) -> NDArray[np.float64]:
        quick = self._read_quickly(cells)
        if quick is not None:
            return quick
        found = [readings(cell) for cell in cells]
        own = _certain_marks(found)
        self._seen |= own
        marks = {self._given} if self._given else own or self._seen
        if len(marks) == 1:
            (mark,) = marks
        elif own:
            mark = next(next(iter(values)) for values in found if len(values) == 1)
        else:
            self._refuse_ambiguous(cells, found, mixed=bool(marks))
            mark = "."
        for row, values in enumerate(found):
            if mark not in values:
                cause = f"has another decimal mark than {mark!r}" if values else "is not a number"
                raise NumberFormatError(row, f"{cells[row][:60]!r} {cause}")
        return np.array([values[mark] for values in found], dtype=np.float64)

    def _read_quickly(self, cells: Sequence[str]) -> NDArray[np.float64] | None:
        mark = self.mark
        if not mark or any("_" in cell or (mark == "," and "." in cell) for cell in cells):
            return None
        with contextlib.suppress(ValueError):
            return np.array([float(cell.replace(mark, ".")) for cell in cells])
        return None

    def _refuse_ambiguous(
        self, cells: Sequence[str], found: Sequence[dict[str, float]], *, mixed: bool
    ) -> None:
        """With nothing to go by, 1.234 is a fraction, unless it stands among whole numbers in a
        file that looks continental; 1,234 is never guessed."""
        among_whole = any(cell.lstrip("+-").isdigit() for cell in cells)
        points_are_ambiguous = mixed or (self._points_may_group and among_whole)
        for row, values in enumerate(found):
            differ = len(values) == 2 and abs(values["."] - values[","]) > 0
            if differ and (points_are_ambiguous or "," in cells[row]):
                raise NumberFormatError(
                    row,
                    f"{cells[row]!r} may be {values['.']:g} or {values[',']:g}; "
                    "say which with --decimal point or --decimal comma",
                )
