"""`subscribe`, `input` and the events of section 8."""

from typing import Any

from ..matchers import anything, between, error, exactly, near, where
from ..steps import Call, Client, Event, FromSaved, Notify, Silence, call, case
from .calls import act, animate, at, look, restyle, shot, square, subscribe
from .checks import covers, holds

_DRAWN = call("sync", frame=True)
_MOVED = FromSaved(lambda saved: where("another camera", lambda camera: camera != saved))


def _click(x: int, y: int, **keys: Any) -> list[Call]:
    return [act(type, x=x, y=y, **keys) for type in ("move", "down", "up")]


def _drag(**keys: Any) -> list[Call]:
    path = (("move", 10), ("down", 10), ("move", 40), ("up", 40))
    return [act(type, x=x, y=10, **keys) for type, x in path]


CASES = [
    case(
        "7.10",
        "it replaces the set, for this client alone",
        subscribe("key", "error"),
        subscribe("key"),
        Notify(call("nothing")),
        Client(1),
        act("key", key="a"),
        Client(0),
        Event("key", {"key": "a"}),
        subscribe(),
        act("key", key="a"),
        Silence(),
        call("subscribe", events=["clik"]).invalid("events", "click"),
    ),
    case(
        "7.11",
        "a drag pans a 2D view",
        square([10, 10]),
        _drag(),
        covers((36, 6, 8, 8)),
    ),
    case(
        "7.11",
        "a drag orbits a 3D view",
        look([0, 0, 10]),
        _drag(),
        call("camera").gives(
            {"target": [0, 0, 0], "position": where("an eye aside", lambda p: abs(p[0]) > 0.01)}
        ),
    ),
    case(
        "7.11",
        "the wheel zooms in about the cursor",
        call("camera", rect=[0, 0, 64, 64]),
        act("wheel", x=0, y=0, delta=3, size=[640, 640]),
        call("camera").gives(
            {"rect": [near(0, 0.1), near(0, 0.1), between(1, 63), between(1, 63)]}
        ),
    ),
    case(
        "7.11",
        "a subscriber to key takes the keys from the viewer",
        subscribe("key"),
        square([500, 500]),
        call("camera").saved(),
        act("key", key="f"),
        Event("key", {"key": "f"}),
        call("camera").gives(FromSaved(exactly)),
        subscribe(),
        act("key", key="f"),
        call("camera").gives(_MOVED),
    ),
    case(
        "7.11",
        "bad input",
        call("input", type="tap").invalid("type"),
        call("input", type="down", x=1, y=1, button="fourth").invalid("button"),
        call("input", type="key").invalid("key"),
        call("input", type="key", key="a", modifiers=["hyper"]).invalid("modifiers"),
    ),
    case(
        "8.1",
        "a click tells what it hit",
        subscribe("click"),
        square(),
        _DRAWN,
        _click(20, 20),
        Event(
            "click",
            {
                "x": 20,
                "y": 20,
                "button": "left",
                "step": anything,
                "hit": {"id": "a", "index": 0, "position": [20, 20, 0]},
                "ray": {
                    "origin": [near(20, 0.6), near(20, 0.6), anything],
                    "direction": [0, 0, -1],
                },
            },
        ),
        call("step"),
        _DRAWN,
        _click(50, 50, button="right"),
        Event("click", {"button": "right", "hit": None, "step": between(0)}),
    ),
    case("8.1", "a drag is no click", subscribe("click"), _drag(), Silence()),
    case(
        "8.2",
        "hover tells what is under the cursor",
        square(),
        _DRAWN,
        subscribe("hover"),
        act("move", x=21, y=22),
        Event("hover", {"x": 21, "y": 22, "hit": {"id": "a", "index": 0}}),
        act("move", x=50, y=50),
        Event("hover", {"x": 50, "y": 50, "hit": None}),
    ),
    case(
        "8.3",
        "a key comes with its modifiers",
        subscribe("key"),
        act("key", key="enter", modifiers=["shift"]),
        act("key", key="q"),
        Event("key", {"key": "enter", "modifiers": ["shift"]}),
        Event("key", {"key": "q", "modifiers": []}),
    ),
    case(
        "8.4",
        "input that moves the camera sends it",
        look([0, 0, 10], projection="perspective", fov=45),
        subscribe("camera"),
        act("wheel", x=30, y=30, delta=1),
        Event("camera", {"position": [anything, anything, between(0, 9.99)], "fov": 45}),
    ),
    case(
        "8.5",
        "an animation ends once",
        subscribe("animation_end"),
        square(),
        animate(2, style={"opacity": 0, "size": 1}),
        at(1),
        Silence(),
        at(3),
        Event("animation_end", {"id": "a"}),
        at(4),
        Silence(),
    ),
    case(
        "8.5",
        "a call ends once, if any of its rows are left",
        subscribe("animation_end"),
        square([0, 0], [1, 0], [2, 0]),
        animate(2, indices=[0, 1], style={"opacity": 0, "size": 1}),
        animate(4, indices=[2], style={"opacity": 0}),
        call("remove", id="a", indices=[0, 2]),
        at(3),
        Event("animation_end", {"id": "a"}),
        at(9),
        Silence(),
    ),
    case(
        "8.5",
        "one that loops, or is taken over, does not end",
        subscribe("animation_end"),
        square(),
        animate(2, style={"opacity": 0}, loop="repeat"),
        animate(2, style={"size": 1}),
        restyle(size=3),
        at(9),
        Silence(),
    ),
    case(
        "8.6",
        "a subscriber hears of its failed notification at once",
        subscribe("error"),
        Notify(call("remove", id="ghost")),
        Event("error", {**error("not_found", "ghost"), "method": "remove"}),
        holds().fails("not_found"),
        Silence(),
    ),
    case(
        "8.7",
        "changed comes once for each screenshot",
        subscribe("changed"),
        Event("changed", {}),
        covers(),
        Silence(),
        square(),
        Event("changed", {}),
        restyle(size=2),
        Silence(),
        shot(),
        call("view", background="#102030"),
        Event("changed", {}),
    ),
]
