"""A seek that starts from a keyframe gives the scene that was live."""

import subprocess

import msgpack
import numpy as np
import pytest

from recording.scast import write_recording

CAMERA = {"position": [1, 2, 9], "target": [0, 0, 0], "up": [0, 1, 0], "fov": 45}
CAMERA |= {"projection": "perspective", "flip_y": False, "follow": None}


def seen(wire):
    ids = [listed["id"] for listed in wire.call("list")["objects"]]
    objects = {id: wire.call("get", id=id) for id in ids}
    with np.printoptions(floatmode="unique", threshold=10**6):
        return repr(objects), wire.picture(camera=CAMERA).tobytes()


@pytest.mark.parametrize("seed", range(3))
def test_random_programs(server_path, record, play, seed):
    program = msgpack.Unpacker()
    generator = server_path.with_name("spritecast-random-program")
    program.feed(subprocess.check_output([generator, str(seed + 1)]))
    server = record()
    wire, live = server.connect(), {}
    for count, (_, method, [args]) in enumerate(program, 1):
        wire.notify(method, **args)
        if count % 10 == 0:
            # It is long enough for a keyframe to follow.
            wire.notify("create", id="ballast", sprites={"position": np.zeros((4000, 3))})
            wire.notify("remove", id="ballast")
            wire.call("clock", rate=0, time=count / 20)
            step = wire.call("step")["step"]
            live[step] = seen(wire)
    wire.call("sync")
    server.stop()
    assert len(set(live.values())) > 3
    wire = play().connect()
    for step in np.random.default_rng(seed).permutation(list(live)).tolist():
        assert wire.call("playback", step=step)["step"] == step
        assert seen(wire) == live[step], f"step {step}"


def test_skipped_step_numbers_cost_nothing(path, play):
    far = 2**40
    calls = [(0, "step", {}), (1, "step", {"number": far}), (2, "step", {})]
    write_recording(path, calls)
    wire = play().connect()
    assert wire.call("playback")["steps"] == far + 2
    reached = [wire.call("playback", step=step)["step"] for step in (far + 1, 0, 5)]
    assert reached == [far + 1, 0, far]
