"""`view.ticks`: what they say, where they are, and how people move a plot."""

import numpy as np
import pytest
from scipy import ndimage

from support.stage import centroid, extent, lit, showing
from viewer.desktop import until
from viewer.reading import reads

MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
RED = (255, 0, 0)
PHASE_SPACE = [0, -2e7, 4e-3, 4e7]


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server("--size", "480x320", "--backend", "cpu")


@pytest.fixture
def wire(server):
    with server.connect() as wire:
        wire.call("clear")
        wire.call("view", ticks={"x": "place", "y": "speed"}, legend=None, box=None, grid=False)
        wire.call("camera", rect=PHASE_SPACE, stretch=True)
        yield wire


def mark(wire, *position):
    style = {"shape": "square", "size_px": 4, "color": "#ff0000"}
    wire.call("create", id="mark", sprites={"position": [position]}, style=style)


def marked(wire, **keys):
    return centroid(showing(wire.picture(**keys), RED))


def plot_of(picture):
    """The left, top, width and height of what the frame encloses."""
    regions, _ = ndimage.label(~showing(picture, (234, 236, 240)))
    return extent(regions == regions[len(regions) // 2, regions.shape[1] // 2])


@pytest.mark.parametrize(
    ("low", "length", "value", "label", "offset"),
    [
        (-1, 1.3, -0.4, f"{MINUS}0.4", ""),
        (0, 4e-3, 3e-3, "0.003", ""),
        (-2e7, 4.1e7, 1e7, "1", f"{TIMES}10⁷"),
        (0, 3e-19, 1.5e-19, "1.5", f"{TIMES}10⁻¹⁹"),
        (1500.001, 0.5, 1500.3, "0.3", "+ 1500"),
        (-6.2e9 - 5e-3, 4.5e-3, -6.2e9 - 2e-3, f"{MINUS}0.002", f"{MINUS} 6.2{TIMES}10⁹"),
        (1e6 - 2e-6, 5e-6, 1e6 + 2e-6, "2", f"{TIMES}10⁻⁶ + 10⁶"),
    ],
)
def test_a_round_value_has_its_tick_and_label(wire, low, length, value, label, offset):
    wire.call("camera", rect=[low, low, length, length], stretch=True)
    mark(wire, value, value)
    picture = wire.picture()
    (left, top, _, height), (x, y) = plot_of(picture), marked(wire).round().astype(int)
    bottom = top + height
    assert (
        lit(picture)[bottom + 4, x - 1 : x + 2].any()
        and lit(picture)[y - 1 : y + 2, left - 4].any()
    )
    assert reads(picture[bottom : bottom + 26, x - 30 : x + 30], label)
    assert reads(picture[y - 10 : y + 10, :left], label)
    assert reads(picture[bottom:], "place", 16) and reads(
        np.rot90(picture[:, :left], -1), "speed", 16
    )
    if offset:
        assert reads(picture[bottom:], offset) and reads(picture[:top], offset)
    else:
        assert not lit(picture)[: top - 8].any()


def test_labels_never_collide(wire):
    rng = np.random.default_rng(0)
    for _ in range(40):
        length = 10 ** rng.uniform(-25, 25)
        low = length * rng.normal() * 10 ** rng.uniform(0, 11)
        wire.call("camera", rect=[low, low, length, length], stretch=True)
        picture = wire.picture(size=[int(rng.integers(260, 480)), 200])
        left, top, _, height = plot_of(picture)
        ink = lit(picture)
        ticks = ndimage.label(ink[top + height + 4])[1]
        words = ndimage.binary_closing(np.pad(ink[top + height + 9 :][:16].any(axis=0), 9), [1] * 9)
        assert ndimage.label(words)[1] == ticks >= 1, (low, length)
        lines = ndimage.label(ink[top - 5 :, left - 16 : left - 9].any(axis=1)[: height + 12])[1]
        marks = ndimage.label(ink[top - 5 : top + height + 7, left - 4])[1]
        assert lines == marks >= 2, (low, length)


def test_the_plot_is_the_picture_without_ticks(wire, start_server, backend):
    wire = (
        start_server("--size", "480x320", "--backend", backend).connect()
        if backend == "gl"
        else wire
    )
    wire.call("view", ticks={}, legend="gas")
    wire.call("camera", rect=PHASE_SPACE, stretch=True)
    xy = np.random.default_rng(0).normal((0, 0), (3e-3, 2e7), (20_000, 2))
    kinds = {"kind": [f"a long name, number {i % 40}" for i in range(len(xy))]}
    wire.call("create", id="dots", sprites={"position": xy}, data=kinds, style={"color_by": "kind"})
    wire.call("update", id="dots", style={"size_px": 1})
    style = {"blend": "density", "size_px": 3}
    wire.call("create", id="gas", sprites={"position": xy, "value": xy[:, 0]}, style=style)
    keys = {"format": "rgba", "depth": True, "field": "gas"}
    whole, picture = wire.call("screenshot", **keys), wire.picture()
    left, top, width, height = plot_of(picture)
    inside = np.s_[top : top + height, left : left + width]
    bare = wire.call("screenshot", size=[width, height], ticks=False, **keys)
    assert picture[inside].tobytes() == bare["data"] and whole["pixel_area"] == bare["pixel_area"]
    for plane, empty in (("depth", np.inf), ("field", np.nan), ("weights", 0)):
        expected = np.full(picture.shape[:2], empty, np.float32)
        expected[inside] = bare[plane]
        np.testing.assert_array_equal(whole[plane], expected)
    for legend in ("gas", "dots"):
        wire.call("view", legend=legend)
        columns = np.nonzero((wire.picture(overlay="figure") != picture).any(axis=(0, 2)))[0]
        assert columns.min() > left + width and np.ptp(columns) > 60


def test_picks_queries_and_clicks_count_the_whole_picture(wire):
    mark(wire, 3e-3, 1e7)
    x, y = marked(wire).tolist()
    assert wire.call("pick", x=x, y=y)["id"] == "mark" and not wire.call("pick", x=x + 4, y=y)
    assert [wire.call("query", rect=[x + d, y - 2, 4, 4])["count"] for d in (-2, 2)] == [1, 0]
    wire.call("subscribe", events=["click"])
    for type in ("down", "up"):
        wire.call("input", type=type, x=x, y=y)
    click = wire.event()[1]
    assert click["hit"]["id"] == "mark"
    assert click["ray"]["origin"][:2] == pytest.approx([3e-3, 1e7], rel=0.02)
    mark(wire, -1e-4, 0)  # It would be in the left margin.
    assert wire.call("query", rect=[0, 0, 480, 320])["count"] == 0


@pytest.mark.parametrize("stretch", [True, False])
@pytest.mark.parametrize("scale", [1, 2])
def test_what_is_under_the_pointer_stays_there(wire, stretch, scale):
    view = {"size": [480 * scale, 320 * scale], "scale": scale, "overlay": "hud"}
    wire.call("camera", rect=[0, 0, 4, 4], stretch=stretch)
    mark(wire, 3, 1)
    x, y = marked(wire, **view).tolist()
    for type, dx, dy in (("down", 0, 0), ("move", -30, 20), ("up", -30, 20)):
        wire.call("input", type=type, x=x + dx, y=y + dy, size=view["size"])
    x, y = x - 30, y + 20
    for at, modifiers, changed in (
        ((x, y), [], [True, True]),
        ((x, 310 * scale), [], [True, False]),
        ((10, y), [], [False, True]),
        ((x, y), ["shift"], [True, False]),
        ((x, y), ["alt"], [False, True]),
    ):
        before = wire.call("camera")
        wheel = {"x": at[0], "y": at[1], "delta": 1, "modifiers": modifiers, "size": view["size"]}
        wire.call("input", type="wheel", **wheel)
        after = wire.call("camera")
        if "stretch" in before or all(changed):
            assert np.not_equal(before["rect"], after["rect"])[2:].tolist() == changed
        wire.call("input", type="leave")
        assert marked(wire, **view) == pytest.approx([x, y], abs=1.1)


def test_the_grid_meets_the_ticks(wire):
    wire.call("view", grid=True)
    wire.call("camera", rect=[-3e-4, -2.2e7, 4e-3, 4e7], stretch=True)
    picture = wire.picture()
    (left, top, width, height), ink = plot_of(picture), lit(picture)
    for ticks, lines in (
        (ink[top + height + 4, left:][:width], ink[top + height - 1, left:][:width]),
        (ink[top:, left - 4][:height], ink[top:, left][:height]),
    ):
        assert np.flatnonzero(lines) == pytest.approx(np.flatnonzero(ticks), abs=1)


@pytest.mark.parametrize("projection", ["perspective", "orthographic"])
def test_in_3d_they_lie_along_the_box_and_a_fit_has_room_for_them(wire, projection):
    wire.call("view", ticks={"x": "east", "y": "north", "z": "up"})
    wire.call("view", box=[[0, 100, 0], [40, 140, 3e1]])
    pose = {"position": [9, -7, 5], "target": [0, 0, 0], "up": [0, 0, 1], "projection": projection}
    wire.call("camera", **pose, fit=True)
    picture = wire.picture()
    assert all(reads(picture, label, 16) for label in ("east", "north", "up"))
    mark(wire, 40, 120, 0)
    x, y = marked(wire).round().astype(int)
    assert reads(picture[y : y + 30, x - 15 : x + 50], "120")
    wire.call("camera", position=[20, 120, 15], target=[0, 0, 0], projection="perspective")
    assert np.array_equal(wire.picture(), wire.picture(ticks=False))  # From inside there are none.


def test_the_window_zooms_one_axis_and_keeps_its_buttons_off_the_labels(open_window, backend):
    window = open_window(backend=backend)
    window.wire.call("view", ticks={"x": "place"})
    window.wire.call("camera", rect=PHASE_SPACE, stretch=True)
    mark(window.wire, 1e-3, 1e7)
    until(lambda: reads(window.pixels()[:-38], "place", 16) and showing(window.pixels(), RED).any())
    x, y = centroid(showing(window.pixels(), RED)).astype(int)
    window.do("mousemove", x, y, "keydown", "shift", "click", 4, "keyup", "shift")
    until(lambda: window.camera()["rect"][2] < 4e-3)
    assert window.camera()["rect"][1::2] == PHASE_SPACE[1::2]
    window.click(10, y, button=4)
    until(lambda: window.camera()["rect"][3] < 4e7)
    _, bottom, width, height = window.camera()["rect"]
    assert width == pytest.approx(4e-3 * 0.85)
    assert (1e7 - bottom) / height == pytest.approx(0.75, abs=0.003)
