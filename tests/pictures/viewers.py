"""Pictures of the window, the page and the widget in use."""

import io
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from PIL import Image, ImageGrab

import spritecast as sc
from pictures import samples
from pictures.programs import EXAMPLES
from support.browser import chromium
from support.lab import jupyterlab, run_cell
from support.scenes import eventually
from support.server import Server
from support.xvfb import virtual_display
from viewer.desktop import Desktop

REST = 3  # Seconds, in which a view comes to rest and sharpens.
PHONE = {"viewport": {"width": 340, "height": 600}, "has_touch": True, "is_mobile": True}


@contextmanager
def running(*command, **options):
    with subprocess.Popen([sys.executable, *map(str, command)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def paused_player(scene, folder):
    """`spritecast show` in that scene, part of the way through a file."""
    flags = ["--connect", scene.address, "--loop", "--background", "#10131a"]
    with running("-m", "spritecast", "show", samples.dump(folder, 60), *flags):
        eventually(lambda: (scene.call("panel")["timeline"] or {}).get("steps") == 60)
        scene.call("input", type="seek", step=24, playing=False)
        yield


def taken(element):
    return Image.open(io.BytesIO(element.screenshot()))


def window(folder):
    with virtual_display() as display:
        program, env = os.environ["SPRITECAST_SERVER"], {"DISPLAY": display}
        server = Server(program, folder / "log", "--size", "960x560", env=env)
        try:
            with sc.connect(server.address) as scene, paused_player(scene, folder):
                scene.view(tripod=True, scale_bar="Å")
                for place in (470, 300), (520, 250):
                    Desktop(display).do("mousemove", *place, "click", 1, "sleep", 0.6)
                Desktop(display).do("mousemove", 540, 330)
                time.sleep(REST)
                return [ImageGrab.grab((0, 0, 960, 560), xdisplay=display)]
        finally:
            server.stop()


def pages(folder):
    sheet = Image.new("RGB", (1364, 600), "white")
    with chromium() as browser:
        with running(EXAMPLES / "cloth.py", "--web", stdout=subprocess.PIPE) as cloth:
            page = browser.new_page(viewport={"width": 1000, "height": 600})
            page.goto(cloth.stdout.readline().strip())
            time.sleep(2 * REST)
            page.get_by_role("button", name="Pause").click()
            time.sleep(REST)
            sheet.paste(taken(page), (0, 0))
        with sc.spawn(headless=True) as scene, paused_player(scene, folder):
            page = browser.new_page(**PHONE)
            page.goto(scene.web())
            time.sleep(REST)
            for x in 150, 200:
                page.touchscreen.tap(x, 210)
                time.sleep(1)
            sheet.paste(taken(page), (1024, 0))
    return [sheet]


def notebook(folder):
    with jupyterlab(nbformat.read(EXAMPLES / "notebook/tour.ipynb", as_version=4), folder) as page:
        run_cell(page, 0)
        cell = run_cell(page, 1)
        cell.frame_locator("iframe").locator("canvas").hover(position={"x": 340, "y": 260})
        time.sleep(REST)
        return [taken(cell)]
