"""A row index changes no picture and no answer. Tests ask a server with one and one without."""

import time

import numpy as np
import pytest

from support.random_scenes import add_sheets, random_camera, random_transform
from support.stage import HEIGHT, SIZE_FLAGS, WIDTH, Stage, lit

BLOCK = 8192
COUNT = 3 * BLOCK + 1
LARGE = 1_100_000  # enough for an index, with nothing forced
LOOKS = [
    {"shape": "sphere", "size": 0.3},
    {"shape": "sphere", "size": 0.1},
    {"shape": "sphere", "size_px": 5},
    {"shape": "disc", "size_px": 3},
    {"shape": "square", "size": 0.4, "rotation": 0.4, "anchor": [-1, 2]},
    {"shape": "sphere", "size": 0.4, "billboard": "none"},
    {"texture": "cut", "size": 0.5, "blend": "opaque"},
    {"shape": "ellipsoid", "size": [0.2, 0.5, 0.3]},
    {"shape": "cube", "size": 0.3},
    {"shape": "arrow", "size": 0.02, "length": 0.4},
    {"shape": "line", "size_px": 1, "length": 0.5},
    {"shape": "sphere", "size": 0.2, "opacity": 0.4},
    {"shape": "glow", "size": 0.3, "blend": "additive", "opacity": 0.1},
    {"blend": "density"},
    {"shape": "glow", "size": 0.8, "blend": "density"},
    {"shape": "disc", "size": 0.3, "blend": "density"},
    {"shape": "capsule", "size": 0.01, "length": 0.3},
]


class Twins:
    """Does all to both stages. A call's answers must be the same."""

    def __init__(self, indexed, plain):
        self.indexed, self.plain = indexed, plain

    def __getattr__(self, name):
        def both(*args, **keys):
            answers = [getattr(s, name)(*args, **keys) for s in (self.indexed, self.plain)]
            np.testing.assert_equal(*answers, err_msg=f"{name} {args[:1]}")
            return answers[0]

        return both

    def shot(self, **keys):
        answers = [
            stage.call("screenshot", format="rgba", depth=True, **keys) | {"frame": None}
            for stage in (self.indexed, self.plain)
        ]
        if self.plain.call("stats")["backend"] == "gl":
            # Fewer sprites may get another shader, which may round a 30-bit depth the other way.
            np.testing.assert_allclose(*(each.pop("depth") for each in answers), rtol=2**-21)
        np.testing.assert_equal(*answers)

    def drawn(self):
        return [stage.frame_stats()["sprites_drawn"] for stage in (self.indexed, self.plain)]


@pytest.fixture(scope="module")
def indexing_servers(start_lasting_server):
    servers = {}

    def server(backend):
        if backend not in servers:
            flags = ("--backend", backend, *SIZE_FLAGS)
            servers[backend] = start_lasting_server(*flags, env={"SPRITECAST_INDEX_ROWS": 100})
        return servers[backend]

    return server


@pytest.fixture
def twins(indexing_servers, stage, backend):
    with Stage(indexing_servers(backend).address) as indexed:
        indexed.reset()
        yield Twins(indexed, stage)


def lattice(count):
    side = round(count ** (1 / 3)) + 1
    return (np.column_stack(np.unravel_index(np.arange(count), [side] * 3)) / side - 0.5) * 6


def random_rows(rng, look, count):
    """On a lattice, where depths tie, or anywhere; in order or shuffled; some not finite."""
    xyz = lattice(count) if rng.random() < 0.5 else rng.normal(0, 1.5, (count, 3))
    if rng.random() < 0.5:
        rng.shuffle(xyz)
    xyz[rng.integers(0, count, 5), rng.integers(0, 3, 5)] = [np.nan, np.inf, -np.inf, 1e6, -40]
    columns = {"position": xyz.astype(rng.choice(["f4", "f8"]))}
    if rng.random() < 0.6:
        columns["color"] = rng.integers(30, 256, (count, 3), np.uint8)
    elif rng.random() < 0.7:
        columns["value"] = rng.random(count)
    if "length" in look:
        columns["direction"] = rng.uniform(-1, 1, (count, 3)).astype("f4")
    if isinstance(look.get("size"), float) and rng.random() < 0.3:
        columns["size"] = rng.uniform(0, 2 * look["size"], count)
    return columns


def add_random_scene(twins, rng, look, count):
    for stage in (twins.indexed, twins.plain):
        add_sheets(stage, np.random.default_rng(0))
    occlusion, shadows = rng.integers(0, 2, 2).tolist()
    twins.call("view", box=[[-3] * 3, [3] * 3], occlusion=occlusion, shadows=shadows)
    if rng.random() < 0.4:
        twins.call("view", clip=[[*rng.normal(size=3), 1]])
    for id, own, rows in (("a", look, count), ("b", LOOKS[rng.integers(4)], 500)):
        style = own | ({"repeat": [2, 1, 2]} if rng.random() < 0.3 else {})
        style |= {"where": {"kind": {"max": 0.7}}} if rng.random() < 0.4 else {}
        sprites, transform = random_rows(rng, own, rows), random_transform(rng, 1)
        keys = {"data": {"kind": rng.random(rows)}, "transform": transform}
        twins.call("create", id=id, sprites=sprites, style=style, **keys)
    assert twins.indexed.call("stats")["indexed"] == count + 500


