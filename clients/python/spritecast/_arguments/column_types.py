"""The forms that a column has, whichever library or file it came from.

| It holds | Its form | A missing value |
|---|---|---|
| floats, durations in seconds | an array | NaN |
| integers, booleans | an array, which is a masked one only if a row is missing | masked |
| times | an array of `datetime64`, in UTC if they had a zone | NaT |
| texts | `Texts`, or an array of strings or bytes | the empty text |
"""

from typing import NamedTuple

import numpy as np

from .._protocol.codec import Array
from .._protocol.times import to_seconds


class Unusable(TypeError):
    """A column that has none of the forms. The message follows "it holds"."""


class Texts(NamedTuple):
    """Row i has `names[codes[i]]`."""

    codes: Array
    names: list[str]
    declared: bool  # The names are categories, so their order and the unused ones count.

    def expanded(self) -> Array:
        return np.array(self.names, object).take(self.codes)


Column = Array | Texts


def text_of(item: object) -> str:
    return item.decode(errors="replace") if isinstance(item, bytes) else str(item)


def with_missing(values: Column, missing: Array) -> Column:
    """`values` with those rows marked in the way of its form. It is not changed itself."""
    if not missing.any():
        return values
    if isinstance(values, Texts):
        names = values.names if "" in values.names else [*values.names, ""]
        codes = np.where(missing, np.int32(names.index("")), values.codes.astype(np.int32))
        return Texts(codes, names, values.declared)
    if values.dtype.kind in "biu":
        return np.ma.MaskedArray(values, np.broadcast_to(missing, values.shape))
    marked = values.copy()
    marked[missing] = {"f": np.nan, "M": "NaT", "m": "NaT", "c": np.nan}.get(values.dtype.kind, "")
    return marked


def as_numbers(values: Array) -> Array:
    """With NaN for what is missing, and times as seconds since 1970."""
    if isinstance(values, np.ma.MaskedArray):
        floats = np.asarray(values).astype(np.result_type(values.dtype, np.float32))
        floats[np.ma.getmaskarray(values)] = np.nan
        return floats
    return to_seconds(values) if values.dtype.kind in "mM" else values
