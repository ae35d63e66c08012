"""What the Python client itself costs a program."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count

import numpy as np

import cloud
import small_updates
import spritecast as sc
from programs import PARITY, Program, baseline_python, server
from result import Result, ms

MILLION = 1_000_000
TURNS = 7


def any_key() -> list[Result]:
    """One value at a time, through each client to the server that it spawns, taking turns."""
    commands = ([sys.executable], dict(os.environ)), baseline_python()
    with ExitStack() as stack:
        programs = [
            Program(stack, "small updates", [*python, "small_updates.py"], environment)
            for python, environment in commands
        ]
        turns = [[program.turn() for program in programs] for _ in range(TURNS)]
        cloud.check(all(program.finish() for program in programs), "the last update is missing")
    ours, theirs = small_updates.COUNT / np.median(turns, axis=0)
    return [
        Result(
            f"Small updates from Python: {kind}",
            f"{new / 1000:.0f}k/s",
            f"the baseline {old / 1000:.0f}k/s",
            new / old,
            "≥",
            PARITY,
        )
        for kind, new, old in zip(small_updates.KINDS, ours, theirs, strict=True)
    ]


@contextmanager
def _stopped(scene: sc.Scene) -> Iterator[None]:
    assert scene.pid
    os.kill(scene.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(scene.pid, signal.SIGCONT)


def _seconds(step: Callable[[], object], steps: int = 20) -> tuple[float, float]:
    """The time of a step, and the processor time that all this process's threads spend on it."""
    start, cpu_start = time.perf_counter(), time.process_time()
    for _ in range(steps):
        step()
    return (time.perf_counter() - start) / steps, (time.process_time() - cpu_start) / steps


def stopped_viewer() -> list[Result]:
    """A job with `drop` and `reconnect` steps while its server is stopped.

    Each step sends 1M positions and values, with another row count and opacity. It takes turns with
    a step that only copies those arrays, and keeps the copy until the next.
    """
    xyz, values = cloud.positions(MILLION), np.ones(MILLION, np.float32)
    numbers, kept = count(1), [xyz, values]
    with server(drop=True, reconnect=True) as scene:
        sprites = scene.create("cloud", xyz, value=values)
        scene.sync()

        def step() -> None:
            number = next(numbers)
            sprites.update(xyz[:-number], value=values[:-number])
            sprites.update(opacity=1 / number)
            scene.step()

        def copy() -> None:
            kept[:] = xyz.copy(), values.copy()

        with _stopped(scene):
            turns = [[_seconds(one) for one in (step, copy)] for _ in range(20)]
        last = next(numbers) - 1
        cloud.check(scene.list() == {"cloud": MILLION - last}, "the last state did not arrive")
    (ours, busy), (bare, _) = np.median(turns, axis=0)
    measure = "A job's step while its viewer is stopped, 1M rows"
    figure, against = (
        f"{ms(ours)} ({ms(busy)} over all threads)",
        f"one copy of its arrays {ms(bare)}",
    )
    return [Result(measure, figure, against, ours / bare, "≤", 1.5)]


def edits() -> list[Result]:
    """The client's processor time to remove a row under `reconnect`, from 1M rows and from 10k."""
    seconds = []
    with server(reconnect=True) as scene:
        for rows in (MILLION, 10_000):
            sprites = scene.create("cloud", cloud.positions(rows))
            start = time.process_time()
            for number in range(300):
                sprites[rows - 301 - number].remove()
            scene.sync()
            seconds.append((time.process_time() - start) / 300)
    large, small = seconds
    measure = "The client's time to remove a row of 1M with `reconnect`"
    ours, against = f"{large * 1e6:.0f} µs", f"of 10k {small * 1e6:.0f} µs"
    return [Result(measure, ours, against, large / small, "≤", 2)]


def large_results() -> list[Result]:
    """The client's processor time for 1M collision pairs, as a typed array and as plain lists."""
    with server() as scene:
        scene.create("pile", np.zeros((2000, 3)), size=1)
        cloud.check(scene.collide("pile")["pairs"].shape == (MILLION, 2), "pairs are missing")
        seconds = []
        for ask in (lambda: scene.collide("pile"), lambda: scene.call("collide", a="pile")):
            start = time.process_time()
            ask()
            seconds.append(time.process_time() - start)
    typed, plain = seconds
    measure = "The client's time for 1M collision pairs"
    return [Result(measure, ms(typed), f"as plain lists {ms(plain)}", plain / typed, "≥", 10)]


ROWS = {
    "any-key": any_key,
    "stopped-viewer": stopped_viewer,
    "client-edits": edits,
    "client-results": large_results,
}
