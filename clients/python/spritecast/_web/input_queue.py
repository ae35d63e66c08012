"""What a page may ask of the server, which is only `input`, and the queue that it waits in."""

from collections import deque
from typing import Any

from . import dom_events

Input = dict[str, Any]

_MOST_WAITING = 1024
_POINTER = {"x", "y", "size", "frame", "button", "delta", "modifiers"}
_KEYS = {
    **dict.fromkeys(("move", "down", "up", "wheel"), _POINTER),
    **{kind: set[str]() for kind in ("leave", "fit", "restore", "lead", "follow", "unfollow")},
    **{kind: set[str]() for kind in ("unmark", "csv")},
    **{kind: {"key", "modifiers"} for kind in ("key", "key_up")},
    **{kind: {"id"} for kind in ("hide", "show", "open", "find")},
    "control": {"id", "value"},
    **{kind: {"delta"} for kind in ("step", "up_axis")},
    "look": {"_look"},
    "track": {"_on"},
    "code": {"size", "_scale", "_look"},
    "seek": {"step", "time", "playing", "rate"},
}


def _subjects(look: Input) -> list[str]:
    return [*look, *(own["id"] for own in dict(look).get("objects", ()))]


def _replaces(new: Input, old: Input) -> bool:
    """Whether `old` is only a place that a pointer or a knob has passed through."""
    if new.keys() != old.keys() or any(new.get(key) != old.get(key) for key in ("type", "id")):
        return False
    sliding = new["type"] == "control" and type(new.get("value")) in (int, float)
    if new["type"] == "look":
        return _subjects(new["_look"]) == _subjects(old["_look"])
    return sliding or new["type"] in ("move", "seek", "code")


class InputQueue:
    def __init__(self) -> None:
        self._waiting: deque[Input] = deque(maxlen=_MOST_WAITING)
        self._added = self.taken = 0  # Counts of messages, those that were replaced too.
        self._pressed = False
        self.steering = False  # The last message did more than hover.
        # Each picture that may be on show, and the newest that looks the same.
        self._frames: dict[int, int] = {}
        self._last_new = self._seen = self._told = 0

    def restart(self) -> None:
        """For a new connection, which holds none of the old pictures."""
        self.take()
        self._frames.clear()
        self._seen = self._told = 0

    def note_sent(self, frame: int, is_new: bool) -> None:
        """One that is not new is the last picture, sharper."""
        self._frames[frame] = frame
        if is_new:
            self._last_new = frame
        if len(self._frames) > _MOST_WAITING:
            del self._frames[next(iter(self._frames))]

    def note_same(self, frame: int) -> None:
        """A picture that is not sent, as it looks like the last, stands for that from now on."""
        self._frames |= {sent: frame for sent in self._frames if sent >= self._last_new}

    def note_seen(self, frame: Any) -> None:
        """The page's messages come in order, so no later input is about an earlier picture."""
        if frame in self._frames:
            self._frames = {sent: same for sent, same in self._frames.items() if sent >= frame}
            self._seen = self._frames[frame]

    def add(self, message: Input) -> None:
        """Raises LookupError or TypeError for what the page would not send."""
        if not message.keys() - {"type"} <= _KEYS[message["type"]]:
            raise LookupError(message["type"])
        self._added += 1
        self._pressed = message["type"] == "down" or (
            self._pressed and message["type"] not in ("up", "leave")
        )
        self.steering = self._pressed or message["type"] not in ("move", "leave")
        if message.get("frame") in self._frames:
            message["frame"] = self._frames[message["frame"]]
        if "modifiers" in message:
            message["modifiers"] = [dom_events.MODIFIERS[name] for name in message["modifiers"]]
        if "key" in message:
            message["key"] = dom_events.key_name(str(message["key"]))
            if not message["key"]:
                return
        if self._waiting and _replaces(message, self._waiting[-1]):
            self._waiting.pop()
        self._waiting.append(message)

    def take(self) -> list[Input]:
        inputs, self.taken = list(self._waiting), self._added
        self._waiting.clear()
        if self._seen != self._told:
            inputs.append({"type": "seen", "frame": self._seen})
            self._told = self._seen
        return inputs
