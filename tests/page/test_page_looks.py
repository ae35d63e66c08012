"""Each person's own colours, sizes, filters, slices and hidden objects, in Chromium."""

import itertools

import numpy as np
from playwright.sync_api import expect

from page.parts import (
    BLACK,
    BLUE,
    GREEN,
    LEFT,
    MARKUP,
    PHONE,
    RED,
    RIGHT,
    button,
    field,
    picture,
    places_of,
    section,
    shows,
    spot,
    type_in,
)
from support.scenes import eventually

WHITE, GREY = [255] * 3, [128] * 3
KINDS = {"color_by": "kind", "colormap": [[1, 0, 0], [0, 1, 0]], "size": 0.2, "shape": "square"}


def send_squares(wire, kinds=("a", MARKUP), heat=(10, 20)):
    sprites, data = {"position": [[0.5, 0.25], [1.5, 0.25]]}, {"heat": heat}
    data["kind"] = {"codes": [0, 1], "names": kinds}
    wire.call("create", id="a", sprites=sprites, data=data, style=KINDS)


def test_a_look_is_one_persons_and_outlives_new_frames_and_a_reload(page, wire, open_page, link):
    send_squares(wire)
    other = open_page(link)
    section(page, "Look")
    field(page, "Colour").select_option("heat")
    field(page, "Colour map").select_option("gray")
    shows(page, RIGHT, WHITE)
    type_in(page, "Range, to", 30)
    shows(page, RIGHT, GREY)
    shows(other, RIGHT, GREEN)
    send_squares(wire, heat=(30, 20))
    shows(page, LEFT, WHITE)
    page.reload()
    shows(page, LEFT, WHITE)
    shows(page, RIGHT, GREY)
    section(page, "Look")
    expect(field(page, "Range, to")).to_have_value("30")
    assert wire.call("get", id="a")["style"]["color_by"] == "kind"
    field(page, "Colour").select_option("(as sent)")
    field(page, "Colour map").wait_for(state="hidden")
    button(page, "Reset the look").click()
    shows(page, RIGHT, GREEN)


def test_a_refused_look_is_told_and_the_rest_works(page, wire):
    send_squares(wire, heat=(-1, 20))
    section(page, "Look")
    field(page, "Colour").select_option("heat")
    type_in(page, "Range, from", -5)
    field(page, "Log scale").click()
    expect(page.get_by_role("alert")).to_contain_text("both ends must be above 0")
    expect(field(page, "Log scale")).not_to_be_checked()
    field(page, "Colour").select_option("(one colour)")
    shows(page, LEFT + 0.1, BLACK)
    type_in(page, "Size, typed", 3)
    shows(page, LEFT + 0.1, WHITE)


def test_filters_on_numbers_and_texts(page, wire):
    send_squares(wire)
    section(page, "Look")
    field(page, "Filter").select_option("heat")
    type_in(page, "heat, from", 15)
    shows(page, LEFT, BLACK)
    button(page, "Remove the filter on heat").click()
    field(page, "Filter").select_option("kind")
    field(page, f"kind: {MARKUP}").uncheck()
    shows(page, RIGHT, BLACK)
    shows(page, LEFT, RED)
    assert page.locator("img").count() == 0


def test_a_tap_on_a_swatch_hides_its_category_among_fourteen(wire, open_page, link):
    kinds = [f"type {k:02}" for k in range(14)]
    sprites = {"position": [[0.5, 0.25]] + [[0.1, 0.1]] * 13}
    style = KINDS | {"colormap": [[1, 0, 0]] + [[0, 0, 1]] * 12 + [[0, 1, 0]]}
    wire.call("create", id="a", sprites=sprites, data={"kind": kinds}, style=style)
    wire.call("view", hud=True, legend="a")
    page = open_page(link, **PHONE)
    shows(page, LEFT, RED)
    rows, columns = places_of(page, RED)
    swatch = columns.max() - 5, rows[columns.argmax()] + 2
    assert swatch[0] > 200 and places_of(page, GREEN)[1].max() > 200
    for color in BLACK, RED:
        page.touchscreen.tap(*map(int, swatch))
        shows(page, LEFT, color)


