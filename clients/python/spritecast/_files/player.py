"""Sends a file's frames to a scene, with its box and a camera that suits it."""

from __future__ import annotations

from itertools import product
from typing import Any

import numpy as np

from .._scene import Scene
from .frames import Frame
from .table import Cell, Floats

_CORNERS = np.array(list(product((0.0, 1.0), repeat=3)))
_FROM_ABOVE = np.array([0.48, -0.78, 0.40])  # a unit vector, near enough
_FOV = 30
_DOTS_AN_EDGE = 1500
_ROOM_TO_GROW = 1.25


class Player:
    def __init__(self, scene: Scene, name: str, aspect: float) -> None:
        self._scene, self._aspect = scene, aspect
        self._name = _shortened(name, 160)
        self._outline = self._name + " (box)"
        self._id = self._name
        self._has_outline = False
        # A scene that holds other objects is someone's, and so are its camera, title and box.
        self._alone = True
        for id in scene.list():
            if id in (self._name, self._outline) or id.startswith(self._name + ": "):
                scene.remove(id)  # from an earlier run
            else:
                self._alone = False
        self._keys: set[str] | None = None
        self._view: dict[str, Any] = {}
        self._camera: dict[str, Any] | None = None
        self._seen: Floats = np.zeros((0, 3))  # the corners around all points so far
        self._centre, self._radius, self._flat = np.zeros(3), -1.0, False

    def show(self, frame: Frame) -> None:
        scene = self._scene
        cell = frame.cell if frame.cell and _is_drawable(frame.cell) else None
        self._show_points(frame)
        box = self._show_cell(cell)
        if self._alone:
            legend = self._id if self._id != self._name else None
            view: dict[str, Any] = {"box": box, "title": self._id, "legend": legend}
            if view != self._view:
                scene.view(**view)
                self._view = view
            self._follow(frame, cell)
        scene.step(frame.label)

    def _show_points(self, frame: Frame) -> None:
        # A legend is headed by its object's id, so that names the quantity.
        id = _shortened(f"{self._name}: {frame.colored_by}", 255)
        id = id if frame.colored_by else self._name
        same = (id, set(frame.keys)) == (self._id, self._keys)
        if self._keys is not None and (same or not len(frame.position)):
            self._scene.update(self._id, frame.position, **frame.keys)
            return
        if self._keys is not None and id != self._id:
            self._scene.remove(self._id)
        self._scene.create(id, frame.position, **frame.keys)
        self._id, self._keys = id, set(frame.keys)

    def _show_cell(self, cell: Cell | None) -> Any:
        """Returns `view.box`, which is upright. A tilted box is drawn as dots instead."""
        tilted = cell is not None and not _is_upright(cell)
        if cell and tilted:
            along = np.linspace(0, 1, _DOTS_AN_EDGE)[:, None]
            edges = [c + along * axis for c in _CORNERS for axis in np.eye(3) if c @ axis == 0]
            dots = cell.origin + np.concatenate(edges) @ cell.edges
            self._scene.create(self._outline, dots, size_px=1.5, color="#8c96a3", pick="none")
        elif self._has_outline:
            self._scene.remove(self._outline)
        self._has_outline = tilted
        return _bounds(_corners(cell)).tolist() if cell and not tilted else None

    def _follow(self, frame: Frame, cell: Cell | None) -> None:
        """Frames the first points, and backs off when they spread, until a person takes over."""
        points = frame.position[np.isfinite(frame.position).all(axis=1)]
        if not len(points):
            return
        flat = bool(np.ptp(points[:, 2]) == 0) and (self._flat or self._camera is None)
        flat = flat and (cell is None or np.ptp(_corners(cell), axis=0).argmin() == 2)
        if cell:
            points = np.concatenate([points, _corners(cell)])
        sizes = np.asarray(frame.keys.get("size", 0.0))
        margin = float(sizes.max(initial=0)) / 2
        seen = _bounds(np.concatenate([points, self._seen]))
        if self._camera is not None:
            inside = _farthest(points, self._centre) <= self._radius
            if (inside and flat == self._flat) or self._scene.camera() != self._camera:
                return
        room = 1.0 if self._camera is None else _ROOM_TO_GROW
        self._seen, self._flat, self._centre = seen, flat, seen.mean(axis=0)
        reach = max(_farthest(points, self._centre), float(np.ptp(seen, axis=0).max()) / 2)
        self._radius = 1.1 * room * (reach + margin or 1.0)
        self._camera = self._scene.camera(**self._aim(room * (np.ptp(seen, axis=0) + 2 * margin)))

    def _aim(self, extent: Floats) -> dict[str, Any]:
        target = self._centre
        if self._flat:
            beside = 1.3 if self._view["legend"] else 1.16
            height = max(1.16 * extent[1], beside * extent[0] / self._aspect) or 2 * self._radius
            if self._view["legend"] and extent[0] > 0.6 * height * self._aspect:
                target = target + np.array([0.08 * extent[0], 0, 0])  # clear of the legend
            eye = target + np.array([0, 0, 4 * self._radius])
            view = {"projection": "orthographic", "height": height, "up": (0, 1, 0)}
        else:
            half = np.arctan(np.tan(np.radians(_FOV / 2)) * min(self._aspect, 1))
            eye = target + _FROM_ABOVE * self._radius / 1.05 / np.sin(half)
            view = {"projection": "perspective", "fov": _FOV, "up": (0, 0, 1)}
        return {**view, "position": eye, "target": target, "flip_y": False}


def _shortened(text: str, most_bytes: int) -> str:
    return text.encode(errors="replace")[:most_bytes].decode(errors="ignore")


def _corners(cell: Cell) -> Floats:
    return np.asarray(cell.origin + _CORNERS @ cell.edges)


def _bounds(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


def _farthest(points: Floats, centre: Floats) -> float:
    return float(np.linalg.norm(points - centre, axis=1).max())


def _is_drawable(cell: Cell) -> bool:
    """A slab's cell, with no third edge, counts; a molecule's, of all zeros, does not."""
    finite = np.isfinite(cell.edges).all() and np.isfinite(cell.origin).all()
    return bool(finite and np.count_nonzero(cell.edges.any(axis=1)) >= 2)


def _is_upright(cell: Cell) -> bool:
    tilt = np.abs(cell.edges - np.diag(np.diag(cell.edges))).max()
    return bool(tilt <= 1e-6 * np.abs(cell.edges).max())
