"""Keeps the latest results, and writes the table and the chart of docs/performance.md from them."""

import json
import os
import platform
import re
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from programs import BENCH, ROOT
from result import Result
from rows import ROWS

RESULTS = BENCH / "results.json"
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "performance.png"
HEADER = ["row", "measure", "spritecast", "against", "figure", "target", ""]
PANELS = {"Opaque": ("cloud", "gl"), "Transparent (only spritecast sorts)": ("alpha",)}

Results = dict[str, list[Result]]


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine()
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{len(os.sched_getaffinity(0))} cores of {name}, {system}"


def _merge(fresh: Results) -> Results:
    """Rows that were not run keep their figures, unless those are from another machine."""
    stored = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    rows = stored["rows"] if stored.get("machine") == machine() else {}
    rows |= {name: [asdict(result) for result in results] for name, results in fresh.items()}
    rows = {name: rows[name] for name in ROWS if name in rows}
    text = json.dumps({"machine": machine(), "rows": rows}, indent=1, ensure_ascii=False)
    RESULTS.write_text(text + "\n", encoding="utf-8")
    return {name: [Result(**fields) for fields in row] for name, row in rows.items()}


def _table(results: Results) -> str:
    lines = [HEADER, ["---"] * len(HEADER)]
    for name, row in results.items():
        lines += [[f"`{name}`", *result.cells()] for result in row]
    table = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"Measured on {machine()}.\n\n{table}"


def _draw_chart(results: Results) -> None:
    figure = Figure(figsize=(9, 3.1), dpi=130, layout="constrained")
    figure.suptitle("One million sprites, all moved and read back in every frame")
    figure.supxlabel(f"frames a second on {machine()}", fontsize=9)
    panels = figure.subplots(1, len(PANELS), sharex=True, squeeze=False)[0]
    for axes, (title, names) in zip(panels, PANELS.items(), strict=True):
        # Where two rows have the same peer, the first row's figure counts.
        charted = [result for name in reversed(names) for result in results.get(name, [])]
        bars = {program: fps for result in charted for program, fps in result.bars.items()}
        programs = sorted(bars, key=bars.__getitem__)
        colors = ["#d9622b" if name.startswith("spritecast") else "#8d99a6" for name in programs]
        drawn = axes.barh(programs, [bars[name] for name in programs], 0.7, color=colors)
        axes.bar_label(drawn, fmt="%.1f", padding=3)
        axes.set_title(title, loc="left", fontsize=10)
        axes.margins(x=0.12)
        axes.tick_params(left=False)
        axes.spines[["top", "right"]].set_visible(False)
    CHART.parent.mkdir(exist_ok=True)
    figure.savefig(CHART)


def publish(fresh: Results) -> None:
    results = _merge(fresh)
    start, end = "<!-- table: written by scripts/bench -->", "<!-- end of table -->"
    before, rest = PAGE.read_text(encoding="utf-8").split(start)
    after = rest.split(end)[1]
    PAGE.write_text(f"{before}{start}\n{_table(results)}\n{end}{after}", encoding="utf-8")
    _draw_chart(results)
