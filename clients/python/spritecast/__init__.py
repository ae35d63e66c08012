"""Stream sprites to a spritecast server.

`show` draws points in one line, `spawn` starts a server and `connect` joins one. Each gives a
`Scene`.
"""

from typing import TYPE_CHECKING

from ._api.controls import Control
from ._api.scene import Scene
from ._api.sprites import Rows, Sprites
from ._arguments.textures import Texture
from ._errors import Disconnected, Error, Timeout
from ._open_scene import connect, show, spawn

if TYPE_CHECKING:
    from ._files.reading import Frame, Frames, read
else:

    def __getattr__(name: str) -> object:
        """The readers are many modules, which a simulation's ranks should not wait for."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from ._files import reading

        return getattr(reading, name)


__version__ = "1.0.0"
__all__ = [
    "Control",
    "Disconnected",
    "Error",
    "Frame",
    "Frames",
    "Rows",
    "Scene",
    "Sprites",
    "Texture",
    "Timeout",
    "connect",
    "read",
    "show",
    "spawn",
]
