"""The `step` of `screenshot`, `pick` and `get` (9.6), and `export` (7.17)."""

from ..matchers import where
from ..steps import Serve, call, case
from .common import shot, square

CASES = [
    case(
        "9.6",
        "a past step has an object that is gone",
        Serve(["--history", "16M"]),
        call("camera", rect=[0, 0, 4, 4]),
        square([2, 2], size=2),
        call("step").gives({"step": 0}),
        call("remove", id="a"),
        call("get", id="a", step=0).gives({"count": 1}),
        call("pick", x=32, y=32, size=[64, 64], step=0).gives({"id": "a"}),
        shot(size=[1, 1], step=0).gives({"data": b"\xff\xff\xff\xff"}),
        call("get", id="a", step=2**47).fails("not_found", "step"),
    ),
    case(
        "7.17",
        "export gives a recording, and goes on only from its last piece",
        square([2, 2], size=2),
        call("export", offset=0, precision=0.5).gives(
            {"data": where("a recording", lambda data: data.startswith(b"\x89SCAST\r\n"))}
        ),
        call("export", offset=3).invalid("offset"),
    ),
]
