"""Seeking in a recording, and what recording costs."""

import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from MDAnalysis.lib.formats.libmdaxdr import XTCFile  # type: ignore[import-untyped]

import cloud
import spritecast as sc
from programs import baseline_server, server
from result import Result, ms
from rows.against_peers import MILLION
from rows.ingest import BURST, burst_to, rate
from timing import median_seconds

COUNT = 10_000
SEEKS = 20
PRECISION = 0.001
MELT = """
lattice fcc 0.8442
region box block 0 20 0 20 0 20
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 3 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
fix move all nve
run 100
dump all all custom 10 melt.dump id x y z
dump_modify all format float %.9g
run 1000
"""


def record(path: Path, steps: int) -> None:
    """Each step moves a whole cloud, and changes one row of an object that is never sent again."""
    xyz = cloud.positions(COUNT)
    with server(record=path) as scene:
        gas = scene.create("gas", xyz, color=cloud.colors(COUNT))
        marks = scene.create("marks", np.zeros((2000, 3), np.float32))
        for step in range(steps):
            gas.update(position=xyz + np.float32(step))
            marks[step].update(position=(1, 1, 1))
            scene.step()


def tour(scene: sc.Scene, steps: int) -> Callable[[], None]:
    """A step that seeks to SEEKS random places, forwards and backwards."""
    places = itertools.cycle(np.random.default_rng(0).integers(0, steps, 1000).tolist())
    for place in (steps - 1, steps // 3):
        scene.playback(step=place)
        gas, marks = (scene.get(id)["sprites"]["position"] for id in ("gas", "marks"))
        right = np.array_equal(gas, cloud.positions(COUNT) + np.float32(place))
        cloud.check(right and marks[:, 0].sum() == place + 1, f"step {place} is wrong")

    def step() -> None:
        for place in itertools.islice(places, SEEKS):
            scene.playback(step=place)

    return step


def seek() -> list[Result]:
    """Seeks to random steps. Each step moves 10,000 sprites and one row of another object."""
    with tempfile.TemporaryDirectory() as folder:
        long_path, short_path = Path(folder, "long.scast"), Path(folder, "short.scast")
        record(long_path, 2000)
        record(short_path, 200)
        start = time.perf_counter()
        with server(play=long_path) as long:
            long.playback(step=1999)
            opening = time.perf_counter() - start
            with server(play=short_path) as short:
                far, near = median_seconds(tour(long, 2000), tour(short, 200), seconds=3)
    ours = f"{ms(far / SEEKS)}; {ms(opening)} to start and reach the end"
    against = f"200 steps: {ms(near / SEEKS)}"
    return [Result("A seek in a 2,000-step recording", ours, against, far / near, "≤", 2)]


def _open(path: Path, steps: int) -> None:
    with server(play=path) as scene:
        cloud.check(scene.playback(step=0)["steps"] == steps, "some steps are missing")


def open_long() -> list[Result]:
    """From starting a server to the first step of the recordings of `seek`."""
    with tempfile.TemporaryDirectory() as folder:
        paths = {steps: Path(folder, f"{steps}.scast") for steps in (2000, 200)}
        for steps, path in paths.items():
            record(path, steps)
        long, short = median_seconds(*(partial(_open, p, n) for n, p in paths.items()), seconds=2)
    measure = "Opening a recording ten times as long"
    return [Result(measure, ms(long), f"200 steps: {ms(short)}", long / short, "≤", 1.5)]


def cost() -> list[Result]:
    """The bursts of `ingest` over TCP, recorded in the system's temporary folder.

    They are random numbers, which do not compress.
    """
    with (
        tempfile.TemporaryDirectory() as folder,
        server(record=Path(folder, "ours.scast")) as recording,
        sc.connect(recording.address) as client,
        baseline_server("--record", str(Path(folder, "baseline.scast"))) as baseline,
    ):
        # Only the least number of rounds, which already write 2 GB.
        ours, theirs = median_seconds(burst_to(client), burst_to(baseline), seconds=0)
    points = BURST * MILLION
    against = f"baseline: {rate(points / theirs)}"
    return [Result("Ingest with `--record`", rate(points / ours), against, theirs / ours, "≥", 1)]


def _xtc_size(path: Path, frames: list[cloud.Positions]) -> int:
    with XTCFile(str(path), "w") as file:
        for step, xyz in enumerate(frames):
            file.write(xyz, np.diag(np.ptp(xyz, axis=0)), step, step, precision=1 / PRECISION)
    return path.stat().st_size


def _recorded_size(path: Path, frames: list[cloud.Positions], precision: float | None) -> int:
    with server(record=path, record_precision=precision) as scene:
        atoms = scene.create("atoms", frames[0])
        scene.step()
        for xyz in frames[1:]:
            atoms.update(position=xyz)
            scene.step()
    with server(play=path) as scene:
        scene.playback(step=len(frames) - 1)
        error = abs(scene.get("atoms")["sprites"]["position"] - frames[-1]).max()
        cloud.check(error <= 0.51 * (precision or 0), f"a position is out by {error}")
    return path.stat().st_size


def sizes() -> list[Result]:
    """LAMMPS' Lennard-Jones melt of 32,000 atoms, in order of id, every tenth of 1,000 steps.

    XTC has the same precision, and is written by MDAnalysis.
    """
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = "lmp", "-log", "none", "-screen", "none"
        subprocess.run(command, input=MELT, text=True, check=True, cwd=folder)
        frames = [frame.position.astype(np.float32) for frame in sc.read(folder / "melt.dump")]
        exact = _recorded_size(folder / "exact.scast", frames, None)
        rounded = _recorded_size(folder / "rounded.scast", frames, PRECISION)
        xtc = _xtc_size(folder / "melt.xtc", frames)
    raw = sum(xyz.nbytes for xyz in frames)
    return [
        Result(
            measure,
            f"{ours / 1e6:.1f} MB",
            f"{name}: {theirs / 1e6:.1f} MB",
            theirs / ours,
            "≥",
            target,
        )
        for measure, ours, name, theirs, target in (
            ("An exact recording of an MD melt", exact, "raw `f4`", raw, 1.5),
            ("At a precision of 0.001", rounded, "raw `f4`", raw, 3.6),
            ("The same", rounded, "XTC", xtc, 1),
        )
    ]


ROWS = {"seek": seek, "record": cost, "record-open": open_long, "record-size": sizes}
