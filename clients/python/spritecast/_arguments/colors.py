"""Colours and colormaps, in the forms that Python users write them."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

import numpy as np
import webcolors

from .._errors import log, suggestion
from .._extras import require
from .._protocol.codec import Args, Array
from .._protocol.key_table import STYLE
from .arrays import to_numpy

_HEX = re.compile(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})")
_LEVEL_4 = {"transparent": "#00000000", "rebeccapurple": "#663399"}  # webcolors ends at CSS 3.
_EXTREMES = "bad", "under", "over"
_MISSING = "#808080"  # as the server draws NaN
_CHECKED_SIZE = 1 << 16  # The server checks larger float columns, as it has to read them anyway.


@lru_cache(maxsize=1024)
def _parse(text: str, key: str) -> tuple[int, ...]:
    name = text.strip().lower()
    try:
        digits = (
            name if _HEX.fullmatch(name) else _LEVEL_4.get(name) or webcolors.name_to_hex(name)
        )[1:]
    except ValueError:
        hint = suggestion(name, [*webcolors.names(), *_LEVEL_4])
        raise ValueError(f"{key}: {text!r} is not a CSS colour name or #rrggbb{hint}") from None
    if len(digits) <= 4:
        digits = "".join(digit * 2 for digit in digits)
    return tuple(bytes.fromhex(digits.ljust(8, "f")))


def colors(value: Any, key: str = "color") -> Array:
    """One colour or a column of them: `uint8` from 0 to 255, or floats from 0 to 1."""
    if isinstance(value, str):
        return np.array(_parse(value, key), np.uint8)
    try:
        array = (
            value if type(value) is np.ndarray and value.dtype.kind in "iuf" else to_numpy(value)
        )
    except (TypeError, ValueError):  # Rows of three and of four numbers may be mixed with names.
        if not np.iterable(value):
            raise TypeError(f"{key}: want a colour, but got {value!r:.60}") from None
        return _mixed(value, key)
    if array.dtype.kind in "OSTU":
        if array.ndim != 1:
            raise TypeError(f"{key}: want a colour, but got {value!r:.60}")
        is_plain = isinstance(value, list | tuple | np.ndarray) and not np.ma.is_masked(value)
        return _mixed(value if is_plain else array.tolist(), key)
    if array.dtype == bool and not array.ndim:
        raise TypeError(f"{key}: want a colour, but got {value}")
    if array.shape == (0,):
        array = array.reshape(0, 3)
    if array.ndim not in (1, 2) or array.shape[-1] not in (3, 4) or array.dtype.kind not in "biuf":
        raise ValueError(
            f"{key}: want a name, 3 or 4 numbers, or a row of those a sprite, but got shape "
            f"{array.shape}; to colour by one number a sprite, pass it as value="
        )
    if type(value) is np.ndarray or array.ndim == 1:
        return _in_range(array, key)
    return _grey_where_missing(array, key)


def _grey_where_missing(array: Array, key: str) -> Array:
    missing = np.isnan(array) if array.dtype.kind == "f" else np.ma.getmask(array)
    found = _in_range(np.ma.filled(array, 0), key)
    if not missing.any():
        return found
    grey: Array = np.array(_parse(_MISSING, key)[: array.shape[1]], np.uint8)
    grey = grey if found.dtype == np.uint8 else grey / np.float32(255)
    return np.where(np.any(missing, axis=1, keepdims=True), grey, found)


def _mixed(items: Any, key: str) -> Array:
    if all(isinstance(item, str) for item in items):
        return np.array([_parse(item or _MISSING, key) for item in items], np.uint8)
    return np.array([color(_MISSING if item is None else item, key) for item in items], np.float32)


def _in_range(array: Array, key: str) -> Array:
    is_float = array.dtype.kind == "f"
    if array.dtype == np.uint8:
        return array
    if array.size and not (is_float and array.size > _CHECKED_SIZE):
        low, high = np.fmin.reduce(array, None), np.fmax.reduce(array, None)
        if low < -0.01 or high > (1.01 if is_float else 255):
            raise ValueError(
                f"{key}: floats run from 0 to 1 and integers from 0 to 255, "
                f"but got {low if low < 0 else high}"
            )
        if not is_float and high > 1:
            return array.astype(np.uint8)
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float32)


def integers_of(given: Any, column: Array | None) -> str:
    """How a column of colours was `given`: as "bytes", as "wider" integers to 255, or neither."""
    if column is None or column.dtype != np.uint8:
        return ""
    if type(given) is np.ndarray and given.dtype == np.uint8:
        return "bytes"
    kind = to_numpy(given[:1] if isinstance(given, list | tuple) else given).dtype
    return "" if kind.kind not in "iu" else "bytes" if kind == np.uint8 else "wider"


def colors_among(value: Any, integers: str) -> Any:
    """Some rows' colours, in a column of such `integers`. Alone, 0 and 1 would be fractions."""
    if type(value) in (list, tuple) and value and type(value[0]) in (str, float):
        return value
    try:
        array = to_numpy(value)
    except (TypeError, ValueError):
        return value
    if array.dtype.kind not in "iu" or array.dtype == np.uint8 or not array.size:
        return value
    if array.max() != 1 or array.min() < 0:
        return value
    if integers == "wider":
        return array.astype(np.uint8)
    _warn_of_fractions()
    return value


