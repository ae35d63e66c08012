"""The "figure" overlay: the heading, legends, the tripod and the scale bar."""

import numpy as np
import pytest

from support.stage import centroid, extent, showing
from viewer.reading import reads

GROUNDS = pytest.mark.parametrize("background", ["#000000", "#ffffff"])
MINUS, TIMES = "\N{MINUS SIGN}", "\N{MULTIPLICATION SIGN}"
BLUE_TO_RED = ["#0000ff", "#ff0000"]


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server("--size", "480x320", "--backend", "cpu")


@pytest.fixture
def wire(server):
    with server.connect() as wire:
        wire.call("clear")
        wire.call("step")  # It has no label, as an earlier test's may.
        wire.call(
            "view", background="#ffffff", title=None, legend=None, scale_bar=None, tripod=False
        )
        wire.call("camera", rect=[0, 0, 480, 320])
        yield wire


def legend(wire, values, id="heat", **style):
    sprites = {"position": [[-99, 0]] * len(values), "value": values}
    wire.call("create", id=id, sprites=sprites, style={"colormap": BLUE_TO_RED} | style)
    wire.call("view", legend=id)
    return wire.picture(overlay="figure")[:250, -150:]


@pytest.mark.parametrize("size", [[480, 320], [480, 640]])
def test_a_list_of_legends_shows_each_apart_from_the_others(wire, size):
    colors = {"red": [255, 0, 0], "green": [0, 255, 0], "blue": [0, 0, 255]}
    for id, color in colors.items():
        legend(wire, [0, 1], id=id, colormap=[np.divide(color, 255).tolist()] * 2)
    wire.call("create", id="plain", sprites={"position": [[-99, 0]]})
    wire.call("view", legend=["red", "ghost", "plain", "green", "blue"])
    picture = wire.picture(overlay="figure", size=size)
    bars = [extent((picture[..., :3] == color).all(axis=2)) for color in colors.values()]
    assert all(width == 14 and height >= 110 for _, _, width, height in bars)
    (x, y, _, _), (next_x, next_y, _, _), _ = bars
    assert next_y > y + 110 if size[1] > 320 else next_x < x - 14
    assert all(reads(picture, id, 16) for id in colors)


@GROUNDS
def test_a_legend_has_a_title_and_round_ticks_where_their_colours_are(wire, background):
    wire.call("view", background=background)
    corner = legend(wire, [-250, 1750], id="a long name.csv: heat")
    assert reads(corner[:40], "heat", 16)
    assert not reads(corner, "1750", 16)
    bar = (corner[..., 1] == 0) & (corner[..., :3].sum(axis=2) > 250)
    x, top, _, height = extent(bar)
    for value in (0, 500, 1000, 1500):
        share = (value + 250) / 2000
        y = round(top + height * (1 - share))
        assert reads(corner[y - 10 : y + 10], str(value), 16)
        assert corner[y, x, 0] == pytest.approx(255 * share, abs=3)
    wire.call("remove", id="a long name.csv: heat")
    assert np.array_equal(wire.picture(overlay="figure"), wire.picture())


@pytest.mark.parametrize(
    ("ends", "norm", "labels"),
    [
        ([-1, 0.3], "linear", [f"{MINUS}1.0", "0.2"]),
        ([100000.5, 100001.5], "linear", ["100000.6", "100001.4"]),
        ([0, 3e12], "linear", [f"5{TIMES}10¹¹", f"2.5{TIMES}10¹²"]),
        ([-1e308, 1e308], "linear", [f"5{TIMES}10³⁰⁷"]),
        ([0.5, 2000], "log", ["10", "1000"]),
        ([2, 60], "log", ["20", "50"]),
        ([1e-9, 1e9], "log", ["10⁻⁶", "10⁹"]),
        ([101, 109], "log", ["102", "108"]),
    ],
)
def test_ticks_suit_the_range(wire, ends, norm, labels):
    corner = legend(wire, ends, norm=norm)
    assert [label for label in labels if not reads(corner, label, 16)] == []


