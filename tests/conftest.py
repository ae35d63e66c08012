"""Fixtures for every test: real servers, a virtual display and the sample data."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.server import Server
from support.xvfb import virtual_display

ROOT = Path(__file__).resolve().parents[1]


def pytest_configure():
    # No test may open a window on the developer's desktop or pick up their settings.
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SPRITECAST_TOKEN"):
        os.environ.pop(name, None)
    server = os.environ.get("SPRITECAST_SERVER", ROOT / "build" / "spritecast-server")
    os.environ["SPRITECAST_SERVER"] = os.path.abspath(server)
    # Tests start hundreds of Pythons, which should not each compile NumPy or start its threads.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # A GL error then aborts the server, which fails the test.
    os.environ["SPRITECAST_GL_DEBUG"] = "1"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "gl" in item.fixturenames:
            item.add_marker("gl")


@pytest.fixture(scope="session")
def server_path():
    """The server under test: SPRITECAST_SERVER, or else the one in build/."""
    path = Path(os.environ["SPRITECAST_SERVER"])
    if not path.is_file():
        pytest.fail(f"no server at {path}: run scripts/build, or set SPRITECAST_SERVER")
    return path


@pytest.fixture(params=["cpu", pytest.param("gl", marks=pytest.mark.gl)])
def backend(request):
    return request.param


def _server_factory(server_path, tmp_path_factory):
    with ExitStack() as running:

        def start(*flags, **options):
            log_path = tmp_path_factory.mktemp("server") / "server.log"
            server = Server(server_path, log_path, *flags, **options)
            running.callback(server.stop)
            return server

        yield start


@pytest.fixture
def start_server(server_path, tmp_path_factory):
    """`start_server(*flags, env=None, headless=True)` gives a `Server` that ends with the test."""
    yield from _server_factory(server_path, tmp_path_factory)


@pytest.fixture(scope="session")
def start_lasting_server(server_path, tmp_path_factory):
    """As `start_server`, for fixtures that share one server among many tests."""
    yield from _server_factory(server_path, tmp_path_factory)


@pytest.fixture(scope="session")
def xvfb():
    """The name of this worker's virtual display."""
    with virtual_display() as name:
        yield name


@pytest.fixture
def display(xvfb, monkeypatch):
    """Sets DISPLAY to a virtual display for this test, and gives its value."""
    monkeypatch.setenv("DISPLAY", xvfb)
    return xvfb


@pytest.fixture(scope="session")
def shared_data():
    """Third-party sample files, which are kept outside the repository."""
    path = ROOT.parent / "shared" / "data"
    if not path.is_dir():
        pytest.skip(f"no third-party sample files at {path}")
    return path
