"""Links with numbers of their own, periodic links, and tables of many chunks."""

from itertools import product

import numpy as np
import pytest

from support.stage import BLUE, GREEN, RED, assert_pixels, lit, rgb

RAMP = [rgb(RED), rgb(GREEN), rgb(BLUE)]
CHUNK = 8192


def linked(stage, position, links, id="a", columns=None, transform=None, **style):
    sprites, style = {"position": position} | (columns or {}), {"size": 0} | style
    stage.call("create", id=id, sprites=sprites, style=style, links=links, transform=transform)


@pytest.mark.parametrize(
    ("style", "links"),
    [
        ({"norm": "log"}, {"shape": "rod"}),
        ({"colormap": [rgb(RED, 0.5), rgb(BLUE, 0.8)], "opacity": 0.7}, {"color": "#ffffff"}),
        ({"blend": "additive", "range": [2, 5]}, {}),
        ({"colormap": {"colors": RAMP, "over": "#ffffff"}, "range": [1, 5]}, {}),
    ],
)
def test_a_link_looks_like_one_whose_rows_have_its_value(stage, style, links):
    ends = np.array([[x, y] for y in (15, 35, 55, 75) for x in (20, 100)], float)
    pairs, values, sizes = np.arange(8).reshape(4, 2), [1, 3, 9, np.nan], [3, 6, 9, 12]
    linked(stage, ends, links | {"pairs": pairs, "value": values, "size": sizes}, **style)
    picture = stage.picture()
    stage.call("clear")
    for k, (value, size) in enumerate(zip(values, sizes, strict=True)):
        own = links | {"pairs": [[0, 1]], "size": size, "color": None}
        columns = {"value": [value] * 2}
        linked(stage, ends[pairs[k]], own, str(k), columns, **{"range": [1, 9]} | style)
    assert lit(picture).sum() > 2000
    assert_pixels(picture, stage.picture()[..., :3], within=1)


def test_links_take_the_colormap_while_rows_keep_their_categories(stage):
    stage.call(
        "create",
        id="a",
        sprites={"position": [[20, 20], [100, 20], [100, 70]]},
        data={"kind": ["x", "y", "y"]},
        style={"size": 10, "color_by": "kind", "colormap": RAMP},
        links={"pairs": [[0, 1], [1, 2]], "value": [50, 10], "size_px": 3},
    )
    places = (20, 20), (100, 70), (60, 20), (100, 45)
    assert [stage.pixel(*place) for place in places] == [RED, GREEN, BLUE, RED]
    assert stage.call("get", id="a")["style"]["range"] == [10, 50]


@pytest.mark.parametrize(
    "edges",
    [
        np.diag([4.0, 3, 5]),
        np.array([[4, 0, 0], [1.9, 3, 0], [-1.8, 1.4, 3.5]]),
        np.array([[3, 0, 0], [7.4, 3, 0], [0, 0, 0]]),
    ],
    ids=["box", "triclinic", "sheared sheet"],
)
def test_periodic_links_go_to_the_nearest_image(stage, edges):
    random = np.random.default_rng(3)
    turn, shift = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]), np.array([1.0, 2, 3])
    world = random.uniform(-0.5, 0.5, (24, 3)) @ edges
    pairs, colors = np.arange(24).reshape(12, 2), random.integers(60, 255, (24, 3), np.uint8)
    images = np.array(list(product(range(-4, 5), repeat=3))) @ edges
    ways = (world[pairs[:, 1]] - world[pairs[:, 0]])[:, None] + images
    ways = ways[np.arange(12), np.linalg.norm(ways, axis=2).argmin(axis=1)]
    halves = np.stack([ways, -ways], axis=1).reshape(24, 3) / 2
    stage.look(position=[3, 4, 13])
    stage.call("view", cell={"origin": -edges.sum(axis=0) / 2, "vectors": edges})
    stage.add("a", world, {"direction": halves, "color": colors}, shape="rod", size=0.4)
    expected = stage.picture()
    places = np.argwhere(lit(expected))[::25, ::-1] + 0.5
    rows = [stage.picked(x, y) for x, y in places.tolist()]
    transform = {"position": shift, "scale": 2, "rotation": [0, 0, 1, 1]}
    links = {"pairs": pairs, "periodic": True, "shape": "rod", "size": 0.2}
    linked(stage, (world - shift) @ turn.T / 2, links, "a", {"color": colors}, transform)
    assert (np.abs(stage.picture() - expected.astype(int)).max(axis=2) > 6).sum() < 12
    found = [stage.picked(x, y) for x, y in places.tolist()]
    assert sum(a != b for a, b in zip(found, rows, strict=True)) <= 1


def test_a_half_shows_though_both_rows_are_out_of_view(stage):
    stage.call("view", box=[[-900, -900], [100, 900]])
    linked(stage, [[-200, 40], [-720, 40]], {"pairs": [[0, 1]], "periodic": True, "size": 4})
    assert stage.pixel(30, 40) == (255, 255, 255)
    assert stage.pixel(50, 40) == (0, 0, 0)
    stage.call("update", id="a", links={"max_length": 470})
    assert stage.pixel(30, 40) == (0, 0, 0)


def test_only_the_chunks_of_links_in_view_are_drawn(stage):
    count = 3 * CHUNK + 10
    x = (np.arange(count) - 2.5 * CHUNK) * 4
    pairs = np.column_stack([np.arange(count - 1), np.arange(1, count)])
    values = (np.arange(count - 1) % 2).astype("f4")
    links = {"pairs": pairs, "value": values, "size_px": 2 + 4 * values}
    linked(stage, np.column_stack([x, np.full(count, 40)]), links, colormap=RAMP)
    before = stage.picture()
    assert tuple(before[42, 6, :3]) == BLUE
    stage.call("remove", id="a", indices=[5, CHUNK + 7])
    assert np.array_equal(stage.picture(), before)
    kept = ~np.isin(pairs, [5, CHUNK + 7]).any(axis=1)
    links = stage.call("get", id="a")["links"]
    assert np.array_equal(links["value"], values[kept])
    assert np.array_equal(
        links["pairs"], pairs[kept] - (pairs[kept] > 5) - (pairs[kept] > CHUNK + 7)
    )
