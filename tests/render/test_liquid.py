"""A liquid: balls that merge into one smooth surface."""

import numpy as np
import pytest
from scipy import ndimage

from support.stage import BLUE, GREEN, RED, WHITE, assert_pixels, lit, rgb

VIEWS = {"perspective": {}, "orthographic": {"height": 16}}
MIDDLE = np.s_[36:60, 48:80]


def lattice(*counts):
    """About the origin, with a spacing of 1."""
    return np.indices(counts).reshape(3, -1).T - (np.array(counts) - 1) / 2


def disordered(*counts):
    points = lattice(*counts)
    return points + np.random.default_rng(0).uniform(-0.4, 0.4, points.shape)


def pour(stage, points, id="it", columns=None, **style):
    stage.add(id, points, columns, **({"shape": "liquid", "size": 1, "color": rgb(WHITE)} | style))


def depths(stage):
    return stage.call("screenshot", depth=True)["depth"]


def roughness(picture):
    """How far a pixel is from the mean of those about it."""
    red = picture[..., 0].astype(float)
    return np.abs(red - ndimage.uniform_filter(red, 7))[MIDDLE].max()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize(("points", "size"), [(lattice, 1), (disordered, 1.3)])
@pytest.mark.parametrize("eye", [[0, 0, 20], [9, 7, 16]])
def test_its_surface_is_smooth_and_where_the_balls_end(stage, view, points, size, eye):
    stage.look(position=eye, **VIEWS[view])
    slab = points(16, 12, 4) - [0, 0, 2]
    pour(stage, slab, size=size, shape="ellipsoid")
    assert roughness(stage.picture()) > 40
    pour(stage, slab, size=size)
    assert roughness(stage.picture()) < 4
    pixels = np.stack(np.mgrid[MIDDLE][::-1], -1).reshape(-1, 2) + 0.5
    origin, direction = stage.camera.rays(pixels)
    heights = (origin + direction * depths(stage)[MIDDLE].reshape(-1, 1))[:, 2]
    assert np.abs(heights).max() < 0.4


def test_it_keeps_its_outline_and_fills_the_notches(stage):
    stage.look(position=[0, 0, 20], height=9.6)
    pour(stage, lattice(8, 6, 2))
    assert stage.extent() == (24, 18, 80, 60)
    assert lit(stage.picture())[20:76, 29:99].all()


def test_it_is_smooth_to_the_edges_of_the_picture(stage):
    stage.look(position=[0.3, 0.2, 20], target=[0.3, 0.2, 0], height=9.6)
    pour(stage, lattice(20, 16, 2))
    red = stage.picture()[..., 0].astype(int)
    assert np.percentile(np.abs(red - np.median(red)), 99) < 12
    assert red[3:-3].min() > 100


@pytest.mark.parametrize("view", VIEWS)
def test_spray_stays_as_drops_with_no_halo(stage, view):
    stage.look(position=[0, 0, 20], **VIEWS[view])
    drops, pool = np.array([[-3, 0, 3], [2, 1, 6], [9, -5, 0]]), lattice(8, 8, 2) - [0, 0, 4]
    pour(stage, drops, size=1.5, shape="ellipsoid")
    balls, ball_depths = stage.picture(), depths(stage)
    pour(stage, pool * 1.5, "pool", size=1.5)
    stage.call("update", id="it", style={"visible": False})
    alone = stage.picture()
    pour(stage, drops, size=1.5)
    picture, covered = stage.picture(), lit(balls)
    assert np.abs(depths(stage)[covered] - ball_depths[covered]).max() < 0.6
    assert np.abs(picture[covered].astype(int) - balls[covered]).mean() < 15
    assert (lit(picture) == lit(alone) | covered).all()
    assert np.percentile(np.abs(picture[~covered].astype(int) - alone[~covered]), 99.5) < 8


def test_it_looks_the_same_at_any_size_and_scale(stage):
    def picture(scale=1, offset=0, **keys):
        stage.look(position=np.array([9, 7, 16]) * scale + offset, target=[offset] * 3)
        pour(stage, disordered(10, 8, 6) * scale + offset, size=1.3 * scale)
        return stage.picture(**keys)[..., 0].astype(float)

    usual = picture()
    inner = ndimage.binary_erosion(usual > 0, iterations=3)
    larger = picture(size=[256, 192]).reshape(96, 2, 128, 2).mean(axis=(1, 3))
    for other in (larger, picture(supersample=3), picture(1e-9), picture(3e6, 1e12)):
        assert np.abs(other - usual)[inner].mean() < 3


def test_two_liquids_make_one_surface_with_their_own_colours(stage):
    stage.look(position=[0, 0, 20], height=9.6)
    points = lattice(10, 8, 2)
    oil = points[:, 1] > 0
    pour(stage, points, columns={"color": np.where(oil[:, None], rgb(RED), rgb(BLUE))}, gloss=0)
    one = stage.picture()
    assert_pixels(one[[32, 63], 64] > 8, np.array([RED, BLUE]) > 0)
    pour(stage, points[oil], color=rgb(RED), gloss=0)
    pour(stage, points[~oil], "water", color=rgb(BLUE), gloss=0)
    assert_pixels(stage.picture(), one, within=1)
    stage.call("update", id="water", style={"gloss": 1})
    assert lit(stage.picture())[12:46, 20:108].all()
    assert stage.picture()[63, 64, 2] >= one[63, 64, 2]