@pytest.mark.parametrize("table", ["links", "faces"])
def test_the_values_of_elements_have_a_legend(wire, table):
    expected = legend(wire, [-250, 1750])
    named = {"pairs": [[0, 1]] * 2} if table == "links" else {"triangles": [[0, 1, 1]] * 2}
    keys = {table: named | {"value": [1750, -250]}, "style": {"colormap": BLUE_TO_RED}}
    wire.call("create", id="heat", sprites={"position": [[-99, 0]] * 2}, **keys)
    assert (wire.picture(overlay="figure")[:250, -150:] == expected).all()


def test_a_log_legend_puts_each_decade_at_its_colour(wire):
    corner = legend(wire, [1, 1000], norm="log")
    _, top, _, height = extent(corner[..., 1] == 0)
    y = top + height // 3
    assert reads(corner[y - 10 : y + 10], "100", 16)


def test_categories_get_swatches_of_their_sprites_colours(wire):
    names = ["Fe", "\N{GREEK SMALL LETTER ALPHA}-Al₂O₃", "Fe", "water"]
    sprites = {"position": [[20 + 40 * i, 300] for i in range(4)]}
    style = {"color_by": "phase", "shape": "square", "size": 9}
    wire.call("create", id="a", sprites=sprites, data={"phase": names}, style=style)
    wire.call("view", legend="a")
    picture = wire.picture(overlay="figure")
    corner = picture[:150, -150:]
    assert reads(corner[:40], "phase", 16)
    for i, name in enumerate(names):
        y = round(centroid(showing(corner, picture[300, 20 + 40 * i, :3]))[1])
        assert reads(corner[y - 11 : y + 11], name, 16)

    many = {"phase": [f"grain {i}" for i in range(200)]}
    wire.call("create", id="a", sprites={"position": [[-99, 0]] * 200}, data=many, style=style)
    assert reads(wire.picture(overlay="figure")[-70:, -150:], "and 189 more")


@pytest.mark.parametrize(
    ("span", "label"),
    [
        (0.05, "2024-03-01 00:00:00.02"),
        (100, "2024-03-01 00:01:00"),
        (86400, "2024-03-01 12:00"),
        (5 * 86400, "2024-03-04"),
        (300 * 86400, "2024-07"),
        (1e9, "2040"),
    ],
)
def test_times_get_round_dates(wire, span, label):
    data = {"t": {"times": [1709251200, 1709251200 + span]}}
    sprites = {"position": [[-99, 0]] * 2}
    wire.call("create", id="a", sprites=sprites, data=data, style={"color_by": "t"})
    wire.call("view", legend="a")
    assert reads(wire.picture(overlay="figure")[:250, -220:], label, 16)


