"""A galaxy whose stars are shared among ranks. Each draws its own, and only pictures travel.

mpiexec -n 4 python merged.py galaxy.mp4
"""

import argparse

import numpy as np
from mpi4py import MPI

import spritecast as sc
import spritecast.mpi

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("video", help="an .mp4, .webm or .gif, or a .png for numbered pictures")
parser.add_argument("--stars", type=int, default=400_000, help="on all ranks together")
parser.add_argument("--frames", type=int, default=120)
args = parser.parse_args()

comm = MPI.COMM_WORLD
count = len(range(comm.rank, args.stars, comm.size))
random = np.random.default_rng(comm.rank)

# Each star keeps to an ellipse. The ellipses turn with their size, and crowd into two arms.
radius = random.gamma(2, 0.34, count) % 1.7
phase = random.uniform(0, 2 * np.pi, count)
turn = np.exp(1j * (5 * radius + random.normal(0, 0.18, count)))
height = random.normal(0, 0.012 + 0.06 * np.exp(-radius * 6))
speed = 1 / (radius + 0.3)


def stars(time: float) -> np.ndarray:
    angle = phase + speed * time
    plane = radius * (np.cos(angle) + 0.72j * np.sin(angle)) * turn
    return np.column_stack([plane.real, plane.imag, height])


with sc.spawn(headless=True, threads=1) as scene, scene.video(args.video) as video:
    scene.create(
        "stars",
        stars(0),
        value=radius,
        range=sc.mpi.color_range(comm, radius),
        colormap=["#a06030", "#c090d0", "#70a0ff", "#80b0ff"],
        blend="additive",
        size_px=2,
        opacity=min(0.07 * 400_000 / args.stars, 1),
    )
    scene.camera(position=(0, -1.9, 2.1), target=(0, -0.15, 0), up=(0, 0, 1))
    for frame in range(args.frames):
        scene.update("stars", stars(frame / 60))
        picture = sc.mpi.screenshot(scene, comm)
        if picture is not None:  # Only rank 0 gets it, and so only rank 0 writes the file.
            video.add(picture)
