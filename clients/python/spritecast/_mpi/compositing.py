"""Sort-last compositing of MPI ranks' pictures: by depth, by sum, or in back-to-front order."""

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._api.queries import Id, Size, view_settings
from .._api.scene import Scene
from .._arguments import validators as check
from .._extras import require
from .._protocol.codec import Image, to_array, with_arrays
from .collective import Intracomm
from .resolve import Field, Pixels, Projection, Surface, resolve

Facts = set[tuple[str, Any]]
_CHANNELS = "_red", "_green", "_blue"


class Shot(NamedTuple):
    """The picture that is asked for."""

    size: Size = None
    scale: float = 1
    camera: dict[str, Any] | None = None  # In place of the scene's.
    hidden: Collection[str] = ()
    has_overlay: bool = False
    stack_at: ArrayLike | None = None
    field: Id | None = None


class View:
    """What one rank is about to draw."""

    def __init__(self, scene: Scene, shot: Shot) -> None:
        self.scene, self.scale = scene, shot.scale
        self.field = None if shot.field is None else str(check.identifier(shot.field, "field"))
        size = scene.call("hello")["size"] if shot.size is None else shot.size
        self.size = check.integers(size, "size")
        self.stack_at = None if shot.stack_at is None else check.point(shot.stack_at, "stack_at")
        contents = scene.call("list", details=True, _viewport=self.size, _scale=self.scale)
        self.camera = dict(shot.camera or contents["_viewport"]["camera"])
        self._keys = {"size": self.size, "scale": self.scale, "camera": shot.camera}
        # Ranks merge only the plot, and `framed` adds the ticks to that.
        self.ticks = contents["_viewport"]["ticks"]
        self._margins = [int(side) for side in self.ticks["margins"]] if self.ticks else [0] * 4
        self._keys["ticks"], self._seen_by = "rect" in self.camera, dict(self.camera)
        left, top, right, bottom = self._margins
        self.size = [self.size[0] - left - right, self.size[1] - top - bottom]
        # The other projection's key does not show, and may be left from each rank's own fit.
        self.camera.pop("height" if self.camera.get("projection") == "perspective" else "fov", None)
        self.background, self.guides = contents["background"], contents["guides"]
        self.effects = {key: contents[key] for key in ("occlusion", "outline")}
        self.light, self.has_shadows = tuple(contents["_light"]), contents["_shadows"] > 0
        shown = [item for item in contents["objects"] if item["visible"] and item["count"]]
        self.objects = [item for item in shown if item["id"] not in shot.hidden]
        self.hidden = [item for item in shown if item["id"] in shot.hidden]
        self._explained = view_settings(contents).get("legend") or ()
        self.ids = [item["id"] for item in contents["objects"]]
        # Of each id among all ranks: a newer object's is higher. The guides have 0.
        self.ages: dict[str, int] = {}
        self.has_ties = False  # Whether this rank has met two colours at one depth.
        self.breaks_ties = False
        self.densities = {item["id"]: item for item in contents["objects"] if "density" in item}
        self.extents = {id: item["density"].pop("extent") for id, item in self.densities.items()}
        self.field_is_mean = False
        self.field_ranges: dict[str, Any] = {}  # Of the densities, once rank 0 has coloured them.

    def facts(self) -> Facts:
        """Ranks that agree give the same facts, so that the union of all stays small."""
        facts: Facts = {
            ("camera", repr(self.camera)),
            ("picture size", tuple(self.size)),
            ("margins", tuple(self._margins)),
            ("ticks around rows", bool(self.ticks and self.ticks["around_rows"])),
            ("background", tuple(self.background)),
            ("occlusion or outline", tuple(self.effects.values())),
            ("light", self.light),
            ("shadows", self.has_shadows),
            ("use of stack_at", self.stack_at is not None),
            ("field", self.field),
            ("guides", self.guides),
        }
        if self.field in self.densities:
            facts.add(("field's space", self.densities[self.field]["space"]))
        facts.update(("order", pair) for pair in pairwise(["", *self.ids]))
        for item in self.objects:
            place = {key: item[key] for key in ("layer", "space")}
            facts.add(("blend", item["blend"]))
            facts.add(("liquid", "_liquid" in item))
            if item.get("_trails"):
                facts.add(("trails", item["blend"]))
            if texts := item.get("_categories"):
                facts.add(("texts", (item["id"], texts["digest"], *texts["names"])))
            if "density" in item:
                moments = {"moments": 3 if texts else int(item["density"]["mean"])}
                facts.add(("density", (item["id"], json.dumps(item["density"] | place | moments))))
                continue
            facts.add(("layer", tuple(place.items())))
            facts.add(("surface", item["id"]))
            if item["range"] and not texts:
                facts.add(("range", (item["id"], *item["range"])))
        return facts

    def picture(self) -> Image:
        return to_array(self.screenshot()["data"], "u1", (*self.size[::-1], 4))

    def screenshot(self, **keys: Any) -> Any:
        shot = with_arrays(self.scene.call("screenshot", format="rgba", **self._keys, **keys))
        if any(self._margins):
            (left, top, _, _), (width, height) = self._margins, self.size
            plot = np.s_[top : top + height, left : left + width]
            shot["data"] = np.frombuffer(shot["data"], np.uint32).reshape(shot["height"], -1)
            shot |= {k: v[plot].copy() for k, v in shot.items() if isinstance(v, np.ndarray)}
            shot["data"] = shot["data"].tobytes()
        return shot

    def framed(self, result: Any, *, ticks: bool) -> Any:
        """A merged picture, or `(picture, field, pixel_area)`, with its margins and any ticks."""
        if not self.ticks:
            return result
        picture, *rest = (result,) if self.field is None else result
        left, top, right, bottom = self._margins
        sides = (top, bottom), (left, right)
        clear = _bytes(np.array(self.background) * (self.background[3] > 0)).view(np.uint32)
        whole = np.pad(picture.view(np.uint32)[..., 0], sides, constant_values=clear[0])
        data = whole.tobytes()
        if ticks:
            keys = self._keys | {"camera": self._seen_by, "ticks": True, "_pixels": data}
            with self.without(self.objects):
                data = self.scene.call("screenshot", format="rgba", **keys)["data"]
        picture = to_array(data, "u1", (*whole.shape, 4))
        if not rest:
            return picture
        empty = np.nan if self.field_is_mean else 0
        return picture, np.pad(rest[0], sides, constant_values=empty), rest[1]

    def legends(self) -> list[dict[str, Any]]:
        """What the legends explain, of the objects that this rank draws."""
        found = []
        for item in self.objects:
            if item["id"] in self._explained:
                (own,) = self.scene.call("list", id=item["id"], _legend=True)["objects"]
                names = item.get("_categories", {}).get("names")
                if legend := own["_legend"]:
                    found.append({**legend, "density": "density" in item, "names": names})
        return found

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


