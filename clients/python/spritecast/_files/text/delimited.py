"""CSV and column text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

import numpy as np

from ..model.errors import FileError, log
from ..model.number_notation import is_number
from ..model.parallel import on_every_core
from ..model.table import Array, Hints, Table, has_axes_as_rows
from .blocks import Block, Line, visible
from .header_sniffer import COMMENT, Start, count_numbers, find_start, looks_like_row
from .line_reader import Lines
from .row_parser import split

_SAMPLE_ROWS = 50
_MOST_TITLE_LINES = 1000
_MOST_CELL_LINES = 100

_PTS_COLUMNS = ("x", "y", "z", "intensity", "red", "green", "blue")
_COUNT = re.compile(r"\s*(\d{1,12})\s*")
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


def read(lines: Lines, hints: Hints, *, counted: bool) -> Table:
    """With `counted`, as in PTS, a line of one integer counts the rows of the scan that follows."""
    counts: dict[int, int] = {}

    def records(lines: Iterator[Line]) -> Iterator[Line]:
        for number, text in _records(lines):
            if counted and (count := _COUNT.fullmatch(text)):
                counts[number] = int(count[1])
            else:
                yield number, text

    def rows_in(block: Block) -> Iterator[Line]:
        return _rows(records(block.lines()), start)

    sample, start = _start(records(lines), hints, blank_ends_frame=False)
    head = _without_captions(list(_rows(sample, start)), start)
    blanks = [np.array([number for number, text in sample if not text], np.intp)]

    def blocks() -> Iterator[Block]:
        """The last two are held back, as footnotes may lie in both."""
        held = [Block.of(head)]
        for block in _blocks(lines):
            blanks.append(block.blanks)
            held.append(block)
            if len(held) > 2:
                yield held.pop(0)
        last = [visible(block.read().rstrip().rpartition(b"\n")[2]) for block in held]
        if len(held) > 1 and _is_plain_row(last[1] or last[0], start):
            yield from held
        else:
            rows = [row for block in held for row in rows_in(block)]
            yield Block.of(_without_footnotes(rows, start))

    if _is_transposed(head, start, hints):
        return _transposed(head, start)
    table = start.layout.read_block(blocks(), rows_in)
    if not len(table):
        raise FileError(f"line {start.first_row}: neither this row nor any other fits the header")
    if counts and (total := sum(counts.values())) != len(table):
        log.warning("its lines of counts announce %d rows, but it has %d", total, len(table))
    if counts and table.names == [""] * len(_PTS_COLUMNS):
        table.names = list(_PTS_COLUMNS)
    _report_equal_parts(table, np.concatenate(blanks))
    _refuse_sums(table)
    return table


def read_piped(lines: Lines, hints: Hints) -> Iterator[Table]:
    """A frame for each run of rows between blank lines."""
    records = _records(lines)
    sample, start = _start(records, hints, blank_ends_frame=True)
    run: list[Line] = []
    for line in chain(sample, records, [(0, "")]):
        if line[1]:
            run.append(line)
            continue
        rows = _without_footnotes(_without_captions(list(_rows(run, start)), start), start)
        run = []
        if rows:
            turned = _is_transposed(rows, start, hints)
            yield _transposed(rows, start) if turned else start.layout.read(rows)


def _start(
    records: Iterator[Line], hints: Hints, *, blank_ends_frame: bool
) -> tuple[list[Line], Start]:
    sample = _sample(records, blank_ends_frame=blank_ends_frame)
    start = find_start([line for line in sample if line[1]], hints)
    for line in sample:
        is_title = line[0] < start.first_row and line != start.header
        if is_title and line[1] and (line[1][1:2].isdigit() or not COMMENT.match(line[1])):
            report_skipped(line)
    return sample, start


def _blocks(lines: Lines) -> Iterator[Block]:
    """The rest of the file, never cut within a quoted cell."""
    while (block := lines.next_block()) is not None:
        if block.quotes % 2:
            more = []
            for line in islice(lines, _MOST_CELL_LINES):
                more.append(line)
                if line[1].count('"') % 2:
                    break
            block = Block.scan(block.read() + Block.of(more).read(), block.first)
        yield block


def _is_transposed(rows: list[Line], start: Start, hints: Hints) -> bool:
    """Whether it is what np.savetxt(path, (x, y, z)) writes."""
    names = start.layout.names
    return has_axes_as_rows(len(rows), len(names)) and not any(names) and not hints.columns


def _transposed(rows: list[Line], start: Start) -> Table:
    log.warning("its long rows are taken as x, y and any z; --columns makes each row a point")
    return Table.of({"": np.transpose([start.layout.numbers(row) for row in rows])})


def _report_equal_parts(table: Table, blanks: Array) -> None:
    assert table.lines is not None
    sizes = np.diff(
        np.unique([0, *np.searchsorted(table.lines, blanks.astype(table.lines.dtype)), len(table)])
    )
    if len(sizes) > 2 and sizes.min() == sizes.max() > 1:
        log.warning(
            "blank lines part %d equal blocks, which are shown together; "
            "to play them as frames, use: spritecast show - < FILE",
            len(sizes),
        )


def _records(lines: Iterator[Line]) -> Iterator[Line]:
    """Lines, with "" for an empty row, and a quoted cell's lines joined."""
    for number, text in lines:
        if _BLANK.match(text):
            yield number, ""
        elif _ODD.search(text) and not COMMENT.match(text):
            yield number, _unwrap(_join_quoted(number, text, lines))
        else:
            yield number, text


