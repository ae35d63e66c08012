"""A video of a scene."""

from __future__ import annotations

import math
import os
from fractions import Fraction
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from .._arguments.arrays import to_numpy
from .._errors import log
from .._extras import require
from .._output.video_encoder import MOVIES, Movie, PngSequence
from .queries import QueryMixin, Size

if TYPE_CHECKING:
    from typing_extensions import Self


class Video:
    """A video that grows by a frame with each `add`. `Scene.video` makes one.

    Args:
        path: An `.mp4`, `.mov`, `.mkv`, `.webm` or `.gif`; or a `.png`, for numbered pictures.
            Nothing is written before the first frame.
        fps: Frames a second.
        size, supersample, overlay: As for `Scene.screenshot`.
    """

    def __init__(
        self,
        scene: QueryMixin,
        path: str | os.PathLike[str],
        *,
        fps: float = 30,
        size: Size = None,
        supersample: int = 2,
        overlay: bool = False,
    ) -> None:
        self._path = Path(path)
        check_target(self._path, fps)
        self._scene, self._fps = scene, Fraction(fps).limit_denominator(1001)
        self._size, self._supersample, self._overlay = size, supersample, overlay
        self._writer: Movie | PngSequence | None = None
        self._shape = (0, 0)
        self._closed = False
        self._frames = 0

    @property
    def frames(self) -> int:
        """How many frames have been added; once it is closed, how many were saved."""
        return self._frames

    def add(self, image: ArrayLike | EllipsisType | None = ...) -> None:
        """Add the scene's picture, or else this `(h, w, 3 or 4)` array of `uint8`.

        None adds nothing: it is what `spritecast.mpi.screenshot` returns on all ranks but one.
        """
        if self._closed:
            raise ValueError(f"the video {self._path} is closed")
        if image is None:
            return
        if image is ...:
            # The first frame fixes the size, so resizing the window does no harm.
            size = self._shape[::-1] if self._writer else self._size
            image = self._scene.screenshot(
                size=size, supersample=self._supersample, overlay=self._overlay
            )
        pixels = to_numpy(image)
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
            raise ValueError(
                f"image: want uint8 shaped (h, w, 3 or 4), but got {pixels.dtype} {pixels.shape}"
            )
        height, width = pixels.shape[:2]
        if self._writer is None:
            numbered = self._path.suffix.lower() == ".png"
            self._shape = (height, width)
            self._writer = (
                PngSequence(self._path) if numbered else Movie(self._path, self._fps, width, height)
            )
        elif (height, width) != self._shape:
            raise ValueError(
                f"image: {width}x{height}, but the video is {self._shape[1]}x{self._shape[0]}"
            )
        try:
            self._writer.write(pixels, self._frames)
        except BaseException:
            self._close(whole=False)
            raise
        self._frames += 1

    def close(self) -> None:
        """Finish the file, and remove the older one of its name.

        Leaving the `with` block does this. An exception finishes the file too, but keeps the older.
        """
        self._close(whole=True)

    def _close(self, *, whole: bool) -> None:
        self._closed = True
        writer, self._writer = self._writer, None
        if not writer:
            return
        try:
            writer.close(whole)
        finally:
            self._frames = writer.saved
            if kept := writer.older.kept():
                more = f" to {kept[-1].name}" * (len(kept) > 1)
                message = "spritecast: %s was cut short, so the older one is kept as %s%s"
                log.warning(message, self._path, kept[0], more)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._close(whole=kind is None)


def check_target(path: Path, fps: float) -> None:
    """Raises before any work is done, if this video cannot be written."""
    suffix = path.suffix.lower()
    if suffix not in (*MOVIES, ".png"):
        raise ValueError(f"a video is saved as {', '.join(MOVIES)} or .png, not as {str(path)!r}")
    # GIF counts in hundredths of a second, and players slow down frames shorter than two.
    most = 50 if suffix == ".gif" else 1000
    if not (math.isfinite(fps) and 0.01 <= fps <= most):
        raise ValueError(f"fps: want 0.01 to {most} for a {suffix}, but got {fps:g}")
    require("av", "video")
