"""Projections, `fit`, and the camera that follows the scene until someone sets it."""

import numpy as np
import pytest

from support.stage import BLUE, GREEN, HEIGHT, RED, WHITE, WIDTH, lit, rgb, showing

TRIANGLE = np.array([[100, 50, -3], [104, 51, 0], [101, 53, 2]], float)
COLORS = {"color": [rgb(RED), rgb(GREEN), rgb(BLUE)]}
CAMERAS = [{"position": [1, 2, 9]}, {"position": [1, 2, 9], "height": 3}, {"rect": [0, 0, 9, 9]}]


def assert_framed(stage):
    """All three sprites show whole, and they take a fair part of the frame."""
    picture = stage.picture()
    assert [showing(picture, color).sum() for color in (RED, GREEN, BLUE)] == [16, 16, 16]
    _, _, width, height = stage.extent()
    assert max(width / WIDTH, height / HEIGHT) > 0.3


def numbers(camera):
    return np.hstack([value for value in camera.values() if not isinstance(value, str | None)])


def test_right_is_x_and_up_is_y_from_positive_z(stage):
    stage.look(position=[0, 0, 6], fov=90)
    stage.add("a", [[0, 0, 0], [2, 0, 0], [0, 3, 0]], COLORS, shape="square")
    assert [stage.centre(color) for color in (RED, GREEN, BLUE)] == [(64, 48), (80, 48), (64, 24)]


def test_only_an_orthographic_view_draws_what_is_behind_the_eye(stage):
    stage.look(position=[0, 0, 5])
    stage.add("a", [[0, 0, 7], [0, 0, 5]], size_px=10)
    assert stage.extent() is None
    stage.look(position=[0, 0, 5], height=10)
    assert stage.pixel(64, 48) == WHITE


def test_near_and_far_planes_take_in_the_whole_scene(stage):
    stage.look(position=[0, 0, 0], target=[0, 0, -1], fov=90)
    for id, distance, x, color in (("near", 1e-3, -0.5, RED), ("far", 1e6, 0.5, BLUE)):
        stage.add(id, [[x * distance, 0, -distance]], shape="square", color=rgb(color))
    assert (stage.centre(RED), stage.centre(BLUE)) == ((40, 48), (88, 48))


@pytest.mark.parametrize("y", [6, -6])
def test_looking_along_up_works(stage, y):
    stage.call(
        "camera",
        position=[0, y, 0],
        target=[0, 0, 0],
        up=[0, 1, 0],
        projection="perspective",
        fov=90,
        flip_y=False,
    )
    stage.add("a", [[0, 0, 0], [2, 0, 0], [0, 0, 2]], COLORS, shape="square")
    origin, x_mark, z_mark = np.array([stage.centre(color) for color in (RED, GREEN, BLUE)])
    assert tuple(origin) == (64, 48)
    assert np.linalg.norm([x_mark - origin, z_mark - origin], axis=1) == pytest.approx(16, abs=1)
    assert np.linalg.norm(x_mark - z_mark) == pytest.approx(16 * np.sqrt(2), abs=1.5)


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_returned_camera_gives_the_same_picture_when_sent_back(stage, camera):
    stage.add("a", np.random.default_rng(0).normal(size=(200, 3)))
    stage.look(**camera)
    before, saved = stage.picture(), stage.call("camera")
    stage.look(position=[7, 7, 7], up=[0, 0, 1], fov=10)
    stage.call("camera", **saved)
    assert lit(before).any()
    assert np.array_equal(stage.picture(), before)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("scale", [1e-12, 1, 1e24])
def test_fit_frames_the_finite_rows(stage, camera, scale):
    stage.look(**camera)
    rows = np.vstack([TRIANGLE * scale, [[np.nan, 0, 0], [0, np.inf, 0]]])
    stage.add("a", rows, {"color": COLORS["color"] + [rgb(WHITE)] * 2}, shape="square")
    stage.call("camera", fit=True)
    assert_framed(stage)


@pytest.mark.parametrize("camera", CAMERAS)
def test_fit_takes_in_whole_quads(stage, camera):
    stage.look(**camera)
    stage.square("a", [5, 5, 5], [30, 10], anchor=[0, 0], rotation=0.5)
    stage.call("camera", fit=True)
    x, y, width, height = stage.extent()
    assert min(x, y, WIDTH - x - width, HEIGHT - y - height) > 0
    assert width > WIDTH / 5


def test_fit_leaves_out_what_is_not_in_the_world_now(stage):
    stage.add("a", TRIANGLE - [50, 0, 0], COLORS, {"drift": [10, 0, 0]}, shape="square")
    stage.add("hidden", [[1e4, 0, 0]], visible=False)
    stage.add("expired", [[0, 1e4, 0]], lifetime=1)
    stage.add("screen", [[-1e4, 0]], space="screen")
    stage.look(position=[0, 0, 1])
    stage.at(5).call("camera", fit=True)
    assert_framed(stage)


