"""Drawing whose cost must follow what is seen."""

import math
import os
import statistics
from contextlib import ExitStack
from functools import partial

import numpy as np

import cloud
import spritecast as sc
from cloud import check
from programs import server
from result import Result, ms
from rows.against_peers import MILLION
from timing import median_seconds, peak_megabytes


def hidden() -> list[Result]:
    """Sprites that each cover the picture, against a hundredth as many."""
    results = []
    for blend in ("opaque", "alpha"):
        with server() as many, server() as few:
            for scene, count in ((many, 10_000), (few, 100)):
                scene.create(
                    "a",
                    cloud.positions(count),
                    size=30,
                    color=cloud.colors(count, True),
                    blend=blend,
                )
            crowded, sparse = median_seconds(many.screenshot, few.screenshot, seconds=1)
            check(many.screenshot()[..., :3].min() > 0, "the sprites do not cover the picture")
        measure = f"10,000 {blend} sprites that each cover the picture"
        results.append(Result(measure, ms(crowded), f"100: {ms(sparse)}", crowded / sparse))
    return results


def streaks() -> list[Result]:
    """Screenshots of long thin sprites, whose boxes are large when they are turned."""
    with server() as slanted, server() as upright:
        for scene, angle in ((slanted, math.pi / 4), (upright, 0)):
            scene.create(
                "a", cloud.positions(20_000), size_px=(1, 600), rotation=angle, shape="square"
            )
        turned, straight = median_seconds(slanted.screenshot, upright.screenshot, seconds=2)
    measure = "20,000 sprites of 1 by 600 px, at 45°"
    return [Result(measure, ms(turned), f"upright: {ms(straight)}", turned / straight, "≤", 3)]


def supersampled() -> list[Result]:
    """The server's peak memory for a 4K screenshot of 100,000 sprites."""
    peaks = []
    for supersample in (4, 1):
        with server() as scene:
            scene.create("a", cloud.positions(100_000), size_px=cloud.SIZE_PX)
            check(
                scene.screenshot(size=(3840, 2160), supersample=supersample)[..., 0].any(),
                "it is black",
            )
            assert scene.pid
            peaks.append(peak_megabytes(scene.pid))
    measure = "Peak memory of a 4K screenshot with `supersample` 4"
    return [
        Result(measure, f"{peaks[0]:.0f} MB", f"with 1: {peaks[1]:.0f} MB", peaks[0] / peaks[1])
    ]


def _draw(scene: sc.Scene, times: list[float]) -> None:
    scene.sync(frame=True)
    times.append(scene.stats()["frame_ms"] / 1000)


def threads() -> list[Result]:
    """`frame_ms` for the still cloud, with 1, 2, 4, 8 and 16 threads, as far as there are cores."""
    counts = [n for n in (1, 2, 4, 8, 16) if n <= max(2, len(os.sched_getaffinity(0)))]
    times: list[list[float]] = [[] for _ in counts]
    with ExitStack() as stack:
        scenes = [stack.enter_context(server(threads=count)) for count in counts]
        for scene in scenes:
            scene.create(
                "a", cloud.positions(MILLION), color=cloud.colors(MILLION), size_px=cloud.SIZE_PX
            )
        median_seconds(*(partial(_draw, *pair) for pair in zip(scenes, times, strict=True)))
        check(
            all(np.array_equal(s.screenshot(), scenes[0].screenshot()) for s in scenes),
            "pixels differ",
        )
    one, *more = map(statistics.median, times)
    return [
        Result(
            f"Drawing 1M discs on {count} threads",
            ms(time),
            f"on 1: {ms(one)}",
            one / time,
            "≥" if count == 2 else None,
            1.8,
        )
        for count, time in zip(counts[1:], more, strict=True)
    ]


def scratch() -> list[Result]:
    """How far the server's peak memory passes what it held before, over eight frames of a cloud of
    30M spheres of 6 px. A few rows move in every frame, so that no index is built."""
    count, part = 30 * MILLION, cloud.positions(MILLION)
    with server() as scene:
        assert scene.pid
        sprites = scene.create("cloud", part, shape="sphere", size_px=cloud.SPHERE_PX)
        for seed in range(1, count // MILLION):
            sprites.append(cloud.positions(MILLION, seed))
        scene.sync()
        before = peak_megabytes(scene.pid)
        for _ in range(8):
            sprites[0].update(position=part[0])
            scene.screenshot()
        check(scene.stats()["sprites_drawn"] > 0.99 * count, "the spheres are not all in view")
        after = peak_megabytes(scene.pid)
    held = f"before: {before:.0f} MB"
    measure = "Memory for drawing 30M spheres"
    return [Result(measure, f"{after:.0f} MB", held, after - before, "≤", 100, "MB")]


ROWS = {
    "scratch": scratch,
    "hidden": hidden,
    "streaks": streaks,
    "supersampled": supersampled,
    "threads": threads,
}
