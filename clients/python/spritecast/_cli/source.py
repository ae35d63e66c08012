"""The file that `show` and `video` read, and their options for reading it."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Iterator
from typing import Any

from .._colors import colormap
from .._files.formats import STANDARD_INPUT
from .._files.frames import Frame, Look, read_frames
from .._files.player import Player
from .._files.sizes import Pixels
from .._files.table import FileError, Hints
from .._scene import Scene
from . import options
from .terminal import notes_about

_RECORDING = ".scast"
_KEYS = ("columns", "color_by", "size", "colormap", "range", "frames_by", "decimal", "topology")


class _Size(argparse.Action):
    """WxH is the picture's size, as it is for the server. Any other form is the points'."""

    def __call__(self, parser: Any, args: Any, text: Any, option: Any = None) -> None:
        try:
            if re.fullmatch(r"\d+[xX]\d+", text):
                args.picture = options.picture_size(text)
            elif re.fullmatch(r"[-+.\d]+(e[-+]?\d+)?(px)?", text):
                amount = options.number(1e-30, 1e30)(text.removesuffix("px"))
                args.size = Pixels(amount) if text.endswith("px") else amount
            else:
                args.size = text
        except argparse.ArgumentTypeError as error:
            raise argparse.ArgumentError(self, str(error)) from None


def _words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(picture=None)
    add = parser.add_argument_group("reading a file").add_argument
    add(
        "--columns",
        type=_words,
        metavar="X,Y[,Z]",
        help="the position columns, by name or by number from 1",
    )
    add(
        "--color-by",
        type=_words,
        metavar="COLUMN",
        help="a column, a vector such as forces, speed, three columns R,G,B, or none",
    )
    add(
        "--size",
        action=_Size,
        help="the points' diameter: 0.5 in the file's units, 3px, or a column; "
        "or, as WxH, the picture's size; may be given once for each",
    )
    add(
        "--colormap",
        metavar="NAME",
        help="for a column of numbers (default: viridis, less its darkest part)",
    )
    add(
        "--range",
        type=options.number(-1e300, 1e300),
        nargs=2,
        metavar=("LOW", "HIGH"),
        help="the values at the colormap's ends",
    )
    add("--frames-by", metavar="COLUMN", help="make a frame of each value of this column")
    add("--decimal", choices=("point", "comma"), help="the decimal mark, where it is in doubt")
    add("--topology", metavar="FILE", help="names the atoms of a DCD, XTC or the like")


def is_recording(path: str) -> bool:
    return path.lower().endswith(_RECORDING)


def refuse_file_options(args: argparse.Namespace) -> None:
    for key in _KEYS:
        if getattr(args, key) is not None:
            wanted = "is WxH for a recording" if key == "size" else "is not for a recording"
            raise ValueError(f"--{key.replace('_', '-')} {wanted}")


def name(args: argparse.Namespace) -> str:
    return "stdin" if args.file == STANDARD_INPUT else os.path.basename(args.file)


def frames(args: argparse.Namespace, *, quietly: bool = False) -> Iterator[Frame]:
    if args.colormap:
        colormap(args.colormap, "--colormap")
    if args.range and args.range[0] >= args.range[1]:
        raise ValueError("--range: LOW must be below HIGH")
    decimal = {"point": ".", "comma": ","}.get(args.decimal)
    hints = Hints(args.columns or (), decimal, args.frames_by, args.topology)
    look = Look(args.color_by or (), args.size, args.colormap, args.range and tuple(args.range))
    try:
        with notes_about(name(args), quietly=quietly):
            yield from read_frames(args.file, hints, look)
    except FileError as error:
        raise FileError(f"{name(args)}: {error}") from None


def player(scene: Scene, args: argparse.Namespace) -> Player:
    width, height = args.picture or scene.call("hello")["size"]
    return Player(scene, name(args), width / height)
