"""Recordings under crashes, damage and bad disks."""

import os
import select
import signal
import subprocess
import threading

import numpy as np
import pytest

import spritecast as sc
from recording.scast import file_header, parse, write_recording
from recording.scast import record as make_record
from support.files import command
from support.scenes import eventually
from support.server import PATIENCE

CLOUD = {"position": np.zeros((10_000, 3))}  # 240 kB


def noise():
    """As large, even once it is compressed."""
    return {"position": np.frombuffer(os.urandom(240_000), "i8").reshape(-1, 3)}


def steps_in(server):
    return server.connect().call("playback")["steps"]


def methods_called(data):
    """Those of a recording, without the automatic camera's refits."""
    return [entry.method for entry in parse(data)[1] if entry.kind == 0]


def test_a_file_is_never_overwritten(refusal, path, tmp_path):
    path.write_text("results")
    (tmp_path / "link").symlink_to(path)
    for name in (path, tmp_path / "link"):
        assert "the file exists" in refusal("--record", name)
    assert path.read_text() == "results"
    assert "No such file" in refusal("--record", tmp_path / "absent" / "run.scast")


def test_no_token_is_kept(record, path):
    token = "a-token-for-this-test"
    wire = record(env={"SPRITECAST_TOKEN": token}).connect()
    wire.call("hello", token=token)
    wire.notify("step", token=token)
    wire.notify("batch", calls=[["hello", {"token": token}], ["step", {"label": "kept"}]])
    wire.call("sync")
    calls = str(parse(path.read_bytes())[1])
    assert "kept" in calls and token not in calls


def test_what_sync_confirmed_survives_a_kill(record, play):
    server = record()
    wire = server.connect()
    for _ in range(40):
        wire.notify("create", id="a", sprites=CLOUD)
        wire.notify("step")
    wire.call("sync")
    server.kill()
    player = play()
    assert steps_in(player) == 40
    assert "warning" not in player.log()


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


DAMAGE = {
    "torn header": (lambda data, at: data[: at + 9], "cut short"),
    "torn message": (lambda data, at: data[: at + 35], "cut short"),
    "changed size": (lambda data, at: flipped(data, at + 3), "damaged"),
    "changed moment": (lambda data, at: flipped(data, at + 14), "damaged"),
    "changed message": (lambda data, at: flipped(data, at + 36), "damaged"),
    "zeros": (lambda data, at: data[:at] + bytes(4096), "damaged"),
    "a question": (lambda data, at: data[:at] + make_record(3, "stats", {}), "no call that"),
    "a refusal": (lambda data, at: data[:at] + make_record(3, "remove", {"id": "x"}), '"x"'),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_it_plays_up_to_the_damage(play, path, kind):
    spoil, cause = DAMAGE[kind]
    data = write_recording(path, [(second, "step", {}) for second in range(6)]).read_bytes()
    path.write_bytes(spoil(data, parse(data)[1][3].offset))
    player = play()
    state = player.connect().call("playback", time=99)
    assert (state["time"], state["step"], state["steps"]) == (2, 2, 3)
    assert "the rest has 2.00 s and 3 steps" in player.log()
    assert cause in player.log()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a spritecast recording"),
        (b"x,y,z\n" * 9, "not a spritecast recording"),
        (file_header(version=3), "format version 3"),
        (flipped(file_header(), 12), "header is damaged"),
        (file_header(size=(0, 9)), "header is damaged"),
    ],
    ids=["empty", "text", "newer", "changed", "no width"],
)
def test_what_cannot_be_played_is_refused(refusal, path, data, cause):
    path.write_bytes(data)
    assert cause in refusal("--play", path)


def test_a_recording_of_nothing_plays(record, play):
    record().stop()
    assert play().connect().call("playback", step=3, rate=1)["duration"] == 0


def test_a_scene_too_large_for_memory_is_not_taken_for_damage(refusal, path):
    write_recording(path, [(0, "create", {"id": i, "sprites": CLOUD}) for i in range(80)])
    assert "--max-memory" in refusal("--play", path, "--max-memory", "12M")


def test_a_full_disk_stops_the_recording_but_not_the_server(record, play, full_disk):
    server = record(preexec_fn=full_disk(1_000_000))
    wire, errors = server.connect(), []
    for number in range(10):
        wire.notify("create", id=number, sprites=noise())
        wire.notify("step")
        errors += wire.call("sync")["errors"]
    (error,) = errors
    assert error["code"] == "limit_exceeded"
    assert "the recording has stopped: File too large" in error["message"]
    assert error["message"] in server.log()
    assert wire.call("step") == {"step": 10}
    assert wire.call("stats")["objects"] == 10
    server.check_exit = False
    server.stop()
    assert server.process.returncode == 1
    assert steps_in(play()) == 4


