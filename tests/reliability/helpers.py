"""Shared by the reliability tests."""

import socket
import struct
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from support.server import PATIENCE
from support.wire import RpcError, pack

MIB = 1 << 20
ADDRESS_SPACE = 2048 * MIB


def points(count, dtype="f4"):
    return {"position": np.zeros((count, 3), dtype)}


def ids(client):
    return [entry["id"] for entry in client.call("list")["objects"]]


def announce(length):
    """The start of a `create` of `u1` positions, up to a header that promises `length` bytes."""
    column = {"dtype": "u1", "shape": [length // 2, 2], "data": None}
    start = pack([0, 1, "create", [{"id": "announced", "sprites": {"position": column}}]])
    return start[:-1] + struct.pack(">BI", 0xC6, length)


def wait_until(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.005)


def wait_until_alone(client):
    wait_until(lambda: client.call("stats")["clients"] == 1, "the other clients are gone")


def reset(client):
    """Closes with a TCP reset, as the kernel does for a killed process with unread bytes."""
    client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    client.close()


def peak_memory(server):
    """The most that the server has had resident, in bytes."""
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


@contextmanager
def refused(code):
    with pytest.raises(RpcError) as caught:
        yield
    assert caught.value.code == code, caught.value.message


def assert_turned_away(client, code):
    name, payload = client.event()
    assert (name, payload["code"]) == ("error", code), payload
    with pytest.raises(EOFError):
        client.receive()
