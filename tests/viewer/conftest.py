import os

import pytest

from support.native import STRICT, run
from viewer.desktop import HEIGHT, WIDTH, Desktop, Window


@pytest.fixture
def open_window(start_server, display):
    """`open_window(*flags, env=None)` gives a `Window` with the pointer outside it."""

    def start(*flags, backend="cpu", env=None, **options):
        Desktop(display).do("mousemove", 1500, 900)
        flags = (*flags, "--size", f"{WIDTH}x{HEIGHT}", "--backend", backend)
        server = start_server(*flags, env={"DISPLAY": display, **(env or {})}, **options)
        return Window(display, server)

    return start


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def wire(start_server, backend):
    """A headless server's connection."""
    return start_server("--size", "640x360", "--backend", backend).connect()


@pytest.fixture(scope="session")
def odd_display(tmp_path_factory, request):
    """The environment that loads odd_display.c into a server."""
    library = tmp_path_factory.mktemp("shim") / "odd_display.so"
    source = request.config.rootpath / "tests" / "viewer" / "odd_display.c"
    run("gcc", "-D_GNU_SOURCE", *STRICT, "-shared", "-fPIC", source, "-o", library, "-ldl")
    # A sanitized server otherwise insists that its own runtime is loaded first.
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": options}
