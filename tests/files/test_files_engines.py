"""IMD, against running engines: Debian's LAMMPS, and newer ones from conda-forge."""

import os
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.readers import imd
from support.files import command
from support.scenes import eventually

ENGINES = Path(__file__).parents[2] / "build" / "engines"
# The engines listen on every interface, and have no option against that.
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


def from_conda(package, program):
    path = ENGINES / program / "bin" / program
    if not path.exists():
        if not shutil.which("micromamba"):
            pytest.skip(f"there is no micromamba to install {package} with")
        words = ["micromamba", "create", "-qy", "-p", ENGINES / program, "-c", "conda-forge"]
        subprocess.run([*words, package], check=True)
    return path


@pytest.fixture
def engine(tmp_path):
    """`engine(port, *words)` gives the address and the process, once it listens."""
    shim = tmp_path / "loopback.so"
    subprocess.run(["cc", "-shared", "-xc", "-", "-o", shim], input=LOOPBACK, text=True, check=True)
    alone = os.environ | {"LD_PRELOAD": str(shim), "OMPI_MCA_ess_singleton_isolated": "1"}
    with ExitStack() as stack:

        def start(port, *words):
            process = stack.enter_context(psutil.Popen(words, cwd=tmp_path, env=alone))
            stack.callback(lambda: process.poll() is None and process.kill())
            eventually(lambda: ("127.0.0.1", port) in [c.laddr for c in process.net_connections()])
            return f"imd://127.0.0.1:{port}", process

        yield start


def lammps(engine, folder, program, options=""):
    port = free_port()
    (folder / "in").write_text(SCRIPT.format(port=port, options=options))
    return engine(port, program, "-in", "in", "-screen", "none")


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS' lmp program is not installed")
def test_version_2(engine, tmp_path, shown):
    address, process = lammps(engine, tmp_path, "lmp")
    assert command("show", address, "--connect", shown.address) == 0
    assert process.wait(30) == 0
    (id,) = shown.list()
    assert_allclose(
        shown.get(id)["sprites"]["position"], sc.read(tmp_path / "a.dump")[-1].position, atol=1e-4
    )


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_version_3(engine, tmp_path):
    program = from_conda("lammps>=2025=cpu*", "lmp")
    address, process = lammps(engine, tmp_path, program, "version 3 unwrap off")
    frames = list(sc.read(address))
    assert process.wait(30) == 0
    last = sc.read(tmp_path / "a.dump")[-1]
    assert [frame.step for frame in frames] == [5, 10, 15, 20]
    assert_allclose(frames[-1].time, 0.1)
    assert_allclose(frames[-1].position, last.position, atol=1e-4)
    assert_allclose(frames[-1].data["velocity[0]"], last.data["vx"], atol=1e-4)
    assert_allclose(frames[-1].cell["vectors"], last.cell["vectors"], atol=1e-4)


# It runs until a file named `stop` appears, and counts its steps in `steps`.
ENDLESS = """
atom_modify map yes
lattice fcc 0.8
region box block 0 {cells} 0 {cells} 0 {cells}
create_box 1 box
create_atoms 1 box
mass 1 1
fix move all nve
{fix}
fix count all print 1 "$(step)" file steps screen no
variable stop equal is_file(stop)
fix end all halt 1 v_stop > 0 error continue
shell cat gate
run 2000000000
"""
VIEWER = """
import signal, sys, spritecast as sc
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
for k, frame in enumerate(sc.read(sys.argv[1])):
    if not k:
        print("watching", flush=True)
"""


