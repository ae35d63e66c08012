"""Fits the camera to a file's points."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..._api.scene import Scene
from ..model.table import Floats
from ..style.bounding_box import Extent, bounds, measure
from ..style.frame_styler import StyledFrame

_FROM_ABOVE = np.array([0.48, -0.78, 0.40])  # a unit vector, near enough
_X, _Y, _Z = np.eye(3)
# What points right in the picture, and what points up, where z is up.
SIDES = {"front": (_X, _Z), "back": (-_X, _Z), "left": (-_Y, _Z), "right": (_Y, _Z)}
SIDES |= {"top": (_X, _Y), "bottom": (_X, -_Y)}
# For each axis that may be up, the rotation that takes z to it.
_TURNS = np.array([[_Y, _Z, _X], [_X, -_Z, _Y], [_X, _Y, _Z]])
_FOV = 30
_ROOM_TO_GROW = 1.25
_PLOT_MARGIN = 0.04
_LABEL_ROOM = 1.15
_WIDEST = 16  # the aspect of a flat view, however thin the points' box is
_SMALLEST = 1 / 8  # share of the view, below which a frame is framed by itself
_FEW = 10  # So few points may lie in a plane, or close together, by chance.


class AutoCamera:
    """Frames the first points, and keeps later ones in view, until a person takes over."""

    def __init__(self, scene: Scene, side: str | None = None, up: int = 2) -> None:
        self._scene, self._side, self._turn = scene, side, _TURNS[up]
        self._camera: dict[str, Any] | None = None
        self._seen: Floats = np.zeros((0, 3))  # the corners around the points that are in view
        self._centre, self._radius = np.zeros(3), -1.0
        self._face: str | None = None  # the side from which every frame so far is a plane

    def follow(self, frame: StyledFrame, cell_corners: Floats) -> None:
        if frame.extent is None and self._camera is None and len(cell_corners):
            frame = replace(frame, extent=measure(cell_corners))  # A pour begins empty.
        if frame.extent is None:
            return
        if frame.axes and len(frame.axes.labels) == 2 and (frame.axes.stretch or not self._side):
            self._follow_plot(frame.extent, stretch=frame.axes.stretch)
            return
        face = self._face_of(frame.extent, cell_corners)
        face = face if self._camera is None or face == self._face else None
        points = np.concatenate([frame.extent.sample, cell_corners])
        if frame.axes:  # Its ticks lie along the box, and their labels outside it.
            low, high = frame.extent.corners
            points = (low + high) / 2 + _LABEL_ROOM * (high - low) / 2 * np.array([[-1], [1]])
            points = np.concatenate([points, frame.extent.sample, cell_corners])
        own = bounds(np.concatenate([frame.extent.corners, cell_corners]))
        seen = bounds(np.concatenate([own, self._seen]))
        lost = 0 < np.ptp(own, axis=0).max() < _SMALLEST * np.ptp(seen, axis=0).max()
        lost = lost and len(points) >= _FEW and "trail" not in frame.keys
        seen = own if lost else seen

        def reach(centre: Floats) -> float:
            """The sample may miss the farthest points, but the box does not."""
            farthest = np.linalg.norm(points - centre, axis=1).max()
            return float(max(farthest, np.abs(seen - centre).max()))

        if self._camera is not None:
            framed = not lost and reach(self._centre) <= self._radius
            if (framed and face == self._face) or self._scene.camera() != self._camera:
                return
        room = 1.0 if self._camera is None else _ROOM_TO_GROW
        opaque = "blend" not in frame.keys
        margin = float(np.max(frame.keys.get("size", 0.0), initial=0)) / 2 if opaque else 0
        self._seen, self._face, self._centre = seen, face, seen.mean(axis=0)
        self._radius = 1.1 * room * (reach(self._centre) + margin or 1.0)
        span = room * (np.ptp(seen, axis=0) + 2 * margin)
        if side := self._side or face:
            view = self._face_on(side, span, legend=frame.legend)
        else:
            view = self._oblique(opaque=opaque)
        self._camera = self._scene.camera(**view, flip_y=False)

    def _follow_plot(self, extent: Extent, *, stretch: bool) -> None:
        """Its ranges only widen, and each by itself."""
        (low, high), is_first = extent.corners[:, :2], self._camera is None
        margin = (high - low) * (_PLOT_MARGIN if is_first else (_ROOM_TO_GROW - 1) / 2)
        margin = np.where(margin > 0, margin, np.where(low == 0, 1, np.abs(low) * _PLOT_MARGIN))
        wanted = np.array([low - margin, high + margin])
        if self._camera is not None and "rect" in self._camera:
            shown = np.cumsum(np.reshape(self._camera["rect"], (2, 2)), axis=0)
            passes = np.array([low < shown[0], high > shown[1]])
            if not passes.any() or self._scene.camera() != self._camera:
                return
            wanted = np.where(passes, wanted, shown)
        rect = *wanted[0], *(wanted[1] - wanted[0])
        self._camera = self._scene.camera(rect=rect, stretch=stretch, flip_y=False)

    def _face_of(self, extent: Extent, cell_corners: Floats) -> str | None:
        """The side that faces the points, if they lie in a plane of two axes."""
        axes = extent.flat_axes
        if len(cell_corners) and len(extent.sample) < _FEW:
            depths = np.ptp(cell_corners, axis=0)
            axes = [axis for axis in axes if depths[axis] < np.median(depths)]
        for side in ("top", "front", "right"):
            if np.abs(np.cross(*SIDES[side]) @ self._turn).argmax() in axes:
                return side
        return None

    def _face_on(self, side: str, span: Floats, *, legend: bool) -> dict[str, Any]:
        right, up = SIDES[side] @ self._turn
        across = abs(span @ right)
        width = (1.3 if legend else 1.16) * across or 2 * self._radius
        height = max(1.16 * abs(span @ up), width / _WIDEST)
        target = self._centre + 0.08 * across * legend * right  # clear of the legend
        eye = target + 4 * self._radius * np.cross(right, up)
        view = {"projection": "orthographic", "height": height, "aspect": width / height}
        return view | {"position": eye, "target": target, "up": up}

    def _oblique(self, *, opaque: bool) -> dict[str, Any]:
        """A density is a projection, which perspective would weigh unevenly."""
        distance = self._radius / 1.05 / np.sin(np.radians(_FOV / 2))
        eye = self._centre + distance * _FROM_ABOVE @ self._turn
        view: dict[str, Any] = {"projection": "perspective", "fov": _FOV}
        if not opaque:
            view = {"projection": "orthographic", "height": 2 * self._radius / 1.05}
        return view | {"position": eye, "target": self._centre, "up": _Z @ self._turn, "aspect": 1}
