"""A row that shows a mesh looks as the same triangles do as faces."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.stage import GREEN, HEIGHT, RED, assert_pixels, lit, rgb, showing
from support.triangles import globe, hull
from support.wire import RpcError

GRAIN = hull(np.random.default_rng(3).uniform(-0.3, 0.6, (12, 3)))
MESHES = {
    "closed": GRAIN,
    "inside out": (GRAIN[0], GRAIN[1][:, ::-1]),
    "open": (GRAIN[0], GRAIN[1][3:]),
}


def store(stage, mesh, **keys):
    stage.call("mesh", id="m", vertices=mesh[0], triangles=mesh[1].astype(np.int64), **keys)


def scatter(count, spread=1.5):
    rng = np.random.default_rng(0)
    return {
        "position": rng.uniform(-spread, spread, (count, 3)),
        "size": rng.uniform(0.5, 1.5, (count, 3)),
        "orientation": rng.normal(size=(count, 4)),
        "color": rng.integers(60, 256, (count, 3), np.uint8),
    }


def assert_like_faces(stage, mesh, columns, transform=None, smooth=False, **style):
    store(stage, mesh, smooth=smooth)
    keys = {"id": "it", "transform": transform or {}}
    stage.call("create", sprites=columns, style={"mesh": "m"} | style, **keys)
    picture = stage.picture().astype(int)
    vertices, triangles = mesh
    turns = Rotation.from_quat(columns["orientation"]).as_matrix()
    placed = vertices * columns["size"][:, None] @ turns.swapaxes(1, 2)
    sprites = {
        "position": (placed + columns["position"][:, None]).reshape(-1, 3),
        "color": np.repeat(columns["color"], len(vertices), axis=0),
    }
    joined = triangles + len(vertices) * np.arange(len(turns))[:, None, None]
    faces = {"triangles": joined.reshape(-1, 3), "smooth": smooth}
    stage.call("create", sprites=sprites, faces=faces, style=style, **keys)
    assert lit(picture).sum() > 1000
    assert (np.abs(picture - stage.picture()).max(axis=2) > 2).sum() <= 8


@pytest.mark.parametrize("mesh", MESHES)
@pytest.mark.parametrize(
    "view", [{}, {"height": 5, "flip_y": True}], ids=["perspective", "flipped"]
)
@pytest.mark.parametrize("scale", [1, -1])
def test_rows_are_scaled_and_turned(stage, mesh, view, scale):
    stage.look(position=[1, 2, 5], **view)
    assert_like_faces(stage, MESHES[mesh], scatter(40), {"scale": scale})


@pytest.mark.parametrize("keys", [{"smooth": True}, {"opacity": 0.4}], ids=str)
@pytest.mark.parametrize(
    "backend", ["cpu", pytest.param("gl", marks=[pytest.mark.gl, pytest.mark.slow])]
)
def test_it_may_be_smooth_or_translucent(stage, keys):
    stage.look(position=[1, 2, 5])
    assert_like_faces(stage, globe(30), scatter(3), **keys)


def test_the_eye_may_be_inside_a_closed_one(stage):
    stage.look(position=[0.1, 0, 0.1], fov=90)
    assert_like_faces(stage, globe(30), scatter(1, spread=0))


def test_culling_a_crowd_of_several_blocks_changes_nothing(cpu):
    cpu.look(position=[1, 2, 7], fov=30)
    columns = scatter(17_000, spread=2)
    columns["size"] *= 0.4
    assert_like_faces(cpu, GRAIN, columns)


def test_a_row_of_a_later_block_is_drawn_and_picked(stage):
    store(stage, globe(30))
    position = np.full((8200, 2), -99.0)
    position[8195] = 40, 30
    stage.add("it", position, mesh="m", size=10)
    assert stage.extent() == pytest.approx((30, 20, 20, 20), abs=2)
    hit = stage.call("pick", x=40, y=30)
    assert (hit["index"], "face" in hit) == (8195, False)
    assert stage.picked(31, 21) is None


def test_a_tiny_row_is_one_pixel_and_clipping_takes_whole_rows(stage):
    store(stage, GRAIN)
    stage.add("it", [[10.2, 20.7], [99.5, 5.5]], mesh="m", size=1e-3, color=rgb(RED))
    stage.call("view", clip=[[1, 0, 0, 50]])
    assert np.argwhere(showing(stage.picture(), RED)).tolist() == [[20, 10]]
    assert stage.picked(10, 20) == ("it", 0)


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_its_own_scale_does_not_matter(stage, scale):
    stage.look(position=[0, 0, 3])
    store(stage, GRAIN)
    stage.add("it", [[0, 0, 0]], mesh="m")
    expected = stage.picture()
    store(stage, (GRAIN[0] * scale, GRAIN[1]))
    stage.call("update", id="it", style={"size": 1 / scale})
    assert_pixels(stage.picture(), expected, within=1)


def test_text_wins_over_it_and_it_over_a_texture(stage):
    store(stage, globe(99))
    stage.texture("t", [[GREEN]])
    stage.add("it", [[40, 30]], mesh="m", texture="t", shape="glow", size_px=10)
    assert stage.extent() == pytest.approx((30, 20, 20, 20), abs=1)
    assert not showing(stage.picture(), GREEN).any()
    stage.call("update", id="it", style={"text": "\N{FULL BLOCK}"})
    assert stage.extent()[3] < 14


def test_replacing_it_reshapes_its_users_for_culling_fitting_and_queries(stage):
    vertices, triangles = globe(99)
    store(stage, (vertices, triangles))
    stage.add("it", [[-30, 48]], mesh="m")
    assert stage.extent() is None
    store(stage, (vertices * 40, triangles))
    assert stage.extent()[2] == pytest.approx(10, abs=2)
    assert stage.call("query", sphere={"center": [5, 48, 0], "radius": 1})["count"] == 1
    stage.call("camera", fit=True)
    assert HEIGHT / 2 < stage.extent()[3] < HEIGHT


def test_meshes_count_against_the_budget(new_stage):
    stage = new_stage("--backend", "cpu", "--max-memory", "32M")
    large = (np.eye(3), np.zeros((1 << 18, 3), np.uint8))
    stage.call("mesh", id="m", vertices=large[0], triangles=large[1])
    with pytest.raises(RpcError, match="limit_exceeded"):
        for id in range(3):
            stage.call("mesh", id=id, vertices=large[0], triangles=large[1])
    stage.call("clear")
    stage.call("mesh", id="m", vertices=large[0], triangles=large[1])
