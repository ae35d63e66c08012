"""A net in the wind. Set its sliders, and drag any knot."""

from typing import Any

import numpy as np
from _example import DT, example

COLUMNS, ROWS, SUBSTEPS = 41, 21, 8

index = np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
# In four sets, so that no knot is twice in one.
THREADS = [
    np.column_stack([grid[:, first:-1:2].ravel(), grid[:, first + 1 :: 2].ravel()])
    for grid in (index, index.T)
    for first in (0, 1)
]
START = np.column_stack([index.ravel() % COLUMNS, index.ravel() // COLUMNS]).astype(float)

xy, velocity = START.copy(), np.zeros_like(START)
held: dict[int, Any] = {}  # The knot in a person's hand, and where that is.


def drag(event: dict[str, Any]) -> None:
    global held
    hit, going = event["hit"], event["phase"] != "end"
    held = {hit["index"]: event["ray"]["origin"][:2]} if hit and going else {}


with example(__doc__, picture_step=240) as run:
    scene = run.scene
    scene.view(background="#10131a", legend="net", navigation=False)
    scene.camera(rect=(-6, -3, 58, 29))
    net = scene.create(
        "net",
        xy,
        shape="sphere",
        size=0.55,
        links={"pairs": np.vstack(THREADS), "size_px": 2},
        data={"stretch (%)": np.zeros(len(xy))},
        color_by="stretch (%)",
        colormap=["#3d8bff", "#7fe0d0", "#ffd45a", "#ff5a4a"],
        range=(0, 20),
    )
    gravity = scene.slider("gravity", 0, 100, value=50, label="Gravity")
    wind = scene.slider("wind", -40, 40, value=14, step=1, label="Wind")
    gusty = scene.toggle("gusty", value=True, label="Gusts")
    pegs = scene.choice("pegs", ["2", "3", "5", "11"], value="5", label="Pegs")
    rehang = scene.button("rehang", label="Hang it up again")
    scene.on("drag", drag)

    presses = 0
    for step in run.steps():
        if presses != rehang.value:
            presses, xy, velocity = rehang.value, START.copy(), np.zeros_like(START)
        pinned = {
            knot: START[knot] for knot in np.linspace(0, COLUMNS - 1, int(pegs.value), dtype=int)
        }
        pinned |= held
        gust = 1 + gusty.value * np.sin(xy[:, 0] / 5 + xy[:, 1] / 4 - step / 15)
        force = np.column_stack([wind.value * gust, np.full(len(xy), gravity.value)])
        stretch = np.zeros(len(xy))
        for _ in range(SUBSTEPS):
            before = xy.copy()
            xy += (velocity + (force - velocity) * DT / SUBSTEPS) * DT / SUBSTEPS
            for a, b in (threads.T for threads in THREADS):
                span = xy[b] - xy[a]
                length = np.maximum(np.linalg.norm(span, axis=1), 1)  # A thread cannot push.
                pull = span * (0.25 * (1 - 1 / length))[:, None]
                xy[a] += pull
                xy[b] -= pull
                for end in (a, b):
                    stretch[end] = np.maximum(stretch[end], 100 * (length - 1))
            xy[list(pinned)] = list(pinned.values())
            velocity = (xy - before) * SUBSTEPS / DT
        net.update(xy, data={"stretch (%)": stretch})
        scene.step()
