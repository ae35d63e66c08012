"""Where one frame ends in the text formats of chemfiles, which refuses a damaged file whole."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from ..model.errors import FileError
from ..text.blocks import Line
from ..text.line_reader import Lines

_COUNT = re.compile(r"\s*(\d{1,12})(?!\S)")
_TINKER_BOX = re.compile(r"\s*[\d.]+(\s+[\d.]+){5}\s*")


def _declared_count(line: Line) -> int:
    count = _COUNT.match(line[1])
    return int(count[1]) if count else 0


def _tinker(lines: Lines) -> list[Line]:
    head = list(islice(lines, 2))
    boxed = bool(head and _TINKER_BOX.fullmatch(head[-1][1]))
    return head + list(islice(lines, max(_declared_count(head[0]) - 1 + boxed, 0))) if head else []


def _up_to(last: str, lines: Lines) -> list[Line]:
    found = []
    for line in lines:
        found.append(line)
        if line[1].startswith(last):
            break
    return found


def _mol2(lines: Lines) -> list[Line]:
    opening = "@<TRIPOS>MOLECULE"
    found = _up_to(opening, lines) + (rest := _up_to(opening, lines))
    if rest and rest[-1][1].startswith(opening):
        lines.put_back([found.pop()])
    opened = [number for number, text in found if text.startswith(opening)]
    if opened and not (len(rest) > 1 and _COUNT.match(rest[1][1])):
        raise FileError(f"line {opened[0]}: this molecule's name and atom count do not follow")
    return found


def _pdb(lines: Lines) -> list[Line]:
    """A model with no cell of its own has the header's."""
    found = _up_to("END", lines)
    if not any(text.startswith(("ATOM", "HETATM")) for _, text in found):
        return found and _pdb(lines)
    cell = re.search(r"(?m)^CRYST1[^\r\n]*", lines.start)
    return [(found[0][0], cell[0]), *found] if cell else found


# Each reads past one frame, and gives its lines.
NEXT_FRAME: dict[str, Callable[[Lines], list[Line]]] = {
    "Tinker": _tinker,
    "SDF": partial(_up_to, "$$$$"),
    "MOL2": _mol2,
    "PDB": _pdb,
}
