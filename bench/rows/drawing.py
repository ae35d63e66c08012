"""Rows that hold one way of drawing against another."""

import itertools
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from cloud import HEIGHT, WIDTH, check
from programs import BUILD, server
from result import Result, fps, ms
from rows.against_peers import BACKENDS, MILLION, stream_to
from timing import median_seconds

FLIPBOOKS = 100_000
# The pile lies within one 64 px tile, which is the worst place for it.
PILE = (650, 330), (32, 32)


def _add_sheet(scene: sc.Scene) -> None:
    """Eight 32 px frames of a soft star that changes shape."""
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    alphas = [1.6 - 1.6 * radius * (1.2 + 0.2 * np.sin(5 * angle + n)) for n in range(8)]
    frames = [np.dstack([1 + 0 * x, 1 - radius / 3, 1 - radius / 2, alpha]) for alpha in alphas]
    scene.texture("star", np.hstack(frames).clip(0, 1), columns=8)


def flipbook_keys(scene: sc.Scene) -> dict[str, Any]:
    _add_sheet(scene)
    rng = np.random.default_rng(0)
    rotation, frame = rng.uniform(0, 7, FLIPBOOKS), rng.integers(0, 8, FLIPBOOKS)
    return {"texture": "star", "size_px": 16, "fps": 12, "rotation": rotation, "frame": frame}


def flipbooks() -> list[Result]:
    """The cloud's loop, with an eight-frame sheet of soft stars, each with its own angle."""
    with server("cpu") as cpu, server("gl") as gl:
        streams = [stream_to(scene, FLIPBOOKS, **flipbook_keys(scene)) for scene in (cpu, gl)]
        ours, on_gl = median_seconds(*streams)
        for stream in streams:
            stream.check(size_px=16)
    measure = "100k textured, rotated, filtered, blended 16 px flipbooks, `cpu`"
    return [Result(measure, fps(ours), f"`gl`: {fps(on_gl)}", on_gl / ours, "≥", 3)]


