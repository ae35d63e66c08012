"""`spritecast show`."""

from __future__ import annotations

import argparse
import os
import shlex
import signal
from contextlib import suppress
from dataclasses import replace

from .._api.queries import Overlay
from .._api.scene import Scene
from .._errors import Disconnected
from .._files.model.errors import FileError
from .._files.playback.player import USUAL_FPS, Player
from .._files.sources.file_series import Source
from .._open_scene import connect, spawn
from . import common_options, file_options, style_options, terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files",
        nargs="+",
        metavar="FILE",
        help="files, a pattern or a folder, played in numeric order; imd://HOST:PORT for a "
        "running engine; or - for standard input, where a blank line ends a frame",
    )
    add("--connect", metavar="HOST:PORT", help="send the frames to this server, and exit")
    add("--screenshot", metavar="PICTURE", help="save the last frame as .png or .jpg, and exit")
    add("--loop", action="store_true", help="play the frames again and again")
    add(
        "--fps",
        type=common_options.number(0, 1000),
        help=f"frames a second, or 0 for no limit (default: {USUAL_FPS}; 0 for live ones)",
    )
    common_options.add_background(parser)
    common_options.add_backend(parser)
    file_options.add_arguments(parser)
    common_options.add_view(parser)


def run(args: argparse.Namespace) -> int:
    opened = file_options.opened(args)
    _check(args, opened)
    unwatched = bool(args.screenshot) and not args.connect
    live = opened.once_only or args.follow
    fps = (0 if live else USUAL_FPS) if args.fps is None else args.fps
    with terminal.notes_about(opened.name):
        as_watched = not unwatched or args.step is not None
        options = style_options.from_arguments(args, data=as_watched)
        player = Player(
            opened, replace(options, data=as_watched or bool(args.look)), watched=as_watched
        )
        if not args.connect and not args.screenshot:
            return _watch(player, fps, args, can_repeat=not opened.once_only)
        with connect(args.connect) if args.connect else _spawn(args) as scene:
            player.open(scene)
            try:
                if unwatched:
                    player.skip_to(args.step)
                else:
                    with terminal.progress("files") as advance:
                        player.play(fps, loop=args.loop, on_frame=advance)
            except FileError:
                _save(scene, args)  # the last frame that is sound
                raise
            _save(scene, args)
    return 0


def _save(scene: Scene, args: argparse.Namespace) -> None:
    if args.screenshot:
        if not args.connect:
            scene.view(hud=False)
        overlay: Overlay = True if args.title is None and args.step is None else "figure"
        view = common_options.view(args)
        scene.screenshot(args.screenshot, size=args.picture, supersample=2, overlay=overlay, **view)


def _check(args: argparse.Namespace, opened: Source) -> None:
    if recording := next(filter(file_options.is_recording, args.files), None):
        raise ValueError(f"{recording} is a recording; watch it with: spritecast play FILE")
    has_view = common_options.view(args) or args.step is not None
    if has_view and (args.connect or not args.screenshot):
        raise ValueError("--step, --scale, --camera and --look are for --screenshot alone")
    if args.loop and opened.once_only:
        raise ValueError("--loop needs a file that can be read again, not a pipe or an engine")
    if args.follow and (args.loop or args.screenshot):
        raise ValueError("--follow has no last frame, which --loop and --screenshot need")
    if args.loop and args.screenshot:
        raise ValueError("--screenshot saves the last frame, and --loop has none")
    if args.screenshot and not args.screenshot.lower().endswith((".png", ".jpg", ".jpeg")):
        raise ValueError(f"--screenshot saves a .png or a .jpg, not {args.screenshot!r}")
    if args.connect and (args.backend or (args.picture and not args.screenshot)):
        raise ValueError("a server that is running keeps its own --backend and --resolution")


def _spawn(args: argparse.Namespace) -> Scene:
    return spawn(headless=bool(args.screenshot), size=args.picture, backend=args.backend)


def _watch(player: Player, fps: float, args: argparse.Namespace, *, can_repeat: bool) -> int:
    """Plays to our own server, and lasts as long as it does. Sound frames stay after a fault."""
    faults = []

    def on_fault(error: Exception) -> None:
        faults.append(str(error))
        terminal.report(error)

    with _spawn(args) as scene:
        try:
            if scene.headless:
                terminal.say(
                    "there is no display. Use --screenshot PICTURE, or while this runs: "
                    f"spritecast web --connect {scene.address}"
                )
            with suppress(Disconnected):  # the window was closed
                if can_repeat:
                    words = [word for word in args.words if word not in ("--loop", "--follow")]
                    command = shlex.join(["spritecast", *words])
                    scene.call("hello", _command=command.encode(errors="replace"))
                player.open(scene)
                player.play(fps, loop=args.loop, on_fault=on_fault)
        finally:
            if scene.connected and not scene.headless and scene.pid:
                os.kill(scene.pid, signal.SIGTERM)
    return int(bool(faults))
