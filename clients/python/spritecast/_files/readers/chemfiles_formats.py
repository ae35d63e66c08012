"""Structures and trajectories that chemfiles reads."""

from __future__ import annotations

import lzma
import os
import re
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from typing import Any

import numpy as np

from ..._extras import require
from ..model import cell_origin, chemical_elements
from ..model.errors import FileError, log
from ..model.number_notation import Notation
from ..model.reader_interface import File, Load, Loads, counted
from ..model.table import Array, Cell, Floats, Table
from ..text.line_reader import Lines, Stream, plain
from . import frame_boundaries, text_formats

_COMPRESSIONS = {".gz": " / GZ", ".bz2": " / BZ2", ".xz": " / XZ"}
_IN_NANOMETRES = ("XTC", "TRR", "TNG", "TPR")
_AKMA_IN_PS = 0.04888821
_HARMLESS = re.compile(
    "non-standard atom|unknown record: (?!.*(ATOM|HETATM))|no bonds defined"
    "|does not have a id|invalid sybyl type"
)
_WITH_STEPS = ("XTC", "TRR", "TNG")
_UNNAMED = ("Amber NetCDF", "Amber Restart", "DCD", "XTC", "TRR")
# Their atoms' types are a force field's, and their masses are the file's and not looked up.
_FORCE_FIELDS = ("PSF", "TPR")
# Text that a person may have saved from an editor. A larger file is read in place.
_EDITED = ("CML", "CSSR", "PDB", "SDF", "Tinker")
MOST_EDITED_BYTES = 1 << 22
_ONE_TOPOLOGY = (*_UNNAMED, "TNG")
# Long trajectories that name their atoms again in each frame, and which chemfiles can write.
_REPEATING = ("PDB", "Tinker")

_Described = tuple[dict[str, Array], Array | None]  # the atoms' columns, and their bonds

_warnings = threading.local()


@cache
def _library() -> Any:
    chemfiles = require("chemfiles", "files")
    chemfiles.formats_list()  # Loading the library sets a callback, which would replace this one.
    chemfiles.set_warnings_callback(lambda message: getattr(_warnings, "said", []).append(message))
    return chemfiles


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    """chemfiles gives each error as a warning too, so warnings wait until all has gone well."""
    chemfiles, _warnings.said = _library(), []
    try:
        yield
    except chemfiles.ChemfilesError as error:  # which is no Exception
        cause = str(error).replace("'<in memory>'", "the file")
        cause = "the file is cut short" if "mmap out of bounds" in cause else cause
        raise FileError(f"not readable as {kind}: {cause}") from None
    for message in _warnings.said:
        if not _HARMLESS.search(message):
            log.warning("%s", message.strip())


class _Atoms:
    """Describes a frame's atoms. They are fetched one by one, so only when they have changed."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._last: tuple[object, _Described] | None = None

    def of(self, frame: Any, *, alone: bool) -> _Described:
        """`alone` says that the file has no other frame."""
        if alone or self._kind in _ONE_TOPOLOGY:
            key: object = len(frame.atoms)
        else:
            key = self._topology_key(frame) if self._kind in _REPEATING else object()
        last = self._last
        if last is None or last[0] != key:
            last = self._last = key, _describe(frame, self._kind)
        return last[1]

    def _topology_key(self, frame: Any) -> object:
        """The frame as its format writes it, less all that moves."""
        still, written = _library().Frame(), _library().MemoryTrajectory(b"", "w", self._kind)
        still.resize(len(frame.atoms))
        still.topology = frame.topology
        said = len(_warnings.said)
        written.write(still)
        del _warnings.said[said:]  # of names and numbers that are too wide for their columns
        return written.buffer()


class _Opened:
    def __init__(self, kind: str, path: str, text: str | None = None) -> None:
        """`text` stands in for the file's own."""
        if text is None and kind in _EDITED and os.path.getsize(path) <= MOST_EDITED_BYTES:
            text = plain(Lines(Stream(path)))
        if text is not None:
            text = re.sub(r" +\n", "\n", text) if kind == "Tinker" else text  # or it wants a bond
            self._bytes = text.encode()  # which it does not copy
            self.trajectory = _library().MemoryTrajectory(self._bytes, "r", kind)
        else:
            form = kind + _COMPRESSIONS.get(os.path.splitext(path)[1].lower(), "")
            self.trajectory = _library().Trajectory(path, "r", form)
        self.atoms = _Atoms(kind)
        self.header_cell = None
        if kind == "PDB" and self.trajectory.nsteps > 1:
            # It crashes on a later model if it has not seen the header.
            self.header_cell = _cell(self.trajectory.read_step(0))