def swatches(wire, codes, names, **style):
    """Whether each row's colour is in the legend, the rows' colours, and the picture."""
    places = [[5 + 10 * (i % 20), 300 + 10 * (i // 20)] for i in range(len(codes))]
    style = {"color_by": "kind", "shape": "square", "size": 8} | style
    data = {"kind": {"codes": codes, "names": names}, "row": list(range(len(codes)))}
    wire.call("create", id="a", sprites={"position": places}, data=data, style=style)
    wire.call("view", legend="a")
    picture = wire.picture(overlay="figure")
    colors = np.array([picture[y, x, :3] for x, y in places], int)
    return [showing(picture[:, 220:], color).sum() > 50 for color in colors], colors, picture


def test_forty_categories_have_distinct_colours_and_all_have_swatches(wire):
    listed, colors, _ = swatches(wire, list(range(40)), [f"type {i}" for i in range(40)])
    assert all(listed)
    distances = np.linalg.norm(colors[:, None] - colors, axis=2)
    assert distances[np.triu_indices(40, 1)].min() >= 32


def test_only_the_categories_that_are_drawn_have_swatches(wire):
    names = [f"k{i:03}" for i in range(300)]
    listed, colors, picture = swatches(wire, [5, 45, 120, 205, 260, 299], names)
    assert all(listed)
    assert reads(picture[:200, -150:], "k299", 16)

    def listed_now():
        corner = wire.picture(overlay="figure")[:, 220:]
        return [showing(corner, color).sum() > 50 for color in colors]

    wire.call("update", id="a", offset=0, data={"kind": ["k045"]})
    assert listed_now() == [False] + [True] * 5
    wire.call("update", id="a", style={"where": {"row": {"max": 3}}})
    assert listed_now() == [False, True, True, True, False, False]
    wire.call("update", id="a", offset=5, data={"row": [0]})
    assert listed_now() == [False, True, True, True, False, True]


def test_a_missing_label_is_named_last(wire):
    listed, colors, picture = swatches(wire, [0, 1], ["", "water"])
    assert all(listed)
    assert colors[0].tolist() == [128] * 3
    assert reads(picture[55:90, -150:], "(missing)", 16)


def test_a_density_has_its_units_and_the_pictures_range(wire):
    sprites = {"position": [[100, 100], [200, 200]], "weight": [100, 800]}
    style = {"blend": "density", "shape": "square", "size": 10}
    wire.call("create", id="mass", sprites=sprites, style=style)
    wire.call("view", legend="mass", scale_bar="kpc")
    corner = wire.picture(overlay="figure")[:280, -150:]
    assert reads(corner, "weight / kpc²")
    assert reads(corner[50:130], "6", 16)


@pytest.mark.parametrize(
    ("camera", "label", "pixels"),
    [
        ({"rect": [0, 0, 4.8e-3, 3.2e-3]}, "0.001 µm", 100),
        (
            {"position": [0, 0, 20], "target": [0, 0, 0], "fov": 90, "projection": "perspective"},
            "10 µm",
            80,
        ),
    ],
)
def test_the_scale_bar_is_round_and_true_at_the_target(wire, camera, label, pixels):
    wire.call("camera", **camera)
    wire.call("view", scale_bar="µm")
    corner = wire.picture(overlay="figure")[-60:, -200:]
    assert reads(corner, label, 16)
    assert extent(corner[-24:, :, 0] < 128)[2] == pixels


def test_the_tripod_turns_with_the_camera(wire):
    def arms():
        corner = wire.picture(overlay="figure")[-120:, :120, :3].astype(int)
        strong = np.ptp(corner, axis=2) > 60
        return [centroid(strong & (corner.argmax(axis=2) == axis)) - 60 for axis in range(3)]

    wire.call("view", tripod=True)
    wire.call("camera", position=[0, -9, 0], target=[0, 0, 0], up=[0, 0, 1], flip_y=False)
    x, y, z = arms()
    assert x[0] > 15 and z[1] < -15 and abs(y).max() < 10
    wire.call("camera", position=[-9, 0, 0])
    x, y, z = arms()
    assert y[0] < -15 and z[1] < -15 and abs(x).max() < 10


def test_a_figure_has_no_counters_and_is_the_same_at_twice_the_scale(wire):
    wire.call("view", title="Run 7", tripod=True, scale_bar="Å")
    wire.call("step", label="t = 4 ± 1 °C")
    legend(wire, [0, 1])
    small = wire.picture(overlay="figure")
    assert reads(small[:50], "Run 7", 22) and reads(small[:80], "t = 4 ± 1 °C", 16)
    assert not reads(small[:110], "sprites")
    large = wire.picture(overlay="figure", size=[960, 640], scale=2)
    assert reads(large[:100, :300], "Run 7", 44)

    def coarse(picture, side):
        return picture[..., :3].reshape(20, side, 30, side, 3).mean(axis=(1, 3))

    assert abs(coarse(small, 16) - coarse(large, 32)).max() < 16