def _join_quoted(number: int, text: str, lines: Iterator[Line]) -> str:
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


def _rows(records: Iterable[Line], start: Start) -> Iterator[Line]:
    """Without titles, blank lines, comments and repeats of the header."""
    header = start.header[1] if start.header else None
    for line in records:
        number, text = line
        if not text or number < start.first_row or text == header:
            continue
        if not COMMENT.match(text):
            yield line
        elif text[1:2].isdigit():  # #12 may have been meant as a label
            report_skipped(line)


def _is_prose(text: str, start: Start) -> bool:
    fields = [field for field in split(text, start.layout.separator) if field]
    words = bool(fields) and not is_number(fields[0]) and count_numbers(fields) < 2
    return words and (len(fields) != len(start.layout.names) or not re.search(r"\d", text))


def _is_footnote(text: str, start: Start) -> bool:
    label = next(filter(None, split(text, start.layout.separator)), "")
    return _is_prose(text, start) or bool(_SUMMARY.fullmatch(label))


def _is_plain_row(text: str, start: Start) -> bool:
    numbers = count_numbers(split(text, start.layout.separator))
    return numbers >= 2 and not COMMENT.match(text) and not _is_footnote(text, start)


def _without_captions(rows: list[Line], start: Start) -> list[Line]:
    captions = list(takewhile(lambda row: _is_prose(row[1], start), rows))
    for line in captions:
        report_skipped(line)
    return rows[len(captions) :]


def _without_footnotes(rows: list[Line], start: Start) -> list[Line]:
    """Totals count as such."""
    footnotes = list(takewhile(lambda row: _is_footnote(row[1], start), reversed(rows)))
    for line in reversed(footnotes):
        report_skipped(line)
    return rows[: len(rows) - len(footnotes)]


def report_skipped(line: Line) -> None:
    log.warning("line %d is not a row of data, and is left out: %r", line[0], line[1].strip()[:60])


def _refuse_sums(table: Table) -> None:
    """A last row of totals with no label would be drawn as a point."""
    if len(table) < 5:  # among so few, a sum may be chance
        return

    def is_summed(index: int) -> bool:
        try:
            values = table.exact(index)
        except FileError:
            return False
        rest, last = values[:-1], values[-1]
        total = rest.sum(dtype=float)
        total = total if np.isfinite(total) else rest[np.isfinite(rest)].sum()
        if not np.isclose(last, total, rtol=1e-5, atol=0):
            return False
        rest = rest[np.isfinite(rest) & (rest != 0)]
        return len(np.unique(rest)) > 2 and bool(abs(last) > 1e-6 * np.abs(rest).max())

    numeric = filter(table.is_numeric, range(len(table.names)))
    if sum(on_every_core(is_summed, numeric, rows=len(table))) >= 2:
        raise FileError(
            f"{table.place(len(table) - 1)} holds the sums of the rows above it; "
            "remove it, or move it up if it is a point"
        )
