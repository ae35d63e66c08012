"""Format 2: what is stored comes back, in less room, and damage has an end."""

import numpy as np
import pytest

import spritecast as sc
from recording.scast import END, INDEX, KEYFRAME, blocks, parse
from support.files import command

STEPS, ROWS = 130, 600
RANDOM = np.random.default_rng(0)
START, VELOCITY = RANDOM.uniform(-9, 9, (2, ROWS, 3))


def at_step(step):
    return (START + VELOCITY * np.sin(step / 300)).astype("f4")


def positions(wire, id="a"):
    return wire.call("get", id=id)["sprites"]["position"]


@pytest.fixture
def run(record, path):
    """The bytes of a finished recording with several keyframes."""
    server = record()
    wire = server.connect()
    wire.call("camera", rect=[0, 0, 1, 1])
    for step in range(STEPS):
        wire.call("update" if step else "create", id="a", sprites={"position": at_step(step)})
        wire.call("step", values={"n": step})
        wire.call("sync")
    server.stop()
    return path.read_bytes()


def right_steps(wire):
    def is_right(step):
        reached = wire.call("playback", step=step)["step"]
        return reached == step and np.array_equal(positions(wire), at_step(step))

    return [step for step in range(STEPS) if is_right(step)]


@pytest.mark.parametrize("dtype", ["<f4", "<f8", ">f4", "<i2", "<i8", "u1"])
@pytest.mark.parametrize("rows", [1, 171, 70_001])
def test_any_array_comes_back_bit_for_bit(record, path, dtype, rows):
    wire = record().connect()
    size = rows * np.dtype(dtype).itemsize
    sent = [np.frombuffer(RANDOM.bytes(size), dtype) for _ in range(2)]
    sent += [sent[1], sent[1][: rows // 2 + 1], sent[0]]
    for column in sent:
        position = np.zeros((len(column), 2), "f4")
        wire.call("create", id="a", sprites={"position": position}, data={"data": column})
    wire.call("sync")
    creates = [entry for entry in parse(path.read_bytes())[1] if entry.method == "create"]
    assert [entry.args["data"]["data"]["data"] for entry in creates] == [c.tobytes() for c in sent]


def test_smooth_motion_takes_under_half_the_room(run, play):
    assert len(run) < 0.5 * STEPS * at_step(0).nbytes
    assert [block.kind for block in blocks(run)[-2:]] == [INDEX, END]
    assert right_steps(play().connect()) == [*range(STEPS)]


@pytest.mark.parametrize("rows", [2, 500])
@pytest.mark.parametrize("form", ["f4", "f8", "list"])
def test_a_precision_rounds_positions_and_nothing_else(record, play, path, form, rows):
    position = START[:rows].astype("f4" if form == "f4" else "f8")
    wild = np.concatenate([position, [[np.nan, 1e12 + 0.3, -np.inf]]]).astype(position.dtype)
    server = record("--record-precision", 0.25)
    wire = server.connect()
    for id, rows_sent in (("a", position), ("wild", wild)):
        sent = rows_sent.tolist() if form == "list" else rows_sent
        transform = {"position": [0.1, 0, 0]}
        wire.call("create", id=id, sprites={"position": sent, "drift": sent}, transform=transform)
        wire.call("clock", time=0, rate=0)
    server.stop()
    creates = [e.args for e in parse(path.read_bytes())[1] if e.method == "create"]
    for args, exact in zip(creates, (position, wild), strict=True):
        stored = {
            key: np.reshape(
                column if form == "list" else np.frombuffer(column["data"], form), (-1, 3)
            )
            for key, column in args["sprites"].items()
        }
        np.testing.assert_array_equal(stored["position"], np.rint(exact * 4) / 4)
        np.testing.assert_array_equal(stored["drift"], exact)
        assert args["transform"] == transform
    assert "damage" not in play().connect().call("playback", time=1e6)


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize("spoilt", ["header", "frames", "keyframe"])
def test_damage_costs_the_steps_up_to_the_next_keyframe(run, play, path, indexed, spoilt):
    found, marks = blocks(run), [e.offset for e in parse(run)[1] if e.method == "step"]
    first, second = [k for k, block in enumerate(found) if block.kind == KEYFRAME][:2]
    block = found[first if spoilt == "keyframe" else first + 9]
    at = block.start + 9 if spoilt == "header" else block.end - 1
    data = run[:at] + bytes([run[at] ^ 1]) + run[at + 1 :]
    path.write_bytes(data if indexed else data[: found[-2].start])
    player = play()
    wire = player.connect()
    right = right_steps(wire)
    whole = [k for k, mark in enumerate(marks) if not block.start <= mark < found[second].start]
    assert {*whole} <= {*right} and len(right) < STEPS - 20
    assert f"the block at byte {block.start} is damaged" in player.log()
    assert f"byte {block.start}" in wire.call("playback")["damage"]
    wire.call("playback", time=0, rate=1000)
    while (state := wire.call("playback"))["rate"]:
        pass
    assert state["step"] == STEPS - 1


def test_a_video_of_a_damaged_recording_fails(run, path, tmp_path, capsys):
    at = blocks(run)[20].end - 1
    path.write_bytes(run[:at] + bytes([run[at] ^ 1]) + run[at + 1 :])
    assert command("video", path, tmp_path / "a.png", "--every", 30, "--backend", "cpu") == 1
    assert "is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("cut", [1, 48, 60, 4000])
def test_a_torn_file_keeps_its_whole_blocks(run, play, path, cut):
    path.write_bytes(run[:-cut])
    ends = {block.start: block.end for block in blocks(run)}
    kept = sum(e.method == "step" and ends[e.offset] <= len(run) - cut for e in parse(run)[1])
    wire = play().connect()
    assert wire.call("playback", step=kept - 1)["steps"] == kept
    assert np.array_equal(positions(wire), at_step(kept - 1))


def test_opening_reads_only_the_index_and_the_ends(run, play, path):
    """So damage between them is not even met. The charts have the whole run all the same."""
    keyframes = [block.start for block in blocks(run) if block.kind == KEYFRAME]
    path.write_bytes(
        run[: keyframes[0]] + bytes(keyframes[-1] - keyframes[0]) + run[keyframes[-1] :]
    )
    wire = play().connect()
    state = wire.call("playback", step=STEPS - 1)
    assert (state["steps"], "damage" in state) == (STEPS, False)
    assert wire.call("series", name="n")["values"].tolist() == [*range(STEPS)]


def test_a_video_has_a_frame_for_each_step_whatever_its_number(record, play, path, tmp_path):
    server = record()
    wire = server.connect()
    for number in (0, 1, 100, 400):
        wire.call("step", number=number)
    server.stop()
    assert command("video", path, tmp_path / "a.png", "--backend", "cpu") == 0
    assert len([*tmp_path.glob("a-*.png")]) == 4
    view = "--figure", "--scale", 0.5, "--camera", '{"position": [1, 2, 3]}'
    assert command("video", path, tmp_path / "b.png", "--frames", "1:399", *view) == 0
    assert len([*tmp_path.glob("b-*.png")]) == 2
    assert command("video", path, tmp_path / "c.png", "--frames", "2:99") == 1
    assert command("export", path, tmp_path / "cut.scast", "--frames", "1:100") == 0
    (tmp_path / "cut.scast").replace(path)
    wire = play().connect()
    assert [wire.call("playback", step=k)["step"] for k in (0, 2, 400)] == [1, 100, 100]


def test_a_saved_scene_is_not_cropped_on_a_narrow_screen(server_path, path):
    with sc.spawn(headless=True, backend="cpu", size=(320, 180)) as scene:
        scene.create("ends", [(-6, 0, 0), (6, 0, 0)], size_px=4)
        scene.camera(position=(0, 0, 10), target=(0, 0, 0))
        scene.save(path)
    with sc.spawn(headless=True, backend="cpu", play=path) as scene:
        scene.playback(time=1)
        lit = scene.screenshot(size=(90, 180))[..., 0].any(axis=0)
    assert lit[:20].any() and lit[-20:].any()
