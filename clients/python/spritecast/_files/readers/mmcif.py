"""The Protein Data Bank's CIF files, through gemmi.

chemfiles would give the archive's own residue numbers and chains, and not the authors'.
"""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from ..._extras import require
from ..model import cell_origin
from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Table
from ..text.line_reader import Lines, Stream, plain
from . import chemfiles_formats

# Each column, and the items that may hold it, best first.
_TEXTS = {
    "species": ["type_symbol"],
    "name": ["auth_atom_id", "label_atom_id"],
    "resname": ["auth_comp_id", "label_comp_id"],
    "chain": ["auth_asym_id", "label_asym_id"],
    "icode": ["pdbx_pdb_ins_code"],
    "altloc": ["label_alt_id"],
}
_NUMBERS = {
    "resid": ["auth_seq_id", "label_seq_id"],
    "occupancy": ["occupancy"],
    "bfactor": ["b_iso_or_equiv"],
    "charge": ["pdbx_formal_charge", "formal_charge"],
}
# What chemfiles needs to find the bonds of standard residues.
_FOR_BONDS = ("type_symbol", "label_atom_id", "label_comp_id", "label_asym_id", "label_seq_id")
_CELL = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")

_Items = dict[str, Array]  # texts, of which a missing one is empty


def read(file: File) -> Loads:
    held = file.hold(lambda: _parsed(file.path))

    def load(k: int) -> Table:
        items, models, edges = held()
        table = _table({name: column[models[k]] for name, column in items.items()})
        table.cell = None if edges is None else cell_origin.at_zero(edges)
        return table

    return counted(len(held()[1]), load)


def _parsed(path: str) -> tuple[_Items, list[Array], Array | None]:
    """The atoms' items, each model's rows, and the cell's edges."""
    cif = require("gemmi", "files").cif
    try:
        document = cif.read_string(plain(Lines(Stream(path))))
    except (ValueError, RuntimeError) as error:
        raise ValueError(re.sub(r"^\w+:(\d+)\S*", r"line \1:", str(error))) from None
    blocks = [block for block in document if len(block.find_values("_atom_site.Cartn_x"))]
    if not blocks:
        raise FileError("it has no atoms: _atom_site.Cartn_x is missing")
    if len(blocks) > 1:
        log.warning("of its %d data blocks with atoms, only the first is read", len(blocks))
    category = blocks[0].get_mmcif_category("_atom_site.")
    items = {name.lower(): _texts(values) for name, values in category.items()}
    numbers = items.get("pdbx_pdb_model_num", np.zeros(len(items["cartn_x"]), str)).astype(str)
    models = [np.flatnonzero(numbers == number) for number in dict.fromkeys(numbers.tolist())]
    cell = [cif.as_number(blocks[0].find_value(f"_cell.{name}") or "?") for name in _CELL]
    if not np.min(cell[:3]) > 1:  # A cube of 1 Å stands for none.
        return items, models, None
    return items, models, chemfiles_formats.edges_of(cell[:3], np.nan_to_num(cell[3:], nan=90))


def _texts(values: list[Any]) -> Array:
    return np.array([value or "" for value in values], object)


def _numbers(texts: Array) -> Array:
    try:
        return np.where(texts == "", "nan", texts).astype(float)
    except ValueError:  # as with an uncertainty in brackets
        return np.array(list(map(require("gemmi", "files").cif.as_number, texts)))


def _table(items: _Items) -> Table:
    if missing := [axis for axis in "yz" if f"cartn_{axis}" not in items]:
        raise FileError(f"_atom_site.Cartn_{missing[0]} is missing")
    table = Table.of({a: _numbers(items[f"cartn_{a}"]) for a in "xyz"}, atomic=True, units="Å")
    for name, choices in (_TEXTS | _NUMBERS).items():
        column = next((items[one] for one in choices if one in items and items[one].any()), None)
        if column is None:
            continue
        if name == "species":
            column = np.array([symbol.capitalize() for symbol in column], object)
        elif name in _NUMBERS:
            column = _numbers(column)
            whole = name == "resid" and np.isfinite(column).all()
            column = column.astype(np.int64) if whole else column
        table.add(name, column)
    if items.keys() >= set(_FOR_BONDS):
        table.bonds = _standard_bonds(items)
    return table


def _standard_bonds(items: _Items) -> Array | None:
    columns = [items[name] for name in _FOR_BONDS]
    rows = np.flatnonzero(np.all([column != "" for column in columns], axis=0))
    if not len(rows):
        return None
    names = (*_FOR_BONDS, "Cartn_x", "Cartn_y", "Cartn_z", "pdbx_PDB_model_num")
    head = [f"_atom_site.{name}" for name in names]
    cells = zip(*(column[rows] for column in columns), strict=True)
    lines = ["\0".join(row).replace(" ", "_").replace("\0", " ") + " 0 0 0 1" for row in cells]
    pairs = chemfiles_formats.bonds_in("mmCIF", "\n".join(["data_a", "loop_", *head, *lines, "#"]))
    return rows[pairs] if len(pairs) else None
