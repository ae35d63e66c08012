"""Solids as distances from their surfaces, traced in doubles: by no formula of the server's."""

import numpy as np
from scipy.spatial.transform import Rotation

from support.stage import HEIGHT, WIDTH


def cone(start, end, start_radius, end_radius):
    start, way = np.asarray(start, float), np.subtract(end, start)
    length = np.linalg.norm(way)
    slope = (end_radius - start_radius) / length

    def distance(points):
        along = (points - start) @ way / length
        aside = np.linalg.norm(points - start - along[..., None] * way / length, axis=-1)
        side = (aside - start_radius - slope * along) / np.hypot(1, slope)
        return np.maximum(side, np.maximum(-along, along - length))

    return distance


def rod(start, way, width):
    return cone(start, np.add(start, way), width / 2, width / 2)


def arrow(start, way, width):
    length, end = np.linalg.norm(way), np.add(start, way)
    neck = end - np.multiply(way, min(3 * width / length, 0.6))
    stem, head = cone(start, neck, width / 2, width / 2), cone(neck, end, 1.1 * width, 0)
    return lambda points: np.minimum(stem(points), head(points))


def _turned(unit_distance):
    """A solid with three sizes, from its distance in a space where it reaches from -1 to 1."""

    def solid(centre, diameters, orientation=(0, 0, 0, 1)):
        radii, turn = np.broadcast_to(diameters, 3) / 2, Rotation.from_quat(orientation).as_matrix()
        return lambda points: unit_distance((points - centre) @ turn / radii, radii)

    return solid


@_turned
def ellipsoid(points, radii):
    return (np.linalg.norm(points, axis=-1) - 1) * min(radii)


@_turned
def cube(points, radii):
    return ((np.abs(points) - 1) * radii).max(axis=-1)


@_turned
def cylinder(points, radii):
    x, y, z = points.T
    return np.maximum((np.hypot(x, y) - 1) * min(radii[:2]), (np.abs(z) - 1) * radii[2])


@_turned
def capsule(points, radii):
    x, y, z = points.T
    into_cap = np.maximum((np.abs(z) - 1) * radii[2] / min(radii) + 1, 0)
    return (np.sqrt(x * x + y * y + into_cap * into_cap) - 1) * min(radii)


def trace(camera, solids):
    """Each pixel's depth and the number of the solid there: infinity and -1 where there is none."""
    pixels = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).reshape(-1, 2) + 0.502
    origin, direction = np.broadcast_arrays(*camera.rays(pixels))
    speed = np.linalg.norm(direction, axis=-1)
    depth, which = np.zeros(len(pixels)), np.full(len(pixels), -1)
    active = np.arange(len(pixels))
    for _ in range(300):
        points = origin[active] + depth[active, None] * direction[active]
        distances = np.array([solid(points) for solid in solids])
        nearest = distances.min(axis=0)
        depth[active] += nearest / speed[active]
        which[active[nearest < 1e-5]] = distances.argmin(axis=0)[nearest < 1e-5]
        active = active[(nearest >= 1e-5) & (depth[active] < 40)]
    return np.where(which < 0, np.inf, depth).reshape(HEIGHT, WIDTH), which.reshape(HEIGHT, WIDTH)
