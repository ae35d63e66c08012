"""One picture from many MPI ranks, each with its own particles in its own server.

Every function here is collective: all ranks of `comm` call it, and if one fails, all raise.
Only pictures and a few numbers pass between ranks. Needs the `mpi` extra.
"""

import math
import os
from contextlib import ExitStack
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _open_scene
from ._api.queries import Floats, Id, Size
from ._api.scene import Scene
from ._arguments.validators import numeric
from ._extras import require
from ._mpi.collective import Intracomm, first, on_every_rank, on_first_rank
from ._mpi.compositing import Shot
from ._mpi.live_page import LivePage
from ._mpi.merge import merge
from ._mpi.overlay_server import OverlayServer, mirror_settings
from ._protocol.codec import Image

__all__ = ["color_range", "fit", "screenshot", "spawn", "web"]

Overlay = Literal[False, "figure"]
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
        asker = node.allreduce([node.rank] if shared else [], op=first)
        memory = on_every_rank(comm, lambda: _usual_memory() if node.rank in asker else 0)
        memory = node.allreduce(memory) // node.size
    finally:
        node.Free()
    if shared:
        options["max_memory"] = memory
    with ExitStack() as started:
        scene = on_every_rank(
            comm, lambda: started.enter_context(_open_scene.spawn(**shares | options))
        )
        on_every_rank(comm, lambda: None if options.get("play") else scene.call("clock", time=0))
        started.pop_all()
    return scene


def _usual_memory() -> int:
    """A server knows the limits that a scheduler has set."""
    with _open_scene.spawn(headless=True, backend="cpu", threads=1) as scene:
        return int(scene.call("hello")["limits"]["max_memory"])


@overload
def screenshot(
    scene: Scene,
    comm: Intracomm,
    *,
    size: Size = ...,
    scale: float = ...,
    overlay: Overlay = ...,
    stack_at: ArrayLike | None = ...,
) -> Image | None: ...


@overload
def screenshot(
    scene: Scene,
    comm: Intracomm,
    *,
    size: Size = ...,
    scale: float = ...,
    overlay: Overlay = ...,
    field: Id,
) -> tuple[Image, Floats, float] | None: ...


def screenshot(
    scene: Scene,
    comm: Intracomm,
    *,
    size: Size = None,
    scale: float = 1,
    overlay: Overlay = False,
    stack_at: ArrayLike | None = None,
    field: Id | None = None,
) -> Any:
    """The picture of all ranks' sprites on rank 0, as `Scene.screenshot` gives it; None elsewhere.

    It is exact if the sprites are opaque in one layer, with no trails, or are densities, or if all
    are additive. Any other scene raises an `Error` with the code `unsupported`, unless `stack_at`
    asks for an approximation. All ranks draw at one scene time, the latest on their clocks.

    Args:
        size: `(width, height)`, if not the frame's.
        scale: Multiplies all that is measured in pixels.
        overlay: `"figure"` adds rank 0's title, label, tripod and scale bar, and all ranks' legend.
        stack_at: A point in the middle of this rank's sprites. The ranks' whole pictures are laid
            over one another from the farthest point to the nearest, which is wrong wherever
            sprites of two ranks interleave.
        field: Return `(picture, field, pixel_area)`, with this density summed over the ranks.
    """
    if overlay not in (False, "figure"):
        raise ValueError(f"overlay: a merged picture takes 'figure' or False, not {overlay!r}")
    shot = Shot(size, scale, has_overlay=bool(overlay), stack_at=stack_at, field=field)
    result, legends = merge(scene, comm, shot)
    if not overlay:
        return result
    resources = scene._context.resources
    server = on_first_rank(comm, lambda: resources.helper("overlay", lambda: OverlayServer(scene)))
    mirror_settings(scene, comm, server)

    def draw_over() -> Any:
        assert server
        server.set_legends(legends)
        picture, *rest = (result,) if field is None else result
        viewport = scene.call("list", _viewport=picture.shape[1::-1])["_viewport"]
        picture = server.draw_over(picture, viewport["camera"], scale)
        return picture if field is None else (picture, *rest)

    return on_first_rank(comm, draw_over)


def web(
    scene: Scene,
    comm: Intracomm,
    *,
    port: int = 0,
    host: str = "127.0.0.1",
    url: str | None = None,
) -> LivePage:
    """Serve the merged picture from rank 0, as `Scene.web` does, until the scene is closed.

    Every rank then calls the result's `refresh` between steps, and its `wait` after the last.
    """
    return LivePage(scene, comm, {"port": port, "host": host, "url": url})


def fit(scene: Scene, comm: Intracomm, position: ArrayLike) -> dict[str, Any]:
    """Give every rank one camera that frames all ranks' `position` rows, and return it.

    The direction and the projection are those of rank 0's camera. Rows are in world space, and
    the sprites' own sizes are not counted.
    """
    low, high = _extent(comm, on_every_rank(comm, lambda: _points(position)))
    start = on_every_rank(comm, lambda: (scene.call("camera"), scene.call("hello")["size"]))
    camera, (width, height) = comm.bcast(start)
    if low[0] <= high[0]:
        camera |= _fitted_camera(camera, low, high, width / height)
    return on_every_rank(comm, lambda: scene.camera(**camera))


def color_range(comm: Intracomm, value: ArrayLike) -> tuple[float, float]:
    """The least and greatest finite `value` on any rank, for `range`; `(0, 1)` if there is none."""
    column = on_every_rank(comm, lambda: _numbers(value).reshape(-1, 1))
    (low,), (high,) = _extent(comm, column)
    return (float(low), float(high)) if low <= high else (0.0, 1.0)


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