def test_it_does_not_show_through_a_wall_that_holds_it_off(stage):
    stage.look(position=[0, -9, 20], height=12)
    points = lattice(20, 20, 10) - [0, 0, 4.5]
    pour(stage, points[np.linalg.norm(points, axis=1) > 6.9], size=1.4, color=rgb(BLUE))
    around, down = np.meshgrid(np.linspace(0, 2 * np.pi, 49), np.linspace(0, np.pi / 2, 13))
    bowl = 6 * np.dstack(
        [np.cos(around) * np.cos(down), np.sin(around) * np.cos(down), -np.sin(down)]
    )
    first = np.arange(13 * 49).reshape(13, 49)[:-1, :-1].reshape(-1, 1)
    triangles = np.add(first, [0, 1, 50, 0, 50, 49]).reshape(-1, 3).tolist()
    sprites, style = {"position": bowl.reshape(-1, 3).tolist()}, {"color": rgb(RED)}
    stage.call("create", id="bowl", sprites=sprites, faces={"triangles": triangles}, style=style)
    wet = stage.picture()
    stage.call("update", id="it", style={"shape": "sphere"})
    inside = ndimage.binary_erosion(stage.picture()[..., 2] < 40, iterations=5)
    assert inside.sum() > 4000 and (wet[inside, 0] > wet[inside, 2]).all()


def test_it_meets_other_things_at_its_depth(stage):
    stage.look(position=[0, 0, 20], height=9.6)
    pour(stage, lattice(12, 9, 2) - [0, 0, 1], color=rgb(BLUE), gloss=0)
    water = stage.picture()
    stage.square("sunk", [-3, 2, -0.4], 1, RED)
    stage.square("afloat", [0, 2, 0.2], 1, RED)
    stage.square("glass", [3, 2, 0.2], 1, RED, opacity=0.5)
    stage.square("sunk glass", [-3, -2, -0.4], 1, RED, opacity=0.5)
    stage.square("sunk light", [0, -2, -0.4], 1, GREEN, blend="additive")
    picture = stage.picture()
    for x, y in ((34, 28), (34, 68), (64, 68)):
        assert_pixels(picture[y, x], water[y, x])
        assert stage.picked(x, y)[0] == "it"
    assert_pixels(picture[28, [64, 94]], [RED, (128, 0, water[28, 94, 2] / 2)], within=1)


def test_occlusion_darkens_its_corners_and_finds_no_bumps(stage):
    stage.look(position=[0, 0, 20], height=16)
    pour(stage, lattice(20, 16, 2) - [0, 0, 1])
    stage.add("post", [[-8, 0, 0]], shape="cube", size=[2, 14, 6])
    plain = stage.picture()[..., 0].astype(int)
    stage.call("view", occlusion=1)
    shaded = stage.picture()
    assert shaded[48, 23, 0] < plain[48, 23] - 15
    assert roughness(shaded) < 4


def test_pick_finds_it_between_its_balls_and_not_beside_it(stage):
    stage.look(position=[0, 0, 20], height=9.6)
    points = lattice(4, 4, 1)
    pour(stage, points)
    stage.square("floor", [0, 0, -3], 20, RED)
    for x, y in ((64, 48), (54, 38), (57, 41), (64, 30)):
        id, row = stage.picked(x, y)
        assert id == "it"
        assert np.hypot(*(stage.camera.project(points[row]) - [x, y])) < 9
    assert [stage.picked(x, 48)[0] for x in (42, 86)] == ["floor"] * 2


def test_it_is_opaque_whatever_its_blend_and_may_be_sized_in_pixels(stage):
    stage.look(position=[0, 0, 20], height=9.6)
    pour(stage, lattice(6, 6, 2))
    expected = stage.picture()
    for style in ({"opacity": 0.3}, {"blend": "additive"}, {"size": None, "size_px": 10}):
        pour(stage, lattice(6, 6, 2), **style)
        assert_pixels(stage.picture(), expected, within=1)
        assert stage.call("stats")["sprites_drawn"] == 72
    pour(stage, lattice(6, 6, 2), opacity=0)
    assert stage.extent() is None


@pytest.mark.parametrize("size", [0.05, 1.3, 30])
def test_the_back_ends_agree(open_stage, size):
    pictures = []
    for backend in ("cpu", "gl"):
        with open_stage(backend) as stage:
            stage.look(position=[9, 7, 26])
            points = disordered(10, 8, 6)
            pour(stage, points, columns={"value": points[:, 0]}, size=size)
            pictures.append(stage.picture(size=[101, 67]).astype(int))
    assert lit(pictures[0]).sum() > 200
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 3).mean() < 0.01


def test_it_casts_and_receives_shadows_with_no_spots(stage):
    stage.look(position=[0, 0, 20], height=16)
    pour(stage, np.vstack([lattice(20, 16, 2), lattice(3, 3, 2) + np.array([-8, 0, 6])]), size=1.2)
    stage.call("view", light=[0, 0.6, 0.8])
    plain = stage.picture()
    stage.call("view", shadows=1)
    shadowed = stage.picture()
    assert shadowed[67, 18, 0] < plain[67, 18, 0] / 2
    assert_pixels(shadowed[MIDDLE], plain[MIDDLE], within=2)
