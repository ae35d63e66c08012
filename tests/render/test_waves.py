"""On `cpu`, a large frame is drawn a wave of rows at a time. The picture does not show where."""

import numpy as np
import pytest

from support.stage import HEIGHT, WIDTH, assert_pixels

# Their footprints fill several waves of a small picture.
COUNT, SIDE = 400_000, 6
SQUARES = {"shape": "square", "size": SIDE}


@pytest.fixture(scope="module")
def rows():
    """Each row's cell of a grid, its position in that cell's middle, and its colour."""
    rng = np.random.default_rng(0)
    columns = WIDTH // SIDE
    cells = rng.integers(0, columns * (HEIGHT // SIDE), COUNT)
    cells[-COUNT // 2 :] %= 3 * columns  # so that the last waves leave some tiles alone
    xy = (np.column_stack([cells % columns, cells // columns]) + 0.5) * SIDE
    xyz = np.column_stack([xy, rng.integers(0, 3, COUNT)]).astype("f4")
    return cells, xyz, rng.integers(0, 256, (COUNT, 3), np.uint8)


@pytest.mark.parametrize("supersample", [1, 2])
def test_the_nearest_and_then_the_newest_wins_across_waves(cpu, rows, supersample):
    cells, xyz, colors = rows
    order = np.lexsort((np.arange(COUNT), xyz[:, 2], cells))
    winners = order[np.diff(cells[order], append=-1) != 0]
    pictures = []
    for chosen in (winners, slice(None)):
        cpu.add("a", xyz[chosen], {"color": colors[chosen]}, **SQUARES)
        cpu.add("over", xyz[:50], color=[1, 0, 0, 0.5], layer=1, **SQUARES)
        pictures.append(cpu.call("screenshot", format="rgba", depth=True, supersample=supersample))
    for part in ("data", "depth"):
        assert np.array_equal(pictures[1][part], pictures[0][part])
    assert cpu.frame_stats()["sprites_drawn"] == COUNT + 50


def test_emission_is_rounded_once_for_all_waves(cpu, rows):
    cells, xyz, _ = rows
    cpu.add("a", xyz, blend="additive", opacity=1e-4, **SQUARES)
    expected = np.bincount(cells).reshape(HEIGHT // SIDE, -1, 1) * 255e-4
    assert_pixels(cpu.picture()[::SIDE, : WIDTH - SIDE + 1 : SIDE], expected, within=0.51)


@pytest.mark.parametrize("blend", ["opaque", "additive"])
def test_a_frame_needs_less_memory_than_its_records_would(new_stage, rows, blend):
    stage = new_stage("--backend", "cpu", "--threads", "1", "--max-memory", "40M")
    stage.reset()
    for copy in range(3):
        stage.add(copy, rows[1][:, :2], blend=blend, **SQUARES)
    assert stage.frame_stats()["sprites_drawn"] == 3 * COUNT


def test_hidden_rows_do_not_decide_a_tie_between_spheres(cpu):
    """From so far away, the depths of spheres that cross are often equal."""
    rng = np.random.default_rng(1)
    xyz, colors = rng.normal(0, 0.3, (3000, 3)), rng.integers(0, 256, (3000, 3), np.uint8)
    cpu.look(position=[0, 0, 20_000], fov=0.005)
    cpu.add("a", xyz, {"color": colors}, shape="sphere", size_px=12)
    alone = cpu.picture()
    cpu.add("hidden", [[0, 0, -1000]], shape="sphere", size_px=6)
    assert_pixels(cpu.picture(), alone)
