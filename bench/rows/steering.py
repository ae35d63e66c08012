"""Staying responsive: moving the camera over very many points, and giving up slow work."""

import socket
import statistics
import time
from itertools import count
from select import select

import msgpack
import numpy as np

import cloud
import spritecast as sc
from programs import server
from result import Result, ms
from timing import median_of_turns, turn

MANY, FEW, PIECE = 100_000_000, 2_000_000, 10_000_000


class _Orbit:
    """Each call drags the view a little further, and returns the picture."""

    def __init__(self, scene: sc.Scene, **options: bool) -> None:
        self._scene, self._options, self._xs = scene, options, count(5)
        scene.call("input", type="down", x=0, y=0)

    def __call__(self) -> cloud.Bytes:
        self._scene.call("input", type="move", x=next(self._xs), y=0)
        shot = self._scene.call("screenshot", format="rgba", **self._options)
        return np.frombuffer(shot["data"], np.uint8).reshape(cloud.HEIGHT, cloud.WIDTH, 4)


def _lit(picture: cloud.Bytes) -> int:
    return int(picture[..., :3].any(axis=2).sum())


def orbit() -> list[Result]:
    """Drags the view of a still cloud through `input`, and reads back a picture for each move.

    One server holds 100M points and is asked for drafts, as by the window and the page. Another
    draws 2M exactly. A draft must light at least half as many pixels as that picture.
    """
    piece, colors = cloud.positions(PIECE), cloud.colors(PIECE)
    with server(max_memory="4G") as ours, server() as small:
        small.create("cloud", piece[:FEW], color=colors[:FEW], size_px=cloud.SIZE_PX)
        ours.create("cloud", piece, color=colors, size_px=cloud.SIZE_PX)
        for shift in range(1, MANY // PIECE):
            # The same numbers in other threes are new points of the same cloud.
            piece[:, 0] = np.roll(piece[:, 0], shift)
            ours.append("cloud", position=piece, color=colors)
        cloud.check(ours.stats()["sprites"] == MANY, "the cloud is not whole")
        draft, whole = _Orbit(ours, draft=True), _Orbit(small)
        many, few = median_of_turns(lambda: turn(draft), lambda: turn(whole))
        cloud.check(_lit(draft()) > _lit(whole()) / 2, "the draft shows too little")
    against = f"an exact picture of 2M: {ms(few)}"
    return [Result("orbiting 100M still points, a frame", ms(many), against, many / few, "≤", 1.5)]


def _seconds_to_give_up(scene: sc.Scene, method: str, args: dict[str, object]) -> float:
    host, _, port = scene.address.rpartition(":")
    clients = scene.stats()["clients"]
    with socket.create_connection((host, int(port))) as caller:
        caller.sendall(msgpack.packb([0, 1, method, [args]]))
        cloud.check(not select([caller], [], [], 0.3)[0], f"`{method}` was not slow")
    start = time.perf_counter()
    while scene.stats()["clients"] > clients:
        time.sleep(0.002)
    return time.perf_counter() - start


def cancel() -> list[Result]:
    """A client hangs up 0.3 s into a call that takes seconds.

    The time runs until the server has let its connection go, which it does once the work has ended.
    """
    calls: dict[str, dict[str, object]] = {
        "screenshot": {},
        "collide": {"a": "fog", "limit": 10**9},
    }
    results = []
    with server(max_memory="4G") as scene:
        scene.create(
            "fog", cloud.positions(300_000), size=4, opacity=0.004, shape="glow", blend="alpha"
        )
        for method, args in calls.items():
            seconds = statistics.median(_seconds_to_give_up(scene, method, args) for _ in range(5))
            measure = f"giving up a slow `{method}` when its client leaves"
            results.append(Result(measure, ms(seconds), "", seconds, "≤", 0.2, "s"))
    return results


ROWS = {
    "orbit": orbit,
    "cancel": cancel,
}
