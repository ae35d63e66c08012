"""A colour map's bad, under and over colours, and a missing label's."""

import numpy as np
import pytest

from support.stage import BLUE, CYAN, GREEN, RED, WHITE, YELLOW, rgb

COLORMAP = {
    "colors": [rgb(CYAN), rgb(YELLOW)],
    "bad": rgb(BLUE),
    "under": rgb(RED),
    "over": rgb(GREEN),
}


def drawn(stage, column, count, **style):
    sprites = {"position": [[4 + 8 * i, 4] for i in range(count)]}
    style = {"color_by": "v", "colormap": COLORMAP, "shape": "square", "size": 8} | style
    stage.call("create", id="a", sprites=sprites, data={"v": column}, style=style)
    return [tuple(color) for color in stage.picture()[4, 4::8, :3][:count].tolist()]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("norm", ["linear", "log"])
def test_only_values_past_an_end_are_under_or_over(stage, dtype, norm):
    low, high = ends = np.array([1e-9, 0.1], dtype)
    past = np.nextafter(ends, np.array([0, 1], dtype))
    values = np.array([np.nan, -np.inf, 0, past[0], low, high, past[1], np.inf], dtype)
    wanted = [BLUE, RED, RED, RED, CYAN, YELLOW, GREEN, GREEN]
    assert drawn(stage, values, 8, range=[1e-9, 0.1], norm=norm) == wanted
    wanted = [BLUE, GREEN, GREEN, GREEN, YELLOW, CYAN, RED, RED]
    assert drawn(stage, values, 8, range=[0.1, 1e-9], norm=norm) == wanted


def test_a_density_has_them_too(stage):
    assert drawn(stage, [-1, 0.001, 2], 3, range=[0, 1], blend="density") == [RED, CYAN, GREEN]


def test_a_clear_colour_hides_its_rows(stage):
    stage.call("view", background=rgb(WHITE))
    colormap = COLORMAP | {"under": [0, 0, 0, 0]}
    assert drawn(stage, [-1, 0], 2, range=[0, 1], colormap=colormap) == [WHITE, CYAN]


def test_a_missing_label_or_integer_is_bad_and_takes_no_other_colour(stage):
    assert drawn(stage, ["c", "", "a", "b"], 4) == [CYAN, BLUE, CYAN, YELLOW]
    column = {"integers": [5, 0, 9], "missing": [False, True, False]}
    assert drawn(stage, column, 3) == [CYAN, BLUE, YELLOW]
