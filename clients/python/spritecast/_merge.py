"""The ways to merge the pictures of MPI ranks, and the choice among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _values as check
from ._errors import Error
from ._extras import require
from ._questions import Image, Size
from ._scene import Scene

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Pixels = NDArray[Any]
Facts = set[tuple[str, Any]]

# What must be the same on all ranks, and how to make it so.
_SHARED = {
    "camera": "call spritecast.mpi.fit, or set one camera on all",
    "picture size": "pass one size on all",
    "background": "set one on all",
    "use of stack_at": "pass it on all or on none",
}


class View:
    """What one rank is about to draw."""

    def __init__(self, scene: Scene, size: Size, stack_at: ArrayLike | None) -> None:
        self.scene = scene
        self.size = check.integers(scene.call("hello")["size"] if size is None else size, "size")
        self.stack_at = None if stack_at is None else check.point(stack_at, "stack_at")
        self.camera = scene.call("camera")
        # The other projection's key does not show, and may be left from each rank's own fit.
        self.camera.pop("height" if self.camera.get("projection") == "perspective" else "fov", None)
        contents = scene.call("list", details=True)
        self.background, self.guides = contents["background"], contents["guides"]
        self.objects = [item for item in contents["objects"] if item["visible"] and item["count"]]

    def facts(self) -> Facts:
        """Ranks that agree give the same facts, so that the union of all stays small."""
        facts: Facts = {
            ("camera", repr(self.camera)),
            ("picture size", tuple(self.size)),
            ("background", tuple(self.background)),
            ("use of stack_at", self.stack_at is not None),
        }
        for item in self.objects:
            facts |= {("blend", item["blend"]), ("layer", (item["layer"], item["space"]))}
            if item["range"]:
                facts.add(("range", (item["id"], *item["range"])))
        return facts

    def picture(self) -> Image:
        return self.scene.screenshot(size=self.size)


class Method(NamedTuple):
    draw: Callable[[View], Pixels]  # May fail; talks to no other rank.
    merge: Callable[[Pixels, View, Intracomm], Image | None]


def choose(facts: Facts) -> Method:
    """The method for the facts of all ranks. It raises alike on each."""
    seen = defaultdict(set)
    for name, value in facts:
        seen[name].add(value)
    for name, remedy in _SHARED.items():
        if len(seen[name]) > 1:
            raise Error(f"the ranks differ in their {name}: {remedy}", "invalid_argument")
    ids = [id for id, _, _ in seen["range"]]
    if len(set(ids)) < len(ids):
        id = min(id for id in ids if ids.count(id) > 1)
        raise Error(
            f"the ranks differ in the colour range of {id!r}: "
            "set range=spritecast.mpi.color_range(comm, value)",
            "invalid_argument",
        )

    if seen["use of stack_at"] == {True}:
        return Method(_draw_clear, _stack)
    if "alpha" in seen["blend"]:
        problem = "alpha-blended sprites may interleave between ranks"
    elif len(seen["blend"]) > 1:
        problem = "one rank's opaque sprites may hide another's additive ones"
    elif seen["blend"] == {"additive"}:
        if min(seen["background"])[3] == 1:
            return Method(_draw_light, _sum)
        problem = "additive sprites are on a transparent background"
    elif len(seen["layer"]) > 1:
        problem = "opaque sprites are in several layers or spaces, which depth does not order"
    else:
        return Method(_draw_depth, _nearest)
    raise Error(
        f"the ranks' pictures cannot be merged exactly: {problem}. Make all sprites opaque in one "
        "layer, or all additive, or pass stack_at for an approximation",
        "unsupported",
    )


def _reduce(
    comm: Intracomm, pixels: Pixels, cover: Callable[[Pixels, Pixels], None], root: int = 0
) -> Pixels | None:
    """Fold in rank order. `cover(under, over)` leaves its result in `over`, the higher ranks'."""
    mpi = require("mpi4py.MPI", "mpi")
    channels = pixels.shape[2]

    def fold(under: Any, over: Any, _: object) -> None:
        cover(*(np.frombuffer(part, pixels.dtype).reshape(-1, channels) for part in (under, over)))

    # MPI may cut a buffer between any two items, so an item is a whole pixel.
    pixel = mpi.BYTE.Create_contiguous(channels * pixels.itemsize).Commit()
    operation = mpi.Op.Create(fold, commute=False)
    merged = np.empty_like(pixels) if comm.rank == root else None
    try:
        comm.Reduce([pixels, pixel], merged if merged is None else [merged, pixel], operation, root)
    finally:
        operation.Free()
        pixel.Free()
    return merged


