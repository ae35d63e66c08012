"""Playing a recording in the real window."""

import pytest
from pytest import approx

from recording.scast import write_recording
from viewer.desktop import HEIGHT, WIDTH, until
from viewer.reading import reads

BAR = HEIGHT - 14


@pytest.fixture
def player(open_window, tmp_path):
    """A window on 10,000 s, with the marks of steps 0 to 8 at 1,000 s, 2,000 s and so on."""
    calls = [(0, "view", {"background": "#000040"})]
    calls += [(1000 * second, "step", {}) for second in range(1, 10)]
    calls += [(10_000, "view", {"background": "#004000"})]
    return open_window("--play", write_recording(tmp_path / "run.scast", calls))


def state(window, *keys):
    playback = window.wire.call("playback")
    return tuple(playback[key] for key in keys)


def test_it_starts_playing_and_keys_change_the_speed(player):
    until(lambda: state(player, "time") > (0,))
    for keys, rate in [("Up Up", 4), ("space", 0), ("Down", 0), ("space", 2), ("Right space", 2)]:
        player.key(*keys.split())
        assert state(player, "rate") == (rate,)


def test_keys_step_and_reach_the_ends(player):
    for keys, time, step in [
        ("Right Right Right", 3000, 2),
        ("Left", 2000, 1),
        ("End Right", 10_000, 8),
        ("Left", 9000, 8),
        ("Home Left", 1000, 0),
    ]:
        player.key(*keys.split())
        assert state(player, "time", "step", "rate") == (time, step, 0)
    player.key("End", "space")  # From the end it plays again.
    assert state(player, "step", "rate") == (0, 1)


def test_dragging_the_timeline_seeks_and_leaves_the_camera(player):
    player.key("space")
    camera = player.camera()
    player.drag((30, BAR), (WIDTH - 1, 100))
    until(lambda: player.pixels()[150, 240].tolist() == [0, 0x40, 0])
    player.drag((400, BAR), (12 + (WIDTH - 24) // 4, BAR))
    assert state(player, "time", "step") == (approx(2500), 1)
    until(lambda: reads(player.pixels(), "paused  ·  2500.00 of 10000.00 s  ·  9 steps"))
    assert player.pixels()[150, 240].tolist() == [0, 0, 0x40]
    assert player.camera() == camera
