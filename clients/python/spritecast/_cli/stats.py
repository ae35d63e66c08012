"""`spritecast stats`."""

import argparse
import json

from .._open_scene import connect
from . import common_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common_options.add_connect(parser)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    with connect(args.connect) as scene:
        counters = scene.stats()
    if args.json:
        print(json.dumps(counters))
        return 0
    width = max(map(len, counters))
    for key, value in counters.items():
        print(f"{key:{width}}  {round(value, 3) if isinstance(value, float) else value}")
    return 0
