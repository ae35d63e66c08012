"""Faces and meshes."""

from contextlib import ExitStack
from functools import partial

import cloud
import triangles
from programs import Peer, server
from result import Result, ms
from rows.against_peers import stream_to
from timing import median_of_turns, turn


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


ROWS = {"faces": faces, "meshes": meshes}
