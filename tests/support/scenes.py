"""Small scenes, and patience, for tests of the Python client."""

import subprocess
import sys
import textwrap
import time

import psutil

import spritecast as sc

SIZE = (64, 48)


def flat_scene(**options):
    """A scene on a new server, with a held clock and a view in which a unit is a pixel."""
    scene = sc.spawn(**{"headless": True, "size": SIZE, "backend": "cpu"} | options)
    scene.clock(time=0, rate=0)
    scene.camera(rect=(0, 0, *SIZE))
    return scene


def eventually(condition, seconds=30):
    """The first true result of `condition`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def run_script(code, *args, **options):
    """Runs `code` in a new Python, with `sc` imported."""
    command = [sys.executable, "-c", "import spritecast as sc\n" + textwrap.dedent(code), *args]
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)
