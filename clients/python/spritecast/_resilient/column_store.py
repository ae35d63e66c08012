"""One column of the journal. An array in it never changes, so a waiting message may share it."""

from collections.abc import Hashable
from itertools import count
from typing import Any

import numpy as np

from .._protocol.codec import Array

_OVERHEAD = 256  # Roughly what Python spends on a patch beyond its bytes.
_SLACK = 16 << 10
_numbers = count()


def _widened(column: Array, like: Array, name: str) -> Array:
    """`column` in a shape and a scale that can hold the rows of `like`."""
    if name == "color" and column.dtype == np.uint8 and like.dtype != np.uint8:
        column = column / np.float32(255)
    if column.shape[1:] < like.shape[1:]:
        opaque = 255 if column.dtype == np.uint8 else 1
        return np.pad(column, [(0, 0), (0, 1)], constant_values=opaque * (name == "color"))
    return column


def is_text(sent: Any) -> bool:
    return not isinstance(sent, np.ndarray)


def _as_array(sent: Any) -> Array:
    if isinstance(sent, dict):
        return np.array(sent["names"], object)[sent["codes"]]  # type: ignore[no-any-return]
    return sent if isinstance(sent, np.ndarray) else np.array(sent, object)


def _names_of(sent: Any) -> dict[str, None]:
    return dict.fromkeys(sent["names"] if isinstance(sent, dict) else sorted(set(sent)))


class Column:
    """The column as it was last sent whole, and the rows written since.

    Those are folded in when they come to half its size, so an edit costs what it changes.
    """

    def __init__(self, name: str, sent: Any) -> None:
        self.is_text = is_text(sent)
        self.row_shape = () if self.is_text else sent.shape[1:]
        self._name, self._sent = name, sent
        self._order: dict[str, None] | None = None
        self._is_coded = isinstance(sent, dict)
        self._patches: dict[Hashable, tuple[slice | Array, Array]] = {}
        self._cost = 0

    def write(self, where: slice | Array, sent: Any, slots: int) -> None:
        """Set some of `slots` rows, which may be more than there were."""
        if isinstance(where, slice) and where == slice(0, slots) and not self.is_text:
            self._sent, self._patches, self._cost = sent, {}, 0
            return
        if self.is_text and self._name != "text":  # The order of the names gives the colours.
            self._names().update(_names_of(sent))
        rows = _as_array(sent)
        key = (where.start, where.stop) if isinstance(where, slice) else next(_numbers)
        if self._patches.pop(key, None) is None:
            self._cost += _OVERHEAD + rows.nbytes + getattr(where, "nbytes", 0)
        self._patches[key] = where, rows
        if self._cost > _SLACK + slots * rows[:1].nbytes * (1 if len(self._patches) < 3 else 0.5):
            self.values(slots)

    def _names(self) -> dict[str, None]:
        if self._order is None:
            self._order = _names_of(self._sent)
        return self._order

    def values(self, slots: int) -> Array:
        base = _as_array(self._sent)
        if not self._patches:
            return base
        kinds = {(rows.dtype, rows.shape[1:]): rows[:0] for _, rows in self._patches.values()}
        for like in kinds.values():
            base = _widened(base, like, self._name)
        dtypes = [_widened(like, base[:0], self._name).dtype for like in kinds.values()]
        folded = np.empty((slots, *base.shape[1:]), np.result_type(base.dtype, *dtypes))
        folded[: len(base)] = base
        for where, rows in self._patches.values():
            folded[where] = _widened(rows, folded, self._name)
        self._sent, self._patches, self._cost = folded, {}, 0
        if self._order and len(self._order) > 2 * slots + 1024:
            used = set(folded.tolist())
            self._order = {name: None for name in self._order if name in used}
        return folded

    def truncate(self, count: int, slots: int) -> None:
        if not all(isinstance(where, slice) for where, _ in self._patches.values()):
            self.values(slots)
        self._sent = self._sent[:count]
        for key, (where, rows) in list(self._patches.items()):
            assert isinstance(where, slice)
            if where.stop > count:
                self._patches[key] = slice(where.start, count), rows[: max(count - where.start, 0)]
            if where.start >= count:
                del self._patches[key]

    def keep(self, mask: Array) -> None:
        if self.is_text:
            self._names()
        self._sent = self.values(len(mask))[mask]

    def to_send(self, slots: int, first: int | None = None) -> Any:
        """The column, or its `first` rows, in a form that keeps the order of its names."""
        if first is None and not self._patches and (is_text(self._sent) or not self.is_text):
            return self._sent
        values = self.values(slots)[:first]
        if not self.is_text:
            return values
        texts = values.tolist()
        if self._name == "text" or (not self._is_coded and [*self._names()] == sorted(set(texts))):
            return texts
        codes = {name: code for code, name in enumerate(self._names())}
        return {"codes": np.array([codes[text] for text in texts], np.int32), "names": list(codes)}
