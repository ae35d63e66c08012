"""Columns that may hold text: `text`, and those of `data`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._protocol.codec import Args, Array
from .validators import numeric

Column = Array | list[str] | Args  # The last is `{codes, names}`.

_LONGEST_LIST = 1 << 20


def length(column: Column) -> int:
    return len(column["codes"] if isinstance(column, dict) else column)


def _is_missing(item: Any) -> bool:
    """None, NaN, or the NA of pandas."""
    return item is None or type(item).__name__ == "NAType" or item != item


def _text(item: Any) -> str:
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    return "" if _is_missing(item) else str(item)


def texts(value: Any, key: str) -> list[str]:
    """One text a row. A number gives its digits, and a missing value no text."""
    if not np.iterable(value) or getattr(value, "ndim", 1) != 1 or isinstance(value, Mapping):
        raise TypeError(f"{key}: want one text, or a list of them, but got {value!r:.60}")
    items = value.tolist() if hasattr(value, "tolist") else value
    return [item if type(item) is str else _text(item) for item in items]


def _compact(items: list[str]) -> Column:
    """A message holds only so many values, so a very long list goes as codes."""
    if len(items) <= _LONGEST_LIST:
        return items
    codes = {name: code for code, name in enumerate(sorted(set(items)))}
    return {"codes": np.fromiter(map(codes.get, items), np.int32, len(items)), "names": [*codes]}


def _coded(codes: Any, names: Any, key: str) -> Args:
    """Codes of -1, which is how pandas marks a missing value, get the empty name."""
    codes, names = numeric(codes, f"{key}.codes"), texts(names, f"{key}.names")
    if codes.ndim != 1 or (codes.size and codes.dtype.kind not in "iu"):
        raise ValueError(
            f"{key}.codes: want one integer a row, but got {codes.dtype} {codes.shape}"
        )
    if not codes.size:
        return {"codes": codes.astype(np.int32), "names": names}
    low, high = codes.min(), codes.max()
    if low < -1 or high >= len(names):
        raise ValueError(
            f"{key}.codes: {low if low < -1 else high} is not among {len(names)} names"
        )
    if low < 0:
        names = names if "" in names else [*names, ""]
        codes = np.where(codes < 0, np.int32(names.index("")), codes)
    return {"codes": codes, "names": names}


def _column(value: Any, key: str, count: Callable[[], int]) -> Column:
    if isinstance(value, Mapping):
        if value.keys() != {"codes", "names"}:
            raise TypeError(f"{key}: a dict has 'codes' and 'names', not {list(value)}")
        return _coded(value["codes"], value["names"], key)
    if getattr(getattr(value, "dtype", None), "name", "") == "category":
        categorical = getattr(value, "cat", value)
        return _coded(categorical.codes, categorical.categories, key)
    if isinstance(value, str):
        return {"codes": np.zeros(count(), np.uint8), "names": [value]}
    if isinstance(value, list | tuple) and value and isinstance(value[0], str | bytes):
        return _compact(texts(value, key))
    array = _exact(value, key)
    if array.dtype.kind in "OSTU":
        return _compact(texts(array, key))
    if array.shape[1:] not in ((), (1,)):
        raise ValueError(f"{key}: want one value a row, but got shape {array.shape}")
    return array.reshape(-1) if array.ndim else np.broadcast_to(array, count())


def _exact(value: Any, key: str) -> Array:
    """An array of text, or of numbers in which integers stay integers."""
    if isinstance(value, np.ma.MaskedArray):
        return numeric(value if np.ma.is_masked(value) else value.data, key)
    try:
        array = np.asarray(value)
    except ValueError:
        return numeric(value, key)
    if array.dtype.kind == "O" and array.ndim == 1:
        if any(isinstance(item, str | bytes) for item in array):
            return array
        value = [np.nan if _is_missing(item) else item for item in array]
        array = np.array(value)
    if array.dtype.kind == "f" and isinstance(value, list | tuple) and _unsigned(value):
        return np.array(value, np.uint64)  # NumPy makes floats of a list that passes 2**63.
    if array.dtype.kind == "b":
        return array.view(np.uint8)
    return array if array.dtype.kind in "STU" else numeric(array, key)


def _unsigned(items: Any) -> bool:
    return bool(items) and all(type(item) is int and 0 <= item < 1 << 64 for item in items)


def columns(data: Any, count: Callable[[], int]) -> Args:
    """The `data` map, from a dict, a data frame or a record array. None removes a column."""
    if isinstance(data, np.ndarray) and data.dtype.names:
        data = {name: data[name] for name in data.dtype.names}
    if not hasattr(data, "items"):
        raise TypeError(f"data: want a dict of columns or a data frame, but got {data!r:.60}")
    return {
        str(name): None if value is None else _column(value, f"data.{name}", count)
        for name, value in data.items()
    }
