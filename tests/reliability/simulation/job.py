"""The program that uses a client. It has its own process, and asks the world for the faults."""

import logging
import signal
import sys
import time
import traceback
import warnings
from contextlib import contextmanager, suppress

from reliability.simulation.clients import CClient, Lost, PythonClient, Refused
from reliability.simulation.plan import TIMEOUT
from reliability.simulation.program import Call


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
    def __init__(self, plan, world, reached, address, library):
        self.plan, self.world, self.reached = plan, world, reached
        is_c = plan.language == "c"
        if is_c:  # As under a profiler, signals keep interrupting every system call.
            signal.signal(signal.SIGALRM, lambda *_: None)
            signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        self.client = CClient(address, plan, library) if is_c else PythonClient(address, plan)

    def ask(self, *request):
        self.world.send(request)
        return self.world.recv()

    def run(self):
        for number, action in enumerate(self.plan.actions):
            self.reached.value = number
            if isinstance(action, Call):
                self.call(*action)
            elif hasattr(self, action[0]):
                getattr(self, action[0])(*action[1:])
            else:
                self.ask(*action)
        self.reached.value = len(self.plan.actions)
        if self.plan.ending == "exit":
            self.client.exit()
        self.call("close")

    def call(self, method, args=None):
        start = time.monotonic()
        try:
            self.client.call(method, args or {})
        except Lost:
            if self.plan.ending != "loss":
                raise
        except Refused as refusal:
            # These are news for whoever asks, and must not stop a stream of changes.
            is_news = "is stale" in str(refusal) or ("recording" in str(refusal) and self.plan.disk)
            if not (is_news and method in ("sync", "close")):
                raise
        seconds = time.monotonic() - start
        if self.plan.drop and method not in ("sync", "stats", "close"):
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

    def settle(self, made):
        """The server has the scene that the program's first `made` calls leave."""
        self.sync()
        assert not (difference := self.ask("differ", made)), difference

    def recover(self, made, *extra_ids):
        """The client mends the server's scene by itself, in its own time."""
        deadline = time.monotonic() + 2 * TIMEOUT
        self.sync()
        while difference := self.ask("differ", made, *extra_ids):
            assert time.monotonic() < deadline, f"it does not recover: {difference}"
            time.sleep(0.05)
            self.sync()

    def meet_player(self):
        """The client has time to find the player. It may count that as no server."""
        with suppress(Lost):
            self.call("sync")

    def interrupt(self, call, moment, made):
        """The call is then made whole or not at all, and the client still works."""
        with suppress(KeyboardInterrupt), interrupted_at(moment):
            self.client.call(*call)
        self.sync()
        if self.ask("differ", made):
            self.settle(made - 1)
            self.call(*call)

    def overfill(self, create):
        """Too much for the server's memory. Python splits it, and C may not exceed a message."""
        before = self.ask("count_rows")
        try:
            self.client.call(*create)
            self.client.call("sync", {})
        except Refused:
            with suppress(Refused):
                self.client.call("sync", {})
        assert self.ask("count_rows") == before, "a part of a refused upload stays"
        self.call("remove", {"id": create.args["id"]})


def work(plan, world, *others):
    logging.disable()
    warnings.simplefilter("ignore")
    sys.unraisablehook = lambda _: None  # An interrupt may land in a finalizer.
    try:
        Job(plan, world, *others).run()
    except (AssertionError, Lost, Refused) as error:
        world.send(("fail", str(error) if isinstance(error, AssertionError) else repr(error)))
    except Exception:
        world.send(("fail", traceback.format_exc(-3)))
