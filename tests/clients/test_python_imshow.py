"""`Scene.imshow`, against what Matplotlib then draws and what its mappable gives."""

import io
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import spritecast as sc

ROW = np.column_stack([np.arange(8) + 0.5, np.full(8, 0.5)])
ENDS = {"colors": ["red", "blue"], "under": "lime", "over": "yellow", "bad": "cyan"}


@pytest.fixture(scope="module")
def shared_scene(server_path):
    with sc.spawn(headless=True, backend="cpu") as scene:
        yield scene


@pytest.fixture
def scene(shared_scene):
    shared_scene.clear()
    shared_scene.view(legend=None, ticks=None)
    shared_scene.camera(rect=(0, 0, 8, 1), stretch=True)
    return shared_scene


@pytest.fixture
def ax():
    return FigureCanvasAgg(Figure(figsize=(2, 1), dpi=150)).figure.add_axes((0.2, 0.2, 0.6, 0.6))


def colors_at(ax, points):
    """What the finished figure shows at these data coordinates."""
    ax.figure.canvas.draw()
    x, y = ax.transData.transform(points).astype(int).T
    return np.asarray(ax.figure.canvas.buffer_rgba())[::-1][y, x]


@pytest.mark.parametrize(
    "camera",
    [
        {"rect": (1e3, -4e-9, 50, 8e-9), "stretch": True},
        {"rect": (1e3, -25, 50, 50), "flip_y": True},
        {
            "projection": "orthographic",
            "position": (1025, 0, 9),
            "target": (1025, 0, 0),
            "height": 50,
        },
    ],
)
def test_a_point_is_where_matplotlibs_axes_say(scene, ax, camera):
    point = (1010, 2e-9 if camera.get("stretch") else 12)
    scene.create("a", [point], color="red", size_px=4)
    scene.view(ticks={"x": "cost ($ or $)", "y": "v"})
    image = scene.imshow(ax, camera=camera)
    assert image.get_array().shape == (90, 180, 4)
    assert colors_at(ax, [point]).tolist() == [[255, 0, 0, 255]]
    red = (image.get_array()[..., :3] == (255, 0, 0)).all(axis=2)
    assert red.any(axis=0).sum() == 6
    assert not image.get_array()[~red][:, :3].any()
    assert (ax.get_xlabel(), ax.get_ylabel()) == (r"cost (\$ or \$)", "v")


def test_a_3d_view_has_no_frame(scene, ax):
    scene.imshow(ax, camera={"position": (1, 2, 3), "target": (0, 0, 0)})
    assert not ax.axison


@pytest.mark.parametrize(
    "look",
    [
        {},
        {"colormap": "inferno", "norm": "log", "range": (0.1, 20)},
        {"colormap": ENDS, "range": (9, 0.2)},
        {"range": (3, 3)},
    ],
)
def test_the_mappable_has_the_pictures_colours(scene, ax, look):
    values = np.array([-2, 0.13, 0.7, 3, 4.4, 11, 37, np.nan])
    values = np.full(8, 3) if look.get("range") == (3, 3) else values
    scene.create("other", [(-9, -9)], value=[1e9])
    scene.create("a", ROW, value=values, shape="square", size_px=9, **look)
    scene.view(legend=["ghost", "a", "other"])
    mappable = scene.imshow(ax)
    expected = mappable.to_rgba(np.ma.masked_invalid(values)) * 255
    np.testing.assert_allclose(colors_at(ax, ROW), expected, atol=1.01)
    ax.figure.colorbar(mappable)


def test_a_densitys_mappable_has_the_range_of_that_picture(scene, ax):
    gas = scene.create("gas", ROW + 0.01, weight=2.0 ** np.arange(8), blend="density", norm="log")
    mappable = scene.imshow(ax, gas)
    picture, field, _ = scene.screenshot(size=(180, 90), field=gas)
    np.testing.assert_allclose(mappable.to_rgba(field[field > 0]) * 255, picture[field > 0], atol=3)


def test_categories_are_named_in_the_colour_bar_and_the_legend(scene, ax):
    kinds = ["$a$", "_b", "c", "d"] * 2
    scene.create("a", ROW, data={"kind": kinds}, color_by="kind", shape="square", size_px=9)
    mappable = scene.imshow(ax)
    np.testing.assert_allclose(
        colors_at(ax, ROW), mappable.to_rgba(np.arange(8) % 4) * 255, atol=0.5
    )
    bar = ax.figure.colorbar(mappable)
    ax.figure.savefig(io.BytesIO(), format="pdf")
    names = [r"\$a\$", "\u200b_b", "c", "d"]
    assert [label.get_text() for label in bar.ax.get_yticklabels()] == names
    assert [label.get_text() for label in ax.legend().get_texts()] == names


def test_times_are_dates_in_the_colour_bar(scene, ax):
    days = np.datetime64("2024-03-01") + np.arange(8)
    scene.create("a", ROW, data={"day": days}, color_by="day")
    bar = ax.figure.colorbar(scene.imshow(ax))
    ax.figure.canvas.draw()
    assert "2024-03-05" in [label.get_text() for label in bar.ax.get_yticklabels()]


def test_misuse_is_named(scene, ax):
    scene.create("plain", ROW)
    with pytest.raises(sc.Error, match="no object 'ghost'"):
        scene.imshow(ax, "ghost")
    with pytest.raises(ValueError, match="no numbers or texts give 'plain'"):
        scene.imshow(ax, "plain")
    with pytest.raises(TypeError, match="'depth'"):
        scene.imshow(ax, depth=True)
    assert not ax.images


def test_matplotlib_is_not_imported_before_it_is_needed():
    program = "import spritecast as sc, sys; sc.Scene.imshow; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_discs_stay_round_when_the_layout_moves_their_axes(scene):
    scene.create("a", ROW, value=ROW[:, 0], size_px=8)
    figure = FigureCanvasAgg(Figure(figsize=(4, 2), layout="constrained")).figure
    image = scene.imshow(figure.add_subplot())
    figure.colorbar(image)
    figure.canvas.draw()
    height, width = image.get_array().shape[:2]
    assert image.axes.bbox.height / image.axes.bbox.width == pytest.approx(height / width, 0.01)
