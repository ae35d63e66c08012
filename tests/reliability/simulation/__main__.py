"""Runs seeds of the fault simulation, and names those that fail. One seed alone shows its steps."""

import argparse
import multiprocessing.connection
import os
import sys
import tempfile
import time
from pathlib import Path

from reliability.simulation.clients import build_library
from reliability.simulation.plan import Planner
from reliability.simulation.world import World
from support.native import ROOT

SERVER = os.environ.get("SPRITECAST_SERVER", ROOT / "build/spritecast-server")


def run_seed(seed, options, library):
    plan = Planner(seed).make()
    with tempfile.TemporaryDirectory() as folder:
        world = World(seed, plan, SERVER, Path(folder))
        try:
            world.run(library)
        except BaseException as error:
            first = 0 if options.last is None else world.reached
            steps = "".join(f"\n  {step}"[:200] for step in plan.steps[first : world.reached + 1])
            print(f"seed {seed}: {plan}{steps}\n  {type(error).__name__}: {error}\n", flush=True)
            sys.exit(1)


def run_seeds(seeds, options, library):
    """Each has a process of its own, which ends its relay. Returns how many failed."""
    running, failures = [], 0
    while seeds or running:
        while seeds and len(running) < options.jobs:
            arguments = (seeds.pop(0), options, library)
            running.append(
                multiprocessing.get_context("fork").Process(target=run_seed, args=arguments)
            )
            running[-1].start()
        multiprocessing.connection.wait([process.sentinel for process in running])
        ended = [process for process in running if process.exitcode is not None]
        failures += sum(process.exitcode != 0 for process in ended)
        running = [process for process in running if process not in ended]
    return failures


def main():
    parser = argparse.ArgumentParser("scripts/simulate", description=__doc__, allow_abbrev=False)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, nargs="?", help="the last seed")
    parser.add_argument("--jobs", type=int, default=3 * os.cpu_count(), help="seeds at a time")
    options = parser.parse_args()
    seeds = list(range(options.first, (options.last or options.first) + 1))
    count, start = len(seeds), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        failures = run_seeds(seeds, options, build_library(Path(folder)))
    print(f"{failures} of {count} seeds failed, in {time.monotonic() - start:.0f} s")
    return failures > 0


if __name__ == "__main__":
    sys.exit(int(main()))
