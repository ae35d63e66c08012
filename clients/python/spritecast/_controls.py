"""The half of a scene that a person steers with: controls, and a timeline."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np

from . import _values as check
from ._channel import Channel
from ._codec import Args
from ._data import texts
from ._events import Knob

OnChange = Callable[[Any], object] | None

_KEYS: dict[str, check.Check] = {
    "type": check.choice("slider", "toggle", "button", "choice"),
    "label": check.text,
    **dict.fromkeys(("min", "max", "step"), check.number),
    "options": texts,
}


def _value(name: str, keys: Args, value: Any) -> Any:
    """`value` as the control takes it. This is checked here, as a batch gets no answer in time."""
    where = f"control {name!r}: value"
    match keys.get("type"):
        case "slider":
            low, high = keys.get("min", 0), keys.get("max", 1)
            if isinstance(value, bool | np.bool_):
                raise TypeError(f"{where}: want a number, but got {value}")
            if not low <= check.number(value, where) <= high:
                raise ValueError(f"{where}: want {low:g} to {high:g}, but got {value}")
            return float(value)
        case "toggle":
            if check.flag(value, where) != value:
                raise ValueError(f"{where}: want True or False, but got {value}")
            return bool(value)
        case "button":
            return check.integer(value, where)
        case "choice":
            return check.choice(*keys.get("options", ()))(value, where)
    return value


def _nearest(keys: Args, value: Any) -> Any:
    """The value that the server will choose, for as long as its answer is not here."""
    match keys.get("type"):
        case "slider":
            low = keys.get("min", 0.0)
            return low if value is None else min(max(value, low), keys.get("max", 1.0))
        case "choice" if options := keys.get("options"):
            return value if value in options else options[0]
        case "toggle":
            return bool(value)
        case "button":
            return value or 0
    return value


class Control:
    """A slider, toggle, button or choice in every viewer. `Scene.slider` and its kin make one."""

    __slots__ = ("_channel", "_knob", "id")

    def __init__(self, channel: Channel, id: str) -> None:
        self.id, self._channel = id, channel
        self._knob = channel.session.events.knobs.get(id) or Knob({})

    def __repr__(self) -> str:
        return f"<Control {self.id!r} = {self.value!r}>"

    @property
    def value(self) -> Any:
        """The latest value, or a button's count of presses. Neither reading nor setting waits."""
        return self._knob.value

    @value.setter
    def value(self, value: Any) -> None:
        self._knob.value = value = _value(self.id, self._knob.keys, value)
        self._channel.send(("control", {"id": self.id, "value": value}))

    def remove(self) -> None:
        """Take it away from every viewer."""
        self._channel.session.events.knobs.pop(self.id, None)
        self._channel.send(("remove", {"control": self.id}), wait=True)

    def _define(self, changes: Args, value: Any, on_change: OnChange) -> None:
        knob, knobs = self._knob, self._channel.session.events.knobs
        is_same = changes.get("type", knob.keys.get("type")) == knob.keys.get("type")
        keys = (knob.keys if is_same else {}) | changes
        if value is not None:
            value = _value(self.id, keys, value)
        before = knob.keys, knob.value, knob.on_change
        guess = _nearest(keys, knob.value if is_same else None) if value is None else value
        knob.keys, knob.value, knob.on_change = keys, guess, on_change or knob.on_change
        is_new, knobs[self.id] = self.id not in knobs, knob
        try:
            if len(knobs) == 1 and is_new:
                self._channel.subscribe()
            call = "control", {"id": self.id, **changes, **check.given(value=value)}
            answer = self._channel.send(call, wait=True)
        except Exception:
            knob.keys, knob.value, knob.on_change = before
            if is_new:
                del knobs[self.id]
            raise
        if isinstance(answer, dict) and knob.value is guess:  # Or else a person was quicker.
            knob.value = answer["value"]


class Steering:
    """Each `on_change(value)` runs on the callbacks' thread. A slow one skips to the last value."""

    _channel: Channel

    def control(
        self,
        id: str,
        type: Literal["slider", "toggle", "button", "choice"] | None = None,
        *,
        label: str | None = None,
        value: Any = None,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        options: Iterable[str] | None = None,
        on_change: OnChange = None,
    ) -> Control:
        """Add a control to every viewer, or change what is given of the one with this id."""
        control = Control(self._channel, check.identifier(id))
        given = check.given(type=type, label=label, min=min, max=max, step=step, options=options)
        if isinstance(options, str):
            raise TypeError(f"control {control.id!r}: options: want a list of texts, not one text")
        if on_change is not None and not callable(on_change):
            raise TypeError(f"control {control.id!r}: on_change must be callable")
        keys = {k: _KEYS[k](v, f"control {control.id!r}: {k}") for k, v in given.items()}
        control._define(keys, value, on_change)
        return control

    def slider(
        self,
        id: str,
        min: float = 0,
        max: float = 1,
        value: float | None = None,
        *,
        step: float | None = None,
        label: str | None = None,
        on_change: OnChange = None,
    ) -> Control:
        """A number from `min` to `max`."""
        return self.control(
            id, "slider", min=min, max=max, value=value, step=step, label=label, on_change=on_change
        )

    def toggle(
        self,
        id: str,
        value: bool | None = None,
        *,
        label: str | None = None,
        on_change: OnChange = None,
    ) -> Control:
        """True or False."""
        return self.control(id, "toggle", value=value, label=label, on_change=on_change)

    def button(self, id: str, *, label: str | None = None, on_change: OnChange = None) -> Control:
        """A button, whose value counts its presses."""
        return self.control(id, "button", label=label, on_change=on_change)

    def choice(
        self,
        id: str,
        options: Iterable[str],
        value: str | None = None,
        *,
        label: str | None = None,
        on_change: OnChange = None,
    ) -> Control:
        """One of the texts in `options`."""
        return self.control(
            id, "choice", options=options, value=value, label=label, on_change=on_change
        )

    def timeline(
        self,
        steps: int | None = None,
        step: int | None = None,
        playing: bool | None = None,
        *,
        rate: float | None = None,
    ) -> None:
        """Offer a timeline, or change what is given, without waiting. Listen for `seek` events."""
        given = check.given(steps=steps, step=step, playing=playing, rate=rate)
        checks: dict[str, check.Check] = {"playing": check.flag, "rate": check.number}
        keys = {key: checks.get(key, check.integer)(value, key) for key, value in given.items()}
        events = self._channel.session.events
        events.timeline = events.timeline | keys
        self._channel.send(("timeline", keys))
