"""What an edit costs the server, which should follow what it changes."""

import socket
import tempfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

import cloud
import spritecast as sc
from programs import PARITY, baseline_server, server
from result import Result, ms
from timing import median_seconds

OBJECTS = 100_000
Call = tuple[str, dict[str, Any]]


def _typed(rows: Any) -> dict[str, Any]:
    array = np.asarray(rows, "<f4")
    return {"dtype": "f4", "shape": array.shape, "data": array.tobytes()}


def _encoded(calls: Iterable[Call]) -> bytes:
    notifications = b"".join(msgpack.packb([2, method, [args]]) for method, args in calls)
    return notifications + bytes(msgpack.packb([0, 1, "sync", [{}]]))


def _sender(stack: ExitStack, scene: sc.Scene) -> Callable[[bytes], None]:
    """Sends encoded calls over plain TCP, and waits until all have applied."""
    host, _, port = scene.address.rpartition(":")
    link = stack.enter_context(socket.create_connection((host, int(port))))
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def send(data: bytes) -> None:
        link.sendall(data)
        *_, result = msgpack.unpackb(link.recv(1 << 20))
        cloud.check(not result["errors"], f"an edit was refused: {result['errors'][:1]}")

    return send


def spread() -> list[Result]:
    """Each of 100,000 one-sprite objects gets one update, in a random order, as bytes that were
    encoded ahead. The baseline's server gets the same bytes, in turns."""
    order = np.random.default_rng(0).permutation(OBJECTS).tolist()
    points = cloud.positions(OBJECTS)
    changes: dict[str, Callable[[int], dict[str, Any]]] = {
        "position": lambda i: {"sprites": {"position": _typed(points[i : i + 1])}},
        "style.color": lambda i: {"style": {"color": [i / OBJECTS, 0.5, 1]}},
        "transform": lambda i: {"transform": {"position": points[i].tolist()}},
    }
    origin = {"position": _typed([[0, 0, 0]])}
    results = []
    with ExitStack() as stack:
        scenes = stack.enter_context(server()), stack.enter_context(baseline_server())
        senders = [_sender(stack, scene) for scene in scenes]
        creates = _encoded(("create", {"id": f"o{i}", "sprites": origin}) for i in range(OBJECTS))
        for send in senders:
            send(creates)
        for name, change in changes.items():
            data = _encoded(("update", {"id": f"o{i}", **change(i)}) for i in order)
            ours, theirs = median_seconds(*(partial(send, data) for send in senders), seconds=2)
            results.append(
                Result(
                    f"Encoded updates of `{name}`, spread over 100,000 objects",
                    f"{OBJECTS / ours / 1e6:.2f}M/s",
                    f"the baseline: {OBJECTS / theirs / 1e6:.2f}M/s",
                    theirs / ours,
                    "≥",
                    PARITY,
                )
            )
        held = scenes[0].get("o77")
        right = np.array_equal(held["sprites"]["position"], points[77:78])
        cloud.check(
            right and np.allclose(held["transform"]["position"], points[77]), "o77 is wrong"
        )
    return results


def _us(seconds: float) -> str:
    return f"{seconds * 1e6:.1f} µs"


def expiry() -> list[Result]:
    """Single rows are appended to a million that have a long lifetime, and to a million without."""
    calls, one = 2048, {"position": _typed([[0, 0, 0]])}
    with ExitStack() as stack:
        scene = stack.enter_context(server())
        scene.create("mortal", cloud.positions(1_000_000), lifetime=1000)
        scene.create("plain", cloud.positions(1_000_000))
        scene.sync()
        send = _sender(stack, scene)
        runs = [
            _encoded([("append", {"id": id, "sprites": one})] * calls) for id in ("mortal", "plain")
        ]
        mortal, plain = median_seconds(*(partial(send, run) for run in runs), seconds=2)
    measure = "One row appended to 1M with a `lifetime`"
    return [
        Result(
            measure, _us(mortal / calls), f"without: {_us(plain / calls)}", mortal / plain, "≤", 2
        )
    ]


def _small_edits(id: str, count: int) -> dict[str, list[Call]]:
    one = {"position": _typed([[0, 0, 0]])}
    return {
        "a style key": [("update", {"id": id, "style": {"opacity": 0.5}})],
        "a colour map": [("update", {"id": id, "style": {"colormap": "turbo"}})],
        "one row": [("update", {"id": id, "offset": count // 2, "sprites": one})],
        "one row's data": [("update", {"id": id, "offset": count // 2, "data": {"q": [1]}})],
        "a row appended and removed": [
            ("append", {"id": id, "sprites": one, "data": {"q": [1]}}),
            ("remove", {"id": id, "indices": [count]}),
        ],
    }


def sizes() -> list[Result]:
    """The same small edits of an object of 30M rows and of one of 30,000, as encoded bytes."""
    repeats, counts = 300, {"large": 3662 * 8192 + 5424, "small": 30_000}
    results = []
    with ExitStack() as stack:
        scene = stack.enter_context(server())
        for id, count in counts.items():
            scene.create(id, np.zeros((count, 3), "f4"), data={"q": np.zeros(count, "f4")})
        scene.sync()
        send = _sender(stack, scene)
        edits = [_small_edits(id, count) for id, count in counts.items()]
        for name in edits[0]:
            runs = [partial(send, _encoded(each[name] * repeats)) for each in edits]
            large, small = (t / repeats for t in median_seconds(*runs, seconds=0.5))
            against = f"of 30,000: {_us(small)}"
            results.append(
                Result(f"An edit of 30M rows: {name}", _us(large), against, large / small, "≤", 3)
            )
    return results


def _many_objects(scene: sc.Scene) -> None:
    points = cloud.positions(5001)
    for i in range(5000):
        scene.create(f"o{i}", points[i : i + 1])
    for i in range(5000):
        scene.update(f"o{i}", position=points[i + 1 : i + 2])
        scene.step()


def _drifting(scene: sc.Scene) -> None:
    points = cloud.positions(1_000_000)
    scene.create("a", points, drift=points)
    for _ in range(500):
        scene.step()


def _open(path: Path) -> None:
    with sc.spawn(headless=True, backend="cpu", play=path) as scene:
        cloud.check(scene.playback()["steps"] >= 500, "the recording lacks its steps")


def opening() -> list[Result]:
    """From starting a server to its first answer, for a recording in which no camera was set and no
    frame drawn, against the same one with a camera."""
    results = []
    for name, fill in ("5,000 objects", _many_objects), ("1M drifting rows", _drifting):
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "automatic.scast"), Path(folder, "set.scast")
            with sc.spawn(headless=True, record=paths[0]) as scene:
                fill(scene)
            with server(record=paths[1]) as scene:
                fill(scene)
            without, given = median_seconds(*(partial(_open, path) for path in paths), seconds=1)
        measure = f"Opening a recording with no camera: {name}"
        results.append(
            Result(measure, ms(without), f"with one: {ms(given)}", without / given, "≤", 3)
        )
    return results


ROWS = {
    "spread": spread,
    "expiry": expiry,
    "edits": sizes,
    "opening": opening,
}
