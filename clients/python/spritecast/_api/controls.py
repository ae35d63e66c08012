"""The methods of a scene that define UI controls and the timeline."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

import numpy as np

from .._arguments import validators as check
from .._arguments.data_columns import texts
from .._protocol.codec import Args
from .._wire.event_dispatch import ControlState
from .scene_context import SceneContext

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

    __slots__ = ("_context", "_state", "id")

    def __init__(self, context: SceneContext, id: str) -> None:
        self.id, self._context = id, context
        self._state = context.session.events.controls.get(id) or ControlState({})

    def __repr__(self) -> str:
        return f"<Control {self.id!r} = {self.value!r}>"

    @property
    def value(self) -> Any:
        """The latest value, or a button's count of presses. Neither reading nor setting waits."""
        return self._state.value

    @value.setter
    def value(self, value: Any) -> None:
        self._state.value = value = _value(self.id, self._state.keys, value)
        self._context.send(("control", {"id": self.id, "value": value}))

    def remove(self) -> None:
        """Take it away from every viewer."""
        self._context.session.events.controls.pop(self.id, None)
        self._context.send(("remove", {"control": self.id}), wait=True)

    def _define(self, changes: Args, value: Any, on_change: OnChange) -> None:
        state, controls = self._state, self._context.session.events.controls
        is_same = changes.get("type", state.keys.get("type")) == state.keys.get("type")
        keys = (state.keys if is_same else {}) | changes
        if value is not None:
            value = _value(self.id, keys, value)
        before = state.keys, state.value, state.on_change
        guess = _nearest(keys, state.value if is_same else None) if value is None else value
        state.keys, state.value, state.on_change = keys, guess, on_change or state.on_change
        is_new, controls[self.id] = self.id not in controls, state
        try:
            if len(controls) == 1 and is_new:
                self._context.subscribe()
            call = "control", {"id": self.id, **changes, **check.given(value=value)}
            answer = self._context.send(call, wait=True)
        except Exception:
            state.keys, state.value, state.on_change = before
            if is_new:
                del controls[self.id]
            raise
        if isinstance(answer, dict) and state.value is guess:  # Or else a person was quicker.
            state.value = answer["value"]


class ControlsMixin:
    """Each `on_change(value)` runs on the callbacks' thread. A slow one skips to the last value."""

    _context: SceneContext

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
        control = Control(self._context, check.identifier(id))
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
        events = self._context.session.events
        events.timeline = events.timeline | keys
        self._context.send(("timeline", keys))
