"""Calls that check the scene or its picture, and checks of an `rgba` screenshot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..matchers import Check, Failure, brief, match, near, where, within
from ..steps import Call, FromSaved, call
from .calls import shot

_TOLERANCE = 2  # Of 255: how far back ends may differ.

LIT = where("a lit pixel", lambda pixel: max(pixel[:3]) > 20)
SAME_PIXELS = FromSaved(lambda old: {"data": where("the same pixels", lambda d: d == old["data"])})
OTHER_PIXELS = FromSaved(lambda old: {"data": where("other pixels", lambda d: d != old["data"])})


def holds(**result: Any) -> Call:
    return call("get", id="a").gives(result)


def has_columns(**columns: Any) -> Call:
    return holds(sprites=columns)


def lists(*ids: str) -> Call:
    return call("list").gives({"objects": [{"id": id} for id in ids]})


def image_of(result: Any) -> NDArray[np.uint8]:
    try:
        return np.frombuffer(result["data"], np.uint8).reshape(result["height"], result["width"], 4)
    except (LookupError, TypeError, ValueError):
        raise Failure(f"wanted 4 bytes of data a pixel, got {brief(result)}") from None


def shows(probes: Mapping[tuple[int, int], Sequence[int] | Check], **args: Any) -> Call:
    """Each pixel (x, y) has its colour, of 3 or 4 channels, or passes its check."""

    def check(picture: Any) -> None:
        image = image_of(picture)
        for (x, y), color in probes.items():
            with within(f"pixel ({x}, {y})"):
                pixel = image[y : y + 1, x : x + 1].ravel().tolist()
                if callable(color):
                    color(pixel)
                else:
                    match(near(list(color), _TOLERANCE), pixel[: len(color)])

    return shot(**args).gives(check)


def covers(*rectangles: tuple[int, int, int, int], **args: Any) -> Call:
    """These rectangles (x, y, width, height), and no other pixels, differ from black."""

    def check(picture: Any) -> None:
        lit = image_of(picture)[..., :3].max(axis=2) > 0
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

    return shot(**args).gives(check)
