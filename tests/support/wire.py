"""A raw MessagePack-RPC client, so that server tests do not depend on the Python client."""

import socket
from collections import deque

import msgpack
import numpy as np


class RpcError(Exception):
    """The server refused a request."""

    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code = error["code"]
        self.message = error["message"]


def _encode(value):
    if isinstance(value, np.ndarray):
        return {"dtype": value.dtype.str, "shape": value.shape, "data": value.tobytes()}
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"cannot send a {type(value).__name__}")


def _decode(mapping):
    if mapping.keys() == {"dtype", "shape", "data"}:
        return np.frombuffer(mapping["data"], mapping["dtype"]).reshape(mapping["shape"])
    return mapping


def pack(message):
    """The bytes of a message. NumPy arrays become typed maps."""
    return msgpack.packb(message, default=_encode)


class Wire:
    """One connection. Typed maps in results arrive as NumPy arrays."""

    def __init__(self, address, timeout=60):
        self.address = address
        host, _, port = address.rpartition(":")
        self.socket = socket.create_connection((host.strip("[]"), int(port)), timeout)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.events = deque()
        self._unpacker = msgpack.Unpacker(object_hook=_decode, max_buffer_size=1 << 30)
        self._last_id = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.socket.close()

    def send(self, data):
        """Sends bytes as they are."""
        self.socket.sendall(data)

    def receive(self):
        """The next message. Raises EOFError once the server has closed the connection."""
        while True:
            for message in self._unpacker:
                return message
            data = self.socket.recv(1 << 20)
            if not data:
                raise EOFError("the server closed the connection")
            self._unpacker.feed(data)

    def notify(self, method, /, **args):
        self.send(pack([2, method, [args]]))

    def call(self, method, /, **args):
        """A request's result. Events that come first are kept in `events`."""
        self._last_id += 1
        self.send(pack([0, self._last_id, method, [args]]))
        while (message := self.receive())[0] == 2:
            self.events.append((message[1], message[2][0]))
        kind, msgid, error, result = message
        assert (kind, msgid) == (1, self._last_id)
        if error is not None:
            raise RpcError(error)
        return result

    def event(self):
        """Waits for the next event, and returns its name and its map."""
        if self.events:
            return self.events.popleft()
        kind, name, (payload,) = self.receive()
        assert kind == 2
        return name, payload

    def picture(self, **args):
        """A screenshot, as a (height, width, 4) array of bytes."""
        shot = self.call("screenshot", format="rgba", **args)
        return np.frombuffer(shot["data"], np.uint8).reshape(shot["height"], shot["width"], 4)
