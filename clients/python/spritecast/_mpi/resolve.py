"""The resolve pass: a server shades and colours the buffers that MPI ranks have composited.

Rank 0 keeps a second server for this. It is given one point for each merged pixel, placed where a
camera like the scene's sees that pixel, so its passes read the buffers that one server with all the
sprites would have had.
"""

import math
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._api.scene import Scene
from .._open_scene import spawn
from .._protocol.codec import Args, Image

Pixels = NDArray[Any]
_PRIMARIES = ["#ff0000", "#00ff00", "#0000ff", "#000000"]


class Projection:
    """A camera's projection, at the origin and looking down the Z axis."""

    def __init__(self, camera: dict[str, Any], size: list[int], scale: float) -> None:
        self.size, self.scale = size, scale
        self.perspective = camera.get("projection") == "perspective" and "rect" not in camera
        self.stretch = 1.0  # The scene's. This projection has the scale of its x along both axes.
        if camera.get("stretch"):
            _, _, self.distance, height = camera["rect"]
            self.height = self.distance * size[1] / size[0]
            self.stretch = self.height / height
        elif "rect" in camera:
            _, _, width, self.distance = camera["rect"]
            self.height = max(self.distance, width * size[1] / size[0])
        else:
            self.distance = math.dist(camera["position"], camera["target"])
            self.height = camera.get("height", 0)
        self.camera = {"position": (0, 0, 0), "target": (0, 0, -self.distance)}
        self.projection: dict[str, Any] = {"projection": "orthographic", "height": self.height}
        if self.perspective:
            self.height = 2 * self.distance * math.tan(math.radians(camera["fov"]) / 2)
            self.projection = {"projection": "perspective", "fov": camera["fov"]}

    def pixel_area(self, space: str) -> float:
        return float(1 / self.scale if space == "screen" else self.height / self.size[1]) ** 2

    def points(self, mask: Pixels, space: str, depth: Pixels | float) -> Pixels:
        """The middles of these pixels, at these distances."""
        y, x = np.argwhere(mask).T + 0.5
        if space == "screen":
            return np.column_stack([x / self.scale, y / self.scale])
        z = np.broadcast_to(depth, mask.shape)[mask].astype(float)
        side = self.height / self.size[1] * (z / self.distance if self.perspective else 1)
        return np.column_stack([(x - self.size[0] / 2) * side, (self.size[1] / 2 - y) * side, -z])


class Surface(NamedTuple):
    """The nearest pixels of opaque sprites or of guides, not yet shaded."""

    picture: Image
    depth: Pixels
    style: dict[str, Any]  # It has their `space`.
    age: int


class Field(NamedTuple):
    weights: Pixels  # For each square unit.
    means: Pixels | None  # Along the last axis, one value or a colour's red, green and blue.
    style: dict[str, Any]
    age: int
    beyond: float = 0  # How far past the camera's target it meets opaque sprites.


def resolve(
    scene: Scene,
    projection: Projection,
    view: Args,
    surfaces: list[Surface],
    fields: dict[str, Field],
) -> tuple[Image, Args]:
    """The picture, and the range that coloured each field."""
    objects = [
        (one.age, f"surface {i}", _surface_object(projection, one))
        for i, one in enumerate(surfaces)
    ]
    names = {f"field {i}": id for i, id in enumerate(fields)}
    objects += [
        (fields[id].age, name, _field_object(projection, fields[id])) for name, id in names.items()
    ]
    server = scene._context.resources.helper("resolve", lambda: spawn(headless=True, backend="cpu"))
    server.clear()
    for _, name, keys in sorted(objects, key=itemgetter(0)):
        point = {"shape": "square", "size_px": 1 / projection.scale}
        server.call("create", id=name, **keys | {"style": point | keys["style"]})
    server.call("view", **view)
    server.call("camera", **projection.camera, **projection.projection)
    picture = server.screenshot(size=projection.size, scale=projection.scale)
    listed = server.call("list", prefix="field", details=True)["objects"]
    return picture, {names[item["id"]]: item["range"] for item in listed}


def _surface_object(projection: Projection, surface: Surface) -> Args:
    solid = np.isfinite(surface.depth)
    position = projection.points(solid, surface.style["space"], surface.depth)
    sprites = {"position": position, "color": surface.picture[solid]}
    return {"sprites": sprites, "style": surface.style}


def _field_object(projection: Projection, field: Field) -> Args:
    filled, space = field.weights != 0, field.style["space"]
    sprites = {
        "position": projection.points(filled, space, projection.distance + field.beyond),
        "weight": field.weights[filled] * projection.pixel_area(space),
    }
    keys = {"sprites": sprites, "style": {"blend": "density", **field.style}}
    if field.means is None:
        return keys
    means = field.means[filled]
    if means.shape[1] == 1:
        sprites["value"] = means[:, 0]
        return keys
    # Any colour is a weighted mean of the primaries and black, whose weight may be negative.
    shares = np.column_stack([means, 1 - means.sum(axis=1)])
    sprites["weight"] = (shares * sprites["weight"][:, None]).ravel()
    sprites["position"] = sprites["position"].repeat(4, axis=0)
    keys["style"] |= {"color_by": "primary", "colormap": _PRIMARIES}
    codes = np.tile(np.arange(4, dtype=np.uint8), len(means))
    return keys | {"data": {"primary": {"codes": codes, "names": _PRIMARIES}}}
