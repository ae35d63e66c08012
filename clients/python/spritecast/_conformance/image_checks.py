"""Checks of an `rgba` screenshot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .matchers import Check, Failure, brief, match, near, within

Rectangle = tuple[int, int, int, int]  # x, y, width, height
TOLERANCE = 2  # Of 255: how far back ends may differ.


def image_of(shot: Any) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(shot["data"], np.uint8).reshape(shot["height"], shot["width"], 4)
    except (LookupError, TypeError, ValueError):
        raise Failure(f"wanted 4 bytes of data a pixel, got {brief(shot)}") from None


def has_colors(probes: Mapping[tuple[int, int], Sequence[int] | Check]) -> Check:
    """Each pixel (x, y) has its colour, of 3 or 4 channels, or passes its check."""

    def check(shot: Any) -> None:
        image = image_of(shot)
        for (x, y), color in probes.items():
            with within(f"pixel ({x}, {y})"):
                pixel = image[y : y + 1, x : x + 1].ravel().tolist()
                if callable(color):
                    color(pixel)
                else:
                    match(near(list(color), TOLERANCE), pixel[: len(color)])

    return check


def lit_only(rectangles: Sequence[Rectangle]) -> Check:
    """These rectangles, and no other pixels, differ from black."""

    def check(shot: Any) -> None:
        lit = image_of(shot)[..., :3].max(axis=2) > 0
        wanted = np.zeros_like(lit)
        for x, y, width, height in rectangles:
            wanted[y : y + height, x : x + width] = True
        wrong = np.argwhere(lit != wanted)
        if len(wrong):
            y, x = wrong[0]
            state = "lit" if lit[y, x] else "black"
            raise Failure(
                f"wanted only {list(rectangles)} lit, but {len(wrong)} pixels are wrong;"
                f" the first, ({x}, {y}), is {state}"
            )

    return check
