"""Images, filters, fills and flipbooks."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from support.stage import (
    BLUE,
    CYAN,
    GREEN,
    MAGENTA,
    RED,
    SIX,
    WHITE,
    YELLOW,
    assert_pixels,
    blocks,
    lit,
    rgb,
)

PNG_SUITE = [
    "basi0g01", "basi6a08", "basn0g04", "basn0g16", "basn2c08", "basn2c16", "basn3p04", "basn4a08",
    "basn6a08", "s09n3p02", "tbbn3p08", "tbrn2c08",
]  # fmt: skip


def cells(colors, side):
    return np.array(colors, np.uint8).repeat(side, axis=0).repeat(side, axis=1)


@pytest.fixture
def book(stage):
    """A stage with a 3 x 2 sheet, whose frame n is the colour SIX[n]."""
    stage.texture("book", cells([SIX[:3], SIX[3:]], 4), columns=3, rows=2)
    return stage


def frames_at(stage, times, x=20):
    return [SIX.index(stage.at(time).pixel(x, 20)) for time in times]


@pytest.mark.parametrize("name", PNG_SUITE)
def test_png_suite(stage, shared_data, name):
    folder = shared_data / "pngsuite"
    values = np.array(json.loads((folder / "expected" / f"{name}.json").read_text()), float)
    side = int(np.sqrt(len(values) / 4))
    expected = values.reshape(side, side, 4)
    stage.call("texture", id="png", image=(folder / f"{name}.png").read_bytes())
    stage.add("a", [[0, 0]], texture="png", anchor=[0, 0])
    alpha = expected[..., 3:] / 255
    for background in (RED, CYAN):
        stage.call("view", background=rgb(background))
        over = expected[..., :3] * alpha + np.multiply(background, 1 - alpha)
        assert_pixels(stage.picture()[:side, :side], over, within=2)


def test_a_jpeg_texture(stage):
    encoded = io.BytesIO()
    Image.fromarray(cells([[RED, YELLOW], [CYAN, BLUE]], 16)).save(encoded, "JPEG", subsampling=0)
    stage.call("texture", id="jpeg", image=encoded.getvalue())
    stage.add("a", [[16, 16]], texture="jpeg")
    assert_pixels(stage.picture()[:32, :32], np.asarray(Image.open(encoded)), within=3)


def test_linear_filtering_ramps_between_texel_centres(stage):
    stage.texture("ramp", [[RED, BLUE]], filter="linear")
    stage.add("a", [[0, 0]], texture="ramp", size=[100, 10], anchor=[0, 0])
    mix = np.clip((np.arange(100) + 0.5 - 25) / 50, 0, 1)[:, None]
    assert_pixels(stage.picture()[5, :100], (1 - mix) * RED + mix * BLUE, within=2)


@pytest.mark.parametrize("size", [2, 5, 100])
@pytest.mark.parametrize("frame", [0, 1, 2])
def test_frames_of_an_unpadded_strip_do_not_bleed(stage, size, frame):
    stage.texture("strip", cells([[RED, GREEN, BLUE]], 15), columns=3, filter="linear")
    position = [[30.3, 40.6], [90.5, 50]]
    stage.add("a", position, {"rotation": [0, 0.6]}, texture="strip", size_px=size, frame=frame)
    picture = stage.picture()
    assert_pixels(picture[lit(picture)], SIX[frame])


@pytest.mark.parametrize("size", [3, 7.3, 16, 27])
@pytest.mark.parametrize("texels", [128, 100])
def test_a_minified_chequerboard_stays_an_even_grey_as_it_moves(stage, size, texels):
    board = np.indices((texels, texels)).sum(axis=0) % 2 * 255
    stage.texture("board", np.dstack([board] * 3), filter="linear")
    stage.add("a", [[40, 40]], {"drift": [[0.37, 0.23]]}, texture="board", size=size, spin=0.2)
    for time in range(4):
        picture = stage.at(time).picture()
        assert_pixels(picture[lit(picture)], (128, 128, 128), within=12)


@pytest.mark.parametrize("size", [1, 5, 11, 32, 90])
@pytest.mark.parametrize("blend", ["opaque", "alpha"])
def test_clear_black_texels_leave_no_dark_rim(stage, size, blend):
    inside = np.hypot(*(np.indices((32, 32)) - 15.5)) < 14
    stage.texture("blob", np.dstack([inside * 255] * 4), filter="linear")
    stage.call("view", background=rgb(RED))
    stage.add("a", [[64.3, 48.4]], texture="blob", size=size, blend=blend, rotation=0.3)
    picture = stage.picture()
    assert picture[..., 0].min() >= 253
    assert picture[48, 64, 1] > 128


def cut_out(alpha):
    return np.dstack([np.full((*alpha.shape, 3), 255), alpha])


def foliage(coverage, side=256):
    leaves = np.random.default_rng(0).random((side // 4, side // 4)) < coverage
    return 255 * leaves.repeat(4, 0).repeat(4, 1)


def plant(stage, size, **style):
    """Sprites at many offsets from the pixels. Returns the area of them all."""
    pitch = size + 1.37
    x, y = np.mgrid[0.3 : 128 - size : pitch, 0.2 : 96 - size : pitch].reshape(2, -1)
    stage.add("a", np.c_[x, y], texture="t", size=size, anchor=[0, 0], **style)
    return len(x) * size**2


CUT_OUTS = {
    "sparse leaves": foliage(0.1),
    "leaves": foliage(0.35),
    "dense leaves": foliage(0.8, side=200),
    "a fence": 255 * (np.indices((256, 256)) % 5 == 0).any(axis=0),
    "soft leaves": foliage(0.35) // 255 * 50 + 100,
}


@pytest.mark.parametrize("name", CUT_OUTS)
@pytest.mark.parametrize("filter", ["linear", "nearest"])
@pytest.mark.parametrize("billboard", ["screen", "none"])
def test_a_cut_out_keeps_its_coverage_at_every_size(stage, name, filter, billboard):
    alpha = CUT_OUTS[name]
    stage.texture("t", cut_out(np.hstack([alpha * 0 + 255, alpha])), columns=2, filter=filter)
    for size in (90, 64, 45, 32, 23, 16, 11, 8, 5, 3, 1.7):
        area = plant(stage, size, frame=1, blend="opaque", billboard=billboard)
        picture = stage.picture()
        assert_pixels(picture[lit(picture)], WHITE, within=2)
        # The smallest have only 2 x 2 or 4 x 4 texels.
        within = 0.16 if size < 4 else 0.05
        assert lit(picture).sum() / area == pytest.approx((alpha > 127).mean(), abs=within), size


def test_each_part_of_a_far_cut_out_keeps_its_coverage_and_is_picked_as_drawn(stage):
    stage.texture("t", cut_out(np.hstack([foliage(0.2), foliage(0.7)])), filter="linear")
    stage.add("a", [[0.3, 0.4]], texture="t", size=16, anchor=[0, 0])
    drawn = lit(stage.picture())[:16, :32]
    assert [half.mean() for half in np.hsplit(drawn, 2)] == pytest.approx([0.2, 0.7], abs=0.04)
    picked = [[bool(stage.picked(x, y)) for x in range(32)] for y in range(4)]
    np.testing.assert_array_equal(picked, drawn[:4])


@pytest.mark.parametrize("size", [60, 23, 9])
def test_a_far_cut_outs_outline_is_not_frayed(stage, size):
    disc = np.hypot(*(np.indices((256, 256)) - 127.5)) < 100
    stage.texture("t", cut_out(255 * disc), filter="linear")
    stage.add("a", [[64.3, 48.4]], texture="t", size=size)
    y, x = np.mgrid[0.5:96, 0.5:128]
    beyond = np.hypot(x - 64.3, y - 48.4) - size * 100 / 256
    sure = np.abs(beyond) > 0.35
    np.testing.assert_array_equal(lit(stage.picture())[sure], beyond[sure] < 0)


@pytest.mark.parametrize("size", [0.2, 1.4, 2, 4])
def test_a_far_cut_out_shows_just_if_a_near_one_does(stage, size):
    speck = np.zeros((256, 256), int)
    speck[100, 100] = 255
    stage.texture("t", cut_out(np.hstack([speck, speck * 0 + 100])), columns=2, filter="linear")
    stage.add("a", [[20, 20], [40, 20]], {"frame": [0, 1]}, texture="t", size=size, blend="opaque")
    drawn = lit(stage.picture())
    assert (drawn[:, :30].sum(), drawn[:, 30:].sum()) == (1, 0)


@pytest.mark.parametrize("size", [32, 8, 2, 1])
def test_a_blended_cut_out_keeps_its_mean_alpha(stage, size):
    stage.texture("t", cut_out(CUT_OUTS["a fence"]), filter="linear")
    stage.add("a", [[0, 0]], texture="t", size=size, anchor=[0, 0], blend="alpha")
    gray = stage.picture()[:size, :size, 0]
    assert gray.mean() == pytest.approx(CUT_OUTS["a fence"].mean(), abs=2)
    assert gray.min() > 0 and gray.max() < 128


@pytest.mark.parametrize(
    ("fill", "expected"),
    [("texture", [CYAN, MAGENTA]), ("white", [WHITE, WHITE]), ("corner", [CYAN, CYAN])],
)
def test_fills_keep_the_textures_alpha_and_take_the_tint(stage, fill, expected):
    frame = [(*CYAN, 255), (*MAGENTA, 102), (*YELLOW, 0)]
    stage.texture("sheet", [[(*GREEN, 255)] * 3 + frame], columns=2)
    tint = [1, 0.5, 1]
    stage.add(
        "a", [[0, 0]], texture="sheet", frame=1, size=10, anchor=[0, 0], fill=fill, color=tint
    )
    solid, faint = np.multiply(expected, tint) * [[1], [0.4]]
    assert_pixels(stage.picture(), blocks((0, 0, 10, 10, solid), (10, 0, 10, 10, faint)), within=2)


def test_the_corner_fill_takes_the_colour_of_a_clear_corner(stage):
    stage.texture("keyed", [[(*MAGENTA, 0), (*GREEN, 255)]])
    stage.add("a", [[0, 0]], texture="keyed", size=10, anchor=[0, 0], fill="corner")
    assert_pixels(stage.picture(), blocks((10, 0, 10, 10, MAGENTA)))


def test_sending_a_texture_again_changes_its_users(stage):
    stage.texture("t", cells([[RED]], 4))
    stage.add("a", [[20, 20]], texture="t")
    stage.add("b", [[-10, 20]], texture="t")
    assert_pixels(stage.picture(), blocks((18, 18, 4, 4, RED)))
    stage.texture("t", cells([[(*BLUE, 51)]], 24))
    faint = (0, 0, 51)
    assert_pixels(stage.picture(), blocks((8, 8, 24, 24, faint), (0, 8, 2, 24, faint)), within=1)


def test_many_textures_of_many_sizes_stay_apart(stage):
    rng = np.random.default_rng(2)
    spots = np.mgrid[0:128:6, 0:96:6].reshape(2, -1).T.tolist()
    expected = {}
    for turn in range(2):
        for n, (x, y) in list(enumerate(spots))[:: turn + 1]:
            color = rng.integers(1, 256, 3)
            stage.texture(n, np.full((*rng.integers(1, 70, 2), 3), color), filter="linear")
            stage.add(n, [[x, y]], texture=n, size=[2, 5], anchor=[0, 0])
            expected[n] = (x, y, 2, 5, color)
        assert_pixels(stage.picture(), blocks(*expected.values()), within=1)


@pytest.mark.parametrize("shape", [(2, 16_384), (16_384, 2)])
def test_the_longest_texture_keeps_its_last_texels(stage, shape):
    pixels = np.zeros((*shape, 3), np.uint8)
    pixels[-2:, -2:] = GREEN
    stage.texture("long", pixels)
    stage.add("a", [[50, 50]], texture="long", anchor=[1, 1])
    assert_pixels(stage.picture(), blocks((48, 48, 2, 2, GREEN)))


def test_a_sheet_of_the_most_frames(stage):
    numbers = np.arange(2048).reshape(32, 64)
    stage.texture("t", np.dstack([numbers % 256, numbers // 256, numbers * 0]), columns=64, rows=32)
    frames = [1, 255, 256, 1000, 2047]
    stage.add(
        "a", [[4 * n, 0] for n in range(5)], {"frame": frames}, texture="t", size=4, anchor=[0, 0]
    )
    assert_pixels(stage.picture()[1, 1:20:4], [(n % 256, n // 256, 0) for n in frames])


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ({}, [0, 1, 2, 3, 4, 5, 0, 1]),
        ({"loop": False}, [0, 1, 2, 3, 4, 5, 5, 5]),
        ({"frame": 4}, [4, 5, 0, 1, 2, 3, 4, 5]),
        ({"fps": 0, "frame": 8}, [2] * 8),
        ({"fps": -6}, [0, 5, 4, 3, 2, 1, 0, 5]),
        ({"fps": -6, "frame": 3, "loop": False}, [3, 2, 1, 0, 0, 0, 0, 0]),
        ({"fps": -6, "frame": 2, "sequence": [3, 0, 4]}, [4, 0, 3, 4, 0, 3, 4, 0]),
        ({"sequence": [5, 5, 2]}, [5, 5, 2, 5, 5, 2, 5, 5]),
        ({"sequence": [3, 0, 4], "frame": 1, "loop": False}, [0, 4, 4, 4, 4, 4, 4, 4]),
    ],
)
def test_frame_order(book, style, expected):
    book.add("a", [[20, 20]], texture="book", **{"fps": 6} | style)
    assert frames_at(book, (np.arange(8) + 0.5) / 6) == expected


def test_a_frame_starts_at_its_exact_time(book):
    book.at(0.1).add("a", [[20, 20]], texture="book", fps=10)
    assert frames_at(book, 0.1 + np.arange(12) / 10) == [0, 1, 2, 3, 4, 5] * 2


@pytest.mark.parametrize("column", [False, True])
@pytest.mark.parametrize(
    ("frame", "expected"),
    [
        (3, [3, 3, 2, 2, 1]),
        (-3, [3, 3, 2, 2, 1]),
        (3 - 1e-9, [3, 3, 2, 2, 1]),
        (3.25, [3, 2, 2, 1, 1]),
    ],
)
def test_backwards_a_flipbook_starts_on_the_frame_that_it_shows_at_rest(
    book, column, frame, expected
):
    keys = {"columns": {"frame": np.array([frame], float)}} if column else {"frame": frame}
    book.at(0.1).add("a", [[20, 20]], texture="book", fps=-10, **keys)
    assert frames_at(book, 0.1 + np.arange(5) / 20) == expected


@pytest.mark.parametrize("columns", [None, {"frame": [0]}])
@pytest.mark.parametrize(
    ("before", "loop", "time", "after", "expected"),
    [
        (1, True, 2.5, 2, [2, 3, 4, 5]),
        (1, True, 2.5, 0, [2, 2, 2, 2]),
        (1, True, 2.25, -1, [2, 1, 1, 0]),
        (1, True, 2, -1, [2, 2, 1, 1]),
        (-1, True, 2, 1, [4, 4, 5, 5]),
        (-1, True, 2, -2, [4, 3, 2, 1]),
        (0, True, 2, -1, [0, 0, 5, 5]),
        (1, False, 50, -1, [5, 5, 4, 4]),
        (-1, False, 50, 1, [0, 0, 1, 1]),
    ],
)
def test_a_new_rate_goes_on_from_the_frame_on_show(
    book, columns, before, loop, time, after, expected
):
    book.add("a", [[20, 20]], columns, texture="book", fps=before, loop=loop)
    assert frames_at(book, [time]) == expected[:1]
    book.call("update", id="a", style={"fps": after})
    assert frames_at(book, time + np.arange(4) / 2) == expected


def test_a_new_rate_keeps_rows_apart_and_spares_later_rows_and_frames(book):
    book.add("a", [[20, 20]], texture="book", fps=1)
    book.at(2).call("append", id="a", sprites={"position": [[40, 20]]})
    book.at(3).call("update", id="a", style={"fps": None})
    book.at(9).call("update", id="a", style={"fps": 2})
    book.call("append", id="a", sprites={"position": [[60, 20]]})
    assert [frames_at(book, [9, 10], x) for x in (20, 40, 60)] == [[3, 5], [1, 3], [0, 2]]
    book.call("update", id="a", style={"frame": 1})
    assert [frames_at(book, [10, 11], x) for x in (20, 40, 60)] == [[1, 3]] * 3


def test_setting_a_rows_frame_forgets_its_earlier_rates(book):
    book.add("a", [[20, 20], [40, 20]], {"frame": [0, 1]}, texture="book", fps=1)
    book.at(2).call("update", id="a", style={"fps": 2})
    book.call("update", id="a", indices=[0], sprites={"frame": [0]})
    assert [frames_at(book, [2, 3], x) for x in (20, 40)] == [[0, 2], [3, 5]]


@pytest.mark.parametrize(("fps", "rest"), [(1, [2, 3, 4, 5, 5, 5]), (-1, [4, 3, 2, 1, 0, 0])])
def test_a_flipbook_that_stops_looping_finishes_its_round(book, fps, rest):
    book.add("a", [[20, 20]], texture="book", fps=fps)
    book.at(14.5).call("update", id="a", style={"loop": False})
    assert frames_at(book, np.arange(6) + 14.5) == rest
    book.at(27.5).call("update", id="a", style={"loop": True})
    assert frames_at(book, [27.5, 29]) == [rest[-1], (rest[-1] + fps) % 6]


def test_count_leaves_out_the_last_cells(stage):
    stage.call("texture", id="t", pixels=cells([SIX[:3], SIX[3:]], 4), columns=3, rows=2, count=4)
    stage.add("a", [[20, 20]], texture="t", fps=1)
    assert frames_at(stage, range(6)) == [0, 1, 2, 3, 0, 1]


def test_setting_the_frame_restarts_a_flipbook(book):
    book.add("a", [[20, 20]], texture="book", fps=6, loop=False)
    assert frames_at(book, [3]) == [5]
    book.call("update", id="a", style={"frame": 0})
    assert frames_at(book, [3, 3.25, 3.6, 9]) == [0, 1, 3, 5]


def test_setting_one_rows_frame_restarts_only_that_row(book):
    book.add("a", [[20, 20], [40, 20]], {"frame": [0, 1]}, texture="book", fps=1)
    book.at(2).call("update", id="a", indices=[0], sprites={"frame": [0]})
    assert frames_at(book, [2, 3.5]) == [0, 1]
    assert frames_at(book, [2, 3.5], x=40) == [3, 4]


def test_moving_a_flipbook_does_not_restart_it(book):
    book.add("a", [[40, 20]], texture="book", fps=1)
    book.at(2).call("update", id="a", sprites={"position": [[20, 20]]})
    assert frames_at(book, [2, 3]) == [2, 3]


def test_a_flipbook_counts_from_each_sprites_birth(book):
    book.add("a", [[20, 20]], texture="book", fps=1)
    book.at(2).call("append", id="a", sprites={"position": [[40, 20]]})
    assert frames_at(book, [3.5]) + frames_at(book, [3.5], x=40) == [3, 1]
