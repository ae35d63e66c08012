"""What a server tells of its scene, and the first difference between two such reports."""

import socket

import msgpack
import numpy as np

from reliability.simulation.tree import SIDE
from support.wire import pack

EXTRA = "~"  # It starts the ids of invisible objects that are no part of a program.


class Observer:
    """A plain socket. It sends many requests at once, and leaves typed arrays as their bytes."""

    def __init__(self, server, patience=60):
        self._socket = socket.create_connection(("127.0.0.1", server.port), patience)
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = msgpack.Unpacker(max_buffer_size=1 << 30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()

    def ask(self, *calls):
        """An `(error, result)` for each."""
        self._socket.sendall(b"".join(pack([0, 0, method, [args]]) for method, args in calls))
        replies = []
        while len(replies) < len(calls):
            data = self._socket.recv(1 << 16)
            assert data, "the server closed the connection"
            self._replies.feed(data)
            replies += [reply[2:] for reply in self._replies]
        return replies

    def results(self, *calls):
        replies = self.ask(*calls)
        assert not any(error for error, _ in replies), (calls, [error for error, _ in replies])
        return [result for _, result in replies]

    def scene(self, pictures=("picture",)):
        options = {"picture": {}, "figure": {"overlay": "figure"}}
        listed, camera, clock, panel, *shots = self.results(
            ("list", {"details": True}),
            ("camera", {}),
            ("clock", {}),
            ("panel", {}),
            *(("screenshot", {"format": "rgba", **options[name]}) for name in pictures),
        )
        ids = [item["id"] for item in listed.pop("objects") if not item["id"].startswith(EXTRA)]
        objects = dict(zip(ids, self.results(*(("get", {"id": id}) for id in ids)), strict=True))
        for got in objects.values():
            if got["style"]["blend"] == "density":
                del got["style"]["range"]  # It is that of the last picture that showed it.
        names = listed.pop("_series", ())
        series = self.results(*(("series", {"name": name}) for name in names))
        return {
            "time": clock["time"],
            "ids": ids,
            "get": objects,
            "camera": camera,
            "view": listed | {key: panel[key] for key in ("title", "navigation")},
            "series": dict(zip(names, series, strict=True)),
            "controls": panel["controls"],
            **{name: shot["data"] for name, shot in zip(pictures, shots, strict=True)},
        }


def pixels(data):
    return np.frombuffer(data, np.uint8).reshape(SIDE, SIDE, 4)


def picture_difference(actual, expected, levels=0, allowed=0):
    """None if at most `allowed` pixels differ by more than `levels`."""
    wrong = np.argwhere(np.abs(actual.astype(int) - expected).max(axis=2) > levels)
    if len(wrong) <= allowed:
        return None
    y, x = wrong[0]
    return f"{len(wrong)} pixels differ: ({x}, {y}) is {actual[y, x]}, not {expected[y, x]}"


def _array_difference(actual, expected):
    if (forms := [(one["dtype"], one["shape"]) for one in (actual, expected)])[0] != forms[1]:
        return "is {}, not {}".format(*forms)
    ours, theirs = (
        np.frombuffer(one["data"], one["dtype"]).reshape(one["shape"]) for one in (actual, expected)
    )
    wrong = np.argwhere((ours != theirs) & ((ours == ours) | (theirs == theirs)))
    if not len(wrong):
        return None
    row = wrong[0][0]
    return f"row {row} is {ours[row].tolist()}, not {theirs[row].tolist()}"


def difference(actual, expected, path=""):
    """The first, in words, or None. At the top, only what `actual` has is compared."""
    if actual == expected or (isinstance(actual, list) and repr(actual) == repr(expected)):  # NaN
        return None
    if isinstance(actual, bytes):
        return f"{path}: {picture_difference(pixels(actual), pixels(expected))}"
    if not (isinstance(actual, dict) and isinstance(expected, dict)):
        return f"{path} is {actual!r:.200}, not {expected!r:.200}"
    if path and actual.keys() != expected.keys():
        return f"{path} has {sorted(actual)}, not {sorted(expected)}"
    if "dtype" in actual:
        wrong = _array_difference(actual, expected)
        return wrong and f"{path} {wrong}"
    found = (difference(actual[key], expected[key], f"{path}.{key}".lstrip(".")) for key in actual)
    return next(filter(None, found), None)
