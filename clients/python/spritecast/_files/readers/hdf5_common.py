"""What the readers of HDF5's layouts share."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError, log
from ..model.table import Array


def opened(path: str) -> Any:
    h5py = require("h5py", "hdf5")
    try:
        return h5py.File(path, "r", locking=False)  # A lock would make a job that writes it fail.
    except OSError as error:
        said = str(error)
        if cut := re.search(r"truncated file: eof = (\d+).*stored_eof = (\d+)", said):
            size, name = os.path.getsize(path), os.path.basename(path)
            raise FileError(f"{name}: it is cut at byte {size} of {cut[2]}") from None
        if "already open for write" in said:
            return h5py.File(path, "r", locking=False, swmr=True)
        if "locking flag" in said:
            return h5py.File(path, "r")  # This process has it open, and so has locked it already.
        raise


def is_dataset(item: Any) -> bool:
    return hasattr(item, "shape")


def members(group: Any) -> dict[str, Any]:
    """Its datasets and groups. A link may lead to a file that is missing."""
    found = dict(group.items())
    for name in [name for name, item in found.items() if item is None]:
        link = group.get(name, getlink=True)
        where = getattr(link, "filename", link.path)
        log.warning("%r is left out: it is a link to %s, which is missing", name, where)
    return {
        name: item for name, item in found.items() if is_dataset(item) or hasattr(item, "items")
    }


def source_files(dataset: Any) -> set[str]:
    """The other files that hold a virtual dataset's values."""
    sources = dataset.virtual_sources() if getattr(dataset, "is_virtual", False) else []
    folder = os.path.dirname(dataset.file.filename) if sources else ""
    return {os.path.join(folder, one.file_name) for one in sources if one.file_name != "."}


def check(dataset: Any) -> None:
    """Refuses one that cannot be read. HDF5 would give zeros for a missing file's values."""
    for path in source_files(dataset):
        if not os.path.exists(path):
            name = os.path.basename(path)
            raise FileError(f"part of {dataset.name} is in {name}, which is missing")
    if getattr(dataset, "chunks", None):
        available = require("h5py", "hdf5").h5z.filter_avail
        settings = dataset.id.get_create_plist()
        for code, _, _, name in map(settings.get_filter, range(settings.get_nfilters())):
            if not available(code):
                require("hdf5plugin", "hdf5")  # which adds Blosc, LZ4, Zstandard and others
            if not available(code):
                raise FileError(f"{dataset.name} needs the filter {text(name) or code}")


def values(dataset: Any, at: Any = ()) -> Array:
    """With an enumeration's names in place of its numbers."""
    check(dataset)
    try:
        found = np.asarray(dataset[at])
    except OSError as error:
        if "conversion path" not in str(error) or dataset.dtype.hasobject:
            raise FileError(f"{dataset.name} is damaged: {error}") from None
        found = _unconverted(dataset)[at]
    if codes := (dataset.dtype.metadata or {}).get("enum"):
        names = {code: name for name, code in codes.items()}
        present, rows = np.unique(found, return_inverse=True)
        texts = np.array([names.get(code, str(code)) for code in present.tolist()], dtype=str)
        return texts[rows].reshape(found.shape)
    return found.astype(found.dtype.newbyteorder("="), copy=False)


def _unconverted(dataset: Any) -> Array:
    """As it is stored. HDF5 cannot convert bit fields, which PyTables' booleans are."""
    stored, every = dataset.id.get_type(), require("h5py", "hdf5").h5s.ALL
    if stored.get_size() != dataset.dtype.itemsize:
        raise FileError(f"{dataset.name} has a type that NumPy lacks")
    found = np.empty(dataset.shape, dataset.dtype)
    dataset.id.read(every, every, found, stored)
    return found


def column(name: str, dataset: Any, count: int, at: Any = ()) -> dict[str, Array]:
    """A dataset of `count` rows under `name`, or else nothing, with a note."""
    try:
        found = values(dataset, at)
        if found.shape[:1] != (count,):
            raise FileError(f"its shape is {found.shape}, and there are {count} particles")
    except FileError as error:
        log.warning("%r is left out: %s", name, error)
        return {}
    return {name: found.reshape(count, -1) if found.ndim > 2 and count else found}


def text(attribute: Any) -> str:
    """Some programs store a text as an array of one."""
    if isinstance(attribute, np.ndarray) and attribute.size:
        attribute = attribute.flat[0]
    return attribute.decode(errors="replace") if isinstance(attribute, bytes) else str(attribute)


def scalar(attributes: Mapping[str, Any], name: str, default: float) -> float:
    """Some programs store a number as an array of one."""
    return float(np.ravel(attributes.get(name, default))[0])
