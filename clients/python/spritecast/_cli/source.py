"""The files that `show` and `video` read, and their options for reading them."""

from __future__ import annotations

import argparse

from .._files.series import Source, open_source
from .._files.table import Hints
from . import figure, options

_RECORDING = ".scast"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading a file").add_argument
    reading = [
        add(
            "--columns",
            type=options.words,
            metavar="X,Y[,Z]",
            help="the position columns, by name or by number from 1",
        ),
        add("--frames-by", metavar="COLUMN", help="make a frame of each value of this column"),
        add("--decimal", choices=("point", "comma"), help="the decimal mark, where it is in doubt"),
        add("--topology", metavar="FILE", help="names the atoms of a DCD, XTC or the like"),
        add("--follow", action="store_true", help="wait for the frames that a job still writes"),
    ]
    parser.set_defaults(for_files=reading + figure.add_arguments(parser))


def is_recording(path: str) -> bool:
    return path.lower().endswith(_RECORDING)


def refuse_file_options(args: argparse.Namespace) -> None:
    for option in args.for_files:
        if getattr(args, option.dest) is not option.default:
            wanted = "is WxH for a recording" if option.dest == "size" else "is not for a recording"
            raise ValueError(f"{option.option_strings[0]} {wanted}")


def opened(args: argparse.Namespace) -> Source:
    decimal = {"point": ".", "comma": ","}.get(args.decimal)
    hints = Hints(args.columns or (), decimal, args.frames_by, args.topology, args.follow)
    return open_source(args.files, hints)