class Job:
    """A LAMMPS that has opened its port, and begins its run at `begin`."""

    def __init__(self, engine, folder, program, fix, cells=12):
        port, self._folder = free_port(), folder
        self.waits = "nowait on" not in fix
        os.mkfifo(folder / "gate")
        (folder / "in").write_text(ENDLESS.format(fix=fix.replace("8888", str(port)), cells=cells))
        self.address, self.process = engine(port, program, "-in", "in", "-screen", "none")

    def begin(self):
        (self._folder / "gate").write_text("")
        return self

    def steps(self):
        assert self.process.poll() is None, "LAMMPS has aborted"
        return (self._folder / "steps").read_bytes().count(b"\n")

    def runs_on(self, steps=100):
        before = self.steps()
        return eventually(lambda: self.steps() > before + steps)

    def relays(self):
        port = self.address.rpartition(":")[2]
        found = psutil.process_iter(["cmdline"])
        return [p for p in found if (p.info["cmdline"] or [])[-3:-1] == ["127.0.0.1", port]]

    def survives(self):
        """It serves the next viewer, and ends well, and no process of ours is left."""
        if not self.waits:
            self.runs_on()
        frames = iter(sc.read(self.address))
        next(frames)
        self.runs_on()
        (self._folder / "stop").touch()
        assert self.process.wait(30) == 0
        frames.close()
        del frames
        return eventually(lambda: not self.relays())


def lammps_program(version):
    if version == "new":
        return from_conda("lammps>=2025=cpu*", "lmp")
    return shutil.which("lmp") or pytest.skip("LAMMPS' lmp program is not installed")


SLOW = [pytest.mark.slow, pytest.mark.timeout(900)]


@pytest.fixture(
    params=[
        pytest.param(("old", "nowait on"), id="2"),
        pytest.param(("new", "nowait on"), id="2-new", marks=SLOW),
        pytest.param(("new", "version 3"), id="3", marks=SLOW),
    ]
)
def job(request, engine, tmp_path):
    version, options = request.param
    fix = f"fix watch all imd 8888 trate 1 {options}"
    return Job(engine, tmp_path, lammps_program(version), fix)


@pytest.fixture
def viewer():
    """`viewer(address)` gives a process that has had a frame, and leads a process group."""
    with ExitStack() as stack:

        def start(address):
            words = [sys.executable, "-c", VIEWER, address]
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            process = stack.enter_context(psutil.Popen(words, start_new_session=True, **pipes))
            stack.callback(lambda: process.poll() is None and process.kill())
            assert process.stdout.readline() == b"watching\n"
            return process

        yield start


def test_viewers_that_are_stopped_and_die(job, viewer):
    job.begin()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        process = viewer(job.address)
        os.killpg(process.pid, signal.SIGSTOP)
        job.runs_on(300)  # far more than the sockets hold
        os.killpg(process.pid, ending)
        process.resume()
        eventually(lambda: not job.relays())
    assert job.survives()


def test_a_loop_that_is_slow_and_then_breaks(job, caplog):
    for k, _ in enumerate(sc.read(job.begin().address)):
        if not k:
            job.runs_on(1000)  # more than is kept for it
        if "some are skipped" in caplog.text:
            break
    eventually(lambda: not job.relays())
    assert job.survives()


