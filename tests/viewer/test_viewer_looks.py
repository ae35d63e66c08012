"""A look gives the picture that the same change of the scene would, and changes no scene."""

import numpy as np
import pytest

import spritecast as sc
from support.wire import RpcError
from viewer.desktop import FLAT, until
from viewer.reading import reads

RANDOM = np.random.default_rng(0)
XYZ = RANDOM.normal(size=(20_000, 3)).astype("f4")
SIZES = RANDOM.uniform(0.02, 0.1, len(XYZ)).astype("f4")
DATA = {"heat": RANDOM.uniform(1, 9, len(XYZ)), "kind": RANDOM.choice(["a", "b", "c"], len(XYZ))}
SENT = {"data": DATA, "color_by": "heat", "range": (2, 3), "size": SIZES, "shape": "sphere"}
SENT |= {"where": {"heat": {"max": 8}}}


@pytest.fixture
def scene(start_server, backend):
    server = start_server("--backend", backend, "--size", "320x240")
    with sc.connect(server.address) as scene:
        scene.camera(position=(3, 2, 6), target=(0, 0, 0))
        scene.view(legend="a")
        yield scene


@pytest.mark.parametrize(
    ("look", "same"),
    [
        ({"colormap": "magma", "range": [1, 9], "norm": "log"},) * 2,
        ({"color_by": "kind"}, {"color_by": "kind", "range": None}),
        ({"color_by": "z"}, {"color_by": "z", "range": None, "data": DATA | {"z": XYZ[:, 2]}}),
        ({"color_by": None}, {"color_by": None, "range": None}),
        ({"scale": 2}, {"size": 2 * SIZES}),
        (
            {"where": {"heat": {"min": 4}, "kind": {"not": ["b"]}}},
            {"where": {"heat": {"min": 4, "max": 8}, "kind": {"not": ["b"]}}},
        ),
    ],
)
def test_a_look_is_that_change_of_style(scene, look, same):
    scene.create("a", XYZ, **SENT)
    before = scene.screenshot(overlay="figure")
    seen = scene.screenshot(overlay="figure", look={"objects": [{"id": "a", **look}]})
    assert np.array_equal(scene.screenshot(overlay="figure"), before)
    assert (seen != before).any()
    scene.create("a", XYZ, **SENT | same)
    assert np.array_equal(scene.screenshot(overlay="figure"), seen)


def test_a_larger_sprite_shows_although_the_sent_one_is_out_of_view(scene):
    scene.create("a", [(0, 0)], size=1, shape="square")
    flat = {"camera": {"rect": (1, -1, 2, 2)}, "size": (8, 8)}
    assert not scene.screenshot(**flat)[..., :3].any()
    assert scene.screenshot(**flat, look={"objects": [{"id": "a", "scale": 8}]}).all()


def test_a_log_scale_of_no_positive_number_is_refused(scene):
    scene.create("a", XYZ, data={"energy": -DATA["heat"]})
    with pytest.raises(sc.Error, match="a log scale needs numbers above 0"):
        scene.screenshot(look={"objects": [{"id": "a", "color_by": "energy", "norm": "log"}]})


def test_a_person_who_is_many_pictures_behind_saves_a_plot_with_distinct_columns(start_server):
    server = start_server("--size", "200x200")
    wire, other = server.connect(), server.connect()
    wire.call("view", ticks={"x": "kinetic", "y": "x"})
    data = {"x": [7], "index": [8]}
    wire.call("create", id="a", sprites={"position": [[1, 2]]}, data=data, style={"size": 1})
    wire.call("input", type="join")
    wire.call("input", type="seen", frame=0)
    wire.call("subscribe", events=["changed"])
    first, *_ = [wire.call("screenshot", overlay="hud")["frame"] for _ in range(12)]
    for type, at in ("down", 1), ("move", 199), ("up", 199):
        wire.call("input", type=type, x=at, y=at, modifiers=["ctrl"], frame=first)
    assert wire.call("input", type="csv").decode("utf-8-sig").splitlines() == [
        '"object","sprite index","kinetic","sprite y","z","x","index"',
        '"a",0,1,2,0,7,8',
    ]

    def others_see_an_error():
        picture = other.picture(overlay="hud", size=[600, 200])
        return reads(picture, "no object")

    with pytest.raises(RpcError):
        wire.call("input", type="hide", id="none")
    assert not others_see_an_error()
    with pytest.raises(RpcError):
        other.call("input", type="hide", id="none")
    assert others_see_an_error()


def test_a_look_outlives_its_column_and_tells_no_program_of_its_own(start_server):
    wire = start_server("--size", "64x64").connect()
    wire.call("input", type="join")
    wire.call("subscribe", events=["click"])

    def create(**data):
        wire.call("create", id="a", sprites={"position": [[0, 0]]}, data=data, style={"size": 1})

    create(m=[1])
    own = {"id": "a", "color_by": "z", "where": {"m": {"min": 0}}}
    wire.call("input", type="look", _look={"objects": [own]})
    wire.call("input", type="open", id="a")
    colored = wire.picture()
    for type in "down", "up":
        wire.call("input", type=type, x=32, y=32)
    assert wire.event()[1]["hit"]["data"] == {"m": 1}
    create(n=[1])
    assert wire.picture()[32, 32].tolist() == [255] * 4
    assert 'no data "m"' in wire.call("panel")["choices"]["problem"]
    create(m=[2])
    assert np.array_equal(wire.picture(), colored)


def test_the_window_marks_selects_saves_and_copies(open_window, tmp_path):

    window = open_window(cwd=tmp_path)
    window.wire.call("camera", rect=FLAT)
    sprites, data = {"position": [[300, 100], [330, 140]]}, {"mass": [1.25, 7.5]}
    window.wire.call("create", id="a", sprites=sprites, data=data, style={"size": 20})
    until(lambda: window.pixels()[100, 300].all())
    window.click(300, 100)
    window.click(330, 140)
    window.settle()
    until(lambda: reads(window.pixels(), "2: 50") and reads(window.pixels(), "mass: 7.5"))
    window.key("a", "e")
    (path,) = until(lambda: list(tmp_path.glob("spritecast-*.csv")))
    assert path.read_text("utf-8-sig").split()[1:] == [
        '"a",0,300,100,0,1.25',
        '"a",1,330,140,0,7.5',
    ]
    window.key("Escape", "c")
    code = until(lambda: window.run("xclip", "-o", "-selection", "clipboard"))
    assert '"rect": [0, 0, 480, 300]' in code and window.server.address in code
