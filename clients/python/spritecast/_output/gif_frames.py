"""A GIF's frames: each has a palette of its own, so that none need be held back.

A pixel that has not changed is left transparent. With each palette anew, it would flicker.
"""

from fractions import Fraction
from typing import Any

import numpy as np

from .._protocol.codec import Image

_CLEAR = 255  # the index that FFmpeg's palettegen leaves free
_CONTROL_BLOCK = b"\x21\xf9\x04"  # Its flags, the delay and the transparent index follow.
_KEEP_FRAME, _HAS_CLEAR = 1 << 2, 1
_TO_TABLE = (
    15  # bytes from those flags to the frame's palette, of which the last says if it has one
)
_HAS_TABLE = 0x80


class GifFrames:
    def __init__(self, av: Any, width: int, height: int) -> None:
        self._frames, self._count = av.VideoFrame, 0
        self._last: Image | None = None
        self._clear = b""  # the colour that stands for transparent in the latest frame, if any does
        graph = self._graph = av.filter.Graph()
        source = graph.add_buffer(width=width, height=height, format="rgb24", time_base=Fraction(1))
        fork = graph.add("split")
        choose = graph.add("palettegen", "stats_mode=single")
        use = graph.add("paletteuse", "new=1:dither=none")
        source.link_to(fork)
        fork.link_to(use, 0, 0)
        fork.link_to(choose, 1, 0)
        choose.link_to(use, 0, 1)
        use.link_to(graph.add("buffersink"))
        graph.configure()

    def frame(self, rgb: Image) -> Any:
        """The next frame, for the encoder. Its packet needs `lay_over_last`."""
        still = np.zeros(rgb.shape[:2], bool) if self._last is None else (rgb == self._last).all(2)
        self._last, changed = rgb.copy(), rgb.copy()
        changed[still] = 0  # so that the palette is spent on the others
        frame = self._frames.from_ndarray(changed, "rgb24")
        frame.pts, self._count = self._count, self._count + 1
        self._graph.push(frame)
        indices, palette = (np.array(part) for part in self._graph.pull().to_ndarray())
        indices[still] = _CLEAR
        palette[:, 0] = 255  # With a clear colour, the encoder would have each frame wiped.
        taken = set(palette[:_CLEAR, 3].tolist())
        palette[_CLEAR, 3] = next(blue for blue in range(256) if blue not in taken)
        self._clear = palette[_CLEAR, 1:].tobytes() if still.any() else b""
        return self._frames.from_ndarray((indices, palette), "pal8")

    def lay_over_last(self, packet: Any) -> None:
        """The encoder itself leaves pixels transparent only between frames of one palette."""
        if not self._clear:
            return
        data = bytearray(packet)
        control = data.index(_CONTROL_BLOCK) + len(_CONTROL_BLOCK)
        flags, clear = data[control + _TO_TABLE - 1], _CLEAR
        if flags & _HAS_TABLE:  # The encoder may have dropped unused colours from it.
            table = bytes(data[control + _TO_TABLE :][: 3 * (2 << (flags & 7))])
            colors = [table[at : at + 3] for at in range(0, len(table), 3)]
            clear = colors.index(self._clear)
        data[control], data[control + 3] = _KEEP_FRAME | _HAS_CLEAR, clear
        packet.update(bytes(data))
