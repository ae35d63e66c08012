"""The options with which `show` and `video` make a figure of a file."""

from __future__ import annotations

import argparse
import re
from dataclasses import fields, replace
from typing import Any

from .._arguments.colors import colormap
from .._arguments.validators import given
from .._files.playback.auto_camera import SIDES
from .._files.style import row_filter
from .._files.style.options import Pixels, Slice, StyleOptions
from . import common_options

_ANY = common_options.number(-1e300, 1e300)
_POSITIVE = common_options.number(1e-300, 1e300)
_MOST_TRAIL = _MOST_IMAGES = 4096  # the protocol's limits


class _Size(argparse.Action):
    """WxH is the picture's size, as it is for the server. Any other form is the points'."""

    def __call__(self, parser: Any, args: Any, text: Any, option: Any = None) -> None:
        try:
            if re.fullmatch(r"\d+[xX]\d+", text):
                args.picture = common_options.picture_size(text)
            elif re.fullmatch(r"[-+.\d]+(e[-+]?\d+)?(px)?", text):
                amount = common_options.number(1e-30, 1e30)(text.removesuffix("px"))
                args.size = Pixels(amount) if text.endswith("px") else amount
            else:
                args.size = text
        except argparse.ArgumentTypeError as error:
            raise argparse.ArgumentError(self, str(error)) from None


def _number_or_time(text: str) -> float:
    seconds = row_filter.seconds_of(text)
    return _ANY(text) if seconds is None else seconds


def _slice(text: str) -> Slice:
    parts = re.fullmatch(r"([xyz])(?:[=:]([^:,]*)[:,]([^:,]*))?", text.replace(" ", "").lower())
    if parts:
        low, high = (_ANY(end) if end else None for end in parts.groups()[1:])
        if low is None or high is None or low < high:
            return Slice("xyz".index(parts[1]), low, high)
    raise argparse.ArgumentTypeError(f"wanted a slice such as z, z=1:2.5 or x=:0, got {text!r}")


def _copies(text: str) -> tuple[int, int, int]:
    if re.fullmatch(r"[1-9]\d*([x,][1-9]\d*){0,2}", text):
        counts = [int(count) for count in re.split("[x,]", text)]
        x, y, z = counts * 3 if len(counts) == 1 else [*counts, 1][:3]
        if x * y * z <= _MOST_IMAGES:
            return x, y, z
    raise argparse.ArgumentTypeError(
        f"wanted counts such as 2x2x1, for {_MOST_IMAGES} cells at most, got {text!r}"
    )


def _steps(text: str) -> int:
    return int(common_options.number(1, _MOST_TRAIL)(text))


def add_arguments(parser: argparse.ArgumentParser) -> list[argparse.Action]:
    """Returns those that mean nothing for a recording."""
    add = parser.add_argument_group("the figure").add_argument
    add(
        "--resolution",
        dest="picture",
        type=common_options.picture_size,
        metavar="WxH",
        help="the picture's size in pixels",
    )
    return [
        add("--view", choices=SIDES, help="look from this side, without perspective"),
        add("--up", choices=[*"xyz"], help="the axis that points up (default: z)"),
        add(
            "--stretch",
            action=argparse.BooleanOptionalAction,
            help="draw ticks, and give each axis a scale of its own, or the same one",
        ),
        add("--title", metavar="TEXT", help="head the picture with this, and the frame's time"),
        add("--legend", metavar="TEXT", help="the legend's heading, as in 'energy (eV)'"),
        add(
            "--plot",
            type=common_options.words,
            nargs="?",
            const=[],
            metavar="NAMES",
            help="chart these of the frames' own values, such as energy, or none "
            "(default: up to three that change; in a saved picture, none)",
        ),
        add(
            "--color-by",
            type=common_options.words,
            metavar="COLUMN",
            help="a column, a vector such as forces, speed, three columns R,G,B, or none",
        ),
        add("--size", action=_Size, help="the points' diameter: 0.5, 3px or a column"),
        add("--colormap", metavar="NAME", help="for a column of numbers, or a density"),
        add(
            "--range",
            type=_number_or_time,
            nargs=2,
            metavar=("LOW", "HIGH"),
            help="the values at the colormap's ends",
        ),
        add("--log", action="store_true", help="colour on a logarithmic scale"),
        add("--density", action="store_true", help="draw how much lies along each line of sight"),
        add("--weight", metavar="COLUMN", help="what each point adds to the density, or none"),
        add(
            "--where",
            type=common_options.with_message(row_filter.parse),
            action="append",
            metavar="TESTS",
            help="draw only the rows that pass, as in 'type == 2 and 0 < z < 5'",
        ),
        add("--slice", type=_slice, metavar="AXIS[=LOW:HIGH]", help="draw only this slab"),
        add("--replicate", type=_copies, metavar="NxNxN", help="repeat the cell"),
        add(
            "--bonds",
            type=_POSITIVE,
            nargs="?",
            const=0.0,
            metavar="LENGTH",
            help="draw the file's bonds, or its elements', or all up to this length",
        ),
        add(
            "--arrows",
            nargs="?",
            const="",
            metavar="VECTOR",
            help="draw a vector such as forces or fx,fy,fz (the velocity if left out)",
        ),
        add("--arrow-scale", type=_POSITIVE, metavar="N", help="multiplies the arrows' lengths"),
        add("--trail", type=_steps, metavar="N", help="draw each path over the last N frames"),
        add(
            "--scale-bar",
            nargs="?",
            const="",
            metavar="UNIT",
            help="draw a scale bar, and name the positions' unit if the file does not",
        ),
        add(
            "--occlusion",
            type=common_options.number(0, 1),
            metavar="N",
            help="how much pits darken, from 0 to 1 (default: some, for spheres)",
        ),
        add(
            "--shadows",
            type=common_options.number(0, 1),
            nargs="?",
            const=0.6,
            metavar="N",
            help="cast shadows, which take this share of the light (default: 0.6)",
        ),
    ]


def from_arguments(args: argparse.Namespace, *, data: bool) -> StyleOptions:
    if args.colormap:
        colormap(args.colormap, "--colormap")
    if args.range and args.range[0] >= args.range[1]:
        raise ValueError("--range: LOW must be below HIGH")
    if args.range and args.log and args.range[0] <= 0:
        raise ValueError("--range: with --log, LOW must be above 0")
    if args.arrow_scale and args.arrows is None:
        raise ValueError("--arrow-scale needs --arrows")
    plot = [] if args.plot is None and data else args.plot
    # An option has the name of its field. Those that need converting follow.
    flags = {field.name: getattr(args, field.name, None) for field in fields(StyleOptions)}
    return replace(
        StyleOptions(**given(**flags)),
        range=args.range and tuple(args.range),
        density=args.density or bool(args.weight),
        up="xyz".index(args.up or "z"),
        plot=None if plot == ["none"] else plot,
        data=data,
    )
