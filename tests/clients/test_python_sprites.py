"""How arrays and keywords become columns and styles."""

import matplotlib
import numpy as np
import pandas as pd
import pytest

import spritecast as sc
from support.scenes import flat_scene

POINTS = np.array([[8, 8, 0], [24, 8, 0], [40, 24, 0], [56, 40, 0], [8, 40, 0]], np.float32)
COLORS = np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]], np.uint8)


@pytest.fixture
def scene():
    with flat_scene() as scene:
        yield scene


def column(sprites, name):
    return sprites.get()["sprites"][name]


def layouts(points):
    return {
        "transposed": np.ascontiguousarray(points.T).T,
        "strided": np.repeat(points, 2, axis=0)[::2],
        "backwards": points[::-1].copy()[::-1],
        "columns of a table": np.hstack([points, points])[:, :3],
        "fortran": np.asfortranarray(points),
        "list": points.tolist(),
        "dataframe": pd.DataFrame(points, columns=list("xyz")),
        "nullable dataframe": pd.DataFrame(points).convert_dtypes(),
        "records": np.rec.fromarrays(points.T, names="x,y,z"),
        "two columns": points[:, :2],
        **{t: points.astype(t) for t in ("i8", "f8", "f2", "u1", ">f4", ">i2", "g", "O")},
    }


@pytest.mark.parametrize("copies", [1, 2000], ids=["copied", "borrowed"])
def test_every_layout_gives_the_same_picture(backend, copies):
    points = np.tile(POINTS, (copies, 1))
    with flat_scene(backend=backend) as scene:
        scene.create("a", points, size_px=6)
        expected = scene.screenshot()
        assert expected[8, 8].tolist() == [255] * 4
        for name, layout in layouts(points).items():
            scene.create("a", layout, size_px=6)
            assert np.array_equal(scene.screenshot(), expected), name


def test_precision_is_kept(scene):
    for dtype in (np.float32, np.float64):
        points = np.random.default_rng(0).normal(size=(50_000, 3)).astype(dtype)
        back = column(scene.create("a", points), "position")
        assert back.dtype == dtype and back.flags.writeable
        np.testing.assert_allclose(back, points, atol=2e-6)


def test_masked_rows_are_not_drawn(scene):
    scene.create("a", np.ma.masked_greater(POINTS, 50))
    assert scene.stats()["non_finite"] == 1


@pytest.mark.parametrize("options", [{}, {"drop": True}, {"reconnect": True}])
@pytest.mark.parametrize("count", [1, 5, 400_000])
def test_an_array_is_free_as_soon_as_update_returns(options, count):
    points = np.ones((count, 3), np.float32)
    with flat_scene(**options) as scene:
        sprites = scene.create("a", points * 0)
        sprites.update(points)
        points[:] = 7
        assert (column(sprites, "position") == 1).all()
        with scene.batch():
            sprites.update(points)
            points[:] = 9
        assert (column(sprites, "position") == 7).all()


@pytest.mark.parametrize("count", [1, 2, 3, 4])
def test_each_sprite_has_its_own_color_and_size(backend, count):
    sizes = [2, 4, 6, 8][:count]
    with flat_scene(backend=backend) as scene:
        scene.create("a", POINTS[:count], color=COLORS[:count], size=sizes, shape="square")
        picture = scene.screenshot()[..., :3]
    assert [(picture == c).all(axis=2).sum() for c in COLORS[:count]] == [s * s for s in sizes]


def test_a_tuple_is_one_value_where_a_list_is_a_column(scene):
    assert scene.create("a", POINTS[:2], size=(1, 2)).get()["style"]["size"] == [1, 2]
    assert column(scene.create("a", POINTS[:2], size=[1, 2]), "size").tolist() == [1, 2]
    assert scene.create("a", POINTS[:3], size=[1, 2]).get()["style"]["size"] == [1, 2]
    assert column(scene.create("a", POINTS[:3], size=(1, 2, 3)), "size").tolist() == [1, 2, 3]


def test_every_spelling_of_a_color(scene):
    spellings = [
        (np.array([1, 1, 1], np.uint8), [1, 1, 1]),
        ((0.2, 0.2, 0.2), [51, 51, 51]),
        ((255, 128, 0), [255, 128, 0]),
        ((1, 0, 1), [255, 0, 255]),
        ("RebeccaPurple", [102, 51, 153]),
        ("#f80", [255, 136, 0]),
        ("#102030ff", [16, 32, 48]),
    ]
    for color, expected in spellings:
        for form in (color, [color], pd.Series([color])):
            scene.create("a", POINTS[:1], color=form)
            assert scene.screenshot()[8, 8, :3].tolist() == expected, form
    mixed = scene.create("a", POINTS[:3], color=["red", (0, 255, 0), (0, 0, 1.0, 0.0)])
    assert column(mixed, "color").tolist() == [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 0]]


