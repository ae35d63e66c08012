"""Other people's MessagePack: a stock RPC client, msgpack-numpy, and a public set of encodings."""

import asyncio
import io
import json

import aio_msgpack_rpc
import msgpack
import msgpack_numpy
import numpy as np
import pytest
from aio_msgpack_rpc.error import RPCResponseError

from spritecast._conformance.codec import Raw, decode, encode


@pytest.fixture
def server(start_server):
    return start_server("--backend", "cpu")


@pytest.fixture(scope="module")
def encodings(shared_data):
    """Each encoding in the set, as (kind, value, bytes)."""
    readers = {"bignum": int, "binary": lambda text: bytes.fromhex(text.replace("-", ""))}
    groups = json.loads((shared_data / "msgpack" / "msgpack-test-suite.json").read_bytes())
    found = []
    for entry in (entry for group in groups.values() for entry in group):
        kind = next(key for key in entry if key != "msgpack")
        value = readers.get(kind, lambda value: value)(entry[kind])
        found += [(kind, value, readers["binary"](text)) for text in entry["msgpack"]]
    assert len(found) > 200
    return found


def test_a_stock_rpc_client(server):
    async def talk():
        client = aio_msgpack_rpc.Client(*await asyncio.open_connection("127.0.0.1", server.port))
        try:
            await client.notify("create", {"id": "a", "sprites": {"position": [[1, 2], [3, 4]]}})
            listed, hello = await asyncio.gather(client.call("list"), client.call("hello"))
            assert listed == {"objects": [{"id": "a", "count": 2}]}
            assert hello["protocol"] == 1
            with pytest.raises(RPCResponseError, match="not_found"):
                await client.call("get", {"id": "b"})
            shot = await client.call("screenshot", {"size": [32, 32]})
            assert shot["data"].startswith(b"\x89PNG")
        finally:
            client.close()

    asyncio.run(talk())


@pytest.mark.parametrize("dtype", ["<f4", ">f8", "i1", "<u8"])
@pytest.mark.parametrize("use_bin_type", [True, False])
def test_arrays_packed_by_msgpack_numpy(server, dtype, use_bin_type):
    client = server.connect()
    position = np.arange(12).reshape(3, 4).astype(dtype).T
    message = [2, "create", [{"id": "a", "sprites": {"position": position}}]]
    client.send(msgpack.packb(message, default=msgpack_numpy.encode, use_bin_type=use_bin_type))
    assert client.call("sync")["errors"] == []
    np.testing.assert_array_equal(client.call("get", id="a")["sprites"]["position"], position)


def test_scalars_and_rows_packed_by_msgpack_numpy_serve_inside_lists(server):
    client = server.connect()
    args = {
        "id": np.int64(7),
        "sprites": {
            "position": [[np.float32(1.5), np.int16(-2), 3], np.array([4, 5, 6], "f4")],
            "color": [np.array([255, 0, 51], "u1"), [np.float32(0), 1, 0]],
            "mirror_x": [np.bool_(True), False],
            "mirror_y": np.array([False, True]),
        },
        "data": {"n": [np.uint64(2**64 - 1), np.int8(1)]},
        "style": {"visible": np.bool_(False), "anchor": [np.float32(0.25), np.uint8(1)]},
    }
    client.send(msgpack.packb([2, "create", [args]], default=msgpack_numpy.encode))
    assert client.call("sync")["errors"] == []
    got = client.call("get", id="7")
    assert {name: column.tolist() for name, column in got["sprites"].items()} == {
        "position": [[1.5, -2, 3], [4, 5, 6]],
        "color": [[255, 0, 51, 255], [0, 255, 0, 255]],
        "mirror_x": [1, 0],
        "mirror_y": [0, 1],
    }
    assert got["data"]["n"].tolist() == [2**64 - 1, 1]
    assert (got["style"]["visible"], got["style"]["anchor"]) == (False, [0.25, 1])


def test_the_suites_codec_reads_and_writes_every_plain_value(encodings):
    for kind, value, data in encodings:
        if kind not in ("ext", "timestamp"):
            assert decode(io.BytesIO(data).read) == value, data.hex()
            assert msgpack.unpackb(encode(value)) == value


def attempt(client, method, **args):
    """A request's error code or None, and its result. The arguments may hold `Raw` bytes."""
    client.send(encode([0, 1, method, [args]]))
    _, _, error, result = client.receive()
    return error and error["code"], result


def test_every_encoding_as_a_number(server, encodings):
    client = server.connect()
    client.call("clock", rate=0)
    for kind, value, data in encodings:
        parts = {
            "sprites": {"position": [[Raw(data), 0]]},
            "transform": {"position": [Raw(data), 0, 0]},
        }
        code, _ = attempt(client, "create", id="a", **parts)
        assert code == (None if kind in ("number", "bignum") else "invalid_argument"), data.hex()
        if code is None:
            got = client.call("get", id="a")
            assert got["sprites"]["position"][0, 0] == float(value), data.hex()
            assert got["transform"]["position"][0] == float(value), data.hex()


def test_every_encoding_as_an_id(server, encodings):
    client = server.connect()
    for kind, value, data in encodings:
        wanted = None
        if kind == "string" or (kind == "binary" and value.isascii()):
            wanted = value if kind == "string" else value.decode()
        elif kind in ("number", "bignum") and value >= 0 and value == int(value):
            wanted = str(value)
        client.call("clear")
        code, _ = attempt(client, "create", id=Raw(data), sprites={"position": []})
        assert code == (None if wanted else "invalid_argument"), data.hex()
        ids = [entry["id"] for entry in client.call("list")["objects"]]
        assert ids == ([wanted] if wanted else []), data.hex()


def test_every_encoding_as_a_flag_a_list_and_a_map(server, encodings):
    client = server.connect()
    client.call("create", id="a", sprites={"position": []})
    for kind, value, data in encodings:
        outcomes = [
            attempt(client, "update", id="a", style={"visible": Raw(data)})[0],
            attempt(client, "batch", calls=Raw(data))[0],
            attempt(client, "update", id="a", transform=Raw(data))[0],
        ]
        refused = [code == "invalid_argument" for code in outcomes]
        assert refused[0] == (kind not in ("bool", "nil")), data.hex()
        assert refused[2] == (value not in ({}, None)), data.hex()
        if kind != "array" or value == []:
            assert refused[1] == (kind != "array"), data.hex()
