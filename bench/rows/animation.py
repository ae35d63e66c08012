"""What it costs that each row has an animation of its own."""

from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from cloud import check
from programs import server
from result import Result, ms
from rows.against_peers import MILLION, stream_to
from timing import median_seconds

ONCE = 16  # In the code of a timer, what each call adds.


def _on_own_timers(scene: sc.Scene, id: str, rows: int, **style: Any) -> None:
    """The cloud, with each row on its way to another's place, and due at a time of its own."""
    rng = np.random.default_rng(0)
    start = cloud.positions(rows)
    timers = [rng.uniform(-1000, 0, rows), rng.uniform(2000, 3000, rows), ONCE * np.arange(rows)]
    timers[2] += ONCE
    # So short a way leaves the cloud as dense as the still one.
    target = start + cloud.positions(rows, seed=1) / 20
    history = {"position_target": target, "position_timer": np.column_stack(timers)}
    sprites = {"position": start, "color": cloud.colors(rows)}
    scene.call("create", id=id, sprites=sprites, style=style, history=history)


def timers() -> list[Result]:
    """Pictures of the cloud with nothing sent, while the clock runs."""
    with server() as moving, server() as still:
        for scene in (moving, still):
            stream_to(scene, MILLION)()
        id = next(iter(moving.list()))
        _on_own_timers(moving, id, MILLION, size_px=cloud.SIZE_PX)
        ours, theirs = median_seconds(moving.screenshot, still.screenshot)
        before = moving.screenshot()
        moving.clock(time=1000)
        check((before != moving.screenshot()).any(), "the rows do not move")
    measure = "A frame of 1M rows, each on its own timer"
    return [Result(measure, ms(ours), f"still: {ms(theirs)}", ours / theirs, "≤", 1.5)]


def _us(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs"


def _animate_last(scene: sc.Scene, duration: float) -> None:
    scene["a"][-1].animate(duration, [[1, 2, 3]])
    scene.sync()


def one_row() -> list[Result]:
    """The last row is animated, among others that have timers too. Then it is animated and the
    clock is moved past its end."""
    ends: list[object] = []
    times = count(1)

    def end_one(scene: sc.Scene) -> None:
        _animate_last(scene, 1e-4)
        scene.clock(time=next(times) / 1000)

    with ExitStack() as stack:
        scenes = [stack.enter_context(server()) for _ in range(2)]
        for scene, rows in zip(scenes, (MILLION, 10_000), strict=True):
            scene.clock(time=0, rate=0)
            _on_own_timers(scene, "a", rows)
            scene.on("animation_end", ends.append)
        starts = median_seconds(*(partial(_animate_last, scene, 9) for scene in scenes), seconds=1)
        endings = median_seconds(*(partial(end_one, scene) for scene in scenes), seconds=1)
        check(ends, "no animation ended")
    return [
        Result(measure, _us(many), f"among 10,000: {_us(few)}", many / few, "≤", 3)
        for measure, (many, few) in (
            ("`animate` of one row among 1M", starts),
            ("One row's `animate` and `animation_end` among 1M", endings),
        )
    ]


def many_ends() -> list[Result]:
    """One of 100,000 objects comes to the end of its animation at each tick of the clock."""
    objects, times, fade = 100_000, count(1), {"opacity": 0.5}
    with server() as scene:
        scene.clock(time=0, rate=0)
        scene.on("animation_end", lambda _: None)
        for first in range(0, objects, 1000):
            calls: list[tuple[str, dict[str, Any]]] = []
            for i in range(first, first + 1000):
                calls.append(("create", {"id": f"o{i}", "sprites": {"position": [[0, 0]]}}))
                calls.append(("animate", {"id": f"o{i}", "duration": i + 1, "style": fade}))
            scene.call("batch", calls=calls)
        one, none = median_seconds(
            lambda: scene.clock(time=next(times)), lambda: scene.clock(time=0), seconds=1
        )
    measure = "One `animation_end` among 100,000 objects"
    return [Result(measure, _us(one), f"none: {_us(none)}", one / none, "≤", 3)]


ROWS = {"timers": timers, "animate-row": one_row, "many-ends": many_ends}
