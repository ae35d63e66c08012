"""`query` and `collide`, by hand and against brute force. No back end takes part in them."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.optimize import nnls
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from support.geometry import quads, unit
from support.random_scenes import random_camera, random_transform

# A sprite this near to touching may fall either way.
MARGIN = 1e-4


def found(stage, **arguments):
    result = stage.call("query", **arguments)
    hits = [(hit["id"], index) for hit in result["hits"] for index in hit["indices"]]
    assert (result["count"], result["truncated"]) == (len(hits), False)
    return hits


def pairs(stage, **arguments):
    result = stage.call("collide", **arguments)
    assert (result["count"], result["truncated"]) == (len(result["pairs"]), False)
    assert result["pairs"] == sorted(result["pairs"])
    return [tuple(pair) for pair in result["pairs"]]


def assert_touching(hits, gaps):
    """`gaps` maps every candidate to its distance from touching, negative where it overlaps."""
    assert len(hits) == len(set(hits))
    assert {key for key, gap in gaps.items() if gap < -MARGIN} <= set(hits)
    assert set(hits) <= {key for key, gap in gaps.items() if gap < MARGIN}


def living(stage, id):
    return list(quads(stage.objects[id], stage.camera, stage.time))


def swarm(stage, seed):
    """Moving objects of very different extents, some sized in pixels, hidden or short-lived."""
    rng = np.random.default_rng(seed)
    stage.look(**random_camera(rng))
    for number in range(12):
        count, spread = 40, 0.5 * 2 ** (number % 4)
        columns = {
            "size_px" if number == 5 else "size": rng.uniform(0.1, 2, (count, 2)),
            "drift": rng.normal(size=(count, 3)) / 3,
            "rotation": rng.uniform(0, 7, count),
            "lifetime": rng.uniform(0, 20, count),
        }
        rows = rng.normal(size=(count, 3)) * spread
        rows[0] = np.nan
        style = {"acceleration": (rng.normal(size=3) / 10).tolist(), "visible": number != 3}
        if number % 3 == 1:
            style |= {"billboard": "none", "anchor": rng.random(2).tolist()}
        stage.add(str(number), rows, columns, random_transform(rng, reach=4), **style)
    stage.at(rng.uniform(0, 4))
    return rng, [quad for id in stage.objects for quad in living(stage, id)]


def gaps_to(sprites, distance):
    return {(quad.id, quad.index): distance(quad.centre) - quad.hit_radius for quad in sprites}


def test_the_hit_sphere_is_centred_on_the_quad_and_as_wide_as_its_larger_side(cpu):
    cpu.square("a", [5, 5], [4, 1], anchor=[0, 0], transform={"scale": 2})
    assert found(cpu, sphere={"center": [14, 11, 5], "radius": 1}) == [("a", 0)]
    assert found(cpu, sphere={"center": [14, 11, 5], "radius": 0.99}) == []


def test_a_sprite_sized_in_pixels_is_a_point(cpu):
    cpu.add("a", [[10, 10]], size_px=50)
    assert found(cpu, box=[[10, 10, 0], [11, 11, 0]]) == [("a", 0)]
    assert found(cpu, box=[[10.1, 0, -1], [99, 99, 1]]) == []


def test_world_queries_skip_screen_space_and_see_what_is_hidden_or_out_of_view(cpu):
    cpu.add("screen", [[10, 10]], space="screen")
    cpu.add("hidden", [[10, 10]], visible=False)
    cpu.add("far", [[-900, 10]])
    everywhere = {"center": [0, 0, 0], "radius": 1000}
    assert sorted(found(cpu, sphere=everywhere)) == [("far", 0), ("hidden", 0)]
    assert found(cpu, sphere=everywhere, id="far") == [("far", 0)]


def test_a_ray_gives_one_sprite_a_hit_nearest_first_and_nothing_behind_it(cpu):
    cpu.add("a", [[9, 0], [3, 0.4], [-3, 0], [4, 0.6]], size=1)
    cpu.add("b", [[6, 0]], size=1)
    ray = {"origin": [0, 0, 0], "direction": [20, 0, 0]}
    order = [("a", 1), ("b", 0), ("a", 0)]
    assert cpu.call("query", ray=ray)["hits"] == [{"id": id, "indices": [n]} for id, n in order]


@pytest.mark.parametrize(
    ("method", "arguments", "total"),
    [("query", {"box": [[-1, -1, -1], [1, 1, 1]]}, 10), ("collide", {"a": "a"}, 45)],
)
def test_a_limit_truncates_and_says_so(cpu, method, arguments, total):
    cpu.add("a", np.zeros((10, 3)), size=1)
    for limit in (1, total - 1, total):
        result = cpu.call(method, limit=limit, **arguments)
        assert (result["count"], result["truncated"]) == (limit, limit < total)


def test_a_heap_of_coincident_sprites_stops_at_the_limit(cpu):
    cpu.add("a", np.zeros((100_000, 3), "f4"), size=1)
    result = cpu.call("collide", a="a", limit=1000)
    assert (len(result["pairs"]), result["truncated"]) == (1000, True)


@pytest.mark.parametrize("seed", range(6))
def test_spheres_and_boxes_against_brute_force(cpu, seed):
    rng, sprites = swarm(cpu, seed)
    total = 0
    for centre, reach in zip(rng.normal(size=(6, 3)) * 3, rng.uniform(0, 4, (6, 3)), strict=True):
        hits = found(cpu, sphere={"center": centre.tolist(), "radius": reach[0]})
        assert_touching(hits, gaps_to(sprites, lambda p: np.linalg.norm(p - centre) - reach[0]))  # noqa: B023
        total += len(hits)
        low, high = centre - reach, centre + reach
        hits = found(cpu, box=[low.tolist(), high.tolist()])
        outside = gaps_to(sprites, lambda p: np.linalg.norm(p - p.clip(low, high)) or -1)  # noqa: B023
        assert_touching(hits, outside)
    assert total > 10


@pytest.mark.parametrize("seed", range(6))
def test_rays_against_brute_force(cpu, seed):
    rng, sprites = swarm(cpu, seed)
    centres = {(quad.id, quad.index): quad.centre for quad in sprites}
    radii = {(quad.id, quad.index): quad.hit_radius for quad in sprites}
    for quad in rng.choice([quad for quad in sprites if quad.hit_radius], 6):
        origin = rng.normal(size=3) * 6
        direction = unit(quad.centre - origin)
        along = {key: (centre - origin) @ direction for key, centre in centres.items()}
        nearest = {key: origin + max(along[key], 0) * direction for key in centres}
        gaps = {key: np.linalg.norm(centres[key] - nearest[key]) - radii[key] for key in centres}
        hits = found(cpu, ray={"origin": origin.tolist(), "direction": direction.tolist()})
        assert_touching(hits, gaps)
        # Whether centres or surfaces count, no sphere is wholly beyond the next one.
        for near, far in combinations(hits, 2):
            assert along[near] - radii[near] <= along[far] + radii[far]


@pytest.mark.parametrize("seed", range(8))
def test_pixel_rectangles_against_brute_force(cpu, seed):
    rng, sprites = swarm(cpu, seed)
    x, y, width, height = rng.integers(20, 60, 4).tolist()
    low, high = np.array([x, y]), np.array([x + width, y + height])
    camera = cpu.camera
    _, edges = camera.rays(list(product([x, x + width], [y, y + height])))

    def distance(point):
        if camera.perspective:
            gap = nnls(edges.T, point - camera.eye)[1]
        else:
            pixel = camera.project(point)
            gap = np.linalg.norm(pixel - pixel.clip(low, high)) * camera.pixel_size(point)
        return gap if gap > 1e-9 else -1

    hits = found(cpu, rect=[x, y, width, height])
    assert hits
    assert_touching(hits, gaps_to(sprites, distance))


@pytest.mark.parametrize("seed", range(6))
def test_sphere_collisions_against_brute_force(cpu, seed):
    swarm(cpu, seed)
    flat, total = "rect" in cpu.call("camera"), 0

    def radius(quad):
        longer = np.linalg.norm([quad.across, quad.down], axis=1).max()
        return longer / 2 if flat else quad.hit_radius

    for a, b in [("0", None), ("1", None), ("5", "4"), ("2", "3"), ("1", "6"), ("7", "11")]:
        first, second = living(cpu, a), living(cpu, b or a)
        apart = cdist([quad.centre for quad in first], [quad.centre for quad in second])
        gaps = {
            (p.index, q.index): apart[i, j] - radius(p) - radius(q)
            for (i, p), (j, q) in product(enumerate(first), enumerate(second))
            if b or i < j
        }
        hits = pairs(cpu, a=a, **({"b": b} if b else {}))
        assert_touching(hits, gaps)
        total += len(hits)
    assert total > 10


def rectangle_gap(p, q):
    """The widest gap along any side's direction; overlapping rectangles have none."""
    axes = np.array([unit(side) for side in (p.across, p.down, q.across, q.down)])
    a, b = p.corners @ axes.T, q.corners @ axes.T
    return np.maximum(a.min(axis=0) - b.max(axis=0), b.min(axis=0) - a.max(axis=0)).max()


