"""What the readers of HDF5's layouts share."""

from __future__ import annotations

import os
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError
from ..model.table import Array


def opened(path: str) -> Any:
    h5py = require("h5py", "hdf5")
    try:
        return h5py.File(path, "r", locking=False)  # A lock would make a job that writes it fail.
    except OSError as error:
        if "locking flag" not in str(error):
            raise
        return h5py.File(path, "r")  # This process has it open, and so has locked it already.


def values(dataset: Any, at: Any = ()) -> Array:
    """HDF5 would give zeros for the part of a virtual dataset whose file is missing."""
    if getattr(dataset, "is_virtual", False):
        folder = os.path.dirname(dataset.file.filename)
        for name in {source.file_name for source in dataset.virtual_sources()}:
            if not os.path.exists(os.path.join(folder, name)):
                raise FileError(f"part of {dataset.name} is in {name}, which is missing")
    return np.asarray(dataset[at])


def text(attribute: Any) -> str:
    return attribute.decode() if isinstance(attribute, bytes) else str(attribute)


def scalar(attributes: Any, name: str, default: float) -> float:
    """Some programs store a number as an array of one."""
    return float(np.ravel(attributes.get(name, default))[0])