@contextmanager
def _draw_per_sprite(count: int) -> Iterator[cloud.Stream]:
    command = [str(BUILD / "bench-draw-per-sprite"), str(count)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:

        def draw(xyz: cloud.Positions) -> cloud.Bytes:
            assert program.stdin and program.stdout
            program.stdin.write(xyz.data)
            program.stdin.flush()
            picture = np.frombuffer(program.stdout.read(HEIGHT * WIDTH * 4), np.uint8)
            return picture.reshape(HEIGHT, WIDTH, 4)[::-1]

        assert program.stdin
        program.stdin.write(cloud.colors(count).data)
        yield cloud.Stream(draw, count)


def batching() -> list[Result]:
    """The cloud's loop against `bench/draw_per_sprite.c`, which makes a draw call for each disc."""
    count = 100_000
    with server("gl") as scene, _draw_per_sprite(count) as baseline:
        stream = stream_to(scene, count)
        ours, theirs = median_seconds(stream, baseline)
        stream.check()
        baseline.check()
    against = f"one draw call a sprite: {fps(theirs)}"
    return [Result("Cloud, 100k, `gl`", fps(ours), against, theirs / ours, "≥", 2)]


def _create_each(scene: sc.Scene, objects: list[dict[str, object]]) -> None:
    for start in range(0, len(objects), 5000):
        calls = [["create", arguments] for arguments in objects[start : start + 5000]]
        results = scene.call("batch", calls=calls)["results"]
        check(not any(error for error, _ in results), "the server refused an object")


def add_small_objects(scene: sc.Scene) -> cloud.Positions:
    xyz, colors = cloud.positions(10_000), cloud.colors(10_000) / 255
    _add_sheet(scene)
    objects: list[dict[str, object]] = [
        {
            "id": n,
            "sprites": {"position": xyz[n : n + 1]},
            "style": {"texture": "star", "size_px": 8, "fps": 12, "color": colors[n].tolist()},
        }
        for n in range(len(xyz))
    ]
    _create_each(scene, objects)
    return xyz


def small_objects() -> list[Result]:
    """`draw_calls` for objects of one flipbook sprite each."""
    with server("gl") as scene:
        xyz = add_small_objects(scene)
        (seconds,) = median_seconds(scene.screenshot, seconds=1)
        cloud.check_picture(scene.screenshot(), xyz, size_px=8)
        draws = scene.stats()["draw_calls"]
    measure = "Draw calls for 10,000 objects that share a texture, `gl`"
    return [Result(measure, fps(seconds), "", draws, "≤", 4, "a frame")]


def next_frame(scene: sc.Scene) -> Callable[[], None]:
    """Steps the clock and draws. No picture is read back, since that would hide a difference."""
    ticks = itertools.count()

    def step() -> None:
        scene.call("clock", time=next(ticks) / 60, rate=0)
        scene.sync(frame=True)

    return step


def spinning_field() -> list[dict[str, object]]:
    """400 x 250 objects a unit apart, each four sprites that circle its centre."""
    arms = np.array([[0.3, 0, 0], [0, 0.3, 0], [-0.3, 0, 0], [0, -0.3, 0]], np.float32)
    return [
        {
            "id": f"{x},{y}",
            "sprites": {"position": arms},
            "style": {"size": 0.2},
            "transform": {"position": [x + 0.5, y + 0.5, 0], "spin": [0, 0, 1 + x % 3]},
        }
        for x in range(400)
        for y in range(250)
    ]


def add_field(scene: sc.Scene, objects: list[dict[str, object]]) -> None:
    scene.call("clock", time=0, rate=0)
    scene.camera(rect=(180, 110.2, 42, 23.6))
    _create_each(scene, objects)


def culling() -> list[Result]:
    """A field of four-sprite objects, against a server that holds only those in view.

    The clock is stepped and a frame drawn. No picture is read back, since that fixed cost would
    pull the ratio towards 1.
    """
    objects = spinning_field()
    # The view is 42 x 23.6 units, and meets 42 x 24 objects.
    in_view = [objects[x * 250 + y] for x in range(180, 222) for y in range(110, 134)]
    results = []
    for backend in BACKENDS:
        with server(backend) as whole, server(backend) as part:
            add_field(whole, objects)
            add_field(part, in_view)
            crowded, alone = median_seconds(next_frame(whole), next_frame(part), seconds=3)
            picture = whole.screenshot()
            check(picture[..., 0].mean() > 20, "the objects are not drawn")
            check(np.mean(picture != part.screenshot()) < 1e-4, "the two pictures differ")
        measure = f"100,000 spinning objects, 1% in view, `{backend}`"
        against = f"that 1% alone: {ms(alone)}"
        results.append(Result(measure, ms(crowded), against, crowded / alone, "≤", 1.5))
    return results


def add_pile(scene: sc.Scene, corner: tuple[int, int], size: tuple[int, int]) -> None:
    (x, y), (width, height) = corner, size
    unit_cube = np.random.default_rng(0).random((MILLION, 3), np.float32)
    xyz = (unit_cube * (width, height, 1) + (x, y, 0)).astype(np.float32)
    scene.camera(rect=(0, 0, WIDTH, HEIGHT))
    sprites = scene.create("all", xyz, color=cloud.colors(MILLION), size_px=2)
    # The drift is too slow to see, but each frame has to be drawn afresh.
    sprites.update(transform={"drift": (0, 0, 1e-3)})
    covered = scene.screenshot()[y : y + height, x : x + width, 0] > 0
    check(covered.mean() > 0.9, "the sprites are not drawn")


def pile_up() -> list[Result]:
    """The pile lies inside one tile of `cpu`. It is timed as `culling` is."""
    results = []
    for backend in BACKENDS:
        with server(backend) as piled, server(backend) as spread:
            add_pile(piled, *PILE)
            add_pile(spread, (0, 0), (WIDTH, HEIGHT))
            pile, even = median_seconds(next_frame(piled), next_frame(spread), seconds=3)
        measure = f"1M opaque 2 px sprites inside 32 by 32 px, `{backend}`"
        results.append(Result(measure, ms(pile), f"spread out: {ms(even)}", pile / even, "≤", 3))
    return results


def upload() -> list[Result]:
    """The largest `upload_bytes` of five frames."""
    xyz = cloud.positions(MILLION)
    uploads = []
    with server("gl") as scene:
        sprites = scene.create("cloud", xyz, color=cloud.colors(MILLION), size_px=cloud.SIZE_PX)
        scene.sync(frame=True)
        for n, row in enumerate(range(0, MILLION, 249_999)):
            # To an empty corner of the picture, so that the change can be seen.
            x, y = 20 + 10 * n, 20
            point = np.array([x - WIDTH / 2, HEIGHT / 2 - y, 0]) * cloud.EYE / cloud.FOCAL_PX
            sprites[row].update(position=point.astype(np.float32))
            check(scene.screenshot()[y, x, 0] > 0, "the moved sprite is not drawn")
            uploads.append(scene.stats()["upload_bytes"])
    measure = "One row of 1M updated each frame, `gl`"
    ours, share = f"at most {max(uploads) / 1000:.0f} kB uploaded", 100 * max(uploads) / xyz.nbytes
    return [Result(measure, ours, f"the column: {xyz.nbytes / 1e6:.0f} MB", share, "≤", 2, "%")]


ROWS = {
    "flipbooks": flipbooks,
    "batching": batching,
    "objects": small_objects,
    "culling": culling,
    "pile-up": pile_up,
    "upload": upload,
}
