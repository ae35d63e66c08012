"""The `step` of `screenshot`, `pick` and `get` (7.17), and `export` (7.18)."""

from ..matchers import where
from ..steps import FromSaved, call, case
from .common import shot, square

_THAT_STEP = FromSaved(lambda saved: saved["step"])

CASES = [
    case(
        "7.17",
        "a past step is kept while a client subscribes to changed",
        call("subscribe", events=["changed"]),
        call("camera", rect=[0, 0, 4, 4]),
        square([2, 2], size=2),
        call("step").saved(),
        call("remove", id="a"),
        call("get", id="a", step=_THAT_STEP).gives({"count": 1}),
        call("pick", x=32, y=32, size=[64, 64], step=_THAT_STEP).gives({"id": "a"}),
        shot(size=[1, 1], step=_THAT_STEP).gives({"data": b"\xff\xff\xff\xff"}),
        call("get", id="a", step=2**47).fails("not_found", "step"),
    ),
    case(
        "7.18",
        "export gives a recording, and goes on only from its last piece",
        square([2, 2], size=2),
        call("export", offset=0, precision=0.5).gives(
            {"data": where("a recording", lambda data: data.startswith(b"\x89SCAST\r\n"))}
        ),
        call("export", offset=3).invalid("offset"),
    ),
]
