"""Chooses what colours a file's points."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._colors import colors as parse_colors
from . import elements
from . import names as known
from .table import FileError, Floats, Table, is_whole, log

Keys = dict[str, Any]

_RGB_NAMES = (
    ("red", "green", "blue", "alpha"),
    ("r", "g", "b", "a"),
    ("diffusered", "diffusegreen", "diffuseblue", "diffusealpha"),
    ("rf", "gf", "bf"),
    *(
        tuple(stem + part for part in parts)
        for stem in ("color", "colour", "colors", "colours", "rgb", "rgba")
        for parts in ("0123", "rgba")
    ),
)
_ELEMENTS = ("element", "elements", "species", "symbol", "symbols")
_KINDS = ("type", "types", "typeid", "kind", "class", "category", "group", "cluster", "label")
_SPEEDS = ("v", "vel", "velo", "velocity", "velocities")
_COUNTERS = ("id", "index", "row", "frame", "step", "timestep", "radius", "diameter")
_NAMED = {
    "sky blue": "#56b4e9",
    "orange": "#e69f00",
    "green": "#2fbf8f",
    "yellow": "#f0e442",
    "purple": "#cc79a7",
    "red": "#e8603c",
    "violet": "#9a86f0",
    "lime": "#a6d854",
    "grey": "#d9d9d9",
    "blue": "#2f7fd0",
    "brown": "#b5835a",
    "pink": "#ffb3c1",
}
_PALETTE = list(_NAMED.values())


class Plain:
    """One colour for all. Each subclass reads its own from some columns."""

    title = ""

    def __init__(self, columns: Sequence[int] = ()) -> None:
        self._columns = list(columns)

    def keys(self, table: Table) -> Keys:
        return {"color": _PALETTE[0]}


class Rgb(Plain):
    title = "their own colours"
    _full = 1

    def keys(self, table: Table) -> Keys:
        values = table.matrix(self._columns)
        top = np.nanmax(values, initial=0)
        kind = table.columns[self._columns[0]].dtype
        full = 1 if top <= 1 and kind != np.uint8 else 255 if top <= 255 else 65535
        self._full = max(self._full, full)  # a dark frame keeps the scale of those before it
        wrong = np.flatnonzero(((values < 0) | (values > self._full)).any(axis=1))
        if len(wrong):
            raise FileError(
                f"{table.place(wrong[0])}: {values[wrong[0]].tolist()} is not a colour; "
                "its parts run from 0 to 1, 255 or 65535"
            )
        values = values / self._full
        alpha = np.nan_to_num(values[:, 3:], nan=1)
        if alpha.max(initial=0) <= 1 / self._full:  # as in CSS, or all 0, which means unset
            alpha = alpha * self._full if alpha.any() else np.ones_like(alpha)
        values[:, 3:] = alpha
        return {"color": np.round(np.nan_to_num(values, nan=0.5) * 255).astype(np.uint8)}


class Named(Plain):
    title = "their own colours"

    def keys(self, table: Table) -> Keys:
        labels, firsts, rows = _distinct(table, self._columns[0])
        palette = np.zeros((len(labels), 4), np.uint8)
        for k, label in enumerate(labels):
            try:
                palette[k] = parse_colors(label or "gray", table.title(self._columns[0]))
            except ValueError as error:
                raise FileError(f"{table.place(firsts[k])}, {error}") from None
        return {"color": palette[rows]}


class Kinds(Plain):
    """A colour for each label, which it keeps from frame to frame."""

    def __init__(self, table: Table, column: int) -> None:
        super().__init__([column])
        self.title = table.title(column)
        self._chemical = column == element_column(table)
        self._order: dict[str, int] = {}
        self._told = False

    def keys(self, table: Table) -> Keys:
        labels, firsts, rows = _distinct(table, self._columns[0])
        palette = np.zeros((len(labels), 3), np.uint8)
        for k in np.argsort(firsts):
            palette[k] = self._color(labels[k])
        if not self._chemical and not self._told and len(labels) <= len(_PALETTE):
            names = {tuple(parse_colors(code)[:3]): name for name, code in _NAMED.items()}
            key = (f"{labels[k]!r} is {names[tuple(palette[k])]}" for k in np.argsort(firsts))
            log.info("%s", ", ".join(key))
        self._told = True
        return {"color": palette[rows]}

    def _color(self, label: str) -> Any:
        if self._chemical and (number := elements.number(label)):
            return np.round(np.array(elements.color(number)) * 255)
        if re.fullmatch(r"-?[0-9]{1,18}", label):
            order = int(label) - 1
        else:
            spelling = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            order = self._order.setdefault(spelling, len(self._order))
        return parse_colors(_PALETTE[order % len(_PALETTE)])[:3]


class Values(Plain):
    """A column, or a vector's length, through a colormap whose range only ever widens."""

    def __init__(self, title: str, columns: Sequence[int]) -> None:
        super().__init__(columns)
        self.title = title
        self._low, self._high = np.inf, -np.inf

    def keys(self, table: Table) -> Keys:
        parts = table.matrix(self._columns)
        values: Floats = parts[:, 0] if parts.shape[1] == 1 else np.linalg.norm(parts, axis=1)
        finite = values[np.isfinite(values)]
        self._low = float(finite.min(initial=self._low))
        self._high = float(finite.max(initial=self._high))
        span = (self._low, self._high) if self._low < self._high else None
        return {"value": values, "range": span}


