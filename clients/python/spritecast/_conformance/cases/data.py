"""Named columns, and colouring and filtering by them."""

from typing import Any

from ..matchers import as_array, exactly, typed_as, where
from ..steps import Call, call, case
from .calls import create, restyle, row, square, typed, update, with_data
from .checks import covers, holds, shows
from .constants import BLACK, BLUE, GREEN, NAN, RED, WHITE

_THREE = [[8, 8], [24, 8], [40, 8]]
_EXTREMES = {"colors": ["#ffffff"], "bad": "#0000ff", "under": "#ff0000", "over": "#00ff00"}
_BIG = 2**53 + 1  # The least integer that a double cannot hold.


def _has(**data: Any) -> Call:
    """These data columns and no others."""
    return holds(data=where(f"only {list(data)}", lambda got: got.keys() == data.keys()))


def _integers(*values: int) -> Any:
    def same(got: Any) -> bool:
        return bool((as_array(got).tolist() if isinstance(got, dict) else got) == list(values))

    return where(f"exactly {values}", same)


def _only(*rows: int) -> Call:
    return covers(*((4 + 16 * i, 4, 8, 8) for i in rows))


def _colors(*colors: Any) -> Call:
    return shows({(8 + 16 * i, 8): color for i, color in enumerate(colors)})


