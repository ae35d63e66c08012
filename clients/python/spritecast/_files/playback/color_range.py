"""Finds the colours' range over all of a file's frames, so that a video's scale holds still."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from ..._api.scene import Scene
from ..model.errors import FileError
from ..style.frame_styler import StyledFrame
from ..style.options import StyleOptions
from .presenter import Presenter

Range = tuple[float, float]


def for_values(options: StyleOptions) -> StyleOptions:
    """Without what takes time and changes no value."""
    return replace(options, bonds=None, arrows=None, trail=0)


def of_values(frame: StyledFrame) -> Range | None:
    return frame.keys.get("range")


def of_density(
    scene: Scene, name: str, options: StyleOptions
) -> Callable[[StyledFrame], Range | None]:
    """A density is known only once it is drawn, which is done in this empty scene."""
    presenter = Presenter(scene, name)

    def measure(frame: StyledFrame) -> Range | None:
        presenter.show(frame, options)
        scene.screenshot()
        objects = scene.call("list", details=True)["objects"]
        return next((found["range"] for found in objects if found["blend"] == "density"), None)

    return measure


def survey(
    frames: Iterable[StyledFrame], measure: Callable[[StyledFrame], Range | None]
) -> dict[str, Range]:
    """The widest range of each quantity that colours the frames."""
    ranges: dict[str, Range] = {}
    with suppress(FileError):  # The video is still made of the frames before the fault.
        for frame in frames:
            if frame.colored_by and (found := measure(frame)) and found[0] < found[1]:
                low, high = ranges.get(frame.colored_by, found)
                ranges[frame.colored_by] = min(low, found[0]), max(high, found[1])
    return ranges


def applied(ranges: dict[str, Range], frames: Iterable[StyledFrame]) -> Iterator[StyledFrame]:
    for frame in frames:
        found = ranges.get(frame.colored_by)
        yield replace(frame, keys=frame.keys | {"range": found}) if found else frame
