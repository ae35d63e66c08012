"""Runs one peer: `python -m peers NAME [WORK] [COUNT]`.

WORK is opaque, alpha, spheres, density, categories, bonds, cubes, surface, sheet or grains.

A viewer draws for one turn at each line of input, and prints that turn's times. An empty line ends
it: it checks its picture and prints its peak memory. Rerun prints its figures at once.
"""

import importlib
import json
import os
import sys
from typing import cast

import cloud
import triangles
from timing import peak_megabytes, turn

COUNT = 1_000_000


def main(name: str, work: str = "opaque", count_text: str = str(COUNT)) -> None:
    # The libraries' own output goes to standard error.
    answers = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    count = int(count_text)
    peer = importlib.import_module(f"peers.with_{name}")
    if name == "rerun":
        print(json.dumps(peer.ingest(count)), file=answers)
        return
    if work == "density":
        stream = peer.Density(count)
    elif work == "categories":
        stream = peer.Density(count, categorical=True)
    elif work == "surface":
        stream = peer.Surface(count)
    elif work == "cubes":
        stream = cloud.Stream(
            peer.prepare_cubes(cloud.positions(count), cloud.colors(count)), count
        )
        stream.size_px = 2 * cloud.CUBE_PX
    elif work == "bonds":
        draw = peer.prepare_bonds(cloud.positions(count), cloud.colors(count))
        stream = cloud.Stream(draw, count, "chains")
        stream.size_px = cloud.BOND_PX
    elif work == "sheet":
        stream = triangles.Sheets(peer.prepare_sheet(triangles.sheet(0), cloud.colors(count)))
    elif work == "grains":
        stream = cloud.Stream(
            peer.prepare_grains(cloud.positions(count), cloud.colors(count)), count
        )
        stream.size_px = triangles.GRAIN_PX
    else:
        look = cast(cloud.Look, work)
        draw = peer.prepare(cloud.positions(count), cloud.colors(count, look == "alpha"), look)
        stream = cloud.Stream(draw, count)
        stream.size_px = cloud.size_px(look)
    while sys.stdin.readline().strip():
        print(json.dumps(turn(stream)), file=answers)
    megabytes = peak_megabytes(os.getpid())
    stream.check()
    print(megabytes, file=answers)


if __name__ == "__main__":
    main(*sys.argv[1:])
