"""CSV and column text: a messy file gives the clean one's points, or names its fault."""

import bz2
import gzip
import io
import lzma
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from spritecast._files.model.errors import FileError
from support.files import frames_of

POINTS = [[1.5, -2.25, 3], [1234.5, 0.5, -6], [7, 8.125, 900]]
ROWS = "1.5,-2.25,3\n1234.5,0.5,-6\n7,8.125,900\n"
CLEAN = "x,y,z\n" + ROWS
CONTINENTAL = CLEAN.replace(",", ";").replace(".", ",")
SPACED = ROWS.replace(",", " ")


@pytest.fixture
def read(tmp_path):
    def read(content, name="points.csv", **hints):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        (frame,) = frames_of(path, **hints)
        return frame.position

    return read


def each_row(template):
    return "".join(template.format(*row.split(",")) + "\n" for row in ROWS.split())


SAME = {
    "clean": CLEAN,
    "no header": ROWS,
    "R's row names": '"x" "y" "z"\n' + each_row('"a" {} {} {}'),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "runs of tabs": CLEAN.replace(",", "\t\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": each_row("  {:>9}{:>9} \t{:>9} "),
    "no-break spaces": CLEAN.replace(",", " \xa0"),
    "comma and space": CLEAN.replace(",", ", "),
    "decimal commas": CONTINENTAL,
    "decimal commas and spaces": SPACED.replace(".", ","),
    "decimal commas in quotes": 'x,y,z\n"1,5","-2,25",3\n"1234,5","0,5",-6\n7,"8,125",900\n',
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands points": CONTINENTAL.replace("1234", "1.234"),
    "thousands spaces": CONTINENTAL.replace("1234", "1\u202f234"),
    "thousands apostrophes": CLEAN.replace("1234", "1'234"),
    "all quoted": '"x","y","z"\n' + each_row('"{}","{}","{}"'),
    "capitals": CLEAN.upper(),
    "units": "X (mm),Y [mm],z_mm\n" + ROWS,
    "spaced units": "x (m)  y (m)  z (m)\n" + SPACED,
    "units row": "x,y,z\nm,1/s,m s-1\n" + ROWS,
    "group row": "place,place,height\n" + CLEAN,
    "reordered": "z,note,Y,x\n" + each_row("{2},some words,{1},{0}"),
    "ParaView": '"Points:0","Points:1","Points:2"\n' + ROWS,
    "Blender": "Position.X,Position.Y,Position.Z\n" + ROWS,
    "numbered": "x1,x2,x3\n" + ROWS,
    "suffixes": "x_pos,y_pos,z_pos\n" + ROWS,
    "survey": "Northing,Easting,Elevation\n" + each_row("{1},{0},{2}"),
    "momenta too": "px,py,pz,x,y,z\n" + each_row("9,9,9,{},{},{}"),
    "savetxt header": "# made by a script\n# z y x\n" + each_row("{2} {1} {0}"),
    "savetxt header over commas": "# z y x\n" + each_row("{2},{1},{0}"),
    "CloudCompare": "//X,Y,Z\n" + ROWS,
    "prose comment": "# the x and y of 3 points\n" + SPACED,
    "pandas index": ",x,y,z\n0,1.5,-2.25,3\n1,1234.5,0.5,-6\n2,7,8.125,900\n",
    "pandas defaults": ",0,1,2\n0,1.5,-2.25,3.0\n1,1234.5,0.5,-6.0\n2,7.0,8.125,900.0\n",
    "R defaults": '"V1","V2","V3"\n' + ROWS,
    "title": "Survey of 12 May 2024\n\n" + CLEAN,
    "title and no header": "Survey, spring\n" + ROWS,
    "metadata": "Origin,10,20\nPoints,3,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CONTINENTAL,
    "comments": CLEAN.replace("\n7", "\n# 1,1,1\n% later\n7").replace("900", "900  # last"),
    "empty rows": "\n\n" + CLEAN.replace("\n7", "\n\n  \n,,\n7") + ",,\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows": "x,y,z\n" + ROWS.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n7", "\nx,y,z\n7"),
    "totals": "name,x,y,z\n" + each_row("a,{},{},{}") + "Total,1243,6.375,897\n",
    "footnote": CLEAN + "Source: our own survey\n",
    "labels first": each_row("oak {} {} {}"),
    "colours first": "color,x,y,z\n" + each_row("#ff8800,{},{},{}"),
    "line break in a cell": "note,x,y,z\n" + each_row('"two,\n# lines",{},{},{}'),
    "fault in an unused column": "x,y,z,mass\n" + each_row("{},{},{},1").replace("0,1", "0,heavy"),
    "printed lists": each_row("[{}, {}, {}]"),
    "printed tuples": each_row("(np.float64({}), np.float64({}), np.float64({}))"),
    "Markdown": "```\n| x | y | z |\n|---|---|---|\n" + each_row("| {} | {} | {} |") + "```\n",
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "UTF-8 mark": CLEAN.encode("utf-8-sig"),
    "UTF-8 mark and no header": ROWS.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": ("x (µm),y (µm),z (µm)\n" + ROWS).encode("cp1252"),
    "Shift JIS": ("# 測定、座標\n" + CLEAN).encode("shift_jis"),
    "UTF-16 with no mark, and Cyrillic": ("# Опыт\n" + CLEAN).encode("utf-16-le"),
    "Windows-1252 with no-break spaces": CONTINENTAL.replace("1234", "1\xa0234").encode("cp1252"),
    "terminal colours": CLEAN.replace("x", "\x1b[1mx\x1b[0m"),
    "an end-of-file mark": CLEAN + "\x1a",
    "UTF-32": CLEAN.encode("utf-32"),
    "padding": CLEAN.encode() + bytes(10),
    "gzip": gzip.compress(CLEAN.encode()),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_gives_the_clean_points(read, form):
    assert_array_equal(read(SAME[form]), POINTS)


@pytest.mark.parametrize(
    "spelling",
    [
        *("-1.5D+03", "-1.5d3", "-.15E4", "-1500.", "-0.15+004", "-1.5*^3", "-1.5e3f", "1500-"),
        *("\u22121500", "-1.5\xd710³", "-1.5 x 10^3", "-1_500", "-0x1.77p10"),
        *("-\uff11\uff15\uff10\uff10", "-\u0661\u0665\u0660\u0660\u066b\u0660"),
    ],
)
def test_number_spellings(read, spelling):
    assert read(f"x,y\n0.5,1\n{spelling},2\n")[1, 0] == -1500


@pytest.mark.parametrize(
    "cell", ["", "NaN", "n/a", "NA", "#DIV/0!", "-1.#IND00", "1.#INF", "1e308"]
)
def test_a_missing_position_keeps_its_row_and_is_reported(read, caplog, cell):
    position = read(f"x,y\n{cell},1\n2,3\n4,5\n")
    assert np.isfinite(position).all(axis=1).tolist() == [False, True, True]
    assert "1 of 3 rows have no finite position" in caplog.text
    assert "line 2" in caplog.text


def test_an_empty_cell_between_tabs_shifts_nothing(read):
    assert_array_equal(read("1\t\t3\t4\n5\t6\t7\t8\n"), [[1, np.nan, 3], [5, 6, 7]])


def test_what_is_left_out_is_reported(read, caplog):
    read("A title\n" + CLEAN + "#7,8,9\nMean,1,2\n")
    assert "line 1 is not a row of data" in caplog.text
    assert "line 6 is not a row of data" in caplog.text
    assert "line 7 is not a row of data" in caplog.text


FAULTS = [
    (CLEAN.replace("1234.5", "12o4"), r"line 3, x: '12o4' is not a number"),
    (CLEAN.replace("1.5,-2.25,3", "1.5 m,2 m,3 m"), r"line 2, x: '1.5 m' is not a number"),
    (ROWS.replace("1.5,-2.25", "about 1.5,?2"), r"line 1, column 1: 'about 1.5' is not"),
    (CLEAN.replace("-6", "(6)"), r"line 3, z: '\(6\)' is not a number"),
    (SPACED.replace("900", "*****"), r"line 3, column 3: '\*+' is not a number"),
    (CLEAN.replace(",-6", ""), "line 3: the table has 3 columns, but this row has 2"),
    (CLEAN.replace("-6", "-6,1"), "line 3: the table has 3 columns, but this row has 4"),
    (CLEAN + "12.", "line 5: the table has 3 columns, but this row has 1"),
    ("3 3\n" + SPACED, "line 1: the table has 3 columns, but this row has 2"),
    ("x,y,z\n1,5,2,5,3,5\n4,5,5,5,6,5\n", "line 2 has 6 fields, but the header on line 1 names 3"),
    ("# y x\n" + SPACED, "line 2 has 3 fields, but the header on line 1 names 2"),
    ("x;y\n1,234;5\n2,500;6\n", "line 2, x: '1,234' may be 1234 or 1.234.*--decimal"),
    ("x;y\n1.234;5\n250;6\n", "line 2, x: '1.234' may be 1.234 or 1234.*--decimal"),
    ("x;y\n1.5;5\n2,5;6\n", "line 3, x: '2,5' has another decimal mark"),
    ("1 0.5 0.5 0.5\n2 1.5 0.5 0.5\n3 2.5 0.5 0.5\n", "line 1: .*--columns 2,3,4"),
    ("mass,charge\n1,2\n", "--columns; the columns are mass, charge"),
    ("x,z,u\n1,2,3\n", "--columns; the columns are x, z, u"),
    ("x,y,x\n1,2,3\n", "columns 1 and 3 are both named 'x'"),
    ("lat,lon\n10,20\n120,45\n", "line 3, lat: 120 is beyond 90 degrees"),
    ("x,y\n1,2\n3,4\n5,6\n7,8\n16,20\n", "line 6 holds the sums"),
    ('x,y,note\n1,2,"open\n3,4,b\n', "line 2: a quote is opened and never closed"),
    ("x,y,z\n1,2,\n3,4,\n", "no row has a finite position"),
    ('"x,y"\n1.5;2.5\n3.5;4.5\n', "line 2: neither this row nor any other fits the header"),
    ("x,y,z\n", "no rows below the header on line 1"),
    ("Dear reader,\nthis is a letter.\n", "line 2: wanted a row of two or more numbers"),
    ("", "empty"),
    (bytes(range(256)) * 4, "it is binary data"),
    (gzip.compress(CLEAN.encode())[:-12], "cannot be read to its end"),
]


@pytest.mark.parametrize(("content", "message"), FAULTS, ids=range(len(FAULTS)))
def test_a_fault_is_named(read, content, message):
    with pytest.raises(FileError, match=message):
        read(content)


def test_a_fault_far_down_a_long_file(read):
    with pytest.raises(FileError, match="line 3002, y: 'oops' is not a number"):
        read("x,y\n" + "1.5,2.5\n" * 3000 + "1,oops\n" + "1,2\n")


def test_decimal_commas_that_could_pass_for_separators(read):
    assert_array_equal(read("1,5 200,5 300,25\n")[0], [1.5, 200.5, 300.25])


@pytest.mark.parametrize(("mark", "value"), [(".", 1234), (",", 1.234)])
def test_the_decimal_mark_can_be_given(read, mark, value):
    assert read("x;y\n1,234;5\n", decimal=mark)[0, 0] == value


def test_another_column_settles_the_decimal_mark(read):
    assert_array_equal(read("x;y\n1.234;5,5\n1,250;6\n")[:, 0], [1234, 1.25])


def test_longitude_is_x_whatever_the_order(read):
    assert_array_equal(read("Date,LAT,Long\n01/02/1965,19.5,145.5\n"), [[145.5, 19.5, 0]])


@pytest.mark.parametrize("columns", [("c", "A"), ("3", "1")])
def test_columns_are_chosen_by_name_or_number(read, columns):
    assert_array_equal(read("Title\na,b,c\n1,2,3\n", columns=columns), [[3, 1, 0]])


def test_frames_by_a_column(tmp_path):
    path = tmp_path / "long.csv"
    path.write_text("t,x,y\n10,5,5\n2,1,1\n10,6,6\n2,2,2\n9,3,3\n")
    frames = frames_of(path, frames_by="t")
    assert [frame.position[:, 0].tolist() for frame in frames] == [[1, 2], [3], [5, 6]]
    assert [frame.label for frame in frames] == ["t 2", "t 9", "t 10"]


def test_blank_lines_part_frames_only_on_standard_input(read, tmp_path, monkeypatch, caplog):
    text = "starting\n\nx y\n1 1\n2 2\n\n\nnext step 1\n3 3\n4 4\n\nx y\n5 5\n6 6"
    (tmp_path / "piped").write_text(text)
    with open(tmp_path / "piped", "rb") as piped:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
        frames = [frame.position[:, 0].tolist() for frame in frames_of("-")]
    assert frames == [[1, 2], [3, 4], [5, 6]]
    assert len(read(text.replace("next step 1\n", ""))) == 6
    assert "3 equal blocks" in caplog.text


@pytest.mark.parametrize("name", ["run.log", "run.out", "points.data", "points", "cloud.XYZ"])
def test_column_text_under_any_name(read, name):
    assert_array_equal(read(SPACED, name), POINTS)


@pytest.mark.parametrize("axes", [2, 3])
def test_coordinates_saved_as_long_rows_are_turned_round(read, axes):
    rows = np.arange(axes * 20).reshape(axes, 20) / 4
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    assert_array_equal(read(text)[:, :axes], rows.T)
    assert len(read(text, columns=["1", "2"])) == axes