# Opaque: a depth and a colour, of 4 bytes each; and to break ties, the age of the pixel's object.


def _depth_and_color(view: View, guides: bool) -> Pixels:
    shot = view.screenshot(depth=True, guides=guides)
    depth = shot["depth"].view(np.uint32)
    return np.dstack([depth, np.frombuffer(shot["data"], np.uint32).reshape(depth.shape)])


def draw_depth(view: View, *, guides: bool = True) -> Pixels:
    pixels = _depth_and_color(view, guides)
    if not view.breaks_ties:
        return pixels
    ages = np.zeros_like(pixels[..., 0])
    surfaces = [item for item in view.objects if "density" not in item]
    with view.without(surfaces):
        for item in surfaces:
            view.scene.update(item["id"], visible=True)
            ages[_depth_and_color(view, False)[..., 0] == pixels[..., 0]] = view.ages[item["id"]]
            view.scene.update(item["id"], visible=False)
    return np.dstack([pixels, ages])


def nearest(pixels: Pixels, view: View, comm: Intracomm) -> Pixels | None:
    def cover(under: Pixels, over: Pixels) -> None:
        nearer = under.view(np.float32)[:, 0] < over.view(np.float32)[:, 0]
        is_level = under[:, 0] == over[:, 0]
        if under.shape[1] > 2:
            nearer |= is_level & (under[:, 2] > over[:, 2])
        elif not view.breaks_ties:
            view.has_ties |= bool((is_level & (under[:, 1] != over[:, 1])).any())
        whole = np.dtype((np.void, under.strides[0]))
        np.copyto(over.view(whole)[:, 0], under.view(whole)[:, 0], where=nearer)

    return _reduce(comm, pixels, cover)


def colors(pixels: Pixels) -> Image:
    return np.ascontiguousarray(pixels[..., 1:2]).view(np.uint8)


