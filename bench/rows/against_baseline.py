"""Today's server and Python client against those of the baseline, which take turns."""

from contextlib import ExitStack

from programs import PARITY, Backend, start_workload
from result import Result, ms
from timing import median_of_turns

LOOKS = {
    "discs": "1M opaque discs",
    "alpha": "1M blended discs, sorted",
    "spheres": "1M spheres of 6 px",
    "flipbooks": "100k blended, rotated 16 px flipbooks",
}
TARGETS = {"discs": 1.25}
LAYOUTS = {"crystal": "a crystal", "shell": "a thin shell", "shuffled": "a shuffled crystal"}


def _race(
    measure: str, name: str, backend: Backend = "cpu", turns: int = 6, target: float = PARITY
) -> Result:
    with ExitStack() as stack:
        pair = [start_workload(stack, name, backend, baseline) for baseline in (False, True)]
        ours, theirs = median_of_turns(*(each.turn for each in pair), turns=turns, warm_up=1)
        our_peak, their_peak = (each.finish() for each in pair)
    against = f"baseline: {ms(theirs)}, {their_peak:.0f} MB"
    return Result(measure, f"{ms(ours)}, {our_peak:.0f} MB", against, theirs / ours, "≥", target)


def live() -> list[Result]:
    """The cloud's loop through `sc.spawn` (TCP: `sc.connect`), and the server's peak memory."""
    return [
        *(
            _race(measure, f"{look} gaussian", target=TARGETS.get(look, PARITY))
            for look, measure in LOOKS.items()
        ),
        _race("1M opaque discs, over TCP", "tcp"),
        _race("10M opaque discs", "10M"),
    ]


def layouts() -> list[Result]:
    """As `live`, with the points on a cubic lattice in order, on it shuffled, or on a sphere. Each
    line gives the layout in which today's server does worst."""
    results = []
    for look, measure in LOOKS.items():
        races = [
            _race(f"{measure}, in {words}", f"{look} {layout}", turns=3)
            for layout, words in LAYOUTS.items()
        ]
        results.append(min(races, key=lambda race: race.value))
    return results


def many_objects() -> list[Result]:
    """Pictures of 10,000 objects of one flipbook sprite each, all in view and all read back."""
    return [_race("10,000 small objects", "objects", target=1.5)]


def baseline() -> list[Result]:
    """The timed work of the other rows."""
    works: list[tuple[str, str, Backend]] = [
        ("`gl`", "discs gaussian", "gl"),
        ("`alpha` on `gl`", "alpha gaussian", "gl"),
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
    return [_race(f"The work of {row}", name, backend) for row, name, backend in works]


ROWS = {"live": live, "layouts": layouts, "many-objects": many_objects, "baseline": baseline}
