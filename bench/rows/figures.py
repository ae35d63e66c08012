"""Rows of figures: a density of categories, and a picture in Matplotlib."""

import io
import itertools
from contextlib import ExitStack
from functools import partial

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

import cloud
from cloud import check
from programs import Peer, server
from result import Result, ms
from rows.against_peers import MILLION
from timing import median_of_turns, turn


def categories() -> list[Result]:
    """10M points in 40 overlapping clusters, in no order, stretched and with ticks and a legend.

    Both hold the points, and pan for each picture. Datashader's has no ticks or legend.
    """
    count = 10 * MILLION
    xy, codes = cloud.clusters(count)
    names = [f"kind {code}" for code in range(cloud.CATEGORIES)]
    shifts = itertools.cycle(np.linspace(0, 0.5, 20))
    with ExitStack() as stack:
        peer = Peer(stack, "datashader", "categories", count)
        scene = stack.enter_context(server())
        data = {"kind": {"codes": codes, "names": names}}
        scene.create("cells", xy, data=data, color_by="kind", blend="density", norm="log")
        scene.view(ticks={"x": "x", "y": "y"}, legend="cells")

        def draw() -> cloud.Bytes:
            left, bottom, width, height = cloud.CLUSTERS_RECT
            scene.camera(rect=(left + next(shifts), bottom, width, height), stretch=True)
            return scene.screenshot(overlay="figure")

        theirs, ours = median_of_turns(peer.turn, partial(turn, draw), turns=5, warm_up=1)
        peer.finish()
        picture, field, pixel_area = scene.screenshot(field="cells")
    check(abs(field.sum(dtype=float) * pixel_area / count - 1) < 0.01, "the field lacks points")
    check(len(np.unique(picture.view(np.uint32))) > 10_000, "the colours are not mixed")
    measure = "Stretched density of 10M points in 40 categories, with ticks, `cpu`"
    return [Result(measure, ms(ours), f"Datashader {ms(theirs)}", theirs / ours, "≥", 5)]


def imshow() -> list[Result]:
    """From arrays to a PDF of 6.4 by 4.8 inches at 200 dpi: 1M points of 2 px, coloured by a value,
    with a colour bar. Both make a new figure, and ours sends the points to a running server."""
    xy, value = np.hsplit(cloud.positions(MILLION), [2])
    sizes: list[int] = []

    def save(with_ours: bool) -> None:
        figure = Figure(dpi=200)
        ax = figure.subplots()
        mappable: ScalarMappable
        if with_ours:
            scene.create("points", xy, value=value[:, 0], size_px=1)
            mappable = scene.imshow(ax)
        else:
            mappable = ax.scatter(
                xy[:, 0], xy[:, 1], c=value, s=0.72**2, linewidths=0, rasterized=True
            )
            ax.set(xlim=(-5, 5), ylim=(-5, 5))
        figure.colorbar(mappable)
        figure.savefig(pdf := io.BytesIO(), format="pdf")
        sizes.append(pdf.tell())

    with server() as scene:
        scene.view(background="white")
        scene.camera(rect=(-5, -5, 10, 10), stretch=True)
        ways = (partial(turn, partial(save, with_ours)) for with_ours in (False, True))
        theirs, ours = median_of_turns(*ways, turns=3, warm_up=1)
    check(min(sizes) > 100_000, "a PDF lacks its picture")
    measure, against = "`imshow` of 1M points, saved as a PDF", f"rasterised `scatter` {ms(theirs)}"
    return [Result(measure, ms(ours), against, theirs / ours, "≥", 20)]


ROWS = {"categories": categories, "imshow": imshow}
