"""Check that a server keeps the protocol's rules."""

import argparse
import math
import os
import sys
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path

from .rules import RULES


def _rules(text: str) -> list[str]:
    chosen = [rule for rule in RULES if text in (rule, rule.partition(".")[0])]
    if not chosen:
        raise argparse.ArgumentTypeError(f"there is no rule or section {text!r}")
    return chosen


def _seconds(text: str) -> float:
    try:
        seconds = float(text)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise argparse.ArgumentTypeError(f"wanted seconds above 0 and up to 3600, got {text!r}")
    return seconds


def add_arguments(parser: argparse.ArgumentParser) -> None:
    target = parser.add_mutually_exclusive_group()
    target.add_argument(
        "address",
        nargs="?",
        metavar="HOST:PORT",
        help="a running server; its token, if it needs one, is read from SPRITECAST_TOKEN",
    )
    target.add_argument(
        "--server", metavar="PATH", help="a server program to start (default: the installed one)"
    )
    parser.add_argument("--backend", metavar="NAME", help="the back end of the server to start")
    parser.add_argument(
        "--rule",
        action="extend",
        type=_rules,
        metavar="NUMBER",
        help="check only this rule (6.2) or section (6); may be repeated",
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    parser.add_argument(
        "--force", action="store_true", help="go on although the server holds a scene, and clear it"
    )
    parser.add_argument(
        "--timeout",
        type=_seconds,
        default=30.0,
        metavar="SECONDS",
        help="how long to wait for a reply (default: 30)",
    )


def run(args: argparse.Namespace) -> int:
    """Returns 0 if no case fails, 1 if one does, and 2 if the suite could not run to its end."""
    from .._errors import Error
    from .matchers import Failure
    from .report import printable

    try:
        return _check(args)
    except (Error, Failure, OSError) as cause:
        print(printable(f"spritecast conformance: {cause}"), file=sys.stderr)
        return 2


def _check(args: argparse.Namespace) -> int:
    from .._server_process import find_server
    from . import report
    from .cases import CASES
    from .connection import Endpoint
    from .matchers import Failure
    from .runner import Outcome, Runner
    from .server_launcher import Launcher

    outcomes: list[Outcome] = []
    with ExitStack() as stack:
        if args.address and args.backend:
            raise Failure("--backend is for a server that the suite starts, not for HOST:PORT")
        if args.address:
            launcher = None
            endpoint = Endpoint.parse(args.address, os.getenv("SPRITECAST_TOKEN"), args.timeout)
        else:
            launcher = Launcher(args.server or str(find_server()), args.backend, args.timeout)
            endpoint = stack.enter_context(launcher.serve())
        runner = Runner(endpoint, launcher, force=args.force)
        xml = stack.enter_context(args.junit.open("wb")) if args.junit else None
        stack.callback(runner.clean_up)
        print(report.heading(runner.hello))
        chosen = (case for case in CASES if case.rule in (args.rule or RULES))
        for rule, cases in groupby(chosen, lambda case: case.rule):
            of_rule = list(runner.run(cases))
            print(report.verdict(rule, of_rule), flush=True)
            outcomes += of_rule
        print(report.summary(outcomes))
        if xml:
            xml.write(report.junit(outcomes))
    return int(any(outcome.failure for outcome in outcomes))
