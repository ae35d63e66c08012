"""A real server process for a test."""

import os
import select
import subprocess

import pytest

from support.wire import Wire

PATIENCE = 60  # Seconds. Sanitized builds on a busy machine are slow.
GREETING = "listening on "


class Server:
    """Starts a server and waits until it listens.

    It listens on a free loopback port unless `flags` has `--listen`, and is headless unless
    `headless` is false or `env` has `DISPLAY`. In `env`, None removes a variable.
    """

    def __init__(self, path, log_path, *flags, env=None, headless=True, **popen_options):
        env = env or {}
        command = [str(part) for part in (path, *flags)]
        if "--listen" not in command:
            command += ["--listen", "127.0.0.1:0"]
        if headless and not env.get("DISPLAY") and "--headless" not in command:
            command.append("--headless")
        variables = {k: str(v) for k, v in {**os.environ, **env}.items() if v is not None}
        # Set this to False in a test that ends the process by itself.
        self.check_exit = True
        self._log_path = log_path
        self._wires = []
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                env=variables,
                text=True,
                **popen_options,
            )
        self.address = self._read_address()
        self.port = int(self.address.rpartition(":")[2])

    def _read_address(self):
        ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE)
        line = self.process.stdout.readline() if ready else ""
        if not line.startswith(GREETING):
            self.kill()
            self.stop()
            pytest.fail(f"the server did not start; it printed {line!r} and logged:\n{self.log()}")
        return line.removeprefix(GREETING).strip()

    def log(self):
        """All that the server has written to standard error."""
        return self._log_path.read_text(errors="replace")

    def connect(self):
        """A new connection, which `stop` closes."""
        self._wires.append(Wire(self.address, PATIENCE))
        return self._wires[-1]

    def kill(self):
        """Ends the server with SIGKILL. `stop` then accepts its exit status."""
        self.check_exit = False
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Ends the server with SIGTERM, and fails the test if it crashed or exits badly."""
        for wire in self._wires:
            wire.close()
        self.process.terminate()
        try:
            status = self.process.wait(PATIENCE)
        except subprocess.TimeoutExpired:
            self.kill()
            pytest.fail(f"the server ignored SIGTERM; it logged:\n{self.log()}")
        finally:
            self.process.stdout.close()
        if self.check_exit and status != 0:
            self.check_exit = False
            pytest.fail(f"the server ended with status {status}; it logged:\n{self.log()}")
