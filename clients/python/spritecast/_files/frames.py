"""A file's frames, as the keywords of a sprite object."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from . import colors, positions
from .colors import Keys
from .formats import read_tables
from .sizes import Size, Sizes
from .table import Cell, FileError, Floats, Hints, Table, log

# Without its darkest quarter, which is lost against black.
_BRIGHT_VIRIDIS = ["#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"]


@dataclass(frozen=True)
class Look:
    """What the user has asked for. The rest is taken from the file."""

    color_by: Sequence[str] = ()
    size: Size = None
    colormap: str | None = None
    range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Frame:
    position: Floats
    keys: Keys
    cell: Cell | None
    colored_by: str
    label: str | None
    progress: float | None


def read_frames(path: str, hints: Hints, look: Look) -> Iterator[Frame]:
    """Yields a frame at a time. A `FileError` can follow frames that were sound."""
    reading = None
    drawn = False
    for table in read_tables(path, hints):
        if not len(table):
            yield Frame(np.zeros((0, 3)), {}, table.cell, "", table.label, table.progress)
            continue
        if reading is None or reading.names != table.names:
            reading = _Reading(table, hints, look)
        frame = reading.frame(table)
        drawn = drawn or bool(np.isfinite(frame.position).all(axis=1).any())
        yield frame
    if not drawn:
        raise FileError("no row has a finite position")


class _Reading:
    """The choices made for one set of columns, on the first frame that has them."""

    def __init__(self, table: Table, hints: Hints, look: Look) -> None:
        self.names, self._look = list(table.names), look
        self._columns = positions.find(table, hints.columns)
        position = positions.read(table, self._columns)
        self._colors = colors.choose(table, self._columns, look.color_by)
        self._sizes = Sizes(table, position, look.size)
        self._flat = len(self._columns) == 2
        self._warned = False
        by_value = isinstance(self._colors, colors.Values)
        if (look.colormap or look.range) and not by_value:
            raise FileError("--colormap and --range need --color-by with a column of numbers")
        where = ", ".join(table.title(index) for index in self._columns)
        how = f", coloured by {self._colors.title}" if self._colors.title else ""
        log.info("%s at %s%s", f"{len(table):,} point" + "s" * (len(table) > 1), where, how)

    def frame(self, table: Table) -> Frame:
        position = positions.read(table, self._columns)
        missing = np.flatnonzero(~np.isfinite(position).all(axis=1))
        if len(missing) and not self._warned:
            self._warned = True
            log.warning(
                "%d of %d rows have no finite position and are not drawn; the first is %s",
                *(len(missing), len(table), table.place(missing[0])),
            )
        keys = self._colors.keys(table) | self._sizes.keys(table)
        shaded = self._sizes.round and (table.atomic or not self._flat)
        keys["shape"] = "sphere" if shaded else "disc"
        colored_by = ""
        if "value" in keys:
            colored_by = self._colors.title
            keys["colormap"] = self._look.colormap or _BRIGHT_VIRIDIS
            keys["range"] = self._look.range or keys["range"]
        return Frame(position, keys, table.cell, colored_by, table.label, table.progress)