@pytest.mark.parametrize("flip_y", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_rotated_rectangles_against_brute_force(cpu, seed, flip_y):
    rng = np.random.default_rng(seed)
    for id, billboard in (("a", "screen"), ("b", "none")):
        columns = {
            "size": rng.uniform([5, 1], [30, 6], (30, 2)),
            "rotation": rng.uniform(0, 7, 30),
            "spin": rng.normal(size=30),
            "drift": rng.normal(size=(30, 2)),
        }
        transform = {"scale": rng.uniform(0.8, 1.2), "spin": [0, 0, 0.2]}
        cpu.add(
            id,
            rng.uniform(0, 70, (30, 3)),
            columns,
            transform,
            billboard=billboard,
            anchor=rng.random(2).tolist(),
        )
    cpu.at(1.5).look(rect=[0, 0, 128, 96], flip_y=flip_y)
    a, b = living(cpu, "a"), living(cpu, "b")
    for other, candidates in (({}, combinations(a, 2)), ({"b": "b"}, product(a, b))):
        cpu.look(position=[1, 2, 3], flip_y=flip_y)
        hits = pairs(cpu, a="a", **other, shape="rect")
        assert hits
        cpu.look(position=[1, 2, 3], flip_y=not flip_y)
        assert pairs(cpu, a="a", **other, shape="rect", flip_y=flip_y) == hits
        assert_touching(hits, {(p.index, q.index): rectangle_gap(p, q) for p, q in candidates})


@pytest.mark.parametrize("shape", ["sphere", "rect"])
def test_touching_counts_and_animations_are_followed(cpu, shape):
    cpu.add("a", [[0, 0], [10, 0]], size=2)
    cpu.call("animate", id="a", duration=10, sprites={"position": [[0, 0], [0, 0]]})
    assert pairs(cpu.at(7.5), a="a", shape=shape) == []
    cpu.call("update", id="a", sprites={"position": [[0, 0], [2, 0]]})
    assert pairs(cpu, a="a", shape=shape) == [(0, 1)]


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-12, 0), (1e24, 0), (1, 1e9)])
def test_a_large_object_with_one_giant_and_one_stray(cpu, scale, offset):
    rows = np.random.default_rng(5).uniform(0, 60, (40_000, 3))
    rows[-1] = 5e4
    sizes = np.ones(len(rows))
    sizes[0] = 20
    cpu.add("a", rows * scale + offset, {"size": sizes * scale})
    tree = cKDTree(rows)
    near = tree.query_pairs(1.1) | {(0, j) for j in tree.query_ball_point(rows[0], 11) if j}
    gaps = {(i, j): np.linalg.norm(rows[i] - rows[j]) - (sizes[i] + sizes[j]) / 2 for i, j in near}
    assert_touching(pairs(cpu, a="a"), gaps)


