"""Datashader's coloured log-density picture of points that it holds, as its view moves.

Its compiled loops release the GIL, so each core gets a part of the points, as under Dask but
without that scheduler's cost. Whichever of that and one thread is faster is the one that is timed.
"""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import datashader
import numpy as np
import pandas as pd
from datashader import transfer_functions
from datashader.colors import viridis

import cloud
from timing import median_seconds

HALF_HEIGHT = cloud.EYE * cloud.HEIGHT / 2 / cloud.FOCAL_PX
HALF_WIDTH = HALF_HEIGHT * cloud.WIDTH / cloud.HEIGHT


def _drawing(xyz: cloud.Positions, threads: int) -> Callable[[], cloud.Bytes]:
    parts = [pd.DataFrame({"x": p[:, 0], "y": p[:, 1]}) for p in np.array_split(xyz, threads)]
    pool = ThreadPoolExecutor(threads)
    shifts = itertools.cycle(np.linspace(0, 0.5, 20))

    def draw() -> cloud.Bytes:
        shift = next(shifts)
        x_range = (shift - HALF_WIDTH, shift + HALF_WIDTH)
        canvas = datashader.Canvas(cloud.WIDTH, cloud.HEIGHT, x_range, (-HALF_HEIGHT, HALF_HEIGHT))
        counts, *others = pool.map(partial(canvas.points, x="x", y="y"), parts)
        for other in others:
            counts.data += other.data
        picture = transfer_functions.shade(counts, cmap=viridis, how="log")
        return np.asarray(picture.data)

    return draw


def _categorical_drawing(count: int, threads: int) -> Callable[[], cloud.Bytes]:
    xy, codes = cloud.clusters(count)
    kinds = pd.Categorical.from_codes(codes, range(cloud.CATEGORIES))
    table = pd.DataFrame({"x": xy[:, 0], "y": xy[:, 1], "kind": kinds})
    parts = [table.iloc[count * k // threads : count * (k + 1) // threads] for k in range(threads)]
    colors = [tuple(rgb[:3]) for rgb in cloud.colors(cloud.CATEGORIES).tolist()]
    pool = ThreadPoolExecutor(threads)
    shifts = itertools.cycle(np.linspace(0, 0.5, 20))

    def draw() -> cloud.Bytes:
        left, bottom, width, height = np.add(cloud.CLUSTERS_RECT, (next(shifts), 0, 0, 0))
        ranges = (left, left + width), (bottom, bottom + height)
        canvas = datashader.Canvas(cloud.WIDTH, cloud.HEIGHT, *ranges)
        points = partial(canvas.points, x="x", y="y", agg=datashader.by("kind"))
        counts, *others = pool.map(points, parts)
        for other in others:
            counts.data += other.data
        return np.asarray(transfer_functions.shade(counts, color_key=colors, how="log").data)

    return draw


class Density:
    """Used as a `cloud.Stream` is."""

    def __init__(self, count: int, *, categorical: bool = False) -> None:
        drawing = (
            partial(_categorical_drawing, count)
            if categorical
            else partial(_drawing, cloud.positions(count))
        )
        ways = [drawing(threads) for threads in {1, len(os.sched_getaffinity(0))}]
        self._draw = ways[np.argmin(median_seconds(*ways, seconds=0))]

    def __call__(self) -> cloud.Bytes:
        return self._draw()

    def check(self) -> None:
        cloud.check(len(np.unique(self())) > 100, "Datashader's picture lacks its colours")
