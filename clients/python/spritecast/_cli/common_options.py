"""Options that several commands share."""

from __future__ import annotations

import argparse
import json
import math
import re
from collections.abc import Callable
from typing import Any

from .._arguments.colors import color
from .._wire.sockets import DEFAULT_PORT


def number(low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(
                f"wanted a number from {low:g} to {high:g}, got {text!r}"
            )
        return value

    return parse


def words(text: str) -> list[str]:
    return [word.strip() for word in text.split(",")]


def picture_size(text: str) -> tuple[int, int]:
    sides = re.fullmatch(r"([1-9]\d*)[xX]([1-9]\d*)", text)
    if not sides:
        raise argparse.ArgumentTypeError(f"wanted a size such as 1920x1080, got {text!r}")
    return int(sides[1]), int(sides[2])


def add_connect(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--connect",
        metavar="HOST:PORT",
        default=f"127.0.0.1:{DEFAULT_PORT}",
        help="the server (default: %(default)s); a token is read from SPRITECAST_TOKEN",
    )


def add_backend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--backend", choices=("auto", "gl", "cpu"), help="how the server draws")


def with_message(parse: Callable[[str], Any]) -> Callable[[str], Any]:
    """argparse would put words of its own in place of a `ValueError`'s."""

    def parsed(text: str) -> Any:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return parsed


def add_background(parser: argparse.ArgumentParser) -> None:
    parse = with_message(lambda text: color(text, "color"))
    parser.add_argument("--background", type=parse, metavar="COLOR", help="a CSS name or #rrggbb")


def add_rendering(parser: argparse.ArgumentParser, overlay: str) -> None:
    parser.add_argument(
        "--supersample",
        type=int,
        choices=range(1, 5),
        default=2,
        metavar="N",
        help="smooth edges with N x N samples a pixel, 1 to 4 (default: %(default)s)",
    )
    parser.add_argument("--overlay", action="store_true", help=overlay)
    parser.add_argument(
        "--figure", action="store_true", help="include the legend and the title, but no counters"
    )


def rendering(args: argparse.Namespace) -> dict[str, Any]:
    overlay = "figure" if args.figure else args.overlay
    return {"size": args.picture, "supersample": args.supersample, "overlay": overlay}


def _map(text: str) -> dict[str, Any]:
    try:
        return dict(**json.loads(text))
    except (TypeError, ValueError):
        raise argparse.ArgumentTypeError(f"wanted a JSON object, got {text!r}") from None


def _step(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"wanted a step's number, from 0, got {text!r}")
    return int(text)


def add_view(parser: argparse.ArgumentParser, *, step: bool = True) -> None:
    add = parser.add_argument_group("a view, as the page and the window copy it").add_argument
    if step:
        add("--step", type=_step, metavar="N", help="the step of the timeline")
    add("--scale", type=number(1 / 64, 64), metavar="N", help="multiplies all sizes in pixels")
    add("--camera", type=_map, metavar="JSON", help="the keys of `camera`")
    add("--look", type=_map, metavar="JSON", help="other colours, sizes, filters and slices")


def view(args: argparse.Namespace) -> dict[str, Any]:
    """Those keys of a screenshot that are given, but for the step."""
    keys = {key: getattr(args, key) for key in ("scale", "camera", "look")}
    return {key: value for key, value in keys.items() if value is not None}