def test_a_ray_aimed_at_a_point_hits_it(cpu):
    points = np.random.default_rng(0).normal(size=(200, 3)) * 7
    cpu.add("a", points)
    for index, point in enumerate(points):
        ray = {"origin": [1, 2, 3], "direction": (point - (1, 2, 3)).tolist()}
        (hit,) = cpu.call("query", ray=ray)["hits"]
        assert list(hit["indices"]) == [index]


def test_a_corner_counts(cpu):
    cpu.add("a", [[-10, -10]], size=10, space="screen", corner=[1, 1])
    cpu.add("b", [[118, 86], [-10, -10]], size=10, space="screen")
    assert found(cpu, rect=[115, 83, 4, 4], id="a") == [("a", 0)]
    assert found(cpu, rect=[-15, -15, 10, 10], id="a") == []
    assert pairs(cpu, a="a", b="b") == pairs(cpu, a="a", b="b", shape="rect") == [(0, 0)]


@pytest.mark.parametrize("shape", ["sphere", "rect"])
def test_pixel_sizes_collide_in_a_flat_view_and_on_the_screen(cpu, shape):
    cpu.add("a", [[0, 0], [5, 0], [16, 0]], size_px=20)
    assert pairs(cpu, a="a", shape=shape) == [(0, 1), (0, 2), (1, 2)]
    cpu.look(rect=[0, 0, 64, 48])
    assert pairs(cpu, a="a", shape=shape) == [(0, 1)]
    cpu.look(position=[0, 0, 9])
    assert pairs(cpu, a="a", shape=shape) == []
    cpu.add("a", [[0, 0], [5, 0], [26, 0]], size_px=20, space="screen")
    assert pairs(cpu, a="a", shape=shape) == [(0, 1)]


@pytest.mark.parametrize("flip_y", [True, False])
def test_screen_sprites_meet_world_sprites_where_a_flat_view_shows_them(cpu, flip_y):
    cpu.look(rect=[100, 100, 64, 48], flip_y=flip_y)
    cpu.add("bar", [[64, 48]], shape="square", size=[40, 4], rotation=np.pi / 4, space="screen")
    cpu.add("b", [[137, 129], [137, 119], [142, 134], [142, 114]], size=1)
    touched = int(flip_y)
    assert pairs(cpu, a="bar", b="b", shape="rect") == [(0, touched)]
    assert pairs(cpu, a="b", b="bar") == [(0, 0), (1, 0)]
