"""The colours and sizes that a file's points get."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spritecast._files.model.errors import FileError
from spritecast._files.style.options import StyleOptions
from support.files import colors_of, frames_of


@pytest.fixture
def keys(tmp_path):
    def keys(text, frames_by=None, **look):
        (tmp_path / "points.txt").write_text(text)
        frames = frames_of(tmp_path / "points.txt", StyleOptions(**look), frames_by=frames_by)
        found = [frame.keys for frame in frames]
        return found if frames_by else found[0]

    return keys


@pytest.mark.parametrize(
    "text",
    [
        "x y Red Green Blue\n0 0 255 51 0",
        "x y r g b\n0 0 1 0.2 0",
        "x y red green blue\n0 0 65535 13107 0",
        "x y r g b a\n0 0 255 51 0 0",
        "x y r g b a\n0 0 255 51 0 1",
        "x y colour\n0 0 #FF3300",
        "0.5 0 0 255.0 51.0 0.0",
        "0.5 0 0 255 51 0 255",
        "0.5 0 0 -1200 255 51 0",
        "0.5 0 0 255 51 0 0.6 0.8 0",
    ],
)
def test_a_files_own_colours(keys, text):
    assert [*keys(text)["color"][0], 255][:4] == [255, 51, 0, 255]


def test_numbers_that_only_look_like_colours(keys, caplog):
    assert keys("x y z r g b\n0 0 1 17.2 18.1 19.3\n1 1 2 15.5 16.5 17.5")["value"].tolist() == [
        1,
        2,
    ]
    assert "color" not in keys("0.5 0 1 9 20 30 40\n0.5 0 2 9 20 30 41")
    assert "4,5,6 or 5,6,7" in caplog.text
    assert_array_equal(keys("0 0 1 9 20 30 40", color_by=["5", "6", "7"])["color"], [[20, 30, 40]])


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x y vx vy\n0 0 3 4\n1 1 0 1", [5, 1]),
        ("id x y when magnitude\n1 0 0 noon 6.5\n2 1 1 dusk 7", [6.5, 7]),
        ("x y z a b\n0 0 8 1 1\n1 1 9 2 2", [8, 9]),
        ("x,y,z,u,v,w\n0,0,8,1,1,\n1,1,9,2,2,", [8, 9]),
    ],
    ids=["speed", "the only quantity", "height", "an empty column"],
)
def test_default_values(keys, text, values):
    assert keys(text)["value"].tolist() == values


def test_kinds_keep_their_colours_and_a_range_only_widens(keys):
    text = "t x y kind heat\n0 0 0 oak 1\n0 1 1 elm 5\n1 0 0 ash 2\n1 1 1 Oak 9"
    first, second = (colors_of(frame).tolist() for frame in keys(text, "t"))
    assert first[0] == second[1]
    assert len({tuple(color) for color in first + second}) == 3
    assert [frame["range"] for frame in keys(text, "t", color_by=["heat"])] == [(1, 5), (1, 9)]


def test_sizes_follow_the_spacing_at_any_scale(keys):
    grid = np.indices((6, 6, 6)).reshape(3, -1).T

    def size(scale):
        return keys("\n".join(f"{x} {y} {z}" for x, y, z in grid * scale))["size"] / scale

    assert 0.2 < size(1.0) < 1
    assert_allclose([size(1e-12), size(1e24)], size(1.0))


def test_sizes_from_a_column(keys):
    text = "x y radius mass\n0 0 0.5 10\n9 9 1 30"
    assert keys(text)["size"].tolist() == [1, 2]
    light, heavy = keys(text, size="mass")["size"]
    assert 0 < 4 * light < heavy < 9
    assert np.ndim(keys("lon lat radius\n0 0 500\n9 9 800")["size"]) == 0


@pytest.mark.parametrize(
    ("look", "message"),
    [
        ({"color_by": ["mas"]}, "--color-by: there is no column 'mas'; the columns are x, y, mass"),
        ({"color_by": ["mass"]}, "line 4, mass: 'heavy' is not a number"),
        ({"color_by": ["x", "y"]}, "--color-by takes one column"),
        ({"color_by": ["x", "y", "x"]}, "line 3: .* is not a colour"),
        ({"color_by": ["none"], "colormap": "magma"}, "--colormap and --range need --color-by"),
        ({"size": "weight"}, "--size: there is no column 'weight'"),
    ],
)
def test_a_choice_that_cannot_be_met(keys, look, message):
    with pytest.raises(FileError, match=message):
        keys("x y mass\n0 0 1\n-1 1 2\n2 2 heavy", **look)
