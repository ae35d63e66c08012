"""Finds the server program, and runs it as a child."""

import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from ._errors import Error

_NAME = "spritecast-server"
_START_SECONDS = 60
_STOP_SECONDS = 10

# The Debian package for each library that the server links.
_PACKAGES = {
    "libuv": "libuv1",
    "libmsgpackc": "libmsgpackc2",
    "libmsgpack-c": "libmsgpack-c2",
    "libspng": "libspng0",
    "libturbojpeg": "libturbojpeg0",
    "libglfw": "libglfw3",
    "libEGL": "libegl1",
    "libz": "zlib1g",
}


def find_server() -> str:
    """The path of the server: SPRITECAST_SERVER, the package's own, beside Python, or on PATH."""
    if chosen := os.environ.get("SPRITECAST_SERVER"):
        if found := shutil.which(chosen):
            return found
        raise Error(f"SPRITECAST_SERVER is {chosen!r}, which is not a program")
    beside = [Path(__file__).parent / "_bin" / _NAME, Path(sys.executable).parent / _NAME]
    for candidate in [*map(str, beside), _NAME]:
        if found := shutil.which(candidate):
            return found
    raise Error(
        f"cannot find {_NAME}. Install spritecast without SPRITECAST_CLIENT_ONLY, set "
        "SPRITECAST_SERVER to the program, or use spritecast.connect() to reach one elsewhere"
    )


def library_advice(program: str, log: str) -> str:
    missing = re.findall(r"loading shared libraries: (\S+?):", log)
    if not missing:
        return ""
    with suppress(OSError):  # The loader names only the first.
        listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False)
        missing += re.findall(r"(\S+) => not found", listing.stdout)
    names = dict.fromkeys(library.partition(".so")[0] for library in missing)
    packages = " ".join(_PACKAGES.get(name, name) for name in names)
    return f"\nOn Debian or Ubuntu, run: sudo apt-get install {packages}"


class Process:
    """A running server. A headless one ends with this process; a window stays."""

    def __init__(self, flags: list[str], headless: bool, token: str | None) -> None:
        program = find_server()
        # With no window, it exits when its standard input closes, as that does however we die.
        environment = {**os.environ, "SPRITECAST_EXIT_WITH_STDIN": "1"}
        if token:
            environment["SPRITECAST_TOKEN"] = token
        # A file never fills as a pipe would, and a window holds none of our parent's pipes open.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._child = subprocess.Popen(
                [program, *flags, *(["--headless"] if headless else [])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the script, which may still need it.
            )
        except OSError as error:
            self._log.close()
            raise Error(f"cannot run {program}: {error.strerror}") from None
        self.pid, self.headless = self._child.pid, headless
        try:
            self.address = self._read_address(program)
        except BaseException:
            self.stop()
            raise
        self.headless |= "headless" in self.log()  # A display may be named, yet not answer.

    def _read_address(self, program: str) -> str:
        assert self._child.stdout
        with self._child.stdout as output:
            poller = select.poll()
            poller.register(output, select.POLLIN)
            line = output.readline() if poller.poll(_START_SECONDS * 1000) else b""
        if match := re.fullmatch(r"listening on (\S+):(\d+)\n", line.decode(errors="replace")):
            host = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(match[1], match[1])
            return f"{host}:{match[2]}"
        log = self.log()
        cause = log.rpartition("\n")[2].removeprefix("spritecast: ") or self.fate()
        raise Error(f"{_NAME} did not start: {cause}{library_advice(program, log)}")

    def log(self) -> str:
        """The end of what the server has written to standard error."""
        size = os.fstat(self._log.fileno()).st_size
        tail = os.pread(self._log.fileno(), 2000, max(size - 2000, 0))
        return tail.decode(errors="replace").strip()

    def fate(self) -> str:
        """How the server ended, or nothing if it runs or was released."""
        if self._log.closed:
            return ""
        try:
            status = self._child.wait(0.2)
        except subprocess.TimeoutExpired:
            return ""
        if status == 0:
            return "it has exited" if self.headless else "its window was closed"
        cause = f"was killed by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"it {cause}. Its log ends: {self.log()[-400:]!r}"

    def release(self) -> None:
        """Stop a headless server, or leave a window to its user."""
        if self.headless:
            self.stop()
        else:
            self.disown()
            threading.Thread(target=self._child.wait, name="spritecast-reap", daemon=True).start()

    def stop(self) -> None:
        self._child.terminate()
        try:
            self._child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self.disown()

    def disown(self) -> None:
        """Close our ends. A forked child must, or its copy of the pipe keeps the server alive."""
        self._log.close()
        if self._child.stdin:
            self._child.stdin.close()
