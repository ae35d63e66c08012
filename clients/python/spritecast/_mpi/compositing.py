"""Sort-last compositing of MPI ranks' pictures: by depth, by sum, or in back-to-front order."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._api.queries import Id, Size
from .._api.scene import Scene
from .._arguments import validators as check
from .._extras import require
from .._protocol.codec import Image, with_arrays
from .resolve import Field, Projection, Surface, resolver_of

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Pixels = NDArray[Any]
Facts = set[tuple[str, Any]]

_NO_BOX = [[np.inf] * 3, [-np.inf] * 3]
_FLIP = np.array([[1], [-1]])  # So that one minimum joins both corners of boxes.


class View:
    """What one rank is about to draw."""

    def __init__(
        self, scene: Scene, size: Size, stack_at: ArrayLike | None, field: Id | None
    ) -> None:
        self.scene = scene
        self.field = None if field is None else str(check.identifier(field, "field"))
        self.size = check.integers(scene.call("hello")["size"] if size is None else size, "size")
        self.stack_at = None if stack_at is None else check.point(stack_at, "stack_at")
        self.camera = scene.call("camera")
        # The other projection's key does not show, and may be left from each rank's own fit.
        self.camera.pop("height" if self.camera.get("projection") == "perspective" else "fov", None)
        contents = scene.call("list", details=True)
        self.background, self.guides = contents["background"], contents["guides"]
        self.effects = {key: contents[key] for key in ("occlusion", "outline")}
        self.objects = [item for item in contents["objects"] if item["visible"] and item["count"]]
        self.densities = {item["id"]: item for item in contents["objects"] if "density" in item}
        self.boxes = {id: item["density"].pop("box") for id, item in self.densities.items()}

    def facts(self) -> Facts:
        """Ranks that agree give the same facts, so that the union of all stays small."""
        facts: Facts = {
            ("camera", repr(self.camera)),
            ("picture size", tuple(self.size)),
            ("background", tuple(self.background)),
            ("occlusion or outline", tuple(self.effects.values())),
            ("use of stack_at", self.stack_at is not None),
            ("field", self.field),
            ("guides", self.guides),
        }
        if self.field in self.densities:
            facts.add(("field's space", self.densities[self.field]["space"]))
        for order, item in enumerate(self.objects):
            place = {key: item[key] for key in ("layer", "space")}
            facts.add(("blend", item["blend"]))
            if "density" in item:
                facts.add(("density", (item["id"], json.dumps(item["density"] | place))))
                facts.add(("order", (order, item["id"])))
                continue
            facts.add(("layer", tuple(place.items())))
            if item["range"]:
                facts.add(("range", (item["id"], *item["range"])))
        return facts

    def picture(self) -> Image:
        return self.scene.screenshot(size=self.size)

    @contextmanager
    def without(self, objects: Iterable[dict[str, Any]]) -> Iterator[None]:
        with ExitStack() as restore:
            for item in objects:
                self.scene.update(item["id"], visible=False)
                restore.callback(self.scene.update, item["id"], visible=True)
            yield

    @contextmanager
    def unshaded(self) -> Iterator[None]:
        self.scene.call("view", occlusion=0, outline=0)
        try:
            yield
        finally:
            self.scene.call("view", **self.effects)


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


def draw_depth(view: View, *, guides: bool = True) -> Pixels:
    shot = with_arrays(
        view.scene.call("screenshot", format="rgba", size=view.size, depth=True, guides=guides)
    )
    depth = shot["depth"].view(np.uint32)
    return np.dstack([depth, np.frombuffer(shot["data"], np.uint32).reshape(depth.shape)])


def nearest(pixels: Pixels, _: View, comm: Intracomm) -> Pixels | None:
    def cover(under: Pixels, over: Pixels) -> None:
        nearer = under.view(np.float32)[:, 0] < over.view(np.float32)[:, 0]
        np.copyto(over.view(np.uint64)[:, 0], under.view(np.uint64)[:, 0], where=nearer)

    return _reduce(comm, pixels, cover)


def colors(pixels: Pixels) -> Image:
    return np.ascontiguousarray(pixels[..., 1:]).view(np.uint8)


class Buffers:
    """Opaque pixels before their effects, and fields before their colours.

    Its parts are the pixels of the opaque sprites and those of the guides, which are never shaded,
    either of which may be None; and then each field's weights and any moments.
    """

    def __init__(self, seen: dict[str, set[Any]]) -> None:
        styles = dict(seen["density"])
        self._styles = {id: json.loads(styles[id]) for _, id in sorted(seen["order"])}
        self._means = {id: style.pop("mean") for id, style in self._styles.items()}
        self._place = dict(min(seen["layer"], default={"space": "world"}))
        self._has_surface = "opaque" in seen["blend"]
        self._has_guides = True in seen["guides"]
        self._field_space = min(seen["field's space"], default="world")

    def draw(self, view: View) -> list[Pixels | None]:
        densities = {item["id"]: item for item in view.objects if "density" in item}
        parts: list[Pixels | None] = [None, None]
        if self._has_surface:
            with view.unshaded(), view.without(densities.values()):
                parts[0] = draw_depth(view, guides=False)
        if self._has_guides:
            parts[1] = _draw_guides(view)
        for id, mean in self._means.items():
            nothing = np.zeros((*view.size[::-1], 1 + mean))
            parts.append(_draw_sums(view, id) if id in densities else nothing)
        return parts

    def merge(self, parts: list[Any], view: View, comm: Intracomm) -> list[Any] | None:
        def add(under: Pixels, over: Pixels) -> None:
            over += under

        merged = [None if part is None else nearest(part, view, comm) for part in parts[:2]]
        merged += [_reduce(comm, sums, add) for sums in parts[2:]]
        shown = view.boxes.keys() & {item["id"] for item in view.objects}
        own = np.array([view.boxes[id] if id in shown else _NO_BOX for id in self._styles])
        boxes = comm.allreduce(own.reshape(-1, 2, 3) * _FLIP, op=np.minimum) * _FLIP
        return None if comm.rank else [boxes, *merged]

    def finish(self, parts: list[Any], view: View) -> Any:
        boxes, opaque, guides, *sums = parts
        # As a server adds its guides: before all else, and blended if they would be shaded.
        lines = {"space": "world", "blend": "alpha" if any(view.effects.values()) else "opaque"}
        surfaces = [
            Surface(colors(part), part[..., 0].view(np.float32), style)
            for part, style in ((guides, lines), (opaque, self._place))
            if part is not None
        ]
        fields = {
            id: Field(own[..., 0], _means(own), style, _beyond_target(box, view.camera))
            for (id, style), own, box in zip(self._styles.items(), sums, boxes, strict=True)
        }
        projection, setting = Projection(view.camera, view.size), {"background": view.background}
        picture = resolver_of(view.scene).draw(
            projection, setting | view.effects, surfaces, [*fields.values()]
        )
        if view.field is None:
            return picture
        weights, means, *_ = fields.get(view.field, Field(np.zeros(picture.shape[:2]), None, {}))
        field = _narrowed(weights if means is None else means)
        return picture, field, projection.pixel_area(self._field_space)


def _draw_guides(view: View) -> Pixels:
    """With effects on, guides are blended: they cross in another order, and leave no depth."""
    with view.without(view.objects):
        with view.unshaded():
            pixels = draw_depth(view)
        if any(view.effects.values()):
            pixels[..., 1:] = view.picture().view(np.uint32)
    return pixels


def _beyond_target(box: Pixels, camera: dict[str, Any]) -> float:
    """A density meets opaque sprites at the target's depth, or the nearest to it in its box."""
    if not np.isfinite(box).all():
        return 0
    target, forward = _view_axis(camera)
    ends = (box - target) * forward
    return float(np.clip(0, ends.min(axis=0).sum(), ends.max(axis=0).sum()))


