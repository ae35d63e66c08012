"""`spritecast serve`, `demo` and `play`, which become the server."""

from __future__ import annotations

import os
import subprocess
import sys

from .._errors import Error
from .._process import find_server, library_advice

COMMANDS = {
    "serve": "run the server; takes the flags of spritecast-server",
    "demo": "run the server with its demo scene",
    "play": "watch a .scast recording",
}
_NOT_LOADED = 127


def run(command: str, words: list[str]) -> int:
    program = find_server()
    flags = ["--demo", *words] if command == "demo" else words
    if command == "play" and "--help" not in words:
        if not words or words[0].startswith("-"):
            print("usage: spritecast play FILE [the server's flags]", file=sys.stderr)
            return 2
        flags = ["--play", *words]
    trial = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    if trial.returncode == _NOT_LOADED:
        raise Error(trial.stderr.strip() + library_advice(program, trial.stderr))
    os.execv(program, [program, *flags])
