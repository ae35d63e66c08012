"""The scene's questions, batches, events and errors."""

import io
import queue
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import spritecast as sc
from support.scenes import eventually, flat_scene, run_script


@pytest.fixture
def scene():
    with flat_scene() as scene:
        scene.create("a", [(10, 10), (14, 10), (40, 30)], size=8, color="red")
        yield scene


def test_screenshots(scene, tmp_path):
    picture = scene.screenshot()
    assert picture.shape == (48, 64, 4) and picture.dtype == np.uint8 and picture.flags.writeable
    assert picture[30, 40].tolist() == [255, 0, 0, 255]
    scene.screenshot(tmp_path / "a.PNG")
    for source in (tmp_path / "a.PNG", io.BytesIO(scene.screenshot(format="png"))):
        assert np.array_equal(Image.open(source).convert("RGBA"), picture)
    scene.screenshot(tmp_path / "a.jpg", size=(32, 24), quality=50)
    with Image.open(tmp_path / "a.jpg") as saved:
        assert (saved.format, saved.size) == ("JPEG", (32, 24))
    large, depth = scene.screenshot(size=(640, 480), depth=True)
    assert np.array_equal(np.isfinite(depth), large[..., 0] == 255)
    assert Image.open(io.BytesIO(scene._repr_png_())).size == (64, 48)
    with pytest.raises(ValueError, match=r"\.png or \.jpg"):
        scene.screenshot(tmp_path / "a.bmp")


def test_large_arrays_travel_with_no_copy(scene):
    points = np.zeros((500_000, 3), np.float32)
    sprites = scene.create("b", points, visible=False)
    tracemalloc.start()
    try:
        sprites.update(points)
        assert tracemalloc.get_traced_memory()[1] < points.nbytes / 20
        picture = scene.screenshot(size=(1280, 720))
        assert tracemalloc.get_traced_memory()[1] < picture.nbytes * 1.1
    finally:
        tracemalloc.stop()


def test_answers_are_arrays(scene):
    hit = scene.pick(40, 30)
    assert (hit["id"], hit["index"], hit["position"].tolist()) == ("a", 2, [40, 30, 0])
    assert scene.pick(60, 2) is None
    found = scene.query(sphere={"center": np.array([12, 10]), "radius": 1}, id=scene["a"])
    assert sorted(found["hits"][0]["indices"].tolist()) == [0, 1]
    assert scene.query(box=[(30, 20, -1), (50, 40, 1)])["hits"][0]["indices"].tolist() == [2]
    assert scene.collide("a")["pairs"].tolist() == [[0, 1]]
    assert scene.collide("a", scene.create("far", (99, 99)))["pairs"].shape == (0, 2)


def test_camera_clock_and_removal(scene):
    camera = scene.camera(position=np.array([1, 2, 3]), target=(0, 0, 0), projection="perspective")
    assert camera["position"] == [1, 2, 3] and scene.camera(**camera) == camera
    assert scene.clock(time=np.float32(2)) == {"time": 2, "rate": 0}
    for name in ("rank/0", "rank/1"):
        scene.create(name, (0, 0))
    assert scene.list("rank/") == {"rank/0": 1, "rank/1": 1} and "rank/" not in scene
    scene.remove(prefix="rank/")
    scene.remove("a")
    assert scene.list() == {}
    with pytest.raises(sc.Error) as caught:
        scene.remove("a")
    assert caught.value.code == "not_found"
    with pytest.raises(TypeError, match="did you mean 'target'"):
        scene.camera(taget=(0, 0, 0))


def test_a_batch_is_sent_at_its_end_or_not_at_all(scene):
    with sc.connect(scene.address) as other:
        with scene.batch():
            scene.create("b", (0, 0))[0].update((1.0, 1.0))
            with scene.batch():
                scene.step("inner")
            assert "b" not in other
            with pytest.raises(RuntimeError, match="cannot be part of a batch"):
                scene.stats()
        assert other.get("b")["sprites"]["position"].tolist() == [[1, 1, 0]]
    with pytest.raises(KeyError), scene.batch():
        scene["a"].update(np.zeros((9, 3)))
        raise KeyError
    assert len(scene["a"]) == 3
    with pytest.raises(sc.Error, match="create in a batch"), scene.batch():
        scene.create("c", (0, 0), texture="absent")
        scene.create("d", (0, 0))
    assert list(scene.list()) == ["a", "b", "d"]


def test_a_batch_may_slice_an_object_that_it_has_not_resized(scene):
    with sc.connect(scene.address) as other, other.batch():
        sprites = other["a"]
        sprites[-2:].update((5.0, 5.0))
        sprites.append((6, 6))
        with pytest.raises(RuntimeError, match="not known until"):
            len(sprites)
    assert scene.get("a")["sprites"]["position"][:, 0].tolist() == [10, 5, 5, 6]


