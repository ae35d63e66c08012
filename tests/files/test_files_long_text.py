"""Text is parsed in blocks. What a file gives does not depend on where they end."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import spritecast as sc
from spritecast._files.text import line_reader
from support.files import dump

COUNT = 240
POINTS = np.arange(3.0 * COUNT).reshape(COUNT, 3) / 4 + 0.125
PLACES = range(150, 186, 5)  # These span a block.


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(line_reader, "_HEAD", 256)
    monkeypatch.setattr(line_reader, "_BLOCK", 700)


def rows(form="{},{},{}"):
    return [form.format(*point) for point in POINTS]


def text(*lines):
    return "\n".join([*lines, ""])


@pytest.mark.parametrize(
    "lines", ["", "  ", ",,,", "# 1,1,1,a", "% later", "x,y,z,name", "\0\0"], ids=repr
)
def test_what_is_no_row_is_skipped_anywhere(write, lines):
    body = rows("{},{},{},oak")
    for place in reversed(PLACES):
        body.insert(place, lines)
    (frame,) = sc.read(write("a.csv", text("x,y,z,name", *body)))
    assert_array_equal(frame.position, POINTS)
    assert set(frame.data["name"]) == {"oak"}


@pytest.mark.parametrize(
    "form", ['{},{},{},"a, ""b""\n# c"', '{}, {}, {}, "a, ""b"" # c"', '{},{},{},"a, ""b"" # c",']
)
def test_quoted_cells(write, form):
    (frame,) = sc.read(write("a.csv", text("x,y,z,name", *rows(form))))
    assert_array_equal(frame.position, POINTS)
    assert set(frame.data["name"]) == {'a, "b" # c'}


@pytest.mark.parametrize(
    "form", ["{} {} {}", "{:>7} {:>7}\t{:>9}", "{:<7} {:<7} {:<7}", "{} {} {} "]
)
@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
    ],
    ids=["plain", "CRLF", "UTF-16 and CR", "gzip"],
)
def test_aligned_columns_in_frames_read_in_any_order(write, form, encode):
    body = rows(form)
    frames = [dump("x y z", *body[k:], step=k).replace(body[99], "\n" + body[99]) for k in range(3)]
    found = sc.read(write("a.dump", encode("".join(frames))))
    for k in (2, 0, 1):
        assert found[k].step == k
        assert_array_equal(found[k].position, POINTS[k:])


@pytest.mark.parametrize(
    ("cell", "name"), [('"oak"', "oak"), ('"red  oak"', "red  oak"), (r'"5\"oak"', '5"oak')]
)
@pytest.mark.parametrize("gap", [" ", "   "])
def test_quoted_cells_between_spaces(write, cell, name, gap):
    body = rows(gap.join(["{}", "{}", "{}", cell]))
    (frame,) = sc.read(write("a.txt", text("x y z name", *body)))
    assert_array_equal(frame.position, POINTS)
    assert set(frame.data["name"]) == {name}


def test_footnotes_may_fill_more_than_a_block(write):
    notes = ["Total,1,2", *["These were measured in the spring."] * 20]
    (frame,) = sc.read(write("a.csv", text("x,y,z", *rows(), "", *notes)))
    assert_array_equal(frame.position, POINTS)


@pytest.mark.parametrize(
    ("early", "late", "wanted"),
    [
        ("1", "1.5", [1, 1.5]),
        ("007", "A12", ["007", "A12"]),
        ("1.10", "A12", ["1.10", "A12"]),
        ("Fe", "007", ["Fe", "007"]),
        ("NA", "CL", ["NA", "CL"]),
        ("true", "false", ["true", "false"]),
        ("0.5", "1.5D+03", [0.5, 1500]),
        (str(2**62 + 1), "", [2**62 + 1, None]),
        (str(2**64 - 1), "n/a", [2**64 - 1, None]),
        ("", str(2**62 + 1), [None, 2**62 + 1]),
        ("1", str(2**64 - 1), [1, 2**64 - 1]),
        ("2024-03-15", "2025-01-01", np.array(["2024-03-15", "2025-01-01"], "M8[D]").tolist()),
        ("2024-03-15", "unknown", ["2024-03-15", "unknown"]),
    ],
)
def test_a_column_has_one_type_throughout(write, early, late, wanted):
    body = [f"{row},{early if k < 200 else late}" for k, row in enumerate(rows())]
    (frame,) = sc.read(write("a.csv", text("x,y,z,n", *body)))
    assert frame.data["n"].tolist() == [wanted[0]] * 200 + [wanted[1]] * 40


@pytest.mark.parametrize(
    ("row", "message"),
    [("1,oops,3", "line 204, y: 'oops' is not"), ("1,2", "line 204: the table has 3 columns")],
)
def test_a_fault_is_placed_past_blank_lines_and_comments(write, row, message):
    body = rows()
    lines = ["x,y,z", *body[:100], "", *body[100:150], "# half", *body[150:200], row, *body[200:]]
    with pytest.raises(ValueError, match=message):
        sc.read(write("a.csv", text(*lines)))[0]


@pytest.mark.parametrize("step", [1, 3, 2**50], ids=["dense", "gaps", "sparse"])
def test_atoms_are_put_in_order_of_id(write, step):
    ids = np.random.default_rng(0).permutation(COUNT) * step + 1
    body = [f"{id} {row}" for id, row in zip(ids, rows("{} {} {}"), strict=True)]
    (frame,) = sc.read(write("a.dump", dump("id x y z", *body)))
    assert_array_equal(frame.data["id"], np.sort(ids))
    assert_array_equal(frame.position, POINTS[np.argsort(ids)])
