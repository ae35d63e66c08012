"""What only `gl` has: variants for crowds, cached records and limits. `cpu` is the reference."""

import numpy as np
import pytest

from support.random_scenes import add_sheets
from support.stage import HEIGHT, SIX, WIDTH, lit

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
    assert both.gl.call("stats")["draw_calls"] == 1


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
        ({"frame": np.arange(48) % 6}, BOOK, [{"fps": 2}, {"loop": False}, {"sequence": [4, 1]}]),
        ({"drift": grid() / 50}, {}, [{"acceleration": [0, 2, 0]}, {"acceleration": [3, 0, 0]}]),
        ({"lifetime": RAMP * 9}, {}, [{"fade": True}, {"opacity": 0.5}]),
    ],
)
def test_a_change_of_style_reaches_cached_rows(both, columns, style, changes):
    both.call("create", id="a", sprites={"position": grid()} | columns, style=style)
    for time, change in enumerate(changes):
        both.call("clock", time=time + 1)
        both.check()
        both.call("update", id="a", style=change)
        both.check()
        both.call("clock", time=time + 1.7)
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
    assert both.gl.call("stats")["draw_calls"] == 1
