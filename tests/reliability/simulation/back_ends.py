"""The route `gl`: the other back end draws each step as `cpu` does, within their tolerance."""

from contextlib import ExitStack, contextmanager

import numpy as np

from reliability.simulation.observation import Observer, difference, picture_difference, pixels
from reliability.simulation.program import generate
from reliability.simulation.reused_server import reset
from reliability.simulation.tree import serve

# As in tests/render: so many pixels may differ by more than so many levels.
PIXELS, LEVELS = 3, 3
BLENDED_LEVELS = 12  # `gl` rounds to 8 bits after each of many layers.
NUDGES = (1e-4, 1e-3) * 20  # Coplanar quads z-fight, and each move shows only some of that.


def _unstable(wires, camera, stills):
    """The pixels that each slight move of the camera changes: edges, and surfaces of one depth."""
    name = "rect" if "rect" in camera else "position"
    random = np.random.default_rng(0)
    for nudge in NUDGES:
        moved = camera[name] + nudge * random.normal(size=len(camera[name]))
        shot = "screenshot", {"format": "rgba", "camera": camera | {name: moved.tolist()}}
        pictures = np.array([pixels(wire.results(shot)[0]["data"]) for wire in wires], int)
        yield np.abs(pictures - stills).max(axis=(0, 3)) > LEVELS


def _tolerance(wire):
    listed = wire.results(("list", {"details": True}))[0]["objects"]
    return BLENDED_LEVELS if any(item["blend"] == "alpha" for item in listed) else LEVELS, PIXELS


def _check(seed, wires):
    calls, steps = [], 0
    for wire in wires:
        reset(wire)
    for call in generate(seed):
        calls.append(call)
        if not call.label:
            continue
        for wire in wires:
            for one in calls:
                wire.ask(one)
        cpu, gl = (wire.scene() for wire in wires)
        expected, actual = pixels(cpu.pop("picture")), pixels(gl.pop("picture"))
        tolerance = _tolerance(wires[0])
        moves = _unstable(wires, cpu["camera"], [expected, actual])
        while picture_difference(actual, expected, *tolerance):
            if (unstable := next(moves, None)) is None:
                break
            actual = np.where(unstable[..., None], expected, actual)
        wrong = difference(gl, cpu) or picture_difference(actual, expected, *tolerance)
        assert not wrong, f"step {call.label}: {wrong}"
        calls, steps = [], steps + 1
    return steps


@contextmanager
def checker(folder):
    with ExitStack() as running:
        wires = []
        for backend in ("cpu", "gl"):
            server = serve(folder / f"{backend}.log", backend=backend)
            running.callback(server.stop)
            # A software driver may take minutes over a shader, on a machine that is this busy.
            wires.append(running.enter_context(Observer(server, patience=600)))
        yield lambda seed: _check(seed, wires)
