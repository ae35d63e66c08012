"""The files that words name, in the order of their numbers."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

DIGITS = re.compile(r"(\d+)")
_NOT_OUTPUT = re.compile(r"\.|slurm-|.*\.(tmp|part|lock)$")
_EXTENSION = re.compile(r"(\.[A-Za-z]\w*)?(\.(gz|bz2|xz))?$")
_DATA_SETS = (".parquet", ".pq")  # A folder so named is one table.
_LISTS_OF_PIECES = (".pvtp", ".pvtu", ".pvts")


def is_series_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.normpath(path).lower().endswith(_DATA_SETS)


def named_by(word: str) -> list[str]:
    """Those of a pattern; or of a folder, those with a number in their names."""
    if is_series_folder(word):
        names = [name for name in os.listdir(word) if not _NOT_OUTPUT.match(name)]
        paths = [os.path.join(word, name) for name in names if DIGITS.search(split(name)[0])]
    elif os.path.exists(word) or not re.search(r"[*?[]", word):
        return [os.path.normpath(word) if os.path.isdir(word) else word]
    else:
        paths = glob.glob(word)
    return [path for path in paths if os.path.exists(path) and not is_series_folder(path)]


def split(path: str) -> tuple[str, str]:
    """Into the rest and the extension, which is never a number."""
    extension = _EXTENSION.search(path)
    assert extension
    return path[: extension.start()], extension[0]


def without_pieces(paths: list[str]) -> list[str]:
    """Less the files that one of VTK's parallel files among them reads by itself."""
    pieces = set()
    for path in paths:
        if path.endswith(_LISTS_OF_PIECES):
            with suppress(OSError):  # which its reader reports
                listed = re.findall(rb"<Piece[^>]*\sSource=.([^'\"]+)", Path(path).read_bytes())
                pieces |= {Path(path).parent / os.fsdecode(name) for name in listed}
    return [path for path in paths if Path(path) not in pieces] if pieces else paths


def in_numeric_order(paths: Sequence[str]) -> list[str]:
    """Where one name has a number such as 0.5, all numbers are fractions."""
    fractions = any(re.search(r"(?<![\d.])0\.\d", os.path.basename(path)) for path in paths)
    numbers = re.compile(r"(\d+(?:\.\d+)?)") if fractions else DIGITS

    def key(path: str) -> list[str | float]:
        return [float(part) if k % 2 else part for k, part in enumerate(numbers.split(path))]

    return sorted(dict.fromkeys(paths), key=key)


def family(path: str) -> tuple[str, ...]:
    """The words around its numbers, and then its extension."""
    rest, extension = split(path)
    return (*DIGITS.split(rest)[::2], extension)


def families(paths: list[str]) -> list[list[str]]:
    """Those whose names differ only in numbers, each in order, and the largest first."""
    found: dict[tuple[str, ...], list[str]] = {}
    for path in in_numeric_order(without_pieces(paths)):
        found.setdefault(family(path), []).append(path)
    return sorted(found.values(), key=len, reverse=True)


def pattern(paths: Sequence[str]) -> str:
    """One name for them all."""
    names = [os.path.basename(path) for path in paths]
    if len(set(names)) == 1:
        return names[0]
    patterns = {DIGITS.sub("*", name) for name in names}
    return patterns.pop() if len(patterns) == 1 else f"{names[0]} and {len(names) - 1} more"
