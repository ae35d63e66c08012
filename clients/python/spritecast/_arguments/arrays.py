"""The one way in for any library's array, series or table, and for a file's columns.

Libraries are known by their protocols and attributes, so that none need be imported.
"""

import datetime
import numbers
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from typing import Any, cast

import numpy as np

from .._protocol.codec import Array
from .column_types import Column, Texts, Unusable, as_numbers, text_of, with_missing

Named = Iterable[tuple[Any, Any]]

_ARROW = "__arrow_c_stream__", "__arrow_c_array__"
_NUMPY = "__array__", "__array_interface__"
_COPIERS = "copy_to_host", "numpy", "to_numpy"  # of Numba; of Warp; of Taichi
_MISSING = "NoneType", "NAType", "NaTType", "MaskedConstant"
_DLPACK_HOST = 1


def _has(value: Any, names: tuple[str, ...]) -> bool:
    return any(hasattr(value, name) for name in names)


def _arrow() -> Any:
    from . import arrow_columns

    return arrow_columns


def table_columns(value: Any) -> Named | None:
    """The names and columns of a data frame, a table or a record array. None for anything else."""
    if hasattr(value, "colnames"):  # Astropy
        return [(name, value[name]) for name in value.colnames]
    if hasattr(value, "iloc"):  # pandas: its own export would need each column to suit Arrow.
        return value.items() if value.ndim == 2 else None
    if hasattr(value, "iter_columns") and _has(value, _ARROW):  # Polars, likewise
        return [(series.name, series) for series in value.iter_columns()]
    if isinstance(value, np.ndarray):
        return [(name, value[name]) for name in value.dtype.names] if value.dtype.names else None
    return _arrow().fields(_arrow().imported(value)) if _has(value, _ARROW) else None


def usable_columns(
    named: Named, leave_out: Callable[[str, str], None]
) -> Iterator[tuple[str, Column]]:
    """Each column, with a struct's as `name.field`. `leave_out` is told of the others, and why."""
    for name, value in named:
        try:
            if (parts := table_columns(value)) is not None:
                inner = [(f"{name}.{part}" if name else part, item) for part, item in parts]
                yield from usable_columns(inner, leave_out)
                continue
            found = column(value)
            if not isinstance(found, Texts):
                if found.dtype.kind in "cV":
                    raise Unusable("complex numbers" if found.dtype.kind == "c" else "raw bytes")
                if found.ndim > 2:
                    raise Unusable(f"an array shaped {found.shape[1:]} in each row")
            yield name, found
        except Unusable as cause:
            leave_out(name, f"it holds {cause}")


def to_numpy(value: Any) -> Array:
    """As `column`, with texts spelt out, and a table's columns side by side."""
    if type(value) in (list, tuple, float, int) or (parts := table_columns(value)) is None:
        found = column(value)
        return found.expanded() if isinstance(found, Texts) else found
    if hasattr(value, "iloc") and all(
        getattr(kind, "char", "") in ("f", "d") for kind in value.dtypes
    ):
        return np.asarray(value)  # which may need no copy
    columns = [to_numpy(part) for _, part in parts]
    if any(part.dtype.kind not in "biu" for part in columns):
        return np.stack([as_numbers(part) for part in columns], -1)
    if not columns:
        return np.empty(0)
    values = np.stack([np.asarray(part) for part in columns], -1)
    return cast(Array, with_missing(values, np.stack([*map(np.ma.getmaskarray, columns)], -1)))


def column(value: Any) -> Column:
    """`value` in one of the forms of `column_types`, of any shape. It may share its memory."""
    if type(value) is np.ndarray:
        array = value
    elif type(value) in (list, tuple):
        array = _listed(value)
        if array.dtype.char in "dlq":
            return array
    elif type(value) in (float, int):
        array = np.asarray(value)
    elif isinstance(value, Texts):
        return value
    elif isinstance(value, np.ma.MaskedArray) or hasattr(value, "unmasked"):  # Astropy's
        plain = np.asarray(getattr(value, "unmasked", value))
        missing = np.broadcast_to(value.mask, plain.shape)
        if plain.dtype.kind == "O":
            return column(np.where(missing, np.array(None), plain))
        return with_missing(column(plain), missing)
    elif hasattr(value, "isna"):
        return _of_pandas(value)
    elif _has(value, _ARROW):
        return _plain(_arrow().column(value))
    else:
        array = _on_host(value)
    return _plain(_of_objects(array) if array.dtype.kind == "O" else array)


