"""The Unix socket and its shared memory."""

import os
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest

from reliability.helpers import MIB, assert_turned_away, ids, points, refused, wait_until
from reliability.local import LocalWire, SharedWire
from support.server import PATIENCE
from support.wire import pack

CLOUD = np.random.default_rng(0).standard_normal((500_000, 3), dtype="f4")


@pytest.fixture
def path():
    with tempfile.TemporaryDirectory() as folder:  # tmp_path can be too long for a socket
        yield Path(folder) / "socket"


@pytest.fixture
def both(serve, path):
    def start(*flags, **options):
        return serve("--listen", "127.0.0.1:0", "--listen", f"unix:{path}", *flags, **options)

    return start


def positions(client, name="a"):
    return client.call("get", id=name)["sprites"]["position"]


def test_the_socket_is_private_and_goes_with_the_server(both, path):
    server = both(umask=0)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    with LocalWire(path) as client:
        client.call("create", id="a", sprites=points(1))
    assert ids(server.connect()) == ["a"]
    server.stop()
    assert not path.exists()


def test_only_a_dead_servers_socket_is_replaced(both, path, server_path):
    def complaint(where):
        command = [server_path, "--headless", "--listen", f"unix:{where}"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        assert result.returncode == 1
        return result.stderr

    both().kill()
    both()
    assert "a running server or another file" in complaint(path)
    with LocalWire(path) as client:
        assert ids(client) == []
    notes = path.with_name("notes")
    notes.write_text("mine")
    assert "a running server or another file" in complaint(notes)
    assert notes.read_text() == "mine"
    assert "too long" in complaint(path.with_name("x" * 120))
    assert "no such file" in complaint(path.with_name("absent") / "socket")


def test_a_unix_socket_alone_is_announced_and_carries_the_demo(path, server_path):
    command = [server_path, "--headless", "--backend", "cpu", "--demo", "--listen", f"unix:{path}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == f"listening on unix:{path}\n"
            with LocalWire(path) as client:
                assert ids(client)
        finally:
            process.terminate()


def test_what_was_accepted_outlives_whatever_happens_to_the_memory(both, path, tmp_path, serve):
    server = both("--record", tmp_path / "run.scast")
    with SharedWire(path) as client:
        client.notify("create", id="a", sprites={"position": CLOUD})
        client.await_receipts()
        client.memory[: client.inward] = b"\xff" * client.inward
        for size in (0, 1 << 30):
            with pytest.raises(PermissionError):
                client.file.truncate(size)
    watcher = server.connect()
    wait_until(lambda: ids(watcher), "the object is there")
    np.testing.assert_array_equal(positions(watcher), CLOUD)
    server.stop()
    player = serve("--play", tmp_path / "run.scast").connect()
    player.call("playback", time=1000)
    np.testing.assert_array_equal(positions(player), CLOUD)


def test_pieces_may_be_cut_anywhere_and_keep_their_place_among_other_calls(both, path):
    both()
    with SharedWire(path, piece=7) as client:
        client.send(b"".join(pack([2, "create", [{"id": n, "sprites": points(1)}]]) for n in "abc"))
        client.socket.sendall(pack([2, "remove", [{"id": "b"}]]))
        assert ids(client) == ["a", "c"]


def test_a_run_grows_unannounced_and_is_read_to_its_end_when_the_client_goes(both, path):
    watcher = both().connect()
    with SharedWire(path) as client:
        calls = b""
        for name in "ab":
            calls += pack([2, "create", [{"id": name, "sprites": points(1)}]])
            client.memory[4 : 4 + len(calls)] = calls
            client.memory[:4] = np.uint32(len(calls)).tobytes()
            if name == "a":
                client.socket.sendall(pack([5, 0, 4096]))
                wait_until(lambda: ids(watcher) == ["a"], "the run has begun")
    wait_until(lambda: ids(watcher) == ["a", "b"], "the rest of the run is applied")


def test_summaries_made_on_arrival_are_those_of_the_rows(both, path):
    server, rows = both(), CLOUD.copy()
    rows[[9000, 400_000]] = [[np.nan, 0, 0], [50, 60, 70]]
    with SharedWire(path) as shared:
        for client, dtype in ((shared, "f4"), (server.connect(), "f8"), (shared, ">f4")):
            client.call("create", id="a", sprites={"position": rows.astype(dtype)})
            found = client.call("query", sphere={"center": [50, 60, 70], "radius": 1})
            assert found["hits"] == [{"id": "a", "indices": [400_000]}]
            assert client.call("stats")["non_finite"] == 1


def test_large_answers_are_lent_one_at_a_time(both, path):
    server = both()
    with SharedWire(path) as client:
        client.call("create", id="a", sprites={"position": CLOUD[:1000]})
        wanted = server.connect().picture(size=[512, 512])
        for gives_receipts, lent in ((True, 1), (False, 2), (False, 2)):
            client.gives_receipts = gives_receipts
            np.testing.assert_array_equal(client.picture(size=[512, 512]), wanted)
            assert client.lent == lent


def test_a_client_may_take_a_large_answer_in_parts(both, path):
    server = both()
    with SharedWire(path, parts=True) as client:
        client.call("create", id="a", sprites={"position": CLOUD[:1000]})
        wanted = server.connect().picture(size=[900, 700])
        np.testing.assert_array_equal(client.picture(size=[900, 700]), wanted)
        assert client.parts > 1


@pytest.mark.parametrize("piece", [(0, 0), (4 * MIB, 1), (1, 4 * MIB), (2**64 - 1, 2), (-1, 2)])
def test_a_piece_out_of_bounds_ends_the_connection(both, path, piece):
    both()
    with SharedWire(path) as client:
        client.socket.sendall(pack([3, *piece]))
        assert_turned_away(client, "bad_message")


def test_notices_are_refused_where_they_do_not_apply(both, path):
    server = both()
    with LocalWire(path) as unshared, LocalWire(path) as late:
        late.call("sync")
        for client, kind in ((server.connect(), 4), (unshared, 3), (late, 4)):
            client.send(pack([kind, 0, 1]))
            assert_turned_away(client, "bad_message")


def test_pieces_obey_the_token_and_the_limits(both, path):
    both("--max-message", "1M", env={"SPRITECAST_TOKEN": "open"})
    with SharedWire(path) as client, refused("unauthorized"):
        client.call("list")
    with SharedWire(path) as client:
        client.call("hello", token="open")
        client.send(pack([2, "create", [{"id": "a", "sprites": {"position": CLOUD}}]])[:MIB])
        assert_turned_away(client, "limit_exceeded")


def test_a_small_budget_declines_and_the_socket_serves(both, path):
    both("--max-memory", "8M")
    with LocalWire(path) as client:
        client.send(pack([4, 0, 0]))
        assert client.receive() == [4, 0, 0]
        assert ids(client) == []


def test_a_client_that_leaves_in_mid_message_leaves_nothing(both, path):
    server = both()
    watcher = server.connect()
    descriptors = Path(f"/proc/{server.process.pid}/fd")
    before = watcher.call("stats")["memory"], len(os.listdir(descriptors))
    with SharedWire(path) as client:
        client.send(pack([2, "create", [{"id": "a", "sprites": {"position": CLOUD}}]])[:-1])
    wait_until(lambda: watcher.call("stats")["memory"] < before[0] + MIB, "its memory is free")
    assert (ids(watcher), len(os.listdir(descriptors))) == ([], before[1])


def test_a_client_that_has_finished_sending_gets_a_slow_answer(both, path):
    server = both()
    with LocalWire(path) as local:
        for client in (local, server.connect()):
            client.send(pack([0, 1, "screenshot", [{"size": [3000, 3000]}]]))
            client.socket.shutdown(socket.SHUT_WR)
            assert client.receive()[3]["width"] == 3000
            with pytest.raises(EOFError):
                client.receive()
