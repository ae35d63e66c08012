"""The lazily fetched result that `camera` and `clock` return with `drop=True`."""

from collections import UserDict
from collections.abc import Callable
from functools import cached_property
from typing import Any

from .._protocol.codec import Args


class LazyResult(UserDict[str, Any]):
    """An answer that is waited for only if it is read. It is empty if none will come."""

    def __init__(self, fetch: Callable[[], Args | None]) -> None:
        self._fetch = fetch

    @cached_property
    def data(self) -> Args:  # type: ignore[override]
        return self._fetch() or {}

    def __or__(self, other: Any) -> Any:
        return self.data | dict(other)

    def __ror__(self, other: Any) -> Any:
        return dict(other) | self.data

    def copy(self) -> Any:
        return self.data.copy()
