"""Controls, timelines and the panel, and the events by which a person steers a program."""

from typing import Any

from ..matchers import anything, exactly, near, where
from ..steps import Call, Client, Event, Eventually, FromSaved, HangUp, Silence, call, case
from .calls import act, look, rewrite, shot, square, subscribe
from .checks import covers
from .constants import SQUARE

_SLIDER = call("control", id="dt", type="slider", label="Step", min=1, max=3, step=0.5, value=2)
_CHOICE = call("control", id="mode", type="choice", options=["slow", "fast"])


def _stroke(start: tuple[int, int], end: tuple[int, int], **keys: Any) -> list[Call]:
    path = (("down", start), ("move", end), ("up", end))
    return [act(type, x=x, y=y, **keys) for type, (x, y) in path]


def _in_saved_picture(type: str) -> Call:
    return Call(
        "input",
        FromSaved(lambda saved: [{"type": type, "x": 20, "y": 20, "frame": saved["frame"]}]),
    )


def _forget(*ids: str) -> list[Call]:
    return [call("remove", control=id) for id in ids]


CASES = [
    case(
        "7.11",
        "a click that names a picture lands in it",
        subscribe("click"),
        square(),
        shot().saved(),
        rewrite(position=[[50, 50]]),
        _in_saved_picture("down"),
        _in_saved_picture("up"),
        Event("click", {"hit": {"id": "a", "position": [20, 20, 0]}, "modifiers": []}),
        _stroke((50, 50), (50, 50), frame=2**40),  # There is no such picture, so it is the present.
        Event("click", {"hit": {"position": [50, 50, 0]}}),
    ),
    case(
        "7.11",
        "each connection has its own pointer, and leaving makes no click",
        subscribe("click"),
        act("down", x=20, y=20),
        Client(1),
        act("move", x=60, y=60),
        act("down", x=60, y=60),
        act("leave"),
        act("up", x=60, y=60),
        Client(0),
        act("up", x=20, y=20),
        Event("click", {"x": 20, "y": 20}),
        Silence(),
    ),
    case(
        "7.11",
        "a person fits the view, and restores the program's",
        square([500, 500]),
        call("camera").saved(),
        act("fit"),
        call("pick", x=32, y=32, size=[64, 64]).gives({"id": "a"}),
        act("restore"),
        call("camera").gives(FromSaved(exactly)),
    ),
    case(
        "7.11",
        "without navigation nothing moves the camera",
        look([0, 0, 10]),
        call("view", navigation=False),
        call("camera").saved(),
        _stroke((10, 10), (40, 10)),
        act("wheel", delta=2),
        act("key", key="x"),
        act("fit"),
        call("camera").gives(FromSaved(exactly)),
        call("view", navigation=None),
    ),
    case(
        "7.11",
        "an object is hidden from one client alone",
        square(),
        act("hide", id="a"),
        covers(),
        Client(1),
        covers(SQUARE),
        Client(0),
        act("show", id="a"),
        covers(SQUARE),
        call("input", type="hide", id="ghost").fails("not_found", "ghost"),
    ),
    case(
        "7.13",
        "each type has its first value, and keeps what is not sent",
        _SLIDER.gives({"value": 2}),
        call("control", id="dt", max=1.5).gives({"value": 1.5}),
        call("control", id="on", type="toggle").gives({"value": False}),
        call("control", id="go", type="button").gives({"value": 0}),
        _CHOICE.gives({"value": "slow"}),
        call("batch", calls=[["control", {"id": "mode", "value": "fast"}]]),
        call("control", id="mode", options=["wild", "fast"]).gives({"value": "fast"}),
        _forget("dt", "on", "go", "mode"),
        call("remove", control="dt").fails("not_found", "dt"),
    ),
    case(
        "7.13",
        "an error names the control",
        _SLIDER,
        _CHOICE,
        call("control", id="dt", value=4).invalid("dt", "1 to 3"),
        call("control", id="dt", min=5).invalid("dt", "min"),
        call("control", id="mode", value="warp").invalid("mode", "slow"),
        call("control", id="new").invalid("new", "type"),
        call("control", id="new", type="choice").invalid("new", "options"),
        call("input", type="control", id="dt", value="fast").invalid("dt"),
        call("input", type="control", id="ghost", value=1).fails("not_found", "ghost"),
        call("control", id="dt").gives({"value": 2}),
        _forget("dt", "mode"),
    ),
    case(
        "7.14",
        "a timeline grows, and ends when its client leaves",
        Client(1),
        call("timeline", steps=3, step=1, playing=True, rate=2),
        call("batch", calls=[["timeline", {"steps": 9}]]),
        call("panel").gives({"timeline": {"steps": 9, "step": 1, "rate": 2}, "playing": True}),
        HangUp(),
        Client(0),
        Eventually(call("panel").gives({"timeline": None})),
        call("input", type="seek", step=1).fails("unsupported", "timeline"),
    ),
    case(
        "7.15",
        "it lists the controls and the objects",
        _SLIDER,
        _CHOICE,
        square(),
        call("panel").gives(
            {
                "controls": [
                    {"id": "dt", "type": "slider", "label": "Step", "min": 1, "max": 3, "value": 2},
                    {"id": "mode", "label": "mode", "options": ["slow", "fast"], "value": "slow"},
                ],
                "objects": [{"id": "a", "hidden": False}],
                "playing": False,
                "navigation": True,
                "keys_taken": False,
            }
        ),
        _forget("dt", "mode"),
    ),
    case(
        "8.8",
        "a key is released, by its client's leaving too",
        subscribe("key_up"),
        Client(1),
        act("key", key="a"),
        act("key", key="d"),
        act("key_up", key="a", modifiers=["alt"]),
        HangUp(),
        Client(0),
        Event("key_up", {"key": "a", "modifiers": ["alt"]}),
        Event("key_up", {"key": "d", "modifiers": []}),
    ),
    case(
        "8.9",
        "a drag keeps the sprite that it began on",
        subscribe("drag"),
        square(),
        call("view", navigation=False),
        _stroke((20, 20), (50, 30), modifiers=["alt"]),
        Event("drag", {"phase": "start", "x": 20, "y": 20, "button": "left", "hit": {"id": "a"}}),
        Event(
            "drag",
            {
                "phase": "move",
                "modifiers": ["alt"],
                "hit": {"id": "a"},
                "ray": {"origin": [near(50, 0.6), near(30, 0.6), anything]},
            },
        ),
        Event("drag", {"phase": "end", "x": 50, "y": 30}),
        call("view", navigation=None),
    ),
    case(
        "8.10",
        "a drag with ctrl selects, and leaves the camera",
        subscribe("select", "drag"),
        square([20, 20], [40, 20], [60, 60]),
        call("camera").saved(),
        _stroke((50, 30), (10, 10), modifiers=["ctrl"]),
        Event("select", {"hits": [{"id": "a", "indices": [0, 1]}], "count": 2}),
        call("camera").gives(FromSaved(exactly)),
    ),
    case(
        "8.11",
        "keys and input work a client's timeline",
        subscribe("seek"),
        call("timeline", steps=10, step=4, playing=True),
        act("key", key="left"),
        Event("seek", exactly({"step": 3, "playing": False})),
        act("seek", step=99),
        Event("seek", {"step": 9, "playing": False}),
        act("key", key="space"),
        Event("seek", {"step": 0, "playing": True}),
        call("timeline", rate=1),
        act("seek", rate=4, playing=False),
        Event("seek", {"step": 0, "playing": False, "rate": 4}),
        call("input", type="seek", time=1).fails("unsupported", "time"),
        call("timeline", steps=0),
    ),
    case(
        "8.12",
        "a person's change is heard, and a program's is not",
        subscribe("control"),
        _SLIDER,
        call("control", id="go", type="button"),
        Silence(),
        act("control", id="dt", value=2.6),
        Event("control", {"id": "dt", "value": 2.5}),
        act("control", id="go"),
        Event("control", {"id": "go", "value": 1}),
        call("control", id="dt").gives({"value": 2.5}),
        _forget("dt", "go"),
    ),
    case(
        "8.13",
        "the panel comes at once, and then when it differs",
        subscribe("panel"),
        Event("panel", {"objects": []}),
        square(),
        Event("panel", {"objects": where("one object", lambda objects: len(objects) == 1)}),
        rewrite(position=[[50, 50]]),
        Silence(),
    ),
]
