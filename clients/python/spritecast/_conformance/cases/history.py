"""Objects, cameras and step counts that come with a past."""

from typing import Any

from ..steps import Call, Event, FromSaved, Silence, call, case
from .calls import append, at, create, row, square, subscribe, texture
from .checks import LIT, has_columns, holds, shows
from .constants import BLACK, BLUE, GREEN, RED, SPOT, WHITE

_UNFITTED = {"automatic": True, "fitted": False}
# A column's start and target, and three rows that are halfway, there and at the start.
_ROW_ENDS: dict[str, tuple[Any, Any, Any]] = {
    "position": ([0, 0], [8, 0], row(4, 8, 0)),
    "color": ([0, 0, 0, 0], [0.4, 0, 0, 0], [[51, 0, 0, 0], [102, 0, 0, 0], [0, 0, 0, 0]]),
    **dict.fromkeys(("size", "opacity", "rotation"), (0, 1, [0.5, 1, 0])),
}


def _running(start: float, duration: float, **keys: Any) -> dict[str, Any]:
    return {"start": start, "duration": duration, **keys}


CASES = [
    case(
        "3.8",
        "rows move and expire from their births",
        create(
            [[0, 20], [0, 40]],
            drift=row(10, 10),
            history={"born": [-1, -2]},
            style={"lifetime": 2.5, "size": 8},
        ),
        shows({(10, 20): WHITE, (20, 40): WHITE}),
        at(1),
        shows({(20, 20): WHITE, (30, 40): BLACK}),
    ),
    case(
        "3.8",
        "each rate counts from its own time",
        create(
            row(0, 0),
            drift=row(1, 1),
            history={
                "position_time": [-1, -2],
                "gained": row(0, 5),
                "rotation_time": -3,
                "turned": [0, 1],
                "transform_times": [-4, 0],
            },
            style={"spin": 1},
            transform={"drift": [0, 1]},
        ),
        holds(
            sprites={"position": row(1, 12), "rotation": [3, 4]}, transform={"position": [0, 4, 0]}
        ),
    ),
    case(
        "3.8",
        "a flipbook is under way",
        texture([[RED, GREEN, BLUE]], columns=3),
        create(
            [SPOT, [40, 20]],
            history={"frame_time": -1, "played": [0, 1]},
            style={"texture": "t", "fps": 1, "size": 8},
        ),
        shows({SPOT: GREEN, (40, 20): BLUE}),
    ),
    case(
        "3.8",
        "a ring goes on in its order",
        create(row(0, 1, 2), history={"order": [1, 0, 2], "oldest": 2}, style={"capacity": 3}),
        append(row(7, 8)),
        has_columns(position=row(0, 8, 7)),
    ),
    case(
        "3.8",
        "animations go on, and each ends once",
        subscribe("animation_end"),
        create(
            row(0),
            history={
                "position_target": row(8),
                "animations": [
                    _running(-1, 4, columns=["position"], style={"opacity": 0}),
                    _running(-9, 1, ended=True, transform={"scale": 3}),
                ],
            },
        ),
        holds(sprites={"position": row(2)}, style={"opacity": 0.75}, transform={"scale": 3}),
        Silence(),
        at(3),
        Event("animation_end", {"id": "a"}),
        Silence(),
    ),
    *(
        case(
            "3.8",
            f"each row's {key} has a timer, or follows the animation, or stays",
            subscribe("animation_end"),
            create(
                row(0, 0, 0),
                **{key: [start] * 3},
                history={
                    f"{key}_target": [end] * 3,
                    f"{key}_timer": [[-1, 2, 16], [0, 0, 0], [0, 0, 3]],
                    "animations": [_running(-2, 2, columns=[key], call=2)],
                },
            ),
            Event("animation_end", {"id": "a"}),
            has_columns(**{key: present}),
        )
        for key, (start, end, present) in _ROW_ENDS.items()
    ),
    case(
        "3.8",
        "new rows need not have an implicit column",
        create(row(0), opacity=[0.5], history={"implicit": ["opacity"]}),
        append(row(1)),
        has_columns(opacity=[0.5, 1]),
    ),
    case(
        "3.8",
        "a mark keeps the positions that its runs do not replace",
        create(
            [[10, 10], [10, 40]],
            history={"marks": [2], "trail": [{"mark": 0, "offset": 1, "position": [[50, 40]]}]},
            style={"trail": 2},
            links={"size": 4},
        ),
        shows({(30, 10): BLACK, (30, 40): LIT}),
    ),
    case(
        "3.8",
        "data keeps its form, and names keep their order from part to part",
        create(row(0), history={"data": {"t": {"names": ["z"]}}}, data={"t": ["x"]}, part=[0, 2]),
        create(
            row(1),
            history={"data": {"t": {"form": "coded", "names": ["y"]}}},
            data={"t": ["y"]},
            part=[1, 2],
        ),
        holds(data={"t": {"codes": [2, 1], "names": ["z", "y", "x"]}}),
    ),
    case(
        "3.8",
        "a history must fit its object",
        create(row(9)),
        create(row(0, 1), history={"born": [0]}).invalid("history.born"),
        create(row(0, 1), history={"order": [1, 1]}).invalid("history.order"),
        create(row(0), history={"marks": [1]}).invalid("history.marks"),
        create(row(0), history={"animations": [_running(0, 1, columns=["size"])]}).invalid(
            "columns"
        ),
        create(row(0), history={"born": 0}, part=[0, 2]).invalid("part"),
        create(row(0), history={"animations": [_running(0, 1)] * 13}).fails(
            "limit_exceeded", "animations"
        ),
    ),
    case(
        "6.8",
        "history makes a camera automatic again",
        square(),
        call("camera", position=[0, 0, 9], target=[0, 0, 0], fit=True).saved(),
        call("camera", target=[20, 20, -9], position=[20, 20, 9], history=_UNFITTED),
        call("camera").gives(FromSaved(lambda fitted: {"position": fitted["position"]})),
    ),
    case(
        "6.8",
        "history says what the next position resets, and follows what is yet to come",
        call(
            "camera",
            position=[0, 0, 9],
            projection="orthographic",
            flip_y=True,
            follow={"id": "a"},
            history={"from_rect": ["flip_y"]},
        ),
        create(row(5)),
        call("camera", position=[0, 0, 8]).gives(
            {"projection": "orthographic", "flip_y": False, "follow": {"id": "a"}}
        ),
    ),
    case(
        "6.11",
        "a step can skip numbers, but not go back",
        call("step").saved(),
        Call("step", FromSaved(lambda last: [{"number": last["step"] + 100}])).gives(
            FromSaved(lambda last: {"step": last["step"] + 100})
        ),
        call("step", number=0).gives(FromSaved(lambda last: {"step": last["step"] + 101})),
    ),
]
