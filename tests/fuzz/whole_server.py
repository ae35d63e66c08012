"""Sends a real server the conformance cases' calls, mixed and mutated, by each of its transports.

It reaches what the libFuzzer targets do not: questions, input, uploads in parts, and the sockets.
The server must stay up, keep answering and exit cleanly. Usage: whole_server SERVER SECONDS [SEED]
"""

import itertools
import math
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path

from fuzz.cases import RUNS
from reliability.local import LocalWire, SharedWire
from spritecast._conformance.codec import encode
from support.server import Server
from support.wire import Wire

EDGES = [None, True, 0, -1, 1, 2, 255, 4096, 2**31, 2**64 - 1, 0.5, 1e-300, 1e38, -1e308, math.nan]
EDGES += [math.inf, "", "a", "\n" * 40, b"\xff", [], {}]
SHORT_RUN = 300


def _gather(value, path, found):
    if isinstance(value, dict):
        found[path] += value.items()
        for key, inner in value.items():
            _gather(inner, (*path, key), found)


# For each map, by its method and keys: the entries that some case gives it.
ENTRIES = defaultdict(list)
for method, params in itertools.chain(*RUNS):
    for args in params:
        _gather(args, (method,), ENTRIES)


def mutated(value, path, dice):
    if isinstance(value, dict):
        value = {key: mutated(inner, (*path, key), dice) for key, inner in value.items()}
        others = ENTRIES.get(path, [])
        return value | dict(dice.sample(others, min(len(others), dice.choice([0, 0, 0, 1, 3]))))
    if dice.random() < 0.02:
        return dice.choice(EDGES)
    if isinstance(value, list) and len(value) < 10:
        return [mutated(item, path, dice) for item in value]
    if isinstance(value, int | float) and not isinstance(value, bool) and dice.random() < 0.05:
        return value * dice.choice([-1, 1e-9, 0.5, 100.0, 1e30])
    return value


def one_round(server, path, dice, tally):
    wire = dice.choice(
        [
            lambda: Wire(server.address),
            lambda: LocalWire(path),
            lambda: SharedWire(path, dice.choice([13, 4096])),
        ]
    )()
    calls = [call for run in dice.sample(RUNS, 3) for call in run]
    calls.append(("screenshot", [{"overlay": True, "format": "rgba"}]))
    # A slow call is abandoned, and the server must then give it up.
    with wire, suppress(TimeoutError, EOFError, ConnectionError):
        wire.socket.settimeout(2)
        for method, params in calls:
            wire.send(encode([0, 1, method, mutated(params, (method,), dice)]))
            while (reply := wire.receive())[0] == 2:
                tally["events"] += 1
            tally["refused" if reply[2] else "accepted"] += 1
        if isinstance(wire, SharedWire):
            wire.memory[:4096] = dice.randbytes(4096)
            for _ in range(3):
                place = dice.choice([0, 4, 7, wire.inward - 8]), dice.choice([8, 4096, *EDGES])
                wire.socket.sendall(encode([dice.choice([3, 5]), *place]))
    with Wire(server.address) as wire:
        wire.call("clear")
        wire.call("screenshot", size=[8, 8])


def main(program, seconds, first=0):
    """With no time, it does a short run. A round's number is its seed."""
    tally, end = Counter(), time.monotonic() + (float(seconds) or 8)
    with tempfile.TemporaryDirectory() as folder:
        path, log = Path(folder, "socket"), Path(folder, "log")
        flags = ["--listen", "127.0.0.1:0", "--listen", f"unix:{path}", "--size", "96x64"]
        flags += ["--backend", "cpu", "--max-memory", "256M", "--record", Path(folder, "run.scast")]
        server = Server(program, log, *flags)
        seed = int(first)
        try:
            while time.monotonic() < end and (float(seconds) or seed < SHORT_RUN):
                one_round(server, path, random.Random(seed), tally)
                seed += 1
            server.stop()
        except BaseException:
            print(f"round {seed} failed. The server's log ends:\n{server.log()[-6000:]}")
            server.kill()
            raise
    assert tally["accepted"] > tally["refused"] > 0, tally
    print(f"{seed - int(first)} rounds: {dict(tally)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
