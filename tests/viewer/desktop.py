"""The server's real window, worked with xdotool and read from the X server."""

import os
import subprocess
import time

import numpy as np
from PIL import ImageGrab

from support.server import PATIENCE

WIDTH, HEIGHT = 480, 300
FLAT = [0, 0, WIDTH, HEIGHT]


def until(condition):
    """Polls until `condition` gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE / 2
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not come about"
        time.sleep(0.03)
    return result


class Desktop:
    def __init__(self, display):
        self.display = display

    def do(self, *words):
        return self.run("xdotool", *words)

    def run(self, *words):
        return subprocess.run(
            list(map(str, words)),
            env={**os.environ, "DISPLAY": self.display},
            stdout=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
        ).stdout.strip()


class Window(Desktop):
    """With no window manager it opens at the screen's top left, so the two share coordinates."""

    def __init__(self, display, server):
        super().__init__(display)
        self.server = server
        self.wire = server.connect()
        assert "headless" not in server.log()
        search = ("search", "--all", "--onlyvisible", "--pid", server.process.pid, "--name", "fps")
        self.id = until(lambda: self.do(*search))
        self.do("windowfocus", "--sync", self.id)

    def title(self):
        return self.do("getwindowname", self.id)

    def size(self):
        return self.wire.call("hello")["size"]

    def pixels(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size()), xdisplay=self.display))

    def shows_screenshot(self, **args):
        return np.array_equal(self.pixels(), self.wire.picture(**args)[..., :3])

    def camera(self):
        return self.wire.call("camera")

    def click(self, x, y, button=1):
        self.do("mousemove", x, y, "click", "--delay", 0, button)

    def drag(self, start, end, button=1):
        self.do("mousemove", *start, "mousedown", button, "mousemove", *end, "mouseup", button)
        self.settle()

    def key(self, *keys):
        self.do("key", *keys)
        self.settle()

    def settle(self):
        """Returns once the server has handled all input so far, which ends with a marker."""
        with self.server.connect() as listener:
            listener.call("subscribe", events=["hover"])
            self.do("mousemove", 1, 1, "mousemove", 2, 2)  # It may rest on the marker already.
            while listener.event()[1]["x"] != 2:
                pass