def test_fit_prefers_the_box(stage):
    stage.look(position=[0, 0, 1])
    stage.add("stray", [[1e4, 0, 0]])
    stage.call("view", box=[[1, 2, 3], [3, 6, 9]])
    camera = stage.call("camera", fit=True)
    assert camera["target"] == pytest.approx([2, 4, 6])
    assert np.linalg.norm(np.subtract(camera["position"], camera["target"])) < 30


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("rows", [[], [[3, 4, 5]], [[3, 4, 5]] * 2, [[np.nan] * 3], [[1e20, 0, 0]]])
def test_fit_of_degenerate_bounds_is_finite_and_settles(stage, camera, rows):
    stage.look(**camera)
    stage.add("a", np.reshape(rows, (-1, 3)).astype("f8"))
    first = stage.call("camera", fit=True)
    assert np.isfinite(numbers(first)).all()
    assert stage.call("camera", fit=True) == first
    assert lit(stage.picture()).any() == (len(rows) > 0 and np.isfinite(rows).all())


def test_an_untouched_camera_follows_the_scene_without_twitching(new_stage, backend):
    stage = new_stage("--backend", backend)

    def show(rows):
        stage.add("a", rows, COLORS, shape="square")
        assert_framed(stage)
        return stage.call("camera")

    first = show(TRIANGLE)
    assert first["position"][:2] == pytest.approx(first["target"][:2])
    assert first["position"][2] > first["target"][2]
    assert first["up"] == [0, 1, 0]
    middle = TRIANGLE.mean(axis=0)
    assert show(middle + (TRIANGLE - middle) * 0.95) == first
    assert show(TRIANGLE * 100) != first
    show(TRIANGLE / 100)

    stage.look(position=[0, 0, 1])
    stage.add("a", TRIANGLE)
    assert stage.extent() is None


def test_a_first_camera_call_starts_from_the_automatic_one_in_a_batch_too(new_stage):
    stage = new_stage()
    create = {"id": "a", "sprites": {"position": [[100, 100], [110, 110]]}}
    calls = [["create", create], ["camera", {}], ["camera", {"projection": "orthographic"}]]
    _, (_, asked), (_, made) = stage.call("batch", calls=calls)["results"]
    assert asked["target"] == made["target"] == pytest.approx([105, 105, 0])
    assert stage.frame_stats()["sprites_drawn"] == 2


def test_an_untouched_camera_centres_on_a_first_box(new_stage):
    stage = new_stage()
    stage.add("a", [[0, 0, 0], [5, 10, 10]])
    assert stage.call("camera")["target"] == pytest.approx([2.5, 5, 5])
    stage.call("view", box=[[0, 0, 0], [10, 10, 10]])
    assert stage.call("camera")["target"] == pytest.approx([5, 5, 5])


@pytest.mark.parametrize("between", [{}, {"target": [1, 0, 0]}, {"fit": True}, {"flip_y": True}])
def test_a_position_takes_no_mirror_or_projection_from_a_rect(stage, between):
    view = {"position": [4, 3, 2], "target": [0, 0, 0], "up": [0, 0, 1]}
    stage.add("a", [[0, 0, 1], [1, 0, 0]], size=0.3)
    stage.look(**view)
    expected = stage.picture()
    stage.call("camera", rect=[-2, -2, 4, 4])
    stage.call("camera", **between)
    assert np.array_equal(stage.picture(camera=view), expected)
    camera = stage.call("camera", **view)
    assert (camera["projection"], camera["flip_y"]) == ("perspective", False)
    assert np.array_equal(stage.picture(), expected)


def test_a_mirror_and_a_projection_that_were_sent_stay(cpu):
    wanted = {"projection": "orthographic", "flip_y": True}
    saved = cpu.call("camera", position=[4, 3, 2], **wanted)
    assert cpu.call("camera", position=[1, 2, 3]).items() >= wanted.items()
    cpu.call("camera", rect=[0, 0, 4, 4])
    assert cpu.call("camera", **saved) == saved


@pytest.mark.parametrize(
    ("view", "middle"),
    [
        ({"box": [[0, 0, 0], [1, 1, 1]]}, [4, 4, 0.5]),
        ({"cell": {"vectors": [[1, 0, 0], [-0.5, 1, 0], [0, 0, 1]]}}, [2, 4, 0.5]),
    ],
)
def test_fit_frames_periodic_images(stage, view, middle):
    stage.look(position=[0, 0, 9])
    stage.call("view", **view)
    stage.add("a", [[0.4, 0.5, 0.5]], shape="square", size_px=2, color=rgb(RED), repeat=[8, 8, 1])
    stage.add("unseen", [[0, 0, 0]], visible=False, repeat=[20, 1, 1])
    assert stage.call("camera", fit=True)["target"] == pytest.approx(middle)
    assert showing(stage.picture(), RED).sum() == 64 * 4
