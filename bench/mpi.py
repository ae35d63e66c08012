"""The bytes that pass between MPI ranks for one merged picture, as the particles multiply.

Open MPI's own monitoring counts them. Two runs differ only in how many pictures they merge, so
the difference leaves out the start-up traffic.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import cloud
import programs
import spritecast.mpi

RANKS = 4
COUNTS = (10_000, 1_000_000, 10_000_000)
PICTURES = 10
OPTIONS = {
    "pml": "ob1,monitoring",
    "btl": "self,vader",
    "btl_vader_single_copy_mechanism": "none",
    "oob_tcp_if_include": "lo",
    "pml_monitoring_enable": "1",
    "pml_monitoring_enable_output": "3",
}


def rank_main(blend: str, count: int, pictures: int) -> None:
    from mpi4py import MPI  # Importing it starts MPI, which the launcher must not do.

    comm = MPI.COMM_WORLD
    share = count // comm.size
    with programs.server(threads=1) as scene:
        xyz, colors = cloud.positions(share, comm.rank), cloud.colors(share)
        scene.create("cloud", xyz, color=colors, size_px=cloud.SIZE_PX)
        scene.call("update", id="cloud", style={"blend": blend})
        seconds = []
        for _ in range(pictures):
            start = time.perf_counter()
            picture = spritecast.mpi.screenshot(scene, comm)
            seconds.append(time.perf_counter() - start)
    if picture is not None:
        whole = np.concatenate([cloud.positions(share, rank) for rank in range(comm.size)])
        cloud.check_picture(picture, whole)
        print(json.dumps(statistics.median(seconds)))


def launch(blend: str, count: int, pictures: int) -> tuple[int, float]:
    """All bytes that any rank sent, and the median seconds a picture."""
    with tempfile.TemporaryDirectory() as folder:
        options = OPTIONS | {"pml_monitoring_filename": f"{folder}/sent"}
        env = os.environ | {f"OMPI_MCA_{key}": value for key, value in options.items()}
        env |= {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
        command = ["mpiexec", "--oversubscribe", "--timeout", "300", "-n", str(RANKS)]
        command += [sys.executable, "-m", "mpi4py", __file__, blend, str(count), str(pictures)]
        output = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=True).stdout
        # A line for each pair of ranks: E, from, to, "N bytes", ...
        reports = [path.read_text() for path in Path(folder).iterdir()]
        rows = [line.split() for report in reports for line in report.splitlines()]
        sent = sum(int(row[3]) for row in rows if row[:1] == ["E"])
    cloud.check(len(reports) == RANKS and sent, "Open MPI's monitoring counted nothing")
    return sent, json.loads(output)


def main() -> None:
    print(f"{RANKS} ranks, {cloud.WIDTH}x{cloud.HEIGHT}")
    print(f"{'blend':<9}{'particles':>12}{'bytes a picture':>18}{'ms a picture':>14}")
    for blend in ("opaque", "additive"):
        totals = []
        for count in COUNTS:
            first, _ = launch(blend, count, 1)
            sent, seconds = launch(blend, count, 1 + PICTURES)
            totals.append((sent - first) / PICTURES)
            print(f"{blend:<9}{count:>12,}{totals[-1]:>18,.0f}{seconds * 1e3:>14.0f}", flush=True)
        cloud.check(max(totals) < 1.001 * min(totals), "the traffic depends on the particles")


if __name__ == "__main__":
    if "OMPI_COMM_WORLD_RANK" in os.environ:
        rank_main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
    else:
        main()
