"""Starts what the rows measure: our server, the C programs, and the peers."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, Literal

import cloud
import spritecast as sc

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
BUILD = ROOT / "build"
BASELINE = ROOT / "build-baseline"
BASELINE_SERVER = BASELINE / "build" / "spritecast-server"
# The least speed that any work may have, as a share of the baseline's.
PARITY = 0.95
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


class Program:
    """A process that times its own turns; peers/__main__.py says how."""

    def __init__(
        self, stack: ExitStack, name: str, command: list[str], environment: dict[str, str]
    ) -> None:
        self._name = name
        self._log = stack.enter_context(tempfile.TemporaryFile("w+"))  # noqa: SIM115
        self._process = stack.enter_context(
            subprocess.Popen(
                command,
                cwd=BENCH,
                env=environment,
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


class Peer(Program):
    """Another viewer that holds the cloud."""

    def __init__(self, stack: ExitStack, name: str, work: str, count: int = 1_000_000) -> None:
        super().__init__(stack, name, [*_PEER_COMMAND, name, work, str(count)], _ENVIRONMENT)


def baseline_python() -> tuple[list[str], dict[str, str]]:
    """The command and environment of a Python whose `spritecast` and server are the baseline's."""
    own = {
        "PYTHONPATH": str(BASELINE / "clients" / "python"),
        "SPRITECAST_SERVER": str(BASELINE_SERVER),
    }
    return [sys.executable], _ENVIRONMENT | own


def start_workload(stack: ExitStack, name: str, backend: Backend, baseline: bool) -> Program:
    python, environment = baseline_python() if baseline else ([sys.executable], _ENVIRONMENT)
    return Program(stack, name, [*python, "workloads.py", name, backend], environment)


@contextmanager
def baseline_server(*flags: str) -> Iterator[sc.Scene]:
    """As `server`, but the baseline's, reached over TCP by today's client."""
    size = f"{cloud.WIDTH}x{cloud.HEIGHT}"
    command = [
        str(BASELINE_SERVER),
        "--headless",
        "--listen",
        "127.0.0.1:0",
        "--size",
        size,
        "--backend",
        "cpu",
        *flags,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        assert process.stdout
        try:
            with sc.connect(process.stdout.readline().split()[-1]) as scene:
                scene.camera(position=(0, 0, cloud.EYE), target=(0, 0, 0), fov=cloud.FOV)
                yield scene
        finally:
            process.terminate()
