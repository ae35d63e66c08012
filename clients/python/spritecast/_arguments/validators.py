"""Checks of single arguments. Each returns the value in the form that the protocol takes."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .._errors import suggestion
from .._protocol.codec import Args, Array
from . import arrays
from .column_types import Unusable, as_numbers

Check = Callable[[Any, str], Any]

_AS_THEY_ARE = frozenset(map(np.dtype, "fdbhilqBHILQ"))
_SCALARS = (int, np.floating, np.integer)

_ARRAY_HINTS = {
    "id": "; it comes first: create('a', xyz)",
    "key": "; name a column of data: data={'id': ids}, key='id'",
    "color_by": "; name a column of data, or use value=",
}


def identifier(value: Any, key: str = "id") -> str:
    """An id, from text, an integer or a handle."""
    if type(value) is str and 0 < len(value) < 64:
        return value
    name = getattr(value, "id", value)
    if isinstance(name, int | np.integer) and not isinstance(name, bool) and name >= 0:
        return str(name)
    if isinstance(name, np.ndarray | list):
        hint = _ARRAY_HINTS.get(key.rpartition(".")[2], "")
        raise TypeError(f"{key}: want a name, but got an array{hint}")
    if not isinstance(name, str):
        raise TypeError(f"{key}: want a handle, text or an integer from 0, but got {value!r:.60}")
    if not 1 <= len(name.encode()) <= 255:
        raise ValueError(f"{key}: want 1 to 255 bytes, but got {len(name.encode())}")
    return name


def numeric(value: Any, key: str) -> Array:
    """An array of a type that the protocol has. It is `value` itself if that is one."""
    if type(value) is np.ndarray and value.dtype in _AS_THEY_ARE:
        return value
    if value is None:
        raise TypeError(f"{key}: want real numbers, but got None")
    try:
        array = as_numbers(arrays.to_numpy(value))
        kind = array.dtype.kind
        if kind in "iu" or (kind == "f" and array.itemsize in (4, 8)):
            return array
        if kind in "bf":
            return array.astype(np.float32 if array.itemsize < 4 else np.float64)
    except Unusable as cause:
        raise TypeError(f"{key}: want real numbers, but got {cause}") from None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{key}: want numbers in rows of one length ({error})") from None
    raise TypeError(f"{key}: want real numbers, but got {value!r:.60}")


def number(value: Any, key: str) -> float:
    if type(value) is not float and not isinstance(value, _SCALARS):
        array = numeric(value, key)
        if array.ndim:
            raise ValueError(f"{key}: want one number, but got shape {array.shape}")
        value = float(array)
    if not math.isfinite(value):
        raise ValueError(f"{key}: want a finite number, but got {value}")
    return float(value)


def integer(value: Any, key: str) -> int:
    whole = number(value, key)
    if not whole.is_integer():
        raise ValueError(f"{key}: want a whole number, but got {value}")
    return int(whole)


def integers(value: Any, key: str) -> list[int]:
    return [integer(item, key) for item in numeric(value, key).reshape(-1).tolist()]


def flag(value: Any, key: str) -> bool:
    if not isinstance(value, (int, np.bool_, np.integer)):
        raise TypeError(f"{key}: want True or False, but got {value!r:.60}")
    return bool(value)


def text(value: Any, key: str) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{key}: want text, but got {value!r:.60}")
    return str(value)


def _is_finite(items: Any) -> bool:
    """Whether these are Python's own finite numbers, which need no conversion."""
    for item in items:  # A generator would take twice as long.
        if type(item) not in (float, int) or not -1e308 < item < 1e308:
            return False
    return True


def vector(*lengths: int) -> Check:
    def check(value: Any, key: str) -> list[float]:
        items = value.tolist() if type(value) is np.ndarray and value.size <= 4 else value
        if type(items) in (tuple, list) and len(items) in lengths and _is_finite(items):
            return list(map(float, items))
        array = numeric(value, key)
        if array.ndim != 1 or len(array) not in lengths:
            wanted = " or ".join(map(str, lengths))
            raise ValueError(f"{key}: want {wanted} numbers, but got shape {array.shape}")
        return [number(item, key) for item in array.astype(float).tolist()]

    return check


_point = vector(3, 2)


def point(value: Any, key: str) -> list[float]:
    """Three numbers, or two for z = 0."""
    numbers: list[float] = _point(value, key)
    return numbers if len(numbers) == 3 else [*numbers, 0.0]


def box(value: Any, key: str) -> list[list[float]]:
    """Corners in 2D stay so, as a query's box then has no bounds in z."""
    corners = numeric(value, key)
    if corners.ndim != 2 or len(corners) != 2:
        raise ValueError(f"{key}: want (min, max) corners, but got shape {corners.shape}")
    return [_point(corner, key) for corner in corners]


def choice(*names: str) -> Check:
    def check(value: Any, key: str) -> str:
        if text(value, key) not in names:
            raise ValueError(f"{key}: {value!r} is not known{suggestion(value, names)}")
        return str(value)

    return check


def checked(values: Mapping[str, Any], checks: Mapping[str, Check], where: str) -> Args:
    """Each of `values` through its check. None, which restores a default, passes."""
    if type(values) is not dict and not isinstance(values, Mapping):
        raise TypeError(f"{where}: want a dict, but got {values!r:.60}")
    result = {}
    for key, value in values.items():
        if key not in checks:
            raise TypeError(f"{where}: unknown keyword {key!r}{suggestion(key, checks)}")
        result[key] = None if value is None else checks[key](value, key)
    return result


def mapping(**checks: Check) -> Check:
    def check(value: Any, key: str) -> Args:
        if type(value) is not dict and not isinstance(value, Mapping):
            raise TypeError(f"{key}: want a dict of {', '.join(checks)}, but got {value!r:.60}")
        return checked(value, checks, key)

    return check


def given(**values: Any) -> Args:
    """The keywords that are not None."""
    return {key: value for key, value in values.items() if value is not None}


def row_numbers(index: Any, count: Callable[[], int]) -> Array:
    """Row numbers from 0, from a list of them (negative ones count from the end) or a mask."""
    array = index if type(index) is np.ndarray else arrays.to_numpy(index)
    if isinstance(array, np.ma.MaskedArray):  # What is missing chooses no row.
        array = array.filled(False) if array.dtype == bool else array.compressed()
    if array.dtype == bool:
        if array.shape != (count(),):
            raise IndexError(f"a mask of shape {array.shape} does not fit {count()} sprites")
        return np.flatnonzero(array)
    if isinstance(index, tuple) or array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(
            "rows are chosen by an integer, a slice, a list of integers or a mask, or with by_key"
        )
    array = array.astype(np.int64)
    if array.size and array.min() < 0:
        if array.min() < -count():
            raise IndexError(f"row {array.min()} is not among {count()} sprites")
        array[array < 0] += count()
    return array
