"""What `drop` and `reconnect` cost a job, from Python and from C."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from programs import (
    BASELINE,
    BENCH,
    BUILD,
    PARITY,
    baseline_python,
    baseline_server,
    figures_from,
    server,
)
from result import Result, ms

Command = list[str | Path]
JOBS: dict[str, Command] = {
    "Python": [sys.executable, "long_job.py"],
    "C": [BUILD / "bench-long-job"],
}
TURNS = 5


def stopped_viewer() -> list[Result]:
    """As `stopped-viewer`, from C."""
    with server() as scene:
        figures = figures_from(*JOBS["C"], "stopped", scene.address, str(scene.pid))
    step, copy = figures["step"], figures["copy"]
    measure = "A C job's step while its viewer is stopped, 1M rows"
    return [Result(measure, ms(step), f"one copy of its arrays {ms(copy)}", step / copy, "≤", 1.5)]


def _baseline_jobs(folder: str) -> dict[str, Command]:
    client, program = BASELINE / "clients/c", Path(folder, "job")
    compiler = (
        "cc -O3 -pthread -o $0 $@ $(pkg-config --libs msgpack-c || pkg-config --libs msgpack)"
    )
    words = [f"-I{client / 'include'}", BENCH / "long_job.c", *client.glob("src/*.c")]
    subprocess.run(
        ["sh", "-c", compiler, program, *map(str, words)], check=True, capture_output=True
    )
    path = baseline_python()[1]["PYTHONPATH"]
    return {"Python": ["env", f"PYTHONPATH={path}", *JOBS["Python"]], "C": [program]}


def small_updates() -> list[Result]:
    """An opacity and a row's value by turns, until a `sync` returns."""
    results = []
    with tempfile.TemporaryDirectory() as folder, server() as ours, baseline_server() as theirs:
        for language, old in _baseline_jobs(folder).items():
            pairs = (JOBS[language], ours), (old, theirs)
            turns = [
                [figures_from(*job, "small", scene.address) for job, scene in pairs]
                for _ in range(TURNS)
            ]
            calls, busy = (
                np.median([[one[key] for one in turn] for turn in turns], axis=0)
                for key in ("call", "busy")
            )
            new, before = (
                f"{1e-3 / calls[i]:.0f}k/s ({busy[i] * 1e6:.1f} µs of the client's)" for i in (0, 1)
            )
            measure = f"Small updates with `drop` and `reconnect`, from {language}"
            results.append(
                Result(measure, new, f"the baseline {before}", calls[1] / calls[0], "≥", PARITY)
            )
    return results


def absent_viewer() -> list[Result]:
    """How far a job grows over 1M calls with no viewer. It holds 1M rows, and edits single ones,
    replaces all, steps, and makes and removes small objects."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for language, job in JOBS.items():
            figures = figures_from(*job, "away", f"unix:{folder}/absent")
            growth, allowed = figures["growth"] / 1e6, 2.5 * figures["scene"] / 1e6 + 32
            measure = f"A job's memory after 1M calls with no viewer, from {language}"
            against = f"2.5 times its scene, plus 32 MB: {allowed:.0f} MB"
            results.append(Result(measure, f"{growth:.0f} MB", against, growth / allowed, "≤", 1))
    return results


ROWS = {
    "stopped-viewer-c": stopped_viewer,
    "long-job-updates": small_updates,
    "absent-viewer": absent_viewer,
}
