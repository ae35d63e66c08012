"""`spritecast video`."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from .._api.scene import Scene
from .._api.video import check_target
from .._arguments.validators import given
from .._open_scene import spawn
from . import common_options, file_options, poses, style_options, terminal
from .poses import Poses

_ORBIT = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a .scast recording, or anything that show reads")
    add("output", metavar="VIDEO", help=".mp4, .mov, .mkv, .webm, .gif, or .png for numbered ones")
    add("--fps", type=common_options.number(0.01, 1000), default=30, help="default: %(default)s")
    add(
        "--by",
        choices=("step", "time"),
        help="a frame for each step, or by a recording's clock (default: step, if it has any)",
    )
    add(
        "--speed",
        type=common_options.number(1e-6, 1e6),
        help="with --by time, recorded seconds to one of the video",
    )
    add("--every", type=int, default=1, metavar="N", help="take only every Nth step")
    add(
        "--orbit",
        type=common_options.number(-3600, 3600),
        nargs="?",
        const=_ORBIT,
        metavar="DEGREES",
        help=f"circle the scene, by this much a second ({_ORBIT} if left out)",
    )
    add(
        "--duration",
        type=common_options.number(0, 86400),
        metavar="SECONDS",
        help="hold the last frame until the video is this long (default for a still orbit: a turn)",
    )
    common_options.add_rendering(parser, "include the title, the step and the count of sprites")
    common_options.add_view(parser, step=False)
    common_options.add_background(parser)
    common_options.add_backend(parser)
    file_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    if file_options.is_recording(args.files[0]):
        file_options.refuse_file_options(args)
        with spawn(headless=True, play=args.files[0], backend=args.backend) as scene:
            _render(scene, _replay(scene, args), args)
        return 0
    if args.by == "time" or args.speed:
        raise ValueError("only a recording has a clock; use --fps and --every for this file")
    with poses.of_files(args, style_options.from_arguments(args, data=False)) as (scene, steps):
        _render(scene, steps, args)
    return 0


def _check(args: argparse.Namespace) -> None:
    output = Path(args.output)
    check_target(output, args.fps)
    if not output.parent.is_dir():
        raise ValueError(f"there is no folder {str(output.parent)!r}")
    poses.check(args)
    if args.camera and args.orbit:
        raise ValueError("--camera holds the view still, so it cannot go with --orbit")
    if args.speed and args.by == "step":
        raise ValueError("--speed is for --by time; use --every or --fps with steps")


def _replay(scene: Scene, args: argparse.Namespace) -> Poses:
    recording = scene.playback(rate=0)
    steps, duration = recording["steps"], recording["duration"]
    by = args.by or ("step" if steps and not args.speed else "time")
    if by == "step":
        if not steps:
            raise ValueError(f"{args.files[0]} marks no steps; use --by time")
        yield from poses.of_recording(scene, steps, args)
    else:
        if args.every > 1:
            raise ValueError("--every is for --by step; use --speed with time")
        if args.frames:
            raise ValueError("--frames is for --by step")
        tick = (args.speed or 1) / args.fps
        count = math.ceil(duration / tick) + 1
        for k in range(count):
            scene.playback(time=k * tick)
            yield (k + 1) / count
    poses.check_whole(scene, args)


def _render(scene: Scene, steps: Poses, args: argparse.Namespace) -> None:
    scene.view(hud=args.overlay, **given(background=args.background))
    is_figure = args.figure or (args.title is not None and not args.overlay)
    picture = common_options.rendering(args) | common_options.view(args)
    picture["overlay"] = "figure" if is_figure else True  # for any legend
    video = scene.video(args.output, fps=args.fps)
    try:
        with video, terminal.progress("video") as advance:
            for share in _padded_to_duration(steps, args):
                angle = math.radians((args.orbit or 0) * video.frames / args.fps)
                with _orbited(scene, angle) if args.orbit else nullcontext():
                    video.add(scene.screenshot(**picture))
                advance(share)
    finally:
        if video.frames:
            plural = "s" * (video.frames > 1)
            terminal.say(f"{args.output}: {video.frames} frame{plural} at {args.fps:g} a second")


def _padded_to_duration(steps: Poses, args: argparse.Namespace) -> Poses:
    """Repeats the last pose to fill `--duration`."""
    wanted = round((args.duration or 0) * args.fps)
    count = 0
    for share in steps:
        count += 1
        if count == 1 and share == 1 and args.orbit and args.duration is None:
            wanted = round(360 / abs(args.orbit) * args.fps)
        yield min(share, count / wanted) if share and wanted else share
    for done in range(count + 1, wanted + 1):
        yield done / wanted


@contextmanager
def _orbited(scene: Scene, angle: float) -> Iterator[None]:
    """Swings the camera about its `up`, and then back, so that it still follows a file's points."""
    camera = scene.camera()
    if "rect" in camera:
        raise ValueError("--orbit needs a 3D camera, and this scene's is a 2D rect")
    target, up = np.array(camera["target"]), np.array(camera["up"]) / np.linalg.norm(camera["up"])
    offset = camera["position"] - target
    along = up * (offset @ up)
    turned = along + (offset - along) * math.cos(angle) + np.cross(up, offset) * math.sin(angle)
    # A move would clear it. No object has an empty id, so none is listed.
    aspect = scene.call("list", id="", details=True)["_aspect"] or None
    scene.camera(position=target + turned, aspect=aspect)
    yield
    scene.camera(position=camera["position"], aspect=aspect)
