"""Fits the camera to a file's points."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._api.scene import Scene
from ..model.table import Floats
from ..style.bounding_box import bounds
from ..style.frame_styler import StyledFrame

_FROM_ABOVE = np.array([0.48, -0.78, 0.40])  # a unit vector, near enough
_X, _Y, _Z = np.eye(3)
# What points right in the picture, and what points up.
SIDES = {"front": (_X, _Z), "back": (-_X, _Z), "left": (-_Y, _Z), "right": (_Y, _Z)}
SIDES |= {"top": (_X, _Y), "bottom": (_X, -_Y)}
_FOV = 30
_ROOM_TO_GROW = 1.25
_WIDEST = 16  # the aspect of a flat view, however thin the points' box is


class AutoCamera:
    """Frames the first points, and backs off when they spread, until a person takes over."""

    def __init__(self, scene: Scene, side: str | None = None) -> None:
        self._scene, self._side = scene, side
        self._camera: dict[str, Any] | None = None
        self._seen: Floats = np.zeros((0, 3))  # the corners around all points so far
        self._centre, self._radius, self._flat = np.zeros(3), -1.0, False

    def follow(self, frame: StyledFrame, cell_corners: Floats) -> None:
        if frame.extent is None:
            return
        corners = frame.extent.corners
        flat = bool(corners[0, 2] == corners[1, 2]) and (self._flat or self._camera is None)
        flat = flat and (not len(cell_corners) or np.ptp(cell_corners, axis=0).argmin() == 2)
        points = np.concatenate([frame.extent.sample, cell_corners])
        seen = bounds(np.concatenate([corners, cell_corners, self._seen]))

        def reach(centre: Floats) -> float:
            """The sample may miss the farthest points, but the box does not."""
            farthest = np.linalg.norm(points - centre, axis=1).max()
            return float(max(farthest, np.abs(seen - centre).max()))

        if self._camera is not None:
            inside = reach(self._centre) <= self._radius
            if (inside and flat == self._flat) or self._scene.camera() != self._camera:
                return
        room = 1.0 if self._camera is None else _ROOM_TO_GROW
        opaque = "blend" not in frame.keys
        margin = float(np.max(frame.keys.get("size", 0.0), initial=0)) / 2 if opaque else 0
        self._seen, self._flat, self._centre = seen, flat, seen.mean(axis=0)
        self._radius = 1.1 * room * (reach(self._centre) + margin or 1.0)
        span = room * (np.ptp(seen, axis=0) + 2 * margin)
        if flat or self._side:
            view = self._face_on(self._side or "top", span, legend=frame.legend)
        else:
            view = self._oblique(opaque=opaque)
        self._camera = self._scene.camera(**view, flip_y=False)

    def _face_on(self, side: str, span: Floats, *, legend: bool) -> dict[str, Any]:
        right, up = SIDES[side]
        across = abs(span @ right)
        width = (1.3 if legend else 1.16) * across or 2 * self._radius
        height = max(1.16 * abs(span @ up), width / _WIDEST)
        target = self._centre + 0.08 * across * legend * right  # clear of the legend
        eye = target + 4 * self._radius * np.cross(right, up)
        view = {"projection": "orthographic", "height": height, "aspect": width / height}
        return view | {"position": eye, "target": target, "up": up}

    def _oblique(self, *, opaque: bool) -> dict[str, Any]:
        """A density is a projection, which perspective would weigh unevenly."""
        eye = self._centre + _FROM_ABOVE * self._radius / 1.05 / np.sin(np.radians(_FOV / 2))
        view: dict[str, Any] = {"projection": "perspective", "fov": _FOV}
        if not opaque:
            view = {"projection": "orthographic", "height": 2 * self._radius / 1.05}
        return view | {"position": eye, "target": self._centre, "up": (0, 0, 1), "aspect": 1}
