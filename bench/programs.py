"""Starts what the rows measure: our server, the C programs, and the peers."""

import json
import os
import subprocess
from functools import cache
from pathlib import Path
from typing import Any, Literal

import cloud
import spritecast as sc

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
BUILD = ROOT / "build"
PEERS = {"pyvista": "PyVista", "polyscope": "Polyscope", "vispy": "VisPy", "pygfx": "Pygfx"}

Backend = Literal["cpu", "gl"]


def server(backend: Backend = "cpu", **options: Any) -> sc.Scene:
    """A headless server with the cloud's frame size and camera."""
    scene = sc.spawn(headless=True, size=(cloud.WIDTH, cloud.HEIGHT), backend=backend, **options)
    scene.camera(position=(0, 0, cloud.EYE), target=(0, 0, 0), fov=cloud.FOV)
    return scene


def figures_from(*command: str | Path) -> dict[str, float]:
    """Runs a program whose last line of output is a JSON object."""
    env = os.environ | {"EGL_PLATFORM": "surfaceless"}
    done = subprocess.run(command, cwd=BENCH, env=env, capture_output=True, text=True, timeout=300)
    cloud.check(
        done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}"
    )
    return dict(json.loads(done.stdout.splitlines()[-1]))


@cache
def peer(*arguments: str) -> dict[str, float]:
    """A peer's figures, measured once in a run however many rows need them."""
    return figures_from(ROOT / ".venv-bench" / "bin" / "python", "-m", "peers", *arguments)
