"""What one run of one case holds: its connections, and any server of its own."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from .codec import encode
from .connection import Connection, Delivery, Endpoint
from .matchers import Failure, brief, match, where, within
from .server_launcher import Launcher

_VIEW_KEYS = (
    "background",
    "title",
    "hud",
    "axes",
    "grid",
    "box",
    "cell",
    "legend",
    "plot",
    "ticks",
    "tripod",
    "scale_bar",
    "occlusion",
    "outline",
    "shadows",
    "light",
    "clip",
    "navigation",
)
_HAVE_IDS = where("maps with ids", lambda objects: all(entry["id"] for entry in objects))


def greet(connection: Connection, token: str | None) -> Any:
    return connection.call("hello", **({"token": token} if token else {}))


def reset(connection: Connection, frame: Sequence[int]) -> None:
    """Empties the scene, holds the clock at 0, and makes a world unit a pixel."""
    connection.call("clear")
    connection.call("clock", time=0, rate=0)
    connection.call("view", **dict.fromkeys(_VIEW_KEYS))
    connection.call("camera", rect=[0, 0, *frame], flip_y=True, follow=None)


class Session:
    """A case talks through `client`. A second connection, the witness, watches the scene."""

    def __init__(
        self, stack: ExitStack, endpoint: Endpoint, launcher: Launcher | None, delivery: Delivery
    ) -> None:
        self.endpoint = endpoint
        self.saved: Any = None
        self._stack = stack
        self._launcher = launcher
        self._delivery = delivery
        self._folder: str | None = None
        self._open = stack.enter_context(ExitStack())
        self._clients: dict[int, Connection] = {}
        self._current = 0
        self._client_token = endpoint.token
        self._witness = self._connect(Delivery.WHOLE, endpoint.token)

    @property
    def client(self) -> Connection:
        if self._current not in self._clients:
            self._clients[self._current] = self._connect(self._delivery, self._client_token)
        return self._clients[self._current]

    def switch(self, number: int) -> None:
        if self._current in self._clients:
            self.client.settle()
        self._current = number

    def hang_up(self) -> None:
        """Closes the client's connection. The next step opens another."""
        self.client.settle()
        self._clients.pop(self._current).close()

    def restart(self, flags: Sequence[str], token: str | None) -> None:
        """Moves to a new server. Its clients say `hello` only where the case does."""
        assert self._launcher is not None
        self.finish()
        self._open.close()
        self._folder = self._folder or self._stack.enter_context(tempfile.TemporaryDirectory())
        self._open = self._stack.enter_context(ExitStack())
        self.endpoint = self._open.enter_context(self._launcher.serve(flags, token, self._folder))
        self._clients, self._current, self._client_token = {}, 0, None
        self._witness = self._connect(Delivery.WHOLE, token)

    def prepare(self, frame: Sequence[int]) -> None:
        reset(self._witness, frame)

    def observe(self) -> dict[str, bytes]:
        """All that a second client can see of the scene, encoded so that NaN equals itself."""
        if self._current in self._clients:
            self.client.settle()
        with within("a second client"):
            listed = self._witness.call("list")
            match({"objects": _HAVE_IDS}, listed)
            seen = {"the list of objects": listed}
            for entry in listed["objects"]:
                seen[f"object {entry['id']!r}"] = self._witness.call("get", id=entry["id"])
            seen["the camera"] = self._witness.call("camera")
            seen["the clock"] = self._witness.attempt("clock")
            seen["the picture"] = self._witness.call("screenshot", format="rgba", size=[96, 64])
            seen["the picture"] = {**seen["the picture"], "frame": None}
        return {name: encode(value) for name, value in seen.items()}

    def require_unchanged(self, before: dict[str, bytes]) -> None:
        for name, value in self.observe().items():
            if before.get(name) != value:
                raise Failure(f"refused input changed {name}")

    def finish(self) -> None:
        """Checks the replies that are due, and that no event is left over."""
        for connection in (*self._clients.values(), self._witness):
            connection.settle()
            if connection.events:
                raise Failure(f"the server sent an event unasked: {brief(connection.events[0])}")

    def _connect(self, delivery: Delivery, token: str | None) -> Connection:
        connection = Connection(self.endpoint, delivery)
        self._open.callback(connection.close)
        if token:
            greet(connection, token)
        return connection
