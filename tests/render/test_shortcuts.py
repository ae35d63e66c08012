"""Work that is left out to keep small calls cheap changes no result."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from support.stage import HEIGHT, WIDTH, assert_pixels, lit

GRID = np.stack(np.meshgrid(np.arange(WIDTH), np.arange(HEIGHT)), -1).reshape(-1, 2) + 0.5


def test_labels_that_are_edited_one_by_one_look_as_if_made_at_once(stage):
    position = np.full((600, 2), -500.0)
    position[:8] = [[32 + 64 * (i % 2), 12 + 24 * (i // 2)] for i in range(8)]
    texts = [f"a{i}" for i in range(600)]
    stage.add("a", position, {"text": texts}, size=16)
    for edit in range(90):  # enough for the new texts to be merged with the old, twice
        texts[edit % 6] = f"é{edit}" if edit % 7 else f"a{edit + 100}"
        stage.call("update", id="a", offset=edit % 6, sprites={"text": [texts[edit % 6]]})
    edited = stage.picture()
    assert stage.call("get", id="a")["sprites"]["text"] == texts
    stage.add("a", position, {"text": texts}, size=16)
    assert lit(edited).sum() > 500
    assert_pixels(edited, stage.picture())


@pytest.mark.parametrize("test", ["in", "not"])
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
def test_a_long_list_in_where(cpu, dtype, test):
    numbers = np.random.default_rng(0).integers(-300, 300, len(GRID))
    wanted = np.arange(-300, 300, 3)
    scale = 2**53 + 1 if dtype == "i8" else 0.1
    column = (numbers * scale).astype(dtype)
    if dtype != "i8":
        column[numbers == 0], column[numbers == 1] = -0.0, np.nan
    style = {"size_px": 1, "where": {"k": {test: (wanted * scale).tolist()}}}
    cpu.call("create", id="a", sprites={"position": GRID}, data={"k": column}, style=style)
    assert np.array_equal(lit(cpu.picture()).ravel(), np.isin(numbers, wanted) == (test == "in"))


@pytest.mark.parametrize(
    "options",
    [
        {"columns": {"drift": [[1000, 0]]}, "start": [-980, 20]},
        {"transform": {"drift": [1000, 0, 0]}, "start": [-980, 20]},
        {"lifetime": 1.1, "start": [20, 20]},
    ],
)
def test_an_object_comes_back_as_the_clock_runs_backwards(cpu, options):
    options = dict(options)
    cpu.square("a", options.pop("start"), **options)
    for time in np.arange(12, 1.2, -0.5).tolist():
        assert cpu.at(time).extent() is None
    assert cpu.at(1).centre() == (20, 20)


@pytest.mark.parametrize("anchor", [[0.5, 0.5], [6, -4]])
def test_a_few_sprites_collide_with_many_in_either_order(cpu, anchor):
    rng = np.random.default_rng(0)
    many = rng.uniform(0, 100, (20_000, 2))
    many = many[np.argsort(many[:, 0])]  # so that each block has a box of its own
    few = np.array([many[8191], many[16384], [500, 500], [-1, 50]])
    shift = np.subtract(0.5, anchor)
    cpu.add("many", many - shift, size=1, anchor=anchor)
    cpu.add("few", few, size=3)
    expected = np.argwhere(cdist(few, many) <= 2).tolist()
    assert len(expected) > 40
    assert cpu.call("collide", a="few", b="many")["pairs"] == expected
    assert cpu.call("collide", a="many", b="few")["pairs"] == sorted(p[::-1] for p in expected)


def test_a_replaced_row_of_a_ring_loses_its_trail_alone(stage):
    stage.add("a", [[10, 20.5], [10, 40.5]], size=0, trail=3, capacity=2)
    for x in (40, 70):
        stage.call("step")
        stage.call("update", id="a", sprites={"position": [[x, 20.5], [x, 40.5]]})
    before = stage.picture()
    stage.call("append", id="a", sprites={"position": [[100, 60.5]]})
    after = stage.picture()
    assert lit(before[:30]).sum() > 50
    assert not lit(after[:30]).any()
    assert_pixels(after[30:], before[30:])
