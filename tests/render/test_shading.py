"""Occlusion and outlines."""

import numpy as np
import pytest

from support.stage import HEIGHT, WHITE, WIDTH, assert_pixels, lit, rgb

LARGE = {"size": [3 * WIDTH, 3 * HEIGHT], "scale": 3}


def light(stage, strength=1, effect="occlusion", **args):
    """The share of each pixel's light that the effect leaves."""
    stage.call("view", **{effect: 0})
    plain = stage.picture(**args)[..., 0].astype(float)
    stage.call("view", **{effect: strength})
    return (stage.picture(**args)[..., 0] + 1e-9) / (plain + 1e-9)


def crystal(stage, pit=5):
    xyz = np.indices((40, 30, 8)).reshape(3, -1).T - [19.5, 14.5, 7]
    stage.add("crystal", xyz[np.linalg.norm(xyz, axis=1) > pit], shape="sphere", size=1.45)


def within(image, inner, outer):
    """The pixels in a ring about the middle, in shares of the height."""
    y, x = np.indices(image.shape) + 0.5
    radius = np.hypot(x - image.shape[1] / 2, y - image.shape[0] / 2) / image.shape[0]
    return image[(radius >= inner) & (radius < outer)]


@pytest.mark.parametrize("lens", [{"fov": 40}, {"height": 28}])
def test_a_pit_darkens_with_the_strength(stage, lens):
    crystal(stage)
    stage.look(position=[0, -6, 38], **lens)
    half, whole = (light(stage, strength, **LARGE) for strength in (0.5, 1))
    assert whole.max() <= 1 and within(whole, 0.3, 0.45).mean() > 0.75
    assert within(whole, 0, 0.1).mean() < 0.45
    assert 1.25 < within(half, 0, 0.1).mean() / within(whole, 0, 0.1).mean() < 2.2


def test_planes_and_lone_spheres_stay_light_and_what_floats_has_no_halo(stage):
    stage.call("view", background=rgb(WHITE))
    stage.square("wall", [0, 0, 0], 9, billboard="none")
    stage.add("ball", [[4, 1, 8]], shape="sphere", size=1.5)
    for lens in ({"fov": 40}, {"height": 12}):
        stage.look(position=[9, 2, 16], **lens)
        assert light(stage, **LARGE).min() > 0.97


def test_the_figure_is_the_same_at_any_size(stage):
    crystal(stage)
    stage.look(position=[8, -12, 36], fov=40)

    def coarse(factor, supersample):
        size = [factor * WIDTH, factor * HEIGHT]
        shares = light(stage, size=size, scale=factor, supersample=supersample)
        return shares.reshape(12, 8 * factor, 16, 8 * factor).mean(axis=(1, 3))

    reference = coarse(4, 1)
    assert np.ptp(reference) > 0.4
    for factor, supersample in ((2, 1), (7, 1), (2, 3)):
        assert np.abs(coarse(factor, supersample) - reference).max() < 0.08, factor


def test_it_does_not_flicker_as_the_camera_turns(stage):
    crystal(stage)
    pit, face = [], []
    for angle in np.radians(np.arange(10, 13, 0.3)):
        stage.look(position=[38 * np.sin(angle), -5, 38 * np.cos(angle)], fov=40)
        shares = light(stage, **LARGE)
        pit.append(within(shares, 0, 0.1).mean())
        face.append(within(shares, 0.3, 0.35).mean())
    assert np.abs(np.diff([pit, face])).max() < 0.006


def test_only_the_opaque_sprites_of_a_layer_are_shaded(stage):
    crystal(stage)
    stage.look(position=[0, 0, 38], fov=40)
    stage.square("veil", [0, 0, 1], 6, blend="alpha")
    stage.call("view", occlusion=1, outline=1)
    assert_pixels(stage.picture()[42:54, 58:70], WHITE)


@pytest.mark.parametrize("scale", [1, 3])
def test_an_outline_is_a_pixel_wide_at_jumps_and_silhouettes(stage, scale):
    stage.square("back", [64, 48, 0], 60)
    stage.square("front", [64, 48, 20], 20)
    stage.square("level", [44, 48, 0], 8)
    size = [scale * WIDTH, scale * HEIGHT]
    expected = np.ones(WIDTH)
    expected[[34, 53, 74, 93]] = 0.4
    row = light(stage, 0.6, "outline", size=size, scale=scale)[48 * scale]
    np.testing.assert_allclose(row.reshape(-1, scale).mean(axis=1), expected, atol=0.13)


def test_a_tilted_plane_and_a_lone_point_have_no_outline(stage):
    stage.square("floor", [0, 0, 0], 300, billboard="none")
    stage.look(position=[0, -10, 6], up=[0, 0, 1])
    assert light(stage, 1, "outline").min() == 1
    stage.call("clear")
    stage.add("point", [[0, 0, 0]], size_px=1)
    assert lit(stage.picture()).sum() == 1


def shaded(stage):
    crystal(stage)
    stage.look(position=[25, -30, 30], fov=40)
    stage.call("view", occlusion=0.8, outline=0.5)
    return stage.picture(size=[601, 455])


def test_threads_and_instructions_change_no_pixel(cpu, new_stage):
    other = new_stage("--backend", "cpu", "--threads", "3", env={"SPRITECAST_PORTABLE": 1})
    assert_pixels(shaded(other), shaded(cpu))


def test_gl_shades_as_cpu_does(cpu, gl):
    differences = np.abs(shaded(gl).astype(int) - shaded(cpu))
    assert (differences > 2).mean() < 0.001


def test_a_floor_darkens_smoothly(stage):
    stage.look(position=[0, -9, 7], up=[0, 0, 1])
    stage.square("floor", [0, 0, 0], 40, billboard="none")
    stage.add("balls", [[-2, 1, 1], [0, 2, 1], [2.5, 1, 1]], shape="sphere", size=2)
    floor = (stage.picture()[..., :3] == WHITE).all(axis=2)
    stage.call("view", occlusion=1)
    shade = np.where(floor, stage.picture()[..., 0], np.nan)
    chequer = np.abs(np.diff(np.diff(shade, 2, axis=0), 2, axis=1))
    assert np.nanmin(shade) < 180
    assert np.nanmean(chequer) < 1
