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
BACKENDS: tuple[Backend, ...] = ("cpu", "gl")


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
        self, stack: ExitStack, backend: Backend, look: cloud.Look, count: int = MILLION
    ) -> None:
        self._scene = stack.enter_context(server(backend))
        keys: dict[str, Any] = {"shape": "sphere"} if look == "spheres" else {}
        size = cloud.size_px(look)
        self._stream = stream_to(self._scene, count, look == "alpha", size_px=size, **keys)
        self._stream.size_px = size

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
def field(look: cloud.Look) -> dict[str, Figures]:
    """The figures of our back ends and of every peer, which take turns."""
    backends: list[Backend] = ["cpu"] if look == "alpha" else ["cpu", "gl"]
    # Pygfx cannot shade a point as a sphere.
    peers = [name for name in PEERS if (name, look) != ("pygfx", "spheres")]
    with ExitStack() as stack:
        programs: dict[str, Ours | Peer] = {name: Peer(stack, name, look) for name in peers}
        programs |= {name: Ours(stack, name, look) for name in backends}
        return dict(zip(programs, _measure(*programs.values()), strict=True))


def race(measure: str, backend: Backend, look: cloud.Look, target: float = 0) -> Result:
    theirs = sorted((time, PEERS[name]) for name, (time, _) in field(look).items() if name in PEERS)
    seconds = field(look)[backend].seconds
    against = ", ".join(f"{name} {fps(time)}" for time, name in theirs)
    bars = {f"spritecast {backend}": 1 / seconds} | {name: 1 / time for time, name in theirs}
    lead = theirs[0][0] / seconds
    return Result(measure, fps(seconds), against, lead, "≥" if target else None, target, bars=bars)


def opaque() -> list[Result]:
    """The cloud's loop. The figure is our frame rate over that of the fastest peer."""
    return [race("1M opaque discs", "cpu", "opaque", 40)]


def alpha() -> list[Result]:
    """The same, with alpha from 128 to 255. Only spritecast sorts the sprites."""
    return [race("1M blended discs", "cpu", "alpha", 8)]


def spheres() -> list[Result]:
    """The same, as points that are shaded as spheres. Pygfx has no such points."""
    return [race(f"1M spheres of 6 px, `{name}`", name, "spheres") for name in BACKENDS]


def memory() -> list[Result]:
    """Peak resident size in `cloud`.

    Ours is the server alone. A peer's is its whole process, with Python and the three clouds.
    """
    theirs = ", ".join(f"{PEERS[n]} {field('opaque')[n].megabytes:.0f} MB" for n in PEERS)
    peak = field("opaque")["cpu"].megabytes
    return [Result("Peak memory, 1M discs", f"{peak:.0f} MB", theirs, peak, "≤", 160, "MB")]


def scale() -> list[Result]:
    """The cloud's loop with ten times the points."""
    with ExitStack() as stack:
        small, large = _measure(*(Ours(stack, "cpu", "opaque", n * MILLION) for n in (1, 10)))
    return [
        Result(
            f"10M discs against 1M: {name}",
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
    "spheres": spheres,
    "memory": memory,
    "scale": scale,
}
