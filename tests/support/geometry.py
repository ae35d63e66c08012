"""Cameras and sprite quads as the protocol defines them, in doubles and with no shortcuts."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector)


def xyz(rows):
    """Rows of 2 or 3 numbers, as rows of 3."""
    rows = np.asarray(rows, float)
    return np.pad(rows, [(0, 0), (0, 3 - rows.shape[1])])


class Camera:
    """Takes the frame's size and the arguments of the `camera` method."""

    def __init__(self, size, *, rect=None, **keys):
        self.size = np.asarray(size, float)
        if rect is not None:
            x, y, w, h = rect
            keys = {
                "position": [x + w / 2, y + h / 2, 1],
                "target": [x + w / 2, y + h / 2, 0],
                "projection": "orthographic",
                "height": max(h, w * size[1] / size[0]),
                "flip_y": True,
            } | keys
        self.eye = np.asarray(keys["position"], float)
        self.forward = unit(keys["target"] - self.eye)
        self.right = unit(np.cross(self.forward, keys.get("up", [0, 1, 0])))
        self.y_sign = -1 if keys.get("flip_y") else 1
        self.up = np.cross(self.right, self.forward) * self.y_sign
        self.perspective = keys.get("projection", "perspective") == "perspective"
        fov = np.radians(keys.get("fov", 45))
        self._pixel = (2 * np.tan(fov / 2) if self.perspective else keys["height"]) / size[1]

    def depth(self, points):
        return (points - self.eye) @ self.forward

    def pixel_size(self, points):
        """How many world units a pixel covers at these points."""
        depth = self.depth(points)
        return self._pixel * (depth if self.perspective else np.ones_like(depth))

    def project(self, points):
        points = np.asarray(points, float)
        across = (points - self.eye) @ np.transpose([self.right, -self.up])
        return self.size / 2 + across / self.pixel_size(points)[..., None]

    def rays(self, pixels):
        """Origins and directions. A point's parameter along its ray is its depth."""
        across = (np.asarray(pixels) - self.size / 2) * self._pixel @ [self.right, -self.up]
        if self.perspective:
            return self.eye, self.forward + across
        return self.eye + across, self.forward


@dataclass
class Quad:
    """One sprite at one time. `keys` is its style, with its row of each column laid over it."""

    id: str
    index: int
    keys: dict
    camera: Camera
    position: np.ndarray
    top_left: np.ndarray
    across: np.ndarray
    down: np.ndarray
    in_pixels: bool

    @property
    def centre(self):
        return self.top_left + (self.across + self.down) / 2

    @property
    def corners(self):
        return self.top_left + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) @ [self.across, self.down]

    @property
    def hit_radius(self):
        return 0 if self.in_pixels else np.linalg.norm([self.across, self.down], axis=1).max() / 2

    def intersect(self, pixels):
        """Where these pixels' rays meet the quad's plane: u and v (0 to 1 inside it), and depth."""
        origin, direction = self.camera.rays(pixels)
        normal = np.cross(self.across, self.down)
        depth = ((self.top_left - origin) @ normal) / (direction @ normal)
        offset = origin + depth[..., None] * direction - self.top_left
        u, v = (offset @ side / (side @ side) for side in (self.across, self.down))
        return u, v, depth


def _plane(keys, camera, turn):
    """The unit vectors to a sprite's right and top, before its own rotation."""
    billboard = keys.get("billboard", "screen")
    if billboard == "screen":
        return camera.right, camera.up
    if billboard == "axis":
        axis = unit(keys.get("axis", [0, 1, 0]))
        return unit(np.cross(camera.forward, axis)), axis * camera.y_sign
    return turn.apply([1, 0, 0]), turn.apply([0, camera.y_sign, 0])


def _sides(keys, texels):
    """Width and height, and whether they are in pixels."""
    name = next((name for name in ("size", "size_px") if name in keys), None)
    if name is None:
        return (np.array([4.0, 4.0]), True) if texels is None else (np.array(texels, float), False)
    size = np.asarray(keys[name], float)
    if size.ndim == 0:
        size = size * np.array([1 if texels is None else texels[0] / texels[1], 1])
    return size, name == "size_px"


def quads(created, camera, age, texels=None):
    """The living sprites of an object, `age` seconds after the call `create(**created)`.

    `texels` is the width and height of a frame of its texture.
    """
    style, columns, transform = created["style"], created["sprites"], created["transform"]
    if style.get("space") == "screen":
        camera = Camera(camera.size, rect=[0, 0, *camera.size])
    scale = transform.get("scale", 1)
    turn = Rotation.from_rotvec(np.multiply(transform.get("spin", [0, 0, 0]), age))
    turn *= Rotation.from_quat(transform.get("rotation", [0, 0, 0, 1]))
    local = xyz(columns["position"]) + xyz(columns.get("drift", [[0, 0]])) * age
    local += np.multiply(style.get("acceleration", 0), age**2 / 2)
    origin = np.add(transform.get("position", 0), np.multiply(transform.get("drift", 0), age))
    right, up = _plane(style, camera, turn)

    for index, position in enumerate(origin + turn.apply(local * scale)):
        keys = style | {name: column[index] for name, column in columns.items()}
        size, in_pixels = _sides(keys, texels)
        if not np.isfinite(position).all() or age > keys.get("lifetime", np.inf):
            continue
        width, height = size * (camera.pixel_size(position) if in_pixels else scale)
        angle = keys.get("rotation", 0) + keys.get("spin", 0) * age
        across = (right * np.cos(angle) + up * np.sin(angle)) * width
        down = (right * np.sin(angle) - up * np.cos(angle)) * height
        top_left = position - np.dot(keys.get("anchor", [0.5, 0.5]), [across, down])
        yield Quad(created["id"], index, keys, camera, position, top_left, across, down, in_pixels)
