"""The example notebook in a real kernel; the widget in JupyterLab, and fed its page's messages."""

import base64
import io
import json
import queue
import time
from contextlib import closing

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


class View:
    """The browser's end of a widget's channel."""

    def __init__(self, widget, id=1):
        self.widget, self.id, self.messages, self.frame = widget, id, queue.Queue(), None
        widget.send = lambda message, buffers=(): self.messages.put((message, buffers))
        self.tell("attach")
        self.tell("size", width=200, height=100, ratio=2)

    def tell(self, type, **fields):
        message = {"view": self.id, "text": json.dumps({"type": type, **fields})}
        self.widget._handle_custom_msg(message, [])

    def shows(self, color, receipts=True):
        while True:
            message, buffers = self.messages.get(timeout=30)
            self.frame = json.loads(message.get("text", "{}")).get("frame", self.frame)
            if buffers and receipts:
                self.tell("arrived", frame=self.frame)
            if buffers and np.allclose(pixels(buffers[0])[100, 300], color, atol=8):
                return


@pytest.fixture
def scene(start_server):
    token = "a-long-enough-secret"
    with sc.connect(start_server(env={"SPRITECAST_TOKEN": token}).address, token=token) as scene:
        scene.view(hud=False)
        scene.camera(rect=(0, 0, 2, 1))
        scene.create("a", [[0.5, 0.5], [1.5, 0.5]], shape="square", size=0.2, color="red")
        yield scene


@pytest.fixture
def view(scene):
    with closing(scene.widget()) as widget:
        view = View(widget)
        view.shows([255, 0, 0])
        yield view


def test_frames_keep_coming_while_a_cell_runs(scene, view):
    for color in ([0, 255, 0], [0, 0, 255], [255, 255, 0], [0, 255, 255]):
        scene.update("a", color=tuple(color))
        view.shows(color, receipts=False)


def test_input_that_waits_for_a_cell_finds_the_sprites_that_were_on_show(scene, view):
    events = queue.Queue()
    for name in ("select", "click"):
        scene.on(name, events.put)

    def put_on_the_right(row, color):
        position = np.full((3, 2), 0.5)
        position[row, 0] = 1.5
        scene.create("a", position, shape="square", size=0.2, color=color)
        view.shows(color, receipts=False)
        return view.frame

    seen = {"frame": put_on_the_right(2, (0, 255, 0)), "size": [200, 100]}
    put_on_the_right(0, (0, 0, 255))
    time.sleep(1.1)  # Other clients' pictures are kept for a second.
    for type in ("down", "up"):
        view.tell(type, x=150, y=50, **seen)
    assert events.get(timeout=30)["hit"]["index"] == 2
    for type, x, y in (("down", 120, 20), ("move", 180, 80), ("up", 180, 80)):
        view.tell(type, x=x, y=y, modifiers=["Control"], **seen)
    assert events.get(timeout=30)["hits"][0]["indices"].tolist() == [2]


def test_a_widget_is_one_person_wherever_it_was_last_shown(scene, view):
    View(view.widget, 2).shows([255, 0, 0])
    eventually(lambda: scene.stats()["clients"] == 2)
    view.widget.close()
    eventually(lambda: scene.stats()["clients"] == 1)


@pytest.mark.slow
def test_the_widget_works_in_jupyterlab(start_server, tmp_path):
    server = start_server("--backend", "cpu")
    code = f"import spritecast as sc; sc.connect({server.address!r}).widget(size=(700, 350))"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    events = queue.Queue()
    with sc.connect(server.address) as scene, jupyterlab(notebook, tmp_path) as page:
        scene.camera(rect=(0, 0, 700, 350))
        scene.view(hud=False)
        scene.create("a", [(300, 150), (450, 150)], shape="square", size=60, color="red")
        for name in ("click", "key", "key_up"):
            scene.on(name, events.put)
        widget = run_cell(page, 0).frame_locator("iframe").locator("canvas")

        def shows(color):
            eventually(lambda: np.allclose(pixels(widget.screenshot())[150, 450], color, atol=8))

        shows([255, 0, 0])
        widget.click(position={"x": 450, "y": 150})
        assert events.get(timeout=30)["hit"]["index"] == 1
        page.keyboard.press("a")
        assert [events.get(timeout=30)["key"] for _ in range(2)] == ["a", "a"]
        scene.update("a", color="blue")
        shows([0, 0, 255])
        page.mouse.move(widget.bounding_box()["x"] + 400, widget.bounding_box()["y"] + 50)
        page.mouse.wheel(0, -200)
        eventually(lambda: scene.camera()["rect"][2] < 600)
        wind = scene.slider("wind", 0, 1)
        page.frame_locator("iframe").get_by_label("wind, typed").fill("0.5")
        page.keyboard.press("Enter")
        eventually(lambda: wind.value == 0.5)


@pytest.mark.slow
def test_a_selection_in_jupyterlab_while_a_cell_runs(start_server, tmp_path):
    server, stop = start_server("--backend", "cpu"), tmp_path / "stop"
    sources = [
        f"import spritecast as sc; sc.connect({server.address!r}).widget(size=(700, 350))",
        f"import os, time\nwhile not os.path.exists({str(stop)!r}): time.sleep(0.05)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    events = queue.Queue()
    with sc.connect(server.address) as scene, jupyterlab(notebook, tmp_path, False) as page:
        scene.camera(rect=(0, 0, 700, 350))
        scene.view(hud=False)
        scene.on("select", events.put)
        widget = run_cell(page, 0).frame_locator("iframe").locator("canvas")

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


@pytest.mark.parametrize("options", [{"size": (0, 10)}, {"size": (1, 2, 3)}, {"quality": 101}])
def test_bad_options_raise_at_once(scene, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        scene.widget(**options)
