"""A table's columns as the `data` of an object."""

from __future__ import annotations

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from .errors import FileError
from .number_notation import integers
from .table import NUMBER_KINDS, Array, Table

_LONG_INTEGER = re.compile(r"\s*[-+]?\d{16,20}\s*")
MOST_NAME_BYTES, _MOST_TEXT_BYTES = 200, 4096


def shortened(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def titles(table: Table) -> list[str]:
    """A name for each column, no two alike."""
    names = [shortened(table.title(index), MOST_NAME_BYTES) for index in range(len(table.names))]
    return [name if names.index(name) == k else f"{name} ({k + 1})" for k, name in enumerate(names)]


def numbers(table: Table, index: int) -> Array | None:
    """A column's numbers or times, with integers exact. None if it is text, or partly so."""
    column = table.columns[index]
    if not table.is_numeric(index):
        return None
    if column.dtype.kind in NUMBER_KINDS:
        return column
    is_long = any(_LONG_INTEGER.fullmatch(str(cell)) for cell in column[:100])
    if is_long and (exact := integers(column)) is not None:
        return exact
    with suppress(FileError):
        return table.numbers(index)
    return None


def coded(codes: Array, texts: list[str]) -> dict[str, Any]:
    return {"codes": codes, "names": [shortened(text, _MOST_TEXT_BYTES) for text in texts]}


def columns(table: Table, leaving: Collection[int]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for index, name in enumerate(titles(table)):
        if index not in leaving:
            values = numbers(table, index)
            found[name] = coded(*table.coded(index)) if values is None else values
    return found
