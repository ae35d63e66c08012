"""Text sprites, against FreeType's rendering of the same font."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from support.stage import GREEN, RED, extent, lit, rgb, showing
from viewer.reading import EM, FONT, LINE

SIGNS = "Å µ°±x₂²\N{GREEK CAPITAL LETTER OMEGA}λ"


def ink(stage, **options):
    return stage.picture(**options)[..., 0] / 255


def cropped(cover):
    x, y, width, height = extent(cover > 0.5)
    return cover[y : y + height, x : x + width]


def reference(text, size, fine=8):
    """Its coverage at `fine` samples along each side of a pixel."""
    font = ImageFont.truetype(
        str(FONT), round(size * fine * EM / LINE), layout_engine=ImageFont.Layout.RAQM
    )
    image = Image.new("L", (int(font.getlength(text)) + 2 * size * fine, 2 * size * fine))
    ImageDraw.Draw(image).text((size * fine, size * fine // 2), text, 255, font)
    return np.asarray(image) / 255


def moments(cover):
    """How much ink there is, and its spread across and down."""
    y, x = np.indices(cover.shape)
    spreads = [np.cov(at.ravel(), aweights=cover.ravel(), ddof=0) ** 0.5 for at in (x, y)]
    return np.array([cover.sum(), *spreads])


@pytest.mark.parametrize(("text", "size"), [(SIGNS, 9), (SIGNS, 22), ("AVATAR To", 20), ("Rg", 80)])
def test_text_has_the_fonts_ink_and_kerning(stage, text, size):
    stage.add("a", [[64, 48]], text=text, size_px=size)
    expected = np.divide(moments(reference(text, size)), [64, 8, 8])
    assert moments(ink(stage)) == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("size", [14, 40, 130, 300, 3000])
def test_an_edge_is_about_one_pixel_wide_at_any_size(stage, size):
    stage.add("a", [[64.3 - 0.04 * size, 48]], text="█", size_px=size, anchor=[0, 0.5])
    across = ink(stage)[48]
    assert across[66] == 1 and across[62] == 0
    assert ((across > 0.1) & (across < 0.9))[: across.argmax()].sum() <= 2


def test_scale_gives_the_same_text_sharper(stage):
    stage.add("a", [[64, 48]], text="Sharp", size_px=24)
    small, large = ink(stage), ink(stage, size=[512, 384], scale=4)
    assert abs(large.reshape(96, 4, 128, 4).mean(axis=(1, 3)) - small).max() < 0.25
    assert (large > 0.9).sum() > 0.7 * large.sum()


def test_what_the_font_lacks_is_a_box(stage):
    pictures = []
    for text in ("漢", "\U0010fffd", "\x01"):
        stage.add("a", [[64, 48]], text=text, size_px=60)
        pictures.append(cropped(ink(stage)) > 0.5)
    box = pictures[0]
    assert box[0].all() and box[-1].all() and box[:, 0].all() and not box[8:-8, 8:-8].any()
    assert all(np.array_equal(box, other) for other in pictures)


@pytest.mark.parametrize("anchor", [0, 0.5, 1])
def test_lines_are_a_size_apart_and_aligned_as_the_sprite_is_anchored(stage, anchor):
    stage.add("a", [[64, 8]], text="HHH\r\n\nH", size=20, anchor=[anchor, 0])
    cover = ink(stage) > 0.3
    upper, lower = extent(cover[:40]), extent(cover[40:])
    assert upper[1] == lower[1] == pytest.approx(8 + 3.5, abs=1)
    for x, _, width, _ in (upper, lower):
        assert x + anchor * width == pytest.approx(64, abs=2)


def test_each_row_has_its_text_size_and_colour_through_edits(stage):
    columns = {
        "text": ["I", "", "WWW"],
        "size": [40, 9, 20],
        "color": [rgb(RED)] * 2 + [rgb(GREEN)],
    }
    stage.add("a", [[20, 30], [60, 30], [90, 30]], columns)
    picture = stage.picture()
    assert extent(showing(picture, RED))[2:] == pytest.approx((3, 24), abs=1)
    assert extent(picture[..., 1] > 128)[2:] == pytest.approx((49, 12), abs=2)
    more = {"position": [[64, 70]], "text": ["new"], "size": [20], "color": [rgb(RED)]}
    stage.call("append", id="a", sprites=more)
    stage.call("remove", id="a", indices=[1])
    assert np.array_equal(stage.picture()[:55], picture[:55])
    assert lit(stage.picture()[55:]).sum() > 100


def test_text_turns_and_mirrors(stage):
    stage.add("a", [[64, 48]], text="Fg", size=40)
    upright = ink(stage)[:, 16:112]
    stage.call("update", id="a", style={"rotation": np.pi / 2})
    assert abs(ink(stage)[:, 16:112] - np.rot90(upright)).max() < 0.03
    stage.call("update", id="a", style={"rotation": 0, "mirror_x": True})
    assert abs(ink(stage)[:, 16:112] - upright[:, ::-1]).max() < 0.03


def test_text_in_a_plane_is_foreshortened_and_cut_by_what_is_nearer(stage):
    stage.look(position=[0, 0, 10], height=9.6)
    stage.add("a", [[0, 0, 0]], text="HEH", size=4)
    facing = ink(stage)
    stage.call("update", id="a", style={"billboard": "none"})
    assert abs(ink(stage) - facing).max() < 0.05
    stage.look(position=[np.sqrt(75), 0, 5], height=9.6)
    assert moments(ink(stage)) == pytest.approx(
        np.multiply(moments(facing), [0.5, 0.5, 1]), rel=0.07
    )
    stage.square("wall", [0, 0, 0], side=99, color=(0, 0, 255))
    x, _, width, _ = extent(ink(stage) > 0.5)
    assert x == 64 and width > 10


def test_text_that_runs_past_the_eye_is_cut(stage):
    stage.look(position=[0, 0, 0.5], target=[9, 0, 0], up=[0, 0, 1])
    stage.add("a", [[0, 0, 0]], text="█" * 40, size=2, billboard="none")
    cover = ink(stage)
    assert cover[60:, 64].mean() > 0.8 and not cover[:40].any()


def test_a_label_is_picked_by_its_rectangle(stage):
    stage.add("a", [[64, 20], [64, 70]], {"text": ["O", "a   long"]}, size_px=24)
    assert stage.picked(64, 20) == ("a", 0)
    assert stage.picked(80, 20) is None
    assert stage.picked(48, 70) == stage.picked(100, 70) == ("a", 1)


def test_a_long_label_shows_when_its_position_is_out_of_view_and_is_fitted_whole(stage):
    stage.add("a", [[-400, 48]], text="M" * 34, size=20, anchor=[0, 0.5])
    assert stage.extent()[2] > 90
    stage.call("camera", fit=True)
    x, _, width, _ = stage.extent()
    assert 0 < x < x + width < 128


def test_screen_text_stays_in_its_corner(stage):
    stage.add("a", [[-4, -4]], text="t", space="screen", corner=[1, 1], anchor=[1, 1])
    stage.look(position=[3, 4, 5])
    assert np.array_equal(ink(stage)[-30:, -30:], ink(stage, size=[200, 150])[-30:, -30:])
    assert ink(stage)[-30:, -30:].sum() > 8


@pytest.mark.parametrize("blend", ["alpha", "opaque", "additive"])
@pytest.mark.parametrize("billboard", ["screen", "axis"])
def test_the_back_ends_agree(cpu, gl, blend, billboard):
    rng = np.random.default_rng(0)
    columns = {"text": ["Wg", "fjord\nẤn", SIGNS] * 4, "size": rng.uniform(0.1, 2, 12)}
    columns |= {"rotation": rng.uniform(0, 6, 12), "color": rng.uniform(0.5, 1, (12, 4))}
    position = rng.uniform(-2, 2, (12, 3))
    for stage in (cpu, gl):
        stage.look(position=[3, 4, 6])
        stage.add("a", position, columns, blend=blend, billboard=billboard)
    assert lit(cpu.picture()).mean() > 0.05
    assert (abs(cpu.picture().astype(int) - gl.picture()).max(axis=2) > 24).mean() < 0.005


def test_glyphs_count_against_the_budget_until_their_last_text_goes(new_stage):
    stage = new_stage("--backend", "cpu")
    before = stage.call("stats")["memory"]
    for id in "ab":
        stage.add(id, [[0, 0]], text="".join(map(chr, range(0x100, 0x180))))
    assert 2e6 < stage.call("stats")["memory"] - before < 6e6  # The two share them.
    stage.call("clear")
    assert stage.call("stats")["memory"] - before < 3e5
