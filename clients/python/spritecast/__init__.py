"""Stream sprites to a spritecast server.

`show` draws points in one line, `spawn` starts a server and `connect` joins one. Each gives a
`Scene`.
"""

from ._controls import Control
from ._errors import Disconnected, Error, Timeout
from ._files.api import Frame, Frames, read
from ._open import connect, show, spawn
from ._scene import Scene
from ._sprites import Rows, Sprites
from ._textures import Texture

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
