"""Seeking in a recording, and what recording costs."""

import itertools
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import cloud
import spritecast as sc
from programs import server
from result import Result, ms
from rows.against_peers import MILLION
from rows.ingest import BURST, burst_to, rate
from timing import median_seconds

COUNT = 10_000
SEEKS = 20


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


def cost() -> list[Result]:
    """The bursts of `ingest`, recorded in the system's temporary folder."""
    data = cloud.positions(MILLION).tobytes()
    with (
        tempfile.TemporaryDirectory() as folder,
        server(record=Path(folder, "run.scast")) as recording,
        server() as plain,
        Path(folder, "raw").open("wb") as file,
    ):
        # Only the least number of rounds, which already write 2 GB.
        steps = burst_to(recording), burst_to(plain), partial(file.writelines, [data] * BURST)
        ours, without, disk = median_seconds(*steps, seconds=0)
    points = BURST * MILLION
    against = f"without: {rate(points / without)}; writing to a file alone: {rate(points / disk)}"
    return [Result("Ingest with `--record`, Python", rate(points / ours), against, without / ours)]


ROWS = {
    "seek": seek,
    "record": cost,
}
