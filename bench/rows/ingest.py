"""How fast updates get in, and how fresh the picture stays meanwhile."""

import socket
import statistics
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache

import numpy as np

import cloud
import spritecast as sc
from programs import BUILD, figures_from, rerun_figures, server
from result import Result, ms
from rows.against_peers import MILLION, stream_to
from timing import median_seconds

BURST = 10
SINGLES = 50_000


def rate(points_per_s: float) -> str:
    return f"{points_per_s / 1e6:.0f}M points/s"


def burst_to(scene: sc.Scene) -> Callable[[], None]:
    """A step that sends BURST updates of a million positions, and waits until they are applied."""
    clouds = [cloud.positions(MILLION, seed) for seed in (1, 2)]
    sprites = scene.create("cloud", clouds[0])

    def step() -> None:
        for n in range(BURST):
            sprites.update(position=clouds[n % 2])
        scene.sync()

    step()
    held = sprites.get()["sprites"]["position"]
    cloud.check(np.array_equal(held, clouds[(BURST - 1) % 2]), "the server lacks the last update")
    return step


@contextmanager
def _bare_socket() -> Iterator[Callable[[], None]]:
    """The same bytes over loopback TCP, to a thread that only reads them into one buffer."""
    clouds = [cloud.positions(MILLION, seed) for seed in (1, 2)]

    def sink(connection: socket.socket) -> None:
        buffer = bytearray(clouds[0].nbytes)
        with connection:
            while all(connection.recv_into(buffer, 0, socket.MSG_WAITALL) for _ in range(BURST)):
                connection.sendall(b"k")

    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_connection(listener.getsockname()) as sender,
    ):
        threading.Thread(target=sink, args=(listener.accept()[0],)).start()

        def step() -> None:
            for n in range(BURST):
                sender.sendall(clouds[n % 2].data)
            sender.recv(1)

        yield step


@cache
def _from_c() -> dict[str, float]:
    with server() as scene:
        return figures_from(BUILD / "bench-ingest", scene.address)


def whole_columns() -> list[Result]:
    """Bursts of 12 MB updates, each ending in `sync`, with no frame drawn.

    The bare socket sends the same bytes over TCP to a reader that only fills one buffer.
    """
    with server() as scene, _bare_socket() as bare_step:
        python, bare = (BURST * MILLION / t for t in median_seconds(burst_to(scene), bare_step))
    c, c_bare = _from_c()["points_per_s"], _from_c()["bare_points_per_s"]
    rerun = f"; Rerun {rate(rerun_figures()['points_per_s'])}"
    return [
        Result(
            f"Ingest of 1M-position updates, {language}",
            rate(ours),
            f"a bare socket {rate(wire)}{others}",
            ours / wire,
            "≥",
            0.6,
        )
        for language, ours, wire, others in (("C", c, c_bare, ""), ("Python", python, bare, rerun))
    ]


def singles_to(scene: sc.Scene) -> Callable[[], None]:
    """A step that moves one sprite SINGLES times, and waits until that is applied."""
    points = list(cloud.positions(SINGLES).reshape(-1, 1, 3))
    sprite = scene.create("one", points[0])

    def step() -> None:
        for point in points:
            sprite.update(position=point)
        scene.sync()

    step()
    held = sprite.get()["sprites"]["position"]
    cloud.check(np.array_equal(held, points[-1]), "the server lacks the last update")
    return step


def single_sprites() -> list[Result]:
    """Updates of a one-sprite object's position, one call each, until `sync` returns."""
    with server() as scene:
        (seconds,) = median_seconds(singles_to(scene), seconds=2)
    rerun = rerun_figures()["updates_per_s"]
    python, c = SINGLES / seconds, _from_c()["small_updates_per_s"]
    against = f"Rerun's Python SDK {rerun / 1000:.0f}k/s"
    return [
        Result(
            "One-sprite updates, Python",
            f"{python / 1000:.0f}k/s",
            against,
            python / rerun,
            "≥",
            8,
        ),
        Result("One-sprite updates, C", f"{c / 1000:.0f}k/s", against, c / rerun),
    ]


def _produce(address: str, sent_at: list[float], seconds: float) -> None:
    """Sends clouds flat out. Each goes in a batch that writes its number into the background."""
    clouds = [cloud.positions(MILLION, seed) for seed in (1, 2)]
    end = time.perf_counter() + seconds
    with sc.connect(address) as scene:
        while (now := time.perf_counter()) < end:
            number = len(sent_at)
            sent_at.append(now)
            with scene.batch():
                scene.update("cloud", position=clouds[number % 2])
                scene.view(background=f"#{number:06x}")


def picture_age() -> list[Result]:
    """One client sends 1M positions flat out over TCP, while another takes screenshots.

    The age runs from the start of an update's sending to the arrival of a picture of it.
    """
    sent_at = [time.perf_counter()]
    ages, arrivals = [], []
    with server() as scene, ThreadPoolExecutor(1) as pool:
        stream_to(scene, MILLION).check()
        producer = pool.submit(_produce, scene.address, sent_at, 6)
        while not producer.done():
            if number := int.from_bytes(scene.screenshot()[0, 0, :3].tobytes(), "big"):
                arrivals.append(time.perf_counter())
                ages.append(arrivals[-1] - sent_at[number])
        producer.result()
    frame, age = statistics.fmean(np.diff(arrivals)), float(np.percentile(ages, 95))
    measure = "Age of the picture under a flat-out producer, 95th percentile"
    return [Result(measure, ms(age), f"a frame: {ms(frame)}", age / frame, "≤", 3, "frames")]


ROWS = {
    "ingest": whole_columns,
    "small": single_sprites,
    "age": picture_age,
}
