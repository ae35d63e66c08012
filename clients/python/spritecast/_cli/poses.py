"""Puts each frame of a file in a headless scene in turn, for `video` and `export`."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain
from pathlib import Path

from .._api.scene import Scene
from .._files.model.errors import FileError
from .._files.playback import color_range
from .._files.playback.charts import Charts
from .._files.playback.presenter import Presenter
from .._files.sources.file_series import Source
from .._files.style.frame_styler import StyledFrame, read_frames
from .._files.style.options import StyleOptions
from .._open_scene import spawn
from . import file_options, terminal

# Each item puts one frame's scene in place, and is the share of the work that is then done.
Poses = Iterator[float | None]


@contextmanager
def of_files(
    args: argparse.Namespace, options: StyleOptions, history: str | None = None
) -> Iterator[tuple[Scene, Poses]]:
    opened = file_options.opened(args)
    charts = None if options.plot is None else Charts(opened, options.plot, args.every)
    opened = charts.source if charts else opened
    with terminal.notes_about(opened.name):
        frames = read_frames(opened, options, args.every)
        first = next(frames)
        styled_frames = color_range.applied(
            _survey(opened, first, options, args), chain([first], frames)
        )
        if charts and charts.has_values and not (opened.once_only or args.follow):
            with suppress(FileError):  # It is reported after the frames that are sound.
                for _ in opened.index():
                    charts.read_ahead()
        with _spawn(args, history) as scene:
            yield scene, _play(scene, opened.name, styled_frames, options, charts, args.every)


def _spawn(args: argparse.Namespace, history: str | None = None) -> Scene:
    return spawn(headless=True, size=args.picture, backend=args.backend, history=history)


def _survey(
    opened: Source, first: StyledFrame, options: StyleOptions, args: argparse.Namespace
) -> dict[str, color_range.Range]:
    """Reads the frames ahead, where the colours' scale could change and they can be read twice."""
    has_no_scale = len(first.position) and not first.colored_by
    if options.range or has_no_scale or opened.once_only or args.follow:
        return {}
    options = color_range.for_values(options)

    def frames() -> Iterator[StyledFrame]:
        with closing(terminal.Progress(args.command)) as progress:
            for frame in read_frames(opened, options, args.every):
                progress.advance(frame.progress)
                yield frame

    if not options.density:
        return color_range.survey(frames(), color_range.of_values)
    with _spawn(args) as scene:
        return color_range.survey(frames(), color_range.of_density(scene, opened.name, options))


def _play(
    scene: Scene,
    name: str,
    frames: Iterator[StyledFrame],
    options: StyleOptions,
    charts: Charts | None,
    every: int,
) -> Poses:
    presenter = Presenter(scene, name)
    for k, frame in enumerate(frames):
        presenter.show(frame, options)
        if charts:
            charts.send(scene)
        scene.step(frame.label, number=charts.first + k * every if charts else None)
        yield frame.progress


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
