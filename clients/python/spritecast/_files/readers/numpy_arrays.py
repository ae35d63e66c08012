"""NumPy's .npy and .npz files. Nothing is ever unpickled."""

from __future__ import annotations

import os
import zipfile
from collections.abc import Callable
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model import column_names
from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, counted
from ..model.table import MOST_COLUMNS, Array, Hints, Table, has_axes_as_rows

Arrays = dict[str, Any]  # of NumPy's arrays, or of others' that are indexed likewise

# How NumPy says that a header, the rows or an archive's directory is not all there.
_CUT = "EOF: reading", "greater than file size", "not a zip file"
_OBJECTS = "holds Python objects, which are not loaded because they can run code"


def read(file: File) -> Loads:
    return frames(file, file.hold(lambda: _load(file.path)), lambda a, at: np.asarray(a[at]))


def frames(file: File, held: Callable[[], Arrays], values: Callable[[Any, Any], Array]) -> Loads:
    """The frames in named arrays. `values(array, index)` fetches part of one."""

    def layout() -> tuple[Arrays, bool, tuple[int, ...]]:
        arrays, turned = held(), False
        if len(arrays) == 1 and not (only := next(iter(arrays.values()))).dtype.names:
            arrays, turned = {"": only}, _is_transposed(only, file.hints)
            return arrays, turned, (*only.shape[:-2], only.shape[-1 if turned else -2])
        arrays = _fields(arrays)
        return arrays, turned, _rows_shape(arrays, file.hints)

    def load(k: int) -> Table:
        arrays, turned, shape = layout()
        found = {}
        for name, array in arrays.items():
            if turned or array.shape[: len(shape)] == shape:
                found[name] = values(array, k if len(shape) == 2 else ())
            elif len(shape) == 2 and array.shape[:1] == shape[1:]:
                found[name] = values(array, ())
            elif array.ndim:
                log.warning("%r is left out: it does not have a row for each point", name)
        return Table.of({"": found[""].T} if turned else found)

    shape = layout()[2]
    return counted(shape[0] if len(shape) == 2 else 1, load)


def _load(path: str) -> Arrays:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        with loaded:
            if not any(name.endswith(".npy") for name in loaded.zip.namelist()) and loaded.files:
                raise FileError("a zip archive, but not of NumPy arrays; save a spreadsheet as CSV")
            return {name: a for name in loaded.files if (a := _member(loaded, name)) is not None}
    except FileError:
        raise
    except (ValueError, SyntaxError, TokenError, zipfile.BadZipFile) as error:
        if "object" in str(error).lower():
            raise FileError(f"it {_OBJECTS}; save a plain array of numbers") from None
        if any(words in str(error) for words in _CUT):
            raise FileError(f"it is cut short: it ends at byte {os.path.getsize(path)}") from None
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
        log.warning("%r is left out: it is no NumPy array", name)
        return None
    return array


def _fields(arrays: Arrays) -> Arrays:
    """Spreads record arrays into their fields."""
    spread = {}
    for name, array in arrays.items():
        spread.update({field: array[field] for field in array.dtype.names or ()} or {name: array})
    return spread


def _is_transposed(array: Any, hints: Hints) -> bool:
    """Whether x, y and z were saved as rows."""
    if array.ndim not in (2, 3) or array.dtype.kind not in "iuf":
        raise FileError(
            "wanted real numbers shaped (points, columns) or (frames, points, columns), "
            f"got {array.dtype} shaped {array.shape}"
        )
    rows, columns = array.shape[-2:]
    if columns <= 3 or hints.columns or (rows not in (2, 3) and columns <= MOST_COLUMNS):
        return False
    if has_axes_as_rows(rows, columns):
        return True
    raise FileError(
        f"an array shaped {array.shape} may hold a point in each row or in each column; "
        "give --columns 1,2,3 for rows, or save it transposed"
    )


def _rows_shape(arrays: Arrays, hints: Hints) -> tuple[int, ...]:
    """(points,) or (frames, points), going by the array that holds the positions."""
    names = list(arrays)
    for name, array in arrays.items():
        if array.ndim in (2, 3) and array.shape[-1] in (2, 3):
            parts = [f"{name}[{k}]" for k in range(array.shape[-1])]
            if list(hints.columns) == [name] or (
                not hints.columns and column_names.position(parts)
            ):
                return tuple(array.shape[:-1])
    found = column_names.chosen(names, hints.columns, "--columns") or column_names.position(names)
    shapes = {arrays[names[index]].shape for index in found}
    if len(shapes) == 1 and len(found) > 1 and len(shape := shapes.pop()) in (1, 2):
        return tuple(shape)
    listing = ", ".join(f"{name} {arrays[name].shape}" for name in names[:40]) or "none"
    raise FileError(
        "name the positions with --columns: one array shaped (points, 3), or two or three of "
        f"equal length; the arrays are: {listing}"
    )
