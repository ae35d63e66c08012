"""Measures one peer and prints its figures as JSON: `python -m peers NAME [opaque|alpha]`."""

import importlib
import json
import os
import sys

import cloud
from timing import median_seconds, peak_megabytes

COUNT = 1_000_000


def main(name: str, blend: str = "opaque") -> None:
    peer = importlib.import_module(f"peers.with_{name}")
    if name == "rerun":
        figures = peer.ingest(COUNT)
    else:
        alpha = blend == "alpha"
        draw = peer.prepare(cloud.positions(COUNT), cloud.colors(COUNT, alpha), alpha)
        stream = cloud.Stream(draw, COUNT)
        (seconds,) = median_seconds(stream)
        figures = {"seconds": seconds, "megabytes": peak_megabytes(os.getpid())}
        stream.check()
    print(json.dumps(figures))


if __name__ == "__main__":
    main(*sys.argv[1:])