def choose(table: Table, position: list[int], words: Sequence[str]) -> Plain:
    """What `--color-by` names, or else the first that the file has of: colours, elements, types,
    speed, a single other quantity, height."""
    if words:
        return _chosen(table, words)
    names = table.names
    if own := _own_colors(table, position):
        return own
    for index in (element_column(table), known.find(names, *_ELEMENTS, *_KINDS)):
        if index is not None and index not in position:
            return Kinds(table, index)
    if not names[0] and not table.is_numeric(0) and len(set(table.labels(0))) <= len(_PALETTE):
        return Kinds(table, 0)
    speed = _speed(names)
    if speed and not set(speed) & set(position) and _is_readable(table, speed):
        return Values("speed", speed)
    others = [
        index
        for index, name in enumerate(names)
        if index not in position and known.key(name) not in _COUNTERS and table.is_numeric(index)
        if name or index > position[-1]
    ]
    if len(others) == 1 and _is_readable(table, others):
        return Values(table.title(others[0]), others)
    if len(position) == 3 and len(np.unique(table.numbers(position[2]))) > 1:
        return Values(table.title(position[2]), position[2:])
    return Plain()


def element_column(table: Table) -> int | None:
    """The column of chemical symbols. Kinds named A, B and C are not boron and carbon."""
    index = known.find(table.names, *_ELEMENTS, "atom", *(_KINDS[:1] if table.atomic else ()))
    if index is None or table.is_numeric(index):
        return None
    labels = [label for label in _distinct(table, index)[0] if label]
    chemical = sum(elements.number(label) > 0 for label in labels)
    return index if "A" not in labels and 2 * chemical > len(labels) else None


def _distinct(table: Table, index: int) -> tuple[list[str], Any, Any]:
    labels, firsts, rows = np.unique(table.labels(index), return_index=True, return_inverse=True)
    return labels.tolist(), firsts, rows


def _speed(names: Sequence[str]) -> list[int]:
    found = next(filter(None, (known.vector(names, stem) for stem in _SPEEDS)), [])
    flow = known.find_all(names, "u", "v", "w")
    return found or (flow if len(flow) == 3 else [])


def _is_readable(table: Table, columns: Sequence[int]) -> bool:
    """A fault in a column that nobody asked for is reported, but the points are still shown."""
    try:
        return bool(np.isfinite(table.matrix(columns)).all(axis=1).any())
    except FileError as error:
        log.warning("%s; that column is not used", error)
        return False


def _chosen(table: Table, words: Sequence[str]) -> Plain:
    if list(words) == ["none"] and "none" not in table.names:
        return Plain()
    speed = _speed(table.names)
    if speed and list(words) == ["speed"] and known.find(table.names, "speed") is None:
        return Values("speed", speed)
    columns = known.chosen(table.names, words, "--color-by")
    if len(words) in (3, 4) or (len(columns) > 2 and columns == _rgb_columns(table.names)):
        if len(columns) > 4:
            raise FileError("--color-by: several columns are red, green, blue and maybe alpha")
        return Rgb(columns)
    if len(words) > 1:
        raise FileError("--color-by takes one column or vector, or red, green and blue")
    if len(columns) > 1:
        return Values(f"|{words[0]}|", columns)
    if (
        table.is_numeric(columns[0])
        and known.key(table.names[columns[0]]) not in _KINDS + _ELEMENTS
    ):
        return Values(table.title(columns[0]), columns)
    return Named(columns) if _holds_colors(table, columns[0]) else Kinds(table, columns[0])


def _rgb_columns(names: Sequence[str]) -> list[int]:
    found = (known.find_all(names, *parts) for parts in _RGB_NAMES)
    return next((columns for columns in found if len(columns) >= 3), [])


def _holds_colors(table: Table, index: int) -> bool:
    try:
        parse_colors(next(filter(None, table.labels(index).tolist()), ""))
    except ValueError:
        return False
    return True


def _own_colors(table: Table, position: list[int]) -> Plain | None:
    def are_bytes(columns: list[int]) -> bool:
        if not all(index < len(table.names) and table.is_numeric(index) for index in columns):
            return False
        values = np.nan_to_num(table.matrix(columns))
        return is_whole(values) and bool(values.min() >= 0 and values.max() <= 255)

    if columns := _rgb_columns(table.names):
        values = np.nan_to_num(table.matrix(columns[:3]))
        # In a star catalogue, r, g and b are magnitudes.
        if len(table.names[columns[0]]) > 1 or is_whole(values) or values.max() <= 1:
            return Rgb(columns)
    index = known.find(table.names, "color", "colour", "colors", "colours", "rgb", "hex")
    if index is not None:
        return Named([index]) if _holds_colors(table, index) else None
    if any(table.names) or position != [0, 1, 2]:
        return None
    # Scanners write x y z r g b, with alpha or normals after it, or an intensity before r.
    early, late = [3, 4, 5], [4, 5, 6]
    if are_bytes(early) and are_bytes(late) and not np.all(table.numbers(6) == 255):
        log.warning("the colours may be columns 4,5,6 or 5,6,7; choose with --color-by")
        return None
    for columns in (early, late):
        if are_bytes(columns) and np.nanmax(table.matrix(columns)) > 1:
            return Rgb(columns)
    return None
