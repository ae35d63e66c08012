"""Textures: the handle, and the upload for each kind of image."""

from __future__ import annotations

import io
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from .._errors import suggestion
from .._extras import require
from .._protocol.codec import Args, Array
from . import sprite_sheets
from .validators import numeric

_PNG, _JPEG = b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff"


@dataclass(frozen=True)
class Texture:
    """A texture on the server, for the `texture` keyword.

    A GIF or an exported sheet brings its own `sequence` and `fps`. Index it with one of its
    `names`, which are its tags and its frames' names, for that part alone: `hero["walk"]`.
    """

    id: str
    sequence: tuple[int, ...] = ()
    fps: float = 0.0
    _clips: Mapping[str, sprite_sheets.Clip] = field(
        default_factory=dict, repr=False, compare=False
    )
    loop: bool = True
    _once: Collection[str] = field(default=(), repr=False, compare=False)

    @property
    def names(self) -> list[str]:
        return list(self._clips)

    def __getitem__(self, name: str) -> Texture:
        if not isinstance(name, str):
            raise TypeError("a texture is indexed by name; for numbers use frame= or sequence=")
        if name not in self._clips:
            hint = suggestion(name, self._clips)
            raise KeyError(f"texture {self.id!r} has no tag or frame {name!r}{hint}")
        sequence, fps = self._clips[name]
        return replace(self, sequence=sequence, fps=fps, loop=name not in self._once)


def load(name: str, source: Any, grid: Args) -> tuple[Texture, Args]:
    """The handle for `source`, and the `texture` call's arguments that carry its image."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        if path.suffix.lower() == ".json":
            return _from_sheet(name, sprite_sheets.read_atlas(path), grid)
        source = path.read_bytes()
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
        if _server_decodes(data):
            return Texture(name), {"image": data, **grid}
        try:
            source = require("PIL.Image", "images").open(io.BytesIO(data))
        except ImportError:
            if data.startswith((b"GIF8", b"RIFF", _PNG)):
                raise
            return Texture(name), {"image": data, **grid}  # The server reads TGA and BMP too.
        except OSError:
            raise ValueError(f"texture {name!r}: the data is not in a known image format") from None
    if not hasattr(source, "getbands"):
        return Texture(name), {"pixels": _pixels(source), **grid}
    if getattr(source, "is_animated", False):
        return _from_sheet(name, sprite_sheets.read_animation(source), grid)
    return Texture(name), {"pixels": sprite_sheets.rgba(source), **grid}


def load_values(name: str, values: Any, grid: Args) -> tuple[Texture, Args]:
    """The same for an array of numbers."""
    array = numeric(values, "values")
    if array.ndim != 2 or not array.size:
        raise ValueError(f"values: want shape (height, width), but got {array.shape}")
    return Texture(name), {"values": array, **grid}


def _server_decodes(data: bytes) -> bool:
    """Whether it is a JPEG or a still PNG. An animated one has acTL before its first IDAT."""
    if data.startswith(_PNG):
        return b"\x00\x00\x00\x08acTL" not in data[: data.find(b"IDAT")]
    return data.startswith(_JPEG)


def _from_sheet(name: str, sheet: sprite_sheets.Sheet, grid: Args) -> tuple[Texture, Args]:
    if grid:
        raise TypeError(f"texture {name!r} brings its own frames, so leave out {', '.join(grid)}")
    texture = Texture(name, *sheet.whole, sheet.clips, _once=sheet.once)
    return texture, sprite_sheets.pack(sheet.frames)


def _pixels(source: Any) -> Array:
    array = numeric(source, "image")
    if array.ndim == 2:
        array = array[..., None]
    if array.ndim != 3 or not 1 <= array.shape[2] <= 4 or not array.size:
        raise ValueError(f"image: want shape (h, w) or (h, w, 1 to 4), but got {array.shape}")
    if array.dtype != np.uint8:
        low, high = array.min(), array.max()
        top = 1 if array.dtype.kind == "f" or high <= 1 else 255
        if array.dtype == np.uint16 and high > 255:
            top = 65535
        if not (low >= -0.01 and high <= top + 0.01):
            raise ValueError(
                f"image: floats run from 0 to 1 and integers from 0 to 255, but got {low} to {high}"
            )
        array = np.rint(array.clip(0) * (255 / top)).clip(0, 255).astype(np.uint8)
    return array[..., [0, 0, 0, 1][: array.shape[2] + 2]] if array.shape[2] < 3 else array