class Buffers:
    """Opaque pixels before their effects, and fields before their colours.

    Its parts are the pixels of the opaque sprites and those of the guides, which are never shaded,
    either of which may be None; and then each field's weights and any moments.
    """

    def __init__(self, seen: dict[str, set[Any]], ages: dict[str, int]) -> None:
        styles = sorted(seen["density"], key=lambda fact: (ages[fact[0]], fact[0]))
        self._styles = {id: json.loads(style) for id, style in styles}
        self._moments = {id: style.pop("moments") for id, style in self._styles.items()}
        for style in self._styles.values():
            del style["mean"]
        self._place = dict(min(seen["layer"], default={"space": "world"}))
        self._has_surface = "opaque" in seen["blend"]
        self._surface_age = min((ages[id] for id in seen["surface"]), default=0)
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
        for id, moments in self._moments.items():
            nothing = np.zeros((*view.size[::-1], 1 + moments))
            parts.append(_draw_sums(view, id, moments) if id in densities else nothing)
        return parts

    def merge(self, parts: list[Any], view: View, comm: Intracomm) -> list[Any] | None:
        def add(under: Pixels, over: Pixels) -> None:
            over += under

        merged = [None if part is None else nearest(part, view, comm) for part in parts[:2]]
        merged += [_reduce(comm, sums, add) for sums in parts[2:]]
        shown = view.extents.keys() & {item["id"] for item in view.objects}
        own = np.full((len(self._styles), 4, 2), np.inf)
        for row, id in zip(own, self._styles, strict=True):
            if id in shown:
                row[:] = _depth_terms(view.extents[id], view.camera)
        depths = comm.allreduce(own, op=np.minimum).sum(axis=1) * [1, -1]
        return None if comm.rank else [depths, *merged]

    def finish(self, parts: list[Any], view: View) -> Any:
        depths, opaque, guides, *sums = parts
        # As a server adds its guides: before all else, and blended if they would be shaded.
        lines = {"space": "world", "blend": "alpha" if any(view.effects.values()) else "opaque"}
        surfaces = [] if guides is None else [_surface(guides, lines, 0)]
        if opaque is not None and view.breaks_ties:
            ages = np.unique(opaque[..., 2]).tolist()
            surfaces += [_surface(opaque, self._place, age) for age in ages]
        elif opaque is not None:
            surfaces.append(_surface(opaque, self._place, self._surface_age))
        fields = {
            id: Field(own[..., 0], _means(own), style, view.ages[id], _beyond_target(*ends))
            for (id, style), own, ends in zip(self._styles.items(), sums, depths, strict=True)
        }
        projection = Projection(view.camera, view.size, view.scale)
        picture, view.field_ranges = resolve(
            view.scene, projection, {"background": view.background} | view.effects, surfaces, fields
        )
        if view.field is None:
            return picture
        weights, means, *_ = fields.get(view.field, Field(np.zeros(picture.shape[:2]), None, {}, 0))
        field = weights if means is None or means.shape[2] > 1 else means[..., 0]
        view.field_is_mean = field is not weights
        stretch = projection.stretch if self._field_space == "world" else 1
        return picture, _narrowed(field), projection.pixel_area(self._field_space) / stretch


def _draw_guides(view: View) -> Pixels:
    """With effects on, guides are blended: they cross in another order, and leave no depth."""
    with view.without(view.objects):
        with view.unshaded():
            pixels = _depth_and_color(view, True)
        if any(view.effects.values()):
            pixels[..., 1:] = view.picture().view(np.uint32)
    return pixels


def _surface(pixels: Pixels, style: dict[str, Any], age: int) -> Surface:
    depth = pixels[..., 0].view(np.float32)
    if pixels.shape[2] > 2:
        depth = np.where(pixels[..., 2] == age, depth, np.inf)
    return Surface(colors(pixels), depth, style, age)


def _depth_terms(extent: list[Any], camera: dict[str, Any]) -> Pixels:
    """The least and, negated, the greatest depth past the target that each of an object's axes
    and its origin add. So one minimum joins those of the ranks."""
    box, axes, origins = map(np.array, extent)
    if not (box[0] <= box[1]).all():
        return np.full((4, 2), np.inf)
    target, forward = _view_axis(camera)
    along = box * (axes @ forward)
    origin = np.sort((origins - target) * forward, axis=0).sum(axis=1)
    terms: Pixels = np.vstack([np.sort(along.T), origin]) * [1, -1]
    return terms


def _beyond_target(nearest: float, farthest: float) -> float:
    """A density meets opaque sprites at the target's depth, or the nearest to it in its box."""
    return float(np.clip(0, nearest, farthest)) if np.isfinite([nearest, farthest]).all() else 0


def _view_axis(camera: dict[str, Any]) -> tuple[Pixels, Pixels]:
    """The target, and the unit vector along the view. The 2D view looks down the Z axis."""
    target = np.array(camera.get("target", [0, 0, 0]))
    forward = target - camera.get("position", [0, 0, 1])
    return target, forward / math.hypot(*forward)


def _draw_sums(view: View, id: str, moments: int) -> Pixels:
    shot = view.screenshot(field=id)
    weights: Pixels = shot.get("weights", shot["field"]).astype(float)
    # Categories that are out of view have no colours.
    means = [shot.get(key, 0) for key in (("field",) * moments if moments < 3 else _CHANNELS)]
    return np.dstack([weights, *(np.where(weights == 0, 0, weights * mean) for mean in means)])


def _narrowed(field: Pixels) -> Pixels:
    """As a server returns it: single precision, unless that cannot hold it."""
    single, sizes = np.finfo(np.float32), np.abs(field)
    beyond = (sizes > single.max) | ((sizes > 0) & (sizes < single.tiny))
    return field if beyond.any() else field.astype(np.float32)


def _means(sums: Pixels) -> Pixels | None:
    with np.errstate(invalid="ignore", divide="ignore"):
        return sums[..., 1:] / sums[..., :1] if sums.shape[2] > 1 else None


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
