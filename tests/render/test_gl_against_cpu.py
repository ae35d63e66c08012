"""What only `gl` has: variants, paths, caches and limits. `cpu` is the reference."""

import os

import numpy as np
import pytest

from support.random_scenes import add_sheets
from support.stage import HEIGHT, SIX, SIZE_FLAGS, WIDTH, Stage, lit

CROWD = 1500  # enough for a variant of its own
SIZE = [400, 300]


@pytest.fixture
def both(cpu, gl):
    for stage in (cpu, gl):
        add_sheets(stage, np.random.default_rng(0), filter="linear", texels=9)
    return Both(cpu, gl)


class Both:
    def __init__(self, cpu, gl):
        self.cpu, self.gl = cpu, gl

    def call(self, method, **args):
        for stage in (self.cpu, self.gl):
            stage.call(method, **args)

    def look(self, **keys):
        for stage in (self.cpu, self.gl):
            stage.look(**keys)

    def check(self, **options):
        """Compares the pictures. Rounding may flip a few pixels on edges."""
        first, second = (s.picture(**options).astype(int) for s in (self.cpu, self.gl))
        assert lit(first).sum() > 100
        differing, covered = (np.abs(first - second).max(axis=2) > 3).sum(), lit(first).sum()
        assert differing <= 0.002 * covered + 2

    def uploaded(self):
        return self.gl.call("stats")["upload_bytes"]


def cloud(count, seed=0):
    """Rows that spill over every edge of the view."""
    rng = np.random.default_rng(seed)
    return {
        "position": rng.uniform(-1, 1, (count, 3)).astype("f4") * np.float32([8, 6, 2]),
        "color": rng.integers(130, 256, (count, 4), dtype=np.uint8),
    }


def test_a_tilted_text_is_filtered_alike(both):
    both.look(position=[3, 2, 5])
    style = {"text": "two\nlines", "billboard": "none", "size": 1.5}
    both.call("create", id="a", sprites={"position": [[0, 0, 0]]}, style=style)
    both.check()


def test_a_mirror_leaves_a_spheres_light_in_place(both):
    sprites = {"position": [[30, 30], [70, 30]], "mirror_x": [1, 0], "mirror_y": [0, 1]}
    both.call("create", id="a", sprites=sprites, style={"shape": "sphere", "size_px": 30})
    both.check()


@pytest.mark.parametrize(
    ("style", "columns"),
    [
        ({"size_px": 3}, []),
        ({"size_px": 1, "blend": "additive"}, []),
        ({"size": 0.4, "shape": "square", "anchor": [0, 1.3], "blend": "alpha"}, []),
        ({"size_px": [90, 3]}, []),
        ({"size_px": [70, 2], "shape": "square", "spin": 1, "blend": "alpha"}, ["rotation"]),
        ({"shape": "sphere"}, ["size"]),
        ({"size_px": 9, "shape": "glow", "blend": "additive", "fade": True}, ["lifetime", "drift"]),
        ({"size_px": 7, "texture": "cut", "fps": 3, "fill": "corner"}, []),
        ({"texture": "soft", "fps": -2, "blend": "alpha"}, ["frame", "spin", "size"]),
        ({"size": 0.3, "billboard": "none", "shape": "sphere"}, []),
        ({"size": 0.4, "billboard": "axis", "texture": "soft", "anchor": [0.5, 1]}, []),
    ],
)
@pytest.mark.parametrize("objects", [1, 30])
def test_a_crowd(both, style, columns, objects):
    both.look(position=[1, 5, 12])
    count = CROWD // objects
    for n in range(objects):
        rng = np.random.default_rng(n)
        extra = {
            "size": rng.uniform(0, 0.5, count),
            "drift": rng.normal(size=(count, 3)),
            **{key: rng.uniform(0, 6, count) for key in ("rotation", "spin", "lifetime")},
            "frame": rng.integers(0, 6, count),
        }
        sprites = cloud(count, n) | {key: extra[key] for key in columns}
        both.call("create", id=n, sprites=sprites, style={"blend": "opaque"} | style)
    both.call("clock", time=0.8)
    both.check(size=SIZE)
    assert both.gl.call("stats")["draw_calls"] in (1, 2, 3)  # the compute rasteriser takes 2 or 3


@pytest.mark.parametrize(
    "style",
    [
        {"size_px": 9, "texture": "soft"},
        {"size": 0.6, "texture": "soft", "billboard": "axis"},
        {"size": 0.4, "shape": "sphere", "blend": "alpha"},
    ],
)
def test_light_among_a_crowd_of_solid_and_soft_sprites(both, style):
    both.look(position=[1, 5, 12])
    sprites = cloud(CROWD)
    sprites["color"][::2, 3] = 255
    both.call("create", id="crowd", sprites=sprites, style=style)
    both.call("create", id="light", sprites=cloud(40, 1), style={"size": 3, "blend": "additive"})
    both.check(size=SIZE)


