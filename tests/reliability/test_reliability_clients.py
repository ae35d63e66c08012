"""Clients that misbehave or die cost the others nothing, and hasty ones lose nothing."""

import socket
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pytest

from reliability.helpers import (
    MIB,
    announce,
    ids,
    peak_memory,
    points,
    reset,
    wait_until,
    wait_until_alone,
)
from support.wire import pack

SEND_STANDARD_INPUT = """
import os, signal, socket, sys
link = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
link.sendall(sys.stdin.buffer.read())
os.kill(os.getpid(), signal.SIGKILL)
"""


def send_and_die(server, data):
    subprocess.run(
        [sys.executable, "-I", "-S", "-c", SEND_STANDARD_INPUT, str(server.port)], input=data
    )


def assert_well_served(client, rows=100_000):
    client.call("create", id="polite", sprites=points(rows))
    assert client.call("get", id="polite")["count"] == rows
    assert client.picture(size=[64, 64]).shape == (64, 64, 4)
    client.call("remove", id="polite")


@contextmanager
def flooding(client, message):
    """Sends the message over and over, reading nothing, until the block ends."""

    def flood():
        block = pack(message) * 1000
        with suppress(OSError):
            while True:
                client.send(block)

    thread = threading.Thread(target=flood)
    thread.start()
    try:
        yield
    finally:
        client.socket.shutdown(socket.SHUT_RDWR)
        thread.join()
        reset(client)


def test_a_script_that_sends_and_exits_loses_nothing(serve):
    server = serve()
    messages = [[2, "create", [{"id": "a", "sprites": {"position": []}}]]]
    for number in range(3000):
        messages.append([2, "append", [{"id": "a", "sprites": {"position": [[number, 0]]}}]])
        messages.append([2, "remove", [{"id": "a failure that must stay silent"}]])
    messages.append([2, "create", [{"id": "large", "sprites": points(1_000_000)}]])
    messages.append([2, "texture", [{"id": "t", "pixels": np.zeros((512, 512, 4), "u1")}]])
    messages.append(
        [2, "create", [{"id": "last", "sprites": points(1), "style": {"texture": "t"}}]]
    )
    send_and_die(server, b"".join(map(pack, messages)))
    client = server.connect()
    wait_until(lambda: ids(client) == ["a", "large", "last"], "the last call is applied")
    assert client.call("get", id="a")["sprites"]["position"][:, 0].tolist() == list(range(3000))


def test_calls_behind_a_slow_one_survive_a_close(serve):
    server = serve()
    with server.connect() as hasty:
        slow = [0, 1, "screenshot", [{"size": [1024, 1024]}]]
        last = [2, "create", [{"id": "last", "sprites": points(1)}]]
        hasty.send(pack(slow) * 3 + pack(last))
    client = server.connect()
    wait_until(lambda: ids(client) == ["last"], "the last call is applied")


def test_a_client_that_has_finished_sending_still_gets_its_replies(serve):
    client = serve().connect()
    for number in range(20):
        client.send(pack([0, number, "screenshot", [{"format": "rgba"}]]))
    client.socket.shutdown(socket.SHUT_WR)
    assert [client.receive()[1] for _ in range(20)] == list(range(20))
    with pytest.raises(EOFError):
        client.receive()


def test_a_client_killed_in_mid_message_changes_nothing(serve):
    server = serve()
    client = server.connect()
    client.call("create", id="a", sprites=points(3))
    memory = client.call("stats")["memory"]
    whole = pack([2, "create", [{"id": "b", "sprites": points(1)}]])
    half = pack([2, "create", [{"id": "a", "sprites": points(1_000_000)}]])[: 6 * MIB]
    send_and_die(server, whole + half)
    wait_until(lambda: "b" in ids(client), "the whole message is applied")
    wait_until_alone(client)
    assert client.call("get", id="a")["count"] == 3
    assert client.call("stats")["memory"] < memory + MIB
    assert_well_served(server.connect())


