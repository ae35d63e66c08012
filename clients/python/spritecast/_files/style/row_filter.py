"""`--where`: tests of columns, joined by `and` and `or`. Nothing is evaluated as code."""

from __future__ import annotations

import operator
import re
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from ..._arguments.column_types import as_numbers
from ..model import column_names, object_data
from ..model.errors import FileError, log
from ..model.table import Array, Table

_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MIRRORED = str.maketrans("<>", "><")
_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>"[^"]*"|'[^']*')"""
    r"|(?P<sign>[<>=!]=|[<>=,]|&&?|\|\|?|(?:not\s+in|in|and|or)(?![^\s(\['\"]))"
    r"""|(?P<word>[^\s<>=!,&|"']+))""",
    re.IGNORECASE,
)
_SIGNS = {"=": "==", "&": "and", "&&": "and", "|": "or", "||": "or"}
_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ][\d:.]+Z?)?")
_TRUTHS = ("false", "true")
_ADVICE = "as in: type == 2 and 0 < z <= 5, or: species in (O, H)"


@dataclass(frozen=True)
class _Test:
    column: str
    sign: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class RowFilter:
    """A row is kept if it passes every test of any one group."""

    groups: tuple[tuple[_Test, ...], ...]

    def fits(self, table: Table) -> bool:
        """Whether the table has all the columns that it names."""
        names = {test.column for group in self.groups for test in group}
        return all(column_names.has_quantity(table.names, name) for name in names)

    def factors(self) -> list[RowFilter]:
        """Filters that together keep the same rows, as each may name another table's columns."""
        if len(self.groups) > 1:
            return [self]
        return [RowFilter(((test,),)) for test in self.groups[0]]

    def keeps(self, table: Table) -> Array:
        kept = np.zeros(len(table), bool)
        for group in self.groups:
            kept |= np.logical_and.reduce([_passes(table, test) for test in group])
        return kept


def parse(text: str) -> RowFilter:
    groups: list[list[_Test]] = [[]]
    operands, signs = [""], list[str]()
    at, text = 0, text.strip()
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            raise ValueError(f"cannot read {text[at:].strip()!r}; write it {_ADVICE}")
        at = token.end()
        sign = " ".join((token["sign"] or "").lower().split())
        sign = _SIGNS.get(sign, sign)
        if sign in ("and", "or"):
            groups[-1] += _tests(operands, signs)
            groups += [[]] if sign == "or" else []
            operands, signs = [""], []
        elif sign:
            operands.append("")
            signs.append(sign)
        else:
            operands[-1] = f"{operands[-1]} {token['word'] or token['quoted']}".strip()
    groups[-1] += _tests(operands, signs)
    return RowFilter(tuple(map(tuple, groups)))


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text))


def seconds_of(text: str) -> float | None:
    """Since 1970, for an ISO 8601 date or time in UTC."""
    if _TIME.fullmatch(text):
        with suppress(ValueError):
            return float(as_numbers(np.array([text.removesuffix("Z")], "datetime64[us]"))[0])
    return None


def _is_value(text: str) -> bool:
    return _is_number(text) or seconds_of(text) is not None


def _tests(operands: list[str], signs: list[str]) -> list[_Test]:
    written = " ".join(part for pair in zip(operands, [*signs, ""], strict=True) for part in pair)
    listed = signs[:1] in (["in"], ["not in"], ["=="], ["!="]) and set(signs[1:]) <= {","}
    if listed and (operands[1][:1], operands[-1][-1:]) in (("(", ")"), ("[", "]")):
        operands[1] = operands[1][1:].strip()
        operands[-1] = operands[-1][:-1].strip()
    # Brackets do not group tests, and must not pass for part of a name or a value.
    sound = all(o and (o[0] in "\"'" or o.count("(") == o.count(")")) for o in operands)
    words = [o[1:-1] if o.startswith(("'", '"')) else o for o in operands]
    if sound and listed:
        return [_Test(words[0], "in" if signs[0] in ("in", "==") else "not in", tuple(words[1:]))]
    if sound and signs and set(signs) <= set(_COMPARISONS):
        pairs = list(zip(words, signs, words[1:], strict=False))
        if all(_is_value(left) != _is_value(right) for left, _, right in pairs):
            return [
                _Test(left, sign, (right,))
                if _is_value(right)
                else _Test(right, sign.translate(_MIRRORED), (left,))
                for left, sign, right in pairs
            ]
    raise ValueError(f"{written.strip()!r} does not compare a column with a value, {_ADVICE}")


def _passes(table: Table, test: _Test) -> Array:
    axis = "xyz".find(test.column) if len(test.column) == 1 else -1
    position = column_names.position(table.names)
    if column_names.find(table.names, test.column) is None and 0 <= axis < len(position):
        found = [position[axis]]
    else:
        found = column_names.quantity(table.names, test.column, "--where")
    if len(found) == 1 and not table.is_numeric(found[0]):
        return _passes_as_text(table, found[0], test)
    values = object_data.numbers(table, found[0]) if len(found) == 1 else None
    values = table.lengths(found) if values is None else values
    wanted = [_as_value(text, values.dtype.kind, test.column) for text in test.values]
    known = ~np.ma.getmask(values)  # What is missing compares as NaN does.
    values = as_numbers(values) if values.dtype.kind == "M" else np.asarray(values)
    if test.sign in _COMPARISONS:
        return np.asarray(_COMPARISONS[test.sign](values, wanted[0]) & known)
    among = np.logical_or.reduce([values == value for value in wanted]) & known
    return np.asarray(among == (test.sign == "in"))


def _as_value(text: str, kind: str, column: str) -> float:
    """For a dtype's kind. Python's own numbers take its precision, and integers stay exact."""
    if kind == "M" and (seconds := seconds_of(text)) is not None:
        return seconds
    if kind in "biu" and text.lower() in _TRUTHS:
        return _TRUTHS.index(text.lower())
    if not _is_number(text):
        held = "times, such as 2024-03-01T12:00" if kind == "M" else "numbers"
        raise FileError(f"--where: {column} holds {held}, and {text!r} is none")
    return int(text) if kind in "iu" and text.lstrip("+-").isdecimal() else float(text)


def _passes_as_text(table: Table, index: int, test: _Test) -> Array:
    if test.sign in _COMPARISONS:
        raise FileError(f"--where: {test.column} holds text, so use ==, != or in")
    codes, texts = table.coded(index)
    # pandas writes True, and Polars true.
    texts, values = (
        [text.lower() if text.lower() in _TRUTHS else text for text in own]
        for own in (texts, test.values)
    )
    for value in sorted(set(values) - set(texts)):
        log.warning("--where: no %s is %r; it has %s", test.column, value, ", ".join(texts[:12]))
    return np.array([(text in values) == (test.sign == "in") for text in texts])[codes]
