"""The live page over MPI."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import cloud
import programs
import spritecast.mpi
from result import Result, ms

ROWS_SENT, STEPS = 1_000_000, 200


def rank_main() -> None:
    from mpi4py import MPI  # Importing it starts MPI, which the launcher must not do.

    comm, steps, refreshes = MPI.COMM_WORLD, [], []
    xyz = cloud.positions(ROWS_SENT // comm.size, comm.rank)
    with spritecast.mpi.spawn(comm, backend="cpu") as scene:
        sprites, view = scene.create("cloud", xyz), spritecast.mpi.web(scene, comm)
        for _ in range(STEPS):
            start = time.perf_counter()
            sprites.update(position=xyz)
            comm.Barrier()
            middle = time.perf_counter()
            view.refresh()
            steps.append(middle - start)
            refreshes.append(time.perf_counter() - middle)
        cloud.check(scene.stats()["frames"] == 0, "a picture was drawn for nobody")
    slowest = comm.reduce(statistics.mean(refreshes), op=max)
    if comm.rank == 0:
        print(json.dumps([slowest, statistics.median(steps)]))


def mpi_refresh() -> list[Result]:
    """Two ranks send half of 1M positions each, meet at a barrier, and call `view.refresh()`.

    Its time is the mean on the slower rank, as not every call costs the same.
    """
    allowed = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
    local = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}
    command = ["mpiexec", "--oversubscribe", "--bind-to", "none", "--timeout", "120", "-n", "2"]
    command += [sys.executable, "-m", "mpi4py", "-c", f"import {__name__} as m; m.rank_main()"]
    folder = Path(programs.__file__).parent
    output = subprocess.check_output(command, cwd=folder, env=os.environ | allowed | local)
    refresh, step = json.loads(output)
    measure, ours = "`view.refresh()` with nobody watching, 2 ranks", f"{refresh * 1e6:.1f} µs"
    return [Result(measure, ours, f"a step: {ms(step)}", 100 * refresh / step, "≤", 1, "%")]


ROWS = {"mpi-refresh": mpi_refresh}
