"""`spritecast export`."""

from __future__ import annotations

import argparse
from pathlib import Path

from .._api.export import check_target, save_recording
from .._api.scene import Scene
from .._open_scene import spawn
from . import common_options, file_options, poses, style_options, terminal

_HISTORY = "2G"  # for the steps, before they are compressed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a .scast recording, or anything that show reads")
    add("output", metavar="OUT", help=".html for a page that needs no server, or .scast")
    add("--every", type=int, default=1, metavar="N", help="take only every Nth step")
    add(
        "--precision",
        type=common_options.number(1e-100, 1e100),
        metavar="X",
        help="round the positions to multiples of this, for a smaller file",
    )
    common_options.add_background(parser)
    file_options.add_arguments(parser)
    parser.set_defaults(backend="cpu")


def run(args: argparse.Namespace) -> int:
    check_target(Path(args.output))
    poses.check(args)
    if not file_options.is_recording(args.files[0]):
        options = style_options.from_arguments(args, data=True)
        with poses.of_files(args, options, _HISTORY) as (scene, steps):
            _save(scene, steps, args)
        return 0
    file_options.refuse_file_options(args)
    with spawn(headless=True, play=args.files[0], backend="cpu", history=_HISTORY) as scene:
        if args.background:
            scene.view(background=args.background)
        if count := scene.playback()["steps"]:
            _save(scene, poses.of_recording(scene, count, args), args)
        elif args.every > 1 or args.frames or args.precision or args.background:
            raise ValueError(f"{args.files[0]} marks no steps, so it is exported as it is")
        else:
            with open(args.files[0], "rb") as file:
                save_recording(Path(args.output), iter(lambda: file.read(1 << 22), b""))
        poses.check_whole(scene, args)
    return 0


def _save(scene: Scene, steps: poses.Poses, args: argparse.Namespace) -> None:
    count = 0
    with terminal.progress("export") as advance:
        for count, share in enumerate(steps, 1):
            if count > 1 and scene.stats()["history"] < count:
                raise ValueError(f"only {count - 1:,} of its steps fit; take fewer with --every")
            advance(share)
    scene.save(args.output, precision=args.precision)
    size = Path(args.output).stat().st_size
    terminal.say(f"{args.output}: {count:,} step{'s' * (count > 1)} in {size / 1e6:.1f} MB")
