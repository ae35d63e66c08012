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