def _view_axis(camera: dict[str, Any]) -> tuple[Pixels, Pixels]:
    """The target, and the unit vector along the view. The 2D view looks down the Z axis."""
    target = np.array(camera.get("target", [0, 0, 0]))
    forward = target - camera.get("position", [0, 0, 1])
    return target, forward / math.hypot(*forward)


def _draw_sums(view: View, id: str) -> Pixels:
    shot = with_arrays(view.scene.call("screenshot", format="rgba", size=view.size, field=id))
    weights: Pixels = shot.get("weights", shot["field"]).astype(float)
    if "weights" not in shot:
        return weights[..., None]
    return np.dstack([weights, np.where(weights == 0, 0, weights * shot["field"])])


def _narrowed(field: Pixels) -> Pixels:
    """As a server returns it: single precision, unless that cannot hold it."""
    single, sizes = np.finfo(np.float32), np.abs(field)
    beyond = (sizes > single.max) | ((sizes > 0) & (sizes < single.tiny))
    return field if beyond.any() else field.astype(np.float32)


def _means(sums: Pixels) -> Pixels | None:
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums[..., 1] / sums[..., 0] if sums.shape[2] > 1 else None


# Additive: the picture without sprites, and the emission that the sprites add to it.


def draw_emission(view: View) -> Pixels:
    lit = view.picture()
    if not view.guides:
        return np.array([np.broadcast_to(_bytes(np.array(view.background)), lit.shape), lit])
    with view.without(view.objects):
        return np.array([view.picture(), lit])


def sum_emission(pictures: Pixels, _: View, comm: Intracomm) -> Image | None:
    def cover(under: Pixels, over: Pixels) -> None:
        over += np.minimum(under, 255 - over)

    bare, lit = pictures
    return _reduce(comm, lit - np.minimum(bare, lit) if comm.rank else lit, cover)


# Stacked: premultiplied colour and alpha, as floats, over no background.


def draw_transparent(view: View) -> Pixels:
    view.scene.call("view", background=[0, 0, 0, 0])
    try:
        return _premultiplied(view.picture() / np.float32(255))
    finally:
        view.scene.call("view", background=view.background)


def stack(pixels: Pixels, view: View, comm: Intracomm) -> Image | None:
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
    """Along the view, as the server sorts sprites."""
    return float(np.dot(view.stack_at or [0, 0, 0], _view_axis(view.camera)[1]))


def _premultiplied(rgba: Pixels) -> Pixels:
    rgba[..., :3] *= rgba[..., 3:]
    return rgba


def _bytes(rgba: Pixels) -> Image:
    image: Image = (np.clip(rgba, 0, 1) * 255 + 0.5).astype(np.uint8)
    return image
