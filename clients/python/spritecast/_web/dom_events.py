"""A browser's names for keys and sizes, in the protocol's terms."""

import math
from dataclasses import dataclass

_MOST_PIXELS = 2560 * 1440  # Larger frames cost more time on the link than their detail is worth.
_LONGEST_SIDE = 4096
_SCALES = (0.1, 4)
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


@dataclass(frozen=True)
class Area:
    """An element's size in the page's pixels, and the display's pixels to each of those."""

    width: float
    height: float
    ratio: float = 1

    def __post_init__(self) -> None:
        if not all(0 <= number < 1e9 for number in (self.width, self.height, self.ratio)):
            raise ValueError("a size must be finite, and not negative")

    def frame(self, shrink: float = 1) -> tuple[tuple[int, int], float]:
        """The `size` and `scale` of a screenshot that fills it."""
        width, height = max(self.width, 1), max(self.height, 1)
        most = min(math.sqrt(_MOST_PIXELS / width / height), _LONGEST_SIDE / max(width, height))
        scale = min(self.ratio, most) * shrink
        size = max(round(width * scale), 1), max(round(height * scale), 1)
        return size, min(max(scale, _SCALES[0]), _SCALES[1])
