"""What the real window shows, and when it draws."""

import re
import time

import numpy as np

from viewer.desktop import FLAT, HEIGHT, WIDTH, until
from viewer.reading import reads


def scatter(wire):
    """1,200 discs in view, and 300 far outside it."""
    random = np.random.default_rng(0)
    wire.call("view", hud=False, background="#102030")
    wire.call("camera", rect=FLAT)
    for name, count, offset in (("near", 1200, 0), ("far", 300, 1e4)):
        position = random.random((count, 2)) * [WIDTH, HEIGHT] + offset
        sprites = {"position": position, "color": random.random((count, 3))}
        wire.call("create", id=name, sprites=sprites, style={"size": 9})


def frames(window):
    return window.wire.call("stats")["frames"]


def test_a_still_picture_is_refined_and_its_title_counts(open_window, backend):
    window = open_window(backend=backend)
    scatter(window.wire)
    assert not np.array_equal(window.wire.picture(), window.wire.picture(supersample=2))
    until(lambda: window.shows_screenshot(supersample=2))
    assert re.fullmatch(r"spritecast - 1,500 sprites, 1,200 drawn, \d+ fps", window.title())
    window.wire.call("view", title="Ærø %s %n")
    until(lambda: window.title().startswith("Ærø %s %n - 1,500 sprites"))


def test_a_moving_picture_is_drawn_plainly_and_unasked(open_window, backend):
    window = open_window(backend=backend)
    scatter(window.wire)
    window.wire.call("update", id="far", transform={"drift": [1, 0, 0]})
    before = frames(window)
    until(lambda: frames(window) > before + 10)
    until(lambda: not window.title().endswith(" 0 fps"))
    until(window.shows_screenshot)


def test_an_idle_window_draws_nothing(window):
    scatter(window.wire)
    window.wire.call("view", hud=True)
    window.do("mousemove", 200, 200)

    def rests():
        before = frames(window)
        time.sleep(1.2)  # Longer than the HUD's period.
        return frames(window) == before and window.title().endswith(" 0 fps")

    until(rests)


def test_an_empty_window_says_how_to_reach_it(window):
    address = window.server.address
    until(lambda: reads(window.pixels(), f"Listening on {address}", 26))
    assert reads(window.pixels(), f"spritecast show FILE --connect {address}", 16)
    window.wire.call("create", id="a", sprites={"position": [[0, 0, 0]]})
    until(lambda: not reads(window.pixels(), "Listening", 26))


def test_the_frame_follows_the_size_of_the_window(window):
    scatter(window.wire)
    window.do("windowsize", window.id, 333, 401)
    until(lambda: window.size() == [333, 401])
    until(lambda: window.shows_screenshot(supersample=2))


def test_a_dense_display_picks_and_letters_in_its_own_pixels(open_window, odd_display):
    window = open_window(env={**odd_display, "ODD_DENSE": 1})
    window.wire.call("camera", rect=FLAT)
    sprites = {"position": [[100.5, 50.5], [200.5, 100.5], [400.5, 200.5]]}
    window.wire.call("create", id="dots", sprites=sprites, style={"size": 1})
    window.wire.call("subscribe", events=["click"])
    until(lambda: reads(window.pixels(), "3 of 3 sprites", 28))
    window.click(200, 100)  # GLFW now reports this as (100, 50).
    _, click = window.wire.event()
    assert (click["x"], click["y"], click["hit"]["index"]) == (200, 100, 1)


def paint(wire, number):
    """Fills the view with a colour that spells `number`, from 120 kB of sprites."""
    sprites = {"position": np.full((10_000, 3), np.nan, np.float32)}
    sprites["position"][0] = 0
    style = {"size_px": 2000, "shape": "square", "color": f"#{number:06x}"}
    wire.notify("create", id="wall", sprites=sprites, style=style)


def painted(pixels):
    return int.from_bytes(pixels[-1, -1, :3].tobytes(), "big")


def test_a_hidden_window_holds_up_no_call(open_window, odd_display, tmp_path):
    gate = tmp_path / "gate"
    window = open_window(env={**odd_display, "ODD_GATE": gate})
    gate.touch()
    try:
        paint(window.wire, 1)
        until(lambda: gate.stat().st_size)
        for number in range(2, 20):
            paint(window.wire, number)
            assert window.wire.call("sync", frame=True)["errors"] == []
            assert painted(window.wire.picture()) == number
        assert painted(window.pixels()) == 0
    finally:
        gate.unlink()
    until(lambda: painted(window.pixels()) == 19)


def test_a_slow_window_skips_to_the_newest_state(open_window, odd_display):
    window = open_window(env={**odd_display, "ODD_SLOW": 1})
    before, start, memory = frames(window), time.monotonic(), []
    for number in range(1, 1001):
        paint(window.wire, number)
        memory.append(window.wire.call("stats")["memory"])
        time.sleep(0.001)
    until(lambda: painted(window.pixels()) == 1000)
    assert frames(window) - before <= 10 * (time.monotonic() - start) + 3
    assert max(memory) - memory[0] < 12e6  # A tenth of what was sent.
