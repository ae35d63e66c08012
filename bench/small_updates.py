"""Streams small updates through whichever `spritecast` is imported: today's, or the baseline's.

For each line of input it takes one turn of every kind, and prints their times as a JSON list.
"""

import json
import sys
import time
from collections.abc import Callable

import numpy as np

import spritecast as sc

COUNT = 4000
KINDS = ("opacity", "size", "color", "transform", "two keys", "a row's value", "a row's color")


def _updates(scene: sc.Scene) -> list[Callable[[float], None]]:
    one = scene.create("one", (0, 0))
    rows = np.zeros((1000, 3))
    many = scene.create("many", rows, value=rows[:, 0], color=rows)
    return [
        lambda x: one.update(opacity=x),
        lambda x: one.update(size=x),
        lambda x: one.update(color=(x, 0.5, 0.5)),
        lambda x: one.update(transform={"position": (x, 0.0, 0.0)}),
        lambda x: one.update((x, 0.0, 0.0), rotation=x),
        lambda x: many[7].update(value=x),
        lambda x: many[7].update(color=(x, 0.5, 0.5)),
    ]


def main() -> None:
    values = np.linspace(0, 1, COUNT).tolist()
    with sc.spawn(headless=True, backend="cpu") as scene:
        updates = _updates(scene)
        while sys.stdin.readline().strip():
            times = []
            for update in updates:
                start = time.perf_counter()
                for value in values:
                    update(value)
                scene.sync()
                times.append(time.perf_counter() - start)
            print(json.dumps(times), flush=True)
        style, row = scene.get("one")["style"], scene.get("many")["sprites"]
        print(json.dumps(style["opacity"] == style["rotation"] == row["value"][7].item() == 1))


if __name__ == "__main__":
    main()
