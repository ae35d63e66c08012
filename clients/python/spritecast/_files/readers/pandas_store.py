"""The data frames that pandas' `to_hdf` writes.

pandas' own reader unpickles parts of the file, which can run code. Nothing is unpickled here.
"""

from __future__ import annotations

import pickletools
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..model.errors import FileError, log
from ..model.table import Array, Table
from .hdf5_common import text, values

_NO_NAME = "N."  # None, pickled


def holds_frame(group: Any) -> bool:
    return text(group.attrs.get("pandas_type", "")) in ("frame", "frame_table")


def names(group: Any) -> list[str]:
    """Those of its columns, in order."""
    if "table" in group:
        return _pickled_names(group.attrs["non_index_axes"])[1:]  # after the axis' number
    if "axis0" not in group:
        raise FileError(f"{group.name} has several levels of column names; save it with one")
    return list(map(text, values(group["axis0"])))


def table(group: Any) -> Table:
    """Columns that pandas has only numbered have no names."""
    order = names(group)
    found = dict(_of_table(group) if "table" in group else _of_blocks(group))
    kept = [name for name in dict.fromkeys([*order, *found]) if name in found]
    return Table.of(("" if name.isdecimal() else name, found[name]) for name in kept)


def _pickled_names(attribute: bytes) -> list[str]:
    """The texts and numbers that a pickle spells out. It is not run."""
    kinds = ("UNICODE", "STRING", "INT")
    return [str(word) for step, word, _ in pickletools.genops(attribute) if step.name in kinds]


def _typed(block: Array, kind: Any) -> Array:
    """Times are stored as integers."""
    kind = text(kind).replace(",", "]").partition("]")[0]  # less any time zone
    if not kind.startswith(("datetime64", "timedelta64")):
        return block
    return np.asarray(block.view(kind + ("]" if "[" in kind else "[ns]")))


def _of_blocks(group: Any) -> Iterator[tuple[str, Array]]:
    """The format `fixed`: an array for each type, with a column for each of its names."""
    for k in range(group.attrs["nblocks"]):
        own, block = map(text, values(group[f"block{k}_items"])), group[f"block{k}_values"]
        if block.dtype.kind == "O":
            for name in own:
                log.warning("%r is left out: it is pickled; save with format='table'", name)
        elif "shape" not in block.attrs:  # which stands in for a block with no rows
            found = _typed(values(block), block.attrs.get("value_type", ""))
            yield from zip(own, found.reshape(len(found), -1).T, strict=True)
    index = group.get("axis1")
    if index is not None and (name := text(index.attrs.get("name", _NO_NAME))) != _NO_NAME:
        yield name, _typed(values(index), index.attrs.get("kind", ""))


def _of_table(group: Any) -> Iterator[tuple[str, Array]]:
    """The format `table`: records, whose fields each hold one column or several."""
    records, stated = values(group["table"]), group["table"].attrs
    for field in (records.dtype.names or ())[1:]:  # after the index
        block = _typed(records[field], stated.get(f"{field}_dtype", ""))
        if (categories := group.get(f"meta/{field}/meta/table")) is not None:
            labels = np.array([*map(text, values(categories)["values"]), ""])
            block = labels[block]  # A missing one is -1.
        own = _pickled_names(stated[f"{field}_kind"])
        yield from zip(own, block.reshape(len(block), len(own)).T, strict=True)
    said = _pickled_names(group.attrs["info"])
    if "index_name" in said[:-1] and not said[said.index("index_name") + 1].startswith("values_"):
        name = said[said.index("index_name") + 1]
        yield name, _typed(records["index"], stated.get("index_kind", ""))
