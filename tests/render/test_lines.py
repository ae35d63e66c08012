"""Lines, links and trails."""

import numpy as np
import pytest

from support.stage import BLUE, GREEN, RED, WHITE, assert_pixels, blocks, extent, lit, rgb, showing

CORNERS = [[20, 20.5], [100, 20.5], [100, 70.5], [20, 70.5]]


def linked(stage, position, links, columns=None, **style):
    sprites = {"position": position} | (columns or {})
    stage.call("create", id="a", sprites=sprites, style={"size": 0} | style, links=links)


def test_a_line_is_a_flat_bar_between_its_ends(stage):
    stage.add(
        "a",
        [[10, 20], [60, 80]],
        {"direction": [[20, 0], [0, -15]]},
        shape="line",
        length=2,
        size=4,
    )
    assert_pixels(stage.picture(), blocks((10, 18, 40, 4, WHITE), (58, 50, 4, 30, WHITE)))


@pytest.mark.parametrize("rise", [0, 7, 33, 80])
def test_the_thinnest_line_has_one_pixel_in_each_column(stage, rise):
    stage.add("a", [[10, 5.3]], shape="line", direction=[100, rise], size=0.01)
    assert set(lit(stage.picture())[:, 11:109].sum(axis=0)) == {1}


def test_a_line_that_passes_behind_the_eye_is_cut_and_keeps_its_depths(stage):
    stage.look(position=[0, 1, 0], target=[0, 1, -1], fov=90)
    stage.add("a", [[0, 0, 50]], shape="line", direction=[0, 0, -60], size_px=2)
    depth = stage.call("screenshot", format="rgba", depth=True)["depth"]
    assert extent(np.isfinite(depth)) == (63, 53, 2, 43)
    assert depth[53:, 64] == pytest.approx(48 / (np.arange(53, 96) + 0.5 - 48), rel=2e-3)


@pytest.mark.parametrize("shape", ["line", "rod"])
def test_each_half_of_a_link_has_its_rows_colour_and_is_picked_as_it(stage, shape):
    colors = {"color": [rgb(RED), rgb(GREEN), rgb(BLUE), rgb(RED)]}
    linked(stage, CORNERS, {"pairs": [[0, 1], [2, 1]], "size": 5, "shape": shape}, colors)
    picture = stage.picture()
    spots = [(58, 20), (62, 20), (100, 43), (100, 48)]
    assert [picture[y, x, :3].argmax() for x, y in spots] == [0, 1, 1, 2]
    assert [stage.picked(x, y) for x, y in spots] == [("a", 0), ("a", 1), ("a", 1), ("a", 2)]
    assert not lit(picture)[60:, :90].any()


def test_links_follow_their_rows_and_take_one_colour(stage):
    linked(stage, CORNERS, {"pairs": [[0, 1]], "color": rgb(GREEN)}, {"value": [1, 2, 3, 4]})
    stage.call("update", id="a", sprites={"position": np.add(CORNERS, [0, 10])})
    picture = stage.picture()
    assert extent(showing(picture, GREEN)) == extent(lit(picture)) == (20, 30, 80, 1)


def test_a_strip_breaks_at_nan_and_at_long_links(stage):
    points = np.array([[10, 10.5], [30, 10.5], [np.nan, 0], [50, 10.5], [70, 10.5], [120, 10.5]])
    linked(stage, points, {"pairs": "strip", "max_length": 20})
    assert_pixels(stage.picture(), blocks((10, 10, 20, 1, WHITE), (50, 10, 20, 1, WHITE)))


@pytest.mark.parametrize("rows", [3, 20_000])
def test_a_link_goes_with_either_of_its_rows(stage, rows):
    position = np.full((rows, 2), [20, 20.5])
    position[1], position[-1] = [60, 20.5], [100, 20.5]
    linked(stage, position, {"pairs": [[0, 1], [1, rows - 1]]})
    assert stage.extent() == (20, 20, 80, 1)
    stage.call("view", clip=[[1, 0, 0, 80]])
    assert stage.extent() == (20, 20, 40, 1)


@pytest.mark.parametrize("blend", ["auto", "additive"])
def test_a_trail_fades_with_age_and_keeps_its_length(stage, blend):
    stage.add("a", [[10, 30.5], [10, 60.5]], size=0, trail=4, blend=blend)
    for x in range(20, 90, 10):
        stage.call("step")
        stage.call("update", id="a", sprites={"position": [[x, 30.5], [x, 60.5]]})
    picture = stage.picture()
    assert extent(lit(picture)) == (40, 30, 40, 31)
    for y in (30, 60):
        assert picture[y, 45:85:10, 0] == pytest.approx([64, 128, 191, 255], abs=1)
    assert stage.picked(75, 60) == ("a", 1)


def test_a_trail_shows_when_its_row_has_left_the_view(stage):
    stage.add("a", [[10, 30.5]], trail=2)
    stage.call("step")
    stage.call("update", id="a", sprites={"position": [[1000, 30.5]]})
    assert stage.extent() == (10, 30, 118, 1)


@pytest.mark.parametrize("way", [[70, 70], [-70, -70], [70, -70], [-70, 70]])
def test_a_diagonal_midway_between_pixels_is_whole(stage, way):
    stage.add("a", [[64.5 - way[0] / 2, 48 - way[1] / 2]], shape="line", direction=way, size=1)
    assert set(lit(stage.picture())[15:80].sum(axis=1)) == {1}


@pytest.mark.parametrize(("blend", "opacity"), [("opaque", 1), ("alpha", 1), ("alpha", 0.5)])
@pytest.mark.parametrize("pairs", [[[0, 1]], [[1, 0]]])
def test_a_row_covers_the_round_end_of_a_link_that_slopes_towards_the_eye(
    stage, blend, opacity, pairs
):
    stage.look(position=[0, 0, 10])
    links = {"pairs": pairs, "size": 1, "color": rgb(GREEN, opacity)}
    linked(stage, [[0, 0, 0], [2, 0, 1.7]], links, size=2, color=rgb(RED), blend=blend)
    assert_pixels(stage.picture()[44:52, 56:64], RED)
    assert stage.pixel(68, 48)[1] > 100


@pytest.mark.gl
def test_blended_arrows_that_leave_the_view_are_sorted_alike_on_both_back_ends(cpu, gl):
    way = {"direction": [[2.564, 2.838, 0], [2.443, -0.269, 0]], "color": [rgb(RED), rgb(GREEN)]}
    for stage in (cpu, gl):
        stage.look(position=[2, 3, 7], target=[1, 1, 1], fov=50)
        stage.add("a", [[2.753, 0.483, -0.377], [1.044, 1.31, 0]], way, shape="arrow", opacity=0.5)
    expected, actual = (stage.picture(size=[48, 48]) for stage in (cpu, gl))
    assert expected[..., :2].min(axis=2).max() > 30, "they do not overlap"
    assert_pixels(actual, expected, within=3)
