"""A client with no token sends nothing to another user's server."""

import os
import socket
import subprocess

import pytest

import spritecast as sc
from support.server import PATIENCE
from support.users import NOBODY, needs_root, socket_of_nobody

pytestmark = needs_root


@pytest.fixture(params=["127.0.0.1", "unix"])
def squatter(request, tmp_path):
    """Its address, and a way to learn what the next client has sent it."""
    local = request.param == "unix"
    with socket_of_nobody(socket.AF_UNIX if local else socket.AF_INET) as sock:
        sock.bind(f"{tmp_path}/socket" if local else (request.param, 0))
        os.seteuid(NOBODY)  # A Unix socket is of the user who listens.
        try:
            sock.listen()
        finally:
            os.seteuid(0)

        def received():
            with sock.accept()[0] as client:
                return client.recv(100)

        name = sock.getsockname()
        yield f"unix:{name}" if local else f"127.0.0.1:{name[1]}", received


def test_python_sends_nothing(squatter):
    address, received = squatter
    with pytest.raises(sc.Disconnected, match=f"another user's .uid {NOBODY}") as caught:
        sc.connect(address)
    assert caught.value.code == "unauthorized"
    assert received() == b""


def test_c_sends_nothing(squatter, driver):
    address, received = squatter
    done = subprocess.run(
        [driver, "layouts", address], capture_output=True, text=True, timeout=PATIENCE
    )
    assert f"another user's (uid {NOBODY})" in done.stdout
    assert received() == b""
