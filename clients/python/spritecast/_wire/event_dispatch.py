"""Runs event callbacks on a thread of their own, so that they may call the scene."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np

from .._errors import log, suggestion
from .._protocol.codec import Args, Call, with_arrays
from .._protocol.key_table import EVENTS

Callback = Callable[[Args], object]

_MAX_WAITING = 1_000_000


def as_hit(hit: Args | None) -> Args | None:
    """A result of `pick`, with its position as an array."""
    return hit and {**hit, "position": np.array(hit["position"], float)}


def as_hits(hits: list[Args]) -> list[Args]:
    """The hits of a `query`, with their indices as arrays."""
    return [{**hit, "indices": np.asarray(with_arrays(hit["indices"]), np.int64)} for hit in hits]


@dataclass
class ControlState:
    """What this client knows of one control. `keys` are those that make it again."""

    keys: Args
    value: Any = None
    on_change: Callable[[Any], object] | None = None


class EventDispatcher:
    """Callers only ever replace a whole entry, so an interrupt can leave no lock held."""

    def __init__(self) -> None:
        self.controls: dict[str, ControlState] = {}
        self.timeline: Args = {}
        self._callbacks: dict[str, tuple[Callback, ...]] = dict.fromkeys(EVENTS, ())
        self._waiting: OrderedDict[Hashable, tuple[str, Args]] = OrderedDict()
        self._numbers = count()
        self._lock = threading.Lock()
        self._running = False
        self._lost = 0  # Since the callbacks last caught up.

    def names(self) -> list[str]:
        wanted = {"control"} if self.controls else set()
        return [name for name in EVENTS if self._callbacks[name] or name in wanted]

    def restore_calls(self) -> list[Call]:
        """The calls that give a new connection the subscriptions, controls and timeline."""
        calls: list[Call] = [("subscribe", {"events": names})] if (names := self.names()) else []
        for name, control_state in self.controls.copy().items():
            calls.append(
                ("control", {"id": name, **control_state.keys, "value": control_state.value})
            )
        return [*calls, ("timeline", self.timeline)] if self.timeline else calls

    def add(self, name: str, callback: Callback) -> None:
        _check(name)
        if not callable(callback):
            raise TypeError(f"a callback must be callable, not {type(callback).__name__}")
        self._callbacks[name] += (callback,)

    def remove(self, name: str, callback: Callback | None) -> None:
        _check(name)
        known = self._callbacks[name]
        self._callbacks[name] = tuple(other for other in known if callback not in (None, other))

    def post(self, name: str, event: Args) -> None:
        """On the thread that reads the server, which no callback can hold up."""
        control_state = self.controls.get(event["id"]) if name == "control" else None
        if control_state:
            control_state.value = event["value"]
        elif name == "seek" and self.timeline:
            self.timeline = self.timeline | event
        with self._lock:
            key = self._place(name, event, control_state)
            self._waiting.pop(key, None)
            self._waiting[key] = name, event
            if is_full := len(self._waiting) > _MAX_WAITING:
                self._waiting.pop(next((k for k in self._waiting if type(k) is int), key))
                self._lost += 1
            is_news = is_full and self._lost == 1
            if not self._running:
                self._running = True
                threading.Thread(target=self._run, name="spritecast-events", daemon=True).start()
        if is_news:
            log.warning(
                "spritecast: %d events wait for their callbacks, so the oldest are being lost",
                _MAX_WAITING,
            )

    def _place(self, name: str, event: Args, control_state: ControlState | None) -> Hashable:
        """The waiting event that this one replaces, or else a new number. Only those are shed."""
        is_press = control_state is not None and control_state.keys.get("type") == "button"
        if name in ("control", "seek", "panel") and not is_press:
            return name, event.get("id")
        if self._waiting and _is_motion(name, event):
            key, last = next(reversed(self._waiting.items()))
            if last[0] == name and _is_motion(*last):
                return key
        return next(self._numbers)

    def _run(self) -> None:
        while True:
            with self._lock:
                if not self._waiting:
                    self._running, lost, self._lost = False, self._lost, 0
                    break
                name, event = self._waiting.popitem(last=False)[1]
            control_state = self.controls.get(event["id"]) if name == "control" else None
            if control_state and control_state.on_change:
                _call(name, control_state.on_change, event["value"])
            _convert(event)
            for callback in self._callbacks.get(name, ()):
                _call(name, callback, event)
        if lost:
            log.warning("spritecast: the callbacks have caught up; %d events were lost", lost)


def _is_motion(name: str, event: Args) -> bool:
    return name in ("hover", "camera") or event.get("phase") == "move"


def _convert(event: Args) -> None:
    if "hit" in event:
        event["hit"] = as_hit(event["hit"])
    if "hits" in event:
        event["hits"] = as_hits(event["hits"])
    if "ray" in event:
        event["ray"] = {key: np.array(v, float) for key, v in event["ray"].items()}


def _call(name: str, callback: Callable[[Any], object], argument: Any) -> None:
    try:
        callback(argument)
    except BaseException:  # Even SystemExit must not end the thread for the others.
        log.exception("spritecast: a %s callback failed", name)


def _check(name: str) -> None:
    if name not in EVENTS:
        raise ValueError(f"unknown event {name!r}{suggestion(name, EVENTS)}")
