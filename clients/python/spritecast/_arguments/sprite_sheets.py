"""Animated images, and Aseprite and TexturePacker atlases, repacked as grids of equal frames."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import log
from .._extras import require
from .._protocol.codec import Args, Array

Clip = tuple[tuple[int, ...], float]  # A sequence, and its frames a second.

_MAX_SEQUENCE = 2048
_DEFAULT_MS = 100  # What browsers show a GIF frame of 10 ms or less for.


@dataclass
class Sheet:
    frames: list[Array]
    whole: Clip
    clips: dict[str, Clip] = field(default_factory=dict)
    once: set[str] = field(default_factory=set)  # The clips that stop at their last frame.


def rgba(image: Any) -> Array:
    if image.mode.startswith("I;16"):  # Pillow's conversion would clip these, not scale them.
        gray = (np.asarray(image) >> 8).astype(np.uint8)
        return np.dstack([gray, gray, gray, np.full_like(gray, 255)])
    return np.asarray(image.convert("RGBA"))


def timed(order: list[int], milliseconds: list[int]) -> Clip:
    """Frames of uneven durations as a sequence at one rate, by repeating the longer ones."""
    durations = [milliseconds[frame] for frame in order]
    if not any(durations):
        return tuple(order), 0.0
    total = sum(durations)
    ticks = min(total // math.gcd(*durations), max(_MAX_SEQUENCE, len(order)))
    ends = np.rint(np.cumsum([0, *durations]) * ticks / total).astype(int)
    return tuple(np.repeat(order, np.diff(ends)).tolist()), 1000 * ticks / total


def read_animation(image: Any) -> Sheet:
    frames, milliseconds = [], []
    for frame in require("PIL.ImageSequence", "images").Iterator(image):
        frames.append(rgba(frame))
        duration = round(frame.info.get("duration", 0))
        milliseconds.append(duration if duration > 10 else _DEFAULT_MS)
    if image.info.get("default_image"):  # What an APNG shows where it cannot be played.
        del frames[0], milliseconds[0]
    return Sheet(frames, timed(list(range(len(frames))), milliseconds))


def read_atlas(path: Path) -> Sheet:
    try:
        return _atlas(path, json.loads(path.read_bytes()))
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise ValueError(f"{path} is not an Aseprite or TexturePacker sheet: {cause}") from None


def _atlas(path: Path, document: Args) -> Sheet:
    meta = document.get("meta", {})
    entries: list[Args] = []
    frames: list[Array] = []
    # Phaser 3's sheets list several images, each with its own frames.
    for page in document.get("textures", [document]):
        found = page["frames"]
        if isinstance(found, dict):
            found = [{**entry, "filename": name} for name, entry in found.items()]
        named = page.get("image", meta.get("image"))
        with require("PIL.Image", "images").open(_image_beside(path, named)) as image:
            pixels = rgba(image)
        entries += found
        frames += [_about_pivot(_untrimmed(pixels, entry), entry) for entry in found]
    if not entries:
        raise ValueError("it has no frames")
    milliseconds = [round(entry.get("duration", 0)) for entry in entries]
    numbers = {entry.get("filename", str(i)): i for i, entry in enumerate(entries)}
    clips: dict[str, Clip] = {name: ((number,), 0.0) for name, number in numbers.items()}
    for name, members in document.get("animations", {}).items():
        clips[name] = timed([numbers[member] for member in members], milliseconds)
    tags: dict[str, Args] = {}
    for tag in meta.get("frameTags", []):
        if tag["name"] in tags:
            log.warning("%s: two tags are named %r, and the last is used", path, tag["name"])
        tags[tag["name"]] = tag
    for name, tag in tags.items():
        clips[name] = timed(_tag_order(tag, len(frames)), milliseconds)
    once = {name for name, tag in tags.items() if int(tag.get("repeat", 0))}
    return Sheet(frames, timed(list(range(len(frames))), milliseconds), clips, once)


def _image_beside(path: Path, named: str | None) -> Path:
    """Exports often name the image where it first was, or as it was first called."""
    names = [named, named.replace("\\", "/").rpartition("/")[2]] if named else []
    candidates = [*(path.parent / name for name in names), path.with_suffix(".png")]
    for candidate in candidates:
        if candidate.is_file():
            return candidate
    tried = " or ".join(dict.fromkeys(map(str, candidates)))
    raise FileNotFoundError(f"{path}: its image is not at {tried}")


def _tag_order(tag: Args, count: int) -> list[int]:
    if not 0 <= tag["from"] <= tag["to"] < count:
        raise ValueError(
            f"tag {tag['name']!r} runs from frame {tag['from']} to {tag['to']}, "
            f"but the frames are 0 to {count - 1}"
        )
    order = list(range(tag["from"], tag["to"] + 1))
    direction, repeat = tag.get("direction", "forward"), int(tag.get("repeat", 0))
    if not 0 <= repeat < 1 << 16:
        raise ValueError(f"tag {tag['name']!r} repeats {repeat} times")
    if direction.endswith("reverse"):
        order.reverse()
    if not direction.startswith("pingpong"):
        return order * max(repeat, 1)
    cycle = order + order[-2:0:-1]
    # Aseprite counts each way as one repeat.
    return (cycle * repeat)[: 1 + repeat * (len(order) - 1)] if repeat else cycle


def _about_pivot(frame: Array, entry: Args) -> Array:
    """Pads a frame until its pivot is its centre, as each frame may have its own."""
    pivot = entry.get("pivot") or entry.get("anchor") or {}
    padding = []
    for side, axis in zip(frame.shape, "yx", strict=False):
        excess = round(side * (1 - 2 * pivot.get(axis, 0.5)))
        if abs(excess) > 16 * side:
            raise ValueError(f"the pivot of frame {entry.get('filename')!r} is far outside it")
        padding.append((max(excess, 0), max(-excess, 0)))
    return np.pad(frame, [*padding, (0, 0)])


def _untrimmed(pixels: Array, entry: Args) -> Array:
    # A rotated frame lies a quarter turn clockwise, but its w and h are those of the upright one.
    x, y, w, h = (entry["frame"][key] for key in "xywh")
    turns = int(entry.get("rotated", False))
    across, down = (h, w) if turns else (w, h)
    cut = np.rot90(pixels[y : y + down, x : x + across], turns)
    if min(x, y) < 0 or cut.shape[:2] != (h, w):
        raise ValueError(f"frame {entry.get('filename')!r} lies outside the image")
    place, size = entry.get("spriteSourceSize", {}), entry.get("sourceSize", {})
    left, top = place.get("x", 0), place.get("y", 0)
    frame = np.zeros((max(size.get("h", 0), top + h), max(size.get("w", 0), left + w), 4), np.uint8)
    frame[top : top + h, left : left + w] = cut
    return frame


def pack(frames: list[Array]) -> Args:
    """A roughly square grid, with each frame centred in a cell that fits the largest."""
    height, width = (max(frame.shape[axis] for frame in frames) for axis in (0, 1))
    columns = min(len(frames), math.ceil(math.sqrt(len(frames) * height / width)))
    rows = math.ceil(len(frames) / columns)
    pixels = np.zeros((rows * height, columns * width, 4), np.uint8)
    for number, frame in enumerate(frames):
        h, w = frame.shape[:2]
        top = number // columns * height + (height - h) // 2
        left = number % columns * width + (width - w) // 2
        pixels[top : top + h, left : left + w] = frame
    return {"pixels": pixels, "columns": columns, "rows": rows, "count": len(frames)}