@pytest.mark.parametrize("colormap", ["cividis", "viridis_r", matplotlib.colormaps["tab10"]])
def test_matplotlib_colormaps(scene, colormap):
    values = np.array([0, 0.25, 0.55, 0.75, 1])
    scene.create("a", POINTS, value=values, colormap=colormap)
    x, y, _ = POINTS.astype(int).T
    expected = matplotlib.cm.ScalarMappable(cmap=colormap).to_rgba(values, bytes=True)
    np.testing.assert_allclose(scene.screenshot()[y, x].astype(int), expected, atol=3)


def test_one_value_replaces_a_column_and_none_restores_the_default(scene):
    sprites = scene.create("a", POINTS[:4], color=COLORS, size_px=[2, 2, 2, 2])
    sprites.update(color="cyan", size=8)
    assert scene.screenshot()[6, 6, :3].tolist() == [0, 255, 255]
    sprites.update(color=COLORS)
    scene["a"].update(color=None)
    assert scene.screenshot()[8, 8, :3].tolist() == [255, 255, 255]


def test_changing_counts(scene):
    sprites = scene.create("a")
    for count in (100, 3, 1, 1000, 0, 7):
        sprites.update(np.zeros((count, 3)), value=np.arange(count))
        assert scene.list() == {"a": count} and len(sprites) == count


@pytest.mark.parametrize(
    "index",
    [
        0,
        -1,
        np.int32(2),
        slice(1, 3),
        slice(None, None, -2),
        slice(2, 2),
        [4, -5],
        POINTS[:, 0] > 9,
    ],
    ids=str,
)
def test_rows_are_chosen_as_in_numpy(scene, index):
    points, values = POINTS.copy(), np.arange(5.0)
    sprites = scene.create("a", points, value=values)
    points[index] += 1
    sprites[index].update(points[index])
    values[index] = 9
    sprites[index].update(value=9)
    assert column(sprites, "position").tolist() == points.tolist()
    assert column(sprites, "value").tolist() == values.tolist()
    sprites[index].remove()
    assert column(sprites, "value").tolist() == values[values != 9].tolist()


def test_one_point_in_any_form(scene):
    one, many = scene.create("one", (0, 0)), scene.create(7, POINTS)
    forms = [(1, 2), [1.0, 2.0, 0.0], [[1, 2, 0]], np.array([1, 2, 0], "f4"), np.array([[1.0, 2]])]
    for form in forms:
        for target, sprites, row in ((one, one, 0), (many[3], many, 3)):
            target.update((9.0, 9.0, 9.0))
            target.update(form)
            assert column(sprites, "position")[row].tolist() == [1, 2, 0]


def test_append_animate_and_transform(scene):
    sprites = scene.create("a", capacity=3, transform={"position": (8, 8)})
    for x in range(4):
        sprites.append((x, 0), color="red")
    assert column(sprites, "position")[:, 0].tolist() == [3, 1, 2] and len(sprites) == 3
    sprites.animate(2, np.zeros((3, 2)), opacity=0, transform={"scale": 3})
    scene.clock(time=1)
    state = scene.get("a")
    assert state["sprites"]["position"][:, 0].tolist() == [1.5, 0.5, 1]
    assert (state["style"]["opacity"], state["transform"]["scale"]) == (0.5, 2)


def test_some_rows_are_animated_and_more_are_added(scene):
    vans = scene.create("a", [(0, 0), (0, 1), (0, 2)], color="red", size=1)
    vans.animate(2, size=[3, 5, 7], rotation=np.arange(3))
    vans[1:].animate(2, (8, 0), color="blue", opacity=[0, 0.5])
    assert vans.get()["implicit"] == ["size", "color", "rotation", "opacity"]
    vans.append((0, 3))
    vans[0].update(opacity=0.25)
    scene.clock(time=1)
    assert column(vans, "position")[:, 0].tolist() == [0, 4, 4, 0]
    assert column(vans, "size").tolist() == [2, 3, 4, 1]
    assert column(vans, "opacity").tolist() == [0.25, 0.5, 0.75, 1]
    assert column(vans, "color")[:, 2].tolist() == [0, 128, 128, 0]
    with pytest.raises(ValueError, match="3 rows, but the selection has 2"):
        vans[:2].animate(1, opacity=[0, 0, 0])
    with pytest.raises(TypeError, match="whole object"):
        vans[0].animate(1, transform={"scale": 2})


