"""The cloud workload, beside the peers and at ten times the size."""

from functools import cache
from typing import Any

import cloud
import spritecast as sc
from programs import PEERS, Backend, peer, server
from result import Result, fps, ms
from timing import median_seconds, peak_megabytes

MILLION = 1_000_000


def stream_to(scene: sc.Scene, count: int, alpha: bool = False, **keys: Any) -> cloud.Stream:
    """Creates the cloud. Each frame then crosses TCP twice: positions in, and the picture out."""
    keys.setdefault("size_px", cloud.SIZE_PX)
    sprites = scene.create(
        "cloud", cloud.positions(count), color=cloud.colors(count, alpha), **keys
    )

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        sprites.update(position=xyz)
        return scene.screenshot()

    return cloud.Stream(draw, count)


@cache
def ours(backend: Backend, blend: str, count: int = MILLION) -> dict[str, float]:
    """The same figures as `peer` gives."""
    with server(backend) as scene:
        stream = stream_to(scene, count, blend == "alpha")
        (seconds,) = median_seconds(stream)
        stream.check()
        assert scene.pid
        return {"seconds": seconds, "megabytes": peak_megabytes(scene.pid)}


def _race(measure: str, backend: Backend, blend: str, names: list[str], target: float) -> Result:
    theirs = sorted((peer(name, blend)["seconds"], PEERS[name]) for name in names)
    seconds = ours(backend, blend)["seconds"]
    against = ", ".join(f"{name} {fps(time)}" for time, name in theirs)
    bars = {f"spritecast {backend}": 1 / seconds} | {name: 1 / time for time, name in theirs}
    return Result(measure, fps(seconds), against, theirs[0][0] / seconds, "≥", target, bars=bars)


def opaque() -> list[Result]:
    return [_race("Cloud, 1M, opaque, `cpu`", "cpu", "opaque", list(PEERS), 8)]


def alpha() -> list[Result]:
    return [_race("Cloud, 1M, alpha, `cpu` (only ours is sorted)", "cpu", "alpha", list(PEERS), 8)]


def on_gl() -> list[Result]:
    return [_race("Cloud, 1M, opaque, `gl`", "gl", "opaque", ["vispy", "pygfx"], 1.5)]


def memory() -> list[Result]:
    theirs = ", ".join(f"{PEERS[n]} {peer(n, 'opaque')['megabytes']:.0f} MB" for n in PEERS)
    peak = ours("cpu", "opaque")["megabytes"]
    measure = "Server's peak memory, cloud, 1M, `cpu`"
    return [Result(measure, f"{peak:.0f} MB", theirs, peak, "≤", 160, "MB")]


def scale() -> list[Result]:
    small, large = ours("cpu", "opaque"), ours("cpu", "opaque", 10 * MILLION)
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
            ("time", "seconds", ms),
            ("memory", "megabytes", "{:.0f} MB".format),
        )
    ]
