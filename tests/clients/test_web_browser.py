"""The page in real Chromium, through `spritecast web`, to a real server."""

import io
import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from support.browser import chromium, web_view

RED, GREEN, BLUE = [255, 0, 0], [0, 255, 0], [0, 0, 255]


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 640, "height": 400}) as context:
        page = context.new_page()
        errors = []
        page.on("pageerror", errors.append)
        yield page
    assert errors == []


def squares(server, colors=(RED, GREEN)):
    """Two squares, a quarter of the way in from each side of a 2 x 1 view."""
    wire = server.connect()
    wire.call("view", hud=False)
    wire.call("camera", rect=[0, 0, 2, 1])
    sprites = {"position": [[0.5, 0.5], [1.5, 0.5]], "color": np.array(colors, np.uint8)}
    wire.call("create", id="a", sprites=sprites, style={"shape": "square", "size": 0.2})
    return wire


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def shows(page, x, y, color):
    """Waits until the browser's own picture has that colour at a point of the page."""

    def there():
        clip = {"x": x, "y": y, "width": 1, "height": 1}
        with Image.open(io.BytesIO(page.screenshot(clip=clip))) as picture:
            return np.allclose(picture.convert("RGB").getpixel((0, 0)), color, atol=12)

    until(there)


def test_the_page_follows_the_scene_and_needs_no_other_host(page, start_server):
    server = start_server()
    wire = squares(server)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    with web_view(server.address) as link:
        page.goto(link)
        shows(page, 160, 200, RED)
        shows(page, 480, 200, GREEN)
        wire.call("update", id="a", sprites={"color": [[0, 0, 1], [0, 0, 1]]})
        shows(page, 160, 200, BLUE)
        assert page.get_by_role("status").is_hidden()
        assert requests == [link]


@pytest.mark.parametrize("ratio", [1, 2])
def test_clicks_pick_the_right_sprite_at_any_size(browser, start_server, ratio):
    server = start_server()
    wire = squares(server)
    wire.call("subscribe", events=["click"])
    with (
        web_view(server.address) as link,
        browser.new_context(device_scale_factor=ratio) as context,
    ):
        page = context.new_page()
        page.goto(link)
        for index, (width, height), button in [(1, (640, 400), "left"), (0, (300, 500), "right")]:
            page.set_viewport_size({"width": width, "height": height})
            canvas = page.locator(f"canvas[width='{width * ratio}'][height='{height * ratio}']")
            canvas.wait_for()
            # Near the square's corner, where a small error in the mapping would miss it.
            x, y = (index + 0.58) * width / 2, height / 2 - 0.08 * width / 2
            page.mouse.click(x, y, button=button)
            _, click = wire.event()
            assert (click["hit"]["index"], click["button"]) == (index, button)
            page.mouse.click(x + 0.05 * width / 2, y + 0.15 * width / 2)
            assert wire.event()[1]["hit"] is None


def test_drags_the_wheel_hovering_and_keys_reach_the_server(page, start_server):
    server = start_server()
    wire = squares(server)
    with web_view(server.address) as link:
        page.goto(link)
        shows(page, 160, 200, RED)
        wire.call("subscribe", events=["hover", "key"])
        page.mouse.move(480, 200)
        assert wire.event()[1]["hit"]["index"] == 1
        for key in ("a", "Shift+ArrowLeft", "Space"):
            page.keyboard.press(key)
        assert [wire.event()[1] for _ in range(3)] == [
            {"key": "a", "modifiers": []},
            {"key": "left", "modifiers": ["shift"]},
            {"key": "space", "modifiers": []},
        ]

        wire.call("camera", position=[0, 0, 5], target=[0, 0, 0], projection="perspective")
        page.mouse.down()
        page.mouse.move(330, 200, steps=5)
        page.mouse.up()
        until(lambda: wire.call("camera")["position"][0] > 1)
        assert np.linalg.norm(wire.call("camera")["position"]) == pytest.approx(5)

        def distance():
            camera = wire.call("camera")
            return np.linalg.norm(np.subtract(camera["position"], camera["target"]))

        page.mouse.wheel(0, -300)
        until(lambda: distance() < 4.5)


def test_the_timeline_can_be_dragged(page, start_server, tmp_path):
    recorder = start_server("--record", tmp_path / "run.scast")
    wire = squares(recorder)
    for color in (RED, BLUE):
        wire.call("update", id="a", sprites={"color": np.array([color] * 2, np.uint8)})
        wire.call("step")
        time.sleep(0.3)
    wire.call("step")
    recorder.stop()

    player = start_server("--play", tmp_path / "run.scast")
    wire = player.connect()
    wire.call("playback", step=0)
    wire.call("view", hud=True)  # The timeline is part of it.
    with web_view(player.address) as link:
        page.goto(link)
        shows(page, 480, 200, RED)
        page.mouse.move(200, 394)
        page.mouse.down()
        page.mouse.move(620, 394, steps=3)
        page.mouse.up()
        shows(page, 480, 200, BLUE)


def test_the_page_comes_back_after_either_restart(page, start_server):
    server = start_server()
    squares(server)
    fixed = {"SPRITECAST_WEB_TOKEN": "the same link & more"}
    with web_view(server.address, env=fixed) as link:
        page.goto(link)
        shows(page, 160, 200, RED)
        server.stop()
        page.get_by_text(f"Waiting for the server at {server.address}").wait_for()
        server = start_server("--listen", server.address)
        squares(server, (BLUE, BLUE))
        shows(page, 160, 200, BLUE)

    page.get_by_text("Reconnecting").wait_for()
    squares(server, (GREEN, GREEN))
    with web_view(server.address, urlsplit(link).port, env=fixed):
        shows(page, 160, 200, GREEN)
    with web_view(server.address, urlsplit(link).port):
        page.get_by_text("This link has expired").wait_for()
