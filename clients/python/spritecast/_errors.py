"""The exceptions that the client raises, and the wording that they share."""

import difflib
import logging
from collections.abc import Iterable, Mapping
from typing import Any

log = logging.getLogger("spritecast")


class Error(Exception):
    """A call failed. `code` is the protocol's error code, such as `"not_found"`."""

    def __init__(self, message: str, code: str = "unavailable") -> None:
        super().__init__(message)
        self.code = code


class Disconnected(Error, ConnectionError):
    """The server cannot be reached, or the connection to it has ended."""


class Timeout(Disconnected, TimeoutError):
    """The server was silent for longer than `timeout`, so the connection was given up."""


def refusal(error: Mapping[str, Any], context: str = "") -> Error:
    """The exception for one of the protocol's `{code, message}` maps."""
    return Error(f"{context}{error['message']}", error["code"])


def suggestion(name: object, known: Iterable[str]) -> str:
    """The end of a message about a name that is not among `known`."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name), names, n=1)
    if nearest:
        return f"; did you mean {nearest[0]!r}?"
    return f"; choose from {', '.join(names)}" if 0 < len(names) <= 12 else ""
