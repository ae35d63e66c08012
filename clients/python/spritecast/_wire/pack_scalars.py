"""The bytes of one small value, made with no array.

Each packer gives None for anything that is not plainly right, which then takes the general way.
"""

import struct
from collections.abc import Callable
from functools import lru_cache
from math import isfinite
from typing import Any

import numpy as np

from .._arguments import key_validators
from .._arguments.colors import color
from .._protocol import key_table
from .._protocol.codec import pack
from .._protocol.key_table import Key

Packer = Callable[[Any], bytes | None]

_NUMBERS = frozenset((float, int, np.float32, np.float64, np.int32, np.int64))
_SEQUENCES = (tuple, list)
_COLOR_SHAPES = ((3,), (4,))
_F8, _ARRAY = 0xCB, 0x90
_one, _two, _three, _four = (struct.Struct(">B" + "Bd" * n).pack for n in (1, 2, 3, 4))
_float = struct.Struct(">Bd").pack
_FRACTIONS = [_float(_F8, byte / 255) for byte in range(256)]


def _floats(value: Any) -> bytes | None:
    """An array of 1 to 4 finite numbers. Packing is what refuses all else."""
    try:
        match len(value):
            case 3:
                x, y, z = value
                packed, total = _three(_ARRAY + 3, _F8, x, _F8, y, _F8, z), x + y + z
            case 2:
                x, y = value
                packed, total = _two(_ARRAY + 2, _F8, x, _F8, y), x + y
            case 4:
                x, y, z, w = value
                packed, total = _four(_ARRAY + 4, _F8, x, _F8, y, _F8, z, _F8, w), x + y + z + w
            case _:
                return None
    except (struct.error, TypeError, OverflowError):
        return None
    return packed if total - total == 0 else None


def _number(value: Any) -> bytes | None:
    return _float(_F8, value) if type(value) in _NUMBERS and isfinite(value) else None


def _flag(value: Any) -> bytes | None:
    return b"\xc3" if value is True else b"\xc2" if value is False else None


@lru_cache(maxsize=1024)
def _named_color(name: str) -> bytes:
    return pack(color(name))


def _color(value: Any) -> bytes | None:
    kind = type(value)
    if kind is str:
        return _named_color(value)
    if kind is np.ndarray and value.shape in _COLOR_SHAPES:
        if value.dtype.char == "B":
            return _fractions(value.tobytes())
        value = value.tolist()
    elif kind not in _SEQUENCES or not 3 <= len(value) <= 4:
        return None
    if not (packed := _floats(value)):
        return None
    if 0 <= value[0] <= 1 and 0 <= value[1] <= 1 and 0 <= value[2] <= 1 and 0 <= value[-1] <= 1:
        return packed
    try:
        return _fractions(bytes(value))
    except (TypeError, ValueError):
        return None


def _fractions(color: bytes) -> bytes:
    if len(color) == 3:
        return b"\x93" + _FRACTIONS[color[0]] + _FRACTIONS[color[1]] + _FRACTIONS[color[2]]
    return b"\x94" + b"".join([_FRACTIONS[byte] for byte in color])


def _vector(widths: tuple[int, ...]) -> Packer:
    """Where a lone number serves too, a list may be a column, and three numbers need a shape."""
    takes_one = 1 in widths
    lengths = (2,) if takes_one else widths

    def pack_value(value: Any) -> bytes | None:
        kind = type(value)
        if kind is not tuple:
            if takes_one:
                return _number(value)
            if kind is np.ndarray and value.ndim == 1 and value.size in lengths:
                return _floats(value.tolist())
            if kind is not list:
                return None
        if len(value) in lengths:
            return _floats(value)
        return _floats((*value, 0)) if len(value) == 2 and 3 in lengths else None

    return pack_value


def _for_value(name: str, key: Key, check: Callable[[Any, str], Any]) -> Packer:
    match key.type:
        case "number":
            return _number
        case "bool" | "flag":
            return _flag
        case "color":
            return _color
        case "vector":
            return _vector(key.widths)
        case "choice":
            packed = {choice: pack(choice) for choice in key.choices}
            return lambda value: packed.get(value) if type(value) is str else None
        case "text":
            return lambda value: pack(value) if type(value) is str else None
        case "integer":
            return lambda value: _number(value) if type(value) is int else None
    return lambda value: None if value is None else _small(pack(check(value, name)))


def _small(packed: bytes) -> bytes | None:
    return packed if len(packed) < 1024 else None


def _numbers_row(widths: tuple[int, ...]) -> Packer:
    takes_one = 1 in widths
    lengths = tuple(width for width in widths if width > 1 and not (takes_one and width == 3))
    # An array goes as a typed one, which keeps a column of `f4` as it is.
    heads = {
        (np.dtype(dtype), shape): _typed_head(dtype, shape[-1])
        for dtype in ("<f4", "<f8", "<i4", "<i8")
        for width in (*lengths, *[1] * takes_one)
        for shape in ((width,), (1, width))
    }

    def pack_value(value: Any) -> bytes | None:
        kind = type(value)
        if kind is float and takes_one:
            return _one(_ARRAY + 1, _F8, value)
        if kind is np.ndarray:
            head = heads.get((value.dtype, value.shape))
            return head and head + value.tobytes()
        if kind in _SEQUENCES:
            if len(value) == 1:
                return pack_value(value[0]) if np.ndim(value[0]) == (not takes_one) else None
            packed = _floats(value) if len(value) in lengths else None
            return packed and b"\x91" + packed
        if takes_one and (kind is bool or _number(value)):
            return _one(_ARRAY + 1, _F8, value)
        return None

    return pack_value


def _typed_head(dtype: str, width: int) -> bytes:
    """One row as a typed map, up to the numbers themselves."""
    size = np.dtype(dtype).itemsize * width
    shape = (1, width) if width > 1 else (1,)
    return pack({"dtype": dtype, "shape": shape, "data": bytes(size)})[:-size]


def is_one_row(value: Any) -> bool:
    """Whether it is a column of one row, and so not one value for all."""
    return (
        value.shape[:1] == (1,)
        if type(value) is np.ndarray
        else type(value) is list and len(value) == 1
    )


def _color_row(value: Any) -> bytes | None:
    packed = _color(value) or (_color(value[0]) if is_one_row(value) else None)
    return packed and b"\x91" + packed


def _text_row(value: Any) -> bytes | None:
    text = value[0] if is_one_row(value) else value
    return _small(pack((text,))) if type(text) is str else None


def data_row(value: Any) -> bytes | None:
    """Integers stay integers."""
    if type(value) is int:
        return pack((value,)) if abs(value) < 1 << 53 else None
    return _one(_ARRAY + 1, _F8, value) if type(value) is float else _text_row(value)


ROW: dict[str, Packer] = {
    name: {"colors": _color_row, "texts": _text_row}.get(key.type) or _numbers_row(key.widths)
    for name, key in key_table.SPRITES.items()
}
STYLE = {
    name: _for_value(name, key, key_validators.STYLE[name]) for name, key in key_table.STYLE.items()
}
TRANSFORM = {
    name: _for_value(name, key, key_validators.TRANSFORM[name])
    for name, key in key_table.TRANSFORM.items()
}
