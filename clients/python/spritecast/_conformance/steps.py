"""The steps that cases are made of. A step is plain data that knows how to run itself."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

from .codec import encode
from .matchers import Failure, anything, brief, error, match, within
from .server_launcher import FRAME
from .session import Session


class Step(Protocol):
    def run(self, session: Session) -> None: ...


@dataclass(frozen=True)
class FromSaved:
    """Parameters, or an expected result, made from the result that the case last saved."""

    make: Callable[[Any], Any]


def _resolve(value: Any, session: Session) -> Any:
    if not isinstance(value, FromSaved):
        return value
    session.client.settle()
    try:
        return value.make(session.saved)
    except (LookupError, TypeError):
        raise Failure(f"an earlier result is incomplete: {brief(session.saved)}") from None


@dataclass(frozen=True)
class Call:
    """A request that must succeed."""

    method: Any
    params: Any
    result: Any = anything
    msgid: int | None = None
    saving: bool = False

    def gives(self, result: Any) -> "Call":
        return replace(self, result=result)

    def saved(self) -> "Call":
        return replace(self, saving=True)

    def fails(self, code: str, *words: str) -> "Refusal":
        """The call must fail with this code, and a message that holds these words."""
        return Refusal(self, error(code, *words))

    def invalid(self, *words: str) -> "Refusal":
        return self.fails("invalid_argument", *words)

    def __str__(self) -> str:
        return f"{self.method} {brief(self.params)}"

    def run(self, session: Session) -> None:
        expected = _resolve(self.result, session)

        def on_reply(failure: Any, result: Any) -> None:
            with within(self):
                if failure is not None:
                    raise Failure(f"was refused: {brief(failure)}")
                match(expected, result)
            if self.saving:
                session.saved = result

        session.client.request(self.method, _resolve(self.params, session), on_reply, self.msgid)


@dataclass(frozen=True)
class Refusal:
    """A request that gets this error, changes nothing, and leaves its connection working."""

    call: Call
    error: dict[str, Any]
    closes: bool = False

    def and_closes(self) -> "Refusal":
        return replace(self, closes=True)

    def run(self, session: Session) -> None:
        def on_reply(failure: Any, result: Any) -> None:
            match({"error": self.error, "result": None}, {"error": failure, "result": result})

        before = session.observe()
        with within(self.call):
            session.client.request(self.call.method, self.call.params, on_reply, None)
            if self.closes:
                session.client.await_close()
                session.hang_up()
            else:
                session.client.call("list")
            session.require_unchanged(before)


@dataclass(frozen=True)
class Fatal:
    """Bytes that get one `error` event, then the close, and change nothing."""

    data: bytes
    error: dict[str, Any]

    def run(self, session: Session) -> None:
        before = session.observe()
        with within(f"after {brief(self.data)}"):
            session.client.send(self.data)
            match(["error", self.error], list(session.client.next_event()))
            session.client.await_close()
            session.hang_up()
            session.require_unchanged(before)


@dataclass(frozen=True)
class Notify:
    call: Call

    def run(self, session: Session) -> None:
        session.client.send(encode([2, self.call.method, self.call.params]))


@dataclass(frozen=True)
class Send:
    """Bytes that get no answer."""

    data: bytes

    def run(self, session: Session) -> None:
        session.client.send(self.data)


@dataclass(frozen=True)
class Eventually:
    """Repeats a call until it passes, for what another connection has left in flight."""

    call: Call

    def run(self, session: Session) -> None:
        deadline = time.monotonic() + session.endpoint.timeout
        while True:
            result = session.client.call(self.call.method, **self.call.params[0])
            try:
                with within(self.call):
                    return match(self.call.result, result)
            except Failure:
                if time.monotonic() > deadline:
                    raise


@dataclass(frozen=True)
class Event:
    """The client's next event."""

    name: str
    payload: Any

    def run(self, session: Session) -> None:
        with within(f"the event {self.name}"):
            match([self.name, self.payload], list(session.client.next_event()))


class Silence:
    """No event has come by the time that a frame is drawn."""

    def run(self, session: Session) -> None:
        session.client.call("sync", frame=True)
        session.finish()


@dataclass(frozen=True)
class Client:
    """Later steps use this connection. A case starts with number 0."""

    number: int

    def run(self, session: Session) -> None:
        session.switch(self.number)


class HangUp:
    def run(self, session: Session) -> None:
        session.hang_up()


@dataclass(frozen=True)
class Serve:
    """Later steps use a new server, started in the case's own folder."""

    flags: Sequence[str] = ()
    token: str | None = None
    untouched: bool = False  # Leaves the clock running and the camera automatic.

    def run(self, session: Session) -> None:
        session.restart(self.flags, self.token)
        if not self.untouched:
            session.prepare(FRAME)


@dataclass(frozen=True)
class Case:
    rule: str
    name: str
    steps: Sequence[Step]

    @property
    def starts_servers(self) -> bool:
        return any(isinstance(step, Serve) for step in self.steps)


Steps = Step | Iterable["Steps"]


def _flattened(steps: Steps) -> Iterator[Step]:
    if isinstance(steps, Iterable):
        for inner in steps:
            yield from _flattened(inner)
    else:
        yield steps


def case(rule: str, name: str, *steps: Steps) -> Case:
    return Case(rule, name, tuple(_flattened(steps)))


def call(method: str, /, **args: Any) -> Call:
    return Call(method, [args])
