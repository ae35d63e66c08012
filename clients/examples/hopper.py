"""Cubes drain from a glass hopper. Beside it is the same hopper, with the forces between them."""

import numpy as np
from _example import example
from numpy.typing import NDArray
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]

# A cube has a side and a mass of 1, and collides as a clump of eight balls.
BALLS, RADIUS = 0.47 * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5), 0.3
GRAVITY, STIFFNESS, DAMPING, FRICTION, INERTIA = 0.0007, 0.1, 0.08, 0.45, 1 / 6
DRAG = np.repeat([0.01, 0.04], 3)  # of velocity and spin, in place of the losses of sharp corners
WALL = np.array([(2.6, 7), (7, 13), (7, 20.5)])  # radius and height
BESIDE = (19, 0, 0)


def wall_contacts(balls: Floats) -> tuple[Floats, Floats]:
    """The way from each ball to the nearest point of the hopper or floor, and its length."""
    radius = np.hypot(balls[:, 0], balls[:, 1])
    offset, along = np.column_stack([radius, balls[:, 2]])[:, None] - WALL[:-1], np.diff(WALL.T).T
    share = ((offset * along).sum(axis=2) / (along**2).sum(axis=1)).clip(0, 1)
    ways = np.hstack([share[..., None] * along - offset, balls[:, None, 2:] * (0, -1)])
    way = ways[np.arange(len(balls)), (ways**2).sum(axis=2).argmin(axis=1)]
    return np.column_stack([balls[:, :2] * (way[:, 0] / radius)[:, None], way[:, 1]]), np.hypot(
        *way.T
    )


class Cubes:
    """The discrete element method: a contact is a spring and a dashpot, with Coulomb friction."""

    def __init__(self) -> None:
        rng = np.random.default_rng(1)
        xyz = 1.22 * (np.indices((12, 12, 14)).reshape(3, -1).T - (5.5, 5.5, -6))
        xyz = xyz[np.hypot(xyz[:, 0], xyz[:, 1]) < np.interp(xyz[:, 2], *WALL.T[::-1]) - 0.85]
        self.xyz = xyz + rng.uniform(-0.06, 0.06, xyz.shape)
        self.turn = Rotation.from_rotvec(rng.normal(0, 0.15, xyz.shape))
        self.motion = np.zeros((len(xyz) + 1, 6))  # velocity and spin; the last row is the wall's

    def advance(self) -> tuple[NDArray[np.int64], Floats]:
        """Returns the pairs of cubes whose balls touch, and each contact's normal force."""
        arms = (BALLS @ self.turn.as_matrix().swapaxes(1, 2)).reshape(-1, 3)
        balls = arms + np.repeat(self.xyz, 8, axis=0)
        i, j = KDTree(balls).query_pairs(2 * RADIUS, output_type="ndarray").T
        i, j = i[i // 8 != j // 8], j[i // 8 != j // 8]
        to_wall, gap = wall_contacts(balls)
        near = np.flatnonzero(gap < RADIUS)
        way = np.vstack([(balls[j] - balls[i]) / 2, to_wall[near]])
        distance = np.linalg.norm(way, axis=1, keepdims=True)
        normal, point = way / distance, balls[np.r_[i, near]] + way
        pairs = np.column_stack([np.r_[i, near] // 8, np.r_[j // 8, 0 * near - 1]])
        levers, motion = point[:, None] - self.xyz[pairs], self.motion[pairs]
        slip = np.diff(motion[..., :3] + np.cross(motion[..., 3:], levers), axis=1)[:, 0]
        parting = (slip * normal).sum(axis=1, keepdims=True)
        slip -= parting * normal
        push = np.maximum(2 * STIFFNESS * (RADIUS - distance) - DAMPING * parting, 0)
        speed = np.linalg.norm(slip, axis=1, keepdims=True) + 1e-12
        force = np.minimum(FRICTION * push / speed, DAMPING) * slip - push * normal
        forces = force[:, None] * [[1], [-1]]
        np.add.at(self.motion, pairs, np.dstack([forces, np.cross(levers, forces) / INERTIA]))
        self.motion -= DRAG * self.motion + (0, 0, GRAVITY, 0, 0, 0)
        self.motion[-1] = 0
        self.xyz += self.motion[:-1, :3]
        self.turn = Rotation.from_rotvec(self.motion[:-1, 3:]) * self.turn
        return pairs[: len(i)], push[: len(i), 0]


def lathe(profile: Floats, sides: int = 96) -> tuple[Floats, NDArray[np.int64]]:
    """The vertices and triangles of a surface of revolution. Each band has its own rims."""
    radius, height = np.repeat(profile, 2, axis=0)[1:-1].T[..., None]
    rims = radius * np.exp(2j * np.pi * np.arange(sides) / sides)
    rows = np.arange(rims.size).reshape(rims.shape)
    ahead = np.roll(rows, 1, axis=1)
    quads = np.dstack([rows[::2], ahead[::2], ahead[1::2], rows[1::2]])
    vertices = np.dstack(np.broadcast_arrays(rims.real, rims.imag, height))
    return vertices.reshape(-1, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


with example(__doc__, picture_step=170, lettering=1.3) as run:
    scene, state = run.scene, Cubes()
    scene.view(background="white", legend="force / weight", shadows=0.5, occlusion=0.3)
    scene.view(light=(-0.55, -1, 0.95))
    scene.camera(position=(11.5, -66, 28), target=(11.5, 0, 9), up=(0, 0, 1), fov=23)
    plate = np.array([(0, 0), (8.8, 0), (8.8, -0.5)])
    for name, profile, color, opacity in (
        ("plate", plate, "#fff8ec", 1),
        ("glass", WALL + np.array([0.25, 0]), "#9cd0ea", 0.16),
    ):
        vertices, triangles = lathe(profile)
        for side, place in enumerate([(0, 0, 0), BESIDE]):
            scene.create(
                f"{name} {side}",
                vertices + place,
                faces={"triangles": triangles, "smooth": True},
                color=color,
                opacity=opacity,
                gloss=0.9 if name == "glass" else 0,
            )
    layer = np.round(state.xyz[:, 2] / 1.22) // 2 % 3
    colors = ["#f4b04a", "#f7efdc", "#4fa3c7"]
    cubes = scene.create(
        "cubes", state.xyz, shape="cube", size=1, value=layer, colormap=colors, gloss=0.2
    )
    chains = scene.create(
        "force / weight",
        state.xyz,
        size=0,
        colormap=["#a9c6e8", "#f6c453", "#e4572e", "#8f1330"],
        range=(0, 10),
        transform={"position": BESIDE},
    )
    for step in run.steps():
        if step % 500 == 499:
            state = Cubes()
        for _ in range(4):
            touching, push = state.advance()
        pairs, pair = np.unique(touching, axis=0, return_inverse=True)
        force = np.bincount(pair.ravel(), push) / GRAVITY
        links = {
            "pairs": pairs,
            "shape": "rod",
            "value": force,
            "size": 0.07 + 0.04 * force.clip(0, 12),
        }
        with scene.batch():
            cubes.update(state.xyz, orientation=state.turn.as_quat())
            chains.update(state.xyz, links=links)
        scene.step()
