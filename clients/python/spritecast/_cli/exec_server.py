"""`spritecast serve`, `demo` and `play`, which become the server."""

from __future__ import annotations

import os
import signal
import subprocess
import sys

from .._errors import Error
from .._server_process import find_server, library_advice
from .file_options import is_recording

COMMANDS = {
    "serve": "run the server; takes the flags of spritecast-server",
    "demo": "run the server with its demo scene",
    "play": "watch a .scast recording",
}
_NOT_LOADED = 127


def run(command: str, words: list[str]) -> int:
    program = find_server()
    flags = ["--demo", *words] if command == "demo" else words
    usage = f"usage: spritecast {command}{' FILE' * (command == 'play')} [the server's flags]"
    if "--help" in words or "-h" in words:
        print(usage, COMMANDS[command].capitalize() + ".", "", sep="\n", flush=True)
    elif command == "play":
        at = next((k for k, word in enumerate(words) if is_recording(word)), 0)
        if not words or words[at].startswith("-"):
            print(usage, file=sys.stderr)
            return 2
        flags = ["--play", words[at], *words[:at], *words[at + 1 :]]
    trial = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    if trial.returncode == _NOT_LOADED:
        raise Error(trial.stderr.strip() + library_advice(program, trial.stderr))
    if sys.platform == "win32":  # No program can become another there.
        signal.signal(signal.SIGINT, lambda *_: None)  # The server hears it too, and ends.
        return subprocess.call([program, *flags])
    os.execv(program, [program, *flags])
