"""One line of the published table."""

from dataclasses import dataclass, field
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

    @property
    def verdict(self) -> str:
        if self.bound is None:
            return ""
        met = self.value >= self.target if self.bound == "≥" else self.value <= self.target
        return "met" if met else "missed"

    def cells(self) -> list[str]:
        figure = f"{self.value:.0f}" if self.value >= 100 else f"{self.value:.3g}"
        target = f"{self.bound} {self.target:g} {self.unit}" if self.bound else "none"
        return [
            self.measure,
            self.ours,
            self.against,
            f"{figure} {self.unit}",
            target,
            self.verdict,
        ]


def fps(seconds: float) -> str:
    return f"{1 / seconds:.1f} fps"


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"