def test_a_slow_disk_slows_the_producer_and_loses_nothing(record, path):
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as disk:
        server = record("--max-memory", "32M")
        producer, watcher = server.connect(), server.connect()
        answers = []

        def produce():
            answers.extend(producer.call("create", id="a", sprites=noise()) for _ in range(200))
            answers.append(producer.call("sync")["errors"])

        thread = threading.Thread(target=produce)
        thread.start()
        data = bytearray()
        try:
            thread.join(0.5)
            while len(answers) <= 200:
                assert len(answers) * 240e3 - len(data) < 6e6  # An eighth of the memory may wait.
                assert watcher.call("stats")["memory"] < 12e6
                if select.select([disk], [], [], 0.1)[0]:
                    data += disk.read(1 << 20)
                assert thread.is_alive() or len(answers) > 200
        finally:
            server.process.terminate()
            os.set_blocking(disk.fileno(), True)
            data += disk.readall()
            thread.join(PATIENCE)
    server.process.wait(PATIENCE)
    assert answers[-1] == []
    assert methods_called(bytes(data)) == ["create"] * 200


def test_damage_reaches_the_user(path, tmp_path, caplog, capsys, server_path):
    data = write_recording(path, [(second, "step", {}) for second in range(6)]).read_bytes()
    assert command("video", path, tmp_path / "a.png") == 0
    assert not caplog.text
    path.write_bytes(flipped(data, parse(data)[1][3].offset + 36))
    warning = "some of the recording cannot be played, as the record at byte"
    sc.spawn(headless=True, play=path).close()
    assert f"{path}: {warning}" in caplog.text
    assert command("video", path, tmp_path / "a.png") == 1
    said = capsys.readouterr().err
    assert "a.png: 3 frames" in said and "run.scast is damaged" in said
    assert [len(list(tmp_path.glob(name))) for name in ("a-*.png", "older-a-*.png")] == [3, 6]


def test_a_recording_that_cannot_begin_leaves_no_file(server_path, path, full_disk):
    words = [server_path, "--headless", "--listen", "127.0.0.1:0", "--record", path]
    done = subprocess.run(words, capture_output=True, preexec_fn=full_disk(10), timeout=PATIENCE)
    assert done.returncode == 1 and b"File too large" in done.stderr
    assert not path.exists()


def test_a_job_and_its_server_that_are_both_signalled_lose_no_call(path, caplog, server_path):
    os.mkfifo(path)
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as disk:
        scene = sc.spawn(headless=True, record=path)
        for _ in range(10):
            scene.create("a", noise()["position"].astype(float))
        os.kill(scene.pid, signal.SIGTERM)
        assert scene.wait(PATIENCE)
        closing = threading.Thread(target=scene.close)
        closing.start()
        closing.join(0.3)
        os.set_blocking(disk.fileno(), True)
        data = disk.readall()
        closing.join()
    assert methods_called(data) == ["create"] * 10
    assert not caplog.text


def test_a_spawned_server_that_fails_to_finish_its_recording_is_told_of(path, caplog, server_path):
    with sc.spawn(headless=True, record=path) as scene:
        os.kill(scene.pid, signal.SIGKILL)
        assert scene.wait(PATIENCE)
    assert f"the recording {path} may lack its end" in caplog.text


SYNC_SPY = r"""
#include <stdio.h>
#include <sys/stat.h>
int fsync(int descriptor) {
    struct stat found;
    fstat(descriptor, &found);
    return fprintf(stderr, "flushed %ld bytes\n", (long)found.st_size) < 0;
}
"""


def test_it_is_flushed_to_the_disk_as_it_grows_and_at_the_end(record, path, tmp_path):
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "spy.so"]
    subprocess.run(compiler, input=SYNC_SPY, text=True, check=True)
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    server = record(env={"LD_PRELOAD": tmp_path / "spy.so", "ASAN_OPTIONS": sanitizer})
    wire = server.connect()
    wire.notify("step")
    wire.call("sync")
    eventually(lambda: f"flushed {path.stat().st_size} bytes" in server.log())
    wire.call("step")
    server.stop()
    assert f"flushed {path.stat().st_size} bytes" in server.log()


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_an_animation_that_outlasts_the_calls_is_kept(record, play, path, ending):
    server = record()
    wire = server.connect()
    wire.call("create", id="a", sprites={"position": [[0, 0, 0]]})
    wire.call("animate", id="a", duration=0.2, transform={"position": [5, 0, 0]})
    wire.call("sync")
    if ending == "kill":
        eventually(lambda: "clock" in methods_called(path.read_bytes()))
    else:
        eventually(lambda: wire.call("get", id="a")["transform"]["position"] == [5, 0, 0])
    getattr(server, ending)()
    replay = play().connect()
    replay.call("playback", time=99)
    assert replay.call("get", id="a")["transform"]["position"] == [5, 0, 0]


def test_a_still_scene_adds_nothing_to_its_recording(record, path):
    server = record()
    server.connect().call("create", id="a", sprites={"position": [[0, 0, 0]]})
    server.stop()
    assert [entry.method for entry in parse(path.read_bytes())[1]] == ["create"]
