"""Runs cases against one server."""

import socket
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass

from .connection import Connection, Delivery, Endpoint
from .matchers import Failure, between, match, within
from .server_launcher import Launcher
from .session import Session, greet, reset
from .steps import Case

_LEAST_SIDE = 64  # Cases draw in this corner of the frame.
# Whether this system has what a rule is about.
_POSSIBLE = {"1.9": hasattr(socket, "AF_UNIX"), "1.10": sys.platform == "linux"}


@dataclass(frozen=True)
class Outcome:
    case: Case
    seconds: float = 0
    failure: str | None = None
    skipped: str | None = None


class Runner:
    """Raises `Failure` if the server cannot be tested, or should not be."""

    def __init__(self, endpoint: Endpoint, launcher: Launcher | None, *, force: bool) -> None:
        self._endpoint = endpoint
        self._launcher = launcher
        with closing(Connection(endpoint, Delivery.WHOLE)) as connection:
            self.hello = greet(connection, endpoint.token)
            with within("the suite needs a larger frame"):
                match({"size": [between(_LEAST_SIDE)] * 2}, self.hello)
            stats = connection.call("stats")
            match({"objects": between(0)}, stats)
        if not force and (stats["objects"] or stats.get("textures") or stats.get("meshes")):
            raise Failure(
                "the server holds a scene, which the suite would clear; add --force to go on"
            )

    def run(self, cases: Iterable[Case]) -> Iterator[Outcome]:
        for case in cases:
            if case.starts_servers and self._launcher is None:
                yield Outcome(case, skipped="starts its own server, so it needs --server")
                continue
            if not _POSSIBLE.get(case.rule, True):
                yield Outcome(case, skipped="this system has no such transport")
                continue
            start = time.perf_counter()
            failure = self._first_failure(case)
            yield Outcome(case, time.perf_counter() - start, failure)

    def clean_up(self) -> None:
        """Leaves an empty scene and a running clock, if the server still answers."""
        with suppress(Failure), closing(Connection(self._endpoint, Delivery.WHOLE)) as connection:
            greet(connection, self._endpoint.token)
            reset(connection, self.hello["size"])
            connection.call("clock", rate=1)

    def _first_failure(self, case: Case) -> str | None:
        for delivery in Delivery:
            try:
                with ExitStack() as stack:
                    session = Session(stack, self._endpoint, self._launcher, delivery)
                    session.prepare(self.hello["size"])
                    for step in case.steps:
                        step.run(session)
                    session.finish()
            except Failure as failure:
                return f"sent {delivery.value}: {failure}"
        return None
