"""Section 6: methods that change objects, the clock and the step."""

from ..matchers import anything, between, error, where
from ..steps import Client, Eventually, FromSaved, Notify, Serve, call, case
from .calls import (
    append,
    at,
    batch,
    create,
    move,
    restyle,
    rewrite,
    row,
    square,
    texture,
    typed,
    update,
)
from .checks import covers, has_columns, holds, lists, shows
from .constants import BLUE, RED, SPOT

CASES = [
    case(
        "6.1",
        "it replaces an object, which is then the newest",
        square(layer=3, sprites={"value": [1]}).gives(None),
        create(id="b"),
        create(row(1, 2)),
        lists("b", "a"),
        holds(count=2, style={"layer": 0}, sprites=where("no value", lambda s: "value" not in s)),
    ),
    case("6.1", "an object may be empty", create([]), holds(count=0), covers()),
    case(
        "6.2",
        "offset changes a run of rows",
        create(row(0, 1, 2, 3)),
        move(row(8, 9), offset=1).gives(None),
        has_columns(position=row(0, 8, 9, 3)),
        move(row(8, 9), offset=3).invalid("offset"),
        move(row(8), offset=-1).invalid("offset"),
        move(row(8), offset=2**64 - 1).invalid("offset"),
    ),
    case(
        "6.2",
        "indices change chosen rows, and the last duplicate wins",
        create(row(0, 1, 2, 3)),
        move(row(7, 8, 9), indices=[3, 0, 3]),
        move(row(5), indices=typed(">u2", [1])),
        has_columns(position=row(8, 5, 2, 9)),
        *(move(row(1), indices=bad).invalid("indices") for bad in ([4], [-1], [0.5], [0, 1])),
        move(row(1), indices=[0], offset=0).invalid("offset", "indices"),
    ),
    case(
        "6.2",
        "some rows cannot add a column",
        create(row(0, 1)),
        update(sprites={"value": [1]}, offset=0).invalid("value"),
    ),
    case(
        "6.2",
        "a new length needs every column",
        create(row(0, 1), value=[1, 2], spin=[3, 4]),
        rewrite(position=row(5), value=[6]).invalid("spin"),
        rewrite(value=[6]).invalid("sprites.value"),
        rewrite(position=row(5), value=[6], spin=None),
        holds(count=1, sprites={"position": row(5), "value": [6]}),
    ),
    case(
        "6.2",
        "zero rows empty every column",
        square(sprites={"color": [[1, 0, 0]]}),
        rewrite(position=[]),
        holds(count=0),
        covers(),
    ),
    case(
        "6.3",
        "it adds rows with the object's columns",
        create(row(1), value=[1]),
        append(row(2, 3), value=[2, 3]).gives(None),
        has_columns(position=row(1, 2, 3), value=[1, 2, 3]),
        append(row(4)).invalid("value"),
        append(row(4), value=[4], spin=[4]).invalid("spin"),
    ),
    case(
        "6.3",
        "expired rows go first",
        create(row(1, 2, 3), lifetime=[1, 9, 1]),
        at(2),
        append(row(4), lifetime=[1]),
        has_columns(position=row(2, 4)),
    ),
    case(
        "6.3",
        "a full object overwrites its oldest rows in place",
        square(*row(1, 2), capacity=3),
        append(row(3, 4)),
        has_columns(position=row(4, 2, 3)),
        append(row(5, 6, 7, 8)),
        has_columns(position=row(7, 8, 6)),
    ),
    case(
        "6.3",
        "the oldest row is still known after a removal",
        square(*row(1, 2, 3, 4), capacity=4),
        append(row(5, 6)),
        call("remove", id="a", indices=[3]),
        append(row(7, 8, 9)),
        has_columns(position=row(9, 6, 8, 7)),
    ),
    case(
        "6.5",
        "an object",
        square(),
        create([], id="b"),
        call("remove", id="a").gives(None),
        lists("b"),
        covers(),
        call("remove", id="a").fails("not_found"),
    ),
    case(
        "6.5",
        "rows, after which the rest close up",
        create(row(0, 1, 2, 3), value=[4, 5, 6, 7]),
        call("remove", id="a", indices=None).invalid("indices"),
        call("remove", id="a", keys=None).invalid("keys"),
        call("remove", id="a", indices=[2, 0, 2]),
        has_columns(position=row(1, 3), value=[5, 7]),
    ),
    case(
        "6.5",
        "a prefix",
        *(create(id=id) for id in ("run/1", "rung", "run/2", "a/run/")),
        call("remove", prefix="run/"),
        call("remove", prefix="nothing"),
        lists("rung", "a/run/"),
    ),
    case(
        "6.5",
        "a texture that is not in use",
        texture([[RED]]),
        square(texture="t"),
        call("remove", texture="t").invalid("t"),
        restyle(texture=None),
        call("remove", texture="t"),
        call("remove", texture="t").fails("not_found"),
    ),
    case(
        "6.5",
        "one thing at a time",
        create(),
        call("remove").invalid(),
        call("remove", id="a", prefix="a").invalid(),
        call("remove", prefix="a", indices=[0]).invalid(),
    ),
    case(
        "6.6",
        "it removes objects and textures, and keeps the rest",
        texture([[RED]]),
        square(texture="t"),
        at(5),
        call("view", background="#0000ff"),
        call("clear").gives(None),
        lists(),
        square(texture="t").fails("not_found"),
        shows({SPOT: BLUE}),
        call("clock").gives({"time": 5}),
    ),
    case(
        "6.10",
        "rate 0 holds it",
        at(12.5).gives({"time": 12.5, "rate": 0}),
        covers(),
        call("clock").gives({"time": 12.5, "rate": 0}),
    ),
    case(
        "6.10",
        "it runs at its rate",
        call("clock", time=5, rate=1000).gives({"time": between(5), "rate": 1000}),
        Eventually(call("clock").gives({"time": between(6)})),
    ),
    case(
        "6.10",
        "it starts at 0 with rate 1",
        Serve(untouched=True),
        call("clock").gives({"time": between(0, 60), "rate": 1}),
    ),
    case(
        "6.11",
        "steps count up, whoever marks them",
        call("step", label="first").gives({"step": between(0)}).saved(),
        Client(1),
        call("step").gives(FromSaved(lambda saved: {"step": saved["step"] + 1})),
        call("step", label=[]).invalid("label"),
    ),
    case("6.11", "the first step is 0", Serve(), call("step").gives({"step": 0})),
    case(
        "6.12",
        "each inner call has its own outcome",
        batch(create(), call("remove", id="x"), at(3), create(id="b")).gives(
            {
                "results": [
                    [None, None],
                    [error("not_found"), None],
                    [None, {"time": 3}],
                    [None, None],
                ]
            }
        ),
        lists("a", "b"),
        batch().gives({"results": []}),
    ),
    case(
        "6.12",
        "it holds only changes, and no batch",
        batch(call("list"), batch(create()), call("nothing")).gives(
            {"results": [[error("invalid_argument"), None]] * 2 + [[error("unknown_method"), None]]}
        ),
        lists(),
        call("batch", calls="create").invalid("calls"),
    ),
    case(
        "6.12",
        "it happens at one scene time",
        call("clock", rate=1e6),
        batch(*(create(row(0), id=id, drift=row(1)) for id in "ab"), call("clock", rate=0)).gives(
            {"results": [[None, anything]] * 3}
        ),
        has_columns(position=row(0)),
    ),
    case(
        "6.12",
        "as a notification, each failure reaches sync",
        Notify(batch(call("remove", id="x"), create(), restyle(shape="?"))),
        call("sync").gives(
            {
                "errors": [
                    {"code": "not_found", "method": "remove"},
                    {"code": "invalid_argument", "method": "update"},
                ]
            }
        ),
        lists("a"),
    ),
]
