"""The page in real Chromium, through `spritecast web`, to a real server."""

import time
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import spritecast as sc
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
    events_until,
    shows,
    spot,
    squares,
)
from support.browser import web_view
from support.links import SlowLink, free_port, nginx
from support.scenes import eventually
from viewer.desktop import HEIGHT, WIDTH, Desktop, Window
from viewer.reading import reads


def test_the_page_follows_the_scene_and_needs_no_other_host(page, wire, link):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    shows(page, RIGHT, GREEN)
    wire.call("update", id="a", sprites={"color": [[0, 0, 1], [0, 0, 1]]})
    shows(page, LEFT, BLUE)
    assert page.get_by_role("status").is_hidden()
    assert requests == [link]


def test_clicks_pick_the_right_sprite_at_any_size(wire, open_page, link):
    wire.call("subscribe", events=["click"])
    page = open_page(link, device_scale_factor=2)
    for index, width, name in [(1, 640, "left"), (0, 300, "right")]:
        page.set_viewport_size({"width": width, "height": 400})
        page.locator(f"canvas[width='{width * 2}']").wait_for()
        # Near the square's corner, where a small error in the mapping would miss it.
        x, y = spot(page, (index + 0.58) / 2)
        page.mouse.click(x, y - 0.04 * width, button=name)
        _, click = wire.event()
        assert (click["hit"]["index"], click["button"]) == (index, name)
        page.mouse.click(x + 0.025 * width, y + 0.035 * width)
        assert wire.event()[1]["hit"] is None


def test_the_view_orbits_zooms_and_comes_back(page, wire):
    wire.call("camera", position=[0, 0, 5], target=[0, 0, 0], projection="perspective")
    first = wire.call("camera")
    page.mouse.move(480, 200)
    page.mouse.down()
    page.mouse.move(330, 200, steps=3)
    page.mouse.up()
    eventually(lambda: wire.call("camera")["position"][0] > 1)
    button(page, "Restore the view").click()
    eventually(lambda: wire.call("camera") == first)

    page.mouse.move(*spot(page, 0.5))
    page.mouse.wheel(0, -300)
    eventually(lambda: wire.call("camera")["position"][2] < 4.5)
    page.keyboard.press("r")
    eventually(lambda: wire.call("camera") == first)
    button(page, "Fit the view").press("Enter")
    eventually(lambda: wire.call("camera")["target"][0] == pytest.approx(1))


def test_a_plot_zooms_along_one_axis(page, wire):
    wire.call("camera", rect=[0, 0, 1e-3, 1e7], stretch=True)
    page.mouse.move(*spot(page, 0.5))
    page.keyboard.down("Shift")
    page.mouse.wheel(-100, 0)  # As a browser gives a turn with Shift.
    eventually(lambda: wire.call("camera")["rect"][2] < 1e-3)
    assert wire.call("camera")["rect"][1::2] == [0, 1e7]


def test_a_program_hears_drags_and_selections(page, wire):
    wire.call("subscribe", events=["drag", "select"])

    def drag(start, end):
        page.mouse.move(*spot(page, start))
        page.mouse.down()
        page.mouse.move(*np.add(spot(page, end), (0, 9)))
        page.mouse.up()

    page.keyboard.down("Control")
    drag(0.6, 0.9)
    page.keyboard.up("Control")
    assert wire.event()[1]["hits"] == [{"id": "a", "indices": [1]}]
    drag(LEFT, 0.5)
    events = events_until(wire, phase="end")
    assert [(event["phase"], event["x"], event["hit"]["index"]) for event in events] == [
        ("start", 175, 0),
        ("move", 350, 0),
        ("end", 350, 0),
    ]


