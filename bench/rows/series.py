"""Files of many frames, frames of many parts, and folders that are followed."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import cloud
from result import Result, ms
from spritecast._extras import require

ROUNDS = 3
POINTS = np.random.default_rng(0).random((2000, 3))
READER = """
import itertools, os, sys, time
import h5py, pyarrow.csv
from spritecast import read
from timing import peak_megabytes
start, frames = time.perf_counter(), read(sys.argv[1], follow=len(sys.argv) > 3)
rows = sum(len(frame.position) for frame in itertools.islice(frames, int(sys.argv[2])))
print(time.perf_counter() - start, peak_megabytes(os.getpid()), rows)
"""

Writer = Callable[[Path, int], None]  # fills a folder with so many sets of `POINTS`


def _hdf5(path: Path) -> Any:
    return require("h5py", "hdf5").File(path, "w")


def _h5md(folder: Path, count: int) -> None:
    """Speeds are sampled half as often as positions."""
    with _hdf5(folder / "a0.h5") as file:
        file.create_group("h5md")
        for name, every in (("position", 1), ("velocity", 2)):
            steps = np.arange(0, count, every)
            element = file.create_group(f"particles/all/{name}")
            element.update(step=steps, value=np.broadcast_to(POINTS, (len(steps), *POINTS.shape)))


def _groups(form: str, **attributes: str) -> Writer:
    def write(folder: Path, count: int) -> None:
        with _hdf5(folder / "a0.h5") as file:
            file.attrs.update(attributes)
            for k in range(count):
                file.create_group(form.format(k)).update(zip("xyz", POINTS.T, strict=True))

    return write


def _snapshot(folder: Path, count: int) -> None:
    for k in range(count):
        with _hdf5(folder / f"snap.{k}.hdf5") as file:
            file.create_group("Header").attrs.update(NumPart_Total=0, NumFilesPerSnapshot=count)
            file["PartType1/Coordinates"] = POINTS


def _tables(form: str) -> Writer:
    def write(folder: Path, count: int) -> None:
        for k in range(count):
            rows = POINTS + k
            np.savetxt(folder / form.format(k), rows, "%g", ",", header="x,y,z", comments="")

    return write


def _read(folder: Path, count: int, *follow: str) -> list[float]:
    """The seconds and the megabytes that a new process needs for every frame."""
    words = [sys.executable, "-c", READER, str(folder), str(count), *follow]
    said = subprocess.check_output(words, stderr=subprocess.DEVNULL, cwd=Path(__file__).parents[1])
    *costs, rows = map(float, said.split())
    cloud.check(rows == count * len(POINTS), "rows are missing")
    return costs


def _tenfold(what: str, write: Writer, count: int) -> list[Result]:
    with tempfile.TemporaryDirectory() as top:
        folders = {n: Path(top, str(n)) for n in (10 * count, count)}
        for n, folder in folders.items():
            folder.mkdir()
            write(folder, n)
        runs = [[_read(folder, n) for n, folder in folders.items()] for _ in range(ROUNDS)]
    (long, high), (short, low) = np.median(runs, axis=0)
    measure = f"Ten times the {what}"
    return [
        Result(f"{measure}: time", ms(long), ms(short), long / short, "≤", 11),
        Result(f"{measure}: memory", f"{high:.0f} MB", f"{low:.0f} MB", high / low, "≤", 1.1),
    ]


def many_frames() -> list[Result]:
    """`sc.read` gives each of 1,000 frames of 2,000 points, against 100, in a new process."""
    openpmd = _groups("data/{}/particles/e/position", openPMD="1.1.0", particlesPath="particles/")
    writers = {"H5MD": _h5md, "openPMD": openpmd, "H5Part": _groups("Step#{}")}
    return [one for k, write in writers.items() for one in _tenfold(f"frames of {k}", write, 100)]


def many_parts() -> list[Result]:
    """`sc.read` gives one frame of 200 files of 2,000 points, against 20, in a new process."""
    writers = {"a Gadget snapshot": _snapshot, "a CSV for each rank": _tables("rank{}.csv")}
    return [_tenfold(f"parts of {kind}", write, 20)[0] for kind, write in writers.items()]


def following() -> list[Result]:
    """`sc.read` gives the frames of 200 CSV files that are there already, with `follow` and not."""
    with tempfile.TemporaryDirectory() as top:
        _tables("a{}.csv")(folder := Path(top), 200)
        runs = [[_read(folder, 200, *how)[0] for how in (["follow"], [])] for _ in range(ROUNDS)]
    ours, plain = np.median(runs, axis=0)
    measure = "Following 200 files that are finished"
    return [Result(measure, ms(ours), f"playing them: {ms(plain)}", ours / plain, "≤", 1.2)]


ROWS = {"series-frames": many_frames, "series-parts": many_parts, "series-follow": following}
