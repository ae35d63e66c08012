"""Joins the parts of one time, such as a job's ranks or a fluid's phases, into one frame."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, zip_longest

import numpy as np

from . import column_names, object_data
from .errors import FileError
from .reader_interface import Load, Loads
from .table import Array, Mesh, Table, joined, joined_faces

# A number after one of these words counts parts, and not frames.
PART_WORD = re.compile(r"(?i)(?<![a-z])(rank|proc|processor|cpu|piece|domain|subdomain)[\W_]?$")


def in_step(parts: Sequence[tuple[str, Loads]], kind: str) -> Loads:
    """The first frames of all the named parts as one, then their second, and so on."""
    names = [name for name, _ in parts]

    def load(loads: Sequence[Load]) -> Table:
        return _one_table(names, [one() for one in loads], kind)

    for k, loads in enumerate(zip_longest(*(loads for _, loads in parts))):
        if None in loads:
            short = names[loads.index(None)]
            raise FileError(f"the part {short} ends after {k} frames, and others go on")
        yield partial(load, loads)


def _one_table(names: list[str], tables: list[Table], kind: str) -> Table:
    first = next(filter(len, tables), tables[0])
    for table in tables:
        if differ_in_time(first, table):
            raise FileError(
                f"{table.source} and {first.source} are parts of one frame, "
                f"but one is at {_clock(table)} and the other at {_clock(first)}"
            )
    filled = [(name, table) for name, table in zip(names, tables, strict=True) if len(table)]
    tables = [table for _, table in filled]
    sets = [_arrays(table) for table in tables]
    texts = _share_codes(tables, sets)
    kind = kind if any(first.names) else ""  # One name would be taken for a header.
    whole = joined([(name, found) for (name, _), found in zip(filled, sets, strict=True)], kind)
    whole = replace(
        first,
        names=[key.partition("\0")[0] for key in whole.names],
        columns=whole.columns,
        kinds=whole.kinds | {whole.names.index(key): list(own) for key, own in texts.items()},
        vectors={},
        lines=None,
        support=None,
    )
    starts = accumulate(map(len, tables), initial=0)
    bonds = [t.bonds + at for t, at in zip(tables, starts, strict=False) if t.bonds is not None]
    whole.bonds = np.concatenate(bonds) if bonds else None
    whole.faces = joined_faces([(len(table), table.faces) for table in tables])
    whole.meshes = [
        (mesh, np.concatenate([_rows_with(table, mesh) for table in tables]))
        for mesh in dict.fromkeys(mesh for table in tables for mesh, _ in table.meshes)
    ]
    return _in_id_order(whole) if whole.atomic and whole.bonds is None else whole


def _rows_with(table: Table, mesh: Mesh) -> Array:
    return dict(table.meshes).get(mesh, np.zeros(len(table), bool))


def differ_in_time(a: Table, b: Table) -> bool:
    return any(
        None not in pair and pair[0] != pair[1] for pair in ((a.step, b.step), (a.time, b.time))
    )


def _clock(table: Table) -> str:
    stated = {"step": table.step, "time": table.time}
    return ", ".join(f"{name} {value}" for name, value in stated.items() if value is not None)


def _keys(table: Table) -> list[str]:
    """Columns that have no name, or share one, are matched by their place."""
    names = table.names
    return [
        name if names.count(name) == 1 and name else f"{name}\0{k}" for k, name in enumerate(names)
    ]


def _arrays(table: Table) -> dict[str, Array]:
    """Its columns, of which those of text are empty."""
    found = (object_data.numbers(table, index) for index in range(len(table.names)))
    text = np.zeros(0, str)
    return {key: text if a is None else a for key, a in zip(_keys(table), found, strict=True)}


def _share_codes(tables: list[Table], sets: list[dict[str, Array]]) -> dict[str, dict[str, int]]:
    """Puts codes in place of each column that any part has as text. Gives each text's code."""
    codes: dict[str, dict[str, int]] = {
        key: {} for arrays in sets for key, array in arrays.items() if not len(array)
    }
    for table, arrays in zip(tables, sets, strict=True):
        keys = _keys(table)
        for key, code_of in codes.items():
            absent = np.zeros(len(table), np.int32), [""]
            own, texts = table.coded(keys.index(key)) if key in keys else absent
            shared = [code_of.setdefault(text, len(code_of)) for text in texts]
            arrays[key] = np.array(shared, np.int32)[own]
    return codes


def ids(table: Table) -> Array | None:
    index = column_names.find(table.names, "id", "ids", "particleid", "particleids", "idp")
    return None if index is None else object_data.numbers(table, index)


def _in_id_order(table: Table) -> Table:
    """An atom then keeps its index when it moves to another rank."""
    found = ids(table)
    return table if found is None else table.take(np.argsort(found, kind="stable"))