# Opaque: a depth and a colour, of 4 bytes each.


def _draw_depth(view: View) -> Pixels:
    picture, depth = view.scene.screenshot(size=view.size, depth=True)
    return np.dstack([depth.view(np.uint32), picture.view(np.uint32)])


def _nearest(pixels: Pixels, _: View, comm: Intracomm) -> Image | None:
    def cover(under: Pixels, over: Pixels) -> None:
        nearer = under.view(np.float32)[:, 0] < over.view(np.float32)[:, 0]
        np.copyto(over.view(np.uint64)[:, 0], under.view(np.uint64)[:, 0], where=nearer)

    merged = _reduce(comm, pixels, cover)
    return None if merged is None else np.ascontiguousarray(merged[..., 1:]).view(np.uint8)


# Additive: the picture without sprites, and the light that the sprites add to it.


def _draw_light(view: View) -> Pixels:
    lit = view.picture()
    if not view.guides:
        return np.array([np.broadcast_to(_bytes(np.array(view.background)), lit.shape), lit])

    def show(visible: bool) -> None:
        for item in view.objects:
            view.scene.update(item["id"], visible=visible)

    show(False)
    try:
        return np.array([view.picture(), lit])
    finally:
        show(True)


def _sum(pictures: Pixels, _: View, comm: Intracomm) -> Image | None:
    def cover(under: Pixels, over: Pixels) -> None:
        over += np.minimum(under, 255 - over)

    bare, lit = pictures
    return _reduce(comm, lit - np.minimum(bare, lit) if comm.rank else lit, cover)


# Stacked: premultiplied colour and alpha, as floats, over no background.


def _draw_clear(view: View) -> Pixels:
    view.scene.call("view", background=[0, 0, 0, 0])
    try:
        return _premultiplied(view.picture() / np.float32(255))
    finally:
        view.scene.call("view", background=view.background)


def _stack(pixels: Pixels, view: View, comm: Intracomm) -> Image | None:
    def cover(under: Pixels, over: Pixels) -> None:
        over += under * (1 - over[..., 3:])

    order = sorted(range(comm.size), key=comm.allgather(-_distance(view)).__getitem__)
    ordered: Any = comm.Split(key=order.index(comm.rank))
    try:
        merged = _reduce(ordered, pixels, cover, root=order.index(0))
    finally:
        ordered.Free()
    if merged is None:
        return None
    cover(_premultiplied(np.array(view.background, np.float32)), merged)
    merged[..., :3] /= np.maximum(merged[..., 3:], 1e-9)
    return _bytes(merged)


def _distance(view: View) -> float:
    """Along the view, as the server sorts sprites. The 2D view looks down the Z axis."""
    forward = np.subtract(
        view.camera.get("target", [0, 0, 0]), view.camera.get("position", [0, 0, 1])
    )
    return float(np.dot(view.stack_at or [0, 0, 0], forward))


def _premultiplied(rgba: Pixels) -> Pixels:
    rgba[..., :3] *= rgba[..., 3:]
    return rgba


def _bytes(rgba: Pixels) -> Image:
    image: Image = (np.clip(rgba, 0, 1) * 255 + 0.5).astype(np.uint8)
    return image