MISUSE = {
    "did you mean 'color'": lambda s: s.update(colour="red"),
    "use 'drift'": lambda s: s.update(velocity=POINTS),
    "did you mean 'sphere'": lambda s: s.update(shape="sphear"),
    "did you mean 'scale'": lambda s: s.update(transform={"scal": 2}),
    "did you mean 'crimson'": lambda s: s.update(color="crimsen"),
    "did you mean 'viridis'": lambda s: s.update(colormap="viridus"),
    "from 0 to 1": lambda s: s.update(color=(255.0, 0, 0)),
    "but got 300": lambda s: s.update(color=(300, 0, 0)),
    "pass it as value=": lambda s: s.update(color=np.zeros(5)),
    "transpose it": lambda s: s.update(POINTS.T),
    "rows of one length": lambda s: s.update([[1, 2, 3], [1]]),
    "real numbers": lambda s: s.update(POINTS * 1j),
    "finite": lambda s: s.update(opacity=np.nan),
    "not both": lambda s: s.update(size=1, size_px=1),
    "3 rows, but position has 5": lambda s: s.update(POINTS, value=[1, 2, 3]),
    "3 rows, but 'a' has 5": lambda s: s.update(value=[1, 2, 3]),
    "send value too": lambda s: s.update(POINTS[:2]),
    "one point for 5 sprites": lambda s: s.update((1, 2, 3)),
    "row 5 is not among 5": lambda s: s[5],
    "row 9 is not among 5": lambda s: s[[0, 9]],
    "does not fit 5": lambda s: s[[True, False]],
    "chosen by an integer": lambda s: s[0, 1],
    "but the selection has 2": lambda s: s[:2].update(POINTS),
    "no such column": lambda s: s[0].update(color="red"),
    "whole object": lambda s: s[0].update(layer=1),
    "has the columns position, value": lambda s: s.append(POINTS),
    "unknown keyword 'shape'": lambda s: s.animate(1, shape="disc"),
}


def test_misuse_raises_at_once_and_changes_nothing(scene):
    sprites = scene.create("a", POINTS, value=np.arange(5))
    before = repr(sprites.get())
    for message, misuse in MISUSE.items():
        with pytest.raises((TypeError, ValueError, IndexError), match=message):
            misuse(sprites)
    with pytest.raises(AttributeError):
        sprites.color = "red"
    assert repr(sprites.get()) == before


def test_a_handle_follows_what_another_client_did(scene):
    sprites = scene.create("a", POINTS[:2])
    with sc.connect(scene.address) as other:
        other["a"].update(POINTS, value=np.zeros(5))
    sprites[4].update(value=3)
    assert column(sprites, "value").tolist() == [0, 0, 0, 0, 3]


def test_uploads_over_the_message_limit_are_split():
    rng = np.random.default_rng(0)
    points, values = rng.integers(0, 99, (2, 20_000, 3)).astype(np.float32)
    values = values[:, 0].copy()
    with flat_scene(max_message="64K") as scene:
        sprites = scene.create("a", points, size=2)

        def check(**expected):
            state = sprites.get()["sprites"]
            assert state.keys() == expected.keys()
            for name, array in expected.items():
                np.testing.assert_allclose(state[name], array, atol=1e-4)

        check(position=points)
        sprites.update(points + 1)
        sprites.update(value=values + 0.5)
        check(position=points + 1, value=values + 0.5)
        with scene.batch():
            sprites[100:].update(points[100:])
            sprites[np.arange(100)].update(points[:100])
            sprites[::-1].update(value=values[::-1])
        check(position=points, value=values)
        sprites.update(points[:15_000], value=None)
        sprites.append(points[15_000:])
        sprites[1::2].remove()
        check(position=points[::2])
        sprites.update(points[::2], frame=values[::2])
        check(position=points[::2], frame=values[::2])
        with pytest.raises(sc.Error, match="--max-message") as caught:
            sprites.animate(1, points[::2])
        assert caught.value.code == "limit_exceeded" and len(sprites) == 10_000
