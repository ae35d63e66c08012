"""Converts a file's tables to the keywords of sprite objects."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

import numpy as np

from ..model import column_names, ellipsoid_columns, object_data, periodic_cell, position_columns
from ..model.errors import FileError, as_file_error, log
from ..model.table import DEGREES, Cell, Floats, Hints, Keys, Table
from ..sources.file_series import Source
from . import bonds, bounding_box, coloring, plot_axes, surfaces
from .bounding_box import Extent
from .options import StyleOptions
from .point_sizes import Sizes
from .row_keys import RowKeys

# Without its darkest quarter, which is lost against black.
_BRIGHT_VIRIDIS = ["#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725"]
_DENSITY_COLORS = "inferno"
MOST_DATA = 64  # the protocol's limit on an object's columns
SOLID_SHAPES = ("sphere", "ellipsoid")
_KEPT = "--where"  # the column of data that says which rows pass it
_BALL, _JOINT, _STICK = 0.5, 0.2, 0.22  # as shares of the usual diameter
_METRES_PER_DEGREE = np.radians(6_371_000)


@dataclass(frozen=True)
class StyledFrame:
    """A frame, as it is to be drawn."""

    position: Floats
    keys: Keys = field(default_factory=dict)
    arrows: Keys | None = None  # of a second object at the same positions
    # For each mesh that some rows have, a further object of all the rows: how its keys differ.
    shapes: Sequence[Keys] = ()
    walls: Sequence[surfaces.Wall] = ()
    extent: Extent | None = None
    cell: Cell | None = None
    axes: plot_axes.PlotAxes | None = None
    units: str | None = None
    colored_by: str = ""  # the quantity that the colours measure
    legend: bool = False
    dark: bool = False  # its own colours need a light background
    label: str | None = None
    progress: float | None = None


def read_frames(source: Source, options: StyleOptions, every: int = 1) -> Iterator[StyledFrame]:
    """Yields a frame at a time, and at least one. A `FileError` can follow those that are sound."""
    styler = FrameStyler(source.hints, options)
    for load in islice(source.index(), 0, None, every):
        yield styler.styled(load())
    styler.finish(source.name)


def _label(table: Table) -> str | None:
    step = None if table.step is None else f"timestep {table.step}"
    time = None if table.time is None else f"time {table.time:.6g}"
    return ", ".join(filter(None, (step, time, table.label))) or None


def _names(table: Table) -> tuple[list[str], bool]:
    return list(table.names), table.faces is not None


def _measured(position: Floats) -> Extent:
    if (span := bounding_box.measure(position)) is None:
        raise FileError("no row has a finite position")
    return span


def _local_projection(first: Floats) -> Callable[[Floats], Floats]:
    """From degrees and heights to metres: equirectangular, about the middle of the first points."""
    longitude, latitude = np.nanmedian(first[:: len(first) // 1000 + 1, :2], axis=0)
    east = _METRES_PER_DEGREE * np.cos(np.radians(latitude))

    def project(position: Floats) -> Floats:
        metres: Floats = position - np.array([longitude, latitude, 0])
        metres *= np.array([east, _METRES_PER_DEGREE, 1])
        return metres

    return project


class FrameStyler:
    """Turns tables into frames, and keeps to the choices that it made for the first."""

    def __init__(self, hints: Hints, options: StyleOptions) -> None:
        self._hints, self.options = hints, options
        self._choices: _Choices | None = None
        self._drawn = False

    def styled(self, table: Table) -> StyledFrame:
        cell, walls = table.cell, list(table.walls)
        if table.faces and table.faces.particles is not None:
            walls.append(table)
            table = table.take(table.faces.particles)
        if walls and cell and not (np.any(cell.periodic) or self.options.replicate):
            cell = None  # It only limits the run, and the walls are the scene.
        units = "m" if table.units == DEGREES else table.units
        frame = StyledFrame(np.zeros((0, 3)), walls=[*map(surfaces.Wall, walls)], cell=cell)
        frame = replace(frame, units=units, label=_label(table), progress=table.progress)
        if not len(table):
            return frame
        self._drawn = True
        with as_file_error(table.source, "points"):
            if self._choices is None or self._choices.names != _names(table):
                self._choices = _Choices(table, self._hints, self.options)
            return self._choices.fill(frame, table, self.options)

    def finish(self, name: str) -> None:
        if not self._drawn:
            raise FileError(f"{name}: there are no points in it")


class _Choices:
    """Those made for one set of columns, on the first frame that has them."""

    def __init__(self, table: Table, hints: Hints, options: StyleOptions) -> None:
        self.names = _names(table)
        self._columns = position_columns.find(table, hints.columns)
        position = position_columns.read(table, self._columns)
        span = _measured(position)
        axes = self._axes = plot_axes.choose(table, self._columns, span, options, hints)
        self._projection: Callable[[Floats], Floats] | None = None
        if axes and axes.factors is not None:
            self._projection = partial(np.multiply, axes.factors)
        elif table.units == DEGREES and not axes:
            self._projection = _local_projection(position)
            log.info("its degrees are drawn as metres east and north of its middle")
        if self._projection:
            position = self._projection(position)
            span = _measured(position)
        self._first: tuple[Floats, Extent | None] | None = position, span
        self.colors: coloring.UniformColor | None = None  # until they are chosen
        self._element_colors: coloring.MappedColors | None = None
        self._element_names: list[str] | None = None
        self._sizes = Sizes(table, position, span, options, spatial=not axes or axes.spatial)
        self._row_keys = RowKeys(table)
        self._arrow_scale = options.arrow_scale
        self._warned: set[str] = set()
        spans = span.corners[1] - span.corners[0]
        if spans.max() > plot_axes.MOST_ELONGATION * np.median(spans) > 0 and not self._axes:
            message = "%s spans %.3g times as much as the other axes; --stretch would even them"
            log.warning(message, "xyz"[spans.argmax()], spans.max() / np.median(spans))

    def _choose_colors(self, table: Table, options: StyleOptions) -> coloring.UniformColor:
        own = surfaces.element_colors(table, options)
        unasked = replace(options, color_by=()) if own else options
        colors = coloring.choose(table, self._columns, unasked)
        by_height = isinstance(colors, coloring.HeightColors)
        if table.faces and not options.color_by and colors.title and not by_height:
            own = None  # What its vertices have shows more.
        if (table.faces and by_height) or (own and isinstance(colors, coloring.MappedColors)):
            colors = coloring.UniformColor()
        self._element_colors, colors.mapless = own, own is not None
        by_value = own or isinstance(colors, coloring.MappedColors)
        colors.summed = options.density
        if options.density and isinstance(colors, coloring.DirectColors):
            raise FileError("--density takes --color-by only with a column of numbers or labels")
        if options.density and options.colormap and isinstance(colors, coloring.CategoricalColors):
            raise FileError("--colormap is for numbers, and --color-by names labels")
        if (options.colormap or options.range or options.log) and not (by_value or options.density):
            raise FileError("--colormap and --range need --color-by with numbers, as does --log")
        where = ", ".join(table.title(index) for index in self._columns)
        how = f", coloured by {title}" if (title := (own or colors).title) else ""
        if table.faces:
            how = f" and {len(table.faces.triangles):,} triangles{how}"
        elif own and table.bond_data is not None:
            how = f" and {len(table.bond_data):,} links{how}"
        log.info("%s at %s%s", f"{len(table):,} point" + "s" * (len(table) > 1), where, how)
        return colors

    def _warn_once(self, message: str, *values: object) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning(message, *values)

    def fill(self, frame: StyledFrame, table: Table, options: StyleOptions) -> StyledFrame:
        frame = replace(frame, axes=self._axes)
        if self._axes and not self._axes.spatial:
            frame = replace(frame, cell=None, walls=(), units=None)
            table = replace(table, cell=None, bond_data=None)
        if self._axes:
            plot_axes.check_options(self._axes, options)
        table, options = self._filter_links(table, options)
        data = surfaces.element_data(table)
        if data and data.names != self._element_names:
            self._element_names, self.colors = list(data.names), None
        if self.colors is None or self.colors.is_outdone(table):
            self.colors = self._choose_colors(table, options)
        colors = self.colors
        position, span = self._place(table)
        keys = colors.keys(table)
        if table.faces and not options.density:
            keys["faces"] = surfaces.faces_of(table) | {"value": None}
        if "faces" not in keys or options.size is not None:
            keys |= self._sizes.keys(table)
            round = self._sizes.round and (table.atomic or len(self._columns) == 3)
            keys.setdefault("shape", "sphere" if round else "disc")
        if options.bonds is not None or table.bond_data is not None:
            self._add_bonds(keys, table, position, options)
        colored_by = colors.title if "value" in keys else ""
        if self._element_colors and data and not options.bonds:
            colored_by = self._element_colors.title
            mapped = self._element_colors.keys(data)
            elements = keys["faces" if table.faces else "links"]
            elements["value"] = mapped["value"]
            if "size" in elements:
                elements["size"] = elements["size"] * surfaces.link_widths(mapped["value"])
            keys |= {"range": mapped["range"]} | ({} if colors.title else {"color": surfaces.GREY})
        if colored_by:
            keys["colormap"] = options.colormap or _BRIGHT_VIRIDIS
            keys["range"] = options.range or keys["range"]
        if options.density:
            colored_by = self._add_density(keys, table, options, colors.title)
        if options.legend and colored_by and not (options.density and "color_by" in keys):
            colored_by = object_data.shortened(options.legend, object_data.MOST_NAME_BYTES)
        elif options.legend and "color_by" in keys:
            name = object_data.shortened(options.legend, object_data.MOST_NAME_BYTES)
            keys |= {"data": {name: keys["data"][keys["color_by"]]}, "color_by": name}
        if options.log:
            keys["norm"] = "log"
        if options.trail:
            keys |= {"trail": options.trail, "links": keys.get("links", {"size_px": 1.5})}
        if "links" in keys:
            keys["links"]["max_length"] = _half_cell(table.cell, span)
        shapes = self._add_meshes(keys, table, options)
        shared = self._shared(table, options)
        arrows = self._arrows(table, options) | shared if options.arrows is not None else None
        columns = keys.pop("data", {}) | shared.get("data", {})
        wants_key = (options.data or options.trail) and not {"data", "key"} & options.keys.keys()
        if wants_key and (found := self._row_keys.column(table)):
            keys["key"] = found[0]
            columns.setdefault(*found)
        keys |= shared | {"data": self._data(table, columns) if options.data else columns}
        legend = bool(colored_by) or "color_by" in keys
        frame = replace(
            frame, position=position, keys=keys, arrows=arrows, extent=span, shapes=shapes
        )
        return replace(frame, colored_by=colored_by, legend=legend, dark=colors.dark)

    def _filter_links(self, table: Table, options: StyleOptions) -> tuple[Table, StyleOptions]:
        """Applies the tests of `--where` that name only the links' columns, and leaves the rest."""
        pairs, data = table.bonds, table.bond_data
        if pairs is None or data is None:
            return table, options
        tests = [test for where in options.where for test in where.factors()]
        own = [where for where in tests if where.fits(data) and not where.fits(table)]
        if not own:
            return table, options
        kept = np.flatnonzero(np.logical_and.reduce([where.keeps(data) for where in own]))
        self._warn_once("--where keeps %d of %d links", len(kept), len(data))
        table = replace(table, bonds=pairs[kept], bond_data=data.take(kept))
        return table, replace(options, where=[where for where in tests if where not in own])

    def _place(self, table: Table) -> tuple[Floats, Extent | None]:
        if self._first:
            (position, span), self._first = self._first, None
        else:
            position = position_columns.read(table, self._columns)
            position = self._projection(position) if self._projection else position
            span = bounding_box.measure(position)
        if span is None or len(span.missing):
            count, row = (len(span.missing), span.missing[0]) if span else (len(table), 0)
            message = "%d of %d rows have no finite position and are not drawn; the first is %s"
            self._warn_once(message, count, len(table), table.place(row))
        if span and len(span.outliers):
            message = "%d of %d points lie far from the rest, outside the view; the first is %s"
            self._warn_once(message, len(span.outliers), len(table), table.place(span.outliers[0]))
        return position, span

    def _add_density(self, keys: Keys, table: Table, options: StyleOptions, title: str) -> str:
        """Returns what the field measures."""
        keys.pop("color", None)
        keys |= {"blend": "density", "range": options.range}
        if "color_by" not in keys:
            keys["colormap"] = options.colormap or _DENSITY_COLORS
        elif not options.range or options.range[0] > 0:
            keys["norm"] = "log"  # or small clusters would be all but clear
        weight = options.weight or table.weight
        if weight and weight != "none":
            keys["weight"] = table.lengths(column_names.quantity(table.names, weight, "--weight"))
            if count := len(table) - np.count_nonzero(np.isfinite(keys["weight"])):
                message = "%d of %d rows have no finite %s, and are left out of the density"
                self._warn_once(message, count, len(table), weight)
        if "value" in keys or "color_by" in keys:
            return f"mean {title}" if "value" in keys else f"density by {title}"
        return f"density of {weight}" if "weight" in keys else "density"

    def _add_bonds(self, keys: Keys, table: Table, position: Floats, options: StyleOptions) -> None:
        if table.bonds is not None and table.bond_data is not None and not options.bonds:
            pairs = table.bonds
        elif not len(pairs := bonds.find(table, position, options.bonds or 0)):
            advice = "" if options.bonds else "; a length, as in --bonds 1.2, sets their reach"
            self._warn_once("--bonds: none were found in a frame%s", advice)
        periodic = periodic_cell.links_wrap(position, pairs, table.cell)
        keys["links"] = {"pairs": pairs, "periodic": periodic, "value": None}
        if "size" in keys and keys["shape"] in SOLID_SHAPES:
            usual = float(np.nanquantile(keys["size"], 0.9))
            keys["links"] |= {"shape": "rod", "size": _STICK * usual}
        if "size" in keys and options.size is None:
            keys["size"] = keys["size"] * (_JOINT if self._element_colors else _BALL)

    def _add_meshes(self, keys: Keys, table: Table, options: StyleOptions) -> list[Keys]:
        """An object has one mesh, so each is a copy in which the other rows have no size."""
        if not table.meshes or not self._sizes.has_file_shapes:
            return []
        turned = ellipsoid_columns.orientations(table)
        shapes = [
            {"mesh": mesh, "size": rows.astype(np.float32), **turned} for mesh, rows in table.meshes
        ]
        plain = ~np.logical_or.reduce([rows for _, rows in table.meshes])
        if plain.any():
            keys["size"] = (np.transpose(keys["size"]) * plain).T
        else:
            keys |= shapes.pop()
        return shapes

    def _shared(self, table: Table, options: StyleOptions) -> Keys:
        """The keys that the arrows have too."""
        keys: Keys = {}
        if options.replicate:
            has_edge = table.cell.edges.any(axis=1) if table.cell else False
            keys["repeat"] = tuple(np.where(has_edge, options.replicate, 1).tolist())
            if max(keys["repeat"]) == 1 < max(options.replicate):
                raise FileError("--replicate: it has no cell to repeat that way")
        if options.where:
            kept = np.logical_and.reduce([where.keeps(table) for where in options.where])
            self._warn_once("--where keeps %d of %d rows", np.count_nonzero(kept), len(table))
            keys |= {"data": {_KEPT: kept.view(np.uint8)}, "where": {_KEPT: {"min": 1}}}
        return keys

    def _arrows(self, table: Table, options: StyleOptions) -> Keys:
        words = options.arrows.split(",") if options.arrows else []
        if len(words) == 1:
            found = column_names.quantity(table.names, words[0], "--arrows")
        else:
            found = column_names.chosen(table.names, words, "--arrows")
        found = found or column_names.speed(table.names)
        if len(found) not in (2, 3):
            raise FileError(
                f"--arrows: name a vector, or its parts; {column_names.listing(table.names)}"
            )
        usual = self._sizes.usual or 1.0
        if self._arrow_scale is None:
            lengths = table.lengths(found)
            if len(lengths := lengths[np.isfinite(lengths) & (lengths > 0)]):
                self._arrow_scale = float(f"{3 * usual / np.quantile(lengths, 0.9):.2g}")
                log.info("arrows are drawn %g times as long as their vectors", self._arrow_scale)
        keys = {"shape": "arrow", "size": 0.25 * usual, "color": "#d9d9d9"}
        return keys | {"direction": table.matrix(found), "length": self._arrow_scale or 1}

    def _data(self, table: Table, needed: Keys) -> Keys:
        found = object_data.columns(table, () if self._projection else self._columns)
        parts = [found.get(table.title(k)) for k in column_names.speed(table.names)]
        if parts and all(isinstance(part, np.ndarray) for part in parts) and len(found) < MOST_DATA:
            found.setdefault("speed", table.lengths(column_names.speed(table.names)))
        spare = [name for name in found if name not in needed][MOST_DATA - len(needed) :]
        if spare:
            self._warn_once("only %d columns become data; %s and later do not", MOST_DATA, spare[0])
        return {name: column for name, column in found.items() if name not in spare} | needed


def _half_cell(cell: Cell | None, span: Extent | None) -> float | None:
    """A link that is longer has crossed a periodic boundary. A flat world's height is none."""
    flat = span.flat_axes[-1:] if span else []
    lengths = np.linalg.norm(cell.edges, axis=1) * cell.periodic if cell else np.zeros(3)
    lengths = np.delete(lengths, flat)
    return float(lengths[lengths > 0].min()) / 2 if np.any(lengths > 0) else None