def read(kind: str, file: File) -> Loads:
    loads = None
    faults = (
        (FileError, EOFError, zlib.error, lzma.LZMAError)
        if kind in frame_boundaries.NEXT_FRAME
        else ()
    )
    if kind != "MOL2":  # chemfiles crashes on one that ends before a molecule's counts
        with suppress(*faults):
            loads = _indexed(kind, file)
    if loads is None:
        loads = text_formats.scanned(
            file, Lines(Stream(file.path)), partial(_scan, kind, _Atoms(kind))
        )
    if kind in _IN_NANOMETRES:
        log.info("positions are in Å, ten times the file's nm")
    return loads


def _indexed(kind: str, file: File) -> Loads:
    held = file.hold(partial(_Opened, kind, file.path))
    # LAMMPS stores the run's own units in a DCD file, and all others CHARMM's.
    own_units = kind == "DCD" and b"Written by LAMMPS" in Stream(file.path).start[:1024]

    @cache
    def shift() -> Floats:
        first = held().trajectory.read_step(0)
        seen = [np.array(first.positions).reshape(-1, 3)]
        # A lattice leaves a gap at its cell's far side, until its atoms have moved.
        if kind in ("DCD", "XTC") and count > 1:
            with suppress(FileError), _reading(kind):  # It is reported if it is played.
                second = held().trajectory.read_step(1)
                seen.append(np.array(second.positions).reshape(-1, 3))
        return cell_origin.shift_for(np.concatenate(seen), np.array(first.cell.matrix).T)

    def load(k: int) -> Table:
        with _reading(f"{kind} in frame {k}"):
            if kind == "TPR":  # in which it cannot seek, even to the one frame
                frame = _Opened(kind, file.path).trajectory.read()
            else:
                frame = held().trajectory.read_step(k)
            table = _table(frame, kind, *held().atoms.of(frame, alone=count == 1))
            table.cell = table.cell or held().header_cell
            if table.cell and kind in _UNNAMED:
                table.cell = cell_origin.placed(shift(), table.cell.edges)
        if kind.startswith("Amber"):
            _add_amber_facts(table, file.path, k)
        elif own_units:
            table.units = None
        elif kind == "DCD" and table.time:
            table.time *= _AKMA_IN_PS
        return table

    with _reading(kind):
        trajectory = held().trajectory
        count = trajectory.nsteps
        if kind == "DCD" and count > os.path.getsize(file.path):  # Its subtraction has wrapped.
            raise FileError(f"it is cut at byte {os.path.getsize(file.path)}, in its first frame")
        # It takes the records that follow the last model for one more.
        count -= kind == "PDB" and count > 1 and not len(trajectory.read_step(count - 1).atoms)
    return counted(count, load)


def _scan(kind: str, atoms: _Atoms, lines: Lines, _: Notation) -> Load | None:
    """A frame by itself, so that those before a fault can be had."""
    found = frame_boundaries.NEXT_FRAME[kind](lines)
    if not any(text.strip() for _, text in found):
        return None
    place = f"{kind} from line {found[0][0]}"
    with _reading(place):
        opened = _Opened(kind, "", plain(found))
        frame = opened.trajectory.read()

    def load() -> Table:
        with _reading(place):
            return _table(frame, kind, *atoms.of(frame, alone=False))

    return load


