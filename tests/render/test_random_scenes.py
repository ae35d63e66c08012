"""Seeded scenes: against the reference painter, across back ends, threads and kernels."""

import numpy as np
import pytest

from support.random_scenes import add_random_object, add_sheets, random_camera, random_scene
from support.stage import assert_pixels, lit

EVERY_LOOK = {
    "shapes": ("disc", "square", "sphere", "glow"),
    "sheets": {"filter": "linear", "texels": 11},
}


def check_picture_and_depths(stage):
    depths = stage.call("screenshot", depth=True)["depth"]
    eye = stage.call("camera").get("position", [0, 0, 10])  # where a `rect` leaves it
    stage.check_painting().check_depths(depths, eye)


@pytest.mark.parametrize("seed", range(30))
def test_a_moving_scene_matches_the_reference(stage, seed):
    rng = random_scene(stage, seed)
    for time in (0, rng.uniform(0, 4)):
        check_picture_and_depths(stage.at(time))


@pytest.mark.parametrize("seed", range(400, 408))
def test_solid_and_soft_pixels_that_cross_match_the_reference(stage, seed):
    random_scene(stage, seed, objects=10, reach=0.5, blends=("alpha", "alpha", "alpha", "additive"))
    check_picture_and_depths(stage)


@pytest.mark.parametrize("seed", range(6))
def test_culling_loses_nothing_as_scene_and_camera_move(stage, seed):
    rng = np.random.default_rng(seed)
    add_sheets(stage, rng)
    for number in range(50):
        add_random_object(stage, rng, f"object{number}", 2, reach=12)
    covered = 0
    for time in (0, 1, 6, 2.5):
        stage.look(**random_camera(rng))
        painting = stage.at(time).painting()
        painting.check(stage.picture())
        covered += (painting.sure & (painting.cover > 0)).sum()
    assert covered > 1000


@pytest.mark.parametrize("seed", range(200, 230))
def test_the_back_ends_agree_on_filters_spheres_and_glows(cpu, gl, seed):
    for stage in (cpu, gl):
        rng = random_scene(stage, seed, objects=5, count=4, **EVERY_LOOK)
        stage.at(rng.uniform(0, 1))
    first, second = cpu.picture().astype(int), gl.picture().astype(int)
    assert lit(first).sum() > 200
    # A pixel whose centre is on an edge may fall either way, but that is rare.
    differ = np.abs(first - second).max(axis=2) > 2
    assert differ.sum() <= 3
    assert cpu.call("stats")["sprites_drawn"] == gl.call("stats")["sprites_drawn"]


def busy_pictures(stage):
    """Large pictures of crowded scenes, which cross many tiles and fill every kind of batch."""
    pictures = []
    for seed in range(3):
        stage.reset()
        rng = random_scene(stage, seed, objects=14, count=12, **EVERY_LOOK)
        for blend in ("opaque", "alpha", "additive"):
            colors = rng.integers(0, 256, (20_000, 4), dtype=np.uint8)
            rows = rng.normal(size=(20_000, 3)).round(2).astype("f4") + rng.normal(size=3) * 3
            stage.add(blend, rows, {"color": colors}, size_px=(1, 3, 6)[seed], blend=blend)
        for shape in ("line", "rod", "arrow", "ellipsoid", "cube", "cylinder", "capsule", "liquid"):
            own = {"direction": rng.normal(size=(200, 3)), "orientation": rng.normal(size=(200, 4))}
            blend = ("opaque", "alpha", "additive")[seed]
            stage.add(shape, rng.normal(size=(200, 3)) * 3, own, shape=shape, size=0.2, blend=blend)
        shot = stage.at(0.7).call("screenshot", size=[333, 251], format="rgba", depth=True)
        pictures.append((np.frombuffer(shot["data"], np.uint8).reshape(-1, 4), shot["depth"]))
    return pictures


@pytest.mark.parametrize(
    ("threads", "env"),
    [
        (1, {}),
        (3, {}),
        (16, {}),
        *((2, {"SPRITECAST_PORTABLE": widest}) for widest in ("1", "avx2")),
    ],
)
def test_threads_and_kernels_do_not_change_a_pixel(cpu, new_stage, threads, env):
    other = new_stage("--backend", "cpu", "--threads", threads, env=env)
    for expected, actual in zip(busy_pictures(cpu), busy_pictures(other), strict=True):
        assert expected[0][:, :3].any(axis=1).sum() > 10_000
        assert_pixels(actual[0], expected[0])
        assert np.array_equal(actual[1], expected[1])


@pytest.mark.parametrize("seed", range(4))
def test_a_picture_does_not_depend_on_the_frames_before_it(stage, seed):
    random_scene(stage, seed, **EVERY_LOOK)
    first = stage.at(1).picture()
    for time in (50, 0, 1e6):
        stage.at(time).picture(size=[40, 30])
    assert lit(first).any()
    assert_pixels(stage.at(1).picture(), first)


@pytest.mark.parametrize("seed", range(300, 306))
def test_a_camera_inside_the_scene_matches_the_reference(stage, seed):
    rng = random_scene(stage, seed, objects=6, blends=("opaque", "alpha"))
    stage.look(position=rng.uniform(-2, 2, 3).tolist(), fov=100)
    stage.at(0.5).check_painting()


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
@pytest.mark.parametrize("unit", ["size", "size_px"])
def test_a_crowd_of_small_plain_sprites_matches_the_reference(stage, unit, blend):
    rng = np.random.default_rng(0)
    stage.look(position=[3, 2, 9])
    for shape in ("disc", "square"):
        colors = rng.integers(130, 256, (300, 4), dtype=np.uint8)
        sizes = rng.uniform(0.5, 6, 300) * (0.08 if unit == "size" else 1)
        rows = (rng.normal(size=(300, 3)) * [3, 2, 1]).astype("f4")
        stage.add(shape, rows, {"color": colors, unit: sizes}, shape=shape, blend=blend)
    stage.check_painting()
