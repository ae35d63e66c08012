"""Runs the render tests and the rows that need a GPU. Run it through `scripts/bench gpu`."""

import argparse
import itertools
import math
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from cloud import CheckError, check
from programs import BUILD, PEERS, ROOT, Peer, server
from result import Result, fps
from rows.against_peers import MILLION, Ours
from timing import median_of_turns, median_seconds

PART_ROWS = 5 * MILLION


def _has_gpu() -> bool:
    """`auto` goes by speed, and any GPU beats one thread."""
    with sc.spawn(headless=True, backend="auto", threads=1) as scene:
        return bool(scene.call("hello")["backend"] == "gl")


def _orbit(scene: sc.Scene) -> Callable[[], None]:
    """Turns the camera and waits until the GPU has drawn that. No picture is read back."""
    ticks = itertools.count()

    def step() -> None:
        angle = next(ticks) / 100
        eye = (cloud.EYE * math.sin(angle), 0, cloud.EYE * math.cos(angle))
        scene.camera(position=eye, target=(0, 0, 0))
        scene.sync(frame=True)

    return step


def _still_cloud(count: int, occlusion: float = 0, alpha: bool = False, **style: Any) -> float:
    """The time of a frame. The cloud goes in parts, so that the client need not hold it all."""
    with server("gl") as scene:
        scene.view(occlusion=occlusion)
        for part, first in enumerate(range(0, count, PART_ROWS)):
            rows = min(PART_ROWS, count - first)
            scene.create(
                part, cloud.positions(rows, part), color=cloud.colors(rows, alpha), **style
            )
        (seconds,) = median_seconds(_orbit(scene))
        stats = scene.stats()
        check(stats["draw_calls"] > 0, "the frames were beyond the driver, and drawn on the CPU")
        check(stats["sprites_drawn"] > 0.99 * count, "the sprites are not drawn")
        check(np.mean(scene.screenshot()[..., :3] > 8) > 0.02, "the picture is dark")
    return seconds


def _bare_seconds(count: int) -> float:
    command = [str(BUILD / "bench-bare-compute"), str(count)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        assert program.stdin and program.stdout
        for part, first in enumerate(range(0, count, PART_ROWS)):
            rows = min(PART_ROWS, count - first)
            colors = cloud.colors(rows).view(np.float32)
            program.stdin.write(np.hstack([cloud.positions(rows, part), colors]).data)
        program.stdin.close()
        answer = program.stdout.read()
    check(program.returncode == 0, "the bare compute loop failed")
    return float(answer)


def _rate(measure: str, seconds: float) -> Result:
    return Result(measure, fps(seconds), "", 1 / seconds, "≥", 60, "fps")


def still(count: int) -> list[Result]:
    """One-pixel points under a turning camera, against bare_compute.c on the same points."""
    ours, bare = _still_cloud(count, size_px=1), _bare_seconds(count)
    measure = f"{count:,} still points"
    against = f"a bare compute loop: {fps(bare)}"
    return [_rate(measure, ours), Result(measure, fps(ours), against, bare / ours, "≥", 0.7)]


def replaced(count: int) -> list[Result]:
    """The cloud's loop, taking turns with Pygfx and VisPy."""
    names = ["pygfx", "vispy"]
    with ExitStack() as stack:
        programs: list[Ours | Peer] = [Ours(stack, "gl", "opaque", count)]
        programs += [Peer(stack, name, "opaque", count) for name in names]
        ours, *theirs = median_of_turns(*(program.turn for program in programs))
        for program in programs:
            program.finish()
    against = ", ".join(f"{PEERS[n]} {fps(time)}" for n, time in zip(names, theirs, strict=True))
    measure = f"{count:,} points, all replaced each frame"
    return [Result(measure, fps(ours), against, min(theirs) / ours, "≥", 3)]


def blended(count: int) -> list[Result]:
    """Translucent 3 px discs, which a turning camera makes the GPU sort anew in each frame."""
    seconds = _still_cloud(count, alpha=True, size_px=cloud.SIZE_PX)
    return [_rate(f"{count:,} blended and sorted", seconds)]


def spheres(count: int) -> list[Result]:
    """Spheres that are 3 px wide at the cloud's centre."""
    size = cloud.SIZE_PX * cloud.EYE / cloud.FOCAL_PX
    seconds = _still_cloud(count, occlusion=1, shape="sphere", size=size)
    return [_rate(f"{count:,} spheres with occlusion", seconds)]


ROWS = [(still, 100), (replaced, 10), (blended, 10), (spheres, 10)]


def _tests_pass() -> bool:
    """The render tests and the conformance suite, on the driver's best path and on each other."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-m",
        "gl",
        "tests/render",
        "tests/conformance",
    ]
    paths = [os.environ | {"SPRITECAST_GL_PATH": path} for path in ("", "eager", "basic")]
    return not sum(subprocess.run(command, cwd=ROOT, env=env).returncode != 0 for env in paths)


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench gpu", description=__doc__)
    parser.add_argument("--no-tests", action="store_true", help="only measure")
    parser.add_argument(
        "--share", type=float, help="use this share of the sprites; it then runs without a GPU too"
    )
    options = parser.parse_args()
    if options.share is None and not _has_gpu():
        parser.error("there is no GPU with a usable OpenGL driver")
    failed = not (options.no_tests or _tests_pass())
    print("| measure | spritecast | against | figure | target | |\n|---|---|---|---|---|---|")
    for row, millions in ROWS:
        try:
            for result in row(round(millions * MILLION * (options.share or 1))):
                print(f"| {' | '.join(result.cells())} |", flush=True)
        except (CheckError, sc.Error) as error:
            print(f"{row.__name__}: failed: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
