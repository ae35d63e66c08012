"""Finds given text in a picture, by matching it against another rasteriser's lettering."""

from functools import cache
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.signal import correlate

FONT = Path(matplotlib.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
EM, LINE = 2048, 2384  # In the font's units.
FINE = 8


@cache
def _letterings(text, size):
    """The text's coverage, for each quarter of a pixel at which it may start."""
    font = ImageFont.truetype(str(FONT), round(size * FINE * EM / LINE))
    unhinted = ImageFont.truetype(str(FONT), EM)  # It kerns, as the server does.
    starts = [unhinted.getlength(text[: i + 1]) - unhinted.getlength(c) for i, c in enumerate(text)]
    pens = np.array([*starts, unhinted.getlength(text)]) * size * FINE / LINE
    fine = Image.new("L", (int(pens[-1]) + 2 * FINE, size * FINE))
    for pen, letter in zip(pens, text, strict=False):
        place = (pen + FINE, round(size * 0.8) * FINE)
        ImageDraw.Draw(fine).text(place, letter, 255, font, anchor="ls")
    width = int(pens[-1]) // FINE * FINE
    return [
        np.asarray(fine.crop((x, 0, x + width, fine.height)).reduce(FINE)) / 255
        for x in range(FINE, 0, -2)
    ]


def reads(picture, text, size=14):
    """Whether the picture has this text, `size` pixels a line, on a plain ground.

    The rasterisers differ by up to 0.45 of the ink at a pixel, and a wrong digit by about 0.9.
    """
    gray = picture[..., :3].mean(axis=2)
    for lettering in _letterings(text, size):
        height, width = lettering.shape
        pattern, ones = lettering - lettering.mean(), np.ones_like(lettering)
        product, sums, squares = (
            correlate(*pair, "valid", "fft")
            for pair in ((gray, pattern), (gray, ones), (gray**2, ones))
        )
        likeness = product**2 / (squares - sums**2 / ones.size + ones.size)
        y, x = np.unravel_index(likeness.argmax(), likeness.shape)
        found = gray[y : y + height, x : x + width]
        contrast = product[y, x] / (pattern**2).sum()
        if abs(contrast) > 60 and abs((found - found.mean()) / contrast - pattern).max() < 0.62:
            return True
    return False
