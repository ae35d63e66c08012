"""Faces and meshes."""

from contextlib import ExitStack
from functools import partial

import numpy as np

import cloud
import triangles
from programs import Peer, server
from result import Result, ms
from rows.against_peers import MILLION, stream_to
from timing import median_of_turns, median_seconds, turn


def faces() -> list[Result]:
    """The cloud's loop on a waving sheet of flat triangles, with a colour at each vertex."""
    count = triangles.SIDE**2
    with ExitStack() as stack:
        peer, scene = Peer(stack, "pyvista", "sheet", count), stack.enter_context(server())
        joined, colors = triangles.sheet_triangles(), cloud.colors(count)
        surface = scene.create("sheet", triangles.sheet(0), faces=joined, color=colors)

        def draw(xyz: cloud.Positions) -> cloud.Bytes:
            surface.update(position=xyz)
            return scene.screenshot()

        stream = triangles.Sheets(draw)
        ours, theirs = median_of_turns(partial(turn, stream), peer.turn, turns=6)
        stream.check()
        peer.finish()
    measure = "1M triangles, all moved in each frame"
    return [Result(measure, ms(ours), f"PyVista {ms(theirs)}", theirs / ours, "≥", 5)]


def meshes() -> list[Result]:
    """The cloud's loop on icosahedra of 8 px at its centre, each with its own turn and colour."""
    count = 100_000
    with ExitStack() as stack:
        peer, scene = Peer(stack, "pyvista", "grains", count), stack.enter_context(server())
        grain = scene.mesh("grain", *triangles.icosahedron())
        turns = cloud.orientations(count)
        stream = stream_to(scene, count, mesh=grain, size_px=None, orientation=turns)
        ours, theirs = median_of_turns(partial(turn, stream), peer.turn, turns=6)
        stream.check(triangles.GRAIN_PX)
        peer.finish()
    measure = "100k grains of a 20-triangle mesh, all moved in each frame"
    return [Result(measure, ms(ours), f"VTK's glyph mapper {ms(theirs)}", theirs / ours, "≥", 5)]


def glass() -> list[Result]:
    """The cloud's loop, on spheres that are 6 px wide at its centre. The wall is a smooth tube of
    4,096 triangles round them, which lies twice over each pixel of 60% of the picture's width."""
    size = cloud.SPHERE_PX * cloud.EYE / cloud.FOCAL_PX
    y, angle = np.mgrid[-6:6:33j, 0 : 2 * np.pi : 65j].reshape(2, -1)
    tube = np.column_stack([4 * np.cos(angle), y, 4 * np.sin(angle)])
    faces = {"triangles": triangles.sheet_triangles(33, 65), "smooth": True}
    with server() as bare, server() as walled:
        streams = [
            stream_to(scene, MILLION, shape="sphere", size=size, size_px=None)
            for scene in (bare, walled)
        ]
        walled.create("wall", tube, faces=faces, color="#9cd0ea", opacity=0.3)
        without, ours = median_seconds(*streams)
        for scene in (bare, walled):
            scene["cloud"].update(position=cloud.positions(MILLION))
        share = (bare.screenshot() != walled.screenshot()).any(axis=2).mean()
    cloud.check(0.55 < share < 0.65, f"the wall tints {share:.0%} of the picture")
    measure = "1M grains inside a glass wall, all moved in each frame"
    return [Result(measure, ms(ours), f"without the wall: {ms(without)}", ours / without, "≤", 1.5)]


ROWS = {"faces": faces, "meshes": meshes, "glass": glass}
