"""Shaped grains, and liquids."""

from contextlib import ExitStack
from functools import partial

import numpy as np

import cloud
from programs import Peer, server
from result import Result, ms
from rows.against_peers import MILLION, stream_to
from timing import median_of_turns, turn


def cubes() -> list[Result]:
    """The cloud's loop on cubes of 6 px at its centre, each with its own turn and colour."""
    count, side = 100_000, cloud.CUBE_PX * cloud.EYE / cloud.FOCAL_PX
    with ExitStack() as stack:
        peer, scene = Peer(stack, "pyvista", "cubes", count), stack.enter_context(server())
        turns = cloud.orientations(count)
        stream = stream_to(scene, count, shape="cube", size=side, size_px=None, orientation=turns)
        ours, theirs = median_of_turns(partial(turn, stream), peer.turn, turns=5, warm_up=1)
        stream.check(2 * cloud.CUBE_PX)
        peer.finish()
    measure = "100k turned cubes, all moved in each frame"
    return [Result(measure, ms(ours), f"VTK's glyph mapper {ms(theirs)}", theirs / ours, "≥", 15)]


def liquid() -> list[Result]:
    """The cloud's loop on a turned block of particles, each 1.2 spacings wide.

    pysplashsurf only makes the mesh, on a grid of half a spacing. It draws nothing.
    """
    keys = {"size": 1.2 * cloud.crystal_spacing(MILLION), "size_px": None}
    with ExitStack() as stack:
        peer = Peer(stack, "splashsurf", "surface")
        streams = [
            stream_to(stack.enter_context(server()), MILLION, False, "crystal", shape=shape, **keys)
            for shape in ("liquid", "sphere")
        ]
        turns = [partial(turn, stream) for stream in streams]
        ours, spheres, theirs = median_of_turns(*turns, peer.turn, turns=3, warm_up=1)
        streams[0].check(cloud.SPHERE_PX)
        smooth, bumpy = (np.abs(np.diff(draw()[..., 1].astype(int))).sum() for draw in streams)
        cloud.check(smooth < bumpy / 4, "the liquid is not smooth")
        peer.finish()
    measure = "1M liquid particles, all moved in each frame"
    return [
        Result(measure, ms(ours), f"pysplashsurf's meshing {ms(theirs)}", theirs / ours, "≥", 30),
        Result("The same", ms(ours), f"as spheres: {ms(spheres)}", ours / spheres, "≤", 3),
    ]


ROWS = {"cubes": cubes, "liquid": liquid}
