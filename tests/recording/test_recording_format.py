"""The file is as documented, and files of every format play for ever."""

import shutil
from pathlib import Path

import numpy as np
from pytest import approx

from recording.scast import blocks, parse

# Each was recorded once by a real server. They stand for users' files, so are never made again.
FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format{n}.scast") for n in (1, 2))


def test_the_file_holds_the_accepted_changes_and_no_more(record, path):
    wire = record().connect()
    sprites = {"position": [[1, 2, 3]]}
    wire.call("clock", time=50, rate=0)
    wire.notify("create", id="a", sprites=sprites)
    wire.notify("remove", id="absent")
    for question in ("stats", "clock", "screenshot", "camera"):
        wire.call(question)
    wire.call("batch", calls=[["remove", {"id": "absent"}], ["step", {"label": "one"}]])
    wire.call("input", type="key", key="space")
    wire.call("sync")
    size, records = parse(path.read_bytes())
    assert size == (160, 120)
    assert [(entry.kind, entry.method, entry.args) for entry in records] == [
        (0, "clock", {"time": 50, "rate": 0}),
        (0, "create", {"id": "a", "sprites": sprites}),
        (1, "camera", wire.call("camera") | {"history": {"automatic": True, "fitted": True}}),
        (0, "batch", {"calls": [["step", {"label": "one"}]]}),
        (0, "clock", {"rate": 1}),
    ]
    assert [entry.time for entry in records[1:]] == [50] * 4
    moments = [entry.moment for entry in records]
    assert moments == sorted(moments)
    assert moments[0] == 0 < moments[-1]


def test_format_1_gives_its_scene(play, path, backend):
    shutil.copy(FORMAT_1, path)
    _, records = parse(path.read_bytes())
    assert {entry.kind for entry in records} == {0, 1}
    assert {entry.method for entry in records} == {
        *("create", "update", "append", "animate", "remove", "clear"),
        *("texture", "camera", "view", "clock", "step", "batch"),
    }
    player = play(backend=backend)
    wire = player.connect()
    assert wire.call("playback", step=0)["steps"] == 3
    assert wire.call("list")["objects"] == [{"id": "draft", "count": 2}]

    wire.call("playback", step=1)
    assert wire.call("list")["objects"] == [{"id": "dots", "count": 3}, {"id": "tile", "count": 1}]
    assert wire.call("get", id="tile")["transform"]["position"] == [0, 0, 0]

    wire.call("playback", step=2)
    assert wire.call("get", id="dots")["sprites"]["position"].tolist() == [
        [4, 4, 0],
        [12, 8, 0],
        [28, 4, 0],
    ]
    assert wire.call("get", id="tile")["transform"]["position"] == approx([10, 0, 0])
    expected = np.full((24, 32, 4), [16, 32, 48, 255], np.uint8)
    expected[3:5, 3:5, :3] = [255, 0, 0]
    expected[7:9, 11:13, :3] = [0, 255, 0]
    expected[3:5, 27:29, :3] = [255, 255, 0]
    expected[16:20, 12:16, :3] = [0, 255, 255]
    assert np.array_equal(wire.picture(), expected)
    assert "warning" not in player.log()


def test_format_2_gives_its_scene(play, path):
    """It has a keyframe, an index, each type of array and of prediction, and a precision of 1/8."""
    shutil.copy(FORMAT_2, path)
    assert {block.kind for block in blocks(path.read_bytes())} == {0, 1, 2, 3}
    player = play()
    wire = player.connect()
    row = np.arange(200)
    for step in (39, 0, 20, 21, 3):
        assert wire.call("playback", step=step)["steps"] == 40
        for id in ("f4", "f8"):
            got = wire.call("get", id=id)
            position = np.column_stack([row * 0.3 + step * 0.7, row % 7 * step, -row / 3])
            assert np.array_equal(got["sprites"]["position"], np.rint(position * 8) / 8)
            assert np.array_equal(got["sprites"]["value"], (row * step / 7).astype(id))
        assert wire.call("series", name="n")["values"].tolist() == [*range(step + 1)]
    assert wire.picture()[12, 16].tolist() == [0, 255, 255, 255]
    assert "warning" not in player.log()
