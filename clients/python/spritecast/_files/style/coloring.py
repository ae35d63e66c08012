"""Chooses what colours a file's points."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..._arguments.colors import colors as parse_colors
from ..model import chemical_elements, column_names, object_data
from ..model.errors import FileError, log
from ..model.parallel import blocks
from ..model.table import Keys, Table
from . import color_columns
from .options import StyleOptions

_ELEMENTS = ("element", "elements", "species", "symbol", "symbols")
_KINDS = (
    *("type", "types", "typeid", "kind", "class", "classification", "category", "group"),
    *("cluster", *column_names.TRACKS, "label"),
)
_COUNTERS = ("id", "index", "row", "frame", "step", "timestep", "radius", "diameter")
# The later ones lie as far as they can, in Oklab, from all the others. The last is the colour of
# the type 0, and so must be most unlike the first.
_PALETTE = """
    #56b4e9 #e69f00 #2fbf8f #f0e442 #cc79a7 #e8603c #9a86f0 #a6d854
    #d9d9d9 #2f7fd0 #b5835a #9818b0 #088008 #b80848 #08f8e0 #0868f8
    #5840e0 #f870f8 #885808 #805080 #d82898 #809808 #087080 #b0b0a8
    #c050e0 #c0b0f8 #30c008 #089878 #8060c8 #b05858 #08f880 #80d8f8
    #f89078 #e0c880 #f85088 #e01010 #b8f0a8 #a0b060 #b0f820 #f090d0
    #607848 #4060a8 #18a0b8 #b05898 #78d8a8 #9890b8 #b00880 #ffb3c1
""".split()  # noqa: SIM905
_MISSING = 128, 128, 128  # as the server draws it
_FEW_KINDS = 12
_LEAST_SHARE = 1 / 8
_DARKEST_SEEN = 48  # of 255, against black


class UniformColor:
    """One colour for all. Each subclass reads its own from some columns."""

    title = ""
    dark = False
    mapless = False  # the colormap is taken, by links or faces
    summed = False  # it colours a density, which takes no colours of rows
    passed_over: Sequence[int] = ()  # columns that would have been chosen, had they varied

    def __init__(self, columns: Sequence[int] = ()) -> None:
        self._columns = list(columns)

    def keys(self, table: Table) -> Keys:
        return {"color": _PALETTE[0]}

    def is_outdone(self, table: Table) -> bool:
        return any(_varies(table, index) for index in self.passed_over)


class DirectColors(UniformColor):
    title = "their own colours"
    _full = 1  # A dark frame keeps the scale of those before it.

    def keys(self, table: Table) -> Keys:
        if len(self._columns) == 1:
            colors = color_columns.from_names(table, self._columns[0])
        else:
            colors, self._full = color_columns.from_parts(table, self._columns, self._full)
        some = colors[:: len(colors) // 10_000 + 1, :3]
        self.dark = self.dark or bool(np.mean(some.max(axis=1) < _DARKEST_SEEN) > 0.9)
        return {"color": colors}


class CategoricalColors(UniformColor):
    """A colour for each label, which it keeps from frame to frame."""

    def __init__(self, table: Table, column: int) -> None:
        super().__init__([column])
        self.title = object_data.titles(table)[column]
        self._chemical = column == element_column(table)
        self._order: dict[str, int] = {}

    def keys(self, table: Table) -> Keys:
        codes, labels = table.coded(self._columns[0])
        present = np.ones(len(labels), bool)
        if len(labels) > len(_PALETTE):  # Those that no row has should not use up the colours.
            present = np.bincount(codes.astype(np.intp), minlength=len(labels)) > 0
        palette = np.full((len(labels), 3), _MISSING, np.uint8)
        for k in np.flatnonzero(present):
            palette[k] = self._color(labels[k]) if labels[k] else _MISSING
        many = np.count_nonzero(present) > len(_PALETTE) and not self._chemical
        unlisted = many or self.mapless or not any(labels)
        if unlisted and not self.summed:
            return {"color": palette[codes]}
        column = {self.title: object_data.coded(codes, labels)}
        if unlisted:
            return {"color_by": self.title, "colormap": None, "data": column}
        named = palette[[bool(label) for label in labels]]  # A missing label takes no colour.
        return {"color_by": self.title, "colormap": named, "data": column}

    def _color(self, label: str) -> Any:
        if self._chemical and (number := chemical_elements.number(label)):
            return np.round(np.array(chemical_elements.color(number)) * 255)
        if re.fullmatch(r"-?[0-9]{1,18}", label):
            order = int(label) - 1
        else:
            spelling = unicodedata.normalize("NFKC", label).casefold().rstrip(".")
            order = self._order.setdefault(spelling, len(self._order))
        return parse_colors(_PALETTE[order % len(_PALETTE)])[:3]


class MappedColors(UniformColor):
    """A column, or a vector's length, through a colormap whose range only ever widens."""

    def __init__(self, title: str, columns: Sequence[int], *, log: bool) -> None:
        super().__init__(columns)
        self.title, self._log = title, log
        self._low, self._high = np.inf, -np.inf

    def keys(self, table: Table) -> Keys:
        values = table.lengths(self._columns)
        low, high = (values.min(), values.max()) if len(values) else (np.inf, -np.inf)
        if not (np.isfinite(low) and np.isfinite(high)) or (self._log and low <= 0):
            counted = values[np.isfinite(values) & (values > (0 if self._log else -np.inf))]
            low, high = counted.min(initial=np.inf), counted.max(initial=-np.inf)
        self._widen(float(low), float(high))
        span = (self._low, self._high) if self._low < self._high else None
        column = table.columns[self._columns[0]]
        is_time = len(self._columns) == 1 and column.dtype.kind == "M"
        return {"value": column if is_time else values, "range": span}

    def _widen(self, low: float, high: float) -> None:
        self._low, self._high = min(low, self._low), max(high, self._high)


