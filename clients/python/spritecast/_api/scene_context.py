"""What a scene and its handles share: the session, batches, and each object's cached schema."""

import threading
import weakref
from typing import Any

from .._arguments.mesh_objects import MeshReader
from .._errors import Disconnected, Error
from .._protocol.codec import Args, Call, detached
from .._server_process import ServerProcess
from .._wire.session import Session
from .batch import Batch, Batching
from .cleanup import Resources
from .schema_cache import SchemaCache

_AWAITED_IN_BATCH = ("create", "texture", "mesh")
_MAY_RESIZE = ("create", "append", "remove", "clear")


class SceneContext:
    def __init__(
        self, session: Session, process: ServerProcess | None, read_mesh: MeshReader
    ) -> None:
        self.session, self.process, self.read_mesh = session, process, read_mesh
        self.schemas = SchemaCache()
        self.forget = self.schemas.forget
        self.batching = Batching()
        self._subscribing = threading.RLock()
        self.resources = Resources(session, process)
        weakref.finalize(self, self.resources.close_dropped).atexit = False

    def send(self, call: Call, wait: bool = False) -> Any:
        """Change the scene. With `wait`, return the answer."""
        batch = self.batching.calls
        if batch is not None:
            batch.append((call[0], detached(call[1])))
            return None
        return self._deliver([call], wait)

    def count(self, name: str) -> int:
        """Ask how many sprites an object has. That works in a batch that has not yet changed it."""
        for call in self.batching.calls or ():
            if call[1].get("id") in (name, None) and call[0] in _MAY_RESIZE:
                raise RuntimeError(f"the length of {name!r} is not known until this batch is sent")
        session = self.session
        if session.avoids_round_trips and (shape := session.journal_shape(name)):
            return shape[0]
        try:
            objects = self._request("list", {"id": name})["objects"]
        except Disconnected:
            if not (shape := session.journal_shape(name)):
                raise
            return shape[0]
        for item in objects:
            if item["id"] == name:
                return int(item["count"])
        raise Error(f"there is no object {name!r}", "not_found")

    def request(self, method: str, args: Args, in_place: bool = False) -> Any:
        if self.batching.calls is not None:
            raise RuntimeError(f"{method} needs an answer, so it cannot be part of a batch")
        return self._request(method, args, in_place)

    def _request(self, method: str, args: Args, in_place: bool = False) -> Any:
        try:
            return self.session.request(method, args, in_place)
        except Error as error:
            self.on_error(error)
            raise

    def subscribe(self) -> None:
        with self._subscribing:
            self._deliver([("subscribe", {"events": self.session.events.names()})], True)

    def on_error(self, error: BaseException) -> None:
        """Learn from a call that failed, and add what the server's process can tell."""
        if not isinstance(error, Disconnected):
            self.forget()
        elif (
            self.process
            and (exit_reason := self.process.exit_reason())
            and exit_reason not in str(error)
        ):
            error.args = (f"{error}; {exit_reason}",)

    def batch(self) -> Batch:
        return Batch(self.batching, self._send_batch, self.forget)

    def _send_batch(self, calls: list[Call]) -> None:
        wait = any(method in _AWAITED_IN_BATCH for method, _ in calls)
        self._deliver(calls, wait)

    def _deliver(self, calls: list[Call], wait: bool) -> Any:
        try:
            if wait:
                return self.session.change(calls)
            self.session.stream(calls)
        except BaseException as error:
            self.on_error(error)
            raise
        return None
