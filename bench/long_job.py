"""As long_job.c, through whichever `spritecast` is imported: long_job.py small|away ADDRESS."""

import json
import sys
import time
from pathlib import Path

import numpy as np

import spritecast as sc

ROWS, SMALL_CALLS = 1_000_000, 10_000


def small(scene: sc.Scene) -> dict[str, float]:
    cloud = scene.create("cloud", np.zeros((1000, 3)), value=np.zeros(1000))
    scene.sync()
    start, busy = time.perf_counter(), time.process_time()
    for number in range(SMALL_CALLS // 2):
        cloud.update(opacity=number / SMALL_CALLS)
        cloud[number % 1000].update(value=0.5)
    scene.sync()
    return {
        "call": (time.perf_counter() - start) / SMALL_CALLS,
        "busy": (time.process_time() - busy) / SMALL_CALLS,
    }


def _peak_bytes() -> int:
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def away(scene: sc.Scene) -> dict[str, float]:
    xyz, values = np.ones((ROWS, 3), np.float32), np.ones(ROWS, np.float32)
    before = _peak_bytes()
    cloud = scene.create("cloud", xyz, value=values)
    for number in range(250_000):
        scene.create(f"bullet{number}", xyz[:1]).remove()
        if number % 1000:
            cloud[number * 997 % ROWS].update(value=0.5)
        else:
            cloud.update(xyz, value=values)
        scene.step()
    return {"growth": _peak_bytes() - before, "scene": xyz.nbytes + values.nbytes}


if __name__ == "__main__":
    with sc.connect(sys.argv[2], drop=True, reconnect=True) as job:
        print(json.dumps({"small": small, "away": away}[sys.argv[1]](job)))
