"""One line of the published table."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Result:
    """`value`, in `unit`, is what the target bounds. `ours` and `against` show where it is from."""

    measure: str
    ours: str
    against: str
    value: float
    bound: Literal["≥", "≤"] | None = None
    target: float = 0
    unit: str = "\N{MULTIPLICATION SIGN}"
    # Frames a second by program, for the chart.
    bars: dict[str, float] = field(default_factory=dict)
    # The values of all runs, where there were several. This result is then the middle one.
    runs: list[float] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        if self.bound is None:
            return ""
        met = self.value >= self.target if self.bound == "≥" else self.value <= self.target
        return "met" if met else "missed"

    def cells(self) -> list[str]:
        figure = f"{_short(self.value)} {self.unit}"
        if self.runs:
            figure += f" ({_short(min(self.runs))} to {_short(max(self.runs))})"
        target = f"{self.bound} {self.target:g} {self.unit}" if self.bound else "none"
        return [self.measure, self.ours, self.against, figure, target, self.verdict]


def _short(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def middle(runs: Sequence[Result]) -> Result:
    """The run with the median value."""
    ordered = sorted(runs, key=lambda run: run.value)
    values = [run.value for run in runs] if len(runs) > 1 else []
    return replace(ordered[len(runs) // 2], runs=values)


def fps(seconds: float) -> str:
    return f"{1 / seconds:.1f} fps"


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
