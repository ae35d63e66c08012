"""Times as the protocol has them: seconds since 1970, with NaN for a missing one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_TICKS_A_SECOND = {unit: 1000**k for k, unit in enumerate(("s", "ms", "us", "ns", "ps", "fs"))}


def to_seconds(values: NDArray[Any]) -> NDArray[Any]:
    """Of times or durations."""
    unit, count = np.datetime_data(values.dtype)
    if count > 1 or unit not in _TICKS_A_SECOND:
        values, unit = values.astype(f"{values.dtype.kind}8[s]"), "s"
    # As one float, a count of nanoseconds would be rounded twice.
    whole, rest = np.divmod(values.astype(np.int64), _TICKS_A_SECOND[unit])
    return np.where(np.isnat(values), np.nan, whole + rest / _TICKS_A_SECOND[unit])


def to_times(seconds: NDArray[Any]) -> NDArray[Any]:
    """As `datetime64`, to the microsecond."""
    known = np.abs(seconds) < 9e12
    whole, rest = np.divmod(np.where(known, seconds, 0).astype(float), 1)
    ticks = whole.astype(np.int64) * 10**6 + np.rint(rest * 1e6).astype(np.int64)
    return np.where(known, ticks.view("M8[us]"), np.datetime64("NaT", "us"))