def look_closer(twins, rng):
    camera = random_camera(rng)
    if "rect" in camera:
        camera["rect"] = [-1, -1, 2.8, 2]
    elif rng.random() < 0.5:  # from among the rows
        camera["position"] = rng.uniform(-2, 2, 3).tolist()
    else:
        camera |= {key: camera[key] / 5 for key in ("fov", "height") if key in camera}
    twins.look(**camera)


def compare_answers(twins, rng):
    for x, y in rng.uniform(0.2, 0.8, (4, 2)) * [WIDTH, HEIGHT]:
        twins.call("pick", x=x, y=y)
    point = rng.uniform(-2, 2, 3)
    for region in (
        {"sphere": {"center": point.tolist(), "radius": 0.6}},
        {"box": [point.tolist(), (point + 1).tolist()], "limit": 20},
        {"ray": {"origin": (5 * point).tolist(), "direction": (-point).tolist()}},
        {"rect": [50, 40, 9, 7]},
    ):
        twins.call("query", **region)
    twins.call("collide", a="a", b="b", limit=300, shape=rng.choice(["sphere", "rect"]).item())


def compare_random_scene(twins, seed, count):
    rng = np.random.default_rng(seed)
    add_random_scene(twins, rng, LOOKS[seed % len(LOOKS)], count)
    twins.look(**random_camera(rng))
    twins.shot(supersample=rng.choice([1, 1, 2]).item())
    compare_answers(twins, rng)
    look_closer(twins, rng)
    twins.shot()


@pytest.mark.parametrize("backend", ["cpu"])
@pytest.mark.parametrize("seed", range(len(LOOKS)))
def test_random_scenes(twins, seed):
    compare_random_scene(twins, seed, COUNT)


@pytest.mark.gl
@pytest.mark.parametrize("backend", ["gl"])
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.slow), 3, 13])
def test_random_scenes_on_gl(twins, seed):
    compare_random_scene(twins, seed, BLOCK + 2000)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(len(LOOKS), 10 * len(LOOKS)))
def test_more_random_scenes(twins, seed):
    compare_random_scene(twins, seed, COUNT)


@pytest.mark.parametrize("backend", ["cpu"])
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1e24, 0), (1, 1e11)])
def test_hidden_rows_are_left_out_at_any_scale(twins, scale, offset):
    xyz = np.random.default_rng(0).permutation(lattice(COUNT)) * scale + offset
    twins.add("a", xyz, {"value": np.arange(COUNT) % 7}, shape="sphere", size=0.25 * scale)
    twins.look(position=(np.array([5, 7, 11]) * scale + offset).tolist(), target=[offset] * 3)
    assert lit(twins.picture()).mean() > 0.2
    indexed, plain = twins.drawn()
    assert indexed < plain / 3


@pytest.mark.parametrize("backend", ["cpu"])
def test_an_edit_costs_only_its_blocks(twins):
    rng = np.random.default_rng(0)
    count = 40 * BLOCK
    twins.add("a", rng.normal(size=(count, 3)).astype("f4"), size_px=2)
    twins.add("b", [[0, 0, 0]], size=0.3)
    twins.look(position=[0, 0, 9], fov=10)
    edits = [
        ("update", {"indices": [BLOCK + 5], "sprites": {"position": [[0, 0, 8]]}}, count - BLOCK),
        ("append", {"sprites": {"position": [[0.01, 0, 8]]}}, count - BLOCK),
        ("remove", {"indices": [count - 1, count]}, count - 2 * BLOCK),
    ]
    for method, keys, least in edits:
        twins.call(method, id="a", **keys)
        assert least <= twins.indexed.call("stats")["indexed"] < count
        twins.shot()
        assert twins.picked(WIDTH / 2, HEIGHT / 2) == ("a", BLOCK + 5)
        assert BLOCK + 5 in twins.call("query", rect=[63, 47, 2, 2])["hits"][0]["indices"]
        compare_answers(twins, rng)


def wait_for_index(stage):
    deadline = time.monotonic() + 60
    while stage.call("stats")["indexed"] < LARGE:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_still_rows_get_an_index_that_gives_way_to_a_call(new_stage):
    stage = new_stage("--backend", "cpu", "--max-memory", "40M")
    stage.reset()
    stage.add("a", np.random.default_rng(0).random((LARGE, 3), "f4"), size_px=3)
    stage.look(position=[2, 2, 3], target=[0.5] * 3, fov=3)
    before = stage.picture()
    wait_for_index(stage)
    assert np.array_equal(stage.picture(), before)
    assert stage.call("stats")["sprites_drawn"] < LARGE / 20
    # They fit the budget only in place of the index.
    room = 40 * 2**20 - stage.call("stats")["memory"]
    with_index = np.zeros((room // 12 // 20, 3), "f4")
    for number in range(21):
        stage.add(number, with_index, visible=False)
    assert stage.call("stats")["indexed"] == 0


def test_rows_that_move_get_no_index(new_stage):
    stage = new_stage("--backend", "cpu", env={"SPRITECAST_INDEX_ROWS": 100})
    stage.add("a", lattice(500), {"drift": lattice(500)})
    stage.add("b", lattice(300))
    assert stage.call("stats")["indexed"] == 300
    held = stage.call("stats")["memory"]
    stage.call("animate", id="b", duration=100, sprites={"position": lattice(300) * 2})
    assert stage.call("stats")["indexed"] == 0
    stage.call("clear")
    assert stage.call("stats")["memory"] < held