def test_large_and_small_objects_keep_their_order(both):
    rng = np.random.default_rng(0)
    for n, count in enumerate([5, 9000, 40, 3, 5000, 2000]):
        sprites = {"position": rng.uniform(0, WIDTH, (count, 2))}
        style = {"size": 60 / count**0.5, "color": [channel / 255 for channel in SIX[n]]}
        both.call("create", id=n, sprites=sprites, style=style)
    both.check(size=SIZE)
    both.check(supersample=3)


def grid(count=48):
    return (np.mgrid[0:8, 0:6].reshape(2, -1).T[:count] * 16 + 8.25).astype("f4")


RAMP = np.linspace(0, 1, 48)
BOOK = {"texture": "cut", "size": 12}


@pytest.mark.parametrize(
    ("columns", "style", "changes"),
    [
        ({"value": RAMP}, {}, [{"colormap": "magma"}, {"range": [0, 3]}]),
        ({"value": RAMP}, {}, [{"colormap": [[1, 0, 0], [0, 0, n]]} for n in (0, 1)]),
        ({"size": RAMP * 9}, {}, [{"texture": "cut"}, {"rotation": 1}]),
        ({"rotation": RAMP}, BOOK, [{"spin": 1}, {"spin": -2}, {"size": 7}]),
        ({"frame": np.arange(48) % 4}, BOOK, [{"fps": 2}, {"loop": False}, {"sequence": [4, 1]}]),
        ({"drift": grid() / 50}, {}, [{"acceleration": [0, 2, 0]}, {"acceleration": [3, 0, 0]}]),
        ({"lifetime": RAMP * 9}, {}, [{"fade": True}, {"opacity": 0.5}]),
    ],
)
def test_a_change_of_style_reaches_cached_rows(both, columns, style, changes):
    both.call("create", id="a", sprites={"position": grid()} | columns, style=style)
    # The basic path sorts fading sprites on the CPU, and sends their order.
    sorts = "lifetime" in columns and os.environ.get("SPRITECAST_GL_PATH") == "basic"
    order = 4 * len(RAMP) if sorts else 0
    for time, change in enumerate(changes):
        both.call("clock", time=time + 1)
        both.check()
        both.call("update", id="a", style=change)
        both.check()
        assert both.uploaded() <= order or not change.keys().isdisjoint({"spin", "acceleration"})
        both.call("clock", time=time + 1.7)
        both.check()


@pytest.mark.parametrize("change", [{"loop": False}, {"fps": 3}])
def test_a_flipbook_under_way_is_rebased(both, change):
    """Each row goes on from the frame that it shows, so its phase so far is stored: for a new rate,
    and for the end of looping once some row has left its first round."""
    sprites = {"position": grid(), "frame": np.arange(48) % 6}
    both.call("create", id="a", sprites=sprites, style=BOOK | {"fps": 2})
    both.call("clock", time=1)
    both.check()
    both.call("update", id="a", style=change)
    both.check()
    assert both.uploaded() == 8 * 48
    both.call("clock", time=1.7)
    both.check()


def test_rows_of_different_ages_at_any_time(both):
    style = BOOK | {"fps": 3, "spin": 0.7, "lifetime": 300, "fade": True, "blend": "additive"}
    both.call("create", id="a", sprites={"position": np.zeros((0, 2))}, style=style)
    for time, rows in enumerate(np.split(grid(), 4)):
        both.call("clock", time=time * 2.1)
        both.call("append", id="a", sprites={"position": rows, "drift": rows / 900})
        both.check()
    for time in (7, 3, -1, 69.9, 70.4, 200, 8):
        both.call("clock", time=time)
        both.check()
    both.call("clock", time=40)
    both.check()
    assert both.uploaded() == 0


@pytest.mark.parametrize("count", [1, 2, 47, 48])
def test_double_rows_stay_exact_beside_a_far_one(both, count):
    far = np.array([3e9, -7e9, 5e9])
    rows = np.column_stack([grid(count) / 10 - 5, RAMP[:count]]) + far
    both.call("create", id="a", sprites={"position": np.vstack([-far, rows])}, style={"size": 1})
    both.look(position=(far + 12).tolist(), target=far.tolist())
    both.check(size=SIZE)


def test_a_tween_from_far_away_arrives_exactly(both):
    both.call("create", id="a", sprites={"position": grid().astype("f8") + 1e9})
    both.call("animate", id="a", duration=1, sprites={"position": grid()})
    for time in (1 - 1e-8, 1, 5):
        both.call("clock", time=time)
        both.check()


def test_the_caches_outlast_growth_and_churn(both):
    rng = np.random.default_rng(0)
    both.call("create", id="still", sprites={"position": grid()}, style=BOOK | {"layer": 1})
    for count in (10, 20_000, 45_000, 30, 45_000, 45_000):
        both.call("texture", id="sheet", pixels=rng.integers(0, 256, (200, 200, 3), dtype="u1"))
        sprites = {"position": rng.uniform(0, HEIGHT, (count, 2))}
        both.call("create", id="a", sprites=sprites, style={"texture": "sheet", "size": 2})
        both.check()
        both.check()
        assert both.uploaded() == 0


