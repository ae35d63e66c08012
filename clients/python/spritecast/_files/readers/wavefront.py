"""The vertices and faces of a Wavefront OBJ file.

trimesh 5 counts a negative index from the end of the file, and not from its own line. It also
covers the notches of a concave face.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..model import polygons
from ..model.errors import FileError
from ..model.number_notation import Notation
from ..model.reader_interface import File, single_frame
from ..model.table import Faces, Table
from ..text.line_reader import Lines, Stream
from ..text.row_parser import Layout

_NAMES = ["x", "y", "z", "red", "green", "blue"]


def _statements(lines: Lines) -> Iterator[tuple[int, list[str]]]:
    """Without comments. A backslash continues a line."""
    words: list[str] = []
    for number, line in lines:
        text = line.partition("#")[0].rstrip()
        words += text.removesuffix("\\").split()
        if words and not text.endswith("\\"):
            yield number, words
            words = []


def _corners(number: int, words: list[str], count: int) -> list[int]:
    """As rows. They count from 1, or back from the last of `count` vertices so far."""
    try:
        indices = [int(word.partition("/")[0]) for word in words]
    except ValueError:
        indices = []
    if len(indices) < 3 or 0 in indices:
        raise FileError(f"line {number}: not a face: {' '.join(words)[:60]!r}")
    return [index - 1 if index > 0 else count + index for index in indices]


@single_frame
def read(file: File) -> Table:
    vertices: list[tuple[int, list[str]]] = []
    faces, smooth = [], False
    for number, (keyword, *words) in _statements(Lines(Stream(file.path))):
        if keyword.lower() == "v":
            vertices.append((number, words))
        elif keyword.lower() == "f":
            faces.append(_corners(number, words, len(vertices)))
        elif keyword.lower() == "s":
            smooth |= words not in (["off"], ["0"])
    if not vertices:
        raise FileError("it has no vertices")
    width = 6 if all(len(words) >= 6 for _, words in vertices) else 3
    rows = [(number, " ".join(words[:width])) for number, words in vertices]
    table = Layout(_NAMES[:width], Notation(file.hints.decimal)).read(rows)
    if faces:
        corners = polygons.check_corners(np.concatenate(faces), len(table), first=1)
        sizes = np.array([len(face) for face in faces])
        triangles, _ = polygons.triangulate(table.matrix(range(3)), sizes, corners)
        table.faces = Faces(triangles, smooth=smooth)
    return table