def test_clients_that_vanish_during_slow_calls(start_server, backend):
    server = start_server("--backend", backend, "--size", "256x256")
    client = server.connect()
    cloud = np.random.default_rng(0).random((20_000, 3))
    client.call("create", id="cloud", sprites={"position": cloud}, style={"size": 0.01})
    image = client.call("screenshot")["data"]
    for method, args in [
        ("screenshot", {}),
        ("sync", {"frame": True}),
        ("collide", {"a": "cloud"}),
        ("query", {"box": [[0, 0, 0], [1, 1, 1]]}),
        ("get", {"id": "cloud"}),
        ("texture", {"id": "t", "image": image}),
        ("create", {"id": "large", "sprites": points(200_000, "f8")}),
    ] * 2:
        doomed = server.connect()
        doomed.call("subscribe", events=["changed", "camera"])
        doomed.send(pack([0, 1, method, [args]]) * 2)
        reset(doomed)
        client.call("update", id="cloud", sprites={"position": cloud})
    wait_until_alone(client)
    client.call("clear")
    assert_well_served(client, 1000)


def test_a_replaced_connection_has_gone_before_its_successor_is_answered(serve):
    server = serve()
    old, new = server.connect(), server.connect()
    name = old.call("hello")["_connection"]
    old.call("create", id="pile", sprites=points(200_000, "f8"))
    old.send(pack([0, 1, "collide", [{"a": "pile"}]]) * 100 + pack([2, "clear", []]))
    new.call("hello", _replaces=name)
    assert (new.call("stats")["clients"], ids(new)) == (1, ["pile"])
    for harmless in (name, new.call("hello")["_connection"]):
        new.call("hello", _replaces=harmless)
    assert new.call("stats")["clients"] == 1


def test_a_client_that_reads_late_gets_every_reply(serve):
    server = serve("--max-memory", "64M")
    late, client = server.connect(), server.connect()
    # 128 MiB of replies: the server must make them no faster than they are read.
    late.send(b"".join(pack([0, n, "screenshot", [{"format": "rgba"}]]) for n in range(512)))
    for _ in range(20):
        assert_well_served(client)
    for number in range(512):
        assert late.receive()[1:3] == [number, None]


def test_clients_that_never_read_cannot_take_the_budget(serve):
    server = serve("--max-memory", "64M")
    client = server.connect()
    client.call("create", id="a", sprites=points(100_000))
    for _ in range(10):
        server.connect().send(pack([0, 1, "get", [{"id": "a"}]]) * 200)
    for _ in range(20):
        assert_well_served(client, 500_000)


@pytest.mark.parametrize("event", ["key", "hover", "error"])
def test_events_for_a_client_that_never_reads_are_bounded(serve, event):
    server = serve()
    deaf, client = server.connect(), server.connect()
    deaf.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    deaf.call("subscribe", events=[event])
    sender, calls = {
        "key": (client, [{"type": "key", "key": "q", "modifiers": ["shift", "alt", "super"]}] * 2),
        "hover": (client, [{"type": "move", "x": x, "y": 1} for x in (1, 2)]),
        "error": (deaf, [{"type": "a type that there is not"}] * 2),
    }[event]
    block = b"".join(pack([2, "input", [args]]) for args in calls) * 5000
    sender.socket.settimeout(1 if sender is deaf else 60)
    with suppress(*([OSError] if sender is deaf else [])):  # Stalling it is one way to bound it.
        for _ in range(40):
            sender.send(block)
    assert client.call("stats")["memory"] < 12 * MIB
    assert_well_served(client)


