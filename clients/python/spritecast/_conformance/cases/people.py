"""People who have joined: each has a camera, and one of them leads."""

from ..steps import (
    Call,
    Client,
    Event,
    Eventually,
    FromSaved,
    HangUp,
    Serve,
    Silence,
    Steps,
    call,
    case,
)
from .calls import act, square, subscribe
from .checks import covers
from .constants import SQUARE


def _pan(across: int) -> list[Call]:
    return [act("down", x=40, y=40), act("up", x=40 + across, y=40)]


def _sees(across: int) -> Call:
    """The square is so many pixels to the right of where it began."""
    return covers((SQUARE[0] + across, *SQUARE[1:]))


def _scene_panned(across: int) -> Call:
    return call("pick", x=17 + across, y=20).gives({"id": "a"})


def _is(role: str, people: int) -> Call:
    return call("panel").gives({"role": role, "people": people})


def _arrive(count: int) -> Steps:
    """On a new server, where no window has the lead. It ends with the last to arrive."""
    return [Serve(), square(), [(Client(number), act("join")) for number in range(count)]]


CASES = [
    case(
        "7.11",
        "the first to join moves the scene's camera, and the others their own",
        _arrive(2),
        subscribe("camera"),
        _is("free", 2),
        _pan(10),
        _sees(10),
        _scene_panned(0),
        Silence(),
        Client(0),
        _is("leader", 2),
        _sees(0),
        _pan(20),
        _scene_panned(20),
        Client(1),
        Event("camera", {}),
        _sees(10),
    ),
    case(
        "7.11",
        "a click is resolved through the person's own camera",
        _arrive(2),
        _pan(20),
        subscribe("click"),
        act("down", x=40, y=20),
        act("up", x=40, y=20),
        Event("click", {"hit": {"id": "a"}}),
    ),
    case(
        "7.11",
        "only a follower sees the leader's moves, until they move themselves",
        _arrive(3),
        act("follow"),
        _is("follower", 3),
        Client(0),
        _pan(10),
        Client(1),
        _sees(0),
        Client(2),
        _sees(10),
        _pan(10),
        _is("free", 3),
        _sees(20),
        _scene_panned(10),
        act("follow"),
        _sees(10),
        act("unfollow"),
        _is("free", 3),
    ),
    case(
        "7.11",
        "whoever takes the lead brings their camera",
        _arrive(2),
        _pan(10),
        act("lead"),
        _is("leader", 2),
        _scene_panned(10),
        Client(0),
        _is("free", 2),
        _sees(0),
    ),
    case(
        "7.11",
        "when the leader leaves the next leads, and the scene's camera waits for their move",
        _arrive(3),
        Client(1),
        _pan(10),
        Client(0),
        HangUp(),
        Client(1),
        Eventually(_is("leader", 2)),
        _sees(10),
        _scene_panned(0),
        _pan(10),
        _scene_panned(20),
    ),
    case(
        "7.11",
        "a program's camera reaches everyone, and plain input moves the scene's",
        _arrive(2),
        call("camera").saved(),
        _pan(10),
        Client(2),
        _pan(20),
        _scene_panned(20),
        Client(0),
        _sees(20),
        Client(1),
        _sees(10),
        Client(2),
        Call("camera", FromSaved(lambda camera: [camera])),
        Client(1),
        _sees(0),
    ),
]
