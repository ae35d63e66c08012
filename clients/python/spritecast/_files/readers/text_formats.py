"""Text that is known by its first lines: LAMMPS' files, XYZ, and else a table."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import STANDARD_INPUT, File, Load, Loads, counted, ready
from ..model.table import Table
from ..text import delimited
from ..text.blocks import Line
from ..text.header_sniffer import looks_like_row
from ..text.line_reader import Bookmark, Lines, Stream, is_finished
from . import lammps_data, lammps_dump, xyz

# Reads past one frame, and gives what parses it; or None at the end.
Scan = Callable[[Lines, Notation], Load | None]

TABLES = {".csv", ".tsv", ".pts"}
_MOST_TITLE_LINES = 20
_YAML_CREATOR = re.compile(r"(?i)creator:\s*LAMMPS")
_YAML_OPENING = re.compile(r"---$|(units|time|timestep|natoms):")
_YAML_KEYS = re.compile(r"(?ms)^\s*natoms:.*^\s*keywords:")
_DATA_HEADER = re.compile(r"(?i)xlo|\savec\b|\satom\s+types\b")
_ATOM_COUNT = re.compile(r"(?i)\d+\s+atoms\s*(#.*)?")
# Parts of these would pass for rows of points.
_OTHER_FORMATS = {
    "binary data": r".*?([\x01-\x08\x0e-\x19][^\x01-\x08\x0e-\x19]{0,30}){8}",
    "an OBJ mesh": r"v(\s+[-+.\d]\S*){3}\s*\n(.*\n)*?(f|vn|vt) ",
    "an OFF mesh": r"\A\s*[CN]?OFF\b",
    "an STL mesh": r"\s*facet normal ",
    "XML or HTML": r"\A\s*<[?!a-zA-Z]",
    "JSON": r"\A\s*(\[\s*)?\{\s*\"",
    "a PDB file": r"(ATOM  |HETATM)[ \d]{5} .{18}( *-?\d+\.\d{3}){3}",
    "a GRO file": r"\A.*\n\s*\d+\s*\n[ \d]{4}\d[A-Za-z].{9}[ \d]{4}\d( *-?\d+\.\d{3}){3}",
    "a CIF file": r"_atom_site[._]",
    "a topology with no positions": r"\A(PSF\b|%VERSION)",
    "a LAMMPS log": r"\ALAMMPS \(\d+ \w+ \d{4}",
    "a Gmsh mesh": r"\$MeshFormat",
    "an ESRI grid": r"(?i:ncols\s+\d+\s+nrows)",
}
_READ_BY_NAME = ("an OBJ mesh", "an STL mesh", "a PDB file", "a GRO file", "a CIF file")


def read(file: File, stream: Stream) -> Loads:
    lines = Lines(stream)
    scan = _sniff(lines, file.suffix)
    if scan is None:
        return _tables(file, lines)
    if not file.on_disk:
        return iter(partial(scan, lines, Notation(file.hints.decimal)), None)
    if file.wait and scan is not lammps_data.scan:
        bookmark, lines = lines.bookmark(), Lines(Stream(file.path, file.wait))
        lines.go_to(bookmark)
    return scanned(file, lines, scan)


def _sniff(lines: Lines, suffix: str) -> Scan | None:
    """Looks past any title for the line that opens a frame. None stands for a table."""
    seen: list[Line] = []
    titles: list[Line] = []
    for line in lines:
        seen.append(line)
        text = line[1].strip()
        if _ATOM_COUNT.fullmatch(text) and _DATA_HEADER.search(lines.start):
            lines.put_back([line])
            return lammps_data.scan
        if _YAML_CREATOR.match(text) or (
            _YAML_OPENING.match(text) and _YAML_KEYS.search(lines.start[:4096])
        ):
            lines.put_back([line])
            return lammps_dump.scan_yaml
        is_dump = text.upper().startswith("ITEM:")
        may_be_xyz = suffix in (".xyz", ".extxyz") if titles else suffix not in TABLES
        if is_dump or (may_be_xyz and xyz.COUNT.fullmatch(text)):
            for title in titles:
                delimited.report_skipped(title)
            lines.put_back([line])
            return lammps_dump.scan if is_dump else xyz.scan
        if text[:1] not in ("", "#"):
            titles.append(line)
        if (len(seen) > 1 or suffix not in lammps_data.SUFFIXES) and looks_like_row(text):
            break
        if len(titles) == _MOST_TITLE_LINES:
            break
    lines.put_back(seen)
    return None


def scanned(file: File, lines: Lines, scan: Scan) -> Loads:
    """The newest frame is parsed from what the scan has just read, and others from the file."""
    notation = Notation(file.hints.decimal)
    held = file.hold(lambda: Lines(Stream(file.path)))

    def load(fresh: list[Load | None], bookmark: Bookmark, share: float | None) -> Table:
        if (parse := fresh[0]) is None:
            held().go_to(bookmark)
            parse = scan(held(), notation)
        if parse is None:
            raise FileError("it has become shorter since it was opened")
        table = parse()
        table.progress = share
        return table

    while True:
        bookmark = lines.bookmark()
        try:
            fresh = [scan(lines, notation)]
        except lammps_dump.LocalDump:  # It has appeared since the series was opened.
            if not set(file.series) - {file.path}:
                raise
            log.warning("%s is a local dump, which holds no atoms, and is left out", file.name)
            return
        if fresh[0] is None:
            return
        yield partial(load, fresh, bookmark, lines.stream.share_read())
        fresh[0] = None


def _tables(file: File, lines: Lines) -> Loads:
    start = lines.start[:16384].replace("\r", "")
    for kind, pattern in _OTHER_FORMATS.items():
        if re.search(f"(?m)^(?:{pattern})", start):
            advice = "; give the file its usual extension" if kind in _READ_BY_NAME else ""
            raise FileError(f"it is {kind}, which is not a table of points{advice}")
    is_pts = file.suffix == ".pts"
    if not file.on_disk:
        if file.path == STANDARD_INPUT:
            return map(ready, delimited.read_piped(lines, file.hints))
        return iter([ready(delimited.read(lines, file.hints, counted=is_pts))])

    def load(_: int) -> Table:
        if file.wait and not is_finished(file.path):
            raise FileError("its last line is not finished")
        return delimited.read(Lines(Stream(file.path)), file.hints, counted=is_pts)

    return counted(1, load)
