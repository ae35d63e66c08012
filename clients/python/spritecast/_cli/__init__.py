"""The `spritecast` command."""

from __future__ import annotations

import argparse
import atexit
import gc
import os
import signal
import sys
from collections.abc import Sequence

from .. import __version__
from .._conformance import command as conformance
from .._errors import Error
from . import exec_server, export, screenshot, show, stats, terminal, video, web

# Each module has `add_arguments` and `run`.
_COMMANDS = {
    "show": (show, "show a file of points or a trajectory"),
    "video": (video, "render a recording or a trajectory to a video"),
    "export": (export, "save a recording or a trajectory as one HTML file"),
    "screenshot": (screenshot, "save a server's picture"),
    "stats": (stats, "print a server's counters"),
    "web": (web, "watch a server in a browser"),
    "conformance": (conformance, "test a server against the protocol"),
}
# These finish a video and close a window, as Ctrl-C does.
_ENDINGS = [signal.SIGTERM, *([] if sys.platform == "win32" else [signal.SIGHUP])]


class _Signalled(KeyboardInterrupt):
    pass


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="spritecast", description="A display server for sprites.", allow_abbrev=False
    )
    parser.add_argument("--version", action="version", version=f"spritecast {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in exec_server.COMMANDS.items():
        commands.add_parser(name, help=summary)
    for name, (module, summary) in _COMMANDS.items():
        description = summary[0].upper() + summary[1:] + "."
        command = commands.add_parser(
            name, help=summary, description=description, allow_abbrev=False
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def _interrupt(number: int, _: object) -> None:
    raise _Signalled(number)


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 after a failure, 2 after misuse and 128 plus the number of a signal."""
    words = list(sys.argv[1:] if argv is None else argv)
    if argv is None:
        atexit.register(gc.freeze)  # Python's last collections take as long as a small file does.
    heard = [number for number in _ENDINGS if signal.getsignal(number) != signal.SIG_IGN]  # nohup
    previous = {number: signal.signal(number, _interrupt) for number in heard}
    try:
        if words and words[0] in exec_server.COMMANDS:
            return exec_server.run(words[0], words[1:])
        args = _parser().parse_args(words or ["--help"])
        args.words = words
        return int(args.run(args))
    except KeyboardInterrupt as stop:
        return 128 + int(stop.args[0] if isinstance(stop, _Signalled) else signal.SIGINT)
    except BrokenPipeError:  # as in: spritecast stats | head
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Error, ImportError, MemoryError, OSError, ValueError) as error:
        terminal.report(error)
        return 1
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
