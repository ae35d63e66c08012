"""HDF5 files: tells whose layout one has, and reads plain arrays where it has none."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..model.reader_interface import File, Loads
from . import gadget, h5md, numpy_arrays, openpmd
from .hdf5_common import opened, values


def read(file: File) -> Loads:
    # It is opened for each frame, as HDF5 shows no change to a file while any handle is open.
    reopen = partial(opened, file.path)
    root = reopen()
    if "openPMD" in root.attrs:
        return openpmd.read(reopen)
    if "h5md" in root:
        return h5md.read(reopen)
    if "Header" in root and any(name.startswith("NumPart") for name in root["Header"].attrs):
        return gadget.read(file, root)
    return numpy_arrays.frames(file, lambda: _datasets(reopen()), values)


def _datasets(root: Any) -> dict[str, Any]:
    """By their own names, or by their paths where two share one."""
    found: list[Any] = []
    root.visititems(lambda _, item: found.append(item) if getattr(item, "shape", ()) else None)
    names = [item.name.rpartition("/")[2] for item in found]
    return {
        name if names.count(name) == 1 else item.name[1:]: item
        for name, item in zip(names, found, strict=True)
    }