def test_objects_that_are_gone_cost_no_memory(gl):
    used = []
    for _ in range(4):
        calls = [["create", {"id": n, "sprites": {"position": [[9, 9]]}}] for n in range(3000)]
        gl.call("clear")
        gl.call("batch", calls=calls)
        used.append(gl.frame_stats()["memory"])
    assert used[3] - used[1] < 3000 * 16


def test_a_frame_wider_than_the_driver_allows_is_still_drawn(both):
    both.call("create", id="a", sprites={"position": grid()}, style={"size": 12})
    both.check(size=[8192, 32], supersample=4)
    both.check()
    assert both.gl.call("stats")["draw_calls"] > 0


@pytest.fixture(scope="module", params=["usual", "eager", "basic"])
def path_server(request, start_lasting_server):
    env = {"SPRITECAST_GL_PATH": request.param}
    return start_lasting_server("--backend", "gl", *SIZE_FLAGS, env=env)


@pytest.fixture
def on_path(cpu, path_server):
    """As `both`: as usual, with compute shaders wherever they can be used, or with OpenGL 3.3."""
    with Stage(path_server.address) as stage:
        stage.reset()
        yield Both(cpu, stage)


@pytest.mark.gl
def test_small_and_large_sprites_share_depths_and_the_newer_wins_a_tie(on_path):
    rng = np.random.default_rng(0)
    for n, (count, size) in enumerate([(9000, 3), (6, 50), (2000, 3), (3, 40), (1500, 1)]):
        position = rng.uniform(0, [WIDTH, HEIGHT, 3], (count, 3)).astype("f4")
        position[:, 2] //= 1
        sprites = {"position": position, "color": rng.integers(60, 256, (count, 3), dtype="u1")}
        on_path.call("create", id=n, sprites=sprites, style={"size_px": size})
    on_path.check()
    drawn = [stage.call("stats")["sprites_drawn"] for stage in (on_path.cpu, on_path.gl)]
    assert drawn[0] == drawn[1]
    on_path.check(supersample=2)


@pytest.mark.gl
def test_small_solids_cut_each_other(on_path):
    on_path.look(position=[1, 5, 12])
    sprites = cloud(CROWD)
    sprites["position"] /= 8
    on_path.call(
        "create", id="a", sprites=sprites, style={"shape": "sphere", "size": 0.2, "blend": "opaque"}
    )
    on_path.check(size=SIZE)


@pytest.mark.gl
@pytest.mark.parametrize("depths", [3, 1e9])
def test_the_sort_is_by_depth_and_then_by_age(on_path, depths):
    rng = np.random.default_rng(0)
    for n, count in enumerate([9000, 700, 3001]):
        position = rng.uniform(0, [WIDTH, HEIGHT, depths], (count, 3)).astype("f4")
        position[:, 2] = position[:, 2] // 1 - depths // 2
        sprites = {"position": position, "color": rng.integers(60, 256, (count, 3), dtype="u1")}
        on_path.call("create", id=n, sprites=sprites, style={"size_px": 4, "opacity": 0.9})
    on_path.check()


@pytest.mark.parametrize("spacing", [1, 0.1, 3e-11])
def test_rows_that_lie_on_a_clipping_plane_stay(both, spacing):
    rows = np.mgrid[0:8, 0:8, 0:1].reshape(3, -1).T * float(spacing)
    both.call("create", id="a", sprites={"position": rows}, style={"size_px": 8})
    both.look(position=(np.array([3.3, 3.7, 13]) * spacing).tolist(), target=rows[27].tolist())
    planes = [[1, 0, 0, 3 * spacing], [0, -1, 0, -2 * spacing], [2, 0, 0, 0.6 * (10 * spacing)]]
    if spacing == 1:
        planes.append([3, 1, 0, 13])
    both.call("view", clip=planes)
    both.check()


@pytest.mark.parametrize(
    ("values", "style"),
    [
        (1.7e9 + RAMP * 1e-3, {}),
        (RAMP * 1e300, {"range": [9e299, 1e299]}),
        (10 ** (600 * RAMP - 300), {"norm": "log"}),
        (1000 + RAMP, {"norm": "log"}),
        (np.float32(RAMP * 3 - 1), {"norm": "log"}),
        (np.resize([np.nan, np.inf, -np.inf, 5, 4, 6], 48), {"range": [5, 5]}),
        (np.arange(48) + 2**62, {"where": {"v": {"min": 2**62 + 9, "not": [2**62 + 11]}}}),
        (np.float32(RAMP - 0.5).round(1), {"where": {"v": {"in": [-0.3, 0, 0.1, 0.4]}}}),
    ],
)
def test_values_of_any_range_are_coloured_and_tested_in_the_shader(both, values, style):
    style = {"size": 12, "color_by": "v", "colormap": "gray"} | style
    both.call("view", background="#000080")
    both.call("create", id="a", sprites={"position": grid()}, data={"v": values}, style=style)
    first, second = (stage.picture().astype(int) for stage in (both.cpu, both.gl))
    assert np.abs(first - second).max() <= 2
