"""Each limit at its edge, on a server whose address space is capped."""

import io
import resource
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
from PIL import Image

from reliability.helpers import (
    MIB,
    announce,
    assert_turned_away,
    ids,
    peak_memory,
    points,
    refused,
    wait_until_alone,
)
from support.wire import RpcError, pack

pytestmark = pytest.mark.plain_build


def padded(size):
    """A request of exactly this many bytes, with an unknown key."""
    start = pack([0, 1, "list", [{"padding": None}]])[:-1]
    length = size - len(start) - 5
    return start + struct.pack(">BI", 0xC6, length), length


def zeros(values):
    """The start of a request with this many values in all, and how many zeros must follow."""
    length = values - 7
    start = pack([0, 1, "list", [{"padding": None}]])[:-1]
    return start + struct.pack(">BI", 0xDD, length), length


def error_code(client, start, length):
    client.send(start)
    client.send(bytes(length))
    message = client.receive()
    return (message[2] if message[0] == 1 else message[2][0])["code"]


def fill(client):
    """Creates ever smaller objects until not even the smallest fits."""
    for power in range(20, -1, -2):
        with refused("limit_exceeded"):
            for number in range(100_000):
                client.call("create", id=f"filler/{power}/{number}", sprites=points(1 << power))


def image_file(side, kind):
    file = io.BytesIO()
    Image.new("L", (side, side)).save(file, kind)
    return file.getvalue()


@pytest.mark.parametrize(("flags", "limit"), [((), 256 * MIB), (("--max-message", "1M"), MIB)])
def test_a_message_may_reach_the_size_limit_but_not_pass_it(serve_capped, flags, limit):
    client = serve_capped("--max-memory", "1G", *flags).connect()
    assert client.call("hello")["limits"]["max_message"] == limit
    assert error_code(client, *padded(limit)) == "invalid_argument"
    client.send(padded(limit + 1)[0])
    assert_turned_away(client, "limit_exceeded")


def test_small_values_count_towards_the_size_limit(serve_capped):
    client = serve_capped("--max-message", "1M").connect()
    client.notify("create", id="a", sprites={"position": [[0.5, 0.5]] * 100_000})
    assert_turned_away(client, "limit_exceeded")


def test_a_message_may_reach_the_value_limit_but_not_pass_it(serve_capped):
    client = serve_capped("--max-memory", "1G").connect()
    assert error_code(client, *zeros(2**24)) == "invalid_argument"
    client.send(zeros(2**24 + 1)[0])
    assert_turned_away(client, "limit_exceeded")


def test_decoding_counts_against_the_budget(serve_capped):
    server = serve_capped("--max-memory", "64M")
    assert error_code(server.connect(), *zeros(2**24)) == "limit_exceeded"
    assert peak_memory(server) < 96 * MIB


def test_the_default_budget_leaves_half_of_the_memory(serve):
    budget = serve().connect().call("hello")["limits"]["max_memory"]
    assert 0 < budget <= psutil.virtual_memory().total // 2


def test_a_full_server_refuses_growth_and_can_be_emptied(serve_capped):
    server = serve_capped("--max-memory", "64M")
    client = server.connect()
    client.call("create", id="a", sprites=points(100_000))
    client.call("texture", id="t", pixels=np.zeros((8, 8, 4), "u1"))
    fill(client)
    before = ids(client)
    for method, args in [
        ("append", {"id": "a", "sprites": points(100_000)}),
        ("update", {"id": "a", "sprites": {"value": np.zeros(100_000)}}),
        ("animate", {"id": "a", "duration": 1, "sprites": points(100_000)}),
        ("texture", {"id": "u", "image": image_file(1024, "PNG")}),
        ("screenshot", {"size": [2048, 2048]}),
    ]:
        with refused("limit_exceeded"):
            client.call(method, **args)
    assert client.call("stats")["memory"] < 65 * MIB  # Replies and refusals may overdraw.
    assert peak_memory(server) < 96 * MIB
    assert ids(client) == before

    newcomer = server.connect()
    newcomer.call("remove", id="a", indices=[0, 50_000])
    newcomer.call("remove", texture="t")
    newcomer.call("remove", id="a")
    fill(client)
    newcomer.call("remove", prefix="filler/0/")
    newcomer.call("clear")
    assert client.call("stats")["memory"] < 4 * MIB
    client.call("create", id="again", sprites=points(1_000_000))


