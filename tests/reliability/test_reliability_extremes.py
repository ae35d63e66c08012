"""Numbers that are legal but absurd may draw anything, yet must leave the server sound."""

import numpy as np
import pytest

from reliability.model import WIDTHS
from support.wire import RpcError

FINITE = [0, -0.0, 1, -1, 5e-324, 1e-300, 1e-40, 2.0**31, -(2.0**63), 3e38, 1e300, -1.7e308]
IN_COLUMNS = [*FINITE, np.nan, np.inf, -np.inf]
COLUMNS = WIDTHS | {"size": (2,), "rotation": (), "spin": (), "frame": ()}
STYLE = {"size": (), "size_px": (2,), "rotation": (), "spin": (), "anchor": (2,), "range": (2,)}
STYLE |= {"frame": (), "fps": (), "axis": (3,), "acceleration": (3,), "lifetime": ()}
TRANSFORM = {"position": (3,), "rotation": (4,), "scale": (), "drift": (3,), "spin": (3,)}
CAMERA = {"position": (3,), "target": (3,), "up": (3,), "height": (), "fov": (), "rect": (4,)}
LOOKS = [
    {"shape": "sphere"},
    {"shape": "glow", "billboard": "axis"},
    {"texture": "t", "fade": True, "billboard": "none"},
    {"texture": "t", "space": "screen", "loop": False},
]


def absurd_calls(random):
    def numbers(*shape, pool=FINITE):
        return np.where(
            random.random(shape) < 0.5, random.choice(pool, shape), random.random(shape)
        )

    def some(table):
        return {
            key: numbers(*shape).tolist() for key, shape in table.items() if random.random() < 0.2
        }

    sprites = {
        name: numbers(8, *width, pool=IN_COLUMNS)
        for name, width in COLUMNS.items()
        if name == "position" or random.random() < 0.3
    }
    id = int(random.integers(3))
    yield "create", {"id": id, "sprites": sprites, "style": random.choice(LOOKS)}
    yield "update", {"id": id, "style": some(STYLE), "transform": some(TRANSFORM)}
    yield "animate", {"id": id, "duration": float(numbers()), "transform": some({"position": (3,)})}
    yield "clock", {"time": float(numbers())}
    yield "camera", some(CAMERA) or {"fit": True}
    yield "view", {"grid": True, "axes": True, "legend": id, "box": np.sort(numbers(2, 3), axis=0)}
    yield "input", {"type": "wheel", "delta": float(numbers())}
    yield "screenshot", {"format": "rgba", "depth": True, "overlay": True}
    yield "view", {"box": None}
    yield "pick", {"x": float(numbers()), "y": float(numbers())}
    yield "query", {"ray": {"origin": numbers(3), "direction": numbers(3)}}
    yield "query", {"rect": abs(numbers(4))}
    yield "collide", {"a": id, "shape": random.choice(["sphere", "rect"])}
    yield "get", {"id": id}


@pytest.mark.parametrize("seed", range(2))
def test_absurd_numbers(start_server, backend, seed):
    client = start_server("--backend", backend, "--size", "64x48").connect()
    client.call("clock", rate=0)
    client.call("texture", id="t", pixels=np.full((8, 16, 4), 200, "u1"), columns=2)
    random = np.random.default_rng(seed)
    for _ in range(40):
        for method, args in absurd_calls(random):
            print(method, args)
            try:
                client.call(method, **args)
            except RpcError as error:
                assert error.code == "invalid_argument", error
        camera = client.call("camera")
        print(camera)
        client.call("camera", **camera)  # It is finite and valid, or this would be refused.

    client.call("clear")
    client.call("view", grid=False, axes=False)
    client.call("camera", rect=[0, 0, 64, 48])
    client.call("create", id="a", sprites={"position": [[8, 8]]}, style={"shape": "square"})
    assert client.picture()[..., 0].astype(bool).sum() == 16
