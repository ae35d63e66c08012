"""`spritecast screenshot`."""

from __future__ import annotations

import argparse
import sys

from .._open_scene import connect
from . import common_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="PICTURE", help="a .png or .jpg, or - to print a PNG")
    common_options.add_connect(parser)
    parser.add_argument(
        "--resolution",
        "--size",
        dest="picture",
        type=common_options.picture_size,
        metavar="WxH",
        help="default: the frame's",
    )
    common_options.add_rendering(parser, "include the HUD and the legend")
    common_options.add_view(parser)


def run(args: argparse.Namespace) -> int:
    if args.output == "-" and sys.stdout.isatty():
        raise ValueError("a PNG is not for a terminal; name a file, or pipe it to a program")
    keys = common_options.rendering(args) | common_options.view(args)
    with connect(args.connect) as scene:
        is_recording = (scene.call("panel")["timeline"] or {}).get("duration") is not None
        if args.step is not None and is_recording:
            scene.playback(step=args.step)
        else:
            keys["step"] = args.step
        if args.output == "-":
            sys.stdout.buffer.write(scene.screenshot(format="png", **keys))
            sys.stdout.buffer.flush()
        else:
            scene.screenshot(args.output, **keys)
    return 0
