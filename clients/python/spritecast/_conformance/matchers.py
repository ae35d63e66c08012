"""Matchers that compare a reply with what a case expects.

An expected map needs only its own keys, since later releases add more. An expected list also
matches a typed map of those numbers. A function is a check of its own, and raises `Failure`.
"""

import math
import reprlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

Check = Callable[[Any], None]

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxdict, _SHORT.maxlist, _SHORT.maxlevel = 160, 8, 8, 4


class Failure(Exception):
    """The server departed from the protocol."""


def brief(value: Any) -> str:
    """A short form of a value, with the server's text escaped."""
    return _SHORT.repr(value)


@contextmanager
def within(place: object) -> Iterator[None]:
    """Says where a failure was."""
    try:
        yield
    except Failure as failure:
        raise Failure(f"{place}: {failure}") from None


def _require(holds: bool, wanted: str, actual: Any) -> None:
    if not holds:
        raise Failure(f"wanted {wanted}, got {brief(actual)}")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def as_array(typed_map: Any) -> NDArray[Any]:
    try:
        dtype = typed_map["dtype"]
        dtype = dtype if dtype[0] in "<>=|" else f"<{dtype}"
        return np.frombuffer(typed_map["data"], dtype).reshape(typed_map["shape"])
    except (LookupError, TypeError, ValueError):
        raise Failure(f"wanted a typed map, got {brief(typed_map)}") from None


def match(expected: Any, actual: Any) -> None:
    if callable(expected):
        expected(actual)
    elif isinstance(expected, Mapping):
        _require(isinstance(actual, dict), "a map", actual)
        for key, value in expected.items():
            _require(key in actual, f"a map with the key {key!r}", actual)
            with within(key):
                match(value, actual[key])
    elif isinstance(expected, list | tuple):
        items = as_array(actual).tolist() if isinstance(actual, dict) else actual
        _require(isinstance(items, list) and len(items) == len(expected), brief(expected), items)
        for index, (value, item) in enumerate(zip(expected, items, strict=True)):
            with within(f"[{index}]"):
                match(value, item)
    elif _is_number(expected):
        # Wide enough for a server that keeps single precision.
        close = _is_number(actual) and math.isclose(actual, expected, rel_tol=1e-6, abs_tol=1e-5)
        _require(close, brief(expected), actual)
    else:
        _require(type(actual) is type(expected) and actual == expected, brief(expected), actual)


def where(wanted: str, holds: Callable[[Any], Any]) -> Check:
    """A check from a predicate. A value of the wrong kind for the predicate fails it."""

    def check(actual: Any) -> None:
        try:
            verdict = bool(holds(actual))
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
            verdict = False
        _require(verdict, wanted, actual)

    return check


def anything(_actual: Any) -> None:
    """Accepts every value."""


def exactly(expected: Any) -> Check:
    return where(f"exactly {brief(expected)}", lambda actual: actual == expected)


def near(expected: Any, tolerance: float) -> Check:
    """A number, or nested lists of them, within `tolerance`."""

    def holds(actual: Any) -> Any:
        values = as_array(actual) if isinstance(actual, dict) else np.array(actual, float)
        return values.shape == np.shape(expected) and (abs(values - expected) <= tolerance).all()

    return where(f"{brief(expected)} within {tolerance}", holds)


def between(low: float, high: float = math.inf) -> Check:
    return where(f"{low} to {high}", lambda actual: _is_number(actual) and low <= actual <= high)


def mentions(*words: str) -> Check:
    wanted = f"text that names {', '.join(words)}" if words else "text"
    return where(wanted, lambda text: isinstance(text, str) and all(w in text for w in words))


def error(code: str, *words: str) -> dict[str, Any]:
    return {"code": code, "message": mentions(*words)}


def typed_as(dtype: str, rows: Any) -> Check:
    """A typed map of this type that holds these rows."""

    def check(actual: Any) -> None:
        found = as_array(actual).dtype.str[1:]
        _require(found == dtype, f"dtype {dtype}", found)
        match(rows, actual)

    return check
