"""The C library harms no job and loses nothing of it: at a fork, under traps, or on a full disk.

The calls are in native/harmless.c, which traps every floating-point exception but inexactness.
"""

import os
import socket
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
import numpy as np
import pytest

from support.long_jobs import FLAGS
from support.native import build_sanitized, outcomes, run, running
from support.scenes import eventually

OK, INVALID, REFUSED, DISCONNECTED, SYSTEM = range(5)
PNG = b"\x89PNG"
with_any_options = pytest.mark.parametrize(
    "env", [{}, {"DROP": "1"}, {"RECONNECT": "1"}, {"DROP": "1", "RECONNECT": "1"}], ids="+".join
)


@pytest.fixture(scope="module")
def driver(sanitized_library, tmp_path_factory):
    source = Path(__file__).parent / "native/harmless.c"
    compiler = ["gcc", "-std=c11", "-D_GNU_SOURCE"]
    return build_sanitized(tmp_path_factory.mktemp("c"), sanitized_library, compiler, source, "-lm")


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server(*FLAGS)


@with_any_options
def test_a_forked_child_is_refused_and_its_parent_goes_on(driver, start_server, env):
    server = start_server(*FLAGS)
    env = {**env, "ASAN_OPTIONS": "detect_leaks=0"}  # It looks for the parent's threads.
    results = outcomes(run(driver, "forks", server.address, env=env))
    for label in ("child_update", "child_sync", "child_event", "child_close"):
        status, message = results.pop(label)
        assert status == DISCONNECTED and "does not survive a fork" in message
    assert results.pop("refusal")[0] == REFUSED
    assert set(results.values()) == {(OK, "")}, results
    wire = server.connect()
    for id, value in {"a": 1, "closer": 2, "leaver": 2}.items():
        assert (wire.call("get", id=id)["sprites"]["position"] == value).all()


@with_any_options
def test_a_child_does_not_keep_its_parents_connection_open(driver, start_server, env):
    server = start_server(*FLAGS)
    wire = server.connect()
    with running(driver, "orphan", server.address, **env) as (_, read_to):
        assert read_to("close") == {"close": (OK, "")}
        eventually(lambda: wire.call("stats")["clients"] == 1)


@with_any_options
def test_no_number_raises_a_floating_point_exception(driver, server, env):
    results = outcomes(run(driver, "numbers", server.address, env=env))
    count, bits = results.pop("column")
    column = np.array([int(word, 16) for word in bits.split()], np.uint64).view(np.float64)
    single = np.finfo(np.float32)
    assert count == 6 and np.isnan(column[:2]).all()
    assert column[2:].tolist() == [-np.inf, 2.0**-149, float(single.min), 0]
    assert results == {"whole": (0, ""), "absent": (-7, ""), "sync": (OK, ""), "close": (OK, "")}


@pytest.fixture
def save(driver, server):
    return lambda path, **env: outcomes(run(driver, "save", server.address, path, env=env))["save"]


@pytest.mark.parametrize("name", ["old.png", "link.png", "new.png"])
def test_a_save_that_fails_leaves_the_folder_as_it_was(save, tmp_path, name):
    (tmp_path / "old.png").write_bytes(b"older")
    (tmp_path / "link.png").symlink_to("old.png")
    path = tmp_path / name
    assert save(path, FILE_LIMIT=100) == (SYSTEM, f"cannot write {path}: File too large")
    files = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert files == {"old.png": b"older", "link.png": b"older"}


def test_a_save_keeps_links_and_the_older_files_mode(save, tmp_path):
    (tmp_path / "in").mkdir()
    old, new, usual = tmp_path / "in/old", tmp_path / "in/new", tmp_path / "usual"
    usual.touch()
    old.touch()
    old.chmod(0o640)
    for name, target in {"a.png": "in/b", "in/b": "old", "c.png": new}.items():
        (tmp_path / name).symlink_to(target)
    assert save(tmp_path / "a.png") == save(tmp_path / "c.png") == (OK, "")
    assert old.read_bytes().startswith(PNG) and new.read_bytes().startswith(PNG)
    assert (stat.S_IMODE(old.stat().st_mode), new.stat().st_mode) == (0o640, usual.stat().st_mode)
    assert (tmp_path / "a.png").is_symlink() and len(list(tmp_path.rglob("*"))) == 7


def test_pipes_and_devices_are_written_in_place(save, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.png")
    with ThreadPoolExecutor(1) as pool:
        picture = pool.submit(pipe.read_bytes)
        assert save(pipe) == (OK, "")
        assert picture.result().startswith(PNG) and pipe.is_fifo()
    (full := tmp_path / "full.png").symlink_to("/dev/full")
    assert save(full) == (SYSTEM, f"cannot write {full}: No space left on device")


def test_a_pipe_with_no_reader_is_an_error_not_a_signal(driver, server, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    (path := tmp_path / "a.png").symlink_to(f"/dev/fd/{writer}")
    command = [driver, "save", server.address, path]
    done = subprocess.run(command, pass_fds=[writer], capture_output=True, text=True, timeout=60)
    os.close(writer)
    assert outcomes(done.stdout)["save"] == (SYSTEM, f"cannot write {path}: Broken pipe")


@pytest.mark.parametrize("env", [{}, {"DROP": "1"}], ids="+".join)
def test_a_job_that_lags_hears_every_key_in_order(driver, server, env):
    person, keys = server.connect(), list("abcdefg") * 100
    person.call("control", id="go", type="button")
    with running(driver, "lag", server.address, **env) as (program, read_to):
        read_to("ready")
        for key in keys:
            person.call("input", type="key", key=key)
            person.call("input", type="control", id="go")
        program.stdin.write("\n")
        results = read_to("close")
    assert results["sync"] == (OK, "")
    assert results["events"][1].split() == [word for key in keys for word in (key, "control")]


def lag_behind(driver, events, errors=()):
    """What a job hears of events that all come before the answer to its `sync`."""

    def serve():
        with listener.accept()[0] as peer:
            for _, _, method, _ in msgpack.Unpacker(peer.makefile("rb", buffering=0)):
                while method == "sync" and events:
                    name, body = events.pop(0)
                    peer.sendall(msgpack.packb([2, name, [body]]))
                result = {"errors": [errors.pop()]} if method == "sync" and errors else {}
                peer.sendall(msgpack.packb([1, 0, None, result]))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with running(driver, "lag", address) as (program, read_to):
            program.stdin.write("\n")
            return read_to("close")


def test_far_behind_only_successive_moves_merge(driver):
    moves = [("hover", {"key": str(n)}) for n in range(400)]
    results = lag_behind(driver, [*moves[:300], ("key", {"key": "a"}), *moves[300:]])
    assert results["events"][1].split() == [*map(str, range(255)), "299", "a", "399"]
    assert results["sync"] == (OK, "")


def test_events_that_the_server_has_dropped_are_reported(driver):
    warning = {"code": "limit_exceeded", "message": "", "method": "sync", "events": 7}
    results = lag_behind(driver, [("control", {})], [warning])
    assert results["sync"][0] == SYSTEM and results["sync"][1].startswith("7 events were lost")


def test_events_past_the_limit_are_reported_and_spare_the_controls(driver):
    ballast = bytes(30 << 20)
    flood = [("select", {"key": str(n), "hits": ballast}) for n in range(10)]
    results = lag_behind(driver, [("control", {}), *flood])
    assert results["sync"][0] == SYSTEM and results["sync"][1].startswith("2 events were lost")
    assert results["events"][1].split() == ["control", *map(str, range(2, 10))]
    assert results["close"] == (OK, "")
