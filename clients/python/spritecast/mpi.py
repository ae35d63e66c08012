"""One picture from many MPI ranks, each with its own particles in its own server.

Every function here is collective: all ranks of `comm` call it, and if one fails, all raise.
Only pictures and a few numbers pass between ranks. Needs the `mpi` extra.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _open_scene
from ._api.queries import Floats, Id, Size
from ._api.scene import Scene
from ._arguments.validators import numeric
from ._errors import Error
from ._extras import require
from ._mpi.categories import color_alike, joined_names
from ._mpi.choose_compositing import (
    by_name,
    choose,
    density_is_among_surfaces,
    object_ages,
    ties_depend_on_age,
)
from ._mpi.compositing import View
from ._protocol.codec import Image

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

__all__ = ["color_range", "fit", "screenshot", "spawn"]

_T = TypeVar("_T")
_MARGIN = 1.05


def spawn(comm: Intracomm, **options: Any) -> Scene:
    """Start a headless server for each rank. The options are those of `spritecast.spawn`.

    Unless they say otherwise, the ranks of a node take its GPUs in turn, and share its cores and
    the memory that one server would allow itself. The servers' clocks start together.
    """
    node: Any = comm.Split_type(require("mpi4py.MPI", "mpi").COMM_TYPE_SHARED)
    own = (
        os.sched_getaffinity(0)
        if hasattr(os, "sched_getaffinity")
        else {*range(os.cpu_count() or 1)}
    )
    sharers = sum(bool(own & theirs) for theirs in node.allgather(own))
    shares: dict[str, Any] = {
        "headless": True,
        "gpu": node.rank,
        "threads": max(len(own) // sharers, 1),
    }
    try:
        shared = node.size > 1 and options.get("max_memory") is None
        first = node.allreduce([node.rank] if shared else [], op=_first)
        memory = _on_every_rank(comm, lambda: _usual_memory() if node.rank in first else 0)
        memory = node.allreduce(memory) // node.size
    finally:
        node.Free()
    if shared:
        options["max_memory"] = memory
    with ExitStack() as started:
        scene = _on_every_rank(
            comm, lambda: started.enter_context(_open_scene.spawn(**shares | options))
        )
        _on_every_rank(comm, lambda: None if options.get("play") else scene.call("clock", time=0))
        started.pop_all()
    return scene


def _usual_memory() -> int:
    """A server knows the limits that a scheduler has set."""
    with _open_scene.spawn(headless=True, backend="cpu", threads=1) as scene:
        return int(scene.call("hello")["limits"]["max_memory"])


@overload
def screenshot(
    scene: Scene, comm: Intracomm, *, size: Size = ..., stack_at: ArrayLike | None = ...
) -> Image | None: ...


@overload
def screenshot(
    scene: Scene, comm: Intracomm, *, size: Size = ..., field: Id
) -> tuple[Image, Floats, float] | None: ...


def screenshot(
    scene: Scene,
    comm: Intracomm,
    *,
    size: Size = None,
    stack_at: ArrayLike | None = None,
    field: Id | None = None,
) -> Any:
    """The picture of all ranks' sprites on rank 0, as `Scene.screenshot` gives it; None elsewhere.

    It is exact if the sprites are opaque in one layer, with no trails, or are densities, or if all
    are additive. Any other scene raises an `Error` with the code `unsupported`, unless `stack_at`
    asks for an approximation. All ranks draw at one scene time, the latest on their clocks.

    Args:
        size: `(width, height)`, if not the frame's.
        stack_at: A point in the middle of this rank's sprites. The ranks' whole pictures are laid
            over one another from the farthest point to the nearest, which is wrong wherever
            sprites of two ranks interleave.
        field: Return `(picture, field, pixel_area)`, with this density summed over the ranks.
    """
    with _at_one_time(scene, comm), _undoing(comm) as undo:
        view = _on_every_rank(comm, lambda: View(scene, size, stack_at, field))
        seen = by_name(comm.allreduce(view.facts(), op=_union))
        view.ages = object_ages(seen)
        method = choose(seen, view.ages)
        if names := joined_names(seen["texts"]):
            _on_every_rank(comm, lambda: color_alike(view, names, undo))
        view.breaks_ties = density_is_among_surfaces(seen, view.ages)
        merged = method.merge(_on_every_rank(comm, lambda: method.draw(view)), view, comm)
        if ties_depend_on_age(seen, view.ages) and comm.allreduce(view.has_ties, op=max):
            view.breaks_ties = True
            merged = method.merge(_on_every_rank(comm, lambda: method.draw(view)), view, comm)
    return _on_every_rank(comm, lambda: None if merged is None else method.finish(merged, view))


@contextmanager
def _undoing(comm: Intracomm) -> Iterator[ExitStack]:
    undo = ExitStack()
    try:
        yield undo
    finally:
        _on_every_rank(comm, undo.close)


@contextmanager
def _at_one_time(scene: Scene, comm: Intracomm) -> Iterator[None]:
    """Holds the clocks at the latest of their times. Each then goes on as if it had not stopped."""
    own, start = _on_every_rank(comm, lambda: (scene.call("clock"), time.monotonic()))
    latest = comm.allreduce(own["time"], op=max)

    def set_clock(to: float, rate: float) -> None:
        try:
            if own != {"time": latest, "rate": 0}:
                scene.call("clock", time=to, rate=rate)
        except Error as error:
            if error.code != "unsupported":  # A replay keeps the time of its recording.
                raise

    def resume() -> None:
        set_clock(own["time"] + own["rate"] * (time.monotonic() - start), own["rate"])

    try:
        _on_every_rank(comm, lambda: set_clock(latest, 0))
        yield
    finally:
        _on_every_rank(comm, resume)


def fit(scene: Scene, comm: Intracomm, position: ArrayLike) -> dict[str, Any]:
    """Give every rank one camera that frames all ranks' `position` rows, and return it.

    The direction and the projection are those of rank 0's camera. Rows are in world space, and
    the sprites' own sizes are not counted.
    """
    low, high = _extent(comm, _on_every_rank(comm, lambda: _points(position)))
    start = _on_every_rank(comm, lambda: (scene.call("camera"), scene.call("hello")["size"]))
    camera, (width, height) = comm.bcast(start)
    if low[0] <= high[0]:
        camera |= _fitted_camera(camera, low, high, width / height)
    return _on_every_rank(comm, lambda: scene.camera(**camera))


def color_range(comm: Intracomm, value: ArrayLike) -> tuple[float, float]:
    """The least and greatest finite `value` on any rank, for `range`; `(0, 1)` if there is none."""
    column = _on_every_rank(comm, lambda: _numbers(value).reshape(-1, 1))
    (low,), (high,) = _extent(comm, column)
    return (float(low), float(high)) if low <= high else (0.0, 1.0)


def _on_every_rank(comm: Intracomm, work: Callable[[], _T]) -> _T:
    """A rank that raised alone would leave the others waiting for it for ever."""
    require("mpi4py.MPI", "mpi")
    try:
        result = work()
    except Exception as error:
        comm.allreduce([(comm.rank, str(error), getattr(error, "code", None))], op=_first)
        raise
    for rank, message, code in comm.allreduce([], op=_first):
        raise Error(f"rank {rank} failed: {message}", code or "invalid_argument")
    return result


def _first(ours: list[_T], theirs: list[_T]) -> list[_T]:
    return ours or theirs


def _union(ours: set[_T], theirs: set[_T]) -> set[_T]:
    return ours | theirs


def _numbers(values: ArrayLike) -> NDArray[Any]:
    array = numeric(values, "values")
    return array if array.dtype.kind == "f" else array.astype(float)


def _points(position: ArrayLike) -> NDArray[Any]:
    points = _numbers(position)
    if not points.size:
        return np.empty((0, 3))
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise ValueError(f"position: want rows of 2 or 3 numbers, but got the shape {points.shape}")
    return points if points.shape[1] == 3 else np.pad(points, [(0, 0), (0, 1)])


def _extent(comm: Intracomm, rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """The corners around all ranks' finite rows. They cross if there are none."""
    finite = np.isfinite(rows).all(axis=1)
    lows = [column.min(where=finite, initial=np.inf) for column in rows.T]
    highs = [-column.max(where=finite, initial=-np.inf) for column in rows.T]
    corners = comm.allreduce(np.array([lows, highs], float), op=np.minimum)
    return corners[0], -corners[1]


def _fitted_camera(
    camera: dict[str, Any], low: NDArray[Any], high: NDArray[Any], aspect: float
) -> dict[str, Any]:
    center, half = (low + high) / 2, (high - low) / 2 * _MARGIN
    if "rect" in camera:
        sides = np.where(half[:2] > 0, half[:2], half[:2].max() or 1)
        return {"rect": [*(center[:2] - sides), *(2 * sides)]}
    # Framing the box's sphere keeps everything in view from any side.
    radius = math.hypot(*half) or 1
    narrowest = min(aspect, 1)
    half_angle = math.atan(math.tan(math.radians(camera["fov"]) / 2) * narrowest)
    back = np.subtract(camera["position"], camera["target"])
    eye = center + back / math.hypot(*back) * radius / math.sin(half_angle)
    return {"position": eye, "target": center, "height": 2 * radius / narrowest}
