"""CSV and column text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from ..model.errors import FileError, log
from ..model.number_notation import is_number
from ..model.table import Hints, Table, has_axes_as_rows
from .header_sniffer import COMMENT, Start, count_numbers, find_start, looks_like_row
from .line_reader import Line, Lines
from .row_parser import split

_SAMPLE_ROWS = 50
_MOST_TITLE_LINES = 1000
_MOST_CELL_LINES = 100

_BLANK = re.compile(r'[\s,;|"]*$')
_OPEN_QUOTE = re.compile(r'(^|[,;\t|])\s*"([^"]|"")*$')
_BRACKETED = re.compile(r"\s*[\[({]+((?:[^\[\](){}]|(?<=\d)\([^()]*\))*)[\])}]+,?\s*")
_END_COMMENT = re.compile(r'\s+#(\s|[A-Za-z]+ [A-Za-z])[^,;\t|"]*$')
_ONE_CELL = re.compile(r'\s*"((?:[^"]|"")*)"\s*')
_ODD = re.compile(r'["#\[({|]')
_SUMMARY = re.compile(
    r"(?i)\W*((grand |sub)?totals?|totale|totaal|sum|summe|summa|suma|somme|gesamt|mean|average"
    r"|avg|median|итого|合计|合計)\W*"
)


def read(lines: Lines, hints: Hints, *, blank_ends_frame: bool) -> Iterator[Table]:
    records = _records(lines)
    sample = _sample(records, blank_ends_frame=blank_ends_frame)
    start = find_start([line for line in sample if line[1]], hints)
    for line in sample:
        is_title = line[0] < start.first_row and line != start.header
        if is_title and line[1] and (line[1][1:2].isdigit() or not COMMENT.match(line[1])):
            report_skipped(line)
    blocks = _blocks(chain(sample, records), start)
    if blank_ends_frame:
        for block in blocks:
            if rows := _trim(block, start):
                yield _transpose_if_needed(start.layout.read(rows), hints)
        return
    parts = list(blocks)
    if len(parts) > 2 and len({len(part) for part in parts}) == 1 and len(parts[0]) > 1:
        log.warning(
            "blank lines part %d equal blocks, which are shown together; "
            "to play them as frames, use: spritecast show - < FILE",
            len(parts),
        )
    if not (rows := _trim([line for part in parts for line in part], start)):
        raise FileError(f"line {start.first_row}: neither this row nor any other fits the header")
    table = start.layout.read(rows)
    _refuse_sums(table)
    yield _transpose_if_needed(table, hints)


def _transpose_if_needed(table: Table, hints: Hints) -> Table:
    """Turns round what np.savetxt(path, (x, y, z)) writes."""
    width = len(table.names)
    if not has_axes_as_rows(len(table), width) or any(table.names) or hints.columns:
        return table
    log.warning("its long rows are taken as x, y and any z; --columns makes each row a point")
    return Table.of({"": table.matrix(range(width)).T})


def _records(lines: Lines) -> Iterator[Line]:
    """Lines, with "" for an empty row, and a quoted cell's lines joined."""
    for number, text in lines:
        if _BLANK.match(text):
            yield number, ""
        elif _ODD.search(text) and not COMMENT.match(text):
            yield number, _unwrap(_join_quoted(number, text, lines))
        else:
            yield number, text


def _join_quoted(number: int, text: str, lines: Lines) -> str:
    for _ in range(_MOST_CELL_LINES):
        if text.count('"') % 2 == 0 or not _OPEN_QUOTE.search(text):
            return text
        text += " " + next(lines, (0, ""))[1]
    raise FileError(f"line {number}: a quote is opened and never closed")


def _unwrap(text: str) -> str:
    """Drops a closing comment, the brackets of a printed list, and a Markdown table's edges."""
    if (cell := _ONE_CELL.fullmatch(text)) and re.search("[,;\t]", cell[1]):
        return cell[1].replace('""', '"')  # a spreadsheet took the whole line for one cell
    text = _END_COMMENT.sub("", text)
    if bracketed := _BRACKETED.fullmatch(text):
        return bracketed[1]
    return text[1:-1] if text[:1] == text[-1:] == "|" else text


def _sample(records: Iterator[Line], *, blank_ends_frame: bool) -> list[Line]:
    """Enough lines to tell the layout, but nothing past the first frame: more may never come."""
    sample: list[Line] = []
    rows = 0
    for line in records:
        sample.append(line)
        rows += looks_like_row(line[1])
        if rows == _SAMPLE_ROWS or len(sample) == _MOST_TITLE_LINES:
            break
        if blank_ends_frame and rows and not line[1]:
            break
    return sample


def _blocks(records: Iterator[Line], start: Start) -> Iterator[list[Line]]:
    """The runs of rows between blank lines, without comments and repeats of the header."""
    header = start.header[1] if start.header else None
    block: list[Line] = []
    for line in records:
        number, text = line
        if not text:
            if block:
                yield block
            block = []
        elif number < start.first_row or text == header:
            continue
        elif not COMMENT.match(text):
            block.append(line)
        elif text[1:2].isdigit():  # #12 may have been meant as a label
            report_skipped(line)
    if block:
        yield block


def _trim(rows: list[Line], start: Start) -> list[Line]:
    """Drops captions above the rows, and footnotes and totals below them."""
    layout = start.layout

    def is_prose(line: Line) -> bool:
        fields = [field for field in split(line[1], layout.separator) if field]
        words = bool(fields) and not is_number(fields[0]) and count_numbers(fields) < 2
        return words and (len(fields) != len(layout.names) or not re.search(r"\d", line[1]))

    def is_summary(line: Line) -> bool:
        return bool(_SUMMARY.fullmatch(next(filter(None, split(line[1], layout.separator)), "")))

    first, end = 0, len(rows)
    while first < end and is_prose(rows[first]):
        first += 1
    while end > first and (is_prose(rows[end - 1]) or is_summary(rows[end - 1])):
        end -= 1
    for line in rows[:first] + rows[end:]:
        report_skipped(line)
    return rows[first:end]


def report_skipped(line: Line) -> None:
    log.warning("line %d is not a row of data, and is left out: %r", line[0], line[1].strip()[:60])


def _refuse_sums(table: Table) -> None:
    """A last row of totals with no label would be drawn as a point."""
    if len(table) < 5:  # among so few, a sum may be chance
        return
    sums = 0
    for index in filter(table.is_numeric, range(len(table.names))):
        try:
            values = table.numbers(index)
        except FileError:
            continue
        rest = values[:-1][np.isfinite(values[:-1])]
        if len(np.unique(rest[rest != 0])) > 2 and abs(values[-1]) > 1e-6 * np.abs(rest).max():
            sums += bool(np.isclose(values[-1], rest.sum(), rtol=1e-5, atol=0))
    if sums >= 2:
        raise FileError(
            f"{table.place(len(table) - 1)} holds the sums of the rows above it; "
            "remove it, or move it up if it is a point"
        )
