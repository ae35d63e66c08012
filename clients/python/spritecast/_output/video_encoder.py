"""Writes a video's frames through PyAV, so that those written so far play at any moment."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from fractions import Fraction
from itertools import count, takewhile
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from .._errors import log
from .._extras import require
from .._protocol.codec import Image
from .atomic_write import (
    Backups,
    errors_name,
    flush_to_disk,
    replaceable,
    replacing,
    save,
    temporary_beside,
)
from .gif_frames import GifFrames


class _Format(NamedTuple):
    container: str
    codec: str
    coding: dict[str, str]  # With these the encoder holds no frame back,
    growing: dict[str, str]  # and with these the container holds only the latest.
    finished: dict[str, str] | None  # For the copy that has an index, if it needs one.


_H264 = "libx264", {"crf": "18", "preset": "fast", "tune": "zerolatency"}
_VP9 = "libvpx-vp9", {"crf": "24", "b": "0", "cpu-used": "4", "row-mt": "1", "lag-in-frames": "0"}
_FRAGMENTS = (
    {"movflags": "empty_moov+default_base_moof+frag_every_frame+skip_trailer"},
    {"movflags": "faststart"},
)
_CLUSTERS: tuple[dict[str, str], dict[str, str]] = {"cluster_size_limit": "0"}, {}
MOVIES = {
    ".mp4": _Format("mp4", *_H264, *_FRAGMENTS),
    ".mov": _Format("mov", *_H264, *_FRAGMENTS),
    ".mkv": _Format("matroska", *_H264, *_CLUSTERS),
    ".webm": _Format("webm", *_VP9, *_CLUSTERS),
    ".gif": _Format("gif", "gif", {"gifflags": "0"}, {}, None),
}
# The filter that gives stored packets the form in which the encoder made them.
_AS_ENCODED = {_H264[0]: "h264_mp4toannexb", _VP9[0]: "null"}
_BT709 = 1
_COUNTER = re.compile(r"%(0\d)?d")


def _frame(pixels: Image) -> Any:
    layout = "rgba" if pixels.shape[2] == 4 else "rgb24"
    return require("av", "video").VideoFrame.from_ndarray(np.ascontiguousarray(pixels), layout)


class PngSequence:
    """Numbered PNG files. An older sequence is the unbroken run of those names from 0."""

    def __init__(self, path: Path) -> None:
        self._folder = path.absolute().parent
        self._pattern = (
            path.name if _COUNTER.search(path.name) else f"{path.stem}-%05d{path.suffix}"
        )
        found = takewhile(os.path.lexists, map(self._path, count()))
        self.older = Backups([old for old in found if not old.is_symlink() and replaceable(old)])
        self.saved = 0

    def _path(self, number: int) -> Path:
        return self._folder / _COUNTER.sub(lambda counter: counter[0] % number, self._pattern)

    def write(self, pixels: Image, number: int) -> None:
        frame = _frame(pixels)
        coder = require("av", "video").CodecContext.create("png", "w")
        coder.width, coder.height, coder.pix_fmt = frame.width, frame.height, frame.format.name
        data = b"".join(map(bytes, [*coder.encode(frame), *coder.encode(None)]))
        path = self._path(number)
        like = self.older.names.get(path) if number else None
        try:
            save(path, data, older=None if number else self.older, like=like)
        except KeyboardInterrupt:  # It may have come just after the rename.
            self.saved += path.is_file() and path.read_bytes() == data
            raise
        self.saved += 1

    def close(self, whole: bool) -> None:
        if whole:
            self.older.remove()
        if self.saved and (leftovers := self._leftover_frames()):
            message = "spritecast: %s%s is named like the video's frames, but is no part of it"
            more = f", with {len(leftovers) - 1} more," * (len(leftovers) > 1)
            log.warning(message, self._path(min(leftovers)), more)

    def _leftover_frames(self) -> list[int]:
        """The numbers of files past the last frame. After a gap, they may be anyone's."""
        form = re.compile(r"([0-9]+)".join(map(re.escape, _COUNTER.split(self._pattern)[::2])))
        found = filter(None, map(form.fullmatch, os.listdir(self._folder)))
        numbers = {int(match[1]) for match in found}
        return [k for k in numbers if k >= self.saved and os.path.lexists(self._path(k))]


