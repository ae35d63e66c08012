"""The command line and the frame loop that the examples share."""

import argparse
import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import spritecast as sc

SIZE = (1280, 720)
DT = 1 / 60


@dataclass
class Example:
    scene: sc.Scene
    count: int | None
    live: bool

    def steps(self) -> Iterator[int]:
        """Step numbers: 60 a second if someone is watching, else flat out on a held clock."""
        for step in itertools.islice(itertools.count(), self.count):
            due = time.monotonic() + DT
            if not self.live:
                self.scene.clock(time=step * DT)
            yield step
            if self.live and self.scene.wait(max(due - time.monotonic(), 0)):
                return


@contextmanager
def example(description: str | None, picture_step: int) -> Iterator[Example]:
    """Open a scene as the command line says. `--picture` shows it after `picture_step` steps."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--connect", metavar="HOST:PORT", help="use a server that is running")
    parser.add_argument("--picture", metavar="FILE", help="open no window; save a .png or .jpg")
    parser.add_argument("--steps", type=int, help="stop after this many steps")
    args = parser.parse_args()

    live = not args.picture
    scene = sc.connect(args.connect) if args.connect else sc.spawn(headless=not live, size=SIZE)
    if live and scene.headless:
        parser.exit(1, "There is no display. Use --picture FILE to save a picture.\n")
    with suppress(KeyboardInterrupt, *([sc.Disconnected] if live else [])), scene:
        if not live:
            scene.clock(time=0, rate=0)
        yield Example(scene, args.steps or (None if live else picture_step), live)
        if not live:
            scene.view(hud=False)
            scene.screenshot(args.picture, supersample=2, overlay=True)
