"""Finds the server program, and runs it as a child."""

import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from ._errors import Error, log
from ._wire.futures import Reply
from ._wire.sockets import HAS_UNIX, UNIX

_NAME = "spritecast-server"
_FILE = _NAME + (".exe" if sys.platform == "win32" else "")
_LEAST_START_SECONDS = 5  # A short `timeout` is meant for a server that runs.
_STOP_SECONDS = 10
_DAMAGE = re.compile(r"^spritecast: warning: (some of the recording .*)", re.MULTILINE)

# The Debian package for each library that the server links.
_PACKAGES = {
    "libuv": "libuv1",
    "libmsgpackc": "libmsgpackc2",
    "libmsgpack-c": "libmsgpack-c2",
    "libspng": "libspng0",
    "libturbojpeg": "libturbojpeg0",
    "libglfw": "libglfw3",
    "libEGL": "libegl1",
    "libdeflate": "libdeflate0",
    "libz": "zlib1g",
}


def _usual_servers() -> list[str]:
    folders = Path(__file__).parent / "_bin", Path(sys.executable).parent
    return [str(folder / _FILE) for folder in folders]


def beside_server(name: str) -> Path | None:
    """A file that comes with a server: with the package's own, or else any that can be found."""
    candidates = [*_usual_servers(), os.environ.get("SPRITECAST_SERVER") or _FILE]
    folders = [Path(found).resolve().parent for found in map(shutil.which, candidates) if found]
    paths = [folder / place / name for folder in folders for place in (".", "../lib/spritecast")]
    return next((path for path in paths if path.is_file()), None)


def find_server() -> str:
    """The path of the server: SPRITECAST_SERVER, the package's own, beside Python, or on PATH."""
    if chosen := os.environ.get("SPRITECAST_SERVER"):
        if found := shutil.which(chosen):
            return found
        raise Error(f"SPRITECAST_SERVER is {chosen!r}, which is not a program")
    for candidate in [*_usual_servers(), _FILE]:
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
    return f". On Debian or Ubuntu, run: sudo apt-get install {packages}"


def _options(flags: list[str]) -> dict[str, str]:
    return dict(zip(flags[::2], flags[1::2], strict=True))


def _slow_start(flags: list[str], limit: float | None) -> str:
    options = _options(flags)
    work = "setting up its display and back end"
    if "--play" in options or "--record" in options:
        path = options.get("--play") or options["--record"]
        work = f"{'reading' if '--play' in options else 'opening'} the recording {path!r}"
    return f"it timed out after {limit:g} s, probably while {work}; `timeout` sets this limit"


def detach_options() -> dict[str, Any]:
    """Options that keep Ctrl-C from a child. It is for the script, which may still need it."""
    if sys.platform == "win32":
        return {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW}
    return {"start_new_session": True}


class ServerProcess:
    """A running server. A headless one ends with this process; a window stays."""

    def __init__(
        self, flags: list[str], headless: bool, token: str | None, timeout: float | None
    ) -> None:
        self.shortcut: str | None = None  # The path of its Unix socket.
        self._recording = _options(flags).get("--record")
        if HAS_UNIX and not any(flag.startswith(UNIX) for flag in flags):
            name = f"spritecast-{secrets.token_hex(8)}"
            self.shortcut = os.path.join(tempfile.gettempdir(), name)
            try:
                self._start(["--listen", UNIX + self.shortcut, *flags], headless, token, timeout)
                return
            except Error as error:
                if UNIX not in str(error):
                    raise
            self.shortcut = None  # The folder cannot hold a socket, or the server is an older one.
        self._start(flags, headless, token, timeout)

    def _start(
        self, flags: list[str], headless: bool, token: str | None, timeout: float | None
    ) -> None:
        program = find_server()
        # With no window, it exits when its standard input closes, as that does however we die.
        environment = {**os.environ, "SPRITECAST_EXIT_WITH_STDIN": "1"}
        if token:
            environment["SPRITECAST_TOKEN"] = token
        # A file never fills as a pipe would, and a window holds none of our parent's pipes open.
        self._log = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        try:
            self._child = subprocess.Popen(
                [program, *flags, *(["--headless"] if headless else [])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=environment,
                **detach_options(),
            )
        except OSError as error:
            self._log.close()
            raise Error(f"cannot run {program}: {error.strerror}") from None
        self.pid, self.headless = self._child.pid, headless
        try:
            self.address = self._read_address(program, flags, timeout)
        except BaseException:
            self._child.kill()  # It has nothing to save, and may be too stuck to hear.
            self.stop()
            raise
        self.headless |= "headless" in self.log()  # A display may be named, yet not answer.
        if damage := _DAMAGE.search(self.log()):
            log.warning("spritecast: %s: %s", _options(flags)["--play"], damage[1])

    def _read_address(self, program: str, flags: list[str], timeout: float | None) -> str:
        def read() -> None:
            assert self._child.stdout
            with self._child.stdout as output:
                first.finish(None, output.readline().decode(errors="replace"))

        first, limit = Reply(), timeout and max(timeout, _LEAST_START_SECONDS)
        threading.Thread(target=read, name="spritecast-start", daemon=True).start()
        is_in_time = first.wait(limit)
        if match := re.fullmatch(r"listening on (\S+):(\d+)\s*", first.result or ""):
            host = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(match[1], match[1])
            return f"{host}:{match[2]}"
        if match := re.fullmatch(rf"listening on ({UNIX}.+?)\s*", first.result or ""):
            return match[1]
        log = self.log()
        cause = log.rpartition("\n")[2].removeprefix("spritecast: ")
        if not is_in_time:
            cause = _slow_start(flags, limit) + (f". Its log ends: {cause}" if cause else "")
        cause = cause or self.exit_reason() or f"it printed {first.result!r}"
        raise Error(f"{_NAME} did not start: {cause}{library_advice(program, log)}")

    def log(self) -> str:
        """The end of what the server has written to standard error."""
        self._log.seek(max(os.fstat(self._log.fileno()).st_size - 2000, 0))
        return self._log.read().decode(errors="replace").strip()

    def exit_reason(self) -> str:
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
        with suppress(OSError, ValueError):  # Another thread may have released it meanwhile.
            return f"it {cause}. Its log ends: {self.log()[-400:]!r}"
        return ""

    def release(self) -> None:
        """Stop a headless server, or leave a window to its user."""
        if self.headless:
            self.stop()
            if self._recording and self._child.returncode:
                message = "spritecast: the recording %s may lack its end, as its server failed"
                log.warning(message, self._recording)
        else:
            self.disown()
            threading.Thread(target=self._child.wait, name="spritecast-reap", daemon=True).start()

    def stop(self) -> None:
        self.disown()
        # A headless one is stopping now. On Windows a signal would leave it no time to save, and
        # so would a second one elsewhere, as when a cluster has signalled the whole job.
        if not (self.headless and self._recording):
            self._child.terminate()
        try:
            self._child.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        if self.shortcut:
            with suppress(OSError):
                os.unlink(self.shortcut)

    def disown(self) -> None:
        """Close our ends. A forked child must, or its copy of the pipe keeps the server alive."""
        self._log.close()
        if self._child.stdin:
            self._child.stdin.close()
