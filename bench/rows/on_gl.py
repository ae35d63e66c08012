"""The rows of the `gl` back end that need no GPU. Those that do are in gpu.py."""

from collections.abc import Callable

import numpy as np

import cloud
from cloud import check
from programs import server
from result import Result
from rows.against_peers import MILLION, race


def live() -> list[Result]:
    """The cloud's loop on `gl`, taking turns with every peer. The figure is against the fastest."""
    return [race("1M opaque discs, `gl`", "gl", "opaque", 1.3)]


def restyling() -> list[Result]:
    """`upload_bytes` of the frame after each change to 1M coloured rows, which must show."""
    xyz = cloud.positions(MILLION)
    with server("gl") as scene:
        sprites = scene.create("cloud", xyz, data={"x": xyz[:, 0]}, color_by="x", size_px=2)
        last = scene.screenshot()
        first = scene.stats()["upload_bytes"]
        changes: dict[str, Callable[[], object]] = {
            "colour map": lambda: sprites.update(colormap="magma"),
            "range": lambda: sprites.update(range=(-1, 1)),
            "camera": lambda: scene.camera(position=(3, 2, 9), target=(0, 0, 0)),
            "`where`": lambda: sprites.update(where={"x": {"max": 0.5}}),
            "`clip`": lambda: scene.view(clip=[[0, 1, 0, 0.5]]),
        }
        uploaded = 0
        for name, change in changes.items():
            change()
            picture = scene.screenshot()
            check(np.mean(picture != last) > 0.01, f"the new {name} does not show")
            uploaded += scene.stats()["upload_bytes"]
            last = picture
    measure = f"A new {', '.join(changes)} for 1M rows, `gl`"
    against = f"the first frame: {first / 1e6:.0f} MB"
    return [Result(measure, f"{uploaded} bytes uploaded", against, uploaded, "≤", 0, "bytes")]


ROWS = {"gl": live, "restyling": restyling}
