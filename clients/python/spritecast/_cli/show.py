"""`spritecast show`."""

from __future__ import annotations

import argparse
import os
import signal
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain

from .._errors import Disconnected
from .._files.formats import STANDARD_INPUT
from .._files.frames import Frame
from .._files.table import FileError
from .._open import connect, spawn
from .._scene import Scene
from .._values import given
from . import options, source, terminal

_FPS = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="or - for standard input, where a blank line ends a frame")
    add("--connect", metavar="HOST:PORT", help="send the frames to this server, and exit")
    add("--screenshot", metavar="PICTURE", help="save the last frame as .png or .jpg, and exit")
    add("--loop", action="store_true", help="play the frames again and again")
    add(
        "--fps",
        type=options.number(0, 1000),
        help=f"frames a second, or 0 for no limit (default: {_FPS}; 0 for standard input)",
    )
    options.add_background(parser)
    options.add_backend(parser)
    source.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _check(args)
    frames = source.frames(args)
    # The first frame is read before any window opens, so a bad file leaves none behind.
    frames_ahead = chain([next(frames)], frames)
    if args.connect or args.screenshot:
        scene = connect(args.connect) if args.connect else _spawn(args)
        with scene:
            _play(scene, frames_ahead, args)
            if args.screenshot:
                if not args.connect:
                    scene.view(hud=False)
                scene.screenshot(args.screenshot, size=args.picture, supersample=2, overlay=True)
        return 0
    with _spawn(args) as scene:
        try:
            return _watch(scene, frames_ahead, args)
        finally:
            if scene.connected and not scene.headless and scene.pid:
                os.kill(scene.pid, signal.SIGTERM)


def _check(args: argparse.Namespace) -> None:
    if source.is_recording(args.file):
        raise ValueError(f"{args.file} is a recording; watch it with: spritecast play FILE")
    once_only = args.file == STANDARD_INPUT or (
        os.path.exists(args.file) and not os.path.isfile(args.file)
    )
    if args.loop and once_only:
        raise ValueError("--loop needs a file that can be read again, not a pipe")
    if args.loop and args.screenshot:
        raise ValueError("--screenshot saves the last frame, and --loop has none")
    if args.screenshot and not args.screenshot.lower().endswith((".png", ".jpg", ".jpeg")):
        raise ValueError(f"--screenshot saves a .png or a .jpg, not {args.screenshot!r}")
    if args.connect and (args.backend or (args.picture and not args.screenshot)):
        raise ValueError("a server that is running keeps its own --backend and --size WxH")


def _spawn(args: argparse.Namespace) -> Scene:
    return spawn(headless=bool(args.screenshot), size=args.picture, backend=args.backend)


def _watch(scene: Scene, frames: Iterator[Frame], args: argparse.Namespace) -> int:
    """Plays to our own server, and lasts as long as it does."""
    if scene.headless:
        terminal.say(
            "there is no display. Use --screenshot PICTURE, or while this runs: "
            f"spritecast web --connect {scene.address}"
        )
    status = 0
    with suppress(Disconnected):  # the window was closed
        try:
            _play(scene, frames, args)
        except FileError as error:  # the frames before the fault stay on show
            terminal.report(error)
            status = 1
        scene.sync()
    scene.wait()
    return status


def _play(scene: Scene, frames: Iterator[Frame], args: argparse.Namespace) -> None:
    unwatched = args.screenshot and not args.connect
    default = 0 if args.file == STANDARD_INPUT or unwatched else _FPS
    fps = default if args.fps is None else args.fps
    player = source.player(scene, args)
    scene.view(**given(background=args.background))
    due = 0.0
    first_pass = True
    while True:
        count = 0
        with closing(terminal.Progress("files")) as progress:
            for frame in frames:
                now = time.monotonic()
                time.sleep(max(due - now, 0))
                due = max(due, now) + (1 / fps if fps else 0)
                player.show(frame)
                count += 1
                if first_pass:
                    progress.advance(frame.progress)
        if not args.loop or count == 1:
            return
        frames, first_pass = source.frames(args, quietly=True), False
