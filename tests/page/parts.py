"""A scene for the page, and ways to work the page and read it."""

import io

import numpy as np
from PIL import Image

from support.scenes import eventually

RED, GREEN, BLUE, BLACK = [255, 0, 0], [0, 255, 0], [0, 0, 255], [0, 0, 0]
LEFT, RIGHT = 0.25, 0.75  # Where the two squares are, across the picture.
PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
MARKUP = '<img src=x onerror="document.title=1">&amp;'


def squares(server, colors=(RED, GREEN)):
    """Two squares, a quarter of the way in from each side of a 2 x 0.5 view."""
    wire = server.connect()
    wire.call("clear")
    wire.call("clock", rate=1)
    wire.call(
        "view", hud=False, title=None, legend=None, cell=None, clip=None, background=[0, 0, 0]
    )
    wire.call("camera", fov=45, up=[0, 1, 0])
    wire.call("camera", rect=[0, 0, 2, 0.5])
    sprites = {"position": [[0.5, 0.25], [1.5, 0.25]], "color": np.array(colors, np.uint8)}
    wire.call("create", id="a", sprites=sprites, style={"shape": "square", "size": 0.2})
    return wire


def spot(page, across, selector="canvas"):
    """The point of the page that is so far across an element, and half way down it."""
    box = page.locator(selector).bounding_box()
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def shows(page, across, color):
    """Waits until the browser's own picture has that colour there."""

    def there():
        x, y = spot(page, across)
        clip = {"x": x, "y": y, "width": 1, "height": 1}
        with Image.open(io.BytesIO(page.screenshot(clip=clip))) as picture:
            return np.allclose(picture.convert("RGB").getpixel((0, 0)), color, atol=12)

    eventually(there)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def events_until(wire, **wanted):
    """The events up to the first that has these values."""
    events = [wire.event()[1]]
    while not wanted.items() <= events[-1].items():
        events.append(wire.event()[1])
    return events


def section(page, name):
    """Opens the panel, and that part of it."""
    if page.locator("#panel").is_hidden():
        button(page, "Controls and objects").click()
    part = page.locator("details", has=page.locator("summary", has_text=name))
    if part.get_attribute("open") is None:
        part.locator("summary").click()
    return part


def field(page, label):
    return page.get_by_label(label, exact=True)


def type_in(page, label, text):
    field(page, label).fill(str(text))
    field(page, label).press("Enter")


def picture(page):
    return np.asarray(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGB"))


def places_of(page, color):
    """The rows and the columns of the canvas's pixels that have that colour."""
    return np.nonzero((abs(picture(page).astype(int) - color) < 24).all(axis=2))


def downloaded(page, act):
    with page.expect_download() as download:
        act()
    return download.value.path()


def saved(page):
    return np.asarray(Image.open(downloaded(page, lambda: page.locator("canvas").press("s"))))


def fingers(page, *places):
    """One finger goes through these points of the page."""
    session = page.context.new_cdp_session(page)
    for kind, (x, y) in [("touchStart", places[0]), *(("touchMove", at) for at in places[1:])]:
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
