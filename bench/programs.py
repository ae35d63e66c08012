"""Starts what the rows measure: our server, the C programs, and the peers."""

import json
import os
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import cloud
import spritecast as sc

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
BUILD = ROOT / "build"
PEERS = {"pyvista": "PyVista", "polyscope": "Polyscope", "vispy": "VisPy", "pygfx": "Pygfx"}
_PEER_COMMAND = (str(ROOT / ".venv-bench" / "bin" / "python"), "-m", "peers")
_ENVIRONMENT = os.environ | {"EGL_PLATFORM": "surfaceless"}

Backend = Literal["cpu", "gl"]


def server(backend: Backend = "cpu", **options: Any) -> sc.Scene:
    """A headless server with the cloud's frame size and camera."""
    scene = sc.spawn(headless=True, size=(cloud.WIDTH, cloud.HEIGHT), backend=backend, **options)
    scene.camera(position=(0, 0, cloud.EYE), target=(0, 0, 0), fov=cloud.FOV)
    return scene


def figures_from(*command: str | Path) -> dict[str, float]:
    """Runs a program whose last line of output is a JSON object."""
    done = subprocess.run(
        command, cwd=BENCH, env=_ENVIRONMENT, capture_output=True, text=True, timeout=300
    )
    cloud.check(
        done.returncode == 0, f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}"
    )
    return dict(json.loads(done.stdout.splitlines()[-1]))


@cache
def rerun_figures() -> dict[str, float]:
    """Rerun's figures, measured once in a run however many rows need them."""
    return figures_from(*_PEER_COMMAND, "rerun")


class Peer:
    """Another viewer that holds the cloud, in a process of its own."""

    def __init__(self, stack: ExitStack, name: str, blend: str) -> None:
        self._name = name
        self._log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        self._process = stack.enter_context(
            subprocess.Popen(
                [*_PEER_COMMAND, name, blend],
                cwd=BENCH,
                env=_ENVIRONMENT,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                text=True,
            )
        )

    def turn(self) -> list[float]:
        return list(self._ask("turn"))

    def finish(self) -> float:
        """Checks its picture, and returns its peak megabytes."""
        return float(self._ask(""))

    def _ask(self, line: str) -> Any:
        assert self._process.stdin and self._process.stdout
        with suppress(BrokenPipeError):
            os.write(self._process.stdin.fileno(), f"{line}\n".encode())
        if answer := self._process.stdout.readline():
            return json.loads(answer)
        self._log.seek(0)
        raise cloud.CheckError(f"{self._name} failed:\n{self._log.read()[-2000:]}")
