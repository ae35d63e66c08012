"""Section 3: the three parts of an object."""

from typing import Any

from ..matchers import near
from ..steps import call, case
from .calls import append, create, look, restyle, rewrite, row, square, texture, typed, update
from .checks import covers, has_columns, holds, shows
from .constants import ABOUT_Z, BLUE, GREEN, INF, NAN, RED, SPOT, SQUARE, WHITE

# Two rows of each column but `position`, as `get` gives them back.
_COLUMNS: dict[str, Any] = {
    "size": [[1, 2], [3, 4]],
    "size_px": [5, 6],
    "color": typed("u1", [[1, 2, 3, 4], [5, 6, 7, 8]]),
    "rotation": [0.5, -1],
    "spin": [1, 2],
    "frame": [0, 3],
    "lifetime": [4, 5],
    "value": [-1, 1e9],
    "drift": [[1, 2, 3], [4, 5, 6]],
    "direction": [[1, 0, 0], [0, 2, 3]],
    "orientation": [[0, 0, 0, 1], [1, 0, 0, 0]],
    "opacity": [0.25, 1],
    "mirror_x": [0, 1],
    "mirror_y": [1, 0],
    "weight": [2, 1e40],
    "text": ["one", "Å\nµ"],
}
# Each key's default, another good value, and a bad one.
_STYLE: dict[str, tuple[Any, Any, Any]] = {
    "size": (None, [2, 3], [1, 2, 3, 4]),
    "size_px": (4, 9, "9"),
    "rotation": (0, 0.5, [0]),
    "spin": (0, -2, True),
    "anchor": ([0.5, 0.5], [0, 2], 0.5),
    "color": ([1, 1, 1, 1], [1, 0.2, 0, 0.6], [0, 0, -1]),
    "opacity": (1, 0.25, 50),
    "colormap": ("viridis", "turbo", "jet"),
    "range": (None, [-1, 3], [1]),
    "shape": ("disc", "glow", "ring"),
    "texture": (None, "t", []),
    "fill": ("texture", "corner", "black"),
    "sequence": (None, [0, 0], [-1]),
    "frame": (0, 2, "first"),
    "fps": (0, 12, [12]),
    "loop": (True, False, "once"),
    "billboard": ("screen", "axis", True),
    "axis": ([0, 1, 0], [0, 0, 1], [0, 0, 0]),
    "blend": ("auto", "additive", "multiply"),
    "layer": (0, -3, "top"),
    "space": ("world", "screen", "object"),
    "pick": ("pixels", "quad", False),
    "visible": (True, False, "no"),
    "acceleration": ([0, 0, 0], [0, -9, 1], 9.8),
    "lifetime": (None, 2.5, "long"),
    "fade": (False, True, 0.5),
    "capacity": (None, 10, -1),
    "direction": ([0, 1, 0], [1, 2, 3], [1]),
    "length": (1, -2.5, "long"),
    "stretch": (0, 0.5, [1]),
    "gloss": (0.5, 1, 1.5),
    "orientation": ([0, 0, 0, 1], [0, 0.6, 0, 0.8], [0, 0, 0, 0]),
    "mirror_x": (False, True, 2),
    "mirror_y": (False, True, "yes"),
    "weight": (1, 1e40, NAN),
    "trail": (0, 20, 0.5),
    "text": (None, "20 °C ± 1", ["a"]),
    "corner": ([0, 0], [1, 0.5], 1),
    "repeat": ([1, 1, 1], [2, 1, 3], [0, 1, 1]),
    "norm": ("linear", "log", "sqrt"),
    "source": (None, "a file", ["a"]),
}
_TRANSFORM: dict[str, tuple[Any, Any, Any]] = {
    "position": ([0, 0, 0], [1, 2, 3], [1, 2, 3, 4]),
    "rotation": ([0, 0, 0, 1], [0, 0.6, 0, 0.8], [0, 0, 0, 0]),
    "scale": (1, 2.5, [1, 1, 1]),
    "drift": ([0, 0, 0], [1, 0, -1], 1),
    "spin": ([0, 0, 0], [0, 2, 0], 1),
}
_HUES = [RED, GREEN, BLUE, WHITE]

CASES = [
    *(
        case(
            "3.1",
            f"the column {name}",
            create(row(1, 2), **{name: rows}),
            has_columns(**{name: rows}),
            create(row(1, 2)),
            rewrite(**{name: rows}),
            has_columns(**{name: rows}),
            create([]),
            append(row(1, 2), **{name: rows}),
            has_columns(**{name: rows}),
            create(row(1, 2, 3), **{name: rows}).invalid(f"sprites.{name}"),
            create(row(1), **{name: [[0] * 5]}).invalid(f"sprites.{name}"),
        )
        for name, rows in _COLUMNS.items()
    ),
    case(
        "3.1",
        "two numbers a row leave z at 0",
        create([[1, 2]], drift=[[3, 4]]),
        has_columns(position=[[1, 2, 0]], drift=[[3, 4, 0]]),
        create([1, 2, 3]).invalid("sprites.position"),
    ),
    case("3.1", "one kind of size", create(row(1), size=[1], size_px=[1]).invalid("size")),
    *(
        case(
            "3.1",
            f"each of {count} rows has its own colour and size",
            square(
                *([8 + 16 * i, 8] for i in range(count)),
                sprites={"color": typed("u1", _HUES[:count]), "size": [2, 4, 6, 8][:count]},
                color="#808080",
            ),
            shows({(8 + 16 * i, 8): _HUES[i] for i in range(count)}),
            covers(*((7 + 15 * i, 7 - i, 2 + 2 * i, 2 + 2 * i) for i in range(count))),
        )
        for count in (1, 2, 3, 4)
    ),
    case(
        "3.2",
        "a non-finite row is counted, and not drawn or hit",
        square([NAN, 40], SPOT, [40, INF]),
        covers(SQUARE),
        call("stats").gives({"sprites": 3, "non_finite": 2}),
        call("query", sphere={"center": [0, 0, 0], "radius": 1e9}).gives(
            {"hits": [{"indices": [1]}]}
        ),
        look([0, 0, 10]),
        call("camera", fit=True).gives({"target": near([20, 20, 0], 0.01)}),
    ),
    *(
        case(
            rule,
            f"the key {key}",
            texture([[RED]]),
            create(row(1), **{part: {key: good}}),
            holds(**{part: {key: good}}),
            create(),
            holds(**{part: {key: default}}),
            update(**{part: {key: good}}),
            holds(**{part: {key: good}}),
            update(**{part: {key: bad}}).invalid(f"{part}.{key}"),
            update(**{part: {key: None}}),
            holds(**{part: {key: default}}),
        )
        for rule, part, table in (("3.3", "style", _STYLE), ("3.4", "transform", _TRANSFORM))
        for key, (default, good, bad) in table.items()
    ),
    case(
        "3.4",
        "it scales, turns, then moves the centres",
        square(
            [5, 0], size=4, transform={"position": [20, 10, 0], "rotation": ABOUT_Z, "scale": 2}
        ),
        covers(SQUARE),
        has_columns(position=row(5)),
    ),
    case(
        "3.4",
        "it leaves pixel sizes alone",
        square([10, 10], size_px=8, transform={"scale": 2}),
        covers(SQUARE),
    ),
    case(
        "3.4",
        "it turns only quads that are not billboards",
        square([0, 0], size=[8, 4], transform={"position": [20, 20, 0], "rotation": ABOUT_Z}),
        covers((16, 18, 8, 4)),
        restyle(billboard="none"),
        covers((18, 16, 4, 8)),
    ),
]
