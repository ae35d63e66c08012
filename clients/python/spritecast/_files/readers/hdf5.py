"""HDF5 files: tells whose layout one has."""

from __future__ import annotations

from functools import partial

from ..model.reader_interface import File, Loads
from . import gadget, h5md, hdf5_arrays, openpmd, vtk_hdf
from .hdf5_common import opened


def read(file: File) -> Loads:
    # It is opened for each frame, as HDF5 shows no change to a file while any handle is open.
    reopen = partial(opened, file.path)
    root = reopen()
    if "openPMD" in root.attrs:
        return openpmd.read(file, reopen)
    if "VTKHDF" in root:
        return vtk_hdf.read(reopen)
    if "Header" in root and any(name.startswith("NumPart") for name in root["Header"].attrs):
        return gadget.read(file, root)
    # H5MD's root may be a group of the file's.
    if start := next((name for name in ("/", *root) if f"{name}/h5md" in root), None):
        return h5md.read(lambda: reopen()[start])
    return hdf5_arrays.read(file, reopen)
