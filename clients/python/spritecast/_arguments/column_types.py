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

_TICKS_A_SECOND = {unit: 1000**k for k, unit in enumerate(("s", "ms", "us", "ns", "ps", "fs"))}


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
    if values.dtype.kind not in "mM":
        return values
    unit, count = np.datetime_data(values.dtype)
    if count > 1 or unit not in _TICKS_A_SECOND:
        values, unit = values.astype(f"{values.dtype.kind}8[s]"), "s"
    # As one float, a count of nanoseconds would be rounded twice.
    whole, rest = np.divmod(values.astype(np.int64), _TICKS_A_SECOND[unit])
    return np.where(np.isnat(values), np.nan, whole + rest / _TICKS_A_SECOND[unit])


def as_times(seconds: Array) -> Array:
    """Seconds since 1970 as `datetime64`, to the microsecond."""
    known = np.abs(seconds) < 9e12
    whole, rest = np.divmod(np.where(known, seconds, 0).astype(float), 1)
    ticks = whole.astype(np.int64) * 10**6 + np.rint(rest * 1e6).astype(np.int64)
    return np.where(known, ticks.view("M8[us]"), np.datetime64("NaT", "us"))
