"""The README's example with an installed wheel's server, against another build's, in turns.

Usage: python wheel_speed.py NATIVE_SERVER. `scripts/wheels-check speed` runs it.
"""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import spritecast as sc
from timing import median_seconds

MOST = 1.10
README = (Path(__file__).resolve().parents[1] / "README.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```python\n(.*?)```", README, re.DOTALL)[0]


def example(server: str) -> None:
    os.environ["SPRITECAST_SERVER"] = server
    exec(EXAMPLE, {})


def frames(server: str) -> Callable[[], object]:
    """The example draws only once, so this draws its cloud after every update."""
    os.environ["SPRITECAST_SERVER"] = server
    xyz = np.random.default_rng(0).standard_normal((1_000_000, 3), dtype="f4")
    scene = sc.spawn(headless=True)
    stars = scene.create("stars", xyz, value=np.linalg.norm(xyz, axis=1), size_px=2)

    def frame() -> object:
        stars.update(position=xyz)
        return scene.screenshot()

    return frame


def within_target(name: str, wheel: Callable[[], object], native: Callable[[], object]) -> bool:
    ours, theirs = median_seconds(wheel, native, seconds=20)
    print(f"{name}: {ours * 1000:.1f} ms against {theirs * 1000:.1f} ms, {ours / theirs:.2f}")
    return ours / theirs <= MOST


def main() -> int:
    servers = [str(Path(sc.__file__).parent / "_bin/spritecast-server"), sys.argv[1]]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        met = [
            within_target("the example", *(partial(example, server) for server in servers)),
            within_target("a frame of it", *map(frames, servers)),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