def _plain(values: Column) -> Column:
    """Durations become seconds, and floats of fewer than 32 bits, such as bfloat16, `float32`."""
    if isinstance(values, Texts):
        return values
    dtype = values.dtype
    if dtype.kind == "m":
        return as_numbers(values)
    if dtype.itemsize < 4 and dtype.kind in "fV" and np.can_cast(dtype, np.float32):
        return values.astype(np.float32)
    if dtype.kind == "T" and hasattr(dtype, "na_object"):
        return _of_objects(values.astype(object))
    return values


def _on_host(value: Any) -> Array:
    if hasattr(value, "requires_grad") and hasattr(value, "detach"):  # Torch
        tensor = value.detach().cpu()
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
        return np.asarray((tensor.float() if is_narrow else tensor).resolve_neg())
    if hasattr(value, "__cuda_array_interface__") and hasattr(value, "get"):  # CuPy
        return np.asarray(value.get())
    if not hasattr(value, "__array__") or hasattr(value, "copy_to_host"):
        for name in _COPIERS:
            if hasattr(value, name):
                return np.asarray(getattr(value, name)())
    if hasattr(value, "__dlpack__") and not _has(value, _NUMPY):
        is_here = value.__dlpack_device__()[0] == _DLPACK_HOST
        return np.from_dlpack(value) if is_here else np.from_dlpack(value, device="cpu")
    return np.asarray(value)


def _listed(items: Any) -> Array:
    try:
        array = np.asarray(items)
    except (TypeError, RuntimeError):  # of tensors that refuse to be copied unasked
        return np.array([to_numpy(item) for item in items])
    if array.dtype.kind in "SU":  # NumPy has made texts of numbers and of NaN too.
        return np.array(items, object)
    if array.dtype.kind == "f" and items and type(items[0]) is int and _is_unsigned(items):
        return np.array(items, np.uint64)  # NumPy makes floats of a list that passes 2**63.
    return array


def _is_unsigned(items: Any) -> bool:
    return all(type(item) is int and 0 <= item < 1 << 64 for item in items)


def _of_pandas(value: Any) -> Column:
    """A series, an index, or one of the arrays that they hold."""
    if hasattr(value, "to_pandas"):  # cuDF's, on a GPU
        return column(value.to_arrow())
    array = getattr(value, "array", value)
    if hasattr(array, "categories"):
        names = [text_of(name) for name in array.categories]
        return with_missing(Texts(array.codes, names, declared=True), array.codes < 0)
    if hasattr(array, "to_timestamp"):  # periods
        array = array.to_timestamp()
    if getattr(array, "tz", None):
        array = array.tz_convert(None)
    if hasattr(array, "__arrow_array__"):
        return _plain(_arrow().column(array))
    return column(np.asarray(array))


def is_missing(item: Any) -> bool:
    if isinstance(item, float | np.generic | Decimal):
        return bool(item != item)
    return type(item).__name__ in _MISSING


def _of_objects(array: Array) -> Column:
    """The form that the items which are there have in common."""
    items = array.reshape(-1).tolist()
    if set(map(type, items)) <= {str}:
        return array if items else np.empty(array.shape)
    missing = np.fromiter(map(is_missing, items), bool, len(items))
    present = [item for item, gap in zip(items, missing.tolist(), strict=True) if not gap]
    kinds = set(map(type, present))
    if any(issubclass(kind, str | bytes) for kind in kinds):
        values = np.array([text_of(item) for item in present], object)
    elif all(issubclass(kind, datetime.date | np.datetime64) for kind in kinds) and kinds:
        values = np.array([_in_utc(item) for item in present], "M8[us]")
    elif all(issubclass(kind, datetime.timedelta) for kind in kinds) and kinds:
        values = np.array([item.total_seconds() for item in present])
    elif all(issubclass(kind, numbers.Number | np.bool_) for kind in kinds):
        values = _listed(present)
        values = values.astype(float) if values.dtype.kind == "O" else values
    elif all(issubclass(kind, list | tuple | np.ndarray) for kind in kinds):
        if len({np.shape(np.array(item, object)) for item in present}) > 1:
            raise Unusable("lists that differ in length")
        values = as_numbers(to_numpy(present))
    else:
        raise Unusable(f"objects of type {', '.join(sorted(kind.__name__ for kind in kinds))}")
    whole = np.zeros((len(items), *values.shape[1:]), values.dtype)
    whole[~missing] = values
    shape = *array.shape, *values.shape[1:]
    gaps = missing.reshape(array.shape + (1,) * (values.ndim - 1))
    return with_missing(whole.reshape(shape), np.broadcast_to(gaps, shape))


def _in_utc(time: Any) -> Any:
    if getattr(time, "tzinfo", None) is None:
        return time
    return time.astimezone(datetime.timezone.utc).replace(tzinfo=None)