def test_a_held_key_is_one_press_and_the_browser_keeps_its_shortcuts(page, wire):
    before = wire.call("camera")
    page.keyboard.press("Meta+f")
    page.keyboard.press("Control+f")
    for _ in range(4):
        page.keyboard.down("Space")
    page.keyboard.up("Space")
    expect(button(page, "Play")).to_be_visible()
    wire.call("subscribe", events=["key", "key_up"])
    expect(page.locator("#keys-taken")).not_to_have_attribute("hidden", "")
    assert (wire.call("clock")["rate"], wire.call("camera")) == (0, before)

    for key in ("s", "Shift+ArrowLeft"):
        page.keyboard.press(key)
    page.keyboard.down("?")
    page.evaluate("dispatchEvent(new Event('blur'))")
    keys = [("s", []), ("left", ["shift"]), ("?", [])]
    assert [wire.event() for _ in range(6)] == [
        (name, {"key": key, "modifiers": modifiers})
        for key, modifiers in keys
        for name in ("key", "key_up")
    ]


def test_s_downloads_a_picture(page):
    with page.expect_download() as download:
        page.keyboard.press("s")
    with Image.open(download.value.path(), formats=["PNG"]) as picture:
        assert picture.width == 700
        assert picture.getpixel((175, picture.height // 2))[:3] == tuple(RED)


def test_controls_work_by_keyboard_and_their_words_stay_text(page, wire):
    wire.call("subscribe", events=["control"])
    wire.call("view", title=MARKUP)
    wire.call("control", id="dt", type="slider", min=1, max=3, step=0.5, value=2, label=MARKUP)
    wire.call("control", id="walls", type="toggle")
    wire.call("control", id="kind", type="choice", options=["gas", MARKUP])
    wire.call("control", id="reset", type="button")
    slider = page.get_by_role("slider", name=MARKUP)
    slider.focus()
    for key in ("ArrowRight", "Tab", "Space", "Tab", "ArrowDown", "Tab", "Enter", "Enter"):
        page.keyboard.press(key)
    values = {event["id"]: event["value"] for event in events_until(wire, id="reset", value=2)}
    assert values == {"dt": 2.5, "walls": True, "kind": MARKUP, "reset": 2}
    assert (page.title(), page.locator("img").count()) == (MARKUP, 0)
    assert wire.call("clock")["rate"] == 1  # Space was the toggle's.

    wire.call("control", id="dt", value=1.5)
    expect(slider).to_have_attribute("aria-valuetext", "1.5")
    expect(button(page, "reset")).to_be_focused()
    wire.call("remove", control="dt")
    expect(slider).to_have_count(0)


def test_the_knob_stays_under_the_pointer_while_a_timeline_plays(page, wire):
    wire.call("subscribe", events=["seek"])
    wire.call("timeline", steps=101, step=0, playing=True, rate=1)
    wire.call("step", label="t = 3 ps")
    expect(page.get_by_text("0 / 100 · t = 3 ps")).to_be_visible()
    page.mouse.move(*spot(page, 0.1, "#knob"))
    page.mouse.down()
    page.mouse.move(*spot(page, 0.5, "#knob"), steps=2)
    events_until(wire, step=50, playing=False)
    wire.call("timeline", step=70)  # A player that has not yet heard.
    expect(page.get_by_text("70 / 100")).to_be_visible()
    assert page.get_by_role("slider", name="Timeline").input_value() == "50"
    wire.call("timeline", step=50)
    page.mouse.up()
    events_until(wire, step=50, playing=True)
    button(page, "Step back").click()
    events_until(wire, step=49, playing=False)
    page.get_by_label("Speed").select_option("4")
    events_until(wire, rate=4)


def test_a_phone_fits_and_fingers_pinch_pan_and_tap(wire, open_page, link):
    wire.call("timeline", steps=9, step=0, rate=1)
    wire.call("control", id="a long label " * 9, type="slider")
    wire.call("subscribe", events=["click", "seek"])
    page = open_page(link, **PHONE)
    expect(page.get_by_role("slider")).to_have_count(2)
    shows(page, LEFT, RED)
    for control in page.locator(
        "footer :is(button, input, select):visible, #controls [type=range]"
    ).all():
        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        assert box["x"] + box["width"] <= 360 and box["y"] + box["height"] <= 640
        assert min(box["width"], box["height"]) >= 44

    session = page.context.new_cdp_session(page)

    def fingers(*places):
        for kind, xs in [("touchStart", places[0]), *(("touchMove", xs) for xs in places[1:])]:
            points = [{"x": x, "y": 150, "id": i} for i, x in enumerate(xs)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    wire.call("camera", position=[0, 0, 8], target=[0, 0, 0], projection="orthographic", height=8)
    fingers((130, 230), (110, 250), (80, 280))
    eventually(lambda: wire.call("camera")["height"] == pytest.approx(4, rel=0.02))
    wire.call("subscribe", events=["click", "seek", "drag"])
    fingers((100, 200), (130, 230), (200, 300))
    # Until this pan has ended, its moves would land on the next camera. A click has no phase.
    while (drag := wire.event()[1])["phase"] != "end" or drag["x"] < 200:
        pass
    camera = wire.call("camera")
    assert camera["target"][0] < -0.5
    assert camera["position"][:2] == pytest.approx(camera["target"][:2])  # It did not orbit.

    wire.call("camera", rect=[0, 0, 2, 0.5])
    shows(page, RIGHT, GREEN)
    page.touchscreen.tap(*spot(page, RIGHT))
    assert wire.event()[1]["hit"]["index"] == 1  # So the pinches made no click.
    button(page, "Play").tap()
    assert wire.event()[1]["playing"]
    button(page, "Help").tap()
    expect(page.get_by_role("dialog")).to_contain_text("pinch")


def test_each_page_is_one_person(page, wire, open_page, link):
    other = open_page(link)
    shows(other, LEFT, RED)
    wire.call("subscribe", events=["click", "hover"])
    before = wire.call("camera")
    page.mouse.move(*spot(page, LEFT))
    page.mouse.down()
    wire.event()
    other.mouse.move(*spot(other, RIGHT))
    while (wire.event()[1]["hit"] or {}).get("index") != 1:
        pass
    page.mouse.up()
    assert events_until(wire, button="left")[-1]["hit"]["index"] == 0
    assert wire.call("camera") == before

    button(page, "Controls and objects").click()
    page.get_by_role("checkbox", name="a").uncheck()
    shows(page, LEFT, BLACK)
    page.keyboard.press("h")
    expect(page.get_by_role("dialog")).to_be_visible()
    assert other.get_by_role("dialog").is_hidden()
    shows(other, LEFT, RED)

    wire.call("subscribe", events=["click"])
    clients = wire.call("stats")["clients"]
    other.mouse.down()
    other.close()
    eventually(lambda: wire.call("stats")["clients"] < clients)
    assert [name for name, _ in wire.events if name == "click"] == []


def two_sides(wire):
    """A red ball in front of a green one, from +Z. The key z goes to the other side."""
    wire.call("clear")
    wire.call("view", hud=True)
    sprites = {"position": [[0, 0, 1], [0, 0, -1]], "color": np.array([RED, GREEN], np.uint8)}
    wire.call("create", id="a", sprites=sprites, style={"size": 1})
    wire.call("camera", position=[0, 0, 5], target=[0, 0, 0], projection="perspective")


def test_two_pages_look_at_different_sides(page, wire, open_page, link):
    two_sides(wire)
    front = wire.call("camera")
    expect(button(page, "Leading")).to_be_hidden()
    other = open_page(link, **PHONE)
    expect(button(page, "Leading")).to_be_visible()
    shows(other, 0.5, RED)
    other.keyboard.press("z")
    shows(other, 0.5, GREEN)
    shows(page, 0.5, RED)
    assert wire.call("camera") == front
    for control in other.locator("footer button:visible").all():
        box = control.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 360
    wire.call("subscribe", events=["click"])
    for person, index in ((page, 0), (other, 1)):
        person.mouse.click(*spot(person, 0.5))
        assert wire.event()[1]["hit"]["index"] == index

    button(other, "Follow").click()
    shows(other, 0.5, RED)
    page.keyboard.press("z")
    shows(other, 0.5, GREEN)
    button(other, "Lead").click()
    expect(button(page, "Lead")).to_be_visible()
    other.keyboard.press("z")
    eventually(lambda: wire.call("camera")["position"][2] > 0)
    shows(page, 0.5, GREEN)

    other.close()
    expect(page.locator("#roles")).to_be_hidden()
    assert wire.call("camera")["position"][2] > 0
    page.mouse.wheel(0, -100)
    eventually(lambda: wire.call("camera")["position"][2] < 0)
    wire.call("camera", **front)
    shows(page, 0.5, RED)


def test_the_window_and_a_page_look_at_different_sides(start_server, display, open_page):
    Desktop(display).do("mousemove", 1500, 900)
    flags = ("--size", f"{WIDTH}x{HEIGHT}", "--backend", "cpu")
    window = Window(display, start_server(*flags, env={"DISPLAY": display}))
    wire = window.wire
    two_sides(wire)

    def window_shows(color):
        eventually(lambda: window.pixels()[HEIGHT // 2, WIDTH // 2].tolist() == color)

    with web_view(window.server.address) as link:
        window_shows(RED)
        assert not reads(window.pixels(), "Leading", 13)
        page = open_page(link)
        shows(page, 0.5, RED)
        eventually(lambda: reads(window.pixels(), "Leading", 13))
        window.key("z")
        window_shows(GREEN)
        shows(page, 0.5, RED)
        assert wire.call("camera")["position"][2] < 0

        button(page, "Lead").click()
        eventually(lambda: reads(window.pixels(), "Follow", 13))
        assert wire.call("camera")["position"][2] > 0
        window_shows(GREEN)
        window.click(WIDTH - 112, HEIGHT - 52)  # Follow.
        window_shows(RED)
        window.key("l")
        expect(button(page, "Follow")).to_be_visible()
        assert wire.call("hello")["size"] == [WIDTH, HEIGHT]


def test_a_late_click_lands_in_its_picture_and_a_stall_is_told(wire, open_page, link):
    with SlowLink(link, delay=0.1) as relay:
        page = open_page(relay.link)
        shows(page, LEFT, RED)
        wire.call("subscribe", events=["click"])
        x, y = spot(page, LEFT)
        page.mouse.move(x, y)
        wire.call("update", id="a", style={"size": 0.25})
        shows(page, 0.306, RED)
        relay.flowing.clear()
        wire.call("update", id="a", sprites={"position": [[1.5, 0.25], [0.5, 0.25]]})
        page.mouse.click(x, y)
        relay.flowing.set()
        assert wire.event()[1]["hit"]["index"] == 0
        shows(page, LEFT, GREEN)

        relay.flowing.clear()
        expect(page.get_by_role("status")).to_contain_text("stalled", timeout=3500)
        relay.flowing.set()
        expect(page.get_by_role("status")).to_be_hidden()


def test_the_page_works_under_a_prefix_behind_nginx(wire, server, open_page, link, tmp_path):
    port, address = free_port(), urlsplit(link)
    upgrade = "proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade;"
    told = f"{upgrade} proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Proto http;"
    hub = f"http://hub.localhost:{port}"
    with sc.connect(server.address) as scene:
        public = scene.web(url=f"{hub}/plain/{{port}}/")
        own_port = urlsplit(public).path.split("/")[2]
        locations = f"""
            location /user/a/proxy/1/ {{ proxy_pass http://{address.netloc}/; {told} }}
            location /node/n1/1 {{ proxy_pass http://{address.netloc}; {told} }}
            location /plain/{own_port}/ {{ proxy_pass http://127.0.0.1:{own_port}/; {upgrade} }}
            location /untold/ {{ proxy_pass http://{address.netloc}/; {upgrade} }}"""
        with nginx(tmp_path, port, locations):
            page = open_page(public)
            shows(page, LEFT, RED)
            for path in ("/user/a/proxy/1/", "/node/n1/1"):
                page.goto(f"{hub}{path}?{address.query}")
                shows(page, LEFT, RED)
            page.goto(f"{hub}/untold/?{address.query}")
            expect(page.get_by_role("status")).to_contain_text("--url")
            page.goto(f"{hub}/node/n1/1?token=wrong")
            expect(page.get_by_role("alert")).to_contain_text("Open the whole link")


def test_one_page_rewinds_a_live_run_and_the_other_goes_on(page, wire, open_page, link):
    other = open_page(link)
    shows(other, LEFT, RED)
    for color in RED, GREEN, BLUE:
        wire.call("update", id="a", sprites={"color": np.array([color] * 2, np.uint8)})
        wire.call("step")
    button(page, "Live").wait_for()
    button(page, "Pause").click()
    button(page, "Play").wait_for()
    wire.call("update", id="a", sprites={"color": np.zeros((2, 3), np.uint8)})
    wire.call("step")
    shows(other, LEFT, BLACK)
    shows(page, LEFT, BLUE)
    for color in GREEN, RED:
        button(page, "Step back").click()
        shows(page, LEFT, color)
    button(page, "Live").click()
    shows(page, LEFT, BLACK)


def test_a_paused_recording_opens_at_its_first_step(open_page, start_server, tmp_path):
    recorder = start_server("--backend", "cpu", "--record", tmp_path / "run.scast")
    wire = squares(recorder)
    for color in (RED, BLUE):
        wire.call("update", id="a", sprites={"color": np.array([color] * 2, np.uint8)})
        wire.call("step")
        time.sleep(0.1)
    recorder.stop()

    with sc.spawn(headless=True, backend="cpu", play=tmp_path / "run.scast") as player:
        page = open_page(player.web())
        shows(page, RIGHT, RED)
        button(page, "Play").click()
        shows(page, RIGHT, BLUE)
    expect(page.get_by_role("status")).to_have_text("The link is down. Reconnecting")


@pytest.mark.slow
def test_the_page_says_what_is_wrong_and_comes_back(open_page, start_server):
    server = start_server()
    squares(server)
    fixed = {"SPRITECAST_WEB_TOKEN": "the same link & more"}
    with web_view(server.address, env=fixed) as link:
        page = open_page(link)
        notice = page.get_by_role("status")
        shows(page, LEFT, RED)
        server.stop()
        expect(notice).to_have_text(f"Waiting for the server at {server.address}")
        server = start_server(
            "--listen", server.address, env={"SPRITECAST_TOKEN": "a new, long secret"}
        )
        expect(notice).to_contain_text("Set SPRITECAST_TOKEN")
        server.stop()
        server = start_server("--listen", server.address)
        squares(server, (BLUE, BLUE))
        shows(page, LEFT, BLUE)

    expect(notice).to_have_text("The link is down. Reconnecting")
    squares(server, (GREEN, GREEN))
    with web_view(server.address, urlsplit(link).port, env=fixed):
        shows(page, LEFT, GREEN)
    with web_view(server.address, urlsplit(link).port):
        expect(notice).to_contain_text("This link has expired")


def test_a_page_too_many_is_told_so_and_gets_the_next_place(wire, open_page, link):
    crowd = open_page(link)
    shows(crowd, LEFT, RED)
    crowd.evaluate("""Promise.all(Array.from({length: 15}, () => new Promise((opened) => {
        new WebSocket(`ws://${location.host}/stream${location.search}`).onopen = opened;
    })))""")
    page = open_page(link)
    expect(page.get_by_role("status")).to_contain_text("16 pages are open already. Close one")
    crowd.close()
    shows(page, LEFT, RED)
