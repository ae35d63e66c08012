"""A connection that writes what a journal gives, and hands the journal what the server says."""

import re
from collections.abc import Callable
from time import monotonic
from typing import Any

from .._errors import refusal
from .._protocol.codec import Args
from .._wire.connection import Connection, Route
from .._wire.futures import Reply
from .journal import Journal

_EMPTY = b"\x94\x01\x00\xc0\xc0"  # A response with no error and no result.
_EMPTIES = re.compile(b"(?:%s)*" % _EMPTY)
_NOTED_EVENTS = ("_clock", "control", "seek", "animation_end")


class JournalConnection(Connection):
    """Until `serve` is called, it is an ordinary connection. `replies` are by ticket."""

    def __init__(
        self,
        route: Route,
        on_event: Callable[[str, Args], None],
        journal: Journal,
        on_answer: Callable[[], object],
    ) -> None:
        super().__init__(route, on_event, share=False)
        self.replies: dict[int, tuple[Reply, bool]] = {}  # With whether it is to a question.
        self._journal, self._on_answer, self._is_served = journal, on_answer, False

    def serve(self) -> None:
        self._is_served = True
        self._journal.receive(self.hello)

    def _receive(self) -> None:
        unread = self._decoder.buffered()
        if not self._is_served or self.failure:
            return super()._receive()
        empties = _EMPTIES.match(unread)
        taken, ticket = self._journal.acknowledge(empties.end() // len(_EMPTY) if empties else 0)
        if taken:
            self._decoder.skip(taken * len(_EMPTY))
            self._decoder.progress = monotonic()
            self._on_answer()
            return None
        asked = self.replies.get(ticket)
        match message := self._decoder.read(lambda: bool(asked and asked[0].in_place)):
            case _ if self.failure:
                pass
            case [1, _, error, result]:
                self._on_response(error, result, is_needed=not ticket)
            case [2, name, _] if name in _NOTED_EVENTS and not self._journal.receive(message)[0]:
                pass
            case _:
                self._dispatch(message)
        return None

    def _on_response(self, error: Args | None, result: Any, is_needed: bool) -> None:
        self._decoder.progress = monotonic()
        is_fit, ticket, own = self._journal.receive((1, 0, error, result if is_needed else None))
        if not is_fit:
            raise ValueError("a response to no request")
        self._on_answer()
        if waiting := self.replies.pop(ticket, None):
            reply, is_question = waiting
            where = f"{own['method']} in a batch: " if own and not error else ""
            error = error if is_question else own
            reply.finish(refusal(error, where) if error else None, result)