CASES = [
    case(
        "3.5",
        "each form comes back as it was sent",
        with_data(
            row(1, 2),
            q=typed("f4", [0.5, 2]),
            n=typed("i2", [-1, 7]),
            on=[True, False],
            element=["O", "H"],
            phase={"codes": [2, 0], "names": ["gas", "liquid", "solid"]},
        ),
        holds(
            data={
                "q": typed_as("f4", [0.5, 2]),
                "n": typed_as("i8", [-1, 7]),
                "on": [1, 0],
                "element": ["O", "H"],
                "phase": {"codes": [2, 0], "names": ["gas", "liquid", "solid"]},
            }
        ),
    ),
    *(
        case(
            "3.5",
            f"64-bit integers stay exact: {name}",
            with_data(_THREE, n=column),
            holds(data={"n": _integers(*values)}),
            call("pick", x=8, y=8).gives({"data": {"n": exactly(values[0])}}),
            restyle(where={"n": {"in": [values[0]]}}),
            _only(0),
        )
        for name, values, dtype in (
            ("signed", [_BIG, _BIG - 1, -(2**63)], "i8"),
            ("unsigned", [2**64 - 1, 2**64 - 2, 0], ">u8"),
            ("a plain list of both", [2**64 - 1, -_BIG, 2**64 - 2], None),
        )
        for column in [typed(dtype, values) if dtype else values]
    ),
    case(
        "3.5",
        "rows are written, added and removed with their data",
        with_data(row(0, 1, 2), n=[0, 1, 2], t=["a", "b", "a"]),
        update(offset=1, data={"n": [_BIG], "t": ["c"]}),
        update(indices=[2, 0], data={"t": {"codes": [0, 1], "names": ["d", "b"]}}),
        call("append", id="a", sprites={"position": row(3)}, data={"n": [3], "t": ["a"]}),
        holds(data={"n": _integers(0, _BIG, 2, 3), "t": ["b", "c", "d", "a"]}),
        call("remove", id="a", indices=[0, 2]),
        restyle(capacity=2),
        call("append", id="a", sprites={"position": row(4)}, data={"n": [0.5], "t": ["e"]}),
        holds(data={"n": [0.5, 3], "t": ["e", "a"]}),
    ),
    case(
        "3.5",
        "a resize needs every column, and nil drops one",
        with_data(row(0, 1), n=[0, 1], t=["a", "b"], u=[5, 6]),
        update(sprites={"position": row(0)}, data={"n": [4], "u": [1]}).invalid("data.t"),
        update(sprites={"position": row(0)}, data={"n": [4], "t": None, "u": ["x"]}),
        _has(n=..., u=...),
        holds(data={"n": [4], "u": ["x"]}),
        update(data=None),
        _has(),
    ),
    case(
        "3.5",
        "a column that does not fit is refused",
        with_data(row(0, 1), n=[0, 1]),
        update(data={"m": [1]}).invalid("data.m", "rows"),
        update(data={"m": [1, "a"]}).invalid("data.m[1]"),
        update(data={"m": typed("f4", [[1, 2], [3, 4]])}).invalid("data.m"),
        update(data={"m": {"codes": [0, 1], "names": ["a"]}}).invalid("data.m.codes[1]"),
        update(data={"m": {"codes": [0, 0]}}).invalid("data.m", "names"),
        update(offset=0, data={"m": [1]}).invalid("data.m"),
        update(offset=0, data={"n": ["a"]}).invalid("data.n", "texts"),
        update(offset=0, data={"n": None}).invalid("data.n"),
        call("append", id="a", sprites={"position": row(2)}).invalid("data.n"),
    ),
    case(
        "3.5",
        "missing integers leave the others exact",
        with_data(_THREE, n={"integers": typed("i8", [_BIG, 9, 2]), "missing": [0, 1, 0]}),
        holds(data={"n": {"integers": _integers(_BIG, 0, 2), "missing": [0, 1, 0]}}),
        call("pick", x=24, y=8).gives({"data": {"n": None}}),
        restyle(where={"n": {"min": 0}}),
        _only(0, 2),
        update(offset=1, data={"n": [5]}),
        holds(data={"n": _integers(_BIG, 5, 2)}),
        update(data={"n": {"integers": [1, 2, 3], "missing": [0]}}).invalid("data.n.missing"),
        update(data={"n": {"integers": [1, 2, 0.5], "missing": [0] * 3}}).invalid("data.n.int"),
        update(data={"n": {"integers": [1, 2, 3]}}).invalid("data.n", "missing"),
    ),
    case(
        "3.5",
        "times are seconds, and dates in a hit",
        with_data(_THREE, t={"times": [951782400, NAN, -0.75]}, n=[0, 1, 2]),
        call("pick", x=8, y=8).gives({"data": {"t": "2000-02-29"}}),
        call("pick", x=24, y=8).gives({"data": {"t": None}}),
        call("pick", x=40, y=8).gives({"data": {"t": "1969-12-31T23:59:59.250"}}),
        update(offset=1, data={"t": [60]}),
        holds(data={"t": {"times": [951782400, 60, -0.75]}}),
        restyle(where={"t": {"max": 60}}),
        _only(1, 2),
        update(offset=0, data={"n": {"times": [0]}}).invalid("data.n", "times"),
    ),
    case(
        "4.5",
        "bad, under and over have colours of their own",
        with_data(
            _THREE,
            {"color_by": "q", "range": [0, 1], "colormap": _EXTREMES},
            q=[NAN, -1e-9, 1.001],
        ),
        _colors(BLUE, RED, GREEN),
        holds(style={"colormap": {"colors": [[1, 1, 1, 1]], "under": [1, 0, 0, 1]}}),
        restyle(colormap=["#ffffff"]),
        _colors((128, 128, 128), WHITE, WHITE),
        restyle(colormap={"bad": "#ff0000"}).invalid("style.colormap.colors"),
    ),
    case(
        "4.18",
        "the empty text is missing, and takes no colour of the list",
        with_data(_THREE, {"color_by": "t", "colormap": ["#ff0000", "#00ff00"]}, t=["a", "", "b"]),
        _colors(RED, (128, 128, 128), GREEN),
    ),
    case(
        "3.5",
        "its limits",
        with_data(row(0), **{f"c{i}": [i] for i in range(64)}),
        update(data={"more": [0]}).fails("limit_exceeded", "data.more", "64"),
        update(data={"c0": ["x" * 4097]}).fails("limit_exceeded", "data.c0", "4096"),
        update(data={"c0": None, "more": ["x" * 4096]}),
    ),
    case(
        "4.5",
        "a log scale leaves out values of 0 or less",
        square(
            *([8 + 16 * i, 8] for i in range(4)),
            sprites={"value": typed("f4", [0.01, 1, 100, -5])},
            colormap=["#ff0000", "#00ff00", "#0000ff"],
            norm="log",
        ),
        _colors(RED, GREEN, BLUE, RED),
        holds(style={"range": [0.01, 100]}),
        restyle(range=[0, 1]).invalid("style.range"),
        restyle(range=[1e-4, 1]),
        _colors(GREEN, BLUE, BLUE, RED),
    ),
    case(
        "4.18",
        "numbers replace value",
        with_data(_THREE, {"colormap": ["#ff0000", "#0000ff"]}, up=[1, 2, 9], down=[9, NAN, 1]),
        update(sprites={"value": [5, 5, 0]}, style={"color_by": "down"}),
        _colors(BLUE, (128, 128, 128), RED),
        restyle(color_by="up", range=[1, 2]),
        _colors(RED, BLUE, BLUE),
        holds(style={"color_by": "up"}),
        restyle(color_by=None),
        _colors(BLUE, BLUE, RED),
    ),
    case(
        "4.18",
        "texts take a list's colours in the order of their names",
        with_data(
            _THREE,
            {"color_by": "t", "colormap": ["#ff0000", "#00ff00", "#0000ff"]},
            t={"codes": [2, 0, 3], "names": ["z", "y", "x", "w"]},
        ),
        _colors(BLUE, RED, RED),
        update(data={"t": ["O", "C", "H"]}),
        _colors(BLUE, RED, GREEN),
    ),
    case(
        "4.18",
        "texts get distinct colours",
        with_data(_THREE, {"color_by": "t"}, t=["a", "b", "c"]),
        call("screenshot", format="rgba").gives(
            where(
                "three colours and the background",
                lambda shot: len(set(memoryview(shot["data"]).cast("I"))) == 4,
            )
        ),
    ),
    case(
        "4.18",
        "it must name a column, unless there are no rows",
        with_data(_THREE, {"color_by": "n"}, n=[1, 2, 3]),
        restyle(color_by="m").invalid("style.color_by", '"m"'),
        update(data={"n": None}).invalid("style.color_by", '"n"'),
        create([]),
        restyle(color_by="m"),
        call("append", id="a", sprites={"position": row(0)}).invalid("style.color_by"),
        call("append", id="a", sprites={"position": row(0)}, data={"m": [1]}),
    ),
    *(
        case(
            "4.19",
            f"the test {tests}",
            with_data(_THREE, q=typed("f4", [0.1, 0.5, NAN]), n=[1, 2, 3], t=["C", "H", "O"]),
            restyle(where=tests),
            _only(*rows),
            holds(style={"where": tests}),
            restyle(where=None),
            _only(0, 1, 2),
        )
        for tests, rows in (
            ({"q": {"max": 0.1}}, [0]),
            ({"q": {"min": 0.2}}, [1]),
            ({"q": {"not": [0.1]}}, [1, 2]),
            ({"n": {"min": 1.000000001, "max": 3}}, [1, 2]),
            ({"n": {"in": list(range(3, 40))}}, [2]),
            ({"n": {"in": []}}, []),
            ({"t": {"in": ["O", "Xe", "C"]}}, [0, 2]),
            ({"t": {"not": ["C"]}, "n": {"max": 2}}, [1]),
        )
    ),
    case(
        "4.19",
        "a hidden row is not picked, and shows when its data changes",
        with_data(_THREE, {"where": {"t": {"in": ["new"]}}}, t=["a", "b", "c"]),
        call("pick", x=24, y=8).gives(None),
        call("query", sphere={"center": [24, 8, 0], "radius": 1}).gives(
            {"hits": [{"indices": [1]}]}
        ),
        update(offset=1, data={"t": ["new"]}),
        _colors(BLACK, WHITE, BLACK),
        call("pick", x=24, y=8).gives({"index": 1, "data": {"t": "new"}}),
    ),
    case(
        "4.19",
        "a test that cannot be run is refused",
        with_data(_THREE, n=[1, 2, 3], t=["a", "b", "c"]),
        restyle(where={"m": {"min": 0}}).invalid("style.where", '"m"'),
        restyle(where={"n": {"above": 0}}).invalid("style.where.n.above"),
        restyle(where={"n": {"min": NAN}}).invalid("style.where.n.min"),
        restyle(where={"n": {"in": ["a"]}}).invalid("style.where.n"),
        restyle(where={"t": {"max": 1}}).invalid("style.where.t"),
        restyle(where={"n": 1}).invalid("style.where.n"),
    ),
]
