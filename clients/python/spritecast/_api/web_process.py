"""Runs `spritecast web` as a child, so that a busy program's Python does not slow its page."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .._errors import Error
from .._extras import require
from .._server_process import detach_options

# As -m, but with no modules from the working folder, which other users may be able to write to.
_MAIN = (
    "import sys; sys.path[:] = filter(None, sys.path); import runpy; "
    "runpy.run_module('spritecast', run_name='__main__', alter_sys=True)"
)


class WebProcess:
    """The child ends with this process, however that ends."""

    def __init__(
        self, address: str, token: str | None, port: int, host: str, url: str | None
    ) -> None:
        require("aiohttp", "web")
        flags = [f"--connect={address}", f"--port={port}", f"--host={host}"]
        flags += [f"--url={url}"] if url else []
        paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
        environment = os.environ | {
            "SPRITECAST_EXIT_WITH_STDIN": "1",
            "SPRITECAST_TOKEN": token or "",
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
        }
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-c", _MAIN, "web", *flags],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment,
                text=True,
                **detach_options(),
            )
            assert self._child.stdout
            with self._child.stdout as output:
                self.link: str = output.readline().strip()
            if not self.link:
                self.close()
                log.seek(0)
                cause = log.read().strip().rpartition("\n")[2].removeprefix("spritecast: ")
                raise Error(f"the page did not start: {cause}")

    def close(self) -> None:
        assert self._child.stdin
        self._child.stdin.close()
        self._child.terminate()
        self._child.wait()
