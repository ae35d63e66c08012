"""Section 7: methods that report on the server, the scene, its past and a recording."""

from ..matchers import as_array, between, error, mentions, typed_as, where
from ..server_launcher import FRAME
from ..steps import Client, Notify, Serve, Steps, call, case
from .calls import create, look, png, restyle, row, shot, square, texture, typed, with_data
from .checks import covers, has_columns, holds, lists, shows
from .constants import BLACK, BLUE, INF, NO_FAILURES, RED, SMALL, SPOT, SQUARE, WHITE

_COUNTS = "areas memory frames objects_drawn areas_active draw_calls frame_ms upload_bytes steps"
_LIMITS = {
    "max_message": between(1),
    "max_depth": 16,
    "max_values": 2**24,
    "max_memory": between(1),
    "max_side": 16384,
    "max_pixels": 2**26,
    "max_frames": 2048,
    "max_connections": 1000,
    "max_controls": 256,
}
_PIXEL = {"size": [1, 1], "camera": {"rect": [-1, -1, 2, 2]}}
_WHITE, _BLACK = ({"data": bytes([level] * 3 + [255])} for level in (255, 0))
_RECORD_THREE_STEPS: Steps = (
    Serve(["--record", "run.scast"]),
    [(square([x, 20]), call("step")) for x in (10, 20, 30)],
    call("sync"),
    Serve(["--play", "run.scast"], untouched=True),
)


def _is_mixed(rgba: bytes) -> bool:
    pixel = rgba[4 * (20 * 64 + 20) :][:3]
    return all(abs(got - wanted) <= 2 for got, wanted in zip(pixel, (96, 0, 32), strict=True))


def _look(**changes: object) -> dict[str, object]:
    return {"objects": [{"id": "a", **changes}]}


