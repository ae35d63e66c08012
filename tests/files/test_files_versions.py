"""Where the versions of a library differ, a file reads the same. The part `lowest` has the old."""

import locale

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from support.files import dump

WATER = [[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]]
ROWS = ["0 0 0", "0.96 0 0", "-0.24 0.93 0"]
PLY = "ply\nformat ascii 1.0\nelement vertex 3\n" + "".join(f"property float {a}\n" for a in "xyz")
WATERS = {
    "water.xyz": "3\n\nO {}\nH {}\nH {}\n".format(*ROWS),
    "water.txt": "\n".join(ROWS),
    "water.csv": "\n".join(["x y z", *ROWS]).replace(" ", ","),
    "water.ply": "\n".join([PLY + "end_header", *ROWS, ""]),
    "water.lammpstrj": dump("x y z", *ROWS),
}


@pytest.mark.parametrize("name", WATERS)
def test_a_column_that_starts_whole_keeps_its_fractions(write, name):
    (frame,) = sc.read(write(name, WATERS[name]))
    assert frame.position.tolist() == WATER


@pytest.mark.parametrize("separator", [",", ";"], ids=["plain", "decimal commas"])
@pytest.mark.parametrize(
    "column",
    [
        [1, 2, 3],
        [2**53 + 1, 1, 2**63 - 1],
        [-1, 2**53 + 1, -(2**53) - 1],
        [1, 2**63 + 1, 2**64 - 1],
        [-1, 2**63, 3],  # No integer type holds both.
        [1, 2**70, 3],
        [1, 1e300, 0.5],
        [1, np.inf, 3],
    ],
    ids=str,
)
def test_integers_are_exact_beside_fractions_and_never_wrap(write, column, separator):
    rows = [f"{x};0;0;{n}" for x, n in zip([0, 0.5, 1], column, strict=True)]
    text = "\n".join(["x;y;z;n", *rows])
    text = text.replace(";", ",") if separator == "," else text.replace(".", ",")
    (frame,) = sc.read(write("points.csv", text))
    assert frame.position[:, 0].tolist() == [0, 0.5, 1]
    assert frame.data["n"].tolist() == column


def test_openpmd_units_may_leave_the_range_of_single_precision(tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/")
        stars = file.create_group("data/0/particles/stars")
        for axis in "xyz":
            stars[f"position/{axis}"] = np.float32([1, 2])
        stars["mass"] = np.float32([1e9, 2e9])
        stars["mass"].attrs["unitSI"] = 2e30
    (frame,) = sc.read(tmp_path / "a.h5")
    assert_allclose(frame.data["mass"], [2e39, 4e39])


def test_reading_vtk_leaves_the_locale_alone(write):
    pytest.importorskip("vtkmodules")
    head = "# vtk DataFile Version 3.0\n\nASCII\nDATASET POLYDATA\nPOINTS 3 double"
    before = locale.setlocale(locale.LC_ALL)
    (frame,) = sc.read(write("water.vtk", "\n".join([head, *ROWS, ""])))
    assert frame.position.tolist() == WATER
    assert locale.setlocale(locale.LC_ALL) == before
