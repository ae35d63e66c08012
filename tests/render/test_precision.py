"""Data draws within 0.1 px at any scale, distance from the origin and clock time."""

import numpy as np
import pytest

from support.stage import HEIGHT, RED, SIX, WHITE, WIDTH, assert_pixels, blocks, centroid, lit

# Squares of 4 px whose edges pass 0.11 px either side of pixel centres. An error of more than that,
# in any direction, moves one of them by a whole pixel.
PROBES = np.array([[20.39, 20.39], [40.61, 20.61], [100.39, 70.61], [80.61, 70.39]])
SCALES = [1e-12, 1e-5, 1, 1e9, 1e24]


def assert_probes(stage, size=(WIDTH, HEIGHT)):
    squares = [(x - 2, y - 2, 4, 4, WHITE) for x, y in PROBES.round().astype(int)]
    assert_pixels(stage.picture(size=size), blocks(*squares, size=size))


def aim(stage, view, pixel, origin):
    """Points a camera at `origin`, and returns the probes' offsets from it in the world."""
    centred = np.column_stack([PROBES - [WIDTH / 2, HEIGHT / 2], np.zeros(4)]) * pixel
    if view == "2D":
        corner = origin[:2] - np.array([WIDTH, HEIGHT]) * pixel / 2
        stage.look(rect=[*corner, WIDTH * pixel, HEIGHT * pixel])
        return centred
    lens = {"fov": 90} if view == "perspective" else {"height": HEIGHT * pixel}
    eye = origin + np.array([2, 1, 2]) / 3 * 48 * pixel
    stage.look(position=eye.tolist(), target=origin.tolist(), **lens)
    return centred @ [stage.camera.right, -stage.camera.up, stage.camera.forward]


@pytest.mark.parametrize("view", ["2D", "perspective", "orthographic"])
@pytest.mark.parametrize("pixel", SCALES)
@pytest.mark.parametrize("distance", [0, 1e11])
def test_any_scale_and_distance(stage, view, pixel, distance):
    origin = np.array([1, -0.7, 0.3]) * distance * pixel
    offsets = aim(stage, view, pixel, origin)
    style = {"shape": "square", "size": 4 * pixel}

    stage.add("a", origin + offsets, **style)
    assert_probes(stage)
    assert stage.picked(100, 70) == ("a", 2)
    around = {"center": (origin + offsets[1]).tolist(), "radius": pixel}
    assert stage.call("query", sphere=around)["hits"] == [{"id": "a", "indices": [1]}]

    stage.add("a", offsets.astype("f4"), transform={"position": origin.tolist()}, **style)
    assert_probes(stage)

    transform = {"position": origin.tolist(), "scale": pixel}
    stage.add("a", offsets / pixel, transform=transform, shape="square", size=4, blend="alpha")
    assert_probes(stage)

    stage.add("a", origin - offsets, {"drift": offsets}, **style)
    assert_probes(stage.at(2))


@pytest.mark.parametrize("pixel", SCALES)
@pytest.mark.parametrize(
    "kind", [{"billboard": "none"}, {"billboard": "axis"}, {"shape": "sphere"}]
)
def test_tilted_quads_and_spheres_look_alike_at_any_scale(stage, pixel, kind):
    pictures = []
    for scale in (1, pixel):
        aim(stage, "perspective", scale, np.zeros(3))
        rows = np.array([[0, 0, 0], [9, 3, 4]]) * scale
        stage.add("a", rows, {"color": [[1, 0, 0], [0, 1, 0]]}, size=30 * scale, **kind)
        pictures.append(stage.picture().astype(int))
    assert lit(pictures[0]).sum() > 500
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).sum() <= 4


def test_map_coordinates_a_hundredth_apart(stage):
    stage.look(rect=[0, 5049157.8, 0.1, 1])
    stage.add("a", np.array([[0.02, 5049158.31], [0.08, 5049158.32]]), shape="square")
    mask = lit(stage.picture(size=[100, 1000]))
    assert (centroid(mask[:, :50])[1], centroid(mask[:, 50:])[1]) == (510, 520)


@pytest.mark.parametrize("height", [HEIGHT, 720])
@pytest.mark.parametrize("far", [(1, 0), (0, -1), (-0.7, 0.7)])
def test_an_object_that_spans_thousands_of_view_heights(stage, far, height):
    stage.look(rect=[1e6, 1e6, WIDTH, height])
    rows = np.vstack([np.multiply(far, 9000 * height), PROBES]) + 1e6
    stage.add("a", rows, shape="square", size=4)
    assert_probes(stage, (WIDTH, height))


def test_precision_follows_an_object_that_is_sent_far_away(stage):
    stage.add("a", PROBES, shape="square", size=4)
    stage.picture()
    stage.look(rect=[1e12, -1e12, WIDTH, HEIGHT])
    for row, position in enumerate(np.add(PROBES, [1e12, -1e12])):
        stage.call("update", id="a", indices=[row], sprites={"position": [position.tolist()]})
    assert_probes(stage)


@pytest.mark.parametrize("now", [1e5, 1.7e9])
def test_motion_that_starts_at_a_late_clock_time(stage, now):
    drift = np.full((4, 2), 100.0)
    stage.add("a", np.zeros((0, 2)), shape="square", size=4, capacity=4)
    stage.call("append", id="a", sprites={"position": PROBES, "drift": drift})
    for row, age in enumerate([0.4, 0.3, 0.2, 0.1]):
        sprites = {"position": PROBES[[row]] - 100 * age, "drift": drift[[row]]}
        stage.at(now - age).call("append", id="a", sprites=sprites)
    assert_probes(stage.at(now))


@pytest.mark.parametrize("now", [1e4 + 0.3, 1e7 + 0.3])
@pytest.mark.parametrize("mover", ["children", "object"])
def test_a_drift_that_has_run_for_a_long_time(stage, now, mover):
    if mover == "children":
        stage.add("a", PROBES, {"drift": [[12, -5]] * 4}, shape="square", size=4)
    else:
        stage.add("a", PROBES, transform={"drift": [12, -5, 0]}, shape="square", size=4)
    stage.look(rect=[12 * now, -5 * now, WIDTH, HEIGHT])
    assert_probes(stage.at(now))


@pytest.mark.parametrize(
    "spinner",
    [
        {"spin": 3},
        {"columns": {"spin": [3]}},
        {"transform": {"spin": [0, 0, 3]}, "billboard": "none"},
    ],
)
def test_a_spin_that_has_run_for_a_long_time(stage, spinner):
    stage.look(rect=[-64, -48, WIDTH, HEIGHT], flip_y=False)
    stage.square("a", [0, 0], [80, 30], RED, **spinner)
    stage.at(1e7 + 0.3).check_painting()


def test_a_flipbook_and_a_loop_that_have_run_for_a_long_time(stage):
    stage.texture("book", [SIX], columns=6)
    stage.add("a", [[10, 10]], texture="book", size=4, fps=30)
    stage.call("animate", id="a", duration=0.2, loop="repeat", sprites={"position": [[70, 10]]})
    for frame, color in enumerate(SIX):
        assert stage.at(1e8 + (frame + 0.5) / 30).centre(color) == (15 + 10 * frame, 10)