class HeightColors(MappedColors):
    """Height shows the points' form, so its range goes with them when they travel far."""

    def _widen(self, low: float, high: float) -> None:
        super()._widen(low, high)
        if 0 < high - low < _LEAST_SHARE * (self._high - self._low):
            self._low, self._high = low, high


def choose(table: Table, position: list[int], options: StyleOptions) -> UniformColor:
    """What `--color-by` names, or else the first that the file has of: colours, elements, types,
    speed, a single other quantity, height. A column that is constant does not count."""
    if options.color_by:
        return _chosen(table, options.color_by, log=options.log)
    if options.density:
        return UniformColor()
    if columns := color_columns.find(table, position):
        parts = len(columns) > 1 and options.background is None
        if not parts or any(_has_positive_value(table, index) for index in columns[:3]):
            return DirectColors(columns)
        log.warning("its colours are all black, and are used only with a --background")
    if (index := element_column(table)) is not None:
        return CategoricalColors(table, index)
    passed_over: list[int] = []
    for chosen, needed in _candidates(table, position, columns, options):
        # A run may start from rest, and its colours should not change after one frame.
        early = isinstance(chosen, MappedColors) and 0 < (table.progress or 0) < 1
        if not needed or early or any(_varies(table, index) for index in needed):
            break
        passed_over += needed
    chosen.passed_over = passed_over
    return chosen


def _candidates(
    table: Table, position: list[int], colors: list[int], options: StyleOptions
) -> Iterator[tuple[UniformColor, list[int]]]:
    """Best first, each with the columns of which one must vary."""
    names = table.names
    found = (column_names.find(names, k) for k in _ELEMENTS + _KINDS)
    kinds = [index for index in found if index is not None and index not in position]
    if not names[0] and not table.is_numeric(0) and len(table.coded(0)[1]) <= _FEW_KINDS:
        kinds.append(0)
    for index in kinds:
        yield CategoricalColors(table, index), [index]
    speed = column_names.speed(names)
    if speed and not set(speed) & set(position) and _is_readable(table, speed):
        yield MappedColors("speed", speed, log=options.log), speed
    others = [
        index
        for index, name in enumerate(names)
        if index not in position + colors and table.is_numeric(index)
        if column_names.key(name) not in _COUNTERS + _KINDS and (name or index > position[-1])
    ]
    if len(others) == 1 and _is_readable(table, others):
        yield MappedColors(table.title(others[0]), others, log=options.log), others
    if len(position) == 3 and not (table.atomic and kinds):  # Atoms of one type look alike.
        height = position[options.up]
        numbered = re.search(r"^$|\[\d\]$|:\d$", names[height])
        title = "xyz"[options.up] if numbered else names[height]
        heights = table.numbers(height)[:: len(table) // 10_000 + 1]
        if np.fmin.reduce(heights) < np.fmax.reduce(heights):
            yield HeightColors(title, [height], log=options.log), []
    yield UniformColor(), []


def _has_positive_value(table: Table, index: int) -> bool:
    column = table.columns[index]
    return bool(np.fmax.reduce(column if column.dtype.kind in "uif" else table.numbers(index)) > 0)


def _varies(table: Table, index: int) -> bool:
    column = table.columns[index]
    return any(np.any(column[rows] != column[0]) for rows in blocks(len(column)))


def element_column(table: Table) -> int | None:
    """The column of chemical symbols. Kinds named A, B and C are not boron and carbon."""
    index = column_names.find(
        table.names, *_ELEMENTS, "atom", *(_KINDS[:1] if table.atomic else ())
    )
    if index is None or table.is_numeric(index):
        return None
    labels = [label for label in table.coded(index)[1] if label not in ("", chemical_elements.SITE)]
    chemical = sum(chemical_elements.number(label) > 0 for label in labels)
    return index if "A" not in labels and 2 * chemical > len(labels) else None


def _is_readable(table: Table, columns: Sequence[int]) -> bool:
    """A fault in a column that nobody asked for is reported, but the points are still shown."""
    try:
        parts = [table.numbers(index) for index in columns]
        finite = (np.isfinite([part[rows] for part in parts]) for rows in blocks(len(table)))
        return any(block.all(axis=0).any() for block in finite)
    except FileError as error:
        log.warning("%s; that column is not used", error)
        return False


def _chosen(table: Table, words: Sequence[str], *, log: bool) -> UniformColor:
    if list(words) == ["none"] and "none" not in table.names:
        return UniformColor()
    columns = [k for word in words for k in column_names.quantity(table.names, word, "--color-by")]
    if len(words) in (3, 4) or (
        len(columns) > 2 and columns == color_columns.rgb_columns(table.names)
    ):
        if len(columns) > 4:
            raise FileError("--color-by: several columns are red, green, blue and maybe alpha")
        return DirectColors(columns)
    if len(words) > 1:
        raise FileError("--color-by takes one column or vector, or red, green and blue")
    if len(columns) > 1:
        return MappedColors("speed" if words[0] == "speed" else f"|{words[0]}|", columns, log=log)
    (index,) = columns
    if table.is_numeric(index) and column_names.key(table.names[index]) not in _KINDS + _ELEMENTS:
        return MappedColors(table.title(index), columns, log=log)
    return (
        DirectColors(columns)
        if color_columns.holds_names(table, index)
        else CategoricalColors(table, index)
    )
