"""What charts of the steps' values cost, and that a long run costs no more."""

import socket

import msgpack
import numpy as np

import cloud
import spritecast as sc
from cloud import check
from programs import server
from result import Result, ms
from rows.against_peers import MILLION
from timing import median_seconds, peak_megabytes

NAMES = ("energy", "temperature", "pressure")
SPIKE = 1000.0
AT_ONCE = 10_000


def _run(scene: sc.Scene, count: int) -> None:
    """Sends `step` calls, each with three noisy values. The energy has one spike."""
    call = msgpack.packb([2, "step", [{"values": dict.fromkeys(NAMES, 0.0)}]])
    places = [call.index(name.encode()) + len(name) + 1 for name in NAMES]
    calls = np.tile(np.frombuffer(call, np.uint8), (AT_ONCE, 1))
    random = np.random.default_rng(0)
    host, _, port = scene.address.rpartition(":")
    with socket.create_connection((host, int(port))) as link:
        for first in range(0, count, AT_ONCE):
            values = random.normal(size=(len(NAMES), AT_ONCE, 1)).astype(">f8")
            if first == count // 2:
                values[0, 7] = SPIKE
            for place, column in zip(places, values, strict=True):
                calls[:, place : place + 8] = column.view(np.uint8)
            link.sendall(calls.tobytes())
        link.sendall(msgpack.packb([0, 0, "sync", [{}]]))
        link.recv(1)
    scene.view(plot=NAMES)
    kept = scene.series("energy")
    check(kept["steps"][-1] == count - 1, "some steps are missing")
    check(kept["steps"][kept["values"] == SPIKE].tolist() == [count // 2 + 7], "the spike is lost")


def _stream(scene: sc.Scene, *, plots: bool) -> cloud.Stream:
    sprites = scene.create(
        "cloud", cloud.positions(MILLION), color=cloud.colors(MILLION), size_px=cloud.SIZE_PX
    )
    scene.camera(rect=(-4, -4, 8, 8), stretch=True)
    random = np.random.default_rng(1)

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        sprites.update(position=xyz)
        scene.step(values=dict(zip(NAMES, random.normal(size=3), strict=True)) if plots else None)
        return scene.screenshot(overlay="figure" if plots else False)

    return cloud.Stream(draw, MILLION)


def charts() -> list[Result]:
    """The cloud's loop in a stretched 2D view, with labelled ticks and three charts, and without.

    The charts have 100,000 steps of noise before the loop, and gain one in each frame.
    """
    with server() as plain, server() as plotted:
        _run(plotted, 100_000)
        plotted.view(ticks={"x": "x (m)", "y": "velocity (m/s)"})
        streams = _stream(plain, plots=False), _stream(plotted, plots=True)
        without, ours = median_seconds(*streams)
        check((plotted.screenshot() != plotted.screenshot(overlay="figure")).any(), "no charts")
    measure = "Ticks and three charts on a frame of 1M, `cpu`"
    return [Result(measure, ms(ours), f"without: {ms(without)}", ours / without, "≤", 1.1)]


def long_charts() -> list[Result]:
    """10M `step` calls with three noisy values each, and 100,000 to another server.

    A frame has only the three charts, so that nothing hides their cost. The memory is the
    process's peak. One spike in each run must be kept.
    """
    with server() as short, server() as long:
        _run(short, 100_000)
        _run(long, 10 * MILLION)
        few, many = median_seconds(
            lambda: short.screenshot(overlay="figure"), lambda: long.screenshot(overlay="figure")
        )
        assert short.pid and long.pid
        small, large = peak_megabytes(short.pid), peak_megabytes(long.pid)
    memory = f"{large:.1f} MB", f"100,000: {small:.1f} MB", large / small
    return [
        Result("A frame after 10M steps", ms(many), f"100,000: {ms(few)}", many / few, "≤", 1.1),
        Result("Memory after 10M steps", *memory, "≤", 1.1),
    ]


ROWS = {"charts": charts, "long-charts": long_charts}
