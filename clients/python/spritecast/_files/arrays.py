"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

from __future__ import annotations

import zipfile
from collections.abc import Iterator
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import names as known
from .table import MOST_COLUMNS, FileError, Hints, Table, has_axes_as_rows, log

Arrays = dict[str, NDArray[Any]]

_OBJECTS = "holds Python objects, which are not loaded because they can run code"


def read(path: str, hints: Hints) -> Iterator[Table]:
    arrays = _load(path)
    if len(arrays) == 1 and not next(iter(arrays.values())).dtype.names:
        arrays = {"": _upright(next(iter(arrays.values())), hints)}
    arrays = _fields(arrays)
    shape = _rows_shape(arrays, hints)
    if len(shape) == 1:
        yield Table.of({name: a for name, a in arrays.items() if a.shape[:1] == shape})
        return
    for k in range(shape[0]):
        table = Table.of(
            {
                name: array[k] if array.shape[:2] == shape else array
                for name, array in arrays.items()
                if array.shape[:2] == shape or array.shape[:1] == shape[1:]
            }
        )
        table.progress = (k + 1) / shape[0]
        yield table


def _load(path: str) -> Arrays:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            return {name: a for name in loaded.files if (a := _member(loaded, name)) is not None}
    except FileError:
        raise
    except (ValueError, SyntaxError, TokenError, zipfile.BadZipFile) as error:
        if "object" in str(error).lower():
            raise FileError(f"it {_OBJECTS}; save a plain array of numbers") from None
        raise FileError(f"a damaged NumPy file: {error}") from None


def _member(archive: Any, name: str) -> NDArray[Any] | None:
    try:
        array = archive[name]
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        log.warning("%r is left out: it %s", name, _OBJECTS)
        return None
    if not isinstance(array, np.ndarray):
        raise FileError("a zip archive, but not of NumPy arrays; save a spreadsheet as CSV")
    return array


def _fields(arrays: Arrays) -> Arrays:
    """Spreads record arrays into their fields."""
    spread = {}
    for name, array in arrays.items():
        spread.update({field: array[field] for field in array.dtype.names or ()} or {name: array})
    return spread


def _upright(array: NDArray[Any], hints: Hints) -> NDArray[Any]:
    """Turns x, y and z that were saved as rows into columns."""
    if array.ndim not in (2, 3) or array.dtype.kind not in "iuf":
        raise FileError(
            "wanted real numbers shaped (points, columns) or (frames, points, columns), "
            f"got {array.dtype} shaped {array.shape}"
        )
    rows, columns = array.shape[-2:]
    if columns <= 3 or hints.columns or (rows not in (2, 3) and columns <= MOST_COLUMNS):
        return array
    if has_axes_as_rows(rows, columns):
        return np.swapaxes(array, -1, -2)
    raise FileError(
        f"an array shaped {array.shape} may hold a point in each row or in each column; "
        "give --columns 1,2,3 for rows, or save it transposed"
    )


def _rows_shape(arrays: Arrays, hints: Hints) -> tuple[int, ...]:
    """(points,) or (frames, points), going by the array that holds the positions."""
    if "" in arrays:
        return tuple(arrays[""].shape[:-1])
    names = list(arrays)
    for name, array in arrays.items():
        if array.ndim in (2, 3) and array.shape[-1] in (2, 3):
            parts = [f"{name}[{k}]" for k in range(array.shape[-1])]
            if list(hints.columns) == [name] or (not hints.columns and known.position(parts)):
                return tuple(array.shape[:-1])
    found = known.chosen(names, hints.columns, "--columns") or known.position(names)
    shapes = {arrays[names[index]].shape for index in found}
    if len(shapes) == 1 and len(found) > 1 and len(shape := shapes.pop()) in (1, 2):
        return tuple(shape)
    listing = ", ".join(f"{name} {array.shape}" for name, array in arrays.items()) or "none"
    raise FileError(
        "name the positions with --columns: one array shaped (points, 3), or two or three of "
        f"equal length; the arrays are: {listing}"
    )
