"""The controls that the real window draws."""

import pytest
from pytest import approx

from viewer.desktop import FLAT, HEIGHT, WIDTH, until
from viewer.reading import reads

# With no HUD the program's controls start at the margin, under their heading.
LEFT, RIGHT, FIRST_ROW = 24, 200, 42
TOOLS = {"play": 180, "fit": 204, "reset": 265, "objects": 390, "help": 445}
BAR = HEIGHT - 14


def use(window, tool):
    window.click(TOOLS[tool] - 14 * (tool == "play"), HEIGHT - 24)
    window.settle()


def heard(window, name):
    window.wire.call("sync")
    events = [payload for event, payload in window.wire.events if event == name]
    window.wire.events.clear()
    return events


def test_a_person_works_each_kind_of_control(window):
    wire = window.wire
    wire.call("view", hud=False)
    wire.call("camera", rect=FLAT)
    wire.call("control", id="dt", type="slider", label="Time step", min=0, max=1, step=0.1)
    wire.call("control", id="on", type="toggle", label="Gravity")
    wire.call("control", id="go", type="button", label="<b>%s</b>")
    wire.call("control", id="mode", type="choice", options=["slow", "fast"])
    wire.call("subscribe", events=["control", "click"])
    until(lambda: reads(window.pixels(), "<b>%s</b>", 13))
    window.drag((LEFT, FIRST_ROW + 28), (LEFT + 0.3 * (RIGHT - LEFT), 200))
    for y in (53, 79, 79, 105, 157):  # The last two open the choice, and take its second option.
        window.click(100, FIRST_ROW + y)
    window.settle()
    wire.call("sync")
    changes = [("dt", 0.3), ("on", True), ("go", 1), ("go", 2), ("mode", "fast")]
    assert list(wire.events) == [("control", {"id": id, "value": value}) for id, value in changes]
    assert window.camera()["rect"] == FLAT
    until(lambda: reads(window.pixels(), "fast", 13))
    wire.call("remove", control="go")
    until(lambda: not reads(window.pixels(), "<b>%s</b>", 13))


def test_many_controls_scroll_under_the_wheel(window):
    window.wire.call("view", hud=False)
    window.wire.call("camera", rect=FLAT)
    for number in range(40):
        window.wire.call("control", id=f"switch {number}", type="toggle")
    until(lambda: reads(window.pixels(), "switch 0", 13))
    window.do("mousemove", 100, 100, "click", "--repeat", 50, "--delay", 0, 5)
    until(lambda: reads(window.pixels(), "switch 39", 13))
    assert window.camera()["rect"] == FLAT


def test_the_tools_fit_restore_pause_and_hide(window):
    wire = window.wire
    wire.call("camera", rect=FLAT)
    style = {"size": 40, "color": "#00ff00"}
    wire.call("create", id="far", sprites={"position": [[9000, 0]]}, style=style)
    until(lambda: reads(window.pixels(), "Reset view", 13))
    use(window, "fit")
    until(lambda: window.pixels()[150, 240].tolist() == [0, 255, 0])
    use(window, "objects")
    window.click(300, HEIGHT - 60)
    until(lambda: window.pixels()[150, 240].tolist() == [0, 0, 0])
    assert wire.picture()[150, 240].tolist() == [0, 255, 0, 255]  # It is this person's choice.
    use(window, "reset")
    assert window.camera()["rect"] == FLAT
    use(window, "play")
    assert wire.call("clock")["rate"] == 0
    use(window, "help")
    until(lambda: reads(window.pixels(), "hide and show objects"))


def test_r_goes_back_to_the_automatic_camera(window):
    window.wire.call("create", id="a", sprites={"position": [[0, 0, 0], [3, 2, 1]]})
    first = window.camera()
    window.drag((100, 100), (200, 150))
    assert window.camera() != first
    window.key("r")
    assert window.camera()["position"] == approx(first["position"])
    window.wire.call("create", id="b", sprites={"position": [[500, 0, 0]]})
    assert window.wire.call("query", rect=FLAT)["count"] == 3


def test_a_held_knob_stays_under_the_pointer(window):
    window.wire.call("timeline", steps=101, step=0, playing=True)
    window.wire.call("subscribe", events=["seek"])
    until(lambda: reads(window.pixels(), "101 steps"))
    window.do("mousemove", WIDTH // 2, BAR, "mousedown", 1)
    until(lambda: window.wire.call("panel")["timeline"]["step"] == 50)
    assert heard(window, "seek")[-1] == {"step": 50, "playing": False}
    window.do("mouseup", 1)
    assert window.wire.event() == ("seek", {"step": 50, "playing": True})


def test_a_key_comes_up_with_the_name_that_it_went_down_with(window):
    window.wire.call("subscribe", events=["key", "key_up"])
    window.do("keydown", "shift", "keydown", "equal", "keyup", "shift", "keyup", "equal")
    assert window.wire.event() == ("key", {"key": "+", "modifiers": ["shift"]})
    assert window.wire.event() == ("key_up", {"key": "+", "modifiers": []})


@pytest.fixture
def german(window):
    window.run("setxkbmap", "de")
    yield
    window.run("setxkbmap", "us")


def test_keys_are_named_by_what_they_type_on_any_layout(window, german):
    window.wire.call("subscribe", events=["key"])
    window.key("question", "plus", "z", "slash")
    assert [event["key"] for event in heard(window, "key")] == ["?", "+", "z", "/"]


def test_a_held_space_toggles_once(window):
    window.wire.call("subscribe", events=["key"])
    window.do("keydown", "ctrl+space")
    try:
        rates = [(window.wire.event(), window.wire.call("clock")["rate"])[1] for _ in range(4)]
    finally:
        window.do("keyup", "ctrl+space")
    assert rates == [0] * 4


def test_a_window_that_is_out_of_sight_draws_nothing(window):
    def frames():
        return window.wire.call("stats")["frames"]

    def draws():
        before = frames()
        window.wire.call("view", background="#102030")
        window.do("sleep", 0.3)
        return frames() > before

    until(draws)
    window.do("windowunmap", "--sync", window.id)
    until(lambda: not draws())
    window.do("windowmap", "--sync", window.id)
    until(draws)


def test_a_window_that_is_stuck_in_its_swap_does_not_block_the_exit(
    open_window, odd_display, tmp_path
):
    gate = tmp_path / "gate"
    window = open_window("--record", tmp_path / "run.scast", env={**odd_display, "ODD_GATE": gate})
    gate.touch()
    window.wire.call("view", title="last words")
    until(lambda: gate.stat().st_size)
    window.server.process.terminate()
    assert window.server.process.wait(5) == 0
    assert b"last words" in (tmp_path / "run.scast").read_bytes()
