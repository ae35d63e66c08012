"""With no token, the server lets in its own user and nobody else."""

import ctypes
import errno
import os
import platform
import re
import socket
import struct
import subprocess
import sys
import time
from contextlib import ExitStack, suppress

import msgpack
import psutil
import pytest

import spritecast as sc
from reliability.helpers import assert_turned_away, ids, points, wait_until
from support.long_jobs import frozen
from support.server import PATIENCE
from support.users import NOBODY, needs_root, run_as_nobody, socket_of_nobody
from support.wire import Wire, pack

LIBC = ctypes.CDLL(None, use_errno=True)
KERNEL = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
ROUTES = {
    "IPv4": ("127.0.0.1", "127.0.0.1"),
    "another IPv4 address": ("127.1.2.3", "127.1.2.3"),
    "IPv6": ("[::1]", "::1"),
    "a mapped client": ("127.0.0.1", "::ffff:127.0.0.1"),
    "a mapped server": ("[::ffff:127.0.0.1]", "127.0.0.1"),
}
PEEK = """
try:
    with sc.connect(sys.argv[1], token=sys.argv[2] or None) as scene:
        print(len(scene.list()))
except sc.Error as error:
    print(error.code, error)
"""


def create(id, rows=1):
    return pack([2, "create", [{"id": id, "sprites": points(rows)}]])


def last_word(sock):
    with sock.makefile("rb", buffering=0) as stream:
        (message,) = msgpack.Unpacker(stream)
    _, name, (error,) = message
    assert (name, error["code"]) == ("error", "unauthorized")
    return error["message"]


def run_short_script(port, data):
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as sock:
        sock.sendall(data)


def wait_for_delayed_acks():
    time.sleep(0.3)


def without_net_admin():
    LIBC.prctl(24, 12, 0, 0, 0)  # PR_CAPBSET_DROP. A user who may not drop it does not have it.


def as_an_old_kernel():
    LIBC.personality(0x20000)  # UNAME26


