import resource
import subprocess

import pytest

from support.server import PATIENCE


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.scast"


@pytest.fixture
def record(start_server, path):
    """`record(*flags)` gives a server that records to `path`."""

    def start(*flags, backend="cpu", **options):
        flags = ("--record", path, "--size", "160x120", "--backend", backend, *flags)
        return start_server(*flags, **options)

    return start


@pytest.fixture
def play(start_server, path):
    """`play(*flags)` gives a server that plays `path`."""

    def start(*flags, backend="cpu", **options):
        return start_server("--play", path, "--backend", backend, *flags, **options)

    return start


@pytest.fixture
def refusal(server_path):
    """`refusal(*flags)` gives the log of a server that will not start."""

    def attempt(*flags):
        command = [server_path, "--headless", "--listen", "127.0.0.1:0", "--backend", "cpu", *flags]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        assert (done.returncode, done.stdout) == (1, "")
        return done.stderr

    return attempt


@pytest.fixture
def full_disk():
    """`full_disk(size)` gives a `preexec_fn` under which no file grows past that size."""
    return lambda size: lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
