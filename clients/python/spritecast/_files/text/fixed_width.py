"""Rows whose fields are told apart by their places, as Fortran writes them, and may touch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..model.errors import FileError
from ..model.table import Array, Floats
from .blocks import Block, row_numbers, rows_of
from .line_reader import plain


class FixedRows:
    def __init__(self, blocks: Sequence[Block]) -> None:
        data = b"".join(block.read() for block in blocks)
        data = data if data.isascii() else plain(rows_of(blocks)).encode()
        self._blocks = blocks
        self._rows = np.array(list(filter(None, map(bytes.rstrip, data.split(b"\n")))), bytes)

    def cells(self, start: int, width: int, count: int = 1) -> Array:
        """Bytes, shaped (rows, count). Those past the end of a row are empty."""
        end = start + width * count
        rows = self._rows.astype(f"S{max(end, self._rows.itemsize)}", copy=False)
        return np.ascontiguousarray(rows[:, None].view(np.uint8)[:, start:end]).view(f"S{width}")

    def numbers(self, start: int, width: int, count: int, total: int | None = None) -> Floats:
        """`count` fields of each row, one row after another; or the first `total` of them."""
        cells = self.cells(start, width, count).ravel()[:total]
        try:
            return cells.astype(float)
        except ValueError:
            at = next(k for k, cell in enumerate(cells) if not _is_number(cell))
            text = cells[at].decode().strip()
            cause = f"{text!r} is not a number" if text else "a number is missing"
            raise FileError(f"line {row_numbers(self._blocks)[at // count]}: {cause}") from None

    def coded(self, start: int, width: int) -> tuple[Array, list[str]]:
        """A field of up to 8 characters: an index for each row, and the texts."""
        keys, codes = np.unique(
            self.cells(start, width).astype("S8").view("u8"), return_inverse=True
        )
        order: dict[str, int] = {}
        ranks = [order.setdefault(key.decode().strip(), len(order)) for key in keys.view("S8")]
        return np.array(ranks, np.int32)[codes.ravel()], list(order)


def _is_number(cell: bytes) -> bool:
    try:
        float(cell)
    except ValueError:
        return False
    return True
