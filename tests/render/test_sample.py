"""What stands for a large scene while a person moves the camera."""

import numpy as np
import pytest

ROWS = 2_600_000


@pytest.fixture
def wire(start_server):
    wire = start_server("--backend", "cpu", "--size", "192x192").connect()
    wire.call("camera", position=[0, 0, 10])
    return wire


def add_gas(wire, **style):
    """Its rows take four places in turn, so one of every 2 or 4 would be unfair."""
    position = np.random.default_rng(0).standard_normal((ROWS, 3), np.float32) / 2
    position[:, :2] += np.resize([[-2, -2], [-2, 2], [2, -2], [2, 2]], (ROWS, 2))
    style |= {"shape": "glow", "size_px": 10}
    wire.call("create", id="gas", sprites={"position": position}, style=style)


def exact_then_draft(wire, **args):
    wire.call("input", type="wheel", delta=1)
    exact = wire.call("screenshot", format="rgba", draft=False, **args)
    wire.call("input", type="wheel", delta=1)
    wire.call("input", type="wheel", delta=-1)
    draft = wire.call("screenshot", format="rgba", draft=True, **args)
    assert draft["sampled"]
    return exact, draft


def quarters(plane):
    return plane.reshape(2, 96, 2, 96).sum(axis=(1, 3), dtype=float)


def test_a_sample_keeps_a_densitys_weight_and_range(wire):
    add_gas(wire, blend="density", norm="log")
    wire.picture()
    assert wire.call("stats")["sprites_drawn"] > 0.99 * ROWS
    exact, draft = exact_then_draft(wire, field="gas")
    np.testing.assert_allclose(quarters(draft["field"]), quarters(exact["field"]), rtol=0.03)
    held = wire.call("get", id="gas")["style"]["range"]
    wire.picture()
    assert wire.call("get", id="gas")["style"]["range"] == held


def test_a_sample_gives_as_much_light(wire):
    add_gas(wire, blend="additive", opacity=1e-4)
    exact, draft = (
        quarters(np.frombuffer(shot["data"], np.uint8)[::4]) for shot in exact_then_draft(wire)
    )
    assert exact.min() > 10_000
    np.testing.assert_allclose(draft, exact, rtol=0.03)


@pytest.mark.parametrize("whole", [False, True])
def test_a_sample_shows_animated_rows_where_they_are_now(wire, whole):
    """A sampled chunk joins blocks that have animations with blocks that have none."""
    wire.call("clock", time=0, rate=0)
    add_gas(wire, blend="additive", opacity=4e-5)
    rows = np.arange(ROWS)
    timing = {"id": "gas", "duration": 2, "easing": "linear"}
    if whole:
        targets = wire.call("get", id="gas")["sprites"]["position"] * np.float32(0.8)
        wire.call("animate", sprites={"position": targets}, **timing)
    moved = rows[(rows // 8192 % 3 == 1) & (rows % 4 < 2)]  # They cross from left to right.
    targets = np.tile(np.float32([6, 2, 0]), (len(moved), 1))
    targets[:, 1] *= np.where(moved % 4, 1, -1)
    sprites = {"position": targets, "color": np.tile(np.uint8([255, 0, 255]), (len(moved), 1))}
    wire.call("animate", indices=moved, sprites=sprites, **timing)
    wire.call("clock", time=1)
    exact, draft = (
        np.array([quarters(np.frombuffer(shot["data"], np.uint8)[color::4]) for color in (0, 1)])
        for shot in exact_then_draft(wire)
    )
    assert (exact[0, :, 1] > 1.5 * exact[0, :, 0]).all()
    assert (exact[1, :, 1] < 0.93 * exact[0, :, 1]).all()
    np.testing.assert_allclose(draft, exact, rtol=0.03)
