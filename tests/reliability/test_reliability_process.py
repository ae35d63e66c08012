"""The server as a process: how it starts, what it logs and how it ends."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from reliability.helpers import (
    announce,
    assert_turned_away,
    ids,
    points,
    refused,
    reset,
    wait_until,
    wait_until_alone,
)
from support.server import PATIENCE
from support.wire import Wire, pack

TOKEN = "a-token-that-is-easy-to-spot"
BROKEN_GL = {
    "no driver": {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull},
    "an old driver": {"MESA_GL_VERSION_OVERRIDE": "2.1", "LIBGL_ALWAYS_SOFTWARE": "1"},
}


@pytest.fixture
def fail_to_start(server_path):
    """Gives the last line of a server that must exit by itself, without listening."""

    def start(*flags, env=None):
        listen = [] if "--listen" in flags else ["--listen", "127.0.0.1:0"]
        done = subprocess.run(
            [server_path, "--headless", *listen, *flags],
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        assert done.returncode > 0, done.stderr
        assert done.stdout == ""
        last = done.stderr.splitlines()[-1]
        assert last.startswith("spritecast: ")
        return last

    return start


def test_a_busy_port(serve, fail_to_start):
    server = serve()
    line = fail_to_start("--listen", server.address, "--backend", "cpu")
    assert server.address in line
    assert "in use" in line
    assert ids(server.connect()) == []


def test_a_port_can_be_used_again_at_once(serve):
    first = serve()
    first.connect().call("sync")
    first.process.terminate()
    first.process.wait()
    assert ids(serve("--listen", first.address).connect()) == []


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--listen", "127.0.0.1:65536"),
        ("--size", "0x5"),
        ("--size", "20000x1"),
        ("--backend", "vulkan"),
        ("--threads", "-1"),
        ("--max-memory", "lots"),
        ("--max-memory", "99999999999999G"),
        ("--max-message", "-1M"),
    ],
)
def test_a_bad_flag_is_named(fail_to_start, flag, value):
    assert flag in fail_to_start(flag, value)


@pytest.mark.parametrize("env", BROKEN_GL.values(), ids=BROKEN_GL)
def test_without_gl_only_auto_goes_on(start_server, fail_to_start, env):
    assert "GL" in fail_to_start("--backend", "gl", env=env)
    client = start_server("--backend", "auto", env=env).connect()
    assert client.call("hello")["backend"] == "cpu"
    assert client.picture(size=[8, 8]).shape == (8, 8, 4)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_signal_ends_a_busy_server_in_order(start_server, backend, number):
    server = start_server("--backend", backend, "--size", "512x512")
    idle, stalled, deaf, busy = (server.connect() for _ in range(4))
    idle.call("create", id="a", sprites=points(1000))
    stalled.send(announce(1000))
    deaf.send(pack([0, 1, "screenshot", [{"format": "rgba"}]]) * 1000)
    busy.send(pack([0, 1, "collide", [{"a": "a"}]]) * 1000)
    busy.receive()
    server.process.send_signal(number)
    assert server.process.wait(PATIENCE) == 0
    assert number.name in server.log()
    with pytest.raises(EOFError):
        idle.receive()


def test_running_out_of_descriptors(serve):
    server = serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 48)))
    client = server.connect()
    crowd = [server.connect() for _ in range(48)]
    assert_turned_away(crowd[-1], "limit_exceeded")
    assert "descriptors" in server.log()
    assert client.picture().shape == (256, 256, 4)
    for visitor in crowd:
        visitor.close()
    wait_until_alone(client)
    assert ids(server.connect()) == []


def test_a_low_soft_limit_on_descriptors_is_raised(serve):
    def lower():
        _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, hard))

    server = serve(preexec_fn=lower)
    for _ in range(100):
        assert ids(server.connect()) == []


def test_no_descriptor_is_left_behind(serve):
    server = serve()
    client = server.connect()
    client.picture()
    process = psutil.Process(server.process.pid)
    before = process.num_fds()
    for data in (b"", b"GET /", announce(1000), pack([0, 1, "screenshot", []])):
        for leave in (Wire.close, reset):
            visitor = server.connect()
            visitor.send(data)
            leave(visitor)
    lingering = server.connect()  # It is turned away, but never closes its own end.
    lingering.send(b"GET /")
    assert_turned_away(lingering, "bad_message")
    wait_until(lambda: process.num_fds() == before, "every socket is closed")


def test_a_log_that_nobody_reads_does_not_end_the_server(server_path):
    command = [server_path, "--headless", "--backend", "cpu", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            address = process.stdout.readline().split()[-1].decode()
            process.stdout.close()
            process.stderr.close()
            with Wire(address) as client:
                client.notify("nothing")
                assert len(client.call("sync")["errors"]) == 1
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    "text",
    [
        "\nforged line",
        "\r\x1b[2J\x07",
        "\x9b2J\u202e\u2028",
        b"\xff\x9b",
        "%s%n%s%n",
        "x" * 100_000,
    ],
    ids=["newline", "terminal codes", "Unicode controls", "bad UTF-8", "format", "long"],
)
def test_clients_text_in_the_log_is_escaped(serve, text):
    server = serve()
    client = server.connect()
    client.notify("hello", name=text)
    client.notify(text)
    client.notify("remove", id=text)
    client.notify("view", background=text)
    client.send(pack([2, "view", [{text: 1}]]))
    assert len(client.call("sync")["errors"]) >= 4  # Replies decode, so they are valid UTF-8.
    server.stop()
    lines = server.log().removesuffix("\n").split("\n")
    assert sum("not_found" in line or "remove" in line for line in lines) >= 1
    for line in lines:
        assert line.startswith("spritecast: ")
        assert line.isprintable()
        assert "\N{REPLACEMENT CHARACTER}" not in line
        assert len(line) < 2000


def test_the_log_is_rate_limited_across_clients(serve):
    server = serve()
    start = time.monotonic()
    for _ in range(300):
        with server.connect() as client:
            client.send(pack([2, "nothing", []]) * 100 + b"GET /")
            assert_turned_away(client, "bad_message")
    server.stop()
    assert "nothing" in server.log()
    assert server.log().count("\n") < 100 + 20 * (time.monotonic() - start)


def test_listening_beyond_loopback_needs_a_token(fail_to_start):
    for env in ({}, {"SPRITECAST_TOKEN": ""}):
        assert "token" in fail_to_start("--listen", "0.0.0.0:0", "--backend", "cpu", env=env)


@pytest.mark.parametrize("content", [None, "", "\n"], ids=["missing", "empty", "blank"])
def test_a_token_file_with_no_token(fail_to_start, tmp_path, content):
    path = tmp_path / "secret"
    if content is not None:
        path.write_text(content)
    assert "--token-file" in fail_to_start("--token-file", path, "--backend", "cpu")


@pytest.mark.parametrize("source", ["file", "environment"])
def test_a_token_is_never_shown(serve, tmp_path, source):
    path = tmp_path / "secret"
    path.write_text(f"{TOKEN}\n")
    server = (
        serve("--token-file", path) if source == "file" else serve(env={"SPRITECAST_TOKEN": TOKEN})
    )
    said = []
    for args in ({"token": f"{TOKEN}?"}, {"token": [TOKEN]}, {"tokn": TOKEN}):
        for head in ([0, 1], [2]):
            stranger = server.connect()
            stranger.send(pack([*head, "hello", [args]]))
            said.append(stranger.receive())
            with pytest.raises(EOFError):
                stranger.receive()
    client = server.connect()
    said.append(client.call("hello", token=TOKEN))
    client.notify("hello", token=TOKEN, name=[])
    said.append(client.call("sync"))
    arguments = Path(f"/proc/{server.process.pid}/cmdline").read_text()
    server.stop()
    assert TOKEN not in f"{said} {arguments} {server.log()}"


def test_nothing_is_applied_before_the_token(serve):
    server = serve(env={"SPRITECAST_TOKEN": TOKEN})
    create = [2, "create", [{"id": "a", "sprites": points(1)}]]
    hello = [2, "hello", [{"token": TOKEN}]]
    guess = [2, "hello", [{"token": "guess"}]]
    for messages in ([create, hello], [guess, hello, create], [[2, "batch", [{"calls": []}]]]):
        stranger = server.connect()
        stranger.send(b"".join(map(pack, messages)))
        assert_turned_away(stranger, "unauthorized")
    with refused("unauthorized"):
        server.connect().call("no such method")
    client = server.connect()
    client.send(pack(hello) + pack([2, "create", [{"id": "b", "sprites": points(100_000)}]]))
    assert ids(client) == ["b"]
