"""Short ways to write the calls that most cases need. Their object is "a" unless told."""

import struct
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..steps import Call, call
from .constants import SMALL, SPOT

_PARTS = ("style", "transform", "data", "links", "faces", "history", "part")


def typed(dtype: str, rows: Any) -> dict[str, Any]:
    array = np.array(rows, dtype if dtype[0] in "<>" else f"<{dtype.lstrip('=|')}")
    return {"dtype": dtype, "shape": list(array.shape), "data": array.tobytes()}


def row(*xs: float) -> list[list[float]]:
    """Positions along the x axis."""
    return [[x, 0, 0] for x in xs]


def create(position: Any = ((0, 0, 0),), /, *, id: Any = "a", **keys: Any) -> Call:
    """A key that is not one of the method's own is a column."""
    parts = {name: keys.pop(name) for name in _PARTS if name in keys}
    return call("create", id=id, sprites={"position": position, **keys}, **parts)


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
    return create(position, data=data, style={"shape": "square", "size": 8, **(style or {})})


def update(**args: Any) -> Call:
    return call("update", id="a", **args)


def move(position: Any, /, **args: Any) -> Call:
    return update(sprites={"position": position}, **args)


def animate(duration: float, /, **args: Any) -> Call:
    return call("animate", id="a", duration=duration, **args)


def restyle(**style: Any) -> Call:
    return update(style=style)


def transform(**keys: Any) -> Call:
    return update(transform=keys)


def rewrite(**columns: Any) -> Call:
    return update(sprites=columns)


def append(position: Any, /, **columns: Any) -> Call:
    return call("append", id="a", sprites={"position": position, **columns})


def at(time: float) -> Call:
    return call("clock", time=time)


def shot(**args: Any) -> Call:
    return call("screenshot", format="rgba", **args)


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


def batch(*calls: Call, **args: Any) -> Call:
    return call("batch", calls=[[inner.method, *inner.params] for inner in calls], **args)


def subscribe(*events: str) -> Call:
    return call("subscribe", events=events).gives(None)


def act(type: str, **keys: Any) -> Call:
    """A person's `input`."""
    return call("input", type=type, **keys).gives(None)
