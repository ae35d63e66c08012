"""Starts and stops servers from a program's path."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .connection import Endpoint
from .matchers import Failure, brief

FRAME = (96, 64)
_GREETING = "listening on "
_DESCRIPTORS = 2048  # Enough for the case that opens every connection that a server allows.
_LOG_TAIL = 4000
# Windows has no signal that asks a program to end, so there its standard input is closed.
_ENDS_BY_INPUT = sys.platform == "win32"


def _allow_descriptors() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _DESCRIPTORS:
            wanted = _DESCRIPTORS if hard < 0 else min(hard, _DESCRIPTORS)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _stop(process: "subprocess.Popen[bytes]", timeout: float) -> int:
    if process.stdin:
        process.stdin.close()
    else:
        process.terminate()
    try:
        return process.wait(timeout)
    except subprocess.TimeoutExpired:
        process.kill()
        return process.wait()


@dataclass(frozen=True)
class Launcher:
    path: str
    backend: str | None
    timeout: float

    @contextmanager
    def serve(
        self, flags: Sequence[str] = (), token: str | None = None, folder: str | None = None
    ) -> Iterator[Endpoint]:
        """A headless server on loopback. It is a `Failure` if it does not end cleanly."""
        _allow_descriptors()
        # The path may be relative, and the server may run in another folder.
        program = os.path.abspath(shutil.which(self.path) or self.path)
        command = [program, "--listen", "127.0.0.1:0", "--headless", *flags]
        command += ["--size", "{}x{}".format(*FRAME)]
        command += ["--backend", self.backend] if self.backend else []
        env = {name: value for name, value in os.environ.items() if name != "SPRITECAST_TOKEN"}
        env |= {"SPRITECAST_TOKEN": token} if token else {}
        env |= {"SPRITECAST_EXIT_WITH_STDIN": "1"} if _ENDS_BY_INPUT else {}
        with tempfile.TemporaryFile() as log:
            try:
                process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE if _ENDS_BY_INPUT else subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=env,
                    cwd=folder,
                )
            except OSError as cause:
                raise Failure(f"cannot start {self.path}: {cause.strerror}") from None
            with process:
                try:
                    line = self._first_line(process)
                    if line.startswith(_GREETING):
                        yield Endpoint.parse(line.removeprefix(_GREETING), token, self.timeout)
                finally:
                    status = _stop(process, self.timeout)
            log.seek(0)
            tail = log.read()[-_LOG_TAIL:].decode(errors="replace")
        if not line.startswith(_GREETING):
            raise Failure(f"wanted '{_GREETING}HOST:PORT', got {brief(line)}; the log:\n{tail}")
        if status != 0:
            raise Failure(f"the server ended with status {status}; the log:\n{tail}")

    def _first_line(self, process: "subprocess.Popen[bytes]") -> str:
        assert process.stdout is not None
        watchdog = threading.Timer(self.timeout, process.kill)
        watchdog.start()
        try:
            return process.stdout.readline().decode(errors="replace").strip()
        finally:
            watchdog.cancel()
