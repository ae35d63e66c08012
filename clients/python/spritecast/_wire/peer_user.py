"""Checks which user owns the server at a socket's other end, as anyone can take a free port."""

import ipaddress
import os
import socket
import struct
import sys

from .._errors import Disconnected

# From sock_diag(7). A request is a header, then a family and protocol, then a socket's id.
_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST, _LOOPBACK_INDEX = 4, 20, 1, 1
_HEAD = struct.pack("=IHHII", 72, _BY_FAMILY, _REQUEST, 0, 0)
_TAIL = struct.pack("=I", _LOOPBACK_INDEX) + b"\xff" * 8  # No cookie.
_REPLY = struct.Struct("=4xH74xI")  # Its type, and the socket's user.


def _end(name: tuple[str, int]) -> tuple[ipaddress.IPv4Address | ipaddress.IPv6Address, int]:
    address = ipaddress.ip_address(name[0])
    return getattr(address, "ipv4_mapped", None) or address, name[1]


def _users(sock: socket.socket) -> list[int]:
    """Those that the system names for the other end. Only Linux is asked."""
    users: list[int] = []
    if sys.platform != "linux":
        return users
    if sock.family not in (socket.AF_INET, socket.AF_INET6):
        return [struct.unpack("iII", sock.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[1]]
    (server, server_port), (client, client_port) = map(
        _end, (sock.getpeername(), sock.getsockname())
    )
    if not server.is_loopback:
        return users
    family = socket.AF_INET if server.version == 4 else socket.AF_INET6
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
        # Port 0 finds the listener, since a connection may have no user until it is accepted.
        for port in (0, client_port):
            ends = struct.pack("!HH16s16s", server_port, port, server.packed, client.packed)
            kernel.send(_HEAD + struct.pack("=BB6x", family, socket.IPPROTO_TCP) + ends + _TAIL)
            kind, user = _REPLY.unpack_from(kernel.recv(1024).ljust(_REPLY.size))
            users += [user] if kind == _BY_FAMILY else []
    return users


def check_owner(sock: socket.socket, address: str) -> None:
    """Raise if the server is known to be another user's. Root runs forwarders, and is trusted."""
    try:
        users = _users(sock)
    except OSError:  # A sandbox may have no sock_diag.
        return
    for user in users:
        if user not in (0, os.geteuid()):
            raise Disconnected(
                f"the server at {address} is another user's (uid {user}), so nothing was sent. "
                "Choose another address, or set SPRITECAST_TOKEN to that server's token",
                "unauthorized",
            )
