"""Tells a file's format, from its content where that is certain, and reads its frames."""

from __future__ import annotations

import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from typing import IO

import numpy as np

from . import arrays, chemistry, delimited, lammps, ply, xyz
from . import names as known
from .table import FileError, Hints, Table
from .text import Lines, decompressed, head, share_read

STANDARD_INPUT = "-"

_TEXT = {".csv", ".tsv", ".txt", ".dat", ".asc", ".pts", ".xyz", ".extxyz", ".lammpstrj", ".dump"}
_NUMPY = (b"\x93NUMPY", b"PK\x03\x04")
_PLY = re.compile(rb"(\xef\xbb\xbf)?ply\s*[\r\n]", re.IGNORECASE)


def read_tables(path: str, hints: Hints) -> Iterator[Table]:
    """Yields one frame at a time, and at least one. `path` may be "-"."""
    empty = True
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else open(path, "rb") as file:
        try:
            for table in _read(path, file, hints):
                if table.progress is None:
                    table.progress = share_read(file) or None
                empty = False
                yield from _split(table, hints.frames_by) if hints.frames_by else [table]
        except (EOFError, zlib.error, lzma.LZMAError, OSError) as error:
            raise FileError(f"cannot be read to its end: {error}") from None
    if empty:
        raise FileError("there are no frames in it")


def _suffix(path: str) -> str:
    return os.path.splitext(re.sub(r"\.(gz|bz2|xz)$", "", path.lower()))[1]


def _read(path: str, file: IO[bytes], hints: Hints) -> Iterator[Table]:
    suffix = _suffix(path)
    if suffix in chemistry.CHEMFILES_FORMATS:
        return chemistry.read_with_chemfiles(path, suffix, hints)
    if hints.topology:
        raise FileError("--topology is for trajectories that name no atoms, such as DCD and XTC")
    stream = decompressed(file)
    start = head(stream)
    on_disk = path != STANDARD_INPUT and os.path.isfile(path)
    if not start:
        raise FileError("it is empty")
    if start.startswith(_NUMPY):
        if not on_disk or stream is not file:
            raise FileError("NumPy files are read in place, not from a pipe or an archive")
        return arrays.read(path, hints)
    if suffix in (".npy", ".npz"):
        raise FileError("not a NumPy file, despite its name")
    if _PLY.match(start) or suffix == ".ply":
        return ply.read(stream)
    if on_disk and suffix not in _TEXT and (kind := chemistry.ase_format(path, start)):
        return chemistry.read_with_ase(path, kind)
    return _read_text(Lines(stream), suffix, hints, piped=path == STANDARD_INPUT)


def _read_text(lines: Lines, suffix: str, hints: Hints, *, piped: bool) -> Iterator[Table]:
    seen = []
    for line in lines:
        seen.append(line)
        if line[1].strip()[:1] not in ("", "#"):
            break
    lines.put_back(seen)
    first = seen[-1][1] if seen else ""
    if first.lstrip().upper().startswith("ITEM:"):
        return lammps.read(lines, hints)
    if xyz.COUNT.fullmatch(first) and suffix not in (".pts", ".csv", ".tsv"):
        return xyz.read(lines, hints)
    return delimited.read(lines, hints, blank_ends_frame=piped)


def _split(table: Table, name: str) -> Iterator[Table]:
    """A frame for each value of a column: numbers rising, and text as it first appears."""
    index = known.chosen(table.names, [name], "--frames-by")[0]
    labels = table.labels(index)
    numeric = table.is_numeric(index)
    keys = table.numbers(index) if numeric else labels
    _, firsts, frame_of = np.unique(keys, return_index=True, return_inverse=True)
    rows = np.split(np.argsort(frame_of, kind="stable"), np.cumsum(np.bincount(frame_of))[:-1])
    for done, k in enumerate(range(len(firsts)) if numeric else np.argsort(firsts), 1):
        frame = table.take(rows[k])
        frame.label = f"{table.title(index)} {labels[firsts[k]]}"
        frame.progress = done / len(firsts)
        yield frame
