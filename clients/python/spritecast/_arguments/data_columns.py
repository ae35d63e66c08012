"""The columns of `data`, and `text`, in the forms that the protocol has for them."""

from collections.abc import Callable, Mapping, Set
from functools import lru_cache
from typing import Any

import numpy as np

from .._errors import log
from .._protocol.codec import Args, Array
from . import arrays
from .column_types import Texts, Unusable, text_of, with_missing
from .validators import numeric

Column = Array | list[str] | Args  # The last is `{codes, names}`.

_LONGEST_LIST = 1 << 20


def length(column: Column) -> int:
    return len(column["codes"] if isinstance(column, dict) else column)


def _items(value: Any, key: str) -> Any:
    if np.iterable(value) and not isinstance(value, Mapping) and getattr(value, "ndim", 1) == 1:
        if getattr(getattr(value, "dtype", None), "kind", "") in ("O", "M", "m"):
            return value  # Any object has a text.
        return arrays.to_numpy(value).tolist() if hasattr(value, "__array__") else value
    raise TypeError(f"{key}: want one text, or a list of them, but got {value!r:.60}")


def texts(value: Any, key: str) -> list[str]:
    """One text a row. A number gives its digits, and a missing value no text."""
    items = value if type(value) in (list, tuple) else _items(value, key)
    return [i if type(i) is str else "" if arrays.is_missing(i) else text_of(i) for i in items]


def _compact(items: list[str]) -> Column:
    """A message holds only so many values, so a very long list goes as codes."""
    if len(items) <= _LONGEST_LIST:
        return items
    codes = {name: code for code, name in enumerate(sorted(set(items)))}
    return {"codes": np.fromiter(map(codes.get, items), np.int32, len(items)), "names": [*codes]}


def _coded(codes: Any, names: Any, key: str) -> Any:
    """A code of -1, which is how pandas marks a missing value, gets the empty name."""
    codes, names = numeric(codes, f"{key}.codes"), texts(names, f"{key}.names")
    if codes.ndim != 1 or (codes.size and codes.dtype.kind not in "iu"):
        raise ValueError(
            f"{key}.codes: want one integer a row, but got {codes.dtype} {codes.shape}"
        )
    if not codes.size:
        return Texts(codes.astype(np.int32), names, declared=True)
    low, high = codes.min(), codes.max()
    if low < -1 or high >= len(names):
        raise ValueError(
            f"{key}.codes: {low if low < -1 else high} is not among {len(names)} names"
        )
    coded = Texts(codes, names, declared=True)
    return with_missing(coded, codes < 0) if low < 0 else coded


def _of_texts(found: Texts) -> Column:
    if found.declared:
        return {"codes": found.codes, "names": found.names}
    if len(found.codes) <= _LONGEST_LIST:
        return list(found.expanded())
    names, places = np.unique(np.array(found.names, object), return_inverse=True)
    return {"codes": places.astype(np.int32)[found.codes], "names": names.tolist()}


def _column(value: Any, key: str, count: Callable[[], int]) -> Column:
    if isinstance(value, Mapping):
        if value.keys() != {"codes", "names"}:
            raise TypeError(f"{key}: a dict has 'codes' and 'names', not {list(value)}")
        return _of_texts(_coded(value["codes"], value["names"], key))
    if isinstance(value, str):
        return {"codes": np.zeros(count(), np.uint8), "names": [value]}
    if type(value) in (list, tuple) and value and isinstance(value[0], str | bytes):
        return _compact(texts(value, key))
    try:
        found = arrays.column(value)
    except Unusable as cause:
        raise TypeError(f"{key}: want numbers, times or texts, but got {cause}") from None
    except ValueError as error:
        raise ValueError(f"{key}: want one value a row ({error})") from None
    if isinstance(found, Texts):
        return _of_texts(found)
    if found.dtype.kind in "OSTU":
        return _compact(texts(found, key))
    if found.shape[1:] not in ((), (1,)):
        raise ValueError(f"{key}: want one value a row, but got shape {found.shape}")
    found = found.reshape(-1) if found.ndim else found.reshape(1).repeat(count())
    if found.dtype.kind == "b":
        found = found.astype(np.uint8) if np.ma.is_masked(found) else found.view(np.uint8)
    return found if _has_own_form(found) else numeric(found, key)


def _has_own_form(column: Array) -> bool:
    """Times, and integers of which some are missing. The codec gives them their forms."""
    return column.dtype.kind == "M" or isinstance(column, np.ma.MaskedArray)


def keys(value: Any) -> Array | list[str]:
    """The `keys` that choose rows: one, or several."""
    column = _column([*value] if isinstance(value, Set) else value, "keys", lambda: 1)
    if isinstance(column, dict):
        return [column["names"][code] for code in column["codes"].tolist()]
    if isinstance(column, np.ndarray) and _has_own_form(column):
        raise TypeError(f"keys: want integers or texts, with none missing, but got {value!r:.60}")
    return column


def distinct(values: Array | list[str]) -> Array | list[str]:
    return np.unique(values) if isinstance(values, np.ndarray) else [*dict.fromkeys(values)]


@lru_cache(maxsize=256)
def _leave_out(name: str, why: str) -> None:
    log.warning("spritecast: data: %r is left out: %s", name, why)


def _of_table(named: arrays.Named) -> Args:
    """A column with several numbers a row gives `name[0]`, `name[1]` and so on."""
    found: Args = {}
    for name, column in arrays.usable_columns(named, _leave_out):
        if isinstance(column, Texts) or column.shape[1:] in ((), (1,)):
            found[name] = column
        else:
            found |= {f"{name}[{k}]": part for k, part in enumerate(column.T)}
    return found


def columns(data: Any, count: Callable[[], int]) -> Args:
    """The `data` map, from a dict or any table. None removes a column."""
    if type(data) is not dict and (named := arrays.table_columns(data)) is not None:
        data = _of_table(named)
    if not hasattr(data, "items"):
        raise TypeError(f"data: want a dict of columns or a data frame, but got {data!r:.60}")
    return {
        str(name): None if value is None else _column(value, f"data.{name}", count)
        for name, value in data.items()
    }
