"""Today's server and Python client against those of the baseline, which take turns."""

from contextlib import ExitStack
from functools import cache

import cloud
from programs import Backend, start_workload
from result import Result, ms
from rows.against_peers import Figures
from timing import median_of_turns

LAYOUT_NAMES = {"crystal": "a crystal", "shell": "a thin shell", "shuffled": "a shuffled crystal"}


@cache
def _race(name: str, backend: Backend = "cpu", turns: int = 6) -> tuple[Figures, Figures]:
    with ExitStack() as stack:
        pair = [start_workload(stack, name, backend, baseline) for baseline in (False, True)]
        times = median_of_turns(*(program.turn for program in pair), turns=turns, warm_up=1)
        return Figures(times[0], pair[0].finish()), Figures(times[1], pair[1].finish())


def _gain(measure: str, name: str, target: float, backend: Backend = "cpu") -> Result:
    ours, theirs = _race(name, backend)
    against = f"baseline: {ms(theirs.seconds)}"
    return Result(measure, ms(ours.seconds), against, theirs.seconds / ours.seconds, "≥", target)


def gains() -> list[Result]:
    """The cloud's loop through `sc.spawn`, or through `sc.connect` for TCP."""
    ours, theirs = _race("10M")
    against = f"baseline: {theirs.megabytes:.0f} MB"
    return [
        _gain("1M opaque discs", "discs gaussian", 1.7),
        _gain("1M opaque discs, over TCP", "tcp", 1.3),
        _gain("10M opaque discs", "10M", 2),
        Result(
            "10M opaque discs: the server's peak memory",
            f"{ours.megabytes:.0f} MB",
            against,
            ours.megabytes,
            "≤",
            455,
            "MB",
        ),
        _gain("1M blended discs, sorted", "alpha gaussian", 1.5),
        _gain("1M spheres of 6 px", "spheres gaussian", 2),
        _gain("100k blended, rotated 16 px flipbooks", "flipbooks gaussian", 3),
    ]


def layouts() -> list[Result]:
    """As `gains`, with the points on a cubic lattice in order, on it shuffled, or on a sphere."""
    results = []
    for work in ("discs", "alpha", "spheres", "flipbooks"):
        races = {
            name: _race(f"{work} {name}", turns=3) for name in cloud.LAYOUTS if name in LAYOUT_NAMES
        }
        ratios = {name: theirs.seconds / ours.seconds for name, (ours, theirs) in races.items()}
        each = ", ".join(
            f"{LAYOUT_NAMES[name]} {ratio:.1f} \N{MULTIPLICATION SIGN}"
            for name, ratio in ratios.items()
        )
        results.append(
            Result(
                f"`gains` for {work}, in the worst other layout",
                each,
                "the baseline",
                min(ratios.values()),
            )
        )
    return results


def baseline() -> list[Result]:
    """The timed work of the baseline's other rows. None may be more than 5% behind it."""
    works: list[tuple[str, str, Backend]] = [
        ("`gl`", "discs gaussian", "gl"),
        ("`spheres` on `gl`", "spheres gaussian", "gl"),
        ("`flipbooks` on `gl`", "flipbooks gaussian", "gl"),
        ("`batching`", "100k", "gl"),
        ("`objects`", "objects", "gl"),
        ("`upload`", "upload", "gl"),
        ("`culling` on `gl`", "culling", "gl"),
        ("`pile-up` on `gl`", "pile-up", "gl"),
        ("`culling` on `cpu`", "culling", "cpu"),
        ("`pile-up` on `cpu`", "pile-up", "cpu"),
        *((f"`{name}`", name, "cpu") for name in ("ingest", "small", "collide", "seek", "record")),
    ]
    return [_gain(f"The work of {row}", name, 0.95, backend) for row, name, backend in works]


ROWS = {"gains": gains, "layouts": layouts, "baseline": baseline}
