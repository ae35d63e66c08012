"""Addresses, and the sockets that reach them."""

import ipaddress
import os
import socket
import struct
import sys
from contextlib import suppress
from typing import Any

from .._errors import Disconnected, Timeout
from .futures import SLICE

DEFAULT_PORT = 7733
UNIX = "unix:"
HAS_UNIX = hasattr(socket, "AF_UNIX")
_UNIX_BUFFER = 1 << 20  # macOS gives 8 kB.


def split_address(address: str) -> tuple[str, int]:
    """The host and port of `HOST:PORT`, `[IPV6]:PORT`, `HOST` or `:PORT`."""
    host, colon, port = address.rpartition(":")
    if not colon or address.endswith("]"):
        host, port = address, str(DEFAULT_PORT)
    if not port.isdecimal() or not 0 < int(port) < 65536 or "/" in host:
        raise ValueError(
            f"an address is HOST:PORT, such as '127.0.0.1:7733', or unix:PATH, not {address!r}"
        )
    return host.strip("[]") or "127.0.0.1", int(port)


def unix_path(address: str) -> str | None:
    """The path of `unix:PATH`, or None for a TCP address. Anything else is a ValueError."""
    path = address.removeprefix(UNIX)
    if path == address or not path or path.isdecimal():
        split_address(address)
        return None
    if not HAS_UNIX:
        raise ValueError(f"this system has no Unix sockets, so give HOST:PORT, not {address!r}")
    return path


def dial(address: str, shortcut: str | None, timeout: float | None) -> socket.socket:
    """A blocking socket whose `send` gives up in time. `shortcut` is a path to try first."""
    sock = None
    with suppress(OSError):
        # Once its server has gone, another user could put a socket of that name in its place.
        if shortcut and os.stat(shortcut).st_uid == os.getuid():
            sock = _connected(socket.AF_UNIX, shortcut, timeout)
    try:
        if not sock:
            path = unix_path(address)
            sock = (
                _connected(socket.AF_UNIX, path, timeout) if path else _dial_tcp(address, timeout)
            )
    except OSError as error:
        kind = Timeout if isinstance(error, TimeoutError) else Disconnected
        raise kind(
            f"cannot reach a spritecast server at {address}: {error.strerror or error}. "
            "Start one with `spritecast serve`, or use spritecast.spawn()"
        ) from None
    # The kernel's own time-out, since Python's costs a poll before every send.
    sock.settimeout(None)
    if sys.platform == "win32":  # There a send that has timed out cannot be taken up again.
        limit = struct.pack("L", min(round((timeout or 0) * 1000 + 0.5), 0xFFFFFFFF))
    else:
        limit = struct.pack("ll", 0, round(SLICE * 1e6))
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, limit)
    return sock


def _dial_tcp(address: str, timeout: float | None) -> socket.socket:
    *others, last = socket.getaddrinfo(*split_address(address), type=socket.SOCK_STREAM)
    for family, *_, target in others:
        with suppress(OSError):
            return _connected(family, target, timeout)
    return _connected(last[0], last[-1], timeout)


def _connected(family: int, target: Any, timeout: float | None) -> socket.socket:
    sock = socket.socket(family)
    try:
        if isinstance(target, str):
            for option in (socket.SO_SNDBUF, socket.SO_RCVBUF):
                sock.setsockopt(socket.SOL_SOCKET, option, _UNIX_BUFFER)
        else:
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            if sys.platform == "linux" and ipaddress.ip_address(target[0]).is_loopback:
                with suppress(OSError):  # Others, such as BBR, pace a link that has no bottleneck.
                    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_CONGESTION, b"reno")
        sock.settimeout(timeout)
        sock.connect(target)
    except OSError:
        sock.close()
        raise
    return sock
