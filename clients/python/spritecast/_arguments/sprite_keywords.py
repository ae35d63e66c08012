"""The keywords that describe sprites, and how each becomes a column or a style."""

from collections.abc import Callable, Mapping, Set
from typing import Any

import numpy as np

from .._errors import suggestion
from .._protocol.codec import Args, Array
from .._protocol.key_table import ANIMATED, SPRITES
from . import data_columns
from . import validators as check
from .colors import colors
from .key_validators import FACES, LINKS, STYLE, TRANSFORM

OTHER_SIZE = {"size": "size_px", "size_px": "size"}

# The shapes that one row of each column may have.
ROW_SHAPES = {
    name: tuple((width,) if width > 1 else () for width in key.widths)
    for name, key in SPRITES.items()
}
_SOLIDS = ("ellipsoid", "cube", "cylinder", "capsule")
_ELEMENTS = {"links": ("pairs", LINKS), "faces": ("triangles", FACES)}
_WHOLE = ("transform", *_ELEMENTS)

_HINTS = {
    "velocity": "; for a velocity that the server applies use 'drift', or colour by it as 'value'",
    "scale": "; use transform={'scale': ...}, or 'size'",
    "alpha": "; did you mean 'opacity'?",
    "cmap": "; did you mean 'colormap'?",
    "triangles": "; use 'faces'",
    "radius": "; use 'size', which is a diameter",
    "c": "; use 'color', or 'value' for numbers to go through a colormap",
    "s": "; use 'size' or 'size_px', which are diameters",
    **dict.fromkeys(("vmin", "vmax", "clim"), "; use range=(low, high)"),
    **dict.fromkeys("xyz", "; give one position array, such as np.column_stack([x, y, z])"),
}


def _unknown(key: str) -> TypeError:
    hint = _HINTS.get(key) or suggestion(key, [*ROW_SHAPES, *STYLE, *_WHOLE, "data"])
    return TypeError(f"unknown keyword {key!r}{hint}")


def _array(key: str, value: Any) -> Array:
    return colors(value) if SPRITES[key].type == "colors" else check.numeric(value, key)


def solid_keys(style: Mapping[str, Any], before: Set[str]) -> Set[str]:
    """Which of `shape` and `mesh` give an object three sizes, once it has these keys."""
    if "shape" not in style and "mesh" not in style:
        return before
    shape = style.get("shape")
    now = {
        "shape": isinstance(shape, str) and shape in _SOLIDS,
        "mesh": style.get("mesh") is not None,
    }
    return {key for key in now if (now[key] if key in style else key in before)}


def _is_one_value(
    key: str, value: Any, array: Array, count: Callable[[], int], solid: Set[str]
) -> bool:
    """A few sizes may be a column, or the sides of one sprite: three only if it may be `solid`."""
    shapes = ROW_SHAPES[key]
    if array.ndim != 1 or array.shape not in shapes or () not in shapes:
        return array.shape in shapes
    if len(array) == 3 and not solid:
        return isinstance(value, tuple) and count() != 3
    return isinstance(value, tuple) or count() != len(array)


def _column(key: str, array: Array) -> Array:
    shapes = ROW_SHAPES[key]
    if array.shape == (0,):
        return array.reshape(0, *(() if () in shapes else shapes[-1]))
    if array.shape[1:] == (1,) and () in shapes:
        return array[:, 0]
    if array.ndim == 0 or array.shape[1:] not in shapes:
        wanted = " or ".join(f"(n, {shape[0]})" if shape else "(n,)" for shape in shapes[::-1])
        hint = "; transpose it" if array.ndim == 2 and array.shape[:1] in shapes else ""
        raise ValueError(f"{key}: want shape {wanted}, but got {array.shape}{hint}")
    return array


def positions(value: Any) -> Array:
    """The `position` column. One bare point is one row."""
    array = check.numeric(value, "position")
    return array[None] if array.shape in ROW_SHAPES["position"] else _column("position", array)


def is_bare_point(position: Any, parts: Args) -> bool:
    return len(parts["sprites"]["position"]) == 1 and check.numeric(position, "position").ndim == 1


def columns_of(args: Args) -> Args:
    """All of a call's columns, with those of `data` under names such as `"data.mass"`."""
    columns: Args = args.get("sprites", {})
    if data := args.get("data"):
        return columns | {f"data.{name}": column for name, column in data.items()}
    return columns


