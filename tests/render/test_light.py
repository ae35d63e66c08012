"""Additive light adds up in floats, and follows a sprite's area."""

import numpy as np
import pytest


def red(stage, **keys):
    return stage.picture(**keys)[..., 0].astype(int)


@pytest.mark.parametrize("side", [2, 10])
@pytest.mark.parametrize(
    ("opacity", "total"), [(0.0019, 48), (0.002, 51), (0.003, 76), (0.005, 128)]
)
def test_faint_sprites_add_up(stage, opacity, total, side):
    style = {"shape": "square", "size": side, "blend": "additive"}
    stage.add("a", [[20, 20]] * 100, opacity=opacity, **style)
    stage.add("b", [[60, 20]] * 100, {"opacity": [opacity] * 100}, **style)
    assert red(stage)[20, [20, 60]] == pytest.approx([total, total], abs=1)


@pytest.mark.parametrize("place", [[20, 20], [20.5, 20.5], [20.3, 20.8]])
def test_a_glow_gives_less_light_as_it_shrinks(stage, place):
    sizes = [0.3, 0.7, 1, 1.4, 1.6, 2, 2.5, 3, 4, 6]
    light = []
    for size in sizes:
        stage.add("a", [place], shape="glow", size_px=size, blend="additive", opacity=0.7)
        light.append(red(stage).sum())
    assert light == sorted(light)
    assert light == pytest.approx([0.7 * 255 * np.pi / 20 * s * s for s in sizes], rel=0.1, abs=1)


@pytest.mark.parametrize("shape", ["disc", "square", "glow"])
@pytest.mark.parametrize("supersample", [1, 2])
def test_a_cloud_keeps_its_brightness_as_it_recedes(stage, shape, supersample):
    cloud = np.random.default_rng(0).uniform(-1, 1, (4000, 2))
    stage.add("a", cloud, shape=shape, size=0.1, blend="additive", opacity=0.05)
    fullness = {"disc": np.pi / 4, "square": 1, "glow": np.pi / 20}[shape]
    for height in (3, 12, 24):
        stage.look(position=[0, 0, 1], height=height)
        per_area = red(stage, supersample=supersample).sum() * (height / 96) ** 2 / 4
        assert per_area == pytest.approx(255 * 0.05 * fullness * 10, rel=0.03)


@pytest.mark.parametrize("size", [2, 20])
@pytest.mark.parametrize("supersample", [1, 2])
def test_light_on_a_clear_background_has_the_least_alpha_that_carries_it(stage, size, supersample):
    colors = np.uint8([(0, 0, 0), (102, 51, 0), (255, 255, 255)])
    stage.call("view", background="#00000000")
    style = {"shape": "square", "size": size, "blend": "additive"}
    stage.add("a", [[20, 20], [50, 20], [80, 20]], {"color": colors}, **style)
    pixels = stage.picture(supersample=supersample)[20, [20, 50, 80]]
    assert pixels.tolist() == [[0, 0, 0, 0], [255, 128, 0, 102], [255, 255, 255, 255]]


def test_a_clear_picture_of_light_looks_the_same_when_laid_on_black(stage):
    y, x = np.mgrid[-1:1:32j, -1:1:32j]
    spark = np.clip(1 - np.hypot(x, y), 0, 1)[..., None] ** 2 * [255, 160, 40]
    stage.texture("spark", spark, filter="linear")
    stage.square("smoke", [50, 20], 12, (0, 90, 200), opacity=0.4)
    stage.add("a", [[20, 20], [44, 22], [50, 20]], texture="spark", size=36, blend="additive")
    on_black = stage.picture()[..., :3]
    stage.call("view", background="#00000000")
    clear = stage.picture().astype(float)
    assert clear[4, 4, 3] == 0
    assert np.array_equal(clear[..., 3] > 0, on_black.any(axis=2))
    assert np.array_equal((clear[..., :3] * clear[..., 3:] / 255).round(), on_black)
