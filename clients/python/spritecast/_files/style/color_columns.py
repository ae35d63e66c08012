"""The colours that a file gives its points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..._arguments.colors import colors as parse_colors
from ..model import column_names
from ..model.errors import FileError, log
from ..model.parallel import for_blocks
from ..model.table import Array, Table, is_whole

_RGB_NAMES = (
    ("red", "green", "blue", "alpha"),
    ("r", "g", "b", "a"),
    ("diffusered", "diffusegreen", "diffuseblue", "diffusealpha"),
    ("rf", "gf", "bf"),
    *(
        tuple(stem + part for part in parts)
        for stem in ("color", "colour", "colors", "colours", "rgb", "rgba")
        for parts in ("0123", "rgba")
    ),
)


def from_parts(table: Table, columns: Sequence[int], full: int) -> tuple[Array, int]:
    """Bytes from red, green, blue and maybe alpha; and what is full, which is at least `full`."""
    parts = [table.columns[index] for index in columns]
    if len(parts) == 3 and all(part.dtype.kind == "u" and part.itemsize <= 2 for part in parts):
        full = max(full, 255 if all(part.max() <= 255 for part in parts) else 65535)
        return _narrowed(parts, 8 if full > 255 else 0), full
    values = table.matrix(columns)
    top = np.nanmax(values, initial=0)
    full = max(full, 1 if top <= 1 and parts[0].dtype != np.uint8 else 255 if top <= 255 else 65535)
    wrong = np.flatnonzero(((values < 0) | (values > full)).any(axis=1))
    if len(wrong):
        raise FileError(
            f"{table.place(wrong[0])}: {values[wrong[0]].tolist()} is not a colour; "
            "its parts run from 0 to 1, 255 or 65535"
        )
    values = values / full
    alpha = np.nan_to_num(values[:, 3:], nan=1)
    if alpha.max(initial=0) <= 1 / full:  # as in CSS, or all 0, which means unset
        alpha = alpha * full if alpha.any() else np.ones_like(alpha)
    values[:, 3:] = alpha
    return np.round(np.nan_to_num(values, nan=0.5) * 255).astype(np.uint8), full


def _narrowed(parts: list[Array], bits: int) -> Array:
    colors = np.empty((len(parts[0]), 3), np.uint8)

    def fill(rows: slice) -> None:
        for k, part in enumerate(parts):
            colors[rows, k] = part[rows] >> bits

    for_blocks(len(colors), fill)
    return colors


def from_names(table: Table, index: int) -> Array:
    codes, labels = table.coded(index)
    palette = np.zeros((len(labels), 4), np.uint8)
    for k, label in enumerate(labels):
        try:
            palette[k] = parse_colors(label or "gray", table.title(index))
        except ValueError as error:
            raise FileError(f"{table.place(int(np.argmax(codes == k)))}, {error}") from None
    return palette[codes]


def rgb_columns(names: Sequence[str]) -> list[int]:
    found = (column_names.find_all(names, *parts) for parts in _RGB_NAMES)
    return next((columns for columns in found if len(columns) >= 3), [])


def holds_names(table: Table, index: int) -> bool:
    try:
        parse_colors(next(filter(None, table.coded(index)[1]), ""))
    except ValueError:
        return False
    return True


def find(table: Table, position: list[int]) -> list[int]:
    """The three or four columns of a colour's parts, the one of its name, or none."""

    def are_bytes(columns: list[int]) -> bool:
        if not all(index < len(table.names) and table.is_numeric(index) for index in columns):
            return False
        values = np.nan_to_num(table.matrix(columns))
        return is_whole(values) and bool(values.min() >= 0 and values.max() <= 255)

    if columns := rgb_columns(table.names):
        if len(table.names[columns[0]]) > 1:
            return columns
        # In a star catalogue, r, g and b are magnitudes.
        values = np.nan_to_num(table.matrix(columns[:3]))
        if is_whole(values) or values.max() <= 1:
            return columns
    index = column_names.find(table.names, "color", "colour", "colors", "colours", "rgb", "hex")
    if index is not None:
        return [index] if holds_names(table, index) else []
    if any(table.names) or position != [0, 1, 2]:
        return []
    # Scanners write x y z r g b, with alpha or normals after it, or an intensity before r.
    early, late = [3, 4, 5], [4, 5, 6]
    if are_bytes(early) and are_bytes(late) and not np.all(table.numbers(6) == 255):
        log.warning("the colours may be columns 4,5,6 or 5,6,7; choose with --color-by")
        return []
    for columns in (early, late):
        if are_bytes(columns) and np.nanmax(table.matrix(columns)) > 1:
            return columns
    return []
