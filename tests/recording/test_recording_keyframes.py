"""Seeks by step number. The route `recording` of scripts/simulate seeks from keyframes."""

from recording.scast import write_recording


def test_skipped_step_numbers_cost_nothing(path, play):
    far = 2**40
    calls = [(0, "step", {}), (1, "step", {"number": far}), (2, "step", {})]
    write_recording(path, calls)
    wire = play().connect()
    assert wire.call("playback")["steps"] == far + 2
    reached = [wire.call("playback", step=step)["step"] for step in (far + 1, 0, 5)]
    assert reached == [far + 1, 0, far]
