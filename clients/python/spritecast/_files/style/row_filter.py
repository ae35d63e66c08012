"""`--where`: tests of columns, joined by `and` and `or`. Nothing is evaluated as code."""

from __future__ import annotations

import operator
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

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
        if all(_is_number(left) != _is_number(right) for left, _, right in pairs):
            return [
                _Test(left, sign, (right,))
                if _is_number(right)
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
    if wrong := next((value for value in test.values if not _is_number(value)), None):
        raise FileError(f"--where: {test.column} holds numbers, and {wrong!r} is none")
    values = object_data.numbers(table, found[0]) if len(found) == 1 else None
    values = table.lengths(found) if values is None else values
    # Python's own numbers take the column's precision, and integers stay exact.
    exact = values.dtype.kind in "iu"
    wanted: list[Any] = [int(v) if exact and v.isdecimal() else float(v) for v in test.values]
    if test.sign in _COMPARISONS:
        return np.asarray(_COMPARISONS[test.sign](values, wanted[0]))
    among = np.logical_or.reduce([values == value for value in wanted])
    return np.asarray(among == (test.sign == "in"))


def _passes_as_text(table: Table, index: int, test: _Test) -> Array:
    if test.sign in _COMPARISONS:
        raise FileError(f"--where: {test.column} holds text, so use ==, != or in")
    codes, texts = table.coded(index)
    for value in sorted(set(test.values) - set(texts)):
        log.warning("--where: no %s is %r; it has %s", test.column, value, ", ".join(texts[:12]))
    return np.array([(text in test.values) == (test.sign == "in") for text in texts])[codes]
