"""A stretched camera shows a scene as a plain one shows the same scene with its y rescaled."""

import numpy as np
import pytest

from support.stage import HEIGHT, SIZE_FLAGS, WIDTH, Stage, lit

RECT = np.array([-4, -3, 8, 6])
# (scale, offset) of x and y. Powers of two round nothing.
SI = (2.0**-10, 2.0**23), (0, 0)
THIN = (2.0**20, 2.0**-40), (2.0**40, -(2.0**-20))
LOOKS = {
    "spheres": {"shape": "sphere", "size": 1.5},
    "anchored": {"shape": "square", "size": 0.4, "rotation": 0.4, "anchor": [-1, 2]},
    "cubes": {"shape": "cube", "size": 0.5, "orientation": [0.1, 0.5, 0.3, 0.8]},
    "arrows": {"shape": "arrow", "size": 0.1, "length": 1},
    "pointed": {"shape": "square", "size": [0.1, 0.6], "billboard": "direction", "length": 1},
    "density": {"shape": "glow", "size": 1, "blend": "density"},
    "links": {"size": 0.1},
    "faces": {},
}


def build(stage, name, scale=(1, 1), offset=(0, 0), count=60, zoom=1):
    rng = np.random.default_rng(1)
    scale, offset = np.array([*scale, scale[0]]), np.array([*offset, 0])
    xyz = np.round(rng.uniform([-5, -4, -1], [5, 4, 1], (count, 3)) * 4096) / 4096
    sprites = {"position": xyz * scale + offset, "value": rng.random(count)}
    style, others = dict(LOOKS[name]), {}
    if "size" in style:
        style["size"] = np.multiply(style["size"], scale[0]).tolist()
    if "length" in style:
        sprites["direction"] = rng.uniform(-1, 1, (count, 3)) * scale
    if name == "links":
        others["links"] = {"pairs": "strip", "periodic": True, "size_px": 2}
    if name == "faces":
        others["faces"] = {"triangles": np.arange(12).reshape(-1, 3)}
    stage.call("create", id="a", sprites=sprites, style=style, **others)
    normal = [1, 1, 0] / scale
    box = np.array([[-5, -4, -1], [5, 4, 1]]) * scale + offset
    stage.call("view", clip=[[*normal, 3 + normal @ offset]] if name == "faces" else None)
    stage.call("view", box=box.tolist() if name == "links" else None)
    rect = [*(RECT[:2] / zoom * scale[:2] + offset[:2]), *(RECT[2:] / zoom * scale[:2])]
    stage.call("camera", rect=rect, flip_y=False, stretch=bool(scale[0] != scale[1]))


def seen(stage):
    hits = stage.call("query", rect=[30, 20, 25, 15])["hits"]
    picks = [stage.picked(x, y) for x in (1, 40, 90) for y in (0, 50, HEIGHT - 1)]
    return stage.picture().astype(int), [list(hit["indices"]) for hit in hits], picks


@pytest.mark.parametrize("name", LOOKS)
def test_it_is_the_picture_of_the_rescaled_scene(stage, name):
    build(stage, name)
    picture, found, picks = seen(stage)
    assert lit(picture).mean() > 0.02
    for units in (SI, THIN):
        build(stage, name, *units)
        stretched = seen(stage)
        assert (np.abs(stretched[0] - picture).max(axis=2) > 2).sum() <= 3, units
        assert stretched[1:] == (found, picks), units


def test_a_row_index_culls_only_what_is_not_seen(cpu, start_server):
    server = start_server("--backend", "cpu", *SIZE_FLAGS, env={"SPRITECAST_INDEX_ROWS": 100})
    with Stage(server.address) as indexed:
        for name, units in (("spheres", SI), ("spheres", THIN), ("arrows", SI), ("density", THIN)):
            for stage in (indexed, cpu):
                build(stage, name, *units, count=9000, zoom=8)
            np.testing.assert_equal(seen(indexed), seen(cpu))
            if name == "spheres":
                drawn = [stage.frame_stats()["sprites_drawn"] for stage in (indexed, cpu)]
                assert drawn[0] < drawn[1]


@pytest.mark.parametrize("y_scale", [1e7, 1e-9])
def test_a_sprite_reaches_into_view_by_its_size_along_x(cpu, y_scale):
    cpu.call("camera", rect=[0, 0, WIDTH, HEIGHT * y_scale], stretch=True)
    cpu.square("a", [50, -8 * y_scale], side=20)
    assert cpu.extent() == (40, HEIGHT - 2, 20, 2)
    assert cpu.picked(45, HEIGHT - 1) == ("a", 0)
    assert cpu.call("query", rect=[45, HEIGHT - 1, 10, 1])["count"] == 1


def test_a_links_greatest_length_is_in_the_world(stage):
    stage.call("camera", rect=[0, 0, WIDTH, HEIGHT / 20], stretch=True)
    sprites = {"position": [[10.5, 0], [10.5, 2], [20.5, 2]]}
    links = {"pairs": "strip", "max_length": 3}
    stage.call("create", id="a", sprites=sprites, style={"size": 0}, links=links)
    assert stage.extent() == (10, HEIGHT - 40, 1, 40)


@pytest.mark.parametrize(("scale", "offset"), [SI, THIN])
def test_fit_and_follow_treat_each_axis_by_itself(cpu, scale, offset):
    corners = np.array([[-1, -1], [1, 1]]) * scale + offset
    cpu.add("a", corners, shape="square", size=scale[0] / 4)
    cpu.call("camera", stretch=True, flip_y=False)
    fitted = cpu.call("camera", fit=True)
    x, y, width, height = cpu.extent()
    assert min(x, y) > 0 and x + width < WIDTH and y + height < HEIGHT
    assert width > 0.9 * WIDTH and height > 0.85 * HEIGHT
    assert cpu.call("camera", fit=True) == fitted == cpu.call("camera", **fitted)
    followed = cpu.call("camera", follow={"id": "a", "index": 1})
    assert followed["stretch"] and followed["rect"][2:] == fitted["rect"][2:]
    assert cpu.picked(WIDTH // 2, HEIGHT // 2) == ("a", 1)
    cpu.call("camera", follow=None)