def gives_up(address, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(FileError, match="does not answer"):
        patch.setattr(imd, "_HANDSHAKE_SECONDS", 0.2)
        next(iter(sc.read(address)))


def test_a_second_viewer_gives_up_and_the_first_leaves(job, monkeypatch):
    for _ in sc.read(job.begin().address):
        gives_up(job.address, monkeypatch)
        break
    eventually(lambda: not job.relays())
    assert job.survives()


def test_a_viewer_gives_up_before_the_run(job, monkeypatch):
    gives_up(job.address, monkeypatch)
    assert job.begin().survives()


def test_the_command_is_killed_before_the_run(job):
    with psutil.Popen([sys.executable, "-m", "spritecast", "show", job.address]) as show:
        eventually(lambda: any(relay.net_connections() for relay in job.relays()))
        show.kill()
    assert job.begin().survives()


def test_ending_the_relay_itself(job, viewer):
    process = viewer(job.begin().address)
    (relay,) = job.relays()
    relay.terminate()
    assert process.wait(30) == 0
    assert job.survives()


@pytest.mark.parametrize("version", ["old", pytest.param("new", marks=SLOW)])
def test_the_manuals_line_runs_with_no_viewer(engine, tmp_path, version):
    manual = (Path(__file__).parents[2] / "docs" / "files.md").read_text()
    (fix,) = re.findall(r"^\| LAMMPS \| `(fix [^`]*)` \|$", manual, re.MULTILINE)
    job = Job(engine, tmp_path, lammps_program(version), fix, cells=3).begin()
    assert job.runs_on(300) and job.survives()


WATER = """
#include "oplsaa.ff/forcefield.itp"
#include "oplsaa.ff/spce.itp"
[ system ]
water
[ molecules ]
SOL 216
"""


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_gromacs(engine, tmp_path):
    program, port = from_conda("gromacs>=2026=nompi_h*", "gmx"), free_port()
    (tmp_path / "topol.top").write_text(WATER)
    settings = "nsteps=10 nstxout=10 rcoulomb=0.7 rvdw=0.7 IMD-group=System"
    (tmp_path / "grompp.mdp").write_text("\n".join(settings.split()))
    start = program.parents[1] / "share" / "gromacs" / "top" / "spc216.gro"
    subprocess.run([program, "grompp", "-c", start, "-maxwarn", "3"], cwd=tmp_path, check=True)
    words = f"mdrun -nt 1 -imdwait -imdport {port}".split()
    address, process = engine(port, program, *words)
    *_, frame = sc.read(address, topology=tmp_path / "topol.tpr")
    assert process.wait(30) == 0
    written = sc.read(tmp_path / "traj.trr")[-1]
    cells = (frame.position - written.position) / np.diag(written.cell["vectors"])
    assert_allclose(cells, cells.round(), atol=1e-5)  # It sends each molecule whole.
    assert frame.data["species"][:3].tolist() == ["O", "H", "H"]
    assert len(frame.bonds) == 2 * 216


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


def test_every_energy_is_charted_though_frames_are_skipped(shown):
    energies = (struct.pack(">iii9f", 1, 1, k, 300 + k, -k, *[0] * 7) for k in range(300))
    address = served(GREETING + b"".join(one + FRAME[48:] for one in energies))
    assert command("show", address, "--connect", shown.address, "--fps", 20) == 0
    assert shown.series("temperature")["values"].tolist() == [*range(300, 600)]
    assert shown.series("total_energy")["values"][-1] == -299


def test_a_frame_of_version_3_ends_with_the_last_vector_that_is_promised():
    session = struct.pack(">iiii7B", 4, 3, 10, 7, 1, 0, 1, 1, 0, 1, 0)
    packets = struct.pack(">iiddqii9f", 12, 1, 0.5, 3.5, 7, 13, 1, *np.diag([4, 5, 6]).flat)
    packets += struct.pack(">ii3fii3f", 2, 1, 1.5, 2, 3, 14, 1, 7, 8, 9)
    _, frame = sc.read(served(session + 2 * packets))
    assert (frame.step, frame.time, frame.data["velocity[2]"][0]) == (7, 3.5, 9)
    assert np.array_equal(frame.position, [[1.5, 2, 3]])
    assert np.array_equal(frame.cell["vectors"], np.diag([4, 5, 6]))


def test_a_box_that_does_not_start_at_0_holds_its_atoms():
    session = struct.pack(">iiii7B", 4, 3, 10, 7, 0, 0, 1, 1, 0, 0, 0)
    box = struct.pack(">ii9f", 13, 1, *np.diag([4, 4, 4]).flat)
    (frame,) = sc.read(served(session + box + struct.pack(">ii6f", 2, 2, 1, -1, 10, 3, 1, 13)))
    assert np.allclose(frame.cell["origin"], [0, -2, 9.5])


def test_an_engine_of_version_3_can_write_until_it_reads_the_goodbye():
    """As LAMMPS does: it blocks on each frame, and aborts if one cannot be written."""
    frame = struct.pack(">ii", 2, 100_000) + bytes(1_200_000)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"imd://127.0.0.1:{listener.getsockname()[1]}"
        watcher = threading.Thread(target=lambda: next(iter(sc.read(address))))
        watcher.start()
        link = listener.accept()[0]
    with link, link.makefile("rb") as stream:
        link.settimeout(30)
        assert stream.read(8) == struct.pack(">ii", 3, 0)
        link.sendall(struct.pack(">iiii7B", 4, 3, 10, 7, 0, 0, 0, 1, 0, 0, 0) + frame)
        watcher.join()
        for _ in range(50):
            link.sendall(frame)
        assert stream.read() == struct.pack(">ii", 0, 0)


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
