"""A browser's names for keys and sizes, in the protocol's terms, for the page and the widget."""

import math

_MOST_PIXELS = 2560 * 1440  # Larger frames cost more time on the link than their detail is worth.
_LONGEST_SIDE = 4096
_NAMED_KEYS = {
    " ": "space",
    **{f"Arrow{side}": side.lower() for side in ("Left", "Right", "Up", "Down")},
    **{name: name.lower() for name in ("Enter", "Escape", "Tab", "Backspace", "Delete")},
    **{name: name.lower() for name in ("Home", "End", "PageUp", "PageDown")},
    **{f"F{number}": f"f{number}" for number in range(1, 13)},
}

MODIFIERS = {"Shift": "shift", "Control": "ctrl", "Alt": "alt", "Meta": "super"}


def key_name(key: str) -> str | None:
    """For a `KeyboardEvent.key`. None for a key that the protocol lacks, such as Shift alone."""
    return _NAMED_KEYS.get(key) or (key.lower()[0] if len(key) == 1 else None)


def frame_size(width: float, height: float) -> tuple[int, int]:
    """The size of the frames for an element that covers so many of the display's pixels."""
    if not (math.isfinite(width) and math.isfinite(height)):
        raise ValueError("a size must be finite")
    width, height = max(width, 1), max(height, 1)
    scale = min(1, math.sqrt(_MOST_PIXELS / width / height), _LONGEST_SIDE / max(width, height))
    return max(round(width * scale), 1), max(round(height * scale), 1)
