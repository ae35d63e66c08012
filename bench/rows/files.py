"""Opening large files with `spritecast show`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from programs import ROOT, server
from result import Result, ms
from spritecast._extras import require
from timing import peak_megabytes

POINTS = 10_000_000
ATOMS = 1_000_000
ROUNDS = 3
PEERS = ROOT / ".venv-bench" / "bin" / "python"
TIMER = """
import sys, time
{setup}
path, start = sys.argv[1], time.perf_counter()
kept = {read}
print(time.perf_counter() - start)
"""

Reading = tuple[str, str]  # an import, and an expression that reads `path`


def _in_new_process(python: object, reading: Reading, path: Path) -> float:
    """Memory that a process has used before is much faster, so no reader gets any."""
    code = TIMER.format(setup=reading[0], read=reading[1])
    words = [str(python), "-c", code, str(path)]
    env = _compiled(path.parent) if python == sys.executable else None
    return float(subprocess.check_output(words, env=env).split()[-1])


def _timed(step: Callable[[], object]) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def _medians(*steps: Callable[[], float]) -> list[float]:
    return list(np.median([[step() for step in steps] for _ in range(ROUNDS)], axis=0))


def _show(*words: object) -> list[str]:
    return [sys.executable, "-m", "spritecast", "show", *map(str, words)]


def _compiled(folder: object) -> dict[str, str]:
    """An environment in which one run leaves the modules compiled, as installing them does."""
    return os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/compiled"}


def _columns() -> tuple[Any, Any, Any, Any]:
    """Positions, velocities, masses and ids."""
    random = np.random.default_rng(0)
    position, velocity = (random.random((POINTS, 3), np.float32) for _ in range(2))
    return position, velocity, random.random(POINTS, np.float32), np.arange(POINTS)


def _hdf5(path: Path) -> Reading:
    h5py = require("h5py", "hdf5")
    names = ("Coordinates", "Velocities", "Masses", "ParticleIDs")
    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update({"NumPart_Total": [0, POINTS], "BoxSize": 1.0})
        file.create_group("PartType1").update(zip(names, _columns(), strict=True))
    return "import h5py", "[array[()] for array in h5py.File(path)['PartType1'].values()]"


def _parquet(path: Path) -> Reading:
    parquet = require("pyarrow.parquet", "arrow")
    position, velocity, mass, ids = _columns()
    names = ["x", "y", "z", "vx", "vy", "vz", "mass", "id"]
    columns = [*position.T, *velocity.T, mass, ids]
    parquet.write_table(require("pyarrow", "arrow").table(columns, names), path)
    return "from pyarrow.parquet import ParquetFile", "ParquetFile(path).read()"


def _laz(path: Path) -> Reading:
    """Rolling ground, scanned line by line, with colours."""
    laspy = require("laspy", "scans")
    scan = laspy.create(point_format=2)
    y, x = np.divmod(np.arange(POINTS), 4000)
    noise = np.random.default_rng(0).integers(0, 16, POINTS)
    scan.X, scan.Y, scan.Z = 25 * x + noise, 25 * y, 2000 * np.sin(x / 300 + y / 500) + noise
    scan.red, scan.green, scan.blue, scan.intensity = 16 * x, 26 * y, 4000 * noise, noise
    scan.write(path)
    return "import laspy", "laspy.read(path)"


def _first_picture(kind: str, write: Callable[[Path], Reading]) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        path, picture = Path(folder, f"points.{kind.lower()}"), Path(folder, "a.png")
        read = partial(_in_new_process, sys.executable, write(path), path)
        words = _show(path, "--screenshot", picture, "--backend", "cpu")
        show = partial(
            subprocess.run, words, check=True, capture_output=True, env=_compiled(folder)
        )
        show()
        ours, theirs = _medians(partial(_timed, show), read)
        cloud.check(picture.stat().st_size > 20_000, "the picture is blank")
    measure = f"First picture of 10M points in {kind}, beyond 1.5 \N{MULTIPLICATION SIGN} reading"
    return Result(
        measure, ms(ours), f"its library: {ms(theirs)}", ours - 1.5 * theirs, "≤", 0.6, "s"
    )


def first_pictures() -> list[Result]:
    """The whole of `spritecast show FILE --screenshot`, from starting Python to the saved PNG.

    The library reads every column, in a new process, timed after its import. The figure is what
    the command takes beyond 1.5 times that.
    """
    writers = {"HDF5": _hdf5, "Parquet": _parquet, "LAZ": _laz}
    return [_first_picture(kind, write) for kind, write in writers.items()]


def shuffled_dump(atoms: int) -> str:
    """One frame, with the atoms out of order, as a parallel run writes them."""
    random = np.random.default_rng(0)
    ids, places = random.permutation(atoms) + 1, 100 * random.random((atoms, 3))
    rows = (
        f"{id} {id % 2 + 1} {x:g} {y:g} {z:g}\n"
        for id, (x, y, z) in zip(ids.tolist(), places.tolist(), strict=True)
    )
    head = f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{atoms}\nITEM: BOX BOUNDS pp pp pp\n"
    return head + "0 100\n" * 3 + "ITEM: ATOMS id type x y z\n" + "".join(rows)


def _watch(scene: sc.Scene, path: Path, frames: int) -> tuple[float, float]:
    """The seconds to the first frame, and the megabytes that have been needed by the last."""
    before, start = scene.stats()["steps"], time.perf_counter()
    words = _show(path, "--connect", scene.address, "--fps", 0, "--loop")
    with subprocess.Popen(words, stderr=subprocess.DEVNULL, env=_compiled(path.parents[1])) as show:
        try:
            times = []
            for wanted in (1, frames):
                while scene.stats()["steps"] < before + wanted:
                    cloud.check(show.poll() is None, "show has failed")
                    time.sleep(0.002)
                times.append(time.perf_counter() - start)
            return times[0], peak_megabytes(show.pid)
        finally:
            show.terminate()


def long_trajectory() -> list[Result]:
    """`show` plays dumps of 20 and of 200 frames of 10,000 atoms to a server, and is watched."""
    with tempfile.TemporaryDirectory() as folder, server() as scene:
        paths = {frames: Path(folder, f"{frames}", "a.lammpstrj") for frames in (200, 20)}
        for frames, path in paths.items():
            path.parent.mkdir()
            path.write_text(shuffled_dump(10_000) * frames)
        runs = [[_watch(scene, path, n) for n, path in paths.items()] for _ in range(2 * ROUNDS)][
            1:
        ]
    (long_wait, long_peak), (wait, peak) = np.median(runs, axis=0)
    what = "of a trajectory ten times as long"
    return [
        Result(f"First frame {what}", ms(long_wait), ms(wait), long_wait / wait, "≤", 1.2),
        Result(
            f"Memory {what}", f"{long_peak:.0f} MB", f"{peak:.0f} MB", long_peak / peak, "≤", 1.1
        ),
    ]


ROWS = {"open": first_pictures, "open-long": long_trajectory}
