"""Calls and pictures that must cost about as much as a near neighbour, however large the scene."""

from collections.abc import Callable
from functools import partial
from itertools import count
from time import perf_counter
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from cloud import check
from programs import server
from result import Result
from rows.against_peers import MILLION
from timing import median_seconds

Step = Callable[[], object]
PARTS = 100


def _time(seconds: float) -> str:
    return f"{seconds * 1e3:.1f} ms" if seconds > 1e-3 else f"{seconds * 1e6:.0f} µs"


def _compare(measure: str, step: Step, neighbour: str, like: Step) -> Result:
    ours, theirs = median_seconds(step, like, seconds=0.3)
    against = f"{neighbour}: {_time(theirs)}"
    return Result(measure, _time(ours), against, ours / theirs, "≤", 3)


def _create_many(scene: sc.Scene, objects: int, **parts: Any) -> None:
    """One sprite each, in a cube of side 1,000."""
    places = (np.random.default_rng(0).random((objects, 1, 3)) * 1000).tolist()
    for first in range(0, objects, 1000):
        calls = [
            ("create", {"id": f"o{i}", "sprites": {"position": places[i]}, **parts})
            for i in range(first, first + 1000)
        ]
        scene.call("batch", calls=calls)


def among_many() -> list[Result]:
    """Small calls among 100,000 drifting objects, of which a few are in view."""
    with server() as forward, server() as backward:
        for scene in (forward, backward):
            scene.clock(time=0, rate=0)
            _create_many(scene, 100_000, style={"size": 9}, transform={"drift": [1, 0, 0]})
            scene.camera(rect=(100, 0, 20, 20))

        def frame(scene: sc.Scene, times: "count[float]") -> None:
            scene.clock(time=next(times))
            scene.screenshot(size=(200, 200))

        results = [
            _compare(
                "A frame with the clock going back, among 100,000 objects",
                partial(frame, backward, count(100, -1 / 60)),
                "forward",
                partial(frame, forward, count(100, 1 / 60)),
            ),
            _compare(
                "`id in scene` among them", lambda: "o5" in forward, "`get`", forward["o5"].get
            ),
        ]
        for scene in (forward, backward):
            scene.clock(time=99)
        picture = forward.screenshot()
        check(
            picture[..., 0].any() and np.array_equal(picture, backward.screenshot()), "they differ"
        )
    return results


def creating() -> list[Result]:
    """Objects of one sprite, sent in batches of 1,000, and then their first picture."""
    times = []
    for objects in (MILLION, MILLION // 10):
        with server(max_memory="4G") as scene:
            start = perf_counter()
            _create_many(scene, objects)
            scene.screenshot()
            times.append(perf_counter() - start)
            check(scene.stats()["objects"] == objects, "objects are missing")
    many, few = times
    against = f"100,000: {few:.2f} s"
    return [Result("Creating 1M objects", f"{many:.1f} s", against, many / few, "≤", 12)]


def large_objects() -> list[Result]:
    """Small calls on large objects."""
    xyz, one, numbers = cloud.positions(MILLION), np.zeros((1, 3), np.float32), count()
    with server() as scene:

        def edit(id: str) -> None:
            scene[id][5].update(text=f"n{next(numbers)}")
            scene.sync()

        def append(id: str) -> None:
            scene[id].append(one)
            scene.sync()

        for id, rows in (("many", MILLION), ("few", 10_000)):
            scene.create(id, xyz[:rows], text=[f"a{i}" for i in range(rows)], size=0.001)
        scene.create("far", one + 50, size=0.001)
        for id, trail in (("trailed", 50), ("plain", 0)):
            scene.create(id, xyz[:100_000], capacity=100_000, trail=trail)
        for step in range(50):
            scene.update("trailed", position=xyz[step * 1000 :][:100_000])
            scene.step()
        results = [
            _compare(
                "One label edited among 1M",
                partial(edit, "many"),
                "among 10,000",
                partial(edit, "few"),
            ),
            _compare(
                "`collide` of one far sprite with 1M",
                lambda: scene.collide("far", "many"),
                "`query`",
                lambda: scene.query(sphere={"center": (50, 50, 50), "radius": 0.001}),
            ),
            _compare(
                "An `append` to a ring of 100,000 with trails of 50",
                partial(append, "trailed"),
                "with none",
                partial(append, "plain"),
            ),
        ]
        check(scene["few"].get()["sprites"]["text"][5].startswith("n"), "the label is not edited")
        check(not len(scene.collide("far", "many")["pairs"]), "the far sprite collides")
    return results


def _pictures(measure: str, scene: sc.Scene, name: str, like: sc.Scene) -> Result:
    for picture in (scene.screenshot(), like.screenshot()):
        check(picture[..., :3].any(axis=2).mean() > 0.01, "little is drawn")
    return _compare(measure, scene.screenshot, name, like.screenshot)


def wide_and_filtered() -> list[Result]:
    """Screenshots of 1M rows."""
    xyz, names = cloud.positions(MILLION), [str(i) for i in range(1000)]
    data = {"k": {"codes": np.random.default_rng(0).integers(0, 1000, MILLION), "names": names}}
    with server() as scene, server() as like:
        scene.create("a", xyz, blend="density", size=2)
        like.create("a", xyz, blend="density", size=2, shape="glow")
        discs = _pictures("A density of 1M wide discs", scene, "glows", like)
        scene.create("a", xyz, data=data, size_px=3, where={"k": {"in": names[::2]}})
        like.create("a", xyz, data=data, size_px=3)
        return [discs, _pictures("1M discs, `where` among 500 texts", scene, "none", like)]


def _layouts(rows: int) -> dict[str, cloud.Positions]:
    """Each hundredth of the rows has a place of its own, or else all lie through each other."""
    xyz = cloud.positions(rows)
    places = np.array([(i % 10 - 4.5, i // 10 - 4.5, 0) for i in range(PARTS)], np.float32)
    return {"side by side": xyz * 0.12 + np.repeat(places * 0.75, rows // PARTS, 0), "mixed": xyz}


def many_layers() -> list[Result]:
    """100 objects of 1,000 spheres. Each layer has its own pass over the part that it covers."""
    results = []
    with server() as scene, server() as like:
        for layout, xyz in _layouts(100_000).items():
            for own, step in ((scene, 1), (like, 0)):
                own.view(occlusion=1)
                for i, part in enumerate(np.split(xyz, PARTS)):
                    own.create(i, part, shape="sphere", size=0.03, layer=i * step)
            measure = f"Occlusion over 100 layers, {layout}"
            results.append(_pictures(measure, scene, "in 1", like))
    return results


def many_densities() -> list[Result]:
    """1M rows. Each object has its own field, range and colours, over the part that it covers."""
    looks: dict[str, dict[str, Any]] = {"points": {}, "glows": {"shape": "glow", "size": 0.4}}
    results = []
    with server() as scene, server() as like:
        for layout, xyz in _layouts(MILLION).items():
            for name, look in looks.items():
                like.create("a", xyz, blend="density", **look)
                for i, part in enumerate(np.split(xyz, PARTS)):
                    # Densities that are coloured alike would share one field.
                    scene.create(i, part, blend="density", opacity=1 - i / 1e5, **look)
                measure = f"100 densities of {name}, {layout}"
                results.append(_pictures(measure, scene, "as 1", like))
    return results


ROWS = {
    "among-many": among_many,
    "creating": creating,
    "large-objects": large_objects,
    "wide-and-filtered": wide_and_filtered,
    "many-layers": many_layers,
    "many-densities": many_densities,
}