@cache
def _warn_of_fractions() -> None:
    log.warning(
        "spritecast: color: the integers 0 and 1 are taken as fractions, though the object's "
        "colours are bytes; pass floats or uint8 to say which"
    )


def color(value: Any, key: str = "color") -> list[float]:
    """One colour, as four numbers from 0 to 1."""
    array = colors(value, key)
    if array.ndim != 1:
        raise ValueError(f"{key}: want one colour, but got {len(array)}")
    numbers: list[float] = (array / 255 if array.dtype == np.uint8 else array).tolist()
    return [*numbers, 1.0][:4]


def colormap(value: Any, key: str = "colormap") -> str | list[list[float]] | Args:
    """The name of one of the server's colormaps, a list of colours, or that with its extremes."""
    if isinstance(value, Mapping):
        if "colors" not in value or value.keys() - {"colors", *_EXTREMES}:
            raise TypeError(f"{key}: a dict has 'colors', and maybe 'bad', 'under' and 'over'")
        given = {n: color(value[n], f"{key}.{n}") for n in _EXTREMES if value.get(n) is not None}
        return {"colors": _table(_sampled(value["colors"], key), key), **given}
    if isinstance(value, str) and value in STYLE["colormap"].choices:
        return value
    table = _table(_sampled(value, key), key)
    if not hasattr(value, "get_bad"):
        return table
    # These are Matplotlib's defaults. Its clear colour for NaN would hide rows with no word.
    usual = {"bad": (0, 0, 0, 0), "under": value(0.0), "over": value(1.0)}
    own = {name: tuple(getattr(value, f"get_{name}")()) for name in _EXTREMES}
    given = {name: color(own[name], key) for name in _EXTREMES if own[name] != usual[name]}
    return {"colors": table, **given} if given else table


def _sampled(value: Any, key: str) -> Any:
    if isinstance(value, str):
        registry = require("matplotlib", "images").colormaps
        if value not in registry:
            raise ValueError(f"{key}: unknown colormap {value!r}{suggestion(value, registry)}")
        value = registry[value]
    return value((np.arange(256) + 0.5) / 256) if callable(value) else value


def _table(value: Any, key: str) -> list[list[float]]:
    table = colors(value, key)
    if table.ndim != 2 or not len(table):
        raise ValueError(f"{key}: want a name, a Matplotlib colormap or a list of colours")
    rows: list[list[float]] = (table / 255 if table.dtype == np.uint8 else table).tolist()
    return rows
