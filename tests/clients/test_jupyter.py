"""The example notebook in a real kernel; the widget in JupyterLab, and fed its page's messages."""

import asyncio
import base64
import io
import queue
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from PIL import Image

import spritecast as sc
from support.lab import jupyterlab, run_cell
from support.native import ROOT
from support.scenes import eventually


def pixels(data):
    with Image.open(io.BytesIO(data)) as picture:
        return np.asarray(picture.convert("RGB"))


def test_the_example_notebook_runs(server_path, tmp_path):
    notebook = nbformat.read(ROOT / "clients/examples/notebook/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=60, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    still, live = (output.data for output in outputs if output.output_type == "execute_result")
    assert "application/vnd.jupyter.widget-view+json" in live
    for data in (still, live):
        picture = pixels(base64.b64decode(data["image/png"]))
        assert picture.shape == (450, 800, 3)
        assert 0.1 < picture.any(axis=2).mean() < 0.7


class Page:
    """The browser's end of a widget's channel."""

    def __init__(self, widget):
        self.widget, self.frames = widget, queue.Queue()
        widget.send = lambda message, buffers: self.frames.put((message, buffers[0]))
        widget.set_state({"_has_visible_views": True})
        self.tell("resize", width=200, height=100, ratio=2)

    def tell(self, type, **fields):
        self.widget._handle_custom_msg({"type": type, "modifiers": [], **fields}, [])

    async def shows(self, color):
        while True:
            message, data = await asyncio.to_thread(self.frames.get, timeout=30)
            self.widget.set_state({"_frame_feedback": {**message, "localtime": time.time()}})
            picture = pixels(data)
            if picture.shape == (200, 400, 3) and np.allclose(picture[100, 300], color, atol=8):
                return


@pytest.fixture
def scene(start_server):
    token = "a-long-enough-secret"
    with sc.connect(start_server(env={"SPRITECAST_TOKEN": token}).address, token=token) as scene:
        scene.view(hud=False)
        scene.camera(rect=(0, 0, 2, 1))
        scene.create("a", [[0.5, 0.5], [1.5, 0.5]], shape="square", size=0.2, color="red")
        yield scene


def with_a_page(scene, script):
    async def main():
        widget = scene.widget()
        try:
            page = Page(widget)
            await page.shows([255, 0, 0])
            await script(page)
        finally:
            widget.close()

    asyncio.run(main())


def test_the_widget_follows_the_scene_and_forwards_input(scene):
    events = queue.Queue()
    scene.on("click", events.put)
    scene.on("key", events.put)

    async def script(page):
        scene.update("a", color="blue")
        await page.shows([0, 0, 255])
        for type in ("pointer_move", "pointer_down", "pointer_up"):
            page.tell(type, x=158, y=42, button=2)
        click = events.get(timeout=30)
        assert (click["hit"]["index"], click["button"]) == (1, "right")
        page.tell("key_down", key="Shift")
        page.tell("key_down", key="ArrowUp", modifiers=["Control"])
        assert events.get(timeout=30) == {"key": "up", "modifiers": ["ctrl"]}
        page.tell("wheel", x=100, y=50, dy=-200)
        assert scene.camera()["rect"][2] < 2

    with_a_page(scene, script)


def test_a_second_widget_has_its_own_camera_and_a_button_to_lead(scene):
    async def script(_):
        scene.view(hud=True)
        widget = scene.widget()
        try:
            second = Page(widget)
            await second.shows([255, 0, 0])
            second.tell("wheel", x=100, y=50, dy=200)
            assert scene.camera()["rect"] == [0, 0, 2, 1]
            for type in ("pointer_down", "pointer_up"):
                second.tell(type, x=160, y=78, button=1)
            assert scene.camera()["rect"][2] > 2
        finally:
            widget.close()

    with_a_page(scene, script)


def test_the_widget_has_the_controls_held_keys_and_its_own_picture(scene):
    events = queue.Queue()
    for name in ("click", "key_up"):
        scene.on(name, events.put)

    async def script(page):
        scene.update("a", position=[[1.5, 0.5], [0.5, 0.5]], color=["blue", "red"])
        page.widget.get_frame()  # It is drawn, but has not reached the page.
        for type in ("pointer_down", "pointer_up"):
            page.tell(type, x=150, y=50, button=1)
        assert events.get(timeout=30)["hit"]["index"] == 1
        for type in ("key_down", "key_up"):
            page.tell(type, key="W")
        assert events.get(timeout=30)["key"] == "w"

        plain = page.widget.get_frame()
        scene.slider("dt", 0, 1)
        scene.sync()
        assert (page.widget.get_frame() != plain).any()

    with_a_page(scene, script)


def test_frames_keep_coming_while_a_cell_runs(scene):
    async def script(page):
        for color in ([0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255]):
            scene.update("a", color=tuple(color))
            # Waiting without `await` blocks the loop, as a cell does.
            while not np.allclose(pixels(page.frames.get(timeout=30)[1])[100, 300], color, atol=8):
                pass

    with_a_page(scene, script)


def test_input_that_waits_for_a_cell_finds_the_sprites_that_were_on_show(scene):
    events = {name: queue.Queue() for name in ("select", "click", "hover")}
    for name, heard in events.items():
        scene.on(name, heard.put)

    def put_on_the_right(page, row, color):
        position = np.full((3, 2), 0.5)
        position[row, 0] = 1.5
        scene.create("a", position, shape="square", size=0.2, color=color)
        while not np.allclose(pixels(page.frames.get(timeout=30)[1])[100, 300], color, atol=8):
            pass

    async def script(page):
        # The page's clock is an hour ahead, and it sends no more receipts until the cell ends.
        receipt = page.widget._frame_feedback
        page.widget.set_state(
            {"_frame_feedback": receipt | {"localtime": receipt["timestamp"] + 3600}}
        )
        put_on_the_right(page, 2, (0, 255, 0))
        header = {"date": datetime.fromtimestamp(time.time() + 3600, timezone.utc)}
        put_on_the_right(page, 0, (0, 0, 255))
        time.sleep(1.1)  # Other clients' pictures are kept for a second.

        def tell(type, x, y, **fields):
            event = {"type": f"pointer_{type}", "x": x, "y": y, "button": 1, **fields}
            data = {"method": "custom", "content": event}
            page.widget._handle_msg({"header": header, "content": {"data": data}, "buffers": []})

        tell("move", 150, 50)
        assert events["hover"].get(timeout=30)["hit"]["index"] == 2
        for type in ("down", "up"):
            tell(type, 150, 50)
        assert events["click"].get(timeout=30)["hit"]["index"] == 2
        for type, x, y in (("down", 120, 20), ("move", 180, 80), ("up", 180, 80)):
            tell(type, x, y, modifiers=["Control"])
        assert events["select"].get(timeout=30)["hits"][0]["indices"].tolist() == [2]

    with_a_page(scene, script)


def test_frames_from_two_threads_are_not_samples(scene):
    """A sample brings another frame, so a large scene would never come to rest."""
    position = np.random.default_rng(0).random((3_000_000, 2), np.float32)
    scene.create("cloud", position, size_px=1, value=position[:, 0])
    widget = scene.widget(size=(200, 100))
    exact = scene.screenshot(size=(200, 100))[..., :3]
    with ThreadPoolExecutor(3) as threads:
        frames = list(threads.map(lambda _: widget.get_frame(), range(3)))
    widget.close()
    assert all(np.array_equal(frame, exact) for frame in frames)


@pytest.mark.slow
def test_the_widget_works_in_jupyterlab(start_server, tmp_path):
    server = start_server("--backend", "cpu")
    code = f"import spritecast as sc; sc.connect({server.address!r}).widget(size=(600, 300))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    events = queue.Queue()
    with sc.connect(server.address) as scene, jupyterlab(notebook, tmp_path) as page:
        scene.camera(rect=(0, 0, 600, 300))
        scene.view(hud=False)
        scene.create("a", [(300, 150), (450, 150)], shape="square", size=60, color="red")
        wind = scene.slider("wind", 0, 1)
        for name in ("click", "key", "key_up"):
            scene.on(name, events.put)
        widget = run_cell(page, 0).locator(".jp-OutputArea img").first

        def shows(color):
            eventually(lambda: np.allclose(pixels(widget.screenshot())[150, 450], color, atol=8))

        shows([255, 0, 0])
        widget.click(position={"x": 450, "y": 150})
        assert events.get(timeout=30)["hit"]["index"] == 1
        page.keyboard.press("a")
        assert [events.get(timeout=30)["key"] for _ in range(2)] == ["a", "a"]
        widget.click(position={"x": 112, "y": 70})
        eventually(lambda: wind.value == pytest.approx(0.5, abs=0.02))
        scene.update("a", color="blue")
        shows([0, 0, 255])
        page.mouse.move(widget.bounding_box()["x"] + 400, widget.bounding_box()["y"] + 50)
        page.mouse.wheel(0, -200)
        eventually(lambda: scene.camera()["rect"][2] < 500)


@pytest.mark.slow
def test_a_selection_in_jupyterlab_while_a_cell_runs(start_server, tmp_path):
    server, stop = start_server("--backend", "cpu"), tmp_path / "stop"
    sources = [
        f"import spritecast as sc; sc.connect({server.address!r}).widget(size=(600, 300))",
        f"import os, time\nwhile not os.path.exists({str(stop)!r}): time.sleep(0.05)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    events = queue.Queue()
    with sc.connect(server.address) as scene, jupyterlab(notebook, tmp_path, False) as page:
        scene.camera(rect=(0, 0, 600, 300))
        scene.view(hud=False)
        scene.on("select", events.put)
        widget = run_cell(page, 0).locator(".jp-OutputArea img").first

        def put_on_the_right(row):
            position, color = np.full((5, 2), 150), (255, 60 * row, 0)
            position[row, 0] = 450
            scene.create("a", position, shape="square", size=60, color=color)
            eventually(lambda: np.allclose(pixels(widget.screenshot())[150, 450], color, atol=8))

        put_on_the_right(0)
        page.locator(".jp-CodeCell .cm-content").nth(1).click()
        page.keyboard.press("Control+Enter")
        page.get_by_text("| Busy").wait_for()
        for row in (1, 2, 3):
            put_on_the_right(row)
        box = widget.bounding_box()
        page.keyboard.down("Control")
        page.mouse.move(box["x"] + 350, box["y"] + 50)
        page.mouse.down()
        page.mouse.move(box["x"] + 550, box["y"] + 250, steps=3)
        page.mouse.up()
        page.keyboard.up("Control")
        put_on_the_right(4)
        assert events.empty()
        stop.touch()
        assert events.get(timeout=30)["hits"][0]["indices"].tolist() == [3]


def test_closing_the_widget_ends_its_connection(scene):
    async def script(_):
        assert scene.stats()["clients"] == 2

    with_a_page(scene, script)
    eventually(lambda: scene.stats()["clients"] == 1)


@pytest.mark.parametrize("options", [{"size": (0, 10)}, {"size": (1, 2, 3)}, {"quality": 101}])
def test_bad_options_raise_at_once(scene, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scene.widget(**options)
