"""Large objects that stay still, and so have a row index, against the baseline."""

import itertools
import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import numpy as np

import cloud
import spritecast as sc
from cloud import check
from programs import BASELINE_SERVER, server
from result import Result, ms
from timing import median_seconds, peak_megabytes

ATOMS, SIDE = 50_000_000, 369
PART = 5_000_000
JITTER = 0.1  # of the lattice's spacing
IMAGES = (5, 2, 2)


def lattice(shuffled: bool) -> Iterator[cloud.Positions]:
    """The atoms of a cubic crystal about the origin, one unit apart, a part at a time."""
    rng = np.random.default_rng(0)
    sites = np.arange(ATOMS, dtype=np.uint32)
    if shuffled:
        rng.shuffle(sites)
    for part in np.split(sites, ATOMS // PART):
        xyz = np.empty((PART, 3), np.float32)
        rest, xyz[:, 0] = np.divmod(part, SIDE)
        xyz[:, 2], xyz[:, 1] = np.divmod(rest, SIDE)
        if shuffled:
            xyz += JITTER * rng.standard_normal(xyz.shape, np.float32)
        yield xyz - np.float32(SIDE / 2)


@contextmanager
def rivals(parts: Iterator[cloud.Positions], **style: Any) -> Iterator[tuple[sc.Scene, sc.Scene]]:
    """Today's server and the baseline's, once both have the rows and today's has indexed them."""
    with mock.patch.dict(os.environ, SPRITECAST_SERVER=str(BASELINE_SERVER)):
        theirs = server()
    with theirs, server() as ours:
        for scene in (ours, theirs):
            scene.create("rows", np.empty((0, 3), np.float32), **style)
        for xyz in parts:
            for scene in (ours, theirs):
                scene.append("rows", xyz)
        deadline = time.monotonic() + 120
        while (stats := ours.stats())["indexed"] < 0.95 * stats["sprites"]:
            check(time.monotonic() < deadline, "the rows get no index")
            time.sleep(0.1)
        yield ours, theirs


def orbit(scene: sc.Scene, images: tuple[int, ...] = (1, 1, 1)) -> Callable[[], cloud.Bytes]:
    """Each call draws the whole crystal from 7 degrees further round, and from above."""
    middle = (np.array(images) - 1) * SIDE / 2
    distance = np.linalg.norm(images) * SIDE / 2 / math.sin(math.radians(cloud.FOV / 2))
    angles = itertools.count(20, 7)

    def step() -> cloud.Bytes:
        turn, tilt = math.radians(next(angles)), math.radians(25)
        away = (math.sin(turn) * math.cos(tilt), math.sin(tilt), math.cos(turn) * math.cos(tilt))
        scene.camera(position=middle + distance * np.array(away), target=middle, fov=cloud.FOV)
        return scene.screenshot()

    return step


def race(measure: str, target: float, *steps: Callable[[], Any]) -> Result:
    ours, theirs = median_seconds(*steps, seconds=3)
    return Result(measure, ms(ours), f"baseline: {ms(theirs)}", theirs / ours, "≥", target)


def race_pictures(measure: str, target: float, *steps: Callable[[], cloud.Bytes]) -> Result:
    result = race(measure, target, *steps)
    ours, theirs = (step()[..., :3].astype(int) for step in steps)
    check(theirs.any(axis=2).mean() > 0.05, "the picture is empty")
    # The baseline rounds some places and depths otherwise.
    check((abs(ours - theirs).max(axis=2) > 16).mean() < 0.002, "the pictures differ")
    return result


def race_orbits(measure: str, target: float, scenes: tuple[sc.Scene, sc.Scene]) -> Result:
    for scene in scenes:
        scene.view(occlusion=1)
    return race_pictures(measure, target, *map(orbit, scenes))


def still_crystal() -> list[Result]:
    """A cubic lattice of touching spheres, in order, with `occlusion`. Each picture is exact.

    The 20 images are 5 by 2 by 2, and the camera moves back to keep them all in view.
    """
    with rivals(lattice(shuffled=False), shape="sphere", size=1) as scenes:
        results = [race_orbits("A still crystal of 50M spheres, orbited", 6, scenes)]
        ours = scenes[0]
        ours.view(box=[[-SIDE / 2] * 3, [SIDE / 2] * 3])

        def repeated(images: tuple[int, int, int]) -> Callable[[], cloud.Bytes]:
            draw = orbit(ours, images)

            def step() -> cloud.Bytes:
                ours.update("rows", repeat=images)
                return draw()

            return step

        steps = repeated(IMAGES), repeated((1, 1, 1))
        many, one = median_seconds(*steps, seconds=3)
        check(steps[0]().any(axis=2).mean() > 0.05, "the images do not show")
    measure = "A billion atoms, as 20 periodic images of it"
    return [*results, Result(measure, ms(many), f"one image: {ms(one)}", many / one, "≤", 8)]


def still_shuffled() -> list[Result]:
    """That crystal with its rows shuffled, and each moved at random by a tenth of the spacing.

    One server orbits it, picks in it, and then shows it as points, 0.3% of which are in view.
    """
    with rivals(lattice(shuffled=True), shape="sphere", size=1) as scenes:
        results = [race_orbits("The crystal, shuffled and jittered", 4, scenes)]

        def picks(scene: sc.Scene) -> Callable[[], Any]:
            offsets = itertools.cycle(range(-100, 100, 13))
            return lambda: scene.pick(cloud.WIDTH / 2 + next(offsets), cloud.HEIGHT / 2)

        steps = [picks(scene) for scene in scenes]
        results.append(race("`pick` among 50M", 30, *steps))
        ours, theirs = (step() for step in steps)
        check(ours and ours["index"] == theirs["index"], "the picks differ")

        height = SIDE * math.sqrt(0.003 * cloud.HEIGHT / cloud.WIDTH)
        for scene in scenes:
            scene.view(occlusion=0)
            scene.update("rows", shape="disc", size_px=2)
            fov = math.degrees(2 * math.atan(height / 2 / 1000))
            scene.camera(position=(0, 0, 1000), target=(0, 0, 0), fov=fov)
        steps = [scene.screenshot for scene in scenes]
        results.append(race_pictures("50M points, zoomed to 0.3%", 8, *steps))
        check(0.002 < scenes[1].stats()["sprites_drawn"] / ATOMS < 0.004, "the zoom is wrong")
        ours, theirs = (peak_megabytes(scene.pid or 0) for scene in scenes)
    measure, against = "The peak memory of all three", f"baseline: {theirs:.0f} MB"
    return [*results, Result(measure, f"{ours:.0f} MB", against, ours / theirs, "≤", 1)]


def still_density() -> list[Result]:
    """Uniform points in a square, in random order, of which the view holds a hundredth."""
    xy = np.random.default_rng(0).random((10_000_000, 2), np.float32)
    with rivals(iter([xy]), blend="density") as scenes:
        height = math.sqrt(0.01 * cloud.HEIGHT / cloud.WIDTH)
        for scene in scenes:
            scene.camera(rect=(0.4, 0.4, 0.01 / height, height))
        steps = [scene.screenshot for scene in scenes]
        return [race_pictures("A density of 10M held points, zoomed to 1%", 3, *steps)]


ROWS = {
    "still-crystal": still_crystal,
    "still-shuffled": still_shuffled,
    "still-density": still_density,
}
