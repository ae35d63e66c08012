"""Tells a file's format, from its content where that is certain, and reads its frames."""

from __future__ import annotations

import lzma
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, nullcontext
from typing import IO

import numpy as np

from . import arrays, chemistry, delimited, lammps, ply, xyz
from . import names as known
from .header import looks_like_row
from .table import FileError, Hints, Table
from .text import Line, Lines, decompressed, head, share_read

STANDARD_INPUT = "-"

_TABLES = {".csv", ".tsv", ".pts"}
_TEXT = {*_TABLES, ".txt", ".dat", ".asc", ".xyz", ".extxyz", ".lammpstrj", ".dump"}
# Parts of these would pass for rows of points.
_UNREAD = {
    ".obj",
    ".off",
    ".stl",
    ".vtk",
    ".vtp",
    ".vtu",
    ".pcd",
    ".las",
    ".laz",
    ".json",
    ".geojson",
}
_MOST_TITLE_LINES = 20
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
    if suffix in _UNREAD:
        raise FileError(f"{suffix} files are not read; save the points as PLY or CSV")
    if _PLY.match(start) or suffix == ".ply":
        return ply.read(stream)
    if on_disk and suffix not in _TEXT and (kind := chemistry.ase_format(path, start)):
        return chemistry.read_with_ase(path, kind)
    return _read_text(stream, suffix, hints, piped=path == STANDARD_INPUT)


def _read_text(stream: IO[bytes], suffix: str, hints: Hints, *, piped: bool) -> Iterator[Table]:
    with closing(Lines(stream)) as lines:
        yield from _read_lines(lines, suffix, hints, piped=piped)


def _read_lines(lines: Lines, suffix: str, hints: Hints, *, piped: bool) -> Iterator[Table]:
    """Looks past any title for the line that opens a dump, an XYZ frame or a table's rows."""
    seen: list[Line] = []
    titles: list[Line] = []
    for line in lines:
        seen.append(line)
        text = line[1].strip()
        is_dump = text.upper().startswith("ITEM:")
        may_be_xyz = suffix in (".xyz", ".extxyz") if titles else suffix not in _TABLES
        if is_dump or (may_be_xyz and xyz.COUNT.fullmatch(text)):
            for title in titles:
                delimited.report_skipped(title)
            lines.put_back([line])
            return lammps.read(lines, hints) if is_dump else xyz.read(lines, hints)
        if text[:1] not in ("", "#"):
            titles.append(line)
        if looks_like_row(text) or len(titles) == _MOST_TITLE_LINES:
            break
    lines.put_back(seen)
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
