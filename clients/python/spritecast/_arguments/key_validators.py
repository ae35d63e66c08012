"""The check for each of the server's keys, made from its row in the table."""

import datetime
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from .._errors import suggestion
from .._protocol import key_table
from .._protocol.codec import Args, Array
from .._protocol.key_table import Key
from . import arrays
from . import validators as check
from .colors import color, colormap
from .textures import Texture


def _corners(value: Any, key: str, width: int, other: str = "") -> Array:
    rows = check.numeric(sorted(value) if isinstance(value, set) else value, key)
    if not rows.size:
        return np.empty((0, width), np.int32)
    if rows.ndim != 2 or rows.shape[1] != width:
        hint = "; transpose it" if rows.ndim == 2 and len(rows) == width else ""
        raise ValueError(f"{key}: want shape (m, {width}){other}, but got {rows.shape}{hint}")
    return rows


def _pairs(value: Any, key: str) -> Array | str:
    if isinstance(value, str):
        return str(check.choice("strip")(value, key))
    return _corners(value, key, 2, " or 'strip'")


def _triangles(value: Any, key: str) -> Array:
    return _corners(value, key, 3)


def _one_each(value: Any, key: str) -> Array:
    """A number for each link or triangle."""
    numbers = check.numeric(value, key)
    if numbers.ndim == 0 or numbers.shape[1:] not in ((), (1,)):
        raise ValueError(f"{key}: want shape (m,), but got {numbers.shape}")
    return numbers.reshape(-1)


def _one_or_each(value: Any, key: str) -> Array | float:
    is_array = check.numeric(value, key).ndim
    return _one_each(value, key) if is_array else check.number(value, key)


def _members(value: Any, key: str) -> list[Any]:
    items = [value] if isinstance(value, str) or not np.iterable(value) else value
    if hasattr(items, "__array__"):
        items = np.ma.compressed(arrays.to_numpy(items))
    return [str(item) if isinstance(item, str) else _member(item, key) for item in items]


def _member(item: Any, key: str) -> Any:
    if isinstance(item, datetime.date | np.datetime64):
        return check.number(item, key)
    plain = item.item() if isinstance(item, np.generic) else item
    return int(plain) if isinstance(plain, bool) else plain


def _bound(value: Any, key: str) -> Any:
    return int(value) if isinstance(value, int | np.integer) else check.number(value, key)


def _test(test: Any, key: str) -> Args:
    if not isinstance(test, Mapping):
        raise TypeError(f"{key}: want a dict of 'min' and 'max', 'in' or 'not', not {test!r:.60}")
    result = {}
    for name, value in test.items():
        if name in ("in", "not"):
            result[name] = _members(value, key)
        elif name not in ("min", "max"):
            hint = suggestion(name, ("min", "max", "in", "not"))
            raise TypeError(f"{key}: unknown test {name!r}{hint}")
        elif value is not None and value != (-math.inf if name == "min" else math.inf):
            result[name] = _bound(value, f"{key}.{name}")
    return result


def _tests(value: Any, key: str) -> Args:
    if not isinstance(value, Mapping):
        raise TypeError(f"{key}: want a dict such as {{'mass': {{'min': 1}}}}, not {value!r:.60}")
    return {str(name): _test(test, f"{key}.{name}") for name, test in value.items()}


def _rows(widths: tuple[int, ...]) -> check.Check:
    """A short list of rows. One bare row is a list of one."""
    row = check.point if widths == (3,) else check.vector(*widths)

    def rows(value: Any, key: str) -> list[Any]:
        array = check.numeric(value, key)
        if widths == (1,):
            return [check.number(item, key) for item in array.reshape(-1).tolist()]
        return [row(item, key) for item in np.atleast_2d(array)] if array.size else []

    return rows


def _vector(widths: tuple[int, ...]) -> check.Check:
    if widths == (2, 3):
        return check.point
    several = check.vector(*(width for width in widths if width > 1))
    if 1 not in widths:
        return several
    return lambda value, key: (
        several(value, key)
        if type(value) is not float and np.ndim(value)
        else check.number(value, key)
    )


def _flag(value: Any, key: str) -> bool:
    if (number := check.number(value, key)) not in (0, 1):
        raise ValueError(f"{key}: want True or False, but got {value}")
    return bool(number)


def _texture(value: Any, key: str) -> str:
    if not isinstance(value, Texture | str | int | np.integer):
        raise TypeError(f"{key}: want an id or what scene.texture(id, image) returns")
    return check.identifier(value, key)


def _identifiers(value: Any, key: str) -> list[str]:
    listed = np.iterable(value) and not isinstance(value, str) and not hasattr(value, "id")
    return [check.identifier(item, key) for item in (value if listed else [value])]


def step_values(values: Any) -> Args:
    """Numbers by name. Those that are missing become NaN."""
    if type(values) is not dict and not hasattr(values, "items"):
        raise TypeError(f"values: want a dict such as {{'energy': -3.2}}, not {values!r:.60}")
    return {
        check.identifier(name, "values"): value if type(value) is float else _sample(value, name)
        for name, value in values.items()
    }


def _sample(value: Any, name: str) -> float:
    if value is None or isinstance(value, int | float | np.floating | np.integer):
        return math.nan if value is None else float(value)
    array = check.numeric(value, f"values.{name}")
    if array.size != 1:
        raise ValueError(f"values.{name}: want one number, but got shape {array.shape}")
    return float(array.item())


def _as_given(value: Any, key: str) -> Any:
    return value


_BY_TYPE: dict[str, check.Check] = {
    "bool": check.flag,
    "flag": _flag,
    "number": check.number,
    "integer": check.integer,
    "text": check.text,
    "id": check.identifier,
    "ids": _identifiers,
    "box": check.box,
    "color": color,
    "colormap": colormap,
    "pairs": _pairs,
    "per_row": _one_or_each,
    "named": _tests,
}


def _check_for(key: Key) -> check.Check:
    match key.type:
        case "choice":
            return check.choice(*key.choices)
        case "vector":
            return _vector(key.widths)
        case "rows":
            return _rows(key.widths)
        case "map":
            return check.mapping(**_checks_for(key.keys))
    return _BY_TYPE.get(key.type, _as_given)


def _checks_for(keys: Mapping[str, Key]) -> dict[str, check.Check]:
    return {name: _check_for(key) for name, key in keys.items()}


def _repeat(value: Any, key: str) -> list[float]:
    return [*check.vector(2, 3)(value, key), 1.0][:3]


STYLE = _checks_for(key_table.STYLE) | {"texture": _texture, "repeat": _repeat}
TRANSFORM = _checks_for(key_table.TRANSFORM)
LINKS = _checks_for(key_table.LINKS) | {"value": _one_each}
FACES = _checks_for(key_table.FACES) | {"value": _one_each, "triangles": _triangles}
CAMERA = _checks_for(key_table.CAMERA)
VIEW = _checks_for(key_table.VIEW)
