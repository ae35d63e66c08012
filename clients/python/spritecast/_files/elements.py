"""The chemical elements' usual colours and sizes, from ASE's tables."""

from __future__ import annotations

import re

from .._extras import require


def number(label: str) -> int:
    """The atomic number that a label such as `Cl`, `CL`, `O2` or `Na+` stands for, or 0."""
    symbol = re.fullmatch(r"([A-Za-z]{1,2})[\d_+-]*", label)
    if not symbol:
        return 0
    return int(require("ase.data", "files").atomic_numbers.get(symbol[1].capitalize(), 0))


def color(atomic_number: int) -> list[float]:
    colors = require("ase.data.colors", "files").jmol_colors
    return [float(part) for part in colors[min(atomic_number, len(colors) - 1)]]


def diameter(atomic_number: int) -> float:
    """In ångströms, such that bonded atoms touch and the smallest are still easy to see."""
    return 2 * max(float(require("ase.data", "files").covalent_radii[atomic_number]), 0.4)
