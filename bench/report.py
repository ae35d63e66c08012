"""Keeps the runs, and writes the tables and the chart of the docs from them."""

import json
import os
import platform
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from textwrap import fill

from matplotlib.figure import Figure

from programs import BENCH, ROOT
from result import Result, middle
from rows import ROWS

RESULTS = BENCH / "results.json"
PERFORMANCE, BENCHMARKS = ROOT / "docs" / "performance.md", ROOT / "docs" / "benchmarks.md"
CHART = ROOT / "docs" / "images" / "performance.png"
HEADER = ["measure", "spritecast", "against", "figure", "target", ""]
# The pages choose the rows of each of their tables. The methods of `figures` stand apart.
FIGURES, SECTION, METHODS = (
    re.compile(rf"(<!-- {name}:? (.*?)-->\n).*?(\n<!-- end of {name} -->)", re.DOTALL)
    for name in ("figures", "rows", "methods")
)
PANELS = {
    "Opaque discs": ("cloud", "gl"),
    "Blended (only spritecast sorts)": ("alpha",),
    "Spheres": ("spheres",),
}

Results = dict[str, list[Result]]
Machines = dict[str, str]  # by row


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    name = re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine()
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{len(os.sched_getaffinity(0))} cores of {name}, {system}"


def _merge(fresh: Results, again: bool) -> tuple[Results, Machines]:
    """Rows that were not run keep their runs. A row's runs are all from one machine."""
    stored = json.loads(RESULTS.read_text(encoding="utf-8"))
    rows, machines = stored["runs"], stored["machines"]
    for name, results in fresh.items():
        earlier = rows[name] if again and results and machines.get(name) == machine() else []
        rows[name] = [*filter(None, earlier), [asdict(result) for result in results]]
        machines[name] = machine()
    rows = {name: rows[name] for name in ROWS if name in rows}
    machines = {name: machines[name] for name in rows}
    text = json.dumps({"machines": machines, "runs": rows}, ensure_ascii=False)
    RESULTS.write_text(text.replace('{"measure"', '\n{"measure"') + "\n", encoding="utf-8")
    middles = {
        name: [middle([Result(**run) for run in line]) for line in zip(*runs, strict=True)]
        for name, runs in rows.items()
    }
    return middles, machines


def _measured_on(machines: Machines) -> str:
    usual, *others = (name for name, _ in Counter(machines.values()).most_common())
    sentences = [f"Measured on {usual}."]
    for other in others:
        names = ", ".join(f"`{name}`" for name, used in machines.items() if used == other)
        sentences.append(f"On {other}: {names}.")
    return " ".join(sentences)


def _table(header: list[str], lines: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(line)} |" for line in [header, ["---"] * len(header), *lines])


def _methods(names: list[str]) -> str:
    methods = [" ".join([f"- `{name}`:", *str(ROWS[name].__doc__).split()]) for name in names]
    return "\n".join(fill(line, 110, subsequent_indent="  ") for line in methods)


def _figures(names: list[str], results: Results) -> str:
    return _table(HEADER, [result.cells() for name in names for result in results.get(name, [])])


def _section(names: list[str], results: Results) -> str:
    lines = [[f"`{name}`", *result.cells()] for name in names for result in results.get(name, [])]
    return f"{_table(['row', *HEADER], lines)}\n\n{_methods(names)}"


def _placed(page: Path, marks: re.Pattern[str]) -> list[str]:
    found = marks.findall(page.read_text(encoding="utf-8"))
    return [name for _, names, _ in found for name in names.split()]


def _rewrite(page: Path, marks: re.Pattern[str], write: Callable[[list[str]], str]) -> None:
    text = page.read_text(encoding="utf-8")
    page.write_text(marks.sub(lambda at: at[1] + write(at[2].split()) + at[3], text), "utf-8")


def _draw_chart(results: Results, measured_on: str) -> None:
    figure = Figure(figsize=(11, 3.1), dpi=130, layout="constrained")
    figure.suptitle("One million sprites, all moved and read back in every frame")
    figure.supxlabel(f"frames a second on {measured_on}", fontsize=9)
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


def unpublished() -> list[str]:
    """The rows that have no place on a page, or no method to give there."""
    placed = _placed(PERFORMANCE, FIGURES) + _placed(BENCHMARKS, SECTION)
    return [name for name, row in ROWS.items() if name not in placed or not row.__doc__]


def publish(fresh: Results, again: bool) -> None:
    results, machines = _merge(fresh, again)
    page = BENCHMARKS.read_text(encoding="utf-8")
    page = re.sub(r"^Measured on .*", _measured_on(machines), page, flags=re.MULTILINE)
    BENCHMARKS.write_text(page, encoding="utf-8")
    _rewrite(PERFORMANCE, FIGURES, lambda names: _figures(names, results))
    _rewrite(BENCHMARKS, SECTION, lambda names: _section(names, results))
    _rewrite(BENCHMARKS, METHODS, lambda _: _methods(_placed(PERFORMANCE, FIGURES)))
    _draw_chart(results, machines["cloud"])
