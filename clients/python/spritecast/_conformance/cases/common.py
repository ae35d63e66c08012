"""Short ways to write the calls that most cases need."""

import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..image_checks import Rectangle, has_colors, lit_only
from ..matchers import Check
from ..steps import Call, call

NAN, INF, QUARTER_TURN = math.nan, math.inf, math.pi / 2
BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
SPOT = (20, 20)  # Where `square` draws unless told.
SQUARE = (16, 16, 8, 8)  # The pixels that it covers there.
SMALL = [64, 64]  # A picture size for cases with a 3D camera, whose centre must be known.
TOKEN = "correct horse battery staple"
NO_FAILURES = {"errors": [], "dropped": 0}


def typed(dtype: str, rows: Any) -> dict[str, Any]:
    array = np.array(rows, dtype if dtype[0] in "<>" else f"<{dtype.lstrip('=|')}")
    return {"dtype": dtype, "shape": list(array.shape), "data": array.tobytes()}


def row(*xs: float) -> list[list[float]]:
    """Positions along the x axis."""
    return [[x, 0, 0] for x in xs]


def create(position: Any = ((0, 0, 0),), /, *, id: Any = "a", **columns: Any) -> Call:
    return call("create", id=id, sprites={"position": position, **columns})


def square(
    *position: Sequence[Any],
    id: str = "a",
    sprites: Mapping[str, Any] | None = None,
    transform: Mapping[str, Any] | None = None,
    **style: Any,
) -> Call:
    """Creates squares 8 units wide, unless `style` says otherwise."""
    size = {} if "size_px" in style else {"size": 8}
    return call(
        "create",
        id=id,
        sprites={"position": position or [SPOT], **(sprites or {})},
        style={"shape": "square", **size, **style},
        transform=transform or {},
    )


def with_data(position: Any, /, style: Any = None, **data: Any) -> Call:
    """Creates squares 8 units wide that have these data columns."""
    look = {"shape": "square", "size": 8, **(style or {})}
    return call("create", id="a", sprites={"position": position}, data=data, style=look)


def restyle(**style: Any) -> Call:
    return call("update", id="a", style=style)


def transform(**keys: Any) -> Call:
    return call("update", id="a", transform=keys)


def rewrite(**columns: Any) -> Call:
    return call("update", id="a", sprites=columns)


def append(position: Any, /, **columns: Any) -> Call:
    return call("append", id="a", sprites={"position": position, **columns})


def holds(**result: Any) -> Call:
    return call("get", id="a").gives(result)


def has_columns(**columns: Any) -> Call:
    return holds(sprites=columns)


def lists(*ids: str) -> Call:
    return call("list").gives({"objects": [{"id": id} for id in ids]})


def at(time: float) -> Call:
    return call("clock", time=time)


def shot(**args: Any) -> Call:
    return call("screenshot", format="rgba", **args)


def shows(probes: Mapping[tuple[int, int], Sequence[int] | Check], **args: Any) -> Call:
    return shot(**args).gives(has_colors(probes))


def covers(*rectangles: Rectangle, **args: Any) -> Call:
    return shot(**args).gives(lit_only(rectangles))


def look(position: Sequence[float], **keys: Any) -> Call:
    """A 3D camera on the origin. Unless told, a unit is a pixel of a SMALL picture."""
    lens = {} if "projection" in keys else {"projection": "orthographic", "height": SMALL[1]}
    view = {"position": position, "target": [0, 0, 0], "up": [0, 1, 0], "flip_y": False}
    return call("camera", **{**view, **lens, **keys})


def texture(texels: Any, /, *, id: str = "t", **keys: Any) -> Call:
    return call("texture", id=id, pixels=typed("u1", texels), **{"filter": "nearest", **keys})


def png(width: int, height: int, rgb_rows: Sequence[Sequence[Sequence[int]]]) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    lines = b"".join(b"\0" + b"".join(map(bytes, line)) for line in rgb_rows)
    header = b"IHDR" + struct.pack(">II5B", width, height, 8, 2, 0, 0, 0)
    chunks = (header, b"IDAT" + zlib.compress(lines), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))
