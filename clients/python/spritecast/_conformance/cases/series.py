"""The values of steps, and their charts."""

from typing import Any

import numpy as np

from ..matchers import as_array, error, typed_as, where
from ..steps import Call, Serve, call, case
from .calls import shot, typed
from .checks import OTHER_PIXELS, SAME_PIXELS
from .constants import INF, NAN

_LONG = 100_000
_SPIKES = {777: 50.0, 54_321: -60.0, _LONG - 2: 7.0}
_PICTURE = [640, 360]


def _has(steps: list[int], values: list[float], name: str = "e") -> Call:
    same = where(f"{values}", lambda found: np.array_equal(as_array(found), values, equal_nan=True))
    return call("series", name=name).gives({"steps": typed_as("i8", steps), "values": same})


def _samples(steps: Any, values: Any, **keys: Any) -> Call:
    return call("samples", name="e", steps=steps, values=values, **keys)


def _forget(name: str = "e") -> Call:
    return call("samples", name=name, replace=True)


def _long_run() -> Call:
    values = np.sin(np.arange(_LONG))
    values[[*_SPIKES, 30_001]] = [*_SPIKES.values(), NAN]
    return _samples(typed("i4", range(_LONG)), typed("f8", values), replace=True)


def _keeps_spikes(result: Any) -> bool:
    steps, values = as_array(result["steps"]), as_array(result["values"])
    kept = dict(zip(steps.tolist(), values.tolist(), strict=True))
    has_ends = (steps[0], steps[-1]) == (0, _LONG - 1)
    has_all = _SPIKES.items() <= kept.items() and np.isnan(kept.get(30_001, 0))
    return bool(has_ends and has_all and len(steps) <= 5120 and (np.diff(steps) > 0).all())


def _figure() -> Call:
    return shot(size=_PICTURE, overlay="figure")


CASES = [
    case(
        "6.9",
        "a plot is in the overlay alone, and a name with no values is an empty chart",
        _forget(),
        shot(size=_PICTURE).saved(),
        call("view", plot=["e"]),
        shot(size=_PICTURE).gives(SAME_PIXELS),
        _figure().gives(OTHER_PIXELS).saved(),
        _has([], []),
        _samples([0, 1], [1, 2]),
        _figure().gives(OTHER_PIXELS),
        _forget(),
        call("view", plot=["e", []]).invalid("plot[1]"),
        call("view", plot=list(range(65))).fails("limit_exceeded", "plot", "64"),
    ),
    case(
        "6.11",
        "values become samples, and those that are not finite are gaps",
        Serve(),
        call("step", values={"e": -3.25, "t": 1}),
        call("step"),
        *(call("step", values={"e": gap}) for gap in (NAN, -INF, None)),
        call("batch", calls=[["step", {"number": 9, "values": {"e": 1e300}}]]),
        call("clear"),
        _has([0, 2, 3, 4, 9], [-3.25, NAN, NAN, NAN, 1e300]),
        call("step", values={"t": 2, "e": "hot"}).invalid("values.e"),
        call("step", values=[1]).invalid("values"),
        _has([0], [1], "t"),
    ),
    case(
        "6.14",
        "samples replace those between their first step and their last",
        _samples([0, 2, 4, 6], [1, 2, 3, 4], replace=True),
        _samples([1, 4], [8, INF]),
        _has([0, 1, 4, 6], [1, 8, NAN, 4]),
        _samples([3, 3], [1, 2]).invalid("steps[1]"),
        _samples([1, 2], [1]).invalid("values"),
        _samples([5], [5], replace=True),
        _has([5], [5]),
        _forget(),
        call("series", name="e").fails("not_found", "e"),
    ),
    case(
        "7.16",
        "a long series is bounded, and keeps its ends, spikes and gaps",
        _long_run(),
        call("series", name="e").gives(where("the spikes in 5,120 samples", _keeps_spikes)),
        _forget(),
    ),
    case(
        "7.16",
        "a scene holds 64 series",
        Serve(),
        call("step", values={f"s{k}": k for k in range(64)}),
        call("step", values={"s1": 5, "e": 1}).fails("limit_exceeded", "values", "64"),
        call("batch", calls=[["samples", {"name": "e", "steps": [0], "values": [0]}]]).gives(
            {"results": [[error("limit_exceeded"), None]]}
        ),
        _forget("s0"),
        call("step", values={"e": 1}).gives({"step": 1}),
        _has([0], [1], "s1"),
    ),
    case(
        "7.16",
        "a recording gives the samples up to the step on show",
        Serve(["--record", "run.scast"]),
        *(call("step", values={"e": value}) for value in (5, 6, 7)),
        call("sync"),
        Serve(["--play", "run.scast"], untouched=True),
        call("playback", step=2),
        _has([0, 1, 2], [5, 6, 7]),
        call("playback", step=1),
        _has([0, 1], [5, 6]),
    ),
]
