"""The mouse and the keyboard, in the real window."""

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from viewer.desktop import FLAT, HEIGHT, WIDTH, until
from viewer.reading import reads

MIDDLE = (WIDTH // 2, HEIGHT // 2)


def three_discs(window):
    """Discs at the pixels (120, 150), (240, 150) and (360, 200), on show."""
    sprites = {"position": [[-12, 0, 0], [0, 0, 0], [12, -5, 0]], "value": [1, 2, 7.25]}
    window.wire.call("camera", position=[0, 0, 50], projection="orthographic", height=30)
    style = {"size": 3, "colormap": ["#ff0000", "#00ff00"]}
    window.wire.call("create", id="discs", sprites=sprites, style=style)
    until(lambda: window.pixels()[200, 360].tolist() == [0, 255, 0])


def index_at(window, x, y):
    return (window.wire.call("pick", x=x, y=y) or {}).get("index")


def back(camera):
    return np.subtract(camera["position"], camera["target"])


def test_clicks_reach_the_client_with_their_sprite(open_window, backend):
    window = open_window(backend=backend)
    window.wire.call("step")
    three_discs(window)
    window.wire.call("subscribe", events=["click"])
    for x, y, number, button, index in [
        (365, 205, 1, "left", 2),
        (120, 150, 3, "right", 0),
        (240, 150, 2, "middle", 1),
        (134, 164, 1, "left", None),  # In a disc's square, but outside the disc.
    ]:
        window.click(x, y, number)
        _, click = window.wire.event()
        assert (click["x"], click["y"], click["button"], click["step"]) == (x, y, button, 0)
        assert (click["hit"] or {}).get("index") == index
    window.drag(MIDDLE, (300, 150))
    window.wire.call("sync")
    assert not window.wire.events


def test_a_program_hears_drags_and_selections_and_can_hold_the_camera(window):
    three_discs(window)
    window.wire.call("view", navigation=False)
    window.wire.call("subscribe", events=["drag", "select"])
    before = window.camera()
    window.drag(MIDDLE, (300, 100))
    drags = [window.wire.event()[1] for _ in range(3)]
    assert [(drag["phase"], drag["x"], drag["hit"]["index"]) for drag in drags] == [
        ("start", 240, 1),
        ("move", 300, 1),
        ("end", 300, 1),
    ]
    window.do("keydown", "ctrl")
    window.drag((200, 100), (400, 230))
    window.do("keyup", "ctrl")
    hits = [{"id": "discs", "indices": [1, 2]}]
    assert window.wire.event() == (
        "select",
        {"hits": hits, "count": 2, "polygon": [[200, 100], [400, 100], [400, 230], [200, 230]]},
    )
    assert window.camera() == before


def test_keys_reach_the_client_and_the_viewer_then_needs_ctrl(window):
    three_discs(window)
    window.wire.call("subscribe", events=["key"])
    before = window.camera()
    window.key("x", "shift+a", "Left", "Return", "alt+7", "F5", "question")
    heard = [tuple(window.wire.event()[1].values()) for _ in range(7)]
    assert heard == [
        *[("x", []), ("a", ["shift"]), ("left", []), ("enter", [])],
        *[("7", ["alt"]), ("f5", []), ("?", ["shift"])],
    ]
    assert window.camera() == before
    window.key("ctrl+x")
    assert back(window.camera()) == approx([50, 0, 0])


@pytest.mark.parametrize("up", [[0, 1, 0], [0, 0, 1]])
def test_dragging_orbits_about_up(window, up):
    target = np.array([5, 6, 7])
    window.wire.call("camera", position=[15, 6, 7], target=target.tolist(), up=up)
    window.drag(MIDDLE, (MIDDLE[0] + HEIGHT // 2, MIDDLE[1]))
    assert back(window.camera()) == approx(np.cross([10, 0, 0], up), abs=1e-9)
    window.drag((100, 50), (100, 50 + HEIGHT // 6))
    assert back(window.camera()) @ up == approx(5)
    window.drag((100, 10), (100, 290))  # It stops at the pole, and does not tumble over.
    camera = window.camera()
    assert 9.999 < back(camera) @ up < 10
    assert (camera["target"], camera["up"]) == (target.tolist(), up)


def test_panning_keeps_the_scene_under_the_pointer(window):
    window.wire.call("create", id="a", sprites={"position": [[0, 0, 0]]})
    window.wire.call("camera", position=[3, 4, 5])
    window.drag(MIDDLE, (300, 100), button=3)
    assert index_at(window, 300, 100) == 0
    window.drag((300, 100), (100, 200), button=2)
    assert index_at(window, 100, 200) == 0
    window.do("keydown", "shift")
    window.drag((100, 200), (50, 60))
    window.do("keyup", "shift")
    assert index_at(window, 50, 60) == 0
    assert back(window.camera()) == approx([3, 4, 5])
    window.wire.call("camera", rect=FLAT)
    window.drag((100, 100), (130, 120))
    assert window.camera()["rect"] == approx([-30, -20, WIDTH, HEIGHT])


def test_the_wheel_zooms_about_the_pointer(window):
    window.wire.call("camera", rect=FLAT)
    window.click(100, 200, 4)
    window.settle()
    assert window.camera()["rect"] == approx([15, 30, WIDTH * 0.85, HEIGHT * 0.85])
    window.wire.call("camera", position=[0, 0, 17], target=[0, 0, 0], projection="perspective")
    window.click(*MIDDLE, 5)
    window.settle()
    assert window.camera()["position"] == approx([0, 0, 20])


def test_hovering_names_the_sprite(window):
    three_discs(window)
    window.do("mousemove", 360, 200)
    until(lambda: reads(window.pixels(), "discs [2]"))
    assert reads(window.pixels(), "12, -5, 0")
    assert reads(window.pixels(), "value: 7.25")
    window.wire.call("update", id="discs", sprites={"value": [1, 2, 3.5]})
    until(lambda: reads(window.pixels(), "value: 3.5"))
    window.do("mousemove", 1500, 900)
    until(lambda: not reads(window.pixels(), "discs [2]"))


def test_a_double_click_centres(window):
    three_discs(window)
    window.click(360, 200)
    window.settle()
    assert window.camera()["target"] == [0, 0, 0]

    def centred():  # A stalled machine may pull one pair of clicks apart.
        window.do("mousemove", 360, 200, "click", "--repeat", 2, "--delay", 0, 1)
        window.settle()
        return window.camera()["target"] == approx([12, -5, 0])

    until(centred)
    assert back(window.camera()) == approx([0, 0, 50])


def test_keys_fit_and_look_along_axes(window):
    three_discs(window)
    for key, expected in zip("xxyz", [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, 0, 1]], strict=True):
        window.key(key)
        assert back(window.camera()) / 50 == approx(expected)
    window.wire.call("camera", position=[900, 0, 50], target=[900, 0, 0])
    assert window.wire.call("query", rect=FLAT)["count"] == 0
    window.key("f")
    assert window.wire.call("query", rect=FLAT)["count"] == 3


def test_space_holds_the_clock_and_gives_back_its_rate(window):
    window.wire.call("clock", rate=2.5)
    window.key("space")
    assert window.wire.call("clock")["rate"] == 0
    window.key("space")
    assert window.wire.call("clock")["rate"] == 2.5


def test_the_keys_are_listed(window):
    for show, hide in (("h", "h"), ("question", "Escape")):
        window.key(show)
        until(lambda: reads(window.pixels(), "hide and show objects"))
        window.key(hide)
        until(lambda: not reads(window.pixels(), "hide and show objects"))


def test_only_the_real_key_saves_a_screenshot(open_window, tmp_path):
    window = open_window(cwd=tmp_path)
    three_discs(window)
    window.wire.call("input", type="key", key="s")
    window.wire.call("sync", frame=True)
    window.wire.call("view", background="#203040")
    for count in (1, 2):
        window.key("s")
        until(lambda count=count: window.server.log().count("saved spritecast-") == count)
    saved = list(tmp_path.glob("spritecast-*.png"))
    assert len(saved) == 2
    for path in saved:
        assert np.array_equal(Image.open(path).convert("RGBA"), window.wire.picture(supersample=2))


def test_a_screenshot_that_cannot_be_saved_says_why(open_window, tmp_path):
    folder = tmp_path / "gone"
    folder.mkdir()
    window = open_window(cwd=folder)
    folder.rmdir()
    window.key("s")
    until(lambda: "cannot save a screenshot here: No such file" in window.server.log())


def test_f11_goes_full_screen_and_back(window):
    window.do("key", "F11")
    until(lambda: window.size() == [1600, 1000])
    window.do("windowfocus", "--sync", window.id, "key", "F11")
    until(lambda: window.size() == [WIDTH, HEIGHT])


@pytest.mark.parametrize(("hud", "rate"), [(True, 0), (False, 1)])
def test_no_key_pauses_a_game_that_has_no_hud_to_say_so(start_server, hud, rate):
    wire = start_server("--backend", "cpu").connect()
    wire.call("view", hud=hud, navigation=False)
    wire.call("subscribe", events=["key"])
    wire.call("input", type="key", key="space", modifiers=["ctrl"])
    assert wire.call("clock")["rate"] == rate
