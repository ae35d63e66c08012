"""The charts of `view.plot`: what they show, and clicks on them."""

import numpy as np
import pytest
from pytest import approx

from recording.scast import write_recording
from viewer.desktop import until
from viewer.reading import reads

CURVE, MARK = (0x68, 0xB8, 0xF0), (0xF5, 0x7F, 0x1A)


@pytest.fixture
def flat(start_server):
    return start_server("--size", "640x360", "--backend", "cpu").connect()


def places(picture, color):
    """The columns and rows of the pixels that nearly have it, from the top."""
    return np.nonzero(np.abs(picture[..., :3] - np.array(color)).max(axis=2) < 55)[::-1]


def plot(wire, values, **view):
    steps, values = np.arange(len(values)), np.asarray(values, float)
    wire.call("samples", name="e", steps=steps, values=values, replace=True)
    wire.call("view", plot=["e"], **view)
    return wire.picture(overlay="figure")


def click(wire, x, y):
    for kind in ("down", "up"):
        wire.call("input", type=kind, x=float(x), y=float(y))


def test_a_chart_has_its_name_as_text_its_value_and_round_ticks(wire):
    wire.call("view", plot=["<b>%s</b>", "later"])
    for step in range(41):
        wire.call("step", values={"<b>%s</b>": 0.8125 * step})
    picture = wire.picture(overlay="figure")[:, 400:]
    assert reads(picture, "<b>%s</b>") and reads(picture, "later")
    assert all(reads(picture, text, 13) for text in ("32.5", "20", "40", "step"))


def test_a_spike_among_a_million_steps_is_drawn_in_its_place(flat):
    values = np.zeros(1_000_001)
    values[250_000] = 1
    x, y = places(plot(flat, values), CURVE)
    assert np.ptp(y) > 50
    assert (x[0] - x.min()) / np.ptp(x) == approx(0.25, abs=0.02)


def test_a_gap_breaks_the_curve(flat):
    whole, broken = (places(plot(flat, [0, 1, middle, 3, 4]), CURVE)[0] for middle in (2, np.inf))
    assert np.diff(np.unique(whole)).max() < 5
    assert np.diff(np.unique(broken)).max() == approx(np.ptp(whole) / 2, abs=5)


def test_any_range_has_a_curve_across_the_chart(flat):
    for values in ([-1.7e308, 1.7e308], [5, 5], [0, 0], [1e9, 1e9 + 1e-3], [0, 5e-324]):
        assert np.ptp(places(plot(flat, values), CURVE)[0]) > 120, values


def test_charts_that_do_not_fit_are_counted(flat):
    flat.call("view", plot=[f"s{k}" for k in range(64)])
    flat.call("step", values={"s0": 1})
    assert reads(flat.picture(overlay="figure"), "and 60 more", 13)
    for size, scale in [([1, 1], 1), ([40, 2000], 1 / 64), ([2000, 9], 64)]:
        assert flat.picture(size=size, overlay="figure", scale=scale).shape[1] == size[0]


@pytest.mark.parametrize("view", [{}, {"ticks": {"x": "x", "y": "y"}}])
def test_a_click_on_a_spike_seeks_a_clients_timeline(flat, view):
    flat.call("camera", rect=[0, 0, 1, 1])
    flat.call("subscribe", events=["seek", "click"])
    flat.call("timeline", steps=10_000, step=0, playing=True)
    x, y = places(plot(flat, np.arange(10_000) == 7_777, **view), CURVE)
    click(flat, x[0] + 1, y[0])
    assert flat.event() == ("seek", {"step": 7_777, "playing": False})
    mark = np.bincount(places(flat.picture(overlay="figure"), MARK)[0]).argmax()
    assert mark == approx(x[0], abs=2)
    flat.call("timeline", steps=0)  # With no timeline, a click is the scene's.
    click(flat, x[0], y[0])
    assert flat.event()[0] == "click"


def test_the_window_shows_all_of_a_recording_and_a_click_goes_ahead(open_window, tmp_path):
    calls = [(0, "view", {"plot": ["e"]})]
    calls += [(1000 * (k + 1), "step", {"values": {"e": float(k == 30)}}) for k in range(50)]
    window = open_window("--play", write_recording(tmp_path / "run.scast", calls))
    until(lambda: len(places(window.pixels()[:200], CURVE)[0]))
    x, y = places(window.pixels(), CURVE)
    camera = window.camera()
    window.click(x[0], y[0])
    until(lambda: window.wire.call("playback")["step"] == 30)
    assert window.wire.call("playback")["rate"] == 0
    assert window.wire.call("series", name="e")["steps"][-1] == 30
    assert window.camera() == camera


def test_a_short_chart_has_two_ticks(flat):
    names = ["a", "b", "c", "d"]
    flat.call("view", plot=names)
    for value in (3.65e-4, 4.45e-4):
        flat.call("step", values=dict.fromkeys(names, value))
    picture = flat.picture(overlay="figure")[:, 320:]
    assert reads(picture, "3.5", 13) and reads(picture, "4.5", 13)


def test_charts_leave_room_for_the_legend(flat):
    flat.call("create", id="heat", sprites={"position": [[0, 0], [0, 1]], "value": [0, 4]})
    flat.call("view", legend="heat", plot=["a", "b"])
    for step in range(2):
        flat.call("step", values={"a": 100 + step, "b": step})
    picture = flat.picture(overlay="figure")[:, 400:]
    assert (
        np.nonzero(np.abs(picture[..., :3] - [0x44, 0x01, 0x54]).max(axis=2) < 12)[0].max() + 8
        < places(picture, MARK)[1].min()
    )