def test_many_small_objects_count_against_the_budget(serve_capped):
    server = serve_capped("--max-memory", "32M")
    client = server.connect()
    for number in range(100_000):
        client.notify("create", id=number, sprites={"position": [[number, 0]]})
    assert {error["code"] for error in client.call("sync")["errors"]} == {"limit_exceeded"}
    assert peak_memory(server) < 64 * MIB
    client.call("clear")


def test_a_message_larger_than_the_budget_is_refused_and_the_next_one_read(serve_capped):
    server = serve_capped("--max-memory", "32M")
    client = server.connect()
    assert error_code(client, announce(100 * MIB), 100 * MIB) == "limit_exceeded"
    assert ids(client) == []
    assert peak_memory(server) < 64 * MIB


def test_a_budget_beyond_the_real_memory_fails_the_call(serve_capped):
    server = serve_capped("--max-memory", "64G")
    client = server.connect()
    client.call("create", id="a", sprites=points(1))
    pages = int(Path(f"/proc/{server.process.pid}/statm").read_text().split()[0])
    real = pages * resource.getpagesize() + 128 * MIB
    resource.prlimit(server.process.pid, resource.RLIMIT_AS, (real, real))
    with refused("limit_exceeded"):
        client.call("screenshot", size=[8192, 8192], depth=True, format="rgba")
    assert client.picture().any()


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_a_small_file_cannot_decode_past_the_budget(serve_capped, kind):
    server = serve_capped("--max-memory", "32M")
    with refused("limit_exceeded"):
        server.connect().call("texture", id="t", image=image_file(6000, kind))
    assert peak_memory(server) < 64 * MIB


def test_a_png_cannot_inflate_far_past_its_declared_size(serve_capped):
    body = b"IDAT" + zlib.compress(bytes(128 * MIB), 1)
    data = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    one_pixel = image_file(1, "PNG")
    server = serve_capped("--max-memory", "1G")
    with suppress(RpcError):  # A decoder may equally stop at the pixel that it was promised.
        server.connect().call("texture", id="t", image=one_pixel[:33] + data + one_pixel[-12:])
    assert peak_memory(server) < 48 * MIB


def test_results_stop_at_a_million_by_default(serve_capped):
    client = serve_capped().connect()
    client.call("create", id="many", sprites=points(1_000_001))
    client.call("create", id="pile", sprites=points(1500), style={"size": 1})
    for result in (
        client.call("query", id="many", sphere={"center": [0, 0, 0], "radius": 1}),
        client.call("collide", a="pile"),
    ):
        assert (result["count"], result["truncated"]) == (1_000_000, True)


def test_a_result_cannot_pass_the_budget(serve_capped):
    server = serve_capped("--max-memory", "64M")
    client = server.connect()
    client.call("create", id="pile", sprites=points(100_000), style={"size": 1})
    with refused("limit_exceeded"):
        client.call("collide", a="pile", limit=2**40)
    assert client.call("collide", a="pile", limit=10)["count"] == 10
    assert peak_memory(server) < 96 * MIB


def test_a_closed_connection_frees_its_place(serve_capped):
    server = serve_capped()
    client = server.connect()
    for _ in range(12):
        for visitor in [server.connect() for _ in range(100)]:
            with visitor:
                visitor.call("sync")
        wait_until_alone(client)


@pytest.mark.slow
def test_a_client_has_ten_seconds_to_say_hello(serve_capped):
    server = serve_capped(env={"SPRITECAST_TOKEN": "open sesame"})
    welcome, silent, slow = (server.connect() for _ in range(3))
    welcome.call("hello", token="open sesame")
    slow.send(pack([0, 1, "hello", [{"token": "open sesame"}]])[:-1])
    assert_turned_away(silent, "unauthorized")
    assert_turned_away(slow, "unauthorized")
    assert ids(welcome) == []


def test_a_trail_does_not_hold_the_other_columns_of_its_updates(start_server):
    wire, rows = start_server().connect(), 30_000
    position, ids = np.zeros((rows, 3), "f4"), np.arange(rows)
    wire.call("create", id="a", sprites={"position": position}, style={"trail": 40})
    before = wire.call("stats")["memory"]
    for _ in range(40):
        wire.call("update", id="a", sprites={"position": position}, data={"id": ids})
        wire.call("step")
    assert 1 <= (wire.call("stats")["memory"] - before) / (39 * position.nbytes) < 1.15