def keep_streaming(scene):
    eventually(lambda: scene.step())


@pytest.mark.parametrize("later", [sc.Scene.sync, sc.Scene.stats, sc.Scene.close, keep_streaming])
def test_a_refused_update_is_raised_later_and_once(scene, later):
    scene.step()
    scene["absent"].update(opacity=0.5)
    with pytest.raises(sc.Error, match=r"an earlier update was refused.*absent") as caught:
        later(scene)
    assert caught.value.code == "not_found"
    scene.close()


def test_a_script_that_never_closes_loses_nothing_and_hears_of_refusals(scene):
    code = """
        import sys
        scene = sc.connect(sys.argv[1])
        for x in range(2000):
            scene["a"][0].update((float(x), 0.0))
        scene["absent"].update(opacity=0.5)
    """
    assert "an earlier update was refused" in run_script(code, scene.address).stderr
    assert scene.get("a")["sprites"]["position"][0, 0] == 1999


@pytest.mark.parametrize("count", [17, 20, 20_000])
def test_a_burst_of_updates_arrives_with_no_further_call(scene, count):
    with sc.connect(scene.address) as other:
        for x, (producer, watcher) in enumerate([(other, scene), (scene, other)]):
            row = producer["a"][0]
            for y in range(count):
                row.update(np.array([x, y]))
            last = [x, count - 1, 0]
            eventually(lambda: watcher.get("a")["sprites"]["position"][0].tolist() == last)  # noqa: B023


def test_a_burst_outlives_a_killed_client(start_server, tmp_path):
    server = start_server(
        "--backend", "cpu", "--listen", "127.0.0.1:0", "--listen", f"unix:{tmp_path}/s"
    )
    code = """
        import os, sys
        sprite = sc.connect(sys.argv[1]).create("a", (0, 0))
        for x in range(3000):
            sprite.update(rotation=x)
        os.kill(os.getpid(), 9)
    """
    run_script(code, f"unix:{tmp_path}/s")
    with sc.connect(server.address) as scene:
        eventually(lambda: scene.get("a")["style"]["rotation"] == 2999)


def test_a_picture_stays_the_callers(scene):
    first = scene.screenshot(size=(640, 480))
    kept = first.copy()
    scene.view(background="blue")
    assert not np.array_equal(scene.screenshot(size=(640, 480)), kept)
    scene.close()
    assert np.array_equal(first, kept) and first.flags.writeable


def test_threads_share_a_scene(scene):
    def work(number):
        sprites = scene.create(number, np.zeros((5000, 3), np.float32))
        for turn in range(30):
            with scene.batch():
                sprites.update(np.full((5000, 3), turn, np.float32))
            sprites[0].update((float(number), 0.0))
            assert sprites.get()["sprites"]["position"][:2, 0].tolist() == [number, turn]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))


def test_callbacks_may_call_the_scene_and_may_fail(scene, caplog):
    seen = queue.Queue()

    def broken(event):
        raise SystemExit("oops")

    def on_click(event):
        seen.put((event, scene.list(), threading.current_thread()))

    scene.on("click", broken)
    scene.on("click", on_click)
    scene.on("key", seen.put)
    for kind in ("down", "up"):
        scene.input(kind, x=40, y=30)
    event, objects, thread = seen.get(timeout=30)
    assert event["hit"]["position"].tolist() == [40, 30, 0] and objects == {"a": 3}
    assert thread is not threading.current_thread() and "oops" in caplog.text
    scene.off("click", on_click)
    for kind in ("down", "up"):
        scene.input(kind, x=10, y=10)
    scene.input("key", key="q", modifiers=["shift"])
    assert seen.get(timeout=30) == {"key": "q", "modifiers": ["shift"]}
    with pytest.raises(ValueError, match="did you mean 'click'"):
        scene.on("clik", print)


def test_an_error_callback_does_not_end_the_connection(scene):
    seen = queue.Queue()
    scene.on("error", seen.put)
    scene["absent"].update(opacity=0.5)
    assert seen.get(timeout=30)["code"] == "not_found"
    with pytest.raises(sc.Error, match="refused"):
        scene.sync()
    assert scene.list() == {"a": 3}


def test_only_numpy_and_msgpack_are_needed():
    code = """
        import sys
        sys.modules.update(dict.fromkeys(["PIL", "matplotlib", "typing_extensions"]))
        scene = sc.spawn(headless=True, backend="cpu", size=(8, 8))
        scene.create("a", (0, 0), color="tomato", colormap="magma")
        scene.texture("png", scene.screenshot(format="png"))
        for needy in (lambda: scene.texture(1, b"GIF8"), lambda: scene.create(1, colormap="jet")):
            try:
                needy()
            except ImportError as error:
                print(error)
    """
    result = run_script(code, check=True)
    assert result.stdout.count('pip install ".[images]"') == 2
