"""`spritecast web`, which serves the browser view."""

import argparse
import os
import threading

from .._extras import require
from .._wire.sockets import DEFAULT_PORT, unix_path
from .common_options import add_connect


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_connect(parser)
    parser.add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT + 1,
        help="the page's port, or 0 for any free one (default: %(default)s)",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        metavar="ADDRESS",
        help="where to listen, if a reverse proxy is on another machine (default: %(default)s)",
    )
    parser.add_argument(
        "--url",
        help="the page's public address behind a reverse proxy; it may hold {host} and {port}",
    )
    parser.epilog = "The link's token is random, unless SPRITECAST_WEB_TOKEN gives one."


def _exit_with_stdin() -> None:
    while os.read(0, 1024):
        pass
    os._exit(0)


def run(args: argparse.Namespace) -> int:
    unix_path(args.connect)  # It refuses a malformed address.
    if not 0 <= args.port < 65536:
        raise ValueError(f"--port: wanted 0 to 65535, got {args.port}")
    require("aiohttp", "web")
    from .._http.access_control import link_token
    from .._http.http_server import serve

    token = link_token()
    if os.environ.get("SPRITECAST_EXIT_WITH_STDIN"):
        threading.Thread(target=_exit_with_stdin, daemon=True).start()
    serve(args.connect, token, args.host, args.port, args.url)
    return 0
