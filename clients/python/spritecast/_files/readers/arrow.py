"""Parquet and Arrow files, through pyarrow."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from ..model.errors import FileError, log
from ..model.reader_interface import File, single_frame
from ..model.table import Table

_ARROW_FILE, _PARQUET = b"ARROW1", b"PAR1"


@single_frame
def read_parquet(file: File) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    if os.path.isdir(file.path):
        return _table(lambda: parquet.read_table(file.path))
    _check_end(file, _PARQUET)
    # The file is never all in memory, and its row groups come as one, with no copy.
    options = {"pre_buffer": False, "buffer_size": 1 << 20, "page_checksum_verification": True}
    with parquet.ParquetFile(file.path, **options) as source:
        batches = source.iter_batches(max(source.metadata.num_rows, 1))
        return _table(lambda: pa.Table.from_batches(batches, source.schema_arrow))


@single_frame
def read_arrow(file: File) -> Table:
    import pyarrow as pa

    with pa.OSFile(file.path) as source:
        is_stream = source.read(len(_ARROW_FILE)) != _ARROW_FILE
        source.seek(0)
        if not is_stream:
            _check_end(file, _ARROW_FILE)
            return _table(lambda: _sound(pa.ipc.open_file(source).read_all()))
        try:
            return _table(lambda: _sound(pa.ipc.open_stream(source).read_all()))
        except (OSError, pa.ArrowInvalid):
            if source.tell() < source.size():
                raise
            raise FileError(
                f"it is cut short: it ends at byte {source.size()}, inside a message"
            ) from None


def _check_end(file: File, mark: bytes) -> None:
    """These files end as they start."""
    with open(file.path, "rb") as source:
        size = source.seek(0, os.SEEK_END)
        source.seek(max(size - len(mark), len(mark)))
        if source.read() != mark:
            raise FileError(f"it is cut short: it ends at byte {size}, with no footer")


def _sound(found: Any) -> Any:
    """Arrow trusts a file's offsets and indices, and would read outside its buffers."""
    import pyarrow as pa

    for k in reversed(range(found.num_columns)):
        kind = found[k].type
        try:  # Decimals and times are of use even if they are out of their bounds.
            found[k].validate(full=not (pa.types.is_decimal(kind) or pa.types.is_temporal(kind)))
        except (pa.ArrowInvalid, pa.ArrowIndexError) as error:
            log.warning("%r is left out: it is damaged: %s", found.column_names[k], error)
            found = found.remove_column(k)
    return found


def _table(read: Callable[[], Any]) -> Table:
    found = read()
    names, columns = found.column_names, found.columns
    del found  # so that the memory of each column that is done serves the next
    return Table.of((name, columns.pop(0)) for name in names)