@pytest.mark.parametrize(
    "start",
    [
        announce(30 * MIB),
        announce(30 * MIB) + bytes(1000),
        b"\x93\x02\xa4list" + struct.pack(">BI", 0xDD, 2**24 - 9),
        b"\x93\x02",
    ],
    ids=["bin", "bin begun", "array", "stall"],
)
def test_bytes_that_are_only_announced_take_no_memory(serve, start):
    server = serve("--max-memory", "128M")
    client = server.connect()
    before = psutil.Process(server.process.pid).memory_info().vms
    for liar in [server.connect() for _ in range(100)]:
        liar.send(pack([0, 1, "sync", []]) + start)
        liar.receive()
    assert client.call("stats")["memory"] < 16 * MIB
    assert psutil.Process(server.process.pid).memory_info().vms < before + 512 * MIB
    assert_well_served(client, 2_000_000)


def test_a_stalled_message_can_still_be_finished(serve):
    server = serve()
    slow, client = server.connect(), server.connect()
    slow.send(announce(MIB) + bytes(MIB // 2))
    assert_well_served(client)
    slow.send(bytes(MIB // 2))
    assert slow.receive() == [1, 1, None, None]


@pytest.mark.parametrize(
    "message",
    [
        [2, "update", [{"id": "a", "sprites": {"position": [[1, 2]]}}]],
        [2, "no such method", []],
        [0, 1, "stats", []],
        [2, "screenshot", []],
    ],
    ids=lambda message: message[-2],
)
def test_a_flood_starves_nobody(serve, message):
    server = serve("--max-memory", "64M")
    client = server.connect()
    client.call("create", id="a", sprites=points(1))
    with flooding(server.connect(), message):
        for _ in range(20):
            assert_well_served(client, 1000)


def test_no_frame_shows_part_of_a_batch_or_an_older_state(start_server, backend):
    """A producer runs flat out, far ahead of the view, which must show its newest state."""
    server = start_server("--backend", backend, "--size", "256x16", "--max-memory", "64M")
    producer, viewer = server.connect(), server.connect()
    producer.call("camera", rect=[0, 0, 256, 16])
    for id, y in (("a", 4.5), ("b", 12.5)):
        producer.call("create", id=id, sprites={"position": [[0.5, y]]}, style={"size": 1})

    def produce():
        for x in np.repeat(np.arange(256), 40) + 0.5:
            moves = [
                ("update", {"id": id, "transform": {"position": [x - 0.5, 0, 0]}}) for id in "ab"
            ]
            producer.notify("batch", calls=moves)
        return producer.call("sync")

    with ThreadPoolExecutor() as pool:
        produced, applied = pool.submit(produce), 0
        while applied < 255:
            applied = viewer.call("get", id="a")["transform"]["position"][0]
            _, (upper, lower) = viewer.picture()[..., 0].nonzero()
            assert upper == lower >= applied
        assert produced.result()["errors"] == []


@pytest.mark.plain_build
def test_a_fast_producer_leaves_memory_flat(start_server, backend):
    server = start_server("--backend", backend, "--size", "128x128")
    client = server.connect()
    cloud = np.random.default_rng(0).random((5000, 3), "f4")
    client.call("create", id="a", sprites={"position": cloud})
    updates = pack([2, "update", [{"id": "a", "sprites": {"position": cloud}}]]) * 100
    peaks = []
    for _ in range(30):
        client.send(updates)
        client.call("sync", frame=True)
        peaks.append(peak_memory(server))
    assert peaks[-1] - peaks[9] < 8 * MIB  # 114 MiB came in between.


@pytest.mark.parametrize("unread", ["events", "replies"])
def test_a_crowd_that_never_reads_stays_within_the_budget(serve, unread):
    server = serve("--max-memory", "32M")
    client = server.connect()
    for deaf in [server.connect() for _ in range(30)]:
        deaf.call("subscribe", events=["key"])
        if unread == "replies":
            deaf.send(pack([0, 1, "hello", []]) * 20_000)
    press = [2, "input", [{"type": "key", "key": "q" * 30, "modifiers": ["shift", "alt", "super"]}]]
    for _ in range(20):
        client.send(pack(press) * 5000 if unread == "events" else pack([2, "sync", []]) * 50_000)
        assert client.call("stats")["memory"] < 32 * MIB
        assert_well_served(client, 1000)
