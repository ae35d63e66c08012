"""What a figure's solids and filters cost."""

import itertools
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial

import numpy as np

import cloud
from cloud import check
from programs import Peer, server
from result import Result, fps, ms
from rows.against_peers import MILLION, stream_to
from timing import median_of_turns, median_seconds, turn


def arrows() -> list[Result]:
    """The cloud's loop. Arrows point every way, 10 px long and 2 wide at the cloud's centre.

    The spheres are those of the `spheres` row.
    """
    ways = cloud.positions(MILLION, seed=7)
    ways /= np.linalg.norm(ways, axis=1, keepdims=True)
    length = 10 * cloud.EYE / cloud.FOCAL_PX
    with server() as one, server() as other:
        pointing = stream_to(one, MILLION, shape="arrow", direction=ways, length=length, size_px=2)
        round_ones = stream_to(other, MILLION, shape="sphere", size_px=6)
        ours, spheres = median_seconds(pointing, round_ones)
        round_ones.check(size_px=6)
        lit = [(picture[..., :3].max(axis=2) > 8).mean() for picture in (pointing(), round_ones())]
        check(0.8 < lit[0] / lit[1] < 1.2, "the arrows do not fill the cloud")
    return [
        Result("1M arrows of 10 px", ms(ours), f"1M spheres: {ms(spheres)}", ours / spheres, "≤", 3)
    ]


def bonds() -> list[Result]:
    """The cloud's loop on chains of atoms, as shaded spheres and rods of 6 and 3 px at the centre.

    PyVista's fastest way is GL points and lines shaded as spheres and tubes, in one mesh.
    """
    count = 100_000
    unit = cloud.EYE / cloud.FOCAL_PX
    links = {"pairs": cloud.bonds(count), "shape": "rod", "size": 3 * unit}
    with ExitStack() as stack:
        peer, scene = Peer(stack, "pyvista", "bonds", count), stack.enter_context(server())
        stream = stream_to(
            scene, count, layout="chains", shape="sphere", size=6 * unit, size_px=None, links=links
        )
        ours, theirs = median_of_turns(partial(turn, stream), peer.turn, turns=6)
        stream.check(cloud.BOND_PX)
        peer.finish()
    measure = "100k atoms and 100k bonds, all moved in each frame"
    return [Result(measure, fps(ours), f"PyVista {fps(theirs)}", theirs / ours, "≥", 10)]


def filters() -> list[Result]:
    """A change and a picture, against a picture alone. A filter keeps nine tenths of the rows."""
    rng = np.random.default_rng(0)
    data = {name: rng.random(MILLION, np.float32) for name in "ab"}
    with ExitStack() as stack:
        scenes = [stack.enter_context(server()) for _ in range(4)]
        for scene in scenes:
            scene.create(
                "cloud", cloud.positions(MILLION), data=data, color_by="a", size_px=cloud.SIZE_PX
            )

        def changing(
            index: int, method: str, *choices: Mapping[str, object]
        ) -> Callable[[], cloud.Bytes]:
            turns = itertools.cycle(choices)

            def step() -> cloud.Bytes:
                scenes[index].call(method, **next(turns))
                return scenes[index].screenshot()

            check(not np.array_equal(step(), step()), "the change does not show")
            return step

        steps = {
            "where": changing(
                1,
                "update",
                *({"id": "cloud", "style": {"where": {name: {"max": 0.9}}}} for name in data),
            ),
            "clip": changing(
                2, "view", {"clip": [[1, 0, 0, 1.28]]}, {"clip": [[0, 0.6, 0.8, 1.28]]}
            ),
            "color_by": changing(
                3, "update", *({"id": "cloud", "style": {"color_by": name}} for name in data)
            ),
        }
        still, *times = median_seconds(scenes[0].screenshot, *steps.values())
    return [
        Result(
            f"Changing `{key}` on 1M rows, with none sent",
            ms(time),
            f"a still frame: {ms(still)}",
            time / still,
            "≤",
            1.5,
        )
        for key, time in zip(steps, times, strict=True)
    ]


ROWS = {"arrows": arrows, "bonds": bonds, "filters": filters}
