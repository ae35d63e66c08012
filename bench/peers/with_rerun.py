"""Rerun's Python SDK, logging to a relay on loopback. No viewer competes with it for the cores."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import rerun as rr
import rerun_cli

import cloud
from timing import median_seconds

# The program itself: the `rerun` command is a wrapper, which would leave it running.
RERUN = str(Path(rerun_cli.__file__).with_name("rerun"))
BIG_UPDATES = 10
SMALL_UPDATES = 5000


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_for(port: int) -> None:
    for _ in range(300):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)
    raise TimeoutError("Rerun's relay did not start")


@contextmanager
def _relay() -> Iterator[int]:
    # Analytics are a stored setting. A throwaway home keeps the user's own settings as they are.
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_CONFIG_HOME=home, XDG_DATA_HOME=home, XDG_CACHE_HOME=home)
        subprocess.run([RERUN, "analytics", "disable"], check=True, capture_output=True)
        port = _free_port()
        command = [RERUN, "--serve-relay", "--bind", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as relay:
            try:
                _wait_for(port)
                yield port
            finally:
                relay.terminate()


def ingest(count: int) -> dict[str, float]:
    many, one = cloud.positions(count), cloud.positions(1)
    with _relay() as port:
        recording = rr.RecordingStream("bench")
        recording.connect_grpc(f"rerun+http://127.0.0.1:{port}/relay")

        def send(xyz: cloud.Positions, times: int) -> None:
            for _ in range(times):
                recording.log(f"cloud{len(xyz)}", rr.Points3D(xyz))
            recording.flush()

        (big,) = median_seconds(lambda: send(many, BIG_UPDATES), seconds=2)
        (small,) = median_seconds(lambda: send(one, SMALL_UPDATES), seconds=2)
        recording.disconnect()
    return {"points_per_s": count * BIG_UPDATES / big, "updates_per_s": SMALL_UPDATES / small}
