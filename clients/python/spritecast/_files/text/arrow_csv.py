"""A block of rows as Arrow's CSV reader parses it, which leaves other threads free meanwhile."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from ..model.table import Array
from .blocks import NEWLINE, SPACE, Block

# For a run of spaces, and between tidied cells. DEL has all seven bits, so an OR writes it.
DELIMITER = "\x7f"
TEXT = "text"  # beside the types of Arrow: a dictionary of strings


def _numbers(array: Any) -> Array:
    from ..._arguments.arrow_columns import column

    return cast(Array, column(array))


def _delimit(codes: Array, padding: Array, out: Array) -> None:
    """Makes the first of each run of spaces between cells a delimiter. Arrow trims the others."""
    marks = out.view(bool)
    np.less_equal(codes, SPACE, out=marks)
    marks[1:] &= codes[:-1] > SPACE
    marks &= codes != NEWLINE
    marks[0] = marks[padding] = False
    out *= ord(DELIMITER)
    out |= codes


@dataclass(frozen=True)
class Parsed:
    block: Block
    separator: str | None
    mark: str
    arrays: list[Any]  # Arrow's, with text as a dictionary
    _labels: dict[int, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, block: Block, separator: str | None, mark: str, types: Mapping[int, Any]) -> Parsed:
        """Arrow infers the types that are not given. Rows that do not fit raise ValueError."""
        import pyarrow.csv  # Files in other formats do not wait for it to be imported.

        text = pyarrow.dictionary(pyarrow.int32(), pyarrow.string())
        # Arrow's threads may let go of a buffer as Python exits, so it must be one of its own.
        buffer = pyarrow.allocate_buffer(block.size)
        codes = np.frombuffer(block.read(), np.uint8)
        if separator is None:
            _delimit(codes, block.padding, np.frombuffer(buffer, np.uint8))
        else:
            np.frombuffer(buffer, np.uint8)[:] = codes
        # On Python 3.10, read_csv() would search the whole heap at each call.
        reader = pyarrow.csv.open_csv(
            pyarrow.BufferReader(buffer),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(buffer) + 1, autogenerate_column_names=True
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator or DELIMITER,
                quote_char=separator != DELIMITER and '"',
            ),
            pyarrow.csv.ConvertOptions(
                column_types={f"f{k}": text if one is TEXT else one for k, one in types.items()},
                null_values=None if separator else [],  # Looking for them takes an eighth longer.
                true_values=[],
                false_values=[],
                decimal_point=mark,
                auto_dict_encode=True,
                auto_dict_max_cardinality=block.count,
                check_utf8=False,
            ),
        )
        return cls(block, separator, mark, reader.read_next_batch().columns)

    def with_types(self, types: Mapping[int, Any]) -> Parsed:
        if all(str(self.type(k)) == str(one) for k, one in types.items()):
            return self
        return Parsed.of(self.block, self.separator, self.mark, types)

    def type(self, k: int) -> Any:
        return TEXT if hasattr(self.arrays[k], "dictionary") else self.arrays[k].type

    def has_only_rows(self, width: int, untidy: re.Pattern[str]) -> bool:
        """Any other line changes the count or the width, or leaves a trace in the cells."""
        columns = range(len(self.arrays))
        texts = [k for k in columns if self.type(k) is TEXT]
        return (
            len(self.arrays[0]) == len(self.block)
            and len(columns) >= width
            and all(
                str(self.type(k)) == "null" for k in columns[width:]
            )  # a separator ends the rows
            # A row of empty cells, or the header again, leaves no column that is all numbers.
            and any(k not in texts and not self.arrays[k].null_count for k in columns)
            and not any(untidy.search("\n".join(self.labels(k))) for k in texts)
        )

    def values(self, k: int) -> Array:
        return _numbers(self.arrays[k])

    def is_huge(self, k: int) -> bool:
        """Whether doubles are too coarse for some of its integers."""
        return bool((np.abs(self.values(k)) >= 2.0**53).any())

    def codes(self, k: int) -> Array:
        return _numbers(self.arrays[k].indices)

    def labels(self, k: int) -> list[str]:
        if k not in self._labels:
            cells = self.arrays[k].dictionary.view("binary").to_pylist()
            self._labels[k] = [cell.decode(errors="replace").strip() for cell in cells]
        return self._labels[k]
