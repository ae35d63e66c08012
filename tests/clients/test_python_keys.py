"""Rows that keep their identity, at sizes that span several blocks, against a model."""

import socket

import numpy as np
import pytest

import spritecast as sc
from support.scenes import flat_scene

COUNT = 20_000
# Each turns serial numbers into keys. They are held as floats, doubles, exact pairs and codes.
KINDS = {
    "dense": lambda serials: serials,
    "mixed": lambda serials: np.where(serials % 9000 < 8000, serials, -(serials << 20)),
    "huge": lambda serials: serials.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15),
    "texts": lambda serials: np.char.add("van ", serials.astype(str)),
}


def places(serials):
    return np.column_stack([serials, serials % 7, serials % 3]).astype(np.float32)


@pytest.mark.parametrize("kind", KINDS)
def test_random_edits_by_key_agree_with_a_model(kind):
    rng, key_of = np.random.default_rng(1), KINDS[kind]
    alive, born = np.arange(COUNT), COUNT
    with flat_scene(max_message="128K") as scene:
        rows = scene.create("a", places(alive), value=alive, data={"k": key_of(alive)}, key="k")
        for action in rng.permutation(["turn over", "thin", "append", "remove", "rename"] * 4):
            fresh = born + np.arange(rng.choice([1, 300, 9000]))
            born += len(fresh)
            some = rng.choice(len(alive), min(len(fresh), len(alive) // 3), replace=False)
            if action == "turn over":
                alive = rng.permutation([*np.delete(alive, some), *fresh])
                rows.update(places(alive), value=alive, data={"k": key_of(alive)})
            elif action == "thin":
                alive = rng.permutation(np.delete(alive, some))
                rows.update(data={"k": key_of(alive)})
            elif action == "append":
                alive = np.concatenate([alive, fresh])
                rows.append(places(fresh), value=fresh, data={"k": key_of(fresh)})
            elif action == "remove":
                rows.by_key(key_of(alive[some])).remove()
                alive = np.delete(alive, some)
            else:
                old, new = key_of(alive[some]), fresh[: len(some)]
                rows.by_key(old).update(places(new), value=new, data={"k": key_of(new)})
                alive[some] = new
            assert len(rows) == len(alive)
            state = rows.get()
            np.testing.assert_array_equal(state["data"]["k"], key_of(alive))
            np.testing.assert_array_equal(state["sprites"]["position"], places(alive))
            np.testing.assert_array_equal(state["sprites"]["value"], alive)
            if action == "append":
                rows.append((0, 0), value=0, data={"k": key_of(alive[some[:1]])})
                with pytest.raises(sc.Error, match=f"{key_of(alive[some[:1]])[0]}.* repeats"):
                    scene.sync()
        every = rng.permutation(alive)
        rows.by_key(key_of(every)).update(value=-every)
        np.testing.assert_array_equal(rows.get()["sprites"]["value"], -alive)
        rows.by_key(key_of(every)).remove()
        assert rows.get()["count"] == 0


def test_shuffled_rows_draw_the_trails_and_links_of_rows_in_order(backend):
    """Without a key, the same herd is kept in order by `remove` and `append`."""
    rng = np.random.default_rng(2)
    ids, xy = np.arange(9000), rng.uniform(-300, 300, (9000, 2))
    look = {"trail": 4, "size_px": 1, "links": {"pairs": [(3, 8500), (10, 11), (12, 4000)]}}
    with flat_scene(backend=backend) as scene:
        keyed = scene.create("keyed", xy, data={"id": ids}, key="id", **look)
        plain = scene.create("plain", xy, **look)
        for step in range(6):
            scene.step()
            gone, fresh = np.arange(11 + step, len(ids), 50), rng.uniform(0, 64, (20, 2))
            plain[gone].remove()
            plain.append(fresh)
            ids = np.concatenate([np.delete(ids, gone), ids[-1] + 1 + np.arange(20)])
            xy = np.concatenate([np.delete(xy, gone, 0), fresh]) + rng.normal(0, 2, (len(ids), 2))
            order = rng.permutation(len(ids))
            plain.update(xy)
            keyed.update(xy[order], data={"id": ids[order]})
        pictures = []
        for shown in (keyed, plain):
            for sprites in (keyed, plain):
                sprites.update(visible=sprites is shown, blend="additive", color=(0.2, 0.2, 0.2))
            pictures.append(scene.screenshot().astype(int))
        assert np.count_nonzero(pictures[0][..., 0]) > 500
        assert np.abs(pictures[0] - pictures[1]).max() <= 2


def test_one_key_is_one_row_and_one_value_fills_the_rows_that_are_sent():
    with flat_scene() as scene:
        vans = scene.create("vans", np.zeros((3, 2)), data={"id": ["a", "bc", "d"]}, key="id")
        vans.by_key("bc").update((4, 5))
        scene["vans"].update(data={"id": ["d", "bc"]}, drift=(0, 0))
        assert vans.get()["sprites"]["position"].tolist() == [[0, 0, 0], [4, 5, 0]]
        vans.by_key("a").remove()
        with pytest.raises(sc.Error, match='"a"') as refusal:
            scene.sync()
        assert (refusal.value.code, len(vans)) == ("not_found", 2)


def test_known_rows_glide_in_every_block_and_new_ones_start_at_their_target():
    ids = np.random.default_rng(3).permutation(COUNT + 500)[:COUNT]
    with flat_scene() as scene:
        rows = scene.create("a", np.zeros((COUNT, 3)), data={"k": np.arange(COUNT)}, key="k")
        rows.by_key(int(ids.min())).animate(4, opacity=0)
        rows.animate(2, places(ids), data={"k": ids})
        scene.clock(time=1)
        state = rows.get()["sprites"]
        share = np.where(ids < COUNT, 0.5, 1)
        np.testing.assert_allclose(state["position"], places(ids) * share[:, None])
        np.testing.assert_allclose(state["opacity"], np.where(ids == ids.min(), 0.75, 1))


@pytest.mark.parametrize("options", [{}, {"drop": True}])
def test_labels_glide_while_others_are_born(start_server, options):
    with sc.connect(start_server("--backend", "cpu").address, **options) as scene:
        scene.clock(time=0, rate=0)
        labels = scene.create("labels", key="id")
        labels.animate(2, [(0, 0), (4, 0)], data={"id": [1, 2]}, text=["a", "b"], mirror_x=False)
        labels.animate(2, [(9, 0), (8, 0)], data={"id": [3, 2]}, text=["c", "B"], mirror_x=True)
        scene.clock(time=1)
        state = labels.get()["sprites"]
        assert state["position"][:, 0].tolist() == [9, 6]
        assert (state["text"], state["mirror_x"].tolist()) == (["c", "B"], [1, 1])
        labels.animate(2, [(0, 0)], data={"id": [4]}, text="d", mirror_x=None)
        assert labels.get()["sprites"].keys() == {"position", "text"}
        with pytest.raises(TypeError, match="text"):
            labels.animate(1, text=["x", "y"])


def test_keys_may_be_a_set_and_a_wrong_form_is_told_the_right_one():
    with flat_scene() as scene:
        vans = scene.create("vans", np.zeros((4, 2)), data={"id": [*"abcd"]}, key="id")
        for gone in ({"a", "c"}, set(), {"d": 0}.keys()):
            vans.by_key(gone).remove()
        assert vans.get()["data"]["id"] == ["b"]
        with pytest.raises(TypeError, match="by_key"):
            vans["b"]
        for keyword in ("key", "color_by"):
            with pytest.raises(TypeError, match="name a column of data"):
                vans.update(**{keyword: [7]})


def test_a_wrong_key_is_raised_while_the_viewer_is_away(caplog):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with sc.connect(address, drop=True, reconnect=True) as scene:
            vans = scene.create("vans", [(0, 0)], data={"id": ["a"]}, key="id")
            for mistake, cause in (
                (vans.by_key("z").remove, 'the key "z"'),
                (lambda: vans.by_key("y").animate(1, (1, 1)), 'the key "y"'),
                (lambda: scene.camera(follow={"id": "vans", "key": "x"}), 'the key "x"'),
                (lambda: vans.append((0, 0), data={"id": "a"}), '"a" repeats'),
            ):
                mistake()
                with pytest.raises(sc.Error, match=cause):
                    scene.sync()
    assert "lost" not in caplog.text