def test_a_slice_is_in_the_datas_units_and_starts_on_a_layer(page, wire):
    lattice = 10.0 * np.array(list(itertools.product(range(4), repeat=3))) + 100
    style = {"size": 4, "color": [0, 0, 1]}
    wire.call("create", id="a", sprites={"position": lattice}, style=style)
    wire.call("camera", rect=[90, 90, 50, 50])

    def layers():
        rows = np.unique(places_of(page, BLUE)[0])
        return 1 + np.count_nonzero(np.diff(rows) > 2) if len(rows) else 0

    section(page, "Slice")
    field(page, "Slice").select_option("y")
    eventually(lambda: layers() == 1)
    field(page, "Slice").select_option("(none)")
    eventually(lambda: layers() == 4)
    wire.call("view", clip=[[0, -1, 0, -108], [0, 1, 0, 122]])
    page.evaluate("sessionStorage.clear()")
    page.reload()
    section(page, "Slice")
    expect(field(page, "Slice from, typed")).to_have_value("108")
    eventually(lambda: layers() == 2)
    type_in(page, "Slice to, typed", 131)
    eventually(lambda: layers() == 3)


def test_up_is_each_persons_own(page, wire, open_page, link):
    wire.call("camera", position=[5, 4, 3], target=[0, 0, 0], up=[0, 0, 1])
    other = open_page(link)
    button(other, "Lead").wait_for()
    section(other, "Slice")
    field(other, "Up").select_option("x")
    other.wait_for_function("() => Object.values(sessionStorage).join().includes('\"up\":0')")
    other.reload()
    section(other, "Slice")
    expect(field(other, "Up")).to_have_value("x")
    assert wire.call("camera")["up"] == [0, 0, 1]
    page.locator("canvas").press("u")
    eventually(lambda: wire.call("camera")["up"] == [1, 0, 0])
    assert wire.call("camera")["position"] == [3, 5, 4]


def test_every_object_is_listed_and_stays_hidden(page, wire):
    sprites = {"position": [[0.1, 0.1]]}
    wire.call("batch", calls=[["create", {"id": f"o{k}", "sprites": sprites}] for k in range(1100)])
    wire.call("create", id="last", sprites={"position": [[1, 0.25]]}, style={"size": 0.2})
    section(page, "Objects")
    expect(field(page, "o303")).to_be_checked()
    expect(page.get_by_text("and 78 more")).to_be_attached()
    field(page, "Find an object").fill("last")
    shows(page, 0.5, WHITE)
    field(page, "last").uncheck()
    shows(page, 0.5, BLACK)
    page.wait_for_function("() => Object.values(sessionStorage).join().includes('last')")
    page.reload()
    shows(page, LEFT, RED)
    shows(page, 0.5, BLACK)


def test_fit_frames_what_is_visible_and_a_hidden_legend_goes(page, wire):
    far = {"position": [[900, 900]], "value": [1]}
    wire.call("create", id="far", sprites=far, style={"colormap": [[0, 0, 1], [0, 0, 1]]})
    wire.call("view", legend="far")
    eventually(lambda: len(places_of(page, BLUE)[0]))
    section(page, "Objects")
    field(page, "far").uncheck()
    eventually(lambda: not len(places_of(page, BLUE)[0]))
    button(page, "Fit the view").click()
    eventually(lambda: 1.2 < wire.call("camera")["rect"][2] < 1.5)


def test_a_flat_scene_pans_and_restore_gives_the_programs_view(page, wire):
    def drag():
        page.mouse.move(*spot(page, 0.5))
        page.mouse.down()
        page.mouse.move(*spot(page, 0.6), steps=2)
        page.mouse.up()

    wire.call("view", hud=True)
    wire.call("camera", position=[1, 0, 5], target=[1, 0, 0], projection="orthographic", height=2)
    drag()
    eventually(lambda: wire.call("camera")["target"][0] < 0.62)
    assert wire.call("camera")["position"][2] == 5
    wire.call("camera", position=[1, 0, 5], target=[1, 0, 0], projection="perspective")
    drag()
    eventually(lambda: wire.call("camera")["position"][0] < -1.5)
    wire.call("camera", target=[0, 1, 0])
    button(page, "Restore the view").click()
    eventually(lambda: wire.call("camera")["position"] == [1, 0, 5])
    assert wire.call("camera")["target"] == [0, 1, 0]


def test_a_transparent_white_background_is_readable(page, wire):
    wire.call("view", hud=True, background=[1, 1, 1, 0], title="Title")
    shows(page, 0.5, WHITE)
    assert picture(page)[:40, :100].min() < 100
