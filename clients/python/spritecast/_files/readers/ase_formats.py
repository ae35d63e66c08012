"""Structures and trajectories that ASE reads, and its `Atoms`."""

from __future__ import annotations

import importlib.util
import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import File, Load, Loads, counted
from ..model.table import Cell, Table
from ..text.blocks import Line, rows_of
from ..text.line_reader import Lines, Stream, is_finished, plain
from . import text_formats
from .chemfiles_formats import MOST_EDITED_BYTES
from .library_faults import LibraryText, placing_faults

# Databases and pickles are not opened; XYZ and LAMMPS' files have readers that take more.
_NOT_FOR_ASE = {"db", "json", "aselmdb", "bundletrajectory", "xyz", "extxyz"}
_NOT_FOR_ASE |= {"lammps-dump-text", "lammps-data"}
_TOUCHING = re.compile(r"(?<=\d)-(?=\d*\.)")  # VASP leaves no space before a minus sign
_CONFIGURATION = re.compile(r"(?i)\s*(direct|cartesian) +configuration *= *(\d*)")
_XDATCAR_HEAD = 7  # lines: a title, a scale, three edges, the elements and their counts


def kind_of(path: str) -> str | None:
    """ASE's name for a file's format, if ASE is installed and knows it."""
    if importlib.util.find_spec("ase") is None:
        return None
    formats = require("ase.io.formats", "files")
    try:
        kind = str(formats.filetype(os.path.abspath(path)))
    except formats.UnknownFileTypeError:
        return None
    found = formats.ioformats.get(kind)
    if found is None or not found.can_read or kind in _NOT_FOR_ASE:
        return None
    # Many programs write a .log or an .out, so only the content can say whose it is.
    if path.lower().endswith((".log", ".out", ".data", ".res")):
        with open(path, "rb") as file:
            return kind if found.match_magic(file.read(50000)) else None
    return kind


def read(kind: str, file: File) -> Loads:
    ase, path = require("ase.io", "files"), os.path.abspath(file.path)
    if kind == "traj" and path.lower().endswith(".traj"):
        held = file.hold(lambda: ase.Trajectory(path))

        def load(k: int) -> Table:
            with placing_faults(f"{kind} in frame {k}", path):
                return table_of(held()[k])

        with placing_faults(kind, path):
            return counted(len(held()), load)
    if kind == "vasp-xdatcar":
        head = list(islice(Lines(Stream(path)), _XDATCAR_HEAD))
        lines = Lines(Stream(path, file.wait))
        return text_formats.scanned(file, lines, partial(_scan_xdatcar, head))
    return _in_order(kind, path, file)


def _in_order(kind: str, path: str, file: File) -> Loads:
    """ASE reads these only from start to end, so going back starts it again."""

    def tables() -> Iterator[Table]:
        iread = require("ase.io", "files").iread
        with _source(kind, path) as source:
            found = iread(source, ":", kind, parallel=False, do_not_split_by_at_sign=True)
            yield from map(table_of, found)

    held = file.hold(lambda: SimpleNamespace(rest=tables(), passed=0))

    def load(k: int, fresh: list[Table | None]) -> Table:
        if (table := fresh[0]) is not None:
            return table
        cursor = held()
        if cursor.passed > k:
            cursor.rest, cursor.passed = tables(), 0
        skipped, cursor.passed = k - cursor.passed, k + 1
        rest: Iterator[Table] = cursor.rest
        return next(islice(rest, skipped, None))

    for k, table in enumerate(tables()):
        fresh: list[Table | None] = [table]
        yield partial(load, k, fresh)
        fresh[0] = None  # Only the newest is kept.


@contextmanager
def _source(kind: str, path: str) -> Iterator[object]:
    """The path; or plain text in its place, where an editor may have saved it."""
    form = require("ase.io.formats", "files").ioformats[kind]
    textual = form.acceptsfd and (kind == "cif" or not form.isbinary)
    if not textual or os.path.getsize(path) > MOST_EDITED_BYTES:
        with placing_faults(kind, path):
            yield path
        return
    if not is_finished(path):
        log.warning("its last line has no end, so it may be cut")
    text = plain(Lines(Stream(path)))
    source = LibraryText(path, _TOUCHING.sub(" -", text) if kind == "vasp" else text)
    with placing_faults(kind, source):
        yield io.BytesIO(text.encode()) if form.isbinary else source


def _scan_xdatcar(head: list[Line], lines: Lines, _: Notation) -> Load | None:
    """ASE would hold every frame at once, so it is given each as a POSCAR file."""
    found = list(islice(lines, 1))
    if found and not _CONFIGURATION.match(found[0][1]):  # A cell that changes is given again.
        found += islice(lines, _XDATCAR_HEAD)
        head = found[:-1]
    if not any(text.strip() for _, text in found):
        return None
    number, text = found[-1]
    counts = head[-1][1].split() if len(head) == _XDATCAR_HEAD else []
    if not (opening := _CONFIGURATION.match(text)) or not all(map(str.isdecimal, counts or [""])):
        raise FileError(f"line {number}: wanted XDATCAR's 7 lines, then 'Direct configuration='")
    blocks = lines.take(sum(map(int, counts)), number)

    def load() -> Table:
        text = _TOUCHING.sub(" -", plain([*head, (number, opening[1]), *rows_of(blocks)]))
        try:
            atoms = require("ase.io.vasp", "files").read_vasp(io.StringIO(text))
        except (ValueError, IndexError, KeyError) as error:
            raise FileError(f"the frame at line {number} is damaged: {error}") from None
        table = table_of(atoms)
        table.step = int(opening[2]) if opening[2] else None
        return table

    return load


def table_of(atoms: Any) -> Table:
    arrays = {name: np.array(values) for name, values in atoms.arrays.items() if name != "numbers"}
    arrays["species"] = np.array(atoms.get_chemical_symbols(), dtype=str)
    results = getattr(atoms.calc, "results", {})
    for name, values in results.items():
        if name in ("forces", "charges", "magmoms", "energies") and len(values) == len(atoms):
            arrays[name] = np.array(values)
    cell = Cell(
        np.ravel(atoms.get_celldisp()).astype(float),
        np.array(atoms.cell),
        tuple(atoms.pbc.tolist()),
    )
    table = Table.of(arrays, atomic=True, units="Å", cell=cell)
    table.add_values(atoms.info | {name: results[name] for name in results if name not in arrays})
    return table
