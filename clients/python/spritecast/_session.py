"""A scene's line to its server: order across threads, late errors and reconnection."""

import threading
from collections import deque
from contextlib import suppress
from time import monotonic
from typing import Any

from ._backlog import Backlog
from ._codec import Args, Call, Parts, as_one, encode
from ._errors import Disconnected, Error, log, refusal
from ._events import Events
from ._journal import Journal
from ._link import Link, Reply, split_address

_CHECK_INTERVAL = 0.1  # How often a stream of calls asks whether any was refused.
# Small messages may share packets once this many have followed one another within this gap.
_BURST_COUNT, _BURST_GAP = 16, 1e-4
_RETRY_INTERVAL = 0.25
_ENVELOPE = 2048  # Room in a message for all but its columns and style.


class Session:
    def __init__(
        self, address: str, token: str | None, timeout: float | None, reconnect: bool, drop: bool
    ) -> None:
        split_address(address)
        if timeout is not None and not 0 < timeout < 1e9:
            raise ValueError(f"timeout must be a positive number of seconds or None, not {timeout}")
        self.address, self.events = address, Events()
        self.plain = not (reconnect or drop)
        self.max_message = 256 << 20
        self.ended = threading.Event()
        self._token, self._timeout, self._drop = token, timeout, drop
        self._journal = Journal() if reconnect else None
        self._lock = threading.RLock()
        self._link: Link | None = None
        self._backlog: Backlog | None = None
        self._failure: Error = Disconnected(f"the server at {address} is away")
        self._torn = self._unchecked = False
        self._checks: deque[Reply] = deque()
        self._next_check = self._last_write = 0.0
        self._burst = 0
        self._retried, self._retry_now = threading.Event(), threading.Event()
        try:
            self._adopt(self._dial())
        except Disconnected as error:
            if not reconnect:
                raise
            log.warning("spritecast: %s. Going on without it", error)
        threading.Thread(target=self._watch, name="spritecast-watch", daemon=True).start()

    @property
    def connected(self) -> bool:
        return self._link is not None and not self._link.failure

    @property
    def room(self) -> int:
        """How many bytes of data one message can carry."""
        return self.max_message - min(_ENVELOPE, self.max_message // 2)

    def stream(self, calls: list[Call]) -> None:
        """Send changes as one message, without waiting for the answer."""
        method, args = as_one(calls)
        parts = self._encode((2, method, (args,)))
        if self.plain and len(parts) == 1 and method != "step":
            self.stream_encoded(parts[0])
            return
        with self._lock:
            self._raise_refusals()
            self._record(calls)
            try:
                self._write(parts, calls)
                self._unchecked = True
                if monotonic() > self._next_check:
                    self._check()
            except Disconnected as error:
                self.excuse(error)

    def stream_encoded(self, message: bytes | memoryview) -> None:
        """The shortest way to send a small notification. Only for a `plain` session."""
        with self._lock:
            now = monotonic()
            if self._checks:
                self._raise_refusals()
            self._burst = self._burst + 1 if now - self._last_write < _BURST_GAP else 0
            self._write([message], [], self._burst > _BURST_COUNT)
            self._unchecked, self._last_write = True, now
            if now > self._next_check:
                self._check()

    def change(self, calls: list[Call]) -> Any:
        """Send changes as one message, and return the answer: None while the server is away."""
        method, args = as_one(calls)
        with self._lock:
            self._raise_refusals()
            try:
                link, reply = self._request(method, args)
            except Disconnected as error:
                self.excuse(error)
                self._record(calls)
                return None
        result, errors = None, [None] * len(calls)
        try:
            result = link.wait(reply)
            if method == "batch":
                errors = [error for error, _ in result["results"]]
        except Disconnected as error:
            self.excuse(error)
        accepted = [call for call, error in zip(calls, errors, strict=True) if not error]
        with self._lock:
            if self._journal and self._link is not link and accepted:
                self.stream(accepted)  # The journal was played to a new server without them.
            else:
                self._record(accepted)
        for (inner, _), failure in zip(calls, errors, strict=True):
            if failure:
                raise refusal(failure, f"{inner} in a batch: ")
        return result

    def ask(self, method: str, args: Args, in_place: bool = False) -> Any:
        """Make a request, and raise first what the server refused of earlier calls."""
        if self._journal and not self.connected:
            self._retried.clear()
            self._retry_now.set()
            self._retried.wait(1)
        with self._lock:
            if self._unchecked:
                self._check(force=True)
            link, reply = self._request(method, args, in_place)
        try:
            return link.wait(reply)
        finally:
            if reply.done.is_set():
                with self._lock:
                    self._raise_refusals()

    def close(self) -> None:
        """Wait until all calls are applied, hang up, and raise any refusal not yet raised."""
        try:
            if self.connected and (self._unchecked or self._checks):
                self.ask("sync", {})
            with self._lock:
                self._raise_refusals()
        except Disconnected as error:
            self.excuse(error)
        finally:
            self.ended.set()
            self._retry_now.set()
            if self._link:
                self._link.close()

    def disown(self) -> None:
        """In a forked child: make every call fail."""
        self._lock, self._journal, self._backlog = threading.RLock(), None, None
        if self._link:
            self._link.disown()

    def excuse(self, error: Disconnected) -> None:
        """Raise `error`, unless this session goes on without its server."""
        if not self._journal or self.ended.is_set():
            raise error

    def _record(self, calls: list[Call]) -> None:
        if self._journal:
            for method, args in calls:
                self._journal.record(method, args, self.connected)

    def _encode(self, message: tuple[Any, ...]) -> Parts:
        parts = encode(message)
        size = sum(map(len, parts))
        if size > self.max_message:
            raise Error(
                f"{message[-2]}: this call cannot be split, and its {size} bytes are over the "
                f"server's limit of {self.max_message}; raise its --max-message",
                "limit_exceeded",
            )
        return parts

    def _live_link(self) -> Link:
        if self._torn and self._link and not self._link.failure:
            # Ctrl-C may have cut a message short. The server discards it with the connection.
            if self._backlog:
                self._backlog.flush()
            self._link.drain()
            self._adopt(self._dial())
        link = self._link
        if link is None or link.failure:
            failure = (link and link.failure) or self._failure
            raise type(failure)(str(failure), failure.code)  # Re-raising would grow a traceback.
        return link

    def _write(
        self, parts: Parts, calls: list[Call], coalesce: bool = False, reply: Reply | None = None
    ) -> Link:
        link = self._live_link()
        self._torn = True
        if reply:
            link.expect(reply)
        if self._backlog:
            self._backlog.write(parts, calls, droppable=reply is None)
        else:
            link.write(parts, coalesce=coalesce)
        self._torn = False
        return link

    def _request(self, method: str, args: Args, in_place: bool = False) -> tuple[Link, Reply]:
        parts = self._encode((0, 0, method, (args,)))
        reply = Reply(in_place)
        calls = args.get("calls", [(method, args)])
        return self._write(parts, calls, reply=reply), reply

    def _check(self, force: bool = False) -> None:
        """Ask for refusals without waiting, but let no questions pile up on a slow server."""
        self._next_check = monotonic() + _CHECK_INTERVAL
        if force or not self._checks:
            self._checks.append(self._request("sync", {})[1])
            self._unchecked = False

    def _raise_refusals(self) -> None:
        errors, dropped = [], 0
        while self._checks and self._checks[0].done.is_set():
            if result := self._checks.popleft().result:
                errors += result["errors"]
                dropped += result["dropped"]
        if errors:
            others = len(errors) + dropped - 1
            more = f" (and {others} more after it)" if others else ""
            raise refusal(errors[0], f"an earlier {errors[0]['method']} was refused{more}: ")

    def _dial(self) -> Link:
        return Link(self.address, self._token, self._timeout, self.events.post)

    def _adopt(self, link: Link) -> None:
        old, self._link, self._torn = self._link, link, False
        if old:
            old.close()
        self._backlog = Backlog(link, self._timeout) if self._drop else None
        self.max_message = link.hello["limits"].get("max_message", self.max_message)
        for call in self.events.standing():
            self._request(*call)

    def _watch(self) -> None:
        """Outlast each link in turn: replace it, or else mark the session as ended."""
        while not self.ended.is_set():
            link = self._link
            if link:
                link.ended.wait()
            with self._lock:
                if link is not self._link:
                    continue
                if not self._journal or self.ended.is_set():
                    self.ended.set()
                    return
            if link:
                log.warning("spritecast: %s. Going on without it", link.failure)
            while not self.ended.is_set() and not self._restore(self._journal):
                self._retried.set()
                self._retry_now.wait(_RETRY_INTERVAL)
                self._retry_now.clear()
            self._retried.set()

    def _restore(self, journal: Journal) -> bool:
        try:
            link = self._dial()
        except Error:
            return False
        with self._lock, suppress(Disconnected):
            self._adopt(link)
            for method, args in journal.replay(self.room):
                try:
                    self._request(method, args)  # As a request, no later sync reports its failure.
                except Disconnected:
                    raise
                except Error as error:
                    log.warning("spritecast: %s", error)
        if self.ended.is_set():
            link.close()
        return True
