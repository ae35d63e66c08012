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
    picture: str | None

    def steps(self) -> Iterator[int]:
        """Step numbers: 60 a second if someone is watching, else flat out on a held clock."""
        for step in itertools.islice(itertools.count(), self.count):
            due = time.monotonic() + DT
            if not self.live:
                self.scene.clock(time=step * DT)
            yield step
            if self.live and self.scene.wait(max(due - time.monotonic(), 0)):
                return
            while self.live and not self.scene.clock()["rate"]:  # A person has paused.
                if self.scene.wait(DT):
                    return


@contextmanager
def example(description: str | None, picture_step: int, lettering: float = 1) -> Iterator[Example]:
    """Open a scene as the command line says. `--picture` shows it after `picture_step` steps.

    `lettering` enlarges the picture's text, and all else that is measured in pixels.
    """
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--connect", metavar="HOST:PORT", help="use a server that is running")
    parser.add_argument("--picture", metavar="FILE", help="open no window; save a .png or .jpg")
    parser.add_argument("--steps", type=int, help="stop after this many steps")
    parser.add_argument("--scale", type=float, default=1, help="enlarge the saved picture")
    parser.add_argument("--web", action="store_true", help="open no window; print a page's link")
    args = parser.parse_args()

    live = not args.picture
    windowed = live and not args.web
    scene = sc.connect(args.connect) if args.connect else sc.spawn(headless=not windowed, size=SIZE)
    if windowed and scene.headless:
        parser.exit(1, "There is no display. Use --web for a page, or --picture FILE.\n")
    with suppress(KeyboardInterrupt, *([sc.Disconnected] if live else [])), scene:
        if args.web:
            print(scene.web(), flush=True)
        if not live:
            scene.clock(time=0, rate=0)
        yield Example(scene, args.steps or (None if live else picture_step), live, args.picture)
        if not live:
            size = round(SIZE[0] * args.scale), round(SIZE[1] * args.scale)
            scene.screenshot(
                args.picture,
                size=size,
                scale=args.scale * lettering,
                supersample=3,
                overlay="figure",
            )
