"""How every row takes its times and its memory figures."""

import statistics
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path

WARM_UP = 2
LEAST_ROUNDS = 5
TURNS, TURN_SECONDS = 12, 0.5


def median_seconds(*steps: Callable[[], object], seconds: float = 4.0) -> list[float]:
    """The median time of each step. They take turns, so a slow spell of the machine hits all."""
    for _ in range(WARM_UP):
        for step in steps:
            step()
    times: list[list[float]] = [[] for _ in steps]
    end = time.perf_counter() + seconds
    while len(times[0]) < LEAST_ROUNDS or time.perf_counter() < end:
        for step, taken in zip(steps, times, strict=True):
            start = time.perf_counter()
            step()
            taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]


def turn(step: Callable[[], object], seconds: float = TURN_SECONDS) -> list[float]:
    """The times of as many calls as fit in a turn, and of one at least."""
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        step()
        times.append(time.perf_counter() - start)
    return times


def median_of_turns(
    *programs: Callable[[], list[float]], turns: int = TURNS, warm_up: int = WARM_UP
) -> list[float]:
    """As `median_seconds`, for programs whose frames differ too much in length to alternate."""
    rounds = [[take() for take in programs] for _ in range(warm_up + turns)][warm_up:]
    return [statistics.median(chain(*times)) for times in zip(*rounds, strict=True)]


def peak_megabytes(pid: int) -> float:
    """The most memory that a running process has had resident."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    kibibytes = next(int(line.split()[1]) for line in lines if line.startswith("VmHWM:"))
    return kibibytes * 1024 / 1e6


def busy_share() -> float:
    """How much of the next second the machine's cores spend working."""

    def ticks() -> list[int]:
        # User, nice, system, idle, waiting, and three kinds of interruption.
        return [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]

    before = ticks()
    time.sleep(1)
    spent = [new - old for old, new in zip(before, ticks(), strict=True)]
    return 1 - spent[3] / sum(spent)
