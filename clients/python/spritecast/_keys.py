"""The keywords that describe sprites, and how each becomes a column or a style."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from . import _values as check
from ._codec import Args, Array
from ._colors import color, colormap, colors
from ._errors import suggestion
from ._textures import Texture


class Transform(TypedDict, total=False):
    position: ArrayLike | None
    rotation: ArrayLike | None
    scale: float | None
    drift: ArrayLike | None
    spin: ArrayLike | None


class ColumnKeys(TypedDict, total=False):
    size: ArrayLike | None
    size_px: ArrayLike | None
    color: Any
    rotation: ArrayLike | None
    spin: ArrayLike | None
    frame: ArrayLike | None
    lifetime: ArrayLike | None
    value: ArrayLike | None
    drift: ArrayLike | None


class Keys(ColumnKeys, total=False):
    anchor: ArrayLike | None
    opacity: float | None
    colormap: Any
    range: ArrayLike | None
    shape: Literal["disc", "square", "sphere", "glow"] | None
    texture: Texture | str | int | None
    fill: Literal["texture", "white", "corner"] | None
    sequence: ArrayLike | None
    fps: float | None
    loop: bool | None
    billboard: Literal["screen", "axis", "none"] | None
    axis: ArrayLike | None
    blend: Literal["auto", "opaque", "alpha", "additive"] | None
    layer: int | None
    space: Literal["world", "screen"] | None
    pick: Literal["pixels", "quad", "none"] | None
    visible: bool | None
    acceleration: ArrayLike | None
    fade: bool | None
    capacity: int | None
    transform: Transform


def _size(value: Any, key: str) -> Any:
    return check.vector(2)(value, key) if np.ndim(value) else check.number(value, key)


def _texture(value: Any, key: str) -> str:
    if not isinstance(value, Texture | str | int):
        raise TypeError(f"{key}: want an id or what scene.texture(id, image) returns")
    return check.identifier(value, key)


OTHER_SIZE = {"size": "size_px", "size_px": "size"}

# The shapes that one row of each column may have.
ROW_SHAPES: dict[str, tuple[tuple[int, ...], ...]] = {
    "position": ((3,), (2,)),
    "drift": ((3,), (2,)),
    "color": ((3,), (4,)),
    **dict.fromkeys(OTHER_SIZE, ((), (2,))),
    **dict.fromkeys(("rotation", "spin", "frame", "lifetime", "value"), ((),)),
}

STYLE: dict[str, check.Check] = {
    **dict.fromkeys(OTHER_SIZE, _size),
    **dict.fromkeys(("rotation", "spin", "frame", "lifetime", "opacity", "fps"), check.number),
    **dict.fromkeys(("loop", "visible", "fade"), check.flag),
    **dict.fromkeys(("layer", "capacity"), check.integer),
    **dict.fromkeys(("anchor", "range"), check.vector(2)),
    **dict.fromkeys(("axis", "acceleration"), check.point),
    "color": color,
    "colormap": colormap,
    "texture": _texture,
    "sequence": check.integers,
    "shape": check.choice("disc", "square", "sphere", "glow"),
    "fill": check.choice("texture", "white", "corner"),
    "billboard": check.choice("screen", "axis", "none"),
    "blend": check.choice("auto", "opaque", "alpha", "additive"),
    "space": check.choice("world", "screen"),
    "pick": check.choice("pixels", "quad", "none"),
}

TRANSFORM: dict[str, check.Check] = {
    **dict.fromkeys(("position", "drift", "spin"), check.point),
    "rotation": check.vector(4),
    "scale": check.number,
}

_HINTS = {
    "velocity": "; for a velocity that the server applies use 'drift', or colour by it as 'value'",
    "scale": "; use transform={'scale': ...}, or 'size'",
    "alpha": "; did you mean 'opacity'?",
    "cmap": "; did you mean 'colormap'?",
    "radius": "; use 'size', which is a diameter",
    "c": "; use 'color', or 'value' for numbers to go through a colormap",
    "s": "; use 'size' or 'size_px', which are diameters",
    **dict.fromkeys(("vmin", "vmax", "clim"), "; use range=(low, high)"),
    **dict.fromkeys("xyz", "; give one position array, such as np.column_stack([x, y, z])"),
}


def _unknown(key: str) -> TypeError:
    hint = _HINTS.get(key) or suggestion(key, [*ROW_SHAPES, *STYLE, "transform"])
    return TypeError(f"unknown keyword {key!r}{hint}")


def _array(key: str, value: Any) -> Array:
    return colors(value) if key == "color" else check.numeric(value, key)


def _is_one_value(key: str, value: Any, array: Array, count: Callable[[], int]) -> bool:
    if key in OTHER_SIZE and array.shape == (2,):
        return isinstance(value, tuple) or count() != 2
    return array.shape in ROW_SHAPES[key]


def _column(key: str, array: Array) -> Array:
    shapes = ROW_SHAPES[key]
    if array.shape == (0,):
        return array.reshape(0, *shapes[0])
    if array.shape[1:] == (1,) and () in shapes:
        return array[:, 0]
    if array.ndim == 0 or array.shape[1:] not in shapes:
        wanted = " or ".join(f"(n, {shape[0]})" if shape else "(n,)" for shape in shapes)
        hint = "; transpose it" if array.ndim == 2 and array.shape[:1] in shapes else ""
        raise ValueError(f"{key}: want shape {wanted}, but got {array.shape}{hint}")
    return array


def positions(value: Any) -> Array:
    """The `position` column. One bare point is one row."""
    array = check.numeric(value, "position")
    return array[None] if array.shape in ROW_SHAPES["position"] else _column("position", array)


def _fit(columns: Args, count: int, measure: str) -> None:
    for key, column in columns.items():
        if column is not None and len(column) != count:
            raise ValueError(f"{key}: {len(column)} rows, but {measure} has {count}")


def for_rows(keys: Mapping[str, Any], count: int, measure: str) -> dict[str, Array]:
    """Columns for `count` rows, where one value stands for all of them."""
    columns = {}
    for key, value in keys.items():
        if key not in ROW_SHAPES:
            if key in STYLE or key == "transform":
                raise TypeError(f"{key!r} belongs to the whole object, not to some of its rows")
            raise _unknown(key)
        if type(value) is float and count == 1 and () in ROW_SHAPES[key]:
            columns[key] = np.array((value,))  # The common case of a stream of single sprites.
        elif not _is_one_value(key, value, array := _array(key, value), lambda: count):
            columns[key] = _column(key, array)
        elif count == 1:
            columns[key] = array[None]
        else:
            columns[key] = np.broadcast_to(array, (count, *array.shape))
    _fit(columns, count, measure)
    return columns


def for_object(position: Any, keys: Mapping[str, Any], count: Callable[[], int]) -> Args:
    """`sprites`, `style` and `transform`, where present. `count` is used without a `position`."""
    columns: Args = {}
    style: Args = {}
    parts = {"sprites": columns, "style": style}
    if position is not None:
        columns["position"] = positions(position)
        count = columns["position"].__len__
    for key, value in keys.items():
        if key == "transform":
            parts[key] = check.checked(value, TRANSFORM, key)
        elif key not in STYLE and key not in ROW_SHAPES:
            raise _unknown(key)
        elif value is None:
            (style if key in STYLE else columns)[key] = None
        elif key not in ROW_SHAPES:
            style[key] = STYLE[key](value, key)
        elif not _is_one_value(key, value, array := _array(key, value), count):
            columns[key] = _column(key, array)
        elif key in STYLE:
            style[key] = STYLE[key](array, key)
        else:
            columns[key] = np.broadcast_to(array, (count(), *array.shape))
    if all(keys.get(key) is not None for key in OTHER_SIZE):
        raise TypeError("give size or size_px, not both")
    if position is not None:
        _fit(columns, count(), "position")
    return {name: part for name, part in parts.items() if part}
