"""Columns from Arrow's arrays.

They are read from their buffers: pyarrow's `to_numpy` rounds integers that have nulls, and imports
pandas, which takes longer than reading most files.
"""

from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.types as types

from .._protocol.codec import Array
from .column_types import Column, Texts, Unusable, text_of, with_missing

_STRINGS = "string", "large_string", "string_view"
_BYTES = "binary", "large_binary", "binary_view", "fixed_size_binary"
_SAMPLE = 100  # rows, by which bytes are told from text


def imported(value: Any) -> Any:
    """An Arrow array for whatever has Arrow's C interface, or pyarrow's own protocol."""
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return value
    try:
        return (pa.chunked_array if hasattr(value, "__arrow_c_stream__") else pa.array)(value)
    except pa.ArrowException as error:
        raise Unusable(f"{getattr(value, 'dtype', error)}") from None


def fields(value: Any) -> list[tuple[str, Any]] | None:
    """The columns of a table or a struct, which must have been `imported`."""
    if not types.is_struct(value.type):
        return None
    return [(field.name, part) for field, part in zip(value.type, value.flatten(), strict=True)]


def column(value: Any) -> Column:
    """One chunk of numbers with no nulls is not copied."""
    array = imported(value)
    try:
        return _converted(array)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
        raise Unusable(str(array.type)) from None


def _converted(array: Any) -> Column:
    kind = array.type
    if str(kind).partition("[")[0] in _BYTES:
        if not all(map(_is_text, filter(None, array[:_SAMPLE].to_pylist()))):
            raise Unusable("bytes that are no text")
        return _texts(array.cast(pa.large_binary()).dictionary_encode(), declared=False)
    if str(kind) in _STRINGS:
        return _texts(array.cast(pa.large_string()).dictionary_encode(), declared=False)
    if types.is_dictionary(kind):
        return _texts(array, declared=True)
    array = _one_chunk(array)
    if isinstance(kind, pa.BaseExtensionType):
        return _converted(array.storage)
    if types.is_run_end_encoded(kind):
        from pyarrow.compute import run_end_decode

        return _converted(run_end_decode(array))
    if hasattr(kind, "value_type") and not types.is_map(kind):
        return _rows(array)
    if types.is_decimal(kind):
        with suppress(pa.ArrowInvalid):  # Databases keep ids so.
            return _converted(array.cast(pa.float64() if kind.scale else pa.int64()))
        return _converted(array.cast(pa.float64()))
    if types.is_null(kind):
        return np.full(len(array), np.nan)
    values = _values(array)
    return with_missing(values, _nulls(array)) if array.null_count else values


def _one_chunk(array: Any) -> Any:
    if isinstance(array, pa.Array):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _is_text(cell: bytes) -> bool:
    text = text_of(cell.rstrip(b"\0"))
    return "\ufffd" not in text and "".join(text.split()).isprintable()


def _bits(array: Any, buffer: int) -> Array:
    packed = np.frombuffer(array.buffers()[buffer] or b"", np.uint8)
    return np.unpackbits(packed, count=array.offset + len(array), bitorder="little")[array.offset :]


def _nulls(array: Any) -> Array:
    return np.logical_not(_bits(array, 0)) if array.null_count else np.zeros(len(array), bool)


def _values(array: Any) -> Array:
    """Of a type of one width. The rows that are null hold anything."""
    kind = array.type
    if types.is_boolean(kind):
        return _bits(array, 1).view(bool)
    if types.is_date(kind):
        letter, form = "i", "M8[D]" if types.is_date32(kind) else "M8[ms]"
    elif hasattr(kind, "unit"):  # a time, a duration or a time of day
        letter, form = "i", f"{'M' if types.is_timestamp(kind) else 'm'}8[{kind.unit}]"
    elif types.is_integer(kind) or types.is_floating(kind):
        letter, form = "f" if types.is_floating(kind) else str(kind)[0], ""
    else:
        raise Unusable(str(kind))
    size = kind.bit_width // 8
    offset = array.offset * size if len(array) else 0
    values = np.frombuffer(array.buffers()[1] or b"", f"{letter}{size}", len(array), offset)
    return values.astype(np.int64, copy=False).view(form) if form else values


def _texts(array: Any, declared: bool) -> Column:
    """Each chunk may have a dictionary of its own."""
    order: dict[str, int] = {}
    codes, nulls = [np.empty(0, np.int32)], [np.empty(0, bool)]
    dictionary, places = None, np.zeros(1, np.int32)
    for chunk in getattr(array, "chunks", [array]):
        if dictionary is None or not chunk.dictionary.equals(dictionary):
            dictionary = chunk.dictionary
            names = ("" if n is None else text_of(n).rstrip("\0") for n in dictionary.to_pylist())
            places = np.array([order.setdefault(n, len(order)) for n in names] or [0], np.int32)
        codes.append(places.take(_values(chunk.indices), mode="clip"))
        nulls.append(_nulls(chunk.indices))
    return with_missing(Texts(np.concatenate(codes), [*order], declared), np.concatenate(nulls))


def _rows(lists: Any) -> Column:
    """Lists of one length, as the rows of an array."""
    widths = [width for width in lists.value_lengths().unique().to_pylist() if width is not None]
    if len(widths) > 1:
        raise Unusable("lists that differ in length")
    items = _converted(lists.flatten())
    if isinstance(items, Texts) or widths == [0]:
        raise Unusable(str(lists.type) if any(widths) else "empty lists")
    rows = items.reshape(-1, widths[0], *items.shape[1:]) if widths else items.reshape(0, 1)
    if not lists.null_count:
        return rows
    nulls = _nulls(lists)
    shape = len(lists), *rows.shape[1:]
    values, missing = np.zeros(shape, rows.dtype), np.ones(shape, bool)
    values[~nulls], missing[~nulls] = rows, np.ma.getmaskarray(rows)
    return with_missing(values, missing)
