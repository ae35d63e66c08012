"""What is timed on both today's spritecast and the baseline, the last release.

`python workloads.py NAME BACKEND` runs one as a peer is run: see peers/__main__.py.
"""

import json
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

import cloud
import spritecast as sc
from programs import Backend, server
from rows import drawing, ingest, queries, recording
from rows.against_peers import MILLION, stream_to
from timing import peak_megabytes, turn

Step = Callable[[], object]
Workload = Callable[[ExitStack, sc.Scene], Step]


def _live(count: int, layout: str = "gaussian", **keys: Any) -> Workload:
    def prepare(stack: ExitStack, scene: sc.Scene) -> Step:
        stream = stream_to(scene, count, layout=layout, **keys)
        stack.callback(stream.check, keys.get("size_px", cloud.SIZE_PX))
        return stream

    return prepare


def _flipbooks(layout: str = "gaussian") -> Workload:
    def prepare(stack: ExitStack, scene: sc.Scene) -> Step:
        keys = drawing.flipbook_keys(scene)
        return _live(drawing.FLIPBOOKS, layout, **keys)(stack, scene)

    return prepare


def _over_tcp(stack: ExitStack, scene: sc.Scene) -> Step:
    return _live(MILLION)(stack, stack.enter_context(sc.connect(scene.address)))


def _small_objects(_: ExitStack, scene: sc.Scene) -> Step:
    drawing.add_small_objects(scene)
    return scene.screenshot


def _culling(_: ExitStack, scene: sc.Scene) -> Step:
    drawing.add_field(scene, drawing.spinning_field())
    return drawing.next_frame(scene)


def _pile_up(_: ExitStack, scene: sc.Scene) -> Step:
    drawing.add_pile(scene, *drawing.PILE)
    return drawing.next_frame(scene)


def _collide(_: ExitStack, scene: sc.Scene) -> Step:
    xyz = queries.gas(MILLION)
    scene.create("gas", xyz, size=queries.DIAMETER)
    return partial(queries.our_pairs, scene, "gas", xyz)


@contextmanager
def _recording_path() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "run.scast")


def _seek(stack: ExitStack, _: sc.Scene) -> Step:
    path = stack.enter_context(_recording_path())
    recording.record(path, 2000)
    return recording.tour(stack.enter_context(server(play=path)), 2000)


def _record(stack: ExitStack, _: sc.Scene) -> Step:
    path = stack.enter_context(_recording_path())
    return ingest.burst_to(stack.enter_context(server(record=path)))


def _update_one_row(_: ExitStack, scene: sc.Scene) -> Step:
    sprites = scene.create("cloud", cloud.positions(MILLION), color=cloud.colors(MILLION))

    def step() -> None:
        sprites[0].update(position=np.zeros(3, np.float32))
        scene.sync(frame=True)

    return step


WORKLOADS: dict[str, Workload] = {
    **{f"discs {layout}": _live(MILLION, layout) for layout in cloud.LAYOUTS},
    **{f"alpha {layout}": _live(MILLION, layout, alpha=True) for layout in cloud.LAYOUTS},
    **{
        f"spheres {name}": _live(MILLION, name, shape="sphere", size_px=6) for name in cloud.LAYOUTS
    },
    **{f"flipbooks {layout}": _flipbooks(layout) for layout in cloud.LAYOUTS},
    "tcp": _over_tcp,
    "10M": _live(10 * MILLION),
    "100k": _live(100_000),
    "objects": _small_objects,
    "culling": _culling,
    "pile-up": _pile_up,
    "upload": _update_one_row,
    "ingest": lambda _, scene: ingest.burst_to(scene),
    "small": lambda _, scene: ingest.singles_to(scene),
    "collide": _collide,
    "seek": _seek,
    "record": _record,
}


def main(name: str, backend: str) -> None:
    with server(cast(Backend, backend)) as scene, ExitStack() as stack:
        step = WORKLOADS[name](stack, scene)
        while sys.stdin.readline().strip():
            print(json.dumps(turn(step, 0.25)), flush=True)
        assert scene.pid
        megabytes = peak_megabytes(scene.pid)
    print(megabytes)


if __name__ == "__main__":
    main(*sys.argv[1:])
