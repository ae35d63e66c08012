"""A map of ids with a prefix search whose cost is proportional to its results."""

from bisect import bisect_left
from collections.abc import Iterator, MutableMapping
from typing import TypeVar

_T = TypeVar("_T")


class PrefixMap(MutableMapping[str, _T]):
    """It iterates in the order of insertion. An interrupt leaves at worst a spare sorted name."""

    def __init__(self) -> None:
        self._items: dict[str, _T] = {}
        self._sorted: list[str] = []
        self.get = self._items.get  # type: ignore[method-assign]

    def __getitem__(self, name: str) -> _T:
        return self._items[name]

    def __setitem__(self, name: str, item: _T) -> None:
        at = bisect_left(self._sorted, name)
        if self._sorted[at : at + 1] != [name]:
            self._sorted.insert(at, name)
        self._items[name] = item

    def __delitem__(self, name: str) -> None:
        del self._items[name]
        del self._sorted[bisect_left(self._sorted, name)]

    def __contains__(self, name: object) -> bool:
        return name in self._items

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def take(self, prefix: str) -> dict[str, _T]:
        """Remove and return all that have the prefix."""
        start = end = bisect_left(self._sorted, prefix)
        while end < len(self._sorted) and self._sorted[end].startswith(prefix):
            end += 1
        names = self._sorted[start:end]
        taken = {name: self._items.pop(name) for name in names if name in self._items}
        del self._sorted[start:end]
        return taken