class Movie:
    """A file that grows by whole frames in the form of a stream, and gets its index at the end."""

    def __init__(self, path: Path, fps: Fraction, width: int, height: int) -> None:
        av = require("av", "video")
        self._path, self._format, self._fps = path, MOVIES[path.suffix.lower()], fps
        # H.264 as players know it halves the colours' resolution, so needs even sides.
        self._padding = (height % 2, width % 2) if self._format.codec == _H264[0] else (0, 0)
        self._size = width + self._padding[1], height + self._padding[0]
        self._file: BinaryIO | None = None
        with errors_name(path):
            self._target = replaceable(path)
            if self._target:
                with temporary_beside(self._target):  # A wrong folder is told of at once.
                    pass
            else:
                self._file = path.open("wb", buffering=0)
        self.older = Backups([self._target] if self._target and self._target.exists() else [])
        self.saved = self._muxed = self._length = 0
        self._failed = False
        self._pending = bytearray()
        self._container = av.open(
            SimpleNamespace(write=self._pending.extend),
            "w",
            format=self._format.container,
            container_options={"flush_packets": "1", **self._format.growing},
        )
        self._stream = self._add_stream(self._container)
        self._gif = GifFrames(av, width, height) if self._format.codec == "gif" else None

    def _add_stream(self, container: Any) -> Any:
        stream = container.add_stream(
            self._format.codec, rate=self._fps, options=dict(self._format.coding)
        )
        coder = stream.codec_context
        coder.width, coder.height = self._size
        if self._format.codec == "gif":
            coder.pix_fmt = "pal8"
        else:
            coder.pix_fmt = "yuv420p"
            # Untagged, players guess the colour matrix from the frame's size.
            coder.colorspace = coder.color_primaries = coder.color_trc = _BT709
        return stream

    def write(self, pixels: Image, number: int) -> None:
        rgb = pixels[..., :3]
        if pixels.shape[2] == 4 and pixels[..., 3].min() < 255:  # laid over black
            rgb = ((rgb * pixels[..., 3:].astype(np.uint16) + 127) // 255).astype(np.uint8)
        if any(self._padding):
            rgb = np.pad(rgb, [(0, self._padding[0]), (0, self._padding[1]), (0, 0)], "edge")
        if self._gif:
            frame = self._gif.frame(rgb)
        elif rgb.shape[1] % 2:  # In one step, PyAV 13 gives the last column a wrong colour.
            frame = _frame(rgb).reformat(format="yuv444p", dst_colorspace="ITU709")
            frame = frame.reformat(format="yuv420p")
        else:
            frame = _frame(rgb).reformat(format="yuv420p", dst_colorspace="ITU709")
        frame.pts, frame.time_base = number, 1 / self._fps
        self._encode(frame)

    def _encode(self, frame: Any) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = 1
            if self._gif:
                self._gif.lay_over_last(packet)
            self._muxed += 1
            self._container.mux(packet)
            self._append(self._muxed - 1)

    def _append(self, frames: int) -> None:
        """Writes what is pending, with which the file holds this many frames; or none of it."""
        if not frames or self._failed:
            return
        self._failed = True
        with errors_name(self._path):
            if self._file is None:
                assert self._target
                save(self._target, self._pending, older=self.older)
                self._length, self.saved = len(self._pending), frames
                self._file = self._target.open("ab", buffering=0)
                self._pending.clear()
            length = self._length + len(self._pending)
            try:
                while self._pending:
                    del self._pending[: self._file.write(self._pending)]
            except BaseException:
                with suppress(OSError):  # A pipe cannot take it back.
                    self._file.truncate(self._length)
                raise
            self._length, self.saved, self._failed = length, frames, False

    def close(self, whole: bool) -> None:
        try:
            with self._container:
                self._encode(None)
            self._append(self._muxed)
            if whole and self._target and self.older.kept():
                with errors_name(self._path):
                    flush_to_disk(self._target)
                self.older.remove()
        finally:
            if self._file:
                with errors_name(self._path), self._file:
                    written = os.fstat(self._file.fileno())
                if self._target and self._format.finished is not None:
                    self._add_index(self._target, written)

    def _add_index(self, target: Path, written: os.stat_result) -> None:
        """Copies the frames to an ordinary file, whose length players show and can seek in."""
        av, (kind, *_, options) = require("av", "video"), self._format
        try:
            if not os.path.samestat(written, target.stat()):
                return  # Another program has taken the name.
            with (
                replacing(target) as temporary,
                av.open(str(target)) as source,
                av.open(str(temporary), "w", format=kind, container_options=options) as copy,
            ):
                stream = self._add_stream(copy)
                unpack = require("av.bitstream", "video").BitStreamFilterContext(
                    _AS_ENCODED[self._format.codec], source.streams[0]
                )
                packets = (out for raw in source.demux() if raw.size for out in unpack.filter(raw))
                for number, packet in enumerate(packets):
                    packet.stream, packet.time_base = stream, 1 / self._fps
                    packet.pts, packet.dts, packet.duration = number, number, 1
                    copy.mux(packet)
        except (OSError, av.FFmpegError) as error:
            message = "spritecast: %s plays, but got no index for seeking: %s"
            log.warning(message, self._path, error.strerror)
