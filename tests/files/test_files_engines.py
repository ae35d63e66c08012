"""IMD, against a running LAMMPS. SPRITECAST_LAMMPS names one, if `lmp` is too old for version 3."""

import os
import shutil
import socket
import struct
import subprocess
import threading
from contextlib import ExitStack

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._files.table import FileError
from support.files import command
from support.scenes import eventually

LAMMPS = shutil.which(os.environ.get("SPRITECAST_LAMMPS", "lmp"))
# LAMMPS listens on every interface, and has no option against that.
LOOPBACK = """
#include <arpa/inet.h>
#include <sys/syscall.h>
#include <unistd.h>
int bind(int socket, const struct sockaddr *address, socklen_t size) {
    if (address->sa_family == AF_INET)
        ((struct sockaddr_in *)address)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    return syscall(SYS_bind, socket, address, size);
}
"""
SCRIPT = """
atom_modify map yes
lattice fcc 0.8
region box block 0 2 0 2 0 3
create_box 1 box
create_atoms 1 box
mass 1 1
velocity all create 1 7
pair_style lj/cut 2
pair_coeff 1 1 1 1
fix move all nve
fix watch all imd {port} trate 5 {options}
dump all all custom 5 a.dump id x y z vx
run 20
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture
def engine(tmp_path):
    if not LAMMPS:
        pytest.skip("LAMMPS' lmp program is not installed")
    shim = tmp_path / "loopback.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", shim], input=LOOPBACK, text=True, check=True)
    with ExitStack() as stack:

        def start(options):
            port = free_port()
            (tmp_path / "in").write_text(SCRIPT.format(port=port, options=options))
            alone = {"LD_PRELOAD": str(shim), "OMPI_MCA_ess_singleton_isolated": "1"}
            words = [LAMMPS, "-in", "in", "-screen", "none"]
            process = stack.enter_context(psutil.Popen(words, cwd=tmp_path, env=os.environ | alone))
            stack.callback(lambda: process.poll() is None and process.kill())
            eventually(
                lambda: (
                    process.poll() is not None
                    or ("127.0.0.1", port) in [c.laddr for c in process.net_connections()]
                )
            )
            if process.returncode is not None:
                pytest.skip((tmp_path / "log.lammps").read_text().splitlines()[-2])
            return f"imd://127.0.0.1:{port}", process

        yield start


def test_version_2(engine, tmp_path, shown):
    address, process = engine("")
    assert command("show", address, "--connect", shown.address) == 0
    assert process.wait(30) == 0
    (id,) = shown.list()
    assert_allclose(
        shown.get(id)["sprites"]["position"], sc.read(tmp_path / "a.dump")[-1].position, atol=1e-4
    )


def test_version_3(engine, tmp_path):
    address, process = engine("version 3 unwrap off")
    frames = list(sc.read(address))
    assert process.wait(30) == 0
    last = sc.read(tmp_path / "a.dump")[-1]
    assert [frame.step for frame in frames] == [5, 10, 15, 20]
    assert_allclose(frames[-1].time, 0.1)
    assert_allclose(frames[-1].position, last.position, atol=1e-4)
    assert_allclose(frames[-1].data["velocity[0]"], last.data["vx"], atol=1e-4)
    assert_allclose(frames[-1].cell["vectors"], last.cell["vectors"], atol=1e-4)


def served(data):
    """The address of a listener that sends these bytes to its one client."""
    listener = socket.create_server(("127.0.0.1", 0))

    def serve():
        with listener, listener.accept()[0] as link:
            link.sendall(data)
            link.shutdown(socket.SHUT_WR)
            while link.recv(64):
                pass

    threading.Thread(target=serve, daemon=True).start()
    return f"imd://127.0.0.1:{listener.getsockname()[1]}"


GREETING = struct.pack(">ii", 4, 2)
FRAME = struct.pack(">iii9f", 1, 1, 70, *[0] * 9) + struct.pack(">ii3f", 2, 1, 1.5, 2, 3)


def test_a_big_endian_engine_that_sends_energies():
    (frame,) = sc.read(served(GREETING + FRAME))
    assert frame.step == 70
    assert np.array_equal(frame.position, [[1.5, 2, 3]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"HTTP/1.1 400", "does not speak IMD"),
        (GREETING + FRAME[:-2], "stopped in the middle of a frame"),
        (GREETING + struct.pack(">ii", 2, -1), "unknown packet"),
    ],
    ids=range(3),
)
def test_a_faulty_engine(data, message):
    with pytest.raises(FileError, match=message):
        next(iter(sc.read(served(data))))


def test_no_engine(capsys):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert command("show", f"imd://127.0.0.1:{unused.getsockname()[1]}") == 1
    assert "no engine is listening there" in capsys.readouterr().err
