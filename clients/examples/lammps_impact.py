"""A cluster strikes a crystal, coloured by each atom's energy. Needs LAMMPS's `lmp` on PATH."""

import itertools
import subprocess

import numpy as np
from _example import example

INPUT = """
units lj
boundary p p s
lattice fcc 1.05
region all block -13 13 0 7 -7 9
create_box 1 all
region slab block INF INF INF INF -7 0
region ball sphere 0 0 4.5 3
create_atoms 1 region slab
create_atoms 1 region ball
group ball region ball
mass 1 1
pair_style lj/cut 2.2
pair_coeff 1 1 1 1
velocity all create 0.05 1
velocity ball set 0 0 -9 sum yes
fix move all nve
compute energy all pe/atom
dump out all custom 2 /dev/stdout x y z c_energy
dump_modify out sort id
timestep 0.003
run 1000000
"""
COMMAND = ["lmp", "-screen", "none", "-log", "none"]

with (
    example(__doc__, picture_step=85, lettering=1.3) as run,
    subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as lammps,
):
    assert lammps.stdin and lammps.stdout
    lammps.stdin.write(INPUT)
    lammps.stdin.close()

    scene = run.scene
    scene.view(background="#0d1117", occlusion=0.5)
    scene.camera(position=(10, -32, 13), target=(2, 3, -2.2), up=(0, 0, 1), fov=40)
    atoms = scene.create("energy", shape="sphere", size=1.12, colormap="plasma", range=(-8, 2))
    scene.view(legend=atoms)
    try:
        for _ in run.steps():
            header = list(itertools.islice(lammps.stdout, 9))
            if not header:
                raise SystemExit("LAMMPS has stopped")
            rows = np.loadtxt(itertools.islice(lammps.stdout, int(header[3])))
            atoms.update(rows[:, :3], value=rows[:, 3])
            scene.step(f"timestep {int(header[1])}")
    finally:
        lammps.terminate()
