"""Puts a file's frames in a scene, with its cell, legend and camera."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ..._api.scene import Scene
from ..model import periodic_cell
from ..model.errors import FileError, log
from ..model.object_data import shortened
from ..model.table import Cell, Floats, Keys, Mesh, Table
from ..style.bounding_box import measure
from ..style.frame_styler import MOST_DATA, SOLID_SHAPES, StyledFrame
from ..style.options import Slice, StyleOptions
from . import object_ids
from .auto_camera import AutoCamera

_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
_OCCLUSION = 0.7
# A key that a program gives, and those chosen for the file that it replaces.
_REPLACED = {
    "color": ("value", "color_by", "colormap", "range", "norm"),
    "value": ("color", "color_by", "colormap", "range"),
    "size": ("size_px",),
    "size_px": ("size",),
}


class Presenter:
    """The points are the object `id`, or else are named after the file and their colours."""

    def __init__(
        self,
        scene: Scene,
        name: str,
        id: str | None = None,
        folders: Sequence[str] = (),
    ) -> None:
        """With `folders`, a file of this name from elsewhere keeps its objects."""
        present = object_ids.sources_in(scene)
        self._scene, self._fixed_id = scene, id
        self._mark = {"source": object_ids.source_of(name, folders)} if folders and not id else {}
        self._name = object_ids.choose(present, name, folders if self._mark else ())
        self._id = id or self._name
        self._arrows = self._name + object_ids.ARROWS
        earlier = object_ids.objects_of(self._name, present)
        for found in earlier:
            scene.remove(found)
        # A scene that holds other objects is someone's, and so are its camera, title and cell.
        self.alone = len(earlier) == len(present)
        self._shapes: dict[str, object] = {}  # of each object, what an update cannot change
        self._meshes: dict[Mesh, str] = {}  # their ids
        self._walls: dict[str, tuple[Table, Floats]] = {}  # as last sent, with their corners
        self._view: dict[str, Any] = {}
        self._middle: Slice | None = None
        self._auto_camera: AutoCamera | None = None

    def show(self, frame: StyledFrame, options: StyleOptions, *, jumped: bool = False) -> None:
        """`jumped` says that this frame does not follow the last, so trails start again."""
        if jumped and options.trail:
            self._shapes = dict.fromkeys(self._shapes)
        id = f"{self._name}: {frame.colored_by}" if frame.colored_by else self._name
        id = self._fixed_id or (shortened(id, 255) if len(frame.position) else self._id)
        objects = self._objects(id, frame, options)
        self._send_walls(frame)
        cell = frame.cell if frame.cell and _is_drawable(frame.cell) else None
        for name, its_keys in objects.items():
            self._send(name, frame.position, its_keys)
        for name in self._shapes.keys() - objects.keys():
            self._scene.remove(name)
            del self._shapes[name]
        self._id = id
        legend = "value" in objects[id] or (frame.legend and "color" not in options.keys)
        self._set_view(frame, options, cell, legend=legend)
        if self.alone:
            if self._auto_camera is None:
                self._auto_camera = AutoCamera(self._scene, options.view, options.up)
            copies = np.array(options.replicate or (1, 1, 1))[:, None]
            corners = cell.origin + _CORNERS @ (copies * cell.edges) if cell else np.zeros((0, 3))
            walls = [own for _, own in self._walls.values()]
            self._auto_camera.follow(frame, np.concatenate([corners, *walls]))

    def _objects(self, id: str, frame: StyledFrame, options: StyleOptions) -> dict[str, Keys]:
        """The keys of each object that is at the frame's positions."""
        objects = {id: self._keys(frame, options) if len(frame.position) else {}}
        shared = {key: v for key, v in objects[id].items() if key not in ("links", "trail")}
        for k, shape in enumerate(frame.shapes, 1):
            objects[f"{self._name}{object_ids.SHAPE}{k})"] = shared | shape
        return objects | ({self._arrows: frame.arrows} if frame.arrows else {})

    def _mesh_id(self, mesh: Mesh) -> str:
        if mesh not in self._meshes:
            id = f"{self._name}{object_ids.SHAPE}{len(self._meshes) + 1})"
            self._scene.mesh(id, mesh.vertices, mesh.triangles, smooth=mesh.smooth)
            self._meshes[mesh] = id
        return self._meshes[mesh]

    def _send_walls(self, frame: StyledFrame) -> None:
        sent, self._walls = self._walls, {}
        for k, wall in enumerate(frame.walls, 1):
            id = f"{self._name}{object_ids.WALL}{k}: {shortened(wall.table.source, 60)})"
            if id in sent and sent[id][0] is wall.table:
                self._walls[id] = sent[id]
                continue
            position = wall.position
            keys: Keys = wall.keys | self._mark
            self._scene.create(id, position, **keys)
            span = measure(position)
            corners = np.where(_CORNERS, span.corners[1], span.corners[0]) if span else position[:0]
            self._walls[id] = wall.table, corners
        for id in sent.keys() - self._walls.keys():
            self._scene.remove(id)

    def _keys(self, frame: StyledFrame, options: StyleOptions) -> Keys:
        dropped = {key for given in options.keys for key in _REPLACED.get(given, ())}
        keys = {key: value for key, value in frame.keys.items() if key not in dropped}
        has_cell = self.alone or options.replicate
        if has_cell and keys.get("links", {}).get("periodic") and not options.trail:
            keys["links"] = keys["links"] | {"max_length": None}  # None need be hidden.
        is_named = "value" in keys and (self._fixed_id or keys["value"].dtype.kind == "M")
        if is_named and len(keys["data"]) < MOST_DATA:
            # A legend is headed by the column's name, or else by the object's. Only data has dates.
            keys["data"] = keys["data"] | {frame.colored_by: keys.pop("value")}
            keys["color_by"] = frame.colored_by
        return keys | dict(options.keys)

    def _send(self, id: str, position: Floats, keys: Keys) -> None:
        # With a key, rows may come and go in an update.
        shape = keys.get("key") or len(position), set(keys), list(keys.get("data", ()))
        keys = {key: value for key, value in keys.items() if key != "data" or value} | self._mark
        if isinstance(keys.get("mesh"), Mesh):
            keys["mesh"] = self._mesh_id(keys["mesh"])
        (self._scene.update if self._shapes.get(id) == shape else self._scene.create)(
            id, position, **keys
        )
        self._shapes[id] = shape

    def _set_view(
        self, frame: StyledFrame, options: StyleOptions, cell: Cell | None, *, legend: bool
    ) -> None:
        view: dict[str, Any] = {}
        if self.alone:
            view = {"title": self._name if options.title is None else options.title}
            view |= {"legend": self._id if legend else None, "tripod": bool(options.view)}
            solid = frame.keys.get("shape") in SOLID_SHAPES or "faces" in frame.keys
            if len(frame.position):
                view["ticks"] = frame.axes and dict(zip("xyz", frame.axes.labels, strict=False))
            view["occlusion"] = self._view.get("occlusion") or _OCCLUSION * solid
        if self.alone or options.replicate:
            view["cell"] = cell and {"origin": cell.origin.tolist(), "vectors": cell.edges.tolist()}
        if options.background is not None:
            view["background"] = options.background
        elif frame.dark and self.alone:
            view["background"] = "white"
            log.info("its colours are dark, so the background is white")
        if options.occlusion is not None:
            view["occlusion"] = options.occlusion
        if options.shadows is not None:
            view["shadows"] = options.shadows
        if options.scale_bar is not None:
            view["scale_bar"] = options.scale_bar or frame.units
            if not view["scale_bar"]:
                raise FileError(f"{self._name}: it names no unit; give one, as in --scale-bar nm")
        self._change(view)
        if self.alone or options.slice:
            self._change({"clip": options.slice and self._planes(options.slice, frame)})

    def _change(self, view: dict[str, Any]) -> None:
        changes = {key: value for key, value in view.items() if self._view.get(key, ...) != value}
        if changes:
            self._scene.view(**changes)
            self._view |= changes

    def _planes(self, cut: Slice, frame: StyledFrame) -> list[list[float]] | None:
        if cut.low is None and cut.high is None:
            if self._middle is None and frame.extent:
                low, high = frame.extent.corners[:, cut.axis]
                places, half = frame.extent.sample[:, cut.axis], (high - low) / 20
                middle = (low + high) / 2
                # A crystal may have a gap there.
                nearest = places[np.abs(places - middle).argmin()]
                middle = middle if abs(nearest - middle) < half else nearest
                self._middle = Slice(cut.axis, middle - half, middle + half)
            cut = self._middle or cut
        normal = np.eye(3)[cut.axis]
        sides = [(-1, cut.low), (1, cut.high)]
        return [
            [*(s * normal).tolist(), float(s * at)] for s, at in sides if at is not None
        ] or None


def _is_drawable(cell: Cell) -> bool:
    """A slab's cell, with no third edge, counts; a molecule's, of all zeros, does not."""
    return bool(np.isfinite(cell.origin).all() and len(periodic_cell.spanning_edges(cell)))
