"""Every rank streams its strip of a rippling sheet to one server.

spritecast serve --record run.scast
mpiexec -n 4 python one_window.py
"""

import argparse

import numpy as np
from mpi4py import MPI

import spritecast as sc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--connect", metavar="HOST:PORT", default="127.0.0.1:7733")
parser.add_argument("--steps", type=int, default=600)
args = parser.parse_args()

comm = MPI.COMM_WORLD
line = np.linspace(-1, 1, 200)
x, y = (axis.ravel() for axis in np.meshgrid(np.array_split(line, comm.size)[comm.rank], line))

with sc.connect(args.connect) as scene:
    strip = scene.create(f"rank/{comm.rank}", size=0.012, range=(-0.1, 0.1), colormap="coolwarm")
    if comm.rank == 0:
        scene.camera(position=(1.2, -2.4, 1.6), target=(0, 0, -0.15), up=(0, 0, 1))

    for step in range(args.steps):
        z = 0.1 * np.cos(12 * np.hypot(x, y) - step / 10)
        strip.update(position=np.column_stack([x, y, z]), value=z)

        # `step` is no barrier. The mark must follow every rank's update and precede their next.
        scene.sync()
        comm.Barrier()
        if comm.rank == 0:
            scene.step()
            scene.sync()
        comm.Barrier()
