"""The keys for figures: directions, links, text, data, and the table that they come from."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest

import spritecast as sc
from support import python_keys
from support.long_jobs import snapshot
from support.scenes import flat_scene

POINTS = np.array([[8, 8, 0], [24, 8, 0], [40, 24, 0], [56, 40, 0], [8, 40, 0]], np.float32)
KINDS = ["O", "H", "H", "Fe", "O"]


@pytest.fixture(scope="module")
def shared_scene(server_path):
    with flat_scene(max_message="64K") as scene:
        yield scene


@pytest.fixture
def scene(shared_scene):
    shared_scene.clear()
    return shared_scene


def texts(column):
    return column if isinstance(column, list) else [column["names"][i] for i in column["codes"]]


def test_the_table_of_keys_is_the_servers(server_path):
    fresh = python_keys.render(server_path.with_name("spritecast-describe"))
    assert python_keys.TARGET.read_text() == fresh, "run scripts/python-keys"


def test_one_value_is_a_style_and_one_a_row_is_a_column(scene):
    one = {"direction": (1, 2, 0), "orientation": (0, 0, 0, 1), "opacity": 0.5, "mirror_x": True}
    one |= {"weight": 2, "text": "Å"}
    sprites = scene.create("a", POINTS, **{key: [value] * 5 for key, value in one.items()})
    assert sprites.get()["sprites"].keys() == {"position", *one}
    sprites.update(**one)
    state = sprites.get()
    assert state["sprites"].keys() == {"position"}
    assert all(np.array_equal(state["style"][key], value) for key, value in one.items())
    sprites.update(text=np.arange(5))
    assert sprites.get()["sprites"]["text"] == ["0", "1", "2", "3", "4"]


@pytest.mark.parametrize("shape", ["ellipsoid", "cube", "cylinder", "capsule", "mesh"])
def test_three_sizes_are_one_value_for_a_solid(scene, shape):
    form = (
        {"mesh": scene.mesh("m", np.eye(3), [(0, 1, 2)])} if shape == "mesh" else {"shape": shape}
    )
    sprites = scene.create("a", POINTS[:3], size=(1, 2, 3), **form)
    assert sprites.get()["style"]["size"] == [1, 2, 3]
    sprites.update(size=[1, 2, 3])
    assert sprites.get()["sprites"]["size"].tolist() == [1, 2, 3]
    sprites.update(size=np.ones((3, 3)))
    sprites[1].update(size=(4, 5, 6))
    assert sprites.get()["sprites"]["size"][1].tolist() == [4, 5, 6]
    with pytest.raises(ValueError, match="3 rows, but position has 5"):
        scene.create("discs", POINTS, size=[1, 2, 3])


@pytest.mark.parametrize(
    ("changes", "part"),
    [([], "style"), ([{"shape": "disc"}], "style"), ([{"mesh": None}], "sprites")],
)
def test_three_sizes_follow_a_mesh_that_an_update_gives(scene, changes, part):
    sprites = scene.create("a", POINTS[:3])
    for keys in ({"mesh": scene.mesh("m", np.eye(3), [(0, 1, 2)])}, *changes):
        sprites.update(**keys)
    sprites.update(size=(1, 2, 3))
    assert list(sprites.get()[part]["size"]) == [1, 2, 3]


def test_links_and_their_short_form(scene):
    for bonds in ([(0, 1), (3, 4)], np.array([[0, 1], [3, 4]], "u2"), {(3, 4), (0, 1)}):
        sprites = scene.create("a", POINTS, links=bonds)
        assert sprites.get()["links"]["pairs"].tolist() == [[0, 1], [3, 4]]
    sprites.update(links={"shape": "rod", "size": 0.3, "color": "red"})
    sprites[0].remove()
    links = sprites.get()["links"]
    assert (links["pairs"].tolist(), links["shape"]) == ([[2, 3]], "rod")
    sprites.update(links="strip")
    assert sprites.get()["links"]["pairs"] == "strip"
    sprites.update(links=[])
    assert not np.size(sprites.get()["links"]["pairs"])
    with pytest.raises(sc.Error, match="pairs"):
        scene.create("b", POINTS, links=[(0, 5)])


def test_data_in_every_form(scene):
    large = [2**63 + 1, 0, 1, 2, 3]
    table = pd.DataFrame({"series": KINDS, "category": pd.Categorical(KINDS, ["O", "H", "Fe"])})
    data = {**table, "list": KINDS, "array": np.array(KINDS), "bytes": np.array(KINDS, "S")}
    data["coded"] = {"codes": [2, 1, 1, 0, 2], "names": ["Fe", "H", "O"]}
    numbers = {"i8": np.arange(5) - 2**62, "u8": large, "nullable": pd.array([2**60 + 1] * 5)}
    numbers |= {"flags": POINTS[:, 0] > 9, "objects": np.array([2**60 + 1] * 5, object)}
    gaps = {"gap": pd.Categorical([None, *KINDS[1:]]), "none": [None, *KINDS[1:]]}
    back = scene.create("a", POINTS, data=data | numbers | gaps).get()["data"]
    assert all(texts(back[name]) == KINDS for name in data)
    assert all(back[name].tolist() == list(column) for name, column in numbers.items())
    assert all(texts(back[name]) == ["", *KINDS[1:]] for name in gaps)
    assert back["category"]["names"] == ["O", "H", "Fe"]
    assert scene.create("b", POINTS, data=table).get()["data"].keys() == {"series", "category"}


def test_data_follows_rows_and_decides_what_is_picked(scene):
    data = {"kind": KINDS, "id": np.arange(5) + 2**60}
    sprites = scene.create("a", POINTS, data=data, size=6, color_by="kind")
    sprites.append((40, 40), data={"kind": "Zn", "id": 7})
    sprites[[0, 1]].update(data={"kind": "C"})
    sprites[2].update(data={"id": 5})
    sprites[0].remove()
    assert scene.pick(56, 40)["data"] == {"kind": "Fe", "id": 2**60 + 3}
    assert texts(sprites.get()["data"]["kind"]) == ["C", "H", "Fe", "O", "Zn"]
    sprites.update(where={"kind": {"not": {"Fe"}}, "id": {"min": np.int64(6), "max": np.inf}})
    assert [scene.pick(*at) is None for at in [(56, 40), (40, 24), (40, 40)]] == [True, True, False]
    sprites.update(data=None, where=None, color_by=None)
    sprites.update(POINTS[:2])
    assert sprites.get()["data"] == {}


MISUSE = {
    "data.q: 2 rows, but 'a' has 5": lambda s: s.update(data={"q": [1, 2]}),
    "data.q: want one value a row": lambda s: s.update(data={"q": POINTS}),
    "7 is not among 1 names": lambda s: s.update(data={"q": {"codes": [7], "names": ["x"]}}),
    "send data.kind too": lambda s: s.update(POINTS[:2]),
    "data.q: 'a' has no such column": lambda s: s[0].update(data={"q": 1.0}),
    "has the columns data.kind, position": lambda s: s.append(POINTS),
    "where.kind: unknown test 'is'": lambda s: s.update(where={"kind": {"is": "O"}}),
    "pairs: want shape .* transpose": lambda s: s.update(links=np.zeros((2, 3), int)),
    "links: unknown keyword 'width'": lambda s: s.update(links={"width": 1}),
    "text: 2 rows": lambda s: s.update(text=["a", "b"]),
    "whole object": lambda s: s[0].update(links="strip"),
}


def test_misuse_names_the_key(scene):
    sprites = scene.create("a", POINTS, data={"kind": KINDS})
    before = snapshot(scene)
    for message, misuse in MISUSE.items():
        with pytest.raises((TypeError, ValueError), match=message):
            misuse(sprites)
    assert snapshot(scene) == before


def test_a_figure_and_a_field(scene):
    sprites = scene.create("a", POINTS, size_px=4, shape="square")
    camera = scene.camera()
    area = (scene.screenshot()[..., 0] > 0).sum()
    assert (scene.screenshot(size=(128, 96), scale=2)[..., 0] > 0).sum() == 4 * area
    assert not scene.screenshot(camera={"rect": (500, 0, 64, 48)})[..., :3].any()
    assert scene.camera() == camera
    scene.view(cell={"origin": (1, 1), "vectors": np.eye(3) * 9}, clip=(1, 0, 0, 30), tripod=True)
    assert scene.pick(56, 40) is None and scene.pick(24, 8)
    assert not np.array_equal(
        *(scene.screenshot(size=(320, 240), overlay=o) for o in ("figure", False))
    )
    scene.view(cell=None, clip=None, tripod=None)
    sprites.update(blend="density", weight=[1, 2, 3, 4, 5])
    image, field, pixel_area = scene.screenshot(field=sprites)
    assert field.shape == image.shape[:2] and field.sum() * pixel_area == pytest.approx(15, 0.01)


@pytest.mark.parametrize("options", [{}, {"drop": True}], ids=["plain", "drop"])
def test_every_kind_of_column_is_split(scene, options):
    rng, count = np.random.default_rng(0), 12_000
    points, pairs = rng.integers(0, 48, (count, 3)), rng.integers(0, count, (9000, 2))
    words = [f"{row}" * (1 + row // 3000) for row in range(count)]
    data = {
        "word": words,
        "many": pd.Categorical(words),
        "few": pd.Categorical(pairs.flat[:count] % 3),
    }
    with sc.connect(scene.address, **options) as client:
        with client.batch():
            client.view(hud=False)
            sprites = client.create("a", points, data=data, links={"pairs": pairs, "size": 2})
            sprites.update(visible=False)
        sprites[::-1].update(data={"word": words})
        sprites.update(points + 1, data={"few": None}, links=pairs[::-1], layer=3)
        state = sprites.get()
    assert np.array_equal(state["sprites"]["position"], points + 1)
    assert np.array_equal(state["links"]["pairs"], pairs[::-1]) and state["links"]["size"] == 2
    assert {name: texts(column) for name, column in state["data"].items()} == {
        "word": words[::-1],
        "many": words,
    }
    assert (state["style"]["layer"], state["style"]["visible"]) == (3, False)


SMALL = [
    {"opacity": 0.5, "layer": 2, "visible": False, "blend": "alpha", "anchor": (0, 1)},
    *({"color": c} for c in ["teal", (0.1, 0.2, 0.3), (9, 8, 7), np.array([9, 8, 7, 6], "u1")]),
    *({"color": c} for c in [(1, 0, 1), [[0.5, 0.5, 0.5]], ["red"], np.ones((1, 3), "f4")]),
    *({"size": s} for s in [3, (1, 2), [4], np.array([5.0]), np.float32(2), [1, 2], None]),
    *({"direction": d} for d in [(1, 2), [1, 2, 3], np.ones(3, "f4"), [(0, 0, 1)]]),
    *({"text": t} for t in ["a", ["b"]]),
    {"position": (1, 2), "value": 3},
    {"position": [[1, 2, 3]], "rotation": np.array([0.5]), "mirror_x": True},
    {"value": np.nan, "drift": (1, 0)},
    {"data": {"id": 2**40, "kind": "H"}},
    {"transform": {"position": (1, 2), "scale": 2}, "size_px": 3},
]


@pytest.mark.parametrize("rows", [False, True], ids=["object", "row"])
@pytest.mark.parametrize("with_columns", [False, True], ids=["styles", "columns"])
def test_the_short_way_does_what_the_general_way_does(scene, rows, with_columns):
    """A batch always takes the general way."""
    columns = {"color": ["red"], "size": [1], "direction": [(0, 1)], "text": ["x"], "value": [0]}
    columns |= {
        "rotation": [0],
        "mirror_x": [0],
        "drift": [(0, 0)],
        "data": {"id": [0], "kind": ["O"]},
    }

    def outcome(keys, context):
        sprites = scene.create("a", (0, 0), **(columns if with_columns else {}))
        try:
            with context:
                (sprites[0] if rows else sprites).update(**keys)
            scene.sync()
        except (TypeError, ValueError, sc.Error) as error:
            return str(error)
        return repr(snapshot(scene)[0])

    for keys in SMALL:
        assert outcome(keys, nullcontext()) == outcome(keys, scene.batch()), keys


def test_the_arrays_of_links_and_faces_are_split(scene):
    rng, count = np.random.default_rng(0), 9000
    links = {"pairs": rng.integers(0, 9, (count, 2)), "size_px": rng.random(count, np.float32)}
    faces = {"triangles": rng.integers(0, 9, (count + 1, 3)), "value": rng.random(count + 1)}
    with scene.batch():
        scene.view(hud=False)
        sprites = scene.create("a", rng.random((9, 3)), links=links, faces=faces | {"smooth": True})
    sprites.update(links={"value": (value := np.arange(count))}, visible=False)
    state = sprites.get()
    for table, sent in (("links", links | {"value": value}), ("faces", faces | {"smooth": True})):
        assert all(np.array_equal(state[table][key], array) for key, array in sent.items())
    with pytest.raises(sc.Error, match=r"faces\.value: 9000 numbers, but there are 9001"):
        scene.create("a", rng.random((9, 3)), faces=faces | {"value": value})
