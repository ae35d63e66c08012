"""A seed's program, from tests/random_program.c, as calls that the server under test knows."""

import subprocess
from typing import NamedTuple

import msgpack
import numpy as np

from reliability.simulation.tree import tables
from support.native import ROOT

GENERATOR = ROOT / "build/spritecast-random-program"
# These leave nothing in a scene.
QUESTIONS = {"hello", "sync", "screenshot", "pick", "query", "collide", "get", "list", "stats"}
QUESTIONS |= {"subscribe", "input", "playback", "timeline", "panel", "series", "export"}
# These say how calls travel, and the route `shared-memory` adds them.
TRANSPORT = {"batch", "part"}
ROW_NUMBERS = {"indices", "pairs", "order", "codes", "marks", "sequence"}


class Call(NamedTuple):
    method: str
    args: dict

    def __repr__(self):
        with np.printoptions(precision=3, threshold=12, edgeitems=1):
            return " ".join(f"{self.method} {self.args}".split())

    @property
    def label(self):
        """That of a step mark. No two of a program's are the same."""
        return self.args["label"] if self.method == "step" else None


def _decode(mapping):
    if mapping.keys() == {"dtype", "shape", "data"}:
        shape = [int(side) for side in mapping["shape"]]
        rows = np.frombuffer(mapping["data"], mapping["dtype"]).reshape(shape)
        return rows.ravel() if shape[1:] == [1] else rows
    for key in ROW_NUMBERS & mapping.keys():
        if isinstance(mapping[key], np.ndarray):
            mapping[key] = mapping[key].astype("i8")
    columns = mapping if "integers" in mapping else mapping.get("data") or {}
    for name, column in columns.items():
        if isinstance(column, list) and {*map(type, column)} == {int} and max(column) < 2**63:
            columns[name] = np.array(column, "i8")  # As C must send it.
    return mapping


def _known(args, keys, parent=""):
    known = {}
    for name, value in args.items():
        if rule := keys.get(path := parent + name):
            is_map = rule["type"] == "MAP" and value is not None
            known[name] = _known(value, keys, f"{path}.") if is_map else value
    return known


def generate(seed, large=False):
    """A large program has objects of more than one block of rows."""
    messages = msgpack.Unpacker(object_hook=_decode, max_buffer_size=1 << 30)
    messages.feed(subprocess.check_output([GENERATOR, str(seed), *["large"] * large]))
    calls = [
        Call(method, _known(args, tables()[method]))
        for _, method, [args] in messages
        if method in tables() and (args or method != "camera")  # That would be a question.
    ]
    for number, call in enumerate(call for call in calls if call.method == "step"):
        call.args["label"] = str(number)
    return calls


def _paths(args, parent):
    for name, value in args.items():
        if value is not None:
            yield f"{parent}.{name}"
        if isinstance(value, dict):
            yield from _paths(value, f"{parent}.{name}")


def keys_never_sent(seeds):
    """The methods and keys in the server's tables that none of these programs has."""
    missing = {
        path
        for method, keys in tables().items()
        if method not in QUESTIONS | TRANSPORT
        for path in (method, *(f"{method}.{key}" for key in keys.keys() - TRANSPORT))
    }
    for seed in seeds:
        for method, args in generate(seed):
            missing.difference_update([method], _paths(args, method))
        if not missing:
            break
    return sorted(missing)
