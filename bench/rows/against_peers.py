"""The cloud workload, beside the peers and at ten times the size."""

from contextlib import ExitStack
from functools import cache
from typing import Any, NamedTuple

import cloud
import spritecast as sc
from programs import PEERS, Backend, Peer, server
from result import Result, fps, ms
from timing import median_of_turns, peak_megabytes, turn

MILLION = 1_000_000


def stream_to(
    scene: sc.Scene, count: int, alpha: bool = False, layout: str = "gaussian", **keys: Any
) -> cloud.Stream:
    """Creates the cloud. Each frame then sends all its positions, and reads the picture back."""
    keys.setdefault("size_px", cloud.SIZE_PX)
    sprites = scene.create(
        "cloud", cloud.positions(count), color=cloud.colors(count, alpha), **keys
    )

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        sprites.update(position=xyz)
        return scene.screenshot()

    return cloud.Stream(draw, count, layout)


class Figures(NamedTuple):
    seconds: float
    megabytes: float


class Ours:
    """Our server with the cloud, to be used as a `Peer` is."""

    def __init__(
        self, stack: ExitStack, backend: Backend, blend: str, count: int = MILLION
    ) -> None:
        self._scene = stack.enter_context(server(backend))
        self._stream = stream_to(self._scene, count, blend == "alpha")

    def turn(self) -> list[float]:
        return turn(self._stream)

    def finish(self) -> float:
        self._stream.check()
        assert self._scene.pid
        return peak_megabytes(self._scene.pid)


def _measure(*programs: Ours | Peer) -> list[Figures]:
    times = median_of_turns(*(program.turn for program in programs))
    return [Figures(seconds, p.finish()) for seconds, p in zip(times, programs, strict=True)]


@cache
def _field(blend: str) -> dict[str, Figures]:
    """The figures of our back ends and of every peer, which take turns."""
    backends: list[Backend] = ["cpu", "gl"] if blend == "opaque" else ["cpu"]
    with ExitStack() as stack:
        programs: dict[str, Ours | Peer] = {name: Peer(stack, name, blend) for name in PEERS}
        programs |= {name: Ours(stack, name, blend) for name in backends}
        return dict(zip(programs, _measure(*programs.values()), strict=True))


def race(measure: str, backend: Backend, blend: str, names: list[str], target: float) -> Result:
    theirs = sorted((_field(blend)[name].seconds, PEERS[name]) for name in names)
    seconds = _field(blend)[backend].seconds
    against = ", ".join(f"{name} {fps(time)}" for time, name in theirs)
    bars = {f"spritecast {backend}": 1 / seconds} | {name: 1 / time for time, name in theirs}
    return Result(measure, fps(seconds), against, theirs[0][0] / seconds, "≥", target, bars=bars)


def opaque() -> list[Result]:
    return [race("Cloud, 1M, opaque, `cpu`", "cpu", "opaque", list(PEERS), 25)]


def alpha() -> list[Result]:
    return [race("Cloud, 1M, alpha, `cpu` (only ours is sorted)", "cpu", "alpha", list(PEERS), 8)]


def memory() -> list[Result]:
    theirs = ", ".join(f"{PEERS[n]} {_field('opaque')[n].megabytes:.0f} MB" for n in PEERS)
    peak = _field("opaque")["cpu"].megabytes
    measure = "Server's peak memory, cloud, 1M, `cpu`"
    return [Result(measure, f"{peak:.0f} MB", theirs, peak, "≤", 160, "MB")]


def scale() -> list[Result]:
    with ExitStack() as stack:
        small, large = _measure(*(Ours(stack, "cpu", "opaque", n * MILLION) for n in (1, 10)))
    return [
        Result(
            f"Cloud, 10M against 1M, `cpu`: {name}",
            show(large[key]),
            f"1M: {show(small[key])}",
            large[key] / small[key],
            "≤",
            11,
        )
        for name, key, show in (
            ("time", 0, ms),
            ("memory", 1, "{:.0f} MB".format),
        )
    ]


ROWS = {
    "cloud": opaque,
    "alpha": alpha,
    "memory": memory,
    "scale": scale,
}
