"""Reading large text files, as the programs that own their formats write them."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from result import Result, ms
from rows.files import ATOMS, PEERS, POINTS, Reading, _in_new_process, _medians, shuffled_dump
from spritecast._extras import require

OURS = "import pyarrow.csv; from spritecast import read"
OVITO = "from ovito.io import import_file", "import_file(path).compute().particles.count"
ARROW = "from pyarrow.csv import read_csv", "read_csv(path)"
# A warm crystal of 4 atoms a cell. LAMMPS keeps them in order of place, and not of id.
CRYSTAL = """
lattice fcc 0.8442
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 2 box
create_atoms 1 box
mass * 1
set group all type/fraction 2 0.3 5
displace_atoms all random 0.1 0.1 0.1 5
velocity all create 1 5
atom_modify sort 1 3
fix move all nve
dump all all custom 1 {path} id type x y z vx vy vz
run {steps} post no
"""


def _dump(path: Path, cells: int = 63, frames: int = 1) -> None:
    script = CRYSTAL.format(path=path, cells=cells, steps=frames - 1)
    subprocess.run(["lmp", "-log", "none", "-screen", "none"], input=script, text=True, check=True)


def _shuffled(path: Path) -> None:
    path.write_text(shuffled_dump(ATOMS))


def _extxyz(path: Path) -> None:
    random = np.random.default_rng(0)
    numbers, places = random.choice([1, 8, 29], ATOMS), 200 * random.random((ATOMS, 3))
    atoms = require("ase", "files").Atoms(numbers, places, cell=[200] * 3, pbc=True)
    require("ase.io", "files").write(path, atoms, format="extxyz")


def _csv(path: Path) -> None:
    import pyarrow.csv

    values = 100 * np.random.default_rng(0).random((4, POINTS), np.float32)
    table = pyarrow.table([np.arange(POINTS), *values], ["id", "x", "y", "z", "mass"])
    pyarrow.csv.write_csv(table, path)


def _against(
    what: str, name: str, write: Callable[[Path], None], peer: Reading, target: float
) -> Result:
    python, who = (PEERS, "OVITO") if peer is OVITO else (sys.executable, "PyArrow")
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        ours, theirs = _medians(
            partial(_in_new_process, sys.executable, (OURS, "read(path)[0]"), path),
            partial(_in_new_process, python, peer, path),
        )
    return Result(f"Reading {what}", ms(ours), f"{who}: {ms(theirs)}", ours / theirs, "≤", target)


def atoms() -> list[Result]:
    """`sc.read(path)[0]` against OVITO's `import_file(path).compute()`, each after its imports.

    Ours also puts the atoms in order of id, which OVITO by default does not.
    """
    return [
        _against("a dump of 1M atoms in random order", "a.dump", _shuffled, OVITO, 1),
        _against("LAMMPS' own dump of 1M atoms with velocities", "a.dump", _dump, OVITO, 1),
        _against("an extended XYZ of 1M atoms", "a.xyz", _extxyz, OVITO, 1),
    ]


def table() -> list[Result]:
    """`sc.read(path)[0]`, which gives whole arrays, against `pyarrow.csv.read_csv`'s chunks."""
    return [_against("a CSV of 10M rows", "a.csv", _csv, ARROW, 1.3)]


def frames() -> list[Result]:
    """Every frame of LAMMPS' dumps of 30 and of 300 frames of 4,000 atoms, through `sc.read`."""
    every = OURS, "sum(len(frame.position) for frame in read(path))"
    with tempfile.TemporaryDirectory() as folder:
        paths = {count: Path(folder, f"{count}.dump") for count in (300, 30)}
        for count, path in paths.items():
            _dump(path, 10, count)
        long, short = _medians(
            *(partial(_in_new_process, sys.executable, every, path) for path in paths.values())
        )
    return [
        Result("Reading ten times the frames of a dump", ms(long), ms(short), long / short, "≤", 11)
    ]


ROWS = {"open-atoms": atoms, "open-csv": table, "open-frames": frames}
