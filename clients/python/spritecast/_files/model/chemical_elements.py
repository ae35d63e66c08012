"""The chemical elements: which one an atom is, and its usual colour and size, from ASE's tables."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from ..._extras import require
from .table import Array

# A massless point of a water model, or a lone pair.
SITE = "site"

_SITES = re.compile(r"MW\d*|EP(W|\d*)|LP[A-Z]?\d*|DUM\w*|OM|M|MN[123]|MC[BGDE]\d*|MNZ\d")
_CHARMM_IONS = {"SOD": "Na", "CLA": "Cl", "POT": "K", "CAL": "Ca", "CES": "Cs", "LIT": "Li"}
_CHARMM_IONS |= {"RUB": "Rb", "BAR": "Ba"}
# Within a molecule, CA, CD, HG, NE and the like are carbon, hydrogen and nitrogen.
_NEVER_ORGANIC = ("Cl", "Cu", "Se", "Si", "Ni")
_AMINO_ACIDS = re.compile(
    "ALA|ARG|AS[NP]|CY[SX]|GL[NUY]|HI[SDEP]|HS[DEP]|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL"
)


@lru_cache(maxsize=4096)
def number(label: str) -> int:
    """The atomic number that a label such as `Cl`, `CL`, `O2` or `Na+` stands for, or 0."""
    symbol = re.fullmatch(r"([A-Za-z]{1,2})[\d_+-]*", label)
    if not symbol:
        return 0
    return int(require("ase.data", "files").atomic_numbers.get(symbol[1].capitalize(), 0))


def of_mass(mass: float) -> str:
    """The element that weighs this many daltons, or "".

    Tables of atomic weights differ by less than a united atom does from the element next to it, as
    CH4 from oxygen and CH2 from nitrogen. A mass with one decimal or none has been rounded.
    """
    tolerance = 0.1 if round(mass, 1) == mass else max(0.01, 7e-4 * mass)
    data = require("ase.data", "files")
    misses = np.abs(data.atomic_masses[1:97] - mass)
    return str(data.chemical_symbols[misses.argmin() + 1]) if misses.min() < tolerance else ""


def may_be_ion(residues: Sequence[str] | Array) -> Array:
    """By their names. In a trace of a protein's backbone, each residue is one CA, a carbon."""
    amino_acids = [name for name in set(residues) if _AMINO_ACIDS.fullmatch(name)]
    return np.isin(residues, amino_acids, invert=True)


@lru_cache(maxsize=4096)
def of_atom(name: str, *, alone: bool, mass: float | None = None) -> str:
    """The element behind a force field's name for an atom, or else that name.

    `alone` says that it is a residue by itself, as an ion is. Masses only settle a doubt, since
    force fields move mass to hydrogens, or merge them into carbons.
    """
    letters = re.split("[^A-Za-z]", name.lstrip("0123456789"))[0]
    if mass == 0 or (mass is None and not alone and _SITES.fullmatch(name)):
        return SITE
    one, two = letters[:1].upper(), letters[:2].capitalize()
    if mass and (weighed := of_mass(mass)) and (alone or weighed in (one, two)):
        return weighed
    if alone and letters in _CHARMM_IONS:
        return _CHARMM_IONS[letters]
    inorganic = alone or letters == two or one not in "HCNOSP" or two in _NEVER_ORGANIC
    if len(letters) == 2 and number(two) and inorganic:
        return two
    return one if one and (one in "HCNOSPF" or (letters == one and number(one))) else name


def color(atomic_number: int) -> list[float]:
    colors = require("ase.data.colors", "files").jmol_colors
    return [float(part) for part in colors[min(atomic_number, len(colors) - 1)]]


def radius(label: str) -> float:
    """The covalent radius in ångströms: carbon's for what is no element, and 0 for a site."""
    radii = require("ase.data", "files").covalent_radii
    return 0.0 if label == SITE else float(radii[number(label) or 6])


def diameter(label: str) -> float:
    """In ångströms, such that bonded atoms touch and the smallest are still easy to see."""
    return 0.2 if label == SITE else 2 * max(radius(label), 0.4)