def fit(parts: Args, count: int, measure: str) -> None:
    for key, column in columns_of(parts).items():
        if column is not None and (rows := data_columns.length(column)) != count:
            raise ValueError(f"{key}: {rows} rows, but {measure} has {count}")


def for_rows(keys: Mapping[str, Any], count: int, measure: str, solid: Set[str]) -> Args:
    """`sprites` and `data` for `count` rows, where one value stands for all of them."""
    columns: Args = {}
    parts = {"sprites": columns}
    for key, value in keys.items():
        if key == "data":
            parts[key] = data_columns.columns({} if value is None else value, lambda: count)
        elif key not in ROW_SHAPES:
            if key in STYLE or key in _WHOLE:
                raise TypeError(f"{key!r} belongs to the whole object, not to some of its rows")
            raise _unknown(key)
        elif SPRITES[key].type == "texts":
            columns[key] = (
                [value] * count if isinstance(value, str) else data_columns.texts(value, key)
            )
        elif not _is_one_value(key, value, array := _array(key, value), lambda: count, solid):
            columns[key] = _column(key, array)
        elif count == 1:
            columns[key] = array[None]
        else:
            columns[key] = np.broadcast_to(array, (count, *array.shape))
    if any(column is None for column in parts.get("data", {}).values()):
        raise TypeError("data: None removes a column from the whole object, not from some rows")
    fit(parts, count, measure)
    return {name: part for name, part in parts.items() if part}


def _elements(value: Any, key: str) -> Args:
    """The keys of `links` or `faces`. A value that is no map is the pairs, or the triangles."""
    main, checks = _ELEMENTS[key]
    keys = check.checked(value if isinstance(value, Mapping) else {main: value}, checks, key)
    _one_size(keys, f"{key}: ")
    return keys


def _one_size(keys: Mapping[str, Any], context: str = "") -> None:
    if keys.get("size") is not None and keys.get("size_px") is not None:
        raise TypeError(f"{context}give size or size_px, not both")


def for_object(
    position: Any, keys: Mapping[str, Any], count: Callable[[], int], solid: Set[str] = frozenset()
) -> Args:
    """The parts of a `create` or an `update`. `count` is used without a `position`.

    `solid` has the object's `solid_keys` before this call.
    """
    columns: Args = {}
    style: Args = {}
    parts: Args = {"sprites": columns, "style": style}
    if position is not None:
        columns["position"] = positions(position)
        count = columns["position"].__len__
    solid = solid_keys(keys, solid)
    for key, value in keys.items():
        if key == "transform":
            parts[key] = check.checked(value, TRANSFORM, key)
        elif key in _ELEMENTS:
            parts[key] = None if value is None else _elements(value, key)
        elif key == "data":
            parts[key] = None if value is None else data_columns.columns(value, count)
        elif key not in STYLE and key not in ROW_SHAPES:
            raise _unknown(key)
        elif value is None:
            (style if key in STYLE else columns)[key] = None
        elif key not in ROW_SHAPES or (key in STYLE and isinstance(value, str | float | int)):
            style[key] = STYLE[key](value, key)
        elif SPRITES[key].type == "texts":
            columns[key] = data_columns.texts(value, key)
        elif not _is_one_value(key, value, array := _array(key, value), count, solid):
            columns[key] = _column(key, array)
        elif key in STYLE:
            style[key] = STYLE[key](array if array.ndim else value, key)
        else:
            columns[key] = np.broadcast_to(array, (count(), *array.shape))
    _one_size(keys)
    if position is not None:
        fit(parts, count(), "position")
    return {name: part for name, part in parts.items() if part is None or part}


def pop_unanimated(keys: dict[str, Any]) -> Args:
    """Takes out the columns that an `animate` can only set."""
    return {key: keys.pop(key) for key in [*keys] if key in ROW_SHAPES and key not in ANIMATED}


def for_targets(
    position: Any, keys: Mapping[str, Any], count: Callable[[], int], solid: Set[str]
) -> Args:
    """`sprites` and `style` of an `animate`: a target for each row, or one for all."""
    check.checked(keys, dict.fromkeys(ANIMATED, lambda value, _: value), "animate")
    parts = for_object(None, keys, count, solid)
    if position is not None:
        parts.setdefault("sprites", {})["position"] = positions(position)
    return parts
