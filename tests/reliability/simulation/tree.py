"""The built source tree under test: this one, or that of SPRITECAST_TREE."""

import json
import os
from functools import cache
from pathlib import Path

from support.native import ROOT, msgpack_flags, run
from support.server import Server

BUILD = Path(os.environ.get("SPRITECAST_TREE", ROOT)) / "build"
SERVER = os.environ.get("SPRITECAST_SERVER", BUILD / "spritecast-server")
LIBRARY = os.environ.get("SPRITECAST_LIBRARY", BUILD / "clients/c/libspritecast.a")
SIDE = 48


def serve(log, *flags, backend="cpu"):
    return Server(
        SERVER, log, "--backend", backend, "--threads", 1, "--size", f"{SIDE}x{SIDE}", *flags
    )


@cache
def tables():
    """For each method, its keys. A key of a map is "map.key"."""
    return json.loads(run(BUILD / "spritecast-describe"))["methods"]


def link_c_library(folder):
    whole = ["-Wl,--whole-archive", LIBRARY, "-Wl,--no-whole-archive"]
    run("gcc", "-shared", "-pthread", *whole, *msgpack_flags(), "-lm", "-o", folder / "client.so")
    return folder / "client.so"
