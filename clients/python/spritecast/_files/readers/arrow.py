"""Parquet and Arrow files, through pyarrow; and data frames."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import log
from ..model.parallel import for_each
from ..model.reader_interface import File, Loads, counted
from ..model.table import Array, Table

_TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def read_parquet(file: File) -> Loads:
    parquet = require("pyarrow.parquet", "arrow")
    return counted(1, lambda _: _table(parquet.ParquetFile(file.path).read()))


def read_arrow(file: File) -> Loads:
    arrow = require("pyarrow", "arrow")

    def load(_: int) -> Table:
        with arrow.OSFile(file.path) as source:
            whole = source.read(6) == b"ARROW1"
            source.seek(0)
            return _table(
                (arrow.ipc.open_file if whole else arrow.ipc.open_stream)(source).read_all()
            )

    return counted(1, load)


def _table(found: Any) -> Table:
    table = Table([], [])
    names, columns = found.flatten().column_names, found.flatten().columns
    del found  # so that the memory of each column that is done serves the next
    for name in names:
        _add(table, name, columns.pop(0))
    return table


def _numbers(column: Any) -> Array:
    if column.null_count or not len(column):
        return np.asarray(column.to_numpy())
    # `to_numpy` would first import pandas, which takes longer than reading most files.
    chunks = [np.from_dlpack(chunk) for chunk in column.chunks if len(chunk)]
    numbers = np.empty(len(column), chunks[0].dtype)
    places = np.split(numbers, np.cumsum([len(chunk) for chunk in chunks[:-1]], dtype=int))
    for_each(list(zip(places, chunks, strict=True)), lambda pair: np.copyto(*pair))
    return numbers


def _add(table: Table, name: str, column: Any) -> None:
    arrow = require("pyarrow", "arrow")
    types, kind = arrow.types, column.type
    if types.is_integer(kind) or types.is_floating(kind):
        table.add(name, _numbers(column))
    elif types.is_boolean(kind) or types.is_decimal(kind):
        table.add(name, column.cast("float64").to_numpy())
    elif types.is_timestamp(kind) or types.is_duration(kind):
        table.add(name, column.cast("int64").to_numpy() / _TICKS_A_SECOND[kind.unit])
    elif types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind):
        lists = column.combine_chunks()
        widths = lists.value_lengths().unique().to_pylist()
        if len(widths) == 1 and widths[0]:
            flat = lists.flatten().to_numpy(zero_copy_only=False)
            table.add(name, flat.reshape(-1, widths[0]))
        else:
            log.warning("%r is left out: its lists differ in length", name)
    elif types.is_nested(kind) or types.is_binary(kind) or types.is_large_binary(kind):
        log.warning("%r is left out: it holds %s", name, kind)
    else:
        coded = column.cast("large_string").fill_null("").combine_chunks().dictionary_encode()
        table.add(name, coded.indices.to_numpy(), coded.dictionary.to_pylist())


def table_of(frame: Any) -> Table:
    """A data frame of pandas or Polars, or an Arrow table."""
    if hasattr(frame, "column_names"):
        return _table(frame)
    table = Table([], [])
    for name in frame.columns:
        column = np.array(frame[name].to_numpy())
        # pandas numbers the columns that have no name.
        table.add(name if isinstance(name, str) else "", column)
    return table
