"""Sends random programs by every route, with faults, and holds them against a plain socket."""

import argparse
import gc
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from functools import cache, partial
from multiprocessing.connection import wait
from pathlib import Path

from reliability.simulation import back_ends, past, ranks
from reliability.simulation.clients import c_can_send
from reliability.simulation.plan import Planner, plan_shared_memory
from reliability.simulation.program import generate
from reliability.simulation.reference import Reference, check_recording
from reliability.simulation.tree import link_c_library, tables
from reliability.simulation.world import World

CLIENT_ROUTES = ("plain-client", "shared-memory", "drop-python", "drop-c")
CLIENT_ROUTES += ("reconnect-python", "reconnect-c")
# Each of these has one set of servers for all seeds.
CHECKERS = {"gl": back_ends.checker, "mpi": ranks.checker}
ROUTES = ("recording", *past.CHECKS, *CLIENT_ROUTES, *CHECKERS)
LARGE_EVERY = 100
FORK = multiprocessing.get_context("fork")


class Run:
    def __init__(self, options, folder):
        self.options, self.folder = options, folder
        self.seeds = range(options.first, (options.last or options.first) + 1)
        self.routes = options.route or ROUTES
        self.library = link_c_library(folder)
        self.failures = FORK.Array("i", len(ROUTES))
        self.steps = FORK.Array("i", len(ROUTES))  # That arrived and were compared.

    def add(self, counts, route, number):
        with counts.get_lock():
            counts[ROUTES.index(route)] += number

    def attempt(self, seed, route, check, story=tuple):
        """`check` returns a number of steps. `story` gives the lines that led to a failure."""
        try:
            self.add(self.steps, route, check())
        except BaseException as error:
            self.add(self.failures, route, 1)
            cause = error if isinstance(error, AssertionError) else traceback.format_exc(-3)
            lines = [f"seed {seed}, route {route}: {cause}", *story()]
            lines.append(f"to repeat it: scripts/simulate {seed} --route {route}")
            print("\n  ".join(lines), flush=True)

    def run_client(self, seed, route, plan, reference, folder):
        world = World(seed, plan, reference, folder)

        def story():
            reached = world.reached.value
            first = 0 if len(self.seeds) == 1 else reached
            labels = [getattr(action, "label", None) for action in plan.actions[:reached]]
            last = next(filter(None, reversed(labels)), None)
            yield f"{plan}; the job's last step was {last}"
            yield from (f"{action}"[:300] for action in plan.actions[first : reached + 1])

        self.attempt(seed, route, lambda: world.run(self.library), story)

    def run_seed(self, seed):
        with tempfile.TemporaryDirectory(dir=self.folder) as seeds_folder:
            new_folder = partial(_new_folder, seeds_folder)
            program = generate(seed, large=seed % LARGE_EVERY == 0)
            needs_python = not all(c_can_send(call.args) for call in program)

            @cache
            def reference(is_for_c):
                calls = [call for call in program if not is_for_c or c_can_send(call.args)]
                return Reference(calls, new_folder())

            if "recording" in self.routes:
                self.attempt(seed, "recording", lambda: check_recording(seed, reference(False)))
            for route in filter(self.routes.__contains__, past.CHECKS):
                check = partial(past.CHECKS[route], seed, reference(False), new_folder())
                self.attempt(seed, route, check)
            for route in filter(self.routes.__contains__, CLIENT_ROUTES):
                option, _, language = route.partition("-")
                if route == "plain-client":
                    option, language = None, ("python", "c")[seed % 2]
                plain = reference(needs_python and language == "c")
                if route == "shared-memory":
                    plan = plan_shared_memory(seed, plain)
                else:
                    plan = Planner(seed, plain, language, option).make()
                # A process of its own ends its relay.
                work = partial(self.run_client, seed, route, plan, plain, new_folder())
                if _in_processes([work], 1):
                    sys.exit(1)

    def run_checker(self, route):
        with CHECKERS[route](_new_folder(self.folder)) as check:
            for seed in self.seeds:
                self.attempt(seed, route, partial(check, seed))

    def run(self):
        """Returns how many checks failed."""
        tasks = [partial(self.run_checker, route) for route in CHECKERS if route in self.routes]
        if {*self.routes} - {*CHECKERS}:
            tasks += [partial(self.run_seed, seed) for seed in self.seeds]
        tables()
        gc.freeze()  # Forked processes then copy fewer pages.
        crashes = _in_processes(tasks, self.options.jobs)
        for route, failures, steps in zip(ROUTES, self.failures, self.steps, strict=True):
            if route in self.routes:
                print(f"{route}: {failures} of {len(self.seeds)} seeds failed; {steps} steps agree")
        return crashes + sum(self.failures)


def _new_folder(parent):
    return Path(tempfile.mkdtemp(dir=parent))


def _in_processes(tasks, jobs):
    """Returns how many of them crashed."""
    running, crashes = [], 0
    while tasks or running:
        while tasks and len(running) < jobs:
            running.append(FORK.Process(target=tasks.pop(0)))
            running[-1].start()
        wait([process.sentinel for process in running])
        ended = [process for process in running if process.exitcode is not None]
        crashes += sum(process.exitcode != 0 for process in ended)
        running = [process for process in running if process not in ended]
    return crashes


def main():
    parser = argparse.ArgumentParser("scripts/simulate", description=__doc__, allow_abbrev=False)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, nargs="?", help="the last seed")
    parser.add_argument("--route", action="append", choices=ROUTES, help="only these")
    parser.add_argument("--jobs", type=int, default=4 * os.cpu_count(), help="seeds at a time")
    parser.add_argument("--print", action="store_true", help="only list the first seed's calls")
    options = parser.parse_args()
    if options.print:
        print(*generate(options.first, large=options.first % LARGE_EVERY == 0), sep="\n")
        return False
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        failures = Run(options, Path(folder)).run()
    cpu = sum(os.times()[:4])
    print(f"{failures} failures, in {time.monotonic() - start:.0f} s and {cpu:.0f} s of CPU")
    return failures > 0


if __name__ == "__main__":
    sys.exit(int(main()))
