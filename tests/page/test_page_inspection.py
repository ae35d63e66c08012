"""Marks, measures and selections, in Chromium."""

import csv

import numpy as np
import pytest
from playwright.sync_api import expect

from page.parts import (
    LEFT,
    MARKUP,
    PHONE,
    RED,
    button,
    downloaded,
    fingers,
    picture,
    places_of,
    section,
    shows,
    spot,
)
from support.scenes import eventually

PLACES = np.array([[0.5, 0.25], [1.5, 0.25], [1.5, 0.5]])
NAMES = ["=1+1", MARKUP, "007"]
SELECTED = [255, 64, 224]


def send(wire, order=(0, 1, 2), shift=0):
    order = list(order)
    data = {"id": np.array([2**62 + 1, 7, 8])[order], "name": [NAMES[k] for k in order]}
    data |= {f"c{k}": np.array([100.8234, 0.1, 3], "f4")[order] for k in range(20)}
    style = {"shape": "square", "size": 0.15, "color": [1, 0, 0], "key": "id"}
    wire.call("create", id="a", sprites={"position": PLACES[order] + shift}, data=data, style=style)


@pytest.fixture
def wire(wire):
    wire.call("view", hud=True)
    send(wire)
    return wire


def place(page, row):
    box = page.locator("canvas").bounding_box()
    x, y = PLACES[row] * box["width"] / 2
    return x, box["height"] / 2 + y - box["width"] / 8


def line(page, name):
    return page.locator(f'#inspector dt:text-is("{name}") + dd').first


def test_a_mark_lists_every_column_with_its_digits_and_keeps_to_its_key(
    page, wire, open_page, link
):
    other = open_page(link)
    page.mouse.click(*place(page, 0))
    expect(line(page, "c19")).to_have_text("100.8234")
    expect(line(page, "id")).to_have_text(str(2**62 + 1))
    expect(line(page, "position")).to_have_text("0.5, 0.25, 0")
    button(page, "Track").click()
    expect(button(page, "Track")).to_have_attribute("aria-pressed", "true")
    send(wire, (2, 1, 0), shift=[0.25, 0])
    expect(page.locator("#marks .heading")).to_have_text("a [2]")
    expect(line(page, "position")).to_have_text("0.75, 0.25, 0")
    eventually(lambda: len(places_of(page, [255] * 3)[0]) > 40)  # its ring
    eventually(lambda: np.allclose(picture(page)[158, 370], RED, atol=12))  # in the middle
    shows(other, 0.375, RED)
    assert other.locator("#inspector").is_hidden()
    send(wire, (2, 1))
    expect(page.locator("#marks .heading")).to_have_text("a (gone)")
    page.keyboard.press("Escape")
    expect(page.locator("#inspector")).to_be_hidden()


def test_taps_measure_by_the_nearest_image(wire, open_page, link):
    wire.call("view", cell={"origin": [0, 0, 0], "vectors": np.diag([1.25, 9, 0]).tolist()})
    page = open_page(link, **PHONE)
    shows(page, LEFT, RED)
    for row in range(3):
        page.touchscreen.tap(*place(page, row))
        expect(page.locator("#marks .heading")).to_have_count(row + 1)
    expect(line(page, "distance 1\N{EN DASH}2")).to_have_text("0.25 by the nearest image; 1 direct")
    expect(line(page, "distance 2\N{EN DASH}3")).to_have_text("0.25")
    expect(line(page, "angle at 2")).to_have_text("90°")
    assert page.locator("img").count() == 0


def test_a_lasso_is_counted_marked_reported_and_saved(page, wire):
    wire.call("subscribe", events=["select"])
    (x0, y0), (x1, y1), _ = (place(page, row) for row in range(3))
    corners = [(x0 - 50, y0 - 50), (x1 + 50, y1 - 50), (x1 + 50, y1 + 9), (x0 - 50, y0 + 99)]
    page.keyboard.down("Control")
    page.keyboard.down("Shift")
    page.mouse.move(*corners[0])
    page.mouse.down()
    for corner in corners[1:]:
        page.mouse.move(*corner)
        page.wait_for_timeout(100)
    page.mouse.up()
    page.keyboard.up("Shift")
    page.keyboard.up("Control")
    event = wire.event()[1]
    assert event["hits"] == [{"id": "a", "indices": [0, 1]}]
    assert np.allclose(event["polygon"], corners, atol=1)
    expect(page.locator("#count")).to_have_text("2 selected")
    send(wire, (2, 0, 1))
    eventually(lambda: len(rows := places_of(page, SELECTED)[0]) and np.ptp(rows) < 8)
    with downloaded(page, button(page, "Save as CSV").click).open(encoding="utf-8-sig") as file:
        rows = [
            (row["index"], row["x"], row["id"], row["name"], row["c0"])
            for row in csv.DictReader(file)
        ]
    assert rows == [
        ("1", "0.5", str(2**62 + 1), "'=1+1", "100.8234"),
        ("2", "1.5", "7", MARKUP, "0.1"),
    ]


def test_a_finger_selects_with_a_tool_and_double_taps_a_little_apart(wire, open_page, link):
    page = open_page(link, **PHONE)
    shows(page, LEFT, RED)
    section(page, "Select")
    button(page, "Rectangle").tap()
    x, y = place(page, 0)
    fingers(page, (x - 40, y - 40), (x, y), (x + 40, y + 40))
    expect(page.locator("#count")).to_have_text("1 selected")
    button(page, "Clear").tap()
    wire.call("camera", position=[0.52, 0.25, 2], target=[0.52, 0.25, 0])
    shows(page, 0.5, RED)
    x, y = spot(page, 0.5)
    page.evaluate(
        """([x, y]) => [0, 6].forEach((apart) => ["pointerdown", "pointerup"].forEach((type) => {
          const at = { clientX: x + apart, clientY: y, pointerType: "touch", pointerId: 1 };
          document.querySelector("canvas").dispatchEvent(new PointerEvent(type, at));
        }))""",
        [x, y],
    )
    eventually(lambda: wire.call("camera")["target"] == [0.5, 0.25, 0])


def test_the_keyboard_alone_moves_marks_and_selects(page, wire):
    wire.call("camera", position=[0.5, 0.25, 5], target=[0.5, 0.25, 0])
    shows(page, 0.5, RED)
    for key in "m", "a", "Shift+ArrowLeft", "+":
        page.keyboard.press(key)
    expect(line(page, "name")).to_have_text("=1+1")
    expect(page.locator("#count")).to_have_text("3 selected")
    eventually(lambda: wire.call("camera")["position"][2] < 4.3)
    assert wire.call("camera")["position"][0] > 0.7
