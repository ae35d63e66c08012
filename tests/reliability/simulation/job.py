"""The program that uses a client. It has its own process, and asks the world for the faults."""

import logging
import signal
import sys
import time
import traceback
import warnings
from contextlib import contextmanager, suppress

import numpy as np

from reliability.simulation.clients import CClient, Lost, PythonClient, Refused
from reliability.simulation.plan import TIMEOUT, Call


@contextmanager
def interrupted_at(moment):
    """Ctrl-C at a place that a seed can repeat: as a function starts, or a built-in returns."""

    def count(frame, event, arg):
        nonlocal moment
        moment -= event in ("call", "c_return")
        if moment == 0 and frame.f_code.co_filename != __file__:
            raise KeyboardInterrupt

    try:
        sys.setprofile(count)
        yield
    finally:
        sys.setprofile(None)


class Job:
    def __init__(self, plan, world, address, library):
        self.plan, self.world = plan, world
        is_c = plan.language == "c"
        if is_c:  # As under a profiler, signals keep interrupting every system call.
            signal.signal(signal.SIGALRM, lambda *_: None)
            signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        self.client = CClient(address, plan, library) if is_c else PythonClient(address, plan)

    def ask(self, *request):
        self.world.send(request)
        return self.world.recv()

    def run(self):
        for number, step in enumerate(self.plan.steps):
            self.world.send(("reach", number))
            if not isinstance(step, Call):
                getattr(self, step[0])(*step[1:]) if hasattr(self, step[0]) else self.ask(*step)
            elif step.interrupt:
                self.interrupt(step)
            else:
                self.call(step.method, **step.args)
        self.world.send(("reach", len(self.plan.steps)))
        if self.plan.ending == "exit":
            self.client.exit()
        self.call("close")

    def call(self, method, **args):
        start = time.monotonic()
        try:
            self.client.call(method, **args)
        except Lost:
            if self.plan.ending != "loss":
                raise
        except Refused as refusal:
            # A full disk is news for whoever asks, and must not stop a stream of changes.
            if not (method in ("sync", "close") and "recording" in str(refusal) and self.plan.disk):
                raise
        seconds = time.monotonic() - start
        if self.plan.drop and method not in ("sync", "close"):
            assert seconds < 0.9 * TIMEOUT, f"with drop, {method} blocked for {seconds:.1f} s"
        assert seconds < 2.5 * TIMEOUT, f"{method} took {seconds:.1f} s, over the time-out"

    def sync(self):
        """Ends every fault, and waits until the server has all the calls."""
        self.ask("heal")
        deadline = time.monotonic() + 3 * TIMEOUT
        while True:
            with suppress(Lost):
                self.call("sync")
                # While the server is away a sync may pass in silence, but a question may not.
                self.call("stats")
                return self.call("sync")
            assert self.plan.reconnect, "the connection is lost"
            assert time.monotonic() < deadline, "it does not reconnect"
            time.sleep(0.01)

    def idle(self, seconds):
        time.sleep(seconds)

    def settle(self, scene):
        self.sync()
        assert not (difference := self.ask("differ", scene)), difference

    def interrupt(self, call):
        """The call is then made whole or not at all, and the client still works."""
        with suppress(KeyboardInterrupt), interrupted_at(call.interrupt):
            self.client.call(call.method, **call.args)
        self.sync()
        if self.ask("differ", call.after):
            self.settle(call.after - 1)
            self.call(call.method, **call.args)

    def overfill(self, id):
        """Too much for the server's memory. Python splits it, and C may not exceed a message."""
        before = self.ask("count_rows")
        try:
            self.client.call("create", id=id, sprites={"position": np.zeros((1_200_000, 3), "f4")})
            self.client.call("sync")
        except Refused:
            with suppress(Refused):
                self.client.call("sync")
        assert self.ask("count_rows") == before, "a part of a refused upload stays"


def work(plan, world, address, library):
    logging.disable()
    warnings.simplefilter("ignore")
    sys.unraisablehook = lambda _: None  # An interrupt may land in a finalizer.
    try:
        Job(plan, world, address, library).run()
    except Exception as error:
        place = "".join(traceback.format_tb(error.__traceback__, -3))
        world.send(("fail", f"{error!r}\n{place}"))
