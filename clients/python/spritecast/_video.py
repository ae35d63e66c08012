"""Pictures to a video file, through PyAV."""

from __future__ import annotations

import math
import os
import re
from fractions import Fraction
from pathlib import Path
from types import EllipsisType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._extras import require
from ._questions import Image, Questions, Size

if TYPE_CHECKING:
    from typing_extensions import Self

_H264 = ("libx264", {"crf": "18", "preset": "fast"})
_VP9 = ("libvpx-vp9", {"crf": "24", "b": "0", "cpu-used": "4", "row-mt": "1"})
# By extension: the container, the codec and its options.
_MOVIES = {
    ".mp4": ("mp4", *_H264),
    ".mov": ("mov", *_H264),
    ".mkv": ("matroska", *_H264),
    ".webm": ("webm", *_VP9),
    ".gif": ("gif", "gif", {}),
}
_BT709 = 1
_COUNTER = re.compile(r"%(0\d)?d")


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
        scene: Questions,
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
        self._writer: _Movie | _Pictures | None = None
        self._shape = (0, 0)
        self._closed = False
        self._frames = 0

    @property
    def frames(self) -> int:
        """How many frames have been added."""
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
        pixels = np.asarray(image)
        if pixels.dtype != np.uint8 or pixels.shape[2:] not in ((3,), (4,)) or not pixels.size:
            raise ValueError(
                f"image: want uint8 shaped (h, w, 3 or 4), but got {pixels.dtype} {pixels.shape}"
            )
        height, width = pixels.shape[:2]
        if self._writer is None:
            numbered = self._path.suffix.lower() == ".png"
            self._shape = (height, width)
            self._writer = (
                _Pictures(self._path) if numbered else _Movie(self._path, self._fps, width, height)
            )
        elif (height, width) != self._shape:
            raise ValueError(
                f"image: {width}x{height}, but the video is {self._shape[1]}x{self._shape[0]}"
            )
        self._writer.write(pixels, self._frames)
        self._frames += 1

    def close(self) -> None:
        """Finish the file. Leaving the `with` block does this, on an exception too."""
        self._closed = True
        writer, self._writer = self._writer, None
        if isinstance(writer, _Movie):
            writer.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def check_target(path: Path, fps: float) -> None:
    """Raises before any work is done, if this video cannot be written."""
    suffix = path.suffix.lower()
    if suffix not in (*_MOVIES, ".png"):
        raise ValueError(f"a video is saved as {', '.join(_MOVIES)} or .png, not as {str(path)!r}")
    # GIF counts in hundredths of a second, and players slow down frames shorter than two.
    most = 50 if suffix == ".gif" else 1000
    if not (math.isfinite(fps) and 0.01 <= fps <= most):
        raise ValueError(f"fps: want 0.01 to {most} for a {suffix}, but got {fps:g}")
    require("av", "video")


def _frame(pixels: Image) -> Any:
    layout = "rgba" if pixels.shape[2] == 4 else "rgb24"
    return require("av", "video").VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout)


class _Pictures:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._pattern = (
            path.name if _COUNTER.search(path.name) else f"{path.stem}-%05d{path.suffix}"
        )

    def write(self, pixels: Image, number: int) -> None:
        frame = _frame(pixels)
        coder = require("av", "video").CodecContext.create("png", "w")
        coder.width, coder.height, coder.pix_fmt = frame.width, frame.height, frame.format.name
        packets = [*coder.encode(frame), *coder.encode(None)]
        name = _COUNTER.sub(lambda counter: counter[0] % number, self._pattern)
        self._path.with_name(name).write_bytes(b"".join(map(bytes, packets)))


class _Movie:
    def __init__(self, path: Path, fps: Fraction, width: int, height: int) -> None:
        av = require("av", "video")
        container, codec, options = _MOVIES[path.suffix.lower()]
        self._tick = 1 / fps
        # H.264 as players know it halves the colours' resolution, so needs even sides.
        self._padding = (height % 2, width % 2) if codec == _H264[0] else (0, 0)
        # A file object, as FFmpeg would take a name with a colon in it for an address.
        self._file = path.open("wb")
        self._container = av.open(self._file, "w", format=container)
        stream = self._stream = self._container.add_stream(codec, rate=fps, options=options)
        coder = stream.codec_context
        coder.height, coder.width = height + self._padding[0], width + self._padding[1]
        self._palette = _palette_filter(av, width, height, self._tick) if codec == "gif" else None
        coder.pix_fmt = "pal8" if self._palette else "yuv420p"
        if not self._palette:
            # Untagged, players guess the colour matrix from the frame's size.
            coder.colorspace = coder.color_primaries = coder.color_trc = _BT709

    def write(self, pixels: Image, number: int) -> None:
        rgb = pixels[..., :3]
        if pixels.shape[2] == 4 and pixels[..., 3].min() < 255:  # laid over black
            rgb = ((rgb * pixels[..., 3:].astype(np.uint16) + 127) // 255).astype(np.uint8)
        if any(self._padding):
            rgb = np.pad(rgb, [(0, self._padding[0]), (0, self._padding[1]), (0, 0)], "edge")
        frame = _frame(rgb)
        frame.pts, frame.time_base = number, self._tick
        if self._palette:
            self._palette.push(frame)
            frame = self._palette.pull()
        else:
            frame = frame.reformat(format="yuv420p", dst_colorspace="ITU709")
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._file, self._container:
            self._container.mux(self._stream.encode(None))


def _palette_filter(av: Any, width: int, height: int, tick: Fraction) -> Any:
    """Gives each frame the 256 colours that suit it, so that none need be held back."""
    graph = av.filter.Graph()
    source = graph.add_buffer(width=width, height=height, format="rgb24", time_base=tick)
    fork = graph.add("split")
    choose = graph.add("palettegen", "stats_mode=single")
    use = graph.add("paletteuse", "new=1:dither=none")
    source.link_to(fork)
    fork.link_to(use, 0, 0)
    fork.link_to(choose, 1, 0)
    choose.link_to(use, 0, 1)
    use.link_to(graph.add("buffersink"))
    graph.configure()
    return graph
