"""The style options that the user gave. The rest is taken from the file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .row_filter import RowFilter


@dataclass(frozen=True)
class Pixels:
    count: float


Size = float | Pixels | str | None


@dataclass(frozen=True)
class Slice:
    """Between two places along an axis. With neither, the middle tenth of the points."""

    axis: int
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class StyleOptions:
    color_by: Sequence[str] = ()
    size: Size = None
    colormap: Any = None
    range: tuple[float, float] | None = None
    log: bool = False
    density: bool = False
    weight: str | None = None
    where: Sequence[RowFilter] = ()
    slice: Slice | None = None
    replicate: tuple[int, int, int] | None = None
    bonds: float | None = None  # their greatest length, or 0 to go by the file and its elements
    arrows: str | None = None
    arrow_scale: float | None = None
    trail: int = 0
    scale_bar: str | None = None  # its unit, or "" for the file's
    view: str | None = None  # the side that it is seen from
    stretch: bool | None = None  # whether the axes have scales of their own, if that is given
    up: int = 2  # the axis that points up
    title: str | None = None
    legend: str | None = None  # the heading of the colours' key
    plot: Sequence[str] | None = None  # the frames' values to chart; if empty, the usual ones
    occlusion: float | None = None
    shadows: float | None = None
    background: Any = None
    data: bool = True  # whether anyone can ask for a row's columns
    keys: Mapping[str, Any] = field(default_factory=dict)  # of the object, over all that is chosen
