"""Puts each frame of a file in a headless scene in turn, for `video` and `export`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

from .._api.scene import Scene
from .._files.model.errors import FileError
from .._files.playback.charts import Charts
from .._files.playback.presenter import Presenter
from .._files.sources.file_series import Source
from .._files.style.frame_styler import StyledFrame, read_frames
from .._files.style.options import StyleOptions
from .._open_scene import spawn
from . import file_options, terminal

# Each item puts one frame's scene in place, and is the share of the work that is then done.
Poses = Iterator[float | None]
_Range = tuple[float, float]


@contextmanager
def of_files(
    args: argparse.Namespace, options: StyleOptions, history: str | None = None
) -> Iterator[tuple[Scene, Poses]]:
    opened = file_options.opened(args)
    charts = None if options.plot is None else Charts(opened, options.plot, args.every)
    opened = charts.source if charts else opened

    def play(scene: Scene, frames: Iterator[StyledFrame], ranges: dict[str, _Range]) -> Poses:
        presenter = Presenter(scene, opened.name)
        for k, frame in enumerate(frames):
            if found := ranges.get(frame.colored_by):
                frame = replace(frame, keys=frame.keys | {"range": found})
            presenter.show(frame, options)
            if charts:
                charts.send(scene)
            scene.step(frame.label, number=charts.first + k * args.every if charts else None)
            yield frame.progress

    with terminal.notes_about(opened.name):
        frames = read_frames(opened, options, args.every)
        first = next(frames)
        is_repeatable = not (opened.once_only or args.follow)
        has_scale = first.colored_by or not len(first.position)  # An empty frame cannot tell.
        needs_ranges = is_repeatable and has_scale and not options.range
        ranges = _color_ranges(opened, options, args) if needs_ranges else {}
        if charts and charts.has_values and is_repeatable:
            with suppress(FileError):  # It is reported after the frames that are sound.
                for _ in opened.index():
                    charts.read_ahead()
        with _spawn(args, history) as scene:
            yield scene, play(scene, chain([first], frames), ranges)


def of_recording(scene: Scene, count: int, args: argparse.Namespace) -> Poses:
    """A recording may skip numbers, or have lost steps."""
    first, last = args.frames or (0, None)
    end, step = count if last is None else min(last + 1, count), first
    while step < end:
        reached = scene.playback(step=step)["step"]
        if reached is None or not step <= reached < end:
            break
        step = reached + args.every
        yield min((step - first) / (end - first), 1)
    if args.frames and step == first:
        raise ValueError(f"--frames: {args.files[0]} has no such steps; its last is {count - 1}")


def _spawn(args: argparse.Namespace, history: str | None = None) -> Scene:
    return spawn(headless=True, size=args.picture, backend=args.backend, history=history)


def _color_ranges(
    opened: Source, options: StyleOptions, args: argparse.Namespace
) -> dict[str, _Range]:
    """The widest range of each quantity that colours the frames, so that the scale holds still."""
    options = replace(options, bonds=None, arrows=None, trail=0)  # They are slow, and set no value.
    ranges: dict[str, _Range] = {}
    with (
        _spawn(args) if options.density else nullcontext() as scene,
        terminal.progress(args.command) as advance,
        suppress(FileError),  # The video is still made of the frames before the fault.
    ):
        presenter = scene and Presenter(scene, opened.name)
        for frame in read_frames(opened, options, args.every):
            advance(frame.progress)
            if not frame.colored_by:
                continue
            found: _Range | None = frame.keys.get("range")
            if scene and presenter:
                presenter.show(frame, options)
                found = _density_range(scene)
            if found and found[0] < found[1]:
                low, high = ranges.get(frame.colored_by, found)
                ranges[frame.colored_by] = min(low, found[0]), max(high, found[1])
    return ranges


def _density_range(scene: Scene) -> _Range | None:
    """It is known only once the density has been drawn."""
    scene.screenshot()
    objects = scene.call("list", details=True)["objects"]
    return next((found["range"] for found in objects if found["blend"] == "density"), None)


def check(args: argparse.Namespace) -> None:
    output = Path(args.output)
    if len(args.files) > 1 and any(map(file_options.is_recording, args.files)):
        raise ValueError("a recording is read by itself, and not with other files")
    if output.exists() and any(map(output.samefile, filter(os.path.exists, args.files))):
        raise ValueError(f"{args.output} is the file being read")
    if args.every < 1:
        raise ValueError(f"--every: wanted 1 or more, got {args.every}")


def check_whole(scene: Scene, args: argparse.Namespace) -> None:
    """For a recording that has been played through."""
    if damage := scene.playback().get("damage"):
        raise ValueError(f"{args.files[0]} is damaged, so {args.output} lacks steps: {damage}")
