"""A recording made in a window that was resized replays with the cameras that were seen."""

import numpy as np

from viewer.desktop import until

FIT = ["camera", {"fit": True}]
STEP = ["step", {}]
FLAT = ["camera", {"rect": [0, 0, 30, 10]}]
STEPS = [
    [["batch", {"calls": [["camera", {"fov": 30}], STEP]}]],
    [FIT, STEP],
    [FLAT, FIT, STEP],
    [["batch", {"calls": [FLAT, ["remove", {"id": "missing"}], FIT, STEP]}]],
    [FLAT, ["camera", {"up": [1, 1, 0]}], STEP],
    [["camera", {"position": [9, 9, 40]}], STEP],
    [["input", {"type": "fit"}], STEP],
]


def test_a_fit_is_recorded_as_it_came_out(open_window, start_server, tmp_path):
    window = open_window("--record", tmp_path / "run.scast")
    wire, seen = window.wire, []
    window.do("windowsize", window.id, 200, 401)
    until(lambda: window.size() == [200, 401])
    wire.call("create", id="a", sprites={"position": [[0, 0], [30, 4]]}, style={"size": 3})
    for calls in STEPS:
        for method, args in calls:
            wire.call(method, **args)
        seen.append((wire.call("camera"), wire.picture(size=[40, 200])))
    wire.call("sync")

    wire = start_server("--backend", "cpu", "--play", tmp_path / "run.scast").connect()
    for step, (camera, narrow) in enumerate(seen):
        wire.call("playback", step=step)
        assert wire.call("camera") == camera, step
        assert np.array_equal(wire.picture(size=[40, 200]), narrow), step