def _cell(frame: Any) -> Cell | None:
    if frame.cell.lengths in ((0, 0, 0), (1, 1, 1)):  # The second is a PDB file's word for none.
        return None
    return cell_origin.at_zero(np.array(frame.cell.matrix).T)


def _table(frame: Any, kind: str, atoms: dict[str, Array], bonds: Array | None) -> Table:
    # Copies, as chemfiles' arrays are views that die with the frame.
    position = np.array(frame.positions).reshape(-1, 3)
    if "has_positions" in frame.list_properties() and not frame["has_positions"]:
        position[:] = np.nan  # a TRR's frame of velocities or forces alone
    arrays = dict(zip("xyz", position.T, strict=True))
    if frame.has_velocities():
        arrays["velocity"] = np.array(frame.velocities).reshape(-1, 3)
    table = Table.of(arrays | atoms, atomic=True, units="Å", bonds=bonds, cell=_cell(frame))
    if kind in _WITH_STEPS:
        table.step = int(frame.step)
    if "time" in frame.list_properties():
        table.time = float(frame["time"])
    return table


def _add_amber_facts(table: Table, path: str, k: int) -> None:
    """chemfiles leaves them out. A file that is cut, or has none, still has its frames."""
    netcdf = require("scipy.io", "files").netcdf_file
    with suppress(KeyError, ValueError, IndexError), netcdf(path) as file:
        table.time = float(file.variables["time"].data.flat[k])
        origin = np.array(file.variables["cell_origin"].data.reshape(-1, 3)[k], float)  # LAMMPS'
        table.cell = table.cell and Cell(origin, table.cell.edges)


def edges_of(lengths: Sequence[float], angles: Sequence[float] | Floats) -> Floats:
    """A cell's edges as rows, from angles in degrees."""
    with _reading("a cell"):
        return np.array(_library().UnitCell(lengths, angles).matrix).T


def bonds_in(kind: str, text: str) -> Array:
    """Those of the first frame of a text that we have made, so its warnings are not the user's."""
    with _reading(kind):
        opened = _Opened(kind, "", text)
        frame = opened.trajectory.read()
        _warnings.said.clear()
        return np.array(frame.topology.bonds, np.int64).reshape(-1, 2)


def _describe(frame: Any, kind: str) -> _Described:
    if kind in _UNNAMED:
        return {}, None
    topology, count = frame.topology, len(frame.atoms)
    resname, chain = np.full((2, count), "", dtype=object)
    resid, alone = np.zeros(count, np.int64), np.ones(count, bool)
    for residue in topology.residues:
        rows = np.array(residue.atoms[:], np.intp)
        resname[rows], alone[rows] = residue.name, len(rows) == 1
        with suppress(_library().ChemfilesError):  # A TNG file's have no numbers.
            resid[rows] = residue.id
        if "chainid" in residue.list_properties():
            chain[rows] = residue["chainid"]
    alone &= chemical_elements.may_be_ion(resname)
    weighed = kind in _FORCE_FIELDS
    found = []
    for atom, its_residue, is_alone in zip(frame.atoms, resname, alone.tolist(), strict=True):
        name, element, mass = atom.name, atom.type, atom.mass if weighed else None
        stated = element != name and not weighed and chemical_elements.number(element)
        # In a MOL2 file, Ca is calcium, but CA and ca are force fields' types of carbon.
        if not stated or (kind == "MOL2" and element != element.capitalize()):
            stated = False
            # Residues of one number are merged, so an ion may seem to have company.
            is_alone = is_alone or name == its_residue
            element = chemical_elements.of_atom(name or element, alone=is_alone, mass=mass)
        found.append((element.capitalize() if stated else element, name, mass or 0, atom.charge))
    species, names, masses, charges = np.array(found, dtype=object).reshape(count, 4).T
    arrays = {"species": species, "name": names, "resname": resname, "resid": resid}
    arrays |= {"chain": chain, "mass": masses.astype(float), "charge": charges.astype(float)}
    bonds = np.array(topology.bonds, np.int64).reshape(-1, 2)
    return {name: a for name, a in arrays.items() if a.any()}, bonds if len(bonds) else None
