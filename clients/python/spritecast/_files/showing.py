"""`spritecast.show`, for files and for other libraries' particles."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._api.scene import Scene
from .._arguments.arrays import table_columns
from .._arguments.mesh_objects import is_mesh
from .._errors import Disconnected
from . import meshes
from .model import column_names
from .model.errors import log
from .model.reader_interface import Load, Loads, counted
from .model.table import Array, Hints, Table
from .playback.auto_camera import AutoCamera
from .playback.player import USUAL_FPS, Player
from .readers import ase_formats, mdanalysis_formats
from .reading import Frames, read
from .sources.file_series import Source
from .style import bounding_box
from .style.frame_styler import StyledFrame
from .style.options import StyleOptions
from .style.plot_axes import MOST_ELONGATION, PlotAxes


def _table_of(frame: Any) -> Table:
    """pandas numbers the columns that have no name."""
    columns = table_columns(frame) or ()
    return Table.of((name if isinstance(name, str) else "", column) for name, column in columns)


def _opener(thing: Any, columns: Sequence[str] = ()) -> Callable[[], Source] | None:
    """Other libraries' objects are known by their attributes, so that none need be imported."""
    listed = isinstance(thing, list | tuple) and len(thing) > 0
    first = thing[0] if listed else thing
    if isinstance(thing, Frames):
        return lambda: (
            replace(thing._source, hints=replace(thing._source.hints, columns=columns))
            if columns
            else thing._source
        )
    if isinstance(first, str | os.PathLike):
        return lambda: read(thing, columns=columns)._source
    index: Callable[[], Loads]
    if hasattr(first, "get_chemical_symbols"):
        images = thing if listed else [thing]
        index = partial(counted, len(images), lambda k: ase_formats.table_of(images[k]))
    elif hasattr(thing, "universe") and hasattr(thing, "atoms"):
        index = partial(mdanalysis_formats.frames_of, lambda: thing.atoms)
    elif is_mesh(thing):
        index = partial(counted, 1, lambda _: meshes.table_of(thing))
    elif not isinstance(thing, np.ndarray) and table_columns(thing) is not None:
        index = partial(counted, 1, lambda _: _table_of(thing))
    else:
        return None

    def named(load: Load) -> Table:
        return replace(load(), source=type(first).__name__)

    return lambda: Source(
        "points", lambda: (partial(named, load) for load in index()), Hints(columns)
    )


def is_readable(thing: Any) -> bool:
    """A data frame of two or three columns that name no position stays the array that it was."""
    if hasattr(thing, "iloc") and thing.ndim == 2 and thing.shape[1] in (2, 3):
        return bool(column_names.position([str(name) for name in thing.columns]))
    return _opener(thing) is not None


def show(
    thing: Any,
    spawn: Callable[[], Scene],
    keys: Mapping[str, Any],
    plot: Sequence[str] | bool = True,
    columns: Sequence[str] = (),
) -> Scene:
    """Shows the first frame as the object "points". In a window, a thread plays the rest."""
    if (opener := _opener(thing, columns)) is None:
        raise TypeError("columns: these points have no names; index the array instead")
    own = dict(keys)
    color_by = [own.pop("color_by")] if isinstance(own.get("color_by"), str) else []
    options = StyleOptions(color_by, log=bool(color_by) and own.get("norm") == "log", keys=own)
    if own.get("blend") == "density":
        weight = own.pop("weight") if isinstance(own.get("weight"), str) else None
        options = replace(options, density=True, weight=weight)
    if isinstance(own.get("size"), str):
        options = replace(options, size=own.pop("size"))
    names = [plot] if isinstance(plot, str) else () if plot is True else list(plot or ()) or None
    options = replace(options, plot=names)
    player = Player(opener(), options)
    scene = spawn()
    player.open(scene, "points")

    def play() -> None:
        report = partial(log.error, "spritecast: %s")
        with suppress(Disconnected):
            player.play(USUAL_FPS, paused=scene.headless, on_fault=report)

    threading.Thread(target=play, name="spritecast-player", daemon=True).start()
    return scene


def frame_points(scene: Scene, position: Array) -> None:
    """The server's own camera would show outliers, and the rest as a dot; or a plot as a line."""
    is_flat = position.shape[1] == 2
    position = position if not is_flat else np.pad(position, [(0, 0), (0, 1)])
    span = bounding_box.measure(position) if position.dtype.kind == "f" else None
    if not span:
        return
    spans = np.ptp(span.corners, axis=0)[:2]
    axes = None
    if is_flat and spans.max() > MOST_ELONGATION * spans.min() > 0:
        axes = PlotAxes("xy", stretch=True)
        scene.view(ticks={"x": "x", "y": "y"})
    if axes or len(span.outliers):
        AutoCamera(scene).follow(StyledFrame(position, extent=span, axes=axes), np.zeros((0, 3)))
    if len(span.outliers):
        message = "spritecast: %d of %d points lie far from the rest, outside the view"
        log.warning(message, len(span.outliers), len(position))
