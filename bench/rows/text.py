"""Text sprites against textured ones."""

from functools import partial

import numpy as np

import cloud
import spritecast as sc
from programs import server
from result import Result, ms
from timing import median_seconds

COUNT, LINE_PX = 10_000, 16
LETTER_PX = (8, 11)  # About the ink of one letter of that line.


def labels() -> list[Result]:
    """10,000 different labels of 16 px, against one textured sprite for each of their letters.

    Both are blended, lie at the same places in a cloud, and are moved, drawn and read back in each
    frame. A textured sprite is no larger than its letter's ink.
    """
    texts = [f"atom{i}" for i in range(COUNT)]
    lengths = np.array([len(text) for text in texts])
    along = np.concatenate([np.arange(length) - (length - 1) / 2 for length in lengths])
    clouds = [cloud.positions(COUNT, seed) * np.array([2.5, 1.4, 1], "f4") for seed in (1, 2)]
    letters = [np.repeat(xyz, lengths, axis=0) for xyz in clouds]
    for xyz in letters:
        xyz[:, 0] += along * (LETTER_PX[0] + 1) * (cloud.EYE - xyz[:, 2]) / cloud.FOCAL_PX
    colors = cloud.colors(COUNT)

    with server() as words, server() as sprites:
        words.create("a", clouds[0], text=texts, color=colors, size_px=LINE_PX)
        texels = np.full((32, 32, 4), 255, np.uint8)
        texels[..., 3] = np.where(np.indices((32, 32)).sum(axis=0) % 12 < 4, 255, 0)
        sprites.texture("letter", texels)
        tints = np.repeat(colors, lengths, axis=0)
        sprites.create("a", letters[0], texture="letter", color=tints, size_px=LETTER_PX)

        def frame(scene: sc.Scene, places: list[cloud.Positions]) -> cloud.Bytes:
            places.reverse()
            scene.update("a", position=places[0])
            return scene.screenshot()

        steps = partial(frame, words, clouds), partial(frame, sprites, letters)
        ours, textured = median_seconds(*steps)
        inks = [step()[..., :3].mean() for step in steps]
    cloud.check(inks[1] > 20 and 0.6 < inks[0] / inks[1] < 1.6, f"the pictures differ: {inks}")
    against = f"{len(along):,} textured sprites: {ms(textured)}"
    return [Result("10,000 labels", ms(ours), against, ours / textured, "≤", 2)]


ROWS = {"labels": labels}
