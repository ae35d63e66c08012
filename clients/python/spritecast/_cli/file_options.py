"""The files that `show` and `video` read, and their options for reading them."""

from __future__ import annotations

import argparse
import re

from .._files.model.number_notation import MARKS
from .._files.model.table import Hints
from .._files.sources.file_series import Source, excerpt, open_source
from . import common_options, style_options

_RECORDING = ".scast"


def _span(text: str) -> tuple[int, int | None]:
    if ends := re.fullmatch(r"(\d*):(\d*)", f"{text}:{text}" if text.isdecimal() else text):
        first, last = int(ends[1] or 0), int(ends[2]) if ends[2] else None
        if last is None or first <= last:
            return first, last
    raise argparse.ArgumentTypeError(f"wanted frames such as 20, 10:40 or 100:, got {text!r}")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading a file").add_argument
    add("--frames", type=_span, metavar="N|A:B", help="only these frames or steps, counted from 0")
    reading = [
        add(
            "--columns",
            type=common_options.words,
            metavar="X,Y[,Z]",
            help="the position columns, by name or by number from 1",
        ),
        add("--frames-by", metavar="COLUMN", help="make a frame of each value of this column"),
        add("--decimal", choices=MARKS, help="the decimal mark, where it is in doubt"),
        add("--topology", metavar="FILE", help="names the atoms of a DCD, XTC or the like"),
        add("--follow", action="store_true", help="wait for the frames that a job still writes"),
    ]
    parser.set_defaults(for_files=reading + style_options.add_arguments(parser))


def is_recording(path: str) -> bool:
    return path.lower().endswith(_RECORDING)


def refuse_file_options(args: argparse.Namespace) -> None:
    for option in args.for_files:
        if getattr(args, option.dest) is not option.default:
            wanted = "is WxH for a recording" if option.dest == "size" else "is not for a recording"
            raise ValueError(f"{option.option_strings[0]} {wanted}")


def opened(args: argparse.Namespace) -> Source:
    mark = MARKS.get(args.decimal)
    hints = Hints(args.columns or (), mark, args.frames_by, args.topology, args.follow)
    source = open_source(args.files, hints)
    return excerpt(source, *args.frames) if args.frames else source