def without_netlink():
    number = {"x86_64": 41, "aarch64": 198}[platform.machine()]  # Of socket(2).
    load, jump_if_equal, give = 0x20, 0x15, 0x06
    steps = [
        (load, 0, 0, 0),
        (jump_if_equal, 0, 3, number),
        (load, 0, 0, 16),
        (jump_if_equal, 0, 1, socket.AF_NETLINK),
        (give, 0, 0, 0x50000 | errno.EPROTONOSUPPORT),
        (give, 0, 0, 0x7FFF0000),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    LIBC.prctl(38, 1, 0, 0, 0)  # PR_SET_NO_NEW_PRIVS
    assert LIBC.prctl(22, 2, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0) == 0


@needs_root
@pytest.mark.parametrize(("listen", "host"), ROUTES.values(), ids=ROUTES)
def test_only_the_owner_gets_in(serve, listen, host):
    if ":" in listen + host and all(a.address != "::1" for a in psutil.net_if_addrs()["lo"]):
        pytest.skip("this machine has no IPv6")
    server = serve("--listen", f"{listen}:0")
    with socket_of_nobody(socket.AF_INET6 if ":" in host else socket.AF_INET) as stranger:
        stranger.connect((host, server.port))
        stranger.sendall(create("theirs") + pack([0, 1, "list", []]))
        assert "another user" in last_word(stranger)
    with Wire(f"{host}:{server.port}") as owner:
        owner.send(create("mine"))
        assert ids(owner) == ["mine"]
    wait_until(lambda: re.search("another user.*SPRITECAST_TOKEN", server.log()), "it is logged")


@needs_root
def test_a_second_user_is_kept_out_of_a_spawned_scene():
    with sc.spawn(headless=True, backend="cpu") as scene:
        scene.create("mine", [[0, 0]])
        assert re.match("unauthorized .*another user's", run_as_nobody(PEEK, scene.address, ""))
        with sc.connect(scene.address) as owner:
            assert len(owner.list()) == 1


@needs_root
def test_a_second_user_cannot_open_the_unix_socket(serve, tmp_path):
    tmp_path.chmod(0o755)
    serve("--listen", "127.0.0.1:0", "--listen", f"unix:{tmp_path}/socket", umask=0)
    script = f"import os, socket; os.setuid({NOBODY}); print(socket.socket(1).connect_ex('socket'))"
    told = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert int(told) == errno.EACCES


@needs_root
def test_a_token_replaces_the_check(serve):
    server = serve(env={"SPRITECAST_TOKEN": "shared"})
    assert run_as_nobody(PEEK, server.address, "shared") == "0\n"
    assert run_as_nobody(PEEK, server.address, "wrong").startswith("unauthorized")


@needs_root
def test_root_is_another_user(serve, server_path):
    with open(server_path, "rb") as program:  # That user may be unable to reach its folder.
        number = program.fileno()
        server = serve(executable=f"/proc/self/fd/{number}", pass_fds=[number], user=NOBODY)
    assert_turned_away(server.connect(), "unauthorized")
    assert run_as_nobody(PEEK, server.address, "") == "0\n"


@needs_root
def test_another_user_holds_no_place(serve):
    server = serve()
    owner = server.connect()
    assert ids(owner) == []
    process = psutil.Process(server.process.pid)
    before = process.num_fds()
    with ExitStack() as stack:
        for _ in range(100):
            stranger = stack.enter_context(socket_of_nobody())
            stranger.connect(("127.0.0.1", server.port))
            last_word(stranger)
        assert process.num_fds() <= before + 9
        assert owner.call("stats")["clients"] == 1
        wait_until(lambda: process.num_fds() == before, "every socket is closed")


@needs_root
@pytest.mark.parametrize("prepare", [None, without_net_admin, as_an_old_kernel])
def test_a_closed_socket_does_not_pass_for_roots(serve, prepare):
    server = serve(preexec_fn=prepare)
    with frozen(server):
        for rows in (1, 1000):
            with socket_of_nobody() as stranger:
                stranger.connect(("127.0.0.1", server.port))
                stranger.sendall(create("theirs", rows))
        wait_for_delayed_acks()
    wait_until(lambda: "not accepted" in server.log(), "it is logged")
    assert ids(server.connect()) == []


@needs_root
def test_what_was_sent_before_a_reset_is_not_the_next_sockets(serve):
    server = serve()
    with frozen(server):
        with socket_of_nobody() as stranger:
            stranger.bind(("127.0.0.1", 0))  # A port that no other socket shares.
            stranger.connect(("127.0.0.1", server.port))
            stranger.sendall(create("theirs"))
            stranger.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            source = stranger.getsockname()
        owner = socket.create_connection(("127.0.0.1", server.port), PATIENCE, source)
    with owner:
        owner.sendall(create("mine"))
        witness = server.connect()
        wait_until(lambda: "mine" in ids(witness), "the owner's call is applied")
        assert ids(witness) == ["mine"]


def test_a_peer_that_closed_unidentified_is_refused_and_logged(serve):
    server = serve(preexec_fn=as_an_old_kernel)
    with frozen(server):
        run_short_script(server.port, create("late"))
    wait_until(lambda: re.search("closed before.*sync", server.log()), "it is logged")
    assert ids(server.connect()) == []


def test_a_half_closed_peer_is_identified_however_late(serve):
    server = serve(preexec_fn=as_an_old_kernel)
    with frozen(server):
        client = server.connect()
        client.send(create("mine"))
        client.socket.shutdown(socket.SHUT_WR)
        wait_for_delayed_acks()
    with pytest.raises(EOFError):
        client.receive()
    assert ids(server.connect()) == ["mine"]


def test_with_no_sock_diag_tcp_needs_a_token(serve, tmp_path):
    local = f"unix:{tmp_path}/socket"
    server = serve("--listen", "127.0.0.1:0", "--listen", local, preexec_fn=without_netlink)
    assert "does not tell whose" in last_word(server.connect().socket)
    wait_until(lambda: re.search("unix:PATH.*SPRITECAST_TOKEN", server.log()), "it is logged")
    with sc.connect(local) as scene:
        assert not scene.list()
    server = serve(env={"SPRITECAST_TOKEN": "mine"}, preexec_fn=without_netlink)
    assert server.connect().call("hello", token="mine")["server"] == "spritecast"


def test_users_with_no_id_in_the_namespace_are_not_one_user(serve):
    if subprocess.run(["unshare", "--user", "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a user namespace")
    server = serve(preexec_fn=lambda: LIBC.unshare(0x10000000))  # CLONE_NEWUSER
    assert "user namespace" in last_word(server.connect().socket)


def test_short_scripts_lose_nothing_while_the_event_loop_is_stuck(server_path):
    """The server's first line does not fit its pipe, so the loop cannot even start."""
    out, into = os.pipe()
    os.set_blocking(into, False)
    with suppress(BlockingIOError):
        while os.write(into, b"\n" * 4096):
            pass
    os.set_blocking(into, True)
    command = [server_path, "--headless", "--backend", "cpu", "--listen", "127.0.0.1:0"]
    with ExitStack() as stack:
        output = stack.enter_context(open(out))
        child = stack.enter_context(psutil.Popen(command, stdout=into, preexec_fn=as_an_old_kernel))
        stack.callback(child.kill)
        os.close(into)
        wait_until(lambda: any(c.status == "LISTEN" for c in child.net_connections()), "it listens")
        address = "{}:{}".format(*child.net_connections()[0].laddr)
        scripts = [Wire(address) for _ in range(50)]
        witness = stack.enter_context(Wire(address))
        wait_until(lambda: len(child.net_connections()) == 52, "all are accepted")
        for number, script in enumerate(scripts):
            script.send(create(number))
            script.close()
        wait_for_delayed_acks()
        assert next(filter(str.strip, output)).startswith("listening")
        wait_until(lambda: len(ids(witness)) == len(scripts), "every call is applied")


@pytest.mark.skipif(KERNEL < (6, 17), reason="this kernel forgets a socket's user as it closes")
@pytest.mark.parametrize(("calls", "rows"), [(1, 200), (100, 1), (3, 3000)])
def test_a_short_script_loses_nothing_on_a_stopped_server(serve, calls, rows):
    server = serve(preexec_fn=without_net_admin)
    with frozen(server):
        with socket.create_connection(("127.0.0.1", server.port), PATIENCE) as script:
            for number in range(calls):
                script.sendall(create(number, rows))
        wait_for_delayed_acks()
    witness = server.connect()
    wait_until(lambda: len(ids(witness)) == calls, "every call is applied")


@pytest.mark.skipif(KERNEL < (6, 17), reason="this kernel forgets a socket's user as it closes")
def test_with_a_socket_filter_the_least_script_loses_nothing(serve):
    keep_all = ctypes.create_string_buffer(struct.pack("HBBI", 0x06, 0, 0, 0xFFFF))
    with socket.socket() as probe:
        try:
            probe.setsockopt(
                socket.SOL_SOCKET, 26, struct.pack("HP", 1, ctypes.addressof(keep_all))
            )
        except PermissionError:
            pytest.skip("this kernel lets only CAP_NET_ADMIN attach a filter")
    server = serve()
    with frozen(server):
        run_short_script(server.port, create("mine"))
        wait_for_delayed_acks()
    witness = server.connect()
    wait_until(lambda: ids(witness) == ["mine"], "the call is applied")
