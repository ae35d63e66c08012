"""Finds the links in what LAMMPS' `dump local` writes: a row for each bond or contact."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from ..model import column_names, parts, periodic_cell, position_columns
from ..model.errors import FileError, log
from ..model.table import Array, Hints, Table

SIGNATURE = re.compile(rb"(?i)ITEM:\s*NUMBER\s+OF\s+(?!ATOMS)\w+\s")
_SAMPLE = 1000


def add_links(atoms: Table, entries: Table, hints: Hints) -> None:
    """Gives the atoms the entries as their bonds, and the entries' other columns as `bond_data`."""
    ids = parts.ids(atoms)
    if ids is None:
        raise FileError(f"{atoms.source}: it has no id column, which {entries.source} needs")
    atoms.bonds = np.zeros((0, 2), np.int64)
    ends: tuple[int, ...] = ()
    if len(entries) and len(atoms):
        order = np.argsort(ids)
        ends = _id_columns(atoms, entries, ids, order, hints)
        pairs, known = _rows_of(entries.matrix(ends), ids, order)
        if not known.all():
            message = "%s: entries that name atoms which %s lacks are left out"
            log.warning(message, entries.source, atoms.source)
        atoms.bonds, entries = pairs[known], entries.take(np.flatnonzero(known))
    kept = [k for k, name in enumerate(entries.names) if k not in ends and name != "index"]
    # The first column colours the links, and their lengths show anyway.
    if len(kept) > 1 and len(atoms.bonds):
        lengths = _lengths(atoms, atoms.bonds[:_SAMPLE], hints)
        kept.sort(
            key=lambda k: (
                entries.is_numeric(k)
                and np.allclose(entries.numbers(k)[:_SAMPLE], lengths, 0.01, 0)
            )
        )
    atoms.bond_data = Table([entries.names[k] for k in kept], [entries.columns[k] for k in kept])


def _lengths(atoms: Table, pairs: Array, hints: Hints) -> Array:
    position = position_columns.read(atoms, position_columns.find(atoms, hints.columns))
    ways = position[pairs[:, 1]] - position[pairs[:, 0]]
    edges = periodic_cell.periodic_edges(atoms.cell)
    return np.asarray(np.linalg.norm(periodic_cell.wrapped(ways, edges), axis=1))


def _rows_of(named: Array, ids: Array, order: Array) -> tuple[Array, Array]:
    """Pairs of rows, and which of them name two atoms that exist."""
    rows = order[np.minimum(np.searchsorted(ids, named, sorter=order), len(ids) - 1)]
    return rows, (ids[rows] == named).all(axis=1)


def _id_columns(
    atoms: Table, entries: Table, ids: Array, order: Array, hints: Hints
) -> tuple[int, int]:
    """Computes name their columns by number. A type can pass for an id, but makes far pairs."""
    for stem in ("batom", "patom", "natom", "atom", "id"):
        if len(found := column_names.find_all(entries.names, stem + "1", stem + "2")) == 2:
            return found[0], found[1]
    sample = entries.take(np.arange(0, len(entries), len(entries) // _SAMPLE + 1))
    lengths = {}
    for ends in pairwise(k for k, name in enumerate(entries.names) if name != "index"):
        named = sample.matrix(ends)
        rows, known = _rows_of(named, ids, order)
        are_ids = np.all(named == np.round(named)) and np.all(named[:, 0] != named[:, 1])
        if are_ids and known.any():
            lengths[ends] = _lengths(atoms, rows[known], hints).mean()
    if not lengths:
        raise FileError(
            f"{entries.source}: no two neighbouring columns hold atoms' ids; "
            "dump batom1 and batom2, or patom1 and patom2, of compute property/local"
        )
    return min(lengths, key=lengths.__getitem__)
