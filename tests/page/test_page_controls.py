"""A program's controls and the timeline do what they seem to, in Chromium."""

import math
import time

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import spritecast as sc
from page.parts import (
    LEFT,
    PHONE,
    RED,
    button,
    downloaded,
    events_until,
    field,
    fingers,
    shows,
    spot,
    squares,
    type_in,
)
from support.browser import web_view
from support.links import SlowLink
from support.scenes import eventually


def test_a_slider_is_exact_has_both_ends_and_takes_a_typed_value(page, wire):
    wire.call("subscribe", events=["control"])
    wire.call("control", id="n", type="slider", max=5e6, step=1, value=1234567)
    wire.call("control", id="angle", type="slider", min=-math.pi, max=math.pi, value=0)
    expect(field(page, "n, typed")).to_have_value("1234567")
    field(page, "n").press("ArrowRight")
    events_until(wire, value=1234568)
    for key, end in ("End", math.pi), ("Home", -math.pi):
        field(page, "angle").press(key)
        events_until(wire, value=end)
    type_in(page, "angle, typed", "one")
    expect(field(page, "angle, typed")).to_have_attribute("aria-invalid", "true")
    type_in(page, "angle, typed", 1.23456789)
    assert wire.event()[1]["value"] == 1.23456789


def test_a_finger_that_scrolls_from_a_slider_leaves_it_alone(wire, open_page, link):
    wire.call("subscribe", events=["control"])
    for k in range(9):
        wire.call("control", id=f"dt{k}", type="slider", max=0.1, value=0.01)
    page = open_page(link, **PHONE)
    x, y = spot(page, 0.85, "[aria-label=dt1]")
    fingers(page, *((x, y - 12 * k) for k in range(8)))
    page.wait_for_function("() => document.querySelector('aside').scrollTop > 30")
    page.wait_for_timeout(700)
    field(page, "dt4").scroll_into_view_if_needed()
    x, y = spot(page, 0.1, "[aria-label=dt4]")
    fingers(page, *((x + 20 * k, y) for k in range(8)))
    assert wire.event()[1]["id"] == "dt4"
    assert wire.call("control", id="dt1")["value"] == 0.01


def test_controls_are_disabled_and_say_why(start_server, open_page):
    server = start_server("--backend", "cpu")
    program = squares(server)
    program.call("control", id="go", type="button")
    with web_view(server.address) as link, SlowLink(link, delay=0) as relay:
        page = open_page(relay.link)
        expect(button(page, "go")).to_be_enabled()
        relay.flowing.clear()
        button(page, "go").click()
        expect(page.get_by_role("status")).to_contain_text("stalled")
        for name in "go", "Fit the view", "Pause":
            expect(button(page, name)).to_be_disabled()
        time.sleep(0.7)
        relay.flowing.set()
        expect(page.get_by_role("alert")).to_contain_text("left as it was")
        assert program.call("control", id="go")["value"] == 0

        expect(button(page, "go")).to_be_enabled()
        program.close()
        expect(button(page, "go")).to_be_disabled()
        expect(page.get_by_text("No program is connected")).to_be_visible()

        shows(page, LEFT, RED)
        server.stop()
        expect(page.get_by_role("status")).to_contain_text("Waiting for the server")
        picture = np.asarray(Image.open(downloaded(page, button(page, "Save a picture").click)))
        assert np.allclose(picture[len(picture) // 2, picture.shape[1] // 4, :3], RED, atol=12)


@pytest.fixture
def playing(tmp_path, open_page):
    """A page on a recording of 60 steps that were made at once."""
    with sc.spawn(headless=True, record=tmp_path / "a.scast") as scene:
        scene.camera(rect=(0, 0, 2, 0.5))
        for _ in range(60):
            scene.create("a", [(0.5, 0.25)], size=0.2, color="red")
            scene.step()
    with sc.spawn(headless=True, backend="cpu", play=tmp_path / "a.scast") as scene:
        page = open_page(scene.web())
        expect(page.locator("#moment")).to_have_text("0 / 59")
        yield page


def test_a_quick_recording_plays_step_by_step_and_home_is_its_first(playing):
    start = time.monotonic()
    button(playing, "Play").click()
    expect(playing.locator("#moment")).to_have_text("59 / 59")
    assert time.monotonic() - start > 1.9
    playing.keyboard.press("Home")
    expect(playing.locator("#moment")).to_have_text("0 / 59")
    shows(playing, LEFT, RED)


def test_menus_and_help_give_the_keys_back_and_no_step_is_lost(playing):
    playing.evaluate("() => [1, 2, 3, 4].forEach(() => document.querySelector('#forward').click())")
    expect(playing.locator("#moment")).to_have_text("4 / 59")
    field(playing, "Speed").dispatch_event("pointerdown")
    field(playing, "Speed").focus()
    field(playing, "Speed").select_option("0.125")
    playing.keyboard.press("ArrowRight")
    expect(playing.locator("#moment")).to_have_text("5 / 59")
    button(playing, "Help").click()
    button(playing, "Close").click()
    expect(playing.locator("canvas")).to_be_focused()
    playing.keyboard.press("Space")
    eventually(lambda: button(playing, "Pause").is_visible())
