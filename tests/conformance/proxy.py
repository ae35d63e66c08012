"""A proxy that turns a right server into a wrong one."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

import msgpack

HANG_UP = object()


def unchanged(message):
    return [message]


def _pump(source, sink, alter):
    """`alter` maps a message to a list of messages, of raw bytes, and of HANG_UP."""
    unpacker = msgpack.Unpacker(strict_map_key=False)
    with suppress(OSError):
        while data := source.recv(1 << 16):
            if alter is unchanged:
                sink.sendall(data)
                continue
            unpacker.feed(data)
            for item in (item for message in unpacker for item in alter(message)):
                if item is HANG_UP:
                    sink.shutdown(socket.SHUT_RDWR)
                    break
                sink.sendall(item if isinstance(item, bytes) else msgpack.packb(item))
    with suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def proxy(port, calls=unchanged, replies=unchanged):
    """Gives the address of a proxy for the server on this loopback port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                for end in (server, self.request):
                    end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                forward = threading.Thread(target=_pump, args=(self.request, server, calls))
                forward.start()
                _pump(server, self.request, replies)
                forward.join()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as listener:
        thread = threading.Thread(target=listener.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield "{}:{}".format(*listener.server_address)
        finally:
            listener.shutdown()
            thread.join()