CASES = [
    case(
        "7.1",
        "it describes the server",
        call("hello", name="conformance").gives(
            {"server": mentions(), "version": mentions(), "backend": mentions(), "limits": _LIMITS}
        ),
    ),
    case("7.2", "nothing failed", Notify(create()), call("sync").gives(NO_FAILURES)),
    case(
        "7.2",
        "it reports failed notifications once, in order, to their sender",
        Notify(call("remove", id="ghost")),
        Notify(call("nothing")),
        holds().fails("not_found"),
        Client(1),
        call("sync").gives(NO_FAILURES),
        Client(0),
        call("sync").gives(
            {
                "errors": [
                    {**error("not_found", "ghost"), "method": "remove"},
                    {**error("unknown_method"), "method": "nothing"},
                ],
                "dropped": 0,
            }
        ),
        call("sync").gives(NO_FAILURES),
    ),
    case(
        "7.2",
        "it keeps the first 100",
        *(Notify(call("remove", id=f"<{n}>")) for n in range(103)),
        call("sync").gives(
            {"errors": [error("not_found", f"<{n}>") for n in range(100)], "dropped": 3}
        ),
        call("sync").gives(NO_FAILURES),
    ),
    case(
        "7.2",
        "with frame, a frame is drawn",
        Notify(square(SPOT, SPOT, SPOT)),
        call("sync", frame=True).gives(NO_FAILURES),
        call("stats").gives({"sprites_drawn": 3}),
    ),
    case(
        "7.3",
        "PNG is the default",
        call("screenshot", size=[33, 17]).gives(
            {
                "width": 33,
                "height": 17,
                "format": "png",
                "data": where("PNG", lambda d: d[:24] == png(33, 17, [])[:24]),
            }
        ),
    ),
    case(
        "7.3",
        "JPEG",
        call("screenshot", format="jpeg", quality=50).gives(
            {"format": "jpeg", "data": where("JPEG", lambda data: data[:3] == b"\xff\xd8\xff")}
        ),
    ),
    case(
        "7.3",
        "supersampling smooths edges and keeps pixel sizes",
        square([20.5, 20], size_px=8),
        shows(
            {(15, 20): BLACK, (16, 20): (128,) * 3, (23, 20): WHITE, (24, 20): (128,) * 3},
            supersample=2,
        ),
    ),
    case(
        "7.3",
        "scale multiplies what is measured in pixels",
        call("camera", rect=[0, 0, 64, 64]),
        square(size_px=8),
        covers((32, 32, 16, 16), size=[128, 128], scale=2),
        covers(SQUARE, size=SMALL),
    ),
    case(
        "7.3",
        "a camera serves one picture alone",
        square(),
        covers((6, 6, 8, 8), size=SMALL, camera={"rect": [10, 10, 64, 64]}),
        covers(SQUARE),
        shot(camera={"rect": [0, 0, 0, 0]}).invalid("rect"),
    ),
    case(
        "7.3",
        "the field holds the weight in view",
        call("camera", rect=[0, 0, 32, 32]),
        square(blend="density", weight=3),
        shot(size=SMALL, field="a").gives(
            {
                "pixel_area": 0.25,
                "field": where("a sum of 12", lambda field: abs(as_array(field).sum() - 12) < 0.12),
            }
        ),
        restyle(blend="opaque"),
        shot(field="a").invalid("field", "density"),
        shot(field="ghost").fails("not_found", "ghost"),
    ),
    case(
        "4.22",
        "categories mix their colours, and their field is the total",
        call("camera", rect=[0, 0, 64, 64]),
        create(
            [[20.5, 20.5]] * 4,
            data={"kind": ["x", "x", "x", "y"]},
            style={
                "blend": "density",
                "color_by": "kind",
                "colormap": ["#ff0000", "#0000ff"],
                "range": [0, 8],
            },
        ),
        shot(size=SMALL, field="a").gives(
            {
                "field": where("a sum of 4", lambda field: as_array(field).sum() == 4),
                "data": where("a half-opaque mix", _is_mixed),
            }
        ),
    ),
    case(
        "7.3",
        "a figure has no counters, and a quick draft is exact",
        square(),
        covers(SQUARE, overlay="figure"),
        shot(overlay="hud", draft=True).gives({"sampled": False, "frame": between(0)}),
    ),
    case(
        "7.3",
        "the guides can be left out",
        square(),
        call("view", axes=True, grid=True),
        covers(SQUARE, guides=False),
    ),
    case(
        "7.3",
        "depth is the distance along the view to opaque sprites",
        look([0, 0, 32], projection="perspective", fov=90),
        square([-9, 9, 8]),
        square([12, 12, 0], id="b", opacity=0.9),
        shot(size=[64, 48], depth=True).gives(
            {
                "depth": where(
                    "48 rows of f4, with 24 at (23, 15) and infinity at (41, 15)",
                    lambda depth: (
                        (d := as_array(depth)).shape == (48, 64)
                        and d.dtype.str[1:] == "f4"
                        and abs(d[15, 23] - 24) < 0.01
                        and d[15, 41] == INF
                    ),
                )
            }
        ),
    ),
    case(
        "7.3",
        "bad screenshots",
        *(shot(size=bad).invalid("size") for bad in ([0, 8], [8], [8, 1.5], 8)),
        *(shot(supersample=bad).invalid("supersample") for bad in (0, 5)),
        *(call("screenshot", format="jpeg", quality=bad).invalid("quality") for bad in (0, 101)),
        call("screenshot", format="gif").invalid("format"),
        call("screenshot", path="picture.png").invalid("path"),
    ),
    case(
        "7.7",
        "columns keep their precision",
        create(typed("f4", [[1, 2]]), value=typed("i2", [3]), color=[[1, 0.2, 0]]),
        holds(
            count=1,
            sprites={
                "position": typed_as("f4", [[1, 2, 0]]),
                "value": typed_as("f8", [3]),
                "color": typed_as("u1", [[255, 51, 0, 255]]),
            },
        ),
        create([[5049158.31, 0.1, 1e-300]]),
        has_columns(
            position=where(
                "the same doubles", lambda p: as_array(p).tolist() == [[5049158.31, 0.1, 1e-300]]
            )
        ),
    ),
    case(
        "7.8",
        "objects come in the order of creation",
        create(row(1, 2), id="b/2"),
        create([], id="a"),
        create(id="b/1"),
        restyle(layer=1),
        lists("b/2", "a", "b/1"),
        call("list", id="a").gives({"objects": [{"id": "a", "count": 0}]}),
        call("list", id="b/").gives({"objects": []}),
        call("list", prefix="b/").gives(
            {"objects": [{"id": "b/2", "count": 2}, {"id": "b/1", "count": 1}]}
        ),
    ),
    case(
        "7.8",
        "details say how the scene is drawn",
        square(opacity=0.5, layer=2, space="screen", visible=False),
        create(row(1, 2), id="b", value=[3, 8]),
        call("view", background="#ff0000", axes=True),
        call("list", details=True).gives(
            {
                "objects": [
                    {"blend": "alpha", "layer": 2, "space": "screen", "visible": False},
                    {"blend": "opaque", "range": [3, 8]},
                ],
                "background": [1, 0, 0, 1],
                "guides": True,
            }
        ),
    ),
    case(
        "7.9",
        "it counts the scene and the last picture",
        texture([[RED]]),
        square(SPOT, SPOT),
        square([1e6, 1e6], id="far"),
        covers(SQUARE),
        call("stats").gives(
            {
                **dict.fromkeys(_COUNTS.split(), between(0)),
                "objects": 2,
                "sprites": 3,
                "non_finite": 0,
                "indexed": 0,
                "textures": 1,
                "clients": between(2),
                "objects_drawn": 1,
                "sprites_drawn": 2,
                "backend": mentions(),
            }
        ),
    ),
    case("7.12", "it needs a recording", call("playback", step=0).fails("unsupported")),
    case(
        "7.12",
        "it seeks both ways, clamped to the ends",
        _RECORD_THREE_STEPS,
        call("playback", step=1).gives({"step": 1, "steps": 3, "rate": 0, "duration": between(0)}),
        covers(SQUARE),
        call("playback", step=99).gives({"step": 2}),
        has_columns(position=[[30, 20, 0]]),
        call("playback", step=0),
        has_columns(position=[[10, 20, 0]]),
        call("playback", time=1e9, rate=0).gives({"time": between(0, 600), "step": 2}),
        call("playback", time=0, step=0).invalid("time", "step"),
        create().fails("unsupported"),
        call("view", background="#0000ff"),
        shows({(0, 0): BLUE}),
    ),
    case(
        "9.5",
        "it says where it listens, takes its size from --size, and ends cleanly",
        Serve(untouched=True),
        call("hello").gives({"size": FRAME}),
        shot().gives({"width": FRAME[0], "height": FRAME[1]}),
    ),
    case(
        "7.12",
        "a person seeks through input, and the panel has the recording's timeline",
        _RECORD_THREE_STEPS,
        call("input", type="seek", time=1e9),
        call("panel").gives({"timeline": {"steps": 3, "step": 2}, "playing": False}),
        call("input", type="seek", step=1),
        has_columns(position=[[20, 20, 0]]),
    ),
    case(
        "7.3",
        "a look changes one picture",
        with_data(row(0), heat=[5]),
        shot(**_PIXEL, look=_look(color_by="heat", colormap="gray", range=[5, 6])).gives(_BLACK),
        shot(**_PIXEL, look=_look(where={"heat": {"min": 6}})).gives(_BLACK),
        shot(**_PIXEL, look=_look(visible=False) | {"background": [1, 1, 1]}).gives(_WHITE),
        shot(**_PIXEL, look={"clip": [[1, 0, 0, -1]]}).gives(_BLACK),
        shot(**_PIXEL).gives(_WHITE),
        shot(look=_look(color_by="mass")).invalid("mass"),
        shot(look={"objects": [{"id": "b"}]}).fails("not_found", "b"),
    ),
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
