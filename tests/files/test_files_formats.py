"""Trajectories, PLY and NumPy files, several of them written by the libraries that own them."""

import gzip
import os
import shutil
import subprocess

import ase.build
import ase.io
import chemfiles
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spritecast._files.model.errors import FileError
from spritecast._files.style.options import StyleOptions
from support.files import colors_of, dump, each_frame, frames_of

WATER = "3\nwater\nO 0 0 0\nH 0.96 0 0\nH -0.24 0.93 0\n"
RED, WHITE = [255, 13, 13], [255, 255, 255]
XYZ = np.arange(60.0).reshape(20, 3) ** 1.5


@pytest.fixture
def read(tmp_path):
    def read(name, content, look=None, **hints):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return frames_of(tmp_path / name, look, **hints)

    return read


@pytest.mark.parametrize(
    "text",
    [
        WATER * 2,
        WATER + "\n\n" + WATER + "\n",
        "# a comment\nA title\n\n" + WATER * 2,
        "\ufeff" + (WATER * 2).replace("\n", "\r\n").replace("water", ""),
        (WATER * 2).replace(".", ",").lower(),
        (WATER * 2).replace("0.96", "9.6D-01").replace(" ", "\t"),
    ],
    ids=["clean", "blank lines", "title", "Windows", "commas", "Fortran"],
)
def test_xyz(read, text):
    frames = read("water.xyz", text)
    assert len(frames) == 2
    assert_array_equal(frames[1].position, [[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]])
    assert_array_equal(colors_of(frames[1].keys), [RED, WHITE, WHITE])
    assert frames[1].keys["size"][0] > frames[1].keys["size"][1]


def test_xyz_with_types_for_species(read):
    (frame,) = read("types.xyz", "3\n\n1 0 0 1\n2 0 0 2\n1 0 0 3\n")
    assert frame.position[:, 2].tolist() == [1, 2, 3]
    first, second, third = colors_of(frame.keys).tolist()
    assert first == third != second


def test_extended_xyz_in_any_order_and_case(read):
    comment = 'lattice="4 0 0 1 5 0 0 0 6" properties=Z:I:1:f:R:3:pos:R:3 Origin="1 1 1"'
    (frame,) = read("a.xyz", f"1\n{comment}\n8 3 4 0 7 8 9\n", StyleOptions(color_by=["f"]))
    assert_array_equal(frame.position, [[7, 8, 9]])
    assert_array_equal(frame.cell.edges, [[4, 0, 0], [1, 5, 0], [0, 0, 6]])
    assert_array_equal(frame.cell.origin, [1, 1, 1])
    assert frame.keys["value"].tolist() == [5]


def test_frames_before_a_fault_are_read_first(tmp_path):
    (tmp_path / "torn.xyz").write_text(WATER * 2 + WATER[:-16])
    frames = each_frame(tmp_path / "torn.xyz")
    assert [len(next(frames).position) for _ in range(2)] == [3, 3]
    with pytest.raises(FileError, match="line 11 announces 3 rows, but the file ends after 2"):
        next(frames)


def test_a_trajectory_is_read_a_frame_at_a_time(tmp_path):
    (tmp_path / "long.xyz").write_text(WATER * 40000)
    assert next(each_frame(tmp_path / "long.xyz")).progress < 0.1


@pytest.mark.parametrize(
    ("columns", "rows"),
    [
        ("id type x y z", ["70 2 6 5 1.5", "5 1 0 20 1"]),
        ("id type xu yu zu", ["70 2 6 5 1.5", "5 1 0 20 1"]),
        ("xs ys zs", ["0.5 1 0", "1.1 0.25 0.5"]),
        ("zsu ysu xsu id", ["0.5 0.25 1.1 2", "0 1 0.5 1"]),
        ("id x ys zu ix iy iz", ["1 0 1 1 3 0 0", "2 6 0.25 1.5 0 0 0"]),
    ],
)
def test_lammps_positions(read, columns, rows):
    frames = read("dump.melt", dump(columns, *rows) + dump(columns, *rows, step=50))
    assert [frame.label for frame in frames] == ["timestep 0", "timestep 50"]
    assert_allclose(frames[1].position, [[0, 20, 1], [6, 5, 1.5]])
    assert_array_equal(frames[1].cell.origin, [-5, 0, 1])


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS' lmp program is not installed")
def test_tilted_dumps_that_lammps_wrote(tmp_path):
    box = "region box prism -1 4 2 6 -3 3 1.5 -1 0.5\ncreate_box 1 box"
    script = [box, "create_atoms 1 random 20 7 NULL", "mass 1 1"]
    for name, columns in (("plain", "x y z"), ("scaled", "xs ys zs")):
        script.append(f"dump {name} all custom 1 {tmp_path / name} id {columns}")
        script.append(f"dump_modify {name} time yes units yes")
    commands = "\n".join([*script, "run 0", ""])
    subprocess.run(
        ["lmp", "-log", "none", "-screen", "none"], input=commands, text=True, check=True
    )
    (plain,), (scaled,) = frames_of(tmp_path / "plain"), frames_of(tmp_path / "scaled")
    assert len(plain.position) == 20
    assert_allclose(scaled.position, plain.position, atol=1e-4)


def test_a_general_triclinic_box(read):
    box = "abc origin pp pp pp\n2 1 0 10\n0 3 1 20\n1 0 4 30"
    (frame,) = read("a.dump", dump("xs ys zs", "1 0.5 0.25", box=box))
    assert_allclose(frame.position, [[12.25, 22.5, 31.5]])


def test_lammps_radii_elements_and_empty_frames(read):
    text = dump("id element radius x y") + dump("id element radius x y", "1 O 0.25 1 2")
    empty, frame = read("grains.lammpstrj.gz", gzip.compress(text.encode()))
    assert len(empty.position) == 0
    assert_array_equal(frame.position, [[1, 2, 0]])
    assert_array_equal(colors_of(frame.keys), [RED])
    assert frame.keys["size"].tolist() == [0.5]


@pytest.mark.parametrize(
    "name", ["a.extxyz", "a.pdb", "a.gro", "a.traj", "a.cif", "POSCAR", "a.data", "a@b.xsf"]
)
def test_structures_that_ase_wrote(tmp_path, name):
    atoms = ase.build.molecule("H2O", cell=[[6, 0, 0], [1, 7, 0], [0.5, 1, 8]], pbc=True)
    atoms.center()
    options = {"format": "lammps-data", "masses": True} if name == "a.data" else {}
    ase.io.write(tmp_path / name, atoms, **options)
    (frame,) = frames_of(tmp_path / name)
    assert_allclose(frame.position, atoms.positions, atol=0.01)
    assert_allclose(frame.cell.edges, atoms.cell, atol=0.01)
    assert_array_equal(colors_of(frame.keys), [RED, WHITE, WHITE])


@pytest.mark.parametrize("name", ["a.dcd", "a.xtc", "a.trr", "a.nc"])
def test_trajectories_that_chemfiles_wrote(tmp_path, name):
    with chemfiles.Trajectory(str(tmp_path / name), "w") as trajectory:
        for step in range(3):
            frame = chemfiles.Frame()
            frame.resize(3)
            frame.positions[:] = np.eye(3) + step
            frame.cell = chemfiles.UnitCell([9, 10, 11])
            trajectory.write(frame)
    (tmp_path / "names.xyz").write_text(WATER)
    frames = frames_of(tmp_path / name, topology=str(tmp_path / "names.xyz"))
    assert_allclose([f.position for f in frames], [np.eye(3) + k for k in range(3)], atol=0.01)
    assert_allclose(frames[2].cell.edges, np.diag([9, 10, 11]), atol=0.01)
    assert_array_equal(colors_of(frames[2].keys), [RED, WHITE, WHITE])


def test_an_alpha_carbon_is_not_calcium(read):
    atoms = [(1, "ALA", "CA"), (1, "ALA", "OW"), (2, "CA", "CA")]
    rows = [
        f"{r:5}{name:5}{atom:>5}{k:5}{k:8.3f}{0:8.3f}{0:8.3f}"
        for k, (r, name, atom) in enumerate(atoms, 1)
    ]
    (frame,) = read("a.gro", "\n".join(["title", "3", *rows, "5 5 5", ""]))
    assert_array_equal(colors_of(frame.keys), [[144, 144, 144], RED, [61, 255, 0]])


def test_a_pdbs_closing_records_are_no_model(read):
    atom = "ATOM      1  N   GLY A   1       1.200   2.300   3.400  1.00  0.00           N"
    models = "".join(f"MODEL {k:8}\n{atom}\nENDMDL\n" for k in (1, 2))
    assert len(read("a.pdb", models + "CONECT    1    1\nMASTER\nEND\n")) == 2


def test_a_pdb_that_is_cut_in_a_later_model_says_so(read, caplog):
    atom = "ATOM      1  N   GLY A   1       1.200   2.300   3.400  1.00  0.00           N"
    assert len(read("a.pdb", f"{atom}\nEND\n" * 2 + atom[:40])) == 2
    assert "its last frame may be cut, or left out" in caplog.text


def ply(form, count=2):
    names = ["double x", "double y", "double z", "uchar red", "uchar green", "uchar blue"]
    properties = "".join(f"property {name}\n" for name in names)
    return f"ply\nformat {form} 1.0\nelement vertex {count}\n{properties}end_header\n".encode()


VERTICES = [(5648349.895, 2, 3, 1, 1, 1), (4, 5, 6, 0, 0, 1)]
PLY_ROWS = b"5648349.895 2 3 1 1 1\n\n4 5 6 0 0 1\n"


@pytest.mark.parametrize(
    "content",
    [
        (ply("ascii") + PLY_ROWS).replace(b"\n", b"\r\n"),
        ply("binary_big_endian") + np.array(VERTICES, ">f8,>f8,>f8,u1,u1,u1").tobytes(),
    ],
    ids=["ascii", "binary"],
)
def test_ply(read, content):
    (frame,) = read("cloud.PLY", content)
    assert_array_equal(frame.position, np.array(VERTICES)[:, :3])
    assert_array_equal(colors_of(frame.keys), [[1, 1, 1], [0, 0, 1]])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xyz", WATER.replace("3", "2", 1), "line 5: wanted a frame's atom count"),
        ("a.xyz", WATER.replace("0.93", "O.93"), "line 5, y: 'O.93' is not a number"),
        ("a.xyz", '1\nLattice="1 2 3"\nH 0 0 0\n', "line 2: not a valid extended XYZ comment"),
        ("a.dump", dump("x y z", "1 2 3", "1 2"), "line 11: the table has 3 columns"),
        ("a.dump", dump("x y z", "1 2 3") + "ITEM: TIMESTEP\n5\n", "ends in a frame's header"),
        ("a.dump", dump("x y z").replace("ATOMS", "ENTRIES"), "line 3: it is a local dump"),
        ("a.dump", dump("id vx vy", "1 2 3"), "the columns are id, vx, vy"),
        ("a.ply", ply("ascii", 3) + PLY_ROWS, "line 3 announces 3 rows, but the file ends after 2"),
        ("a.ply", ply("ascii") + PLY_ROWS.replace(b".", b"o"), "line 11, x: '5648349o895' is not"),
        (
            "a.ply",
            ply("binary_little_endian") + bytes(30),
            "announces 2 rows, but the file ends after 1",
        ),
        ("a.off", "OFF\n", "save it as PLY"),
        ("a.dcd", "nonsense", "not those of DCD"),
        ("POSCAR", "nonsense", "not readable as vasp"),
        ("a.npy", "1 2 3", "not those of NumPy"),
        ("a.npz", b"PK\x03\x04 and no more", "cut short"),
    ],
    ids=range(15),
)
def test_a_fault_is_named(read, name, content, message):
    with pytest.raises(FileError, match=message):
        read(name, content)


@pytest.mark.parametrize(
    "array",
    [
        XYZ,
        XYZ.T,
        np.asfortranarray(XYZ.astype(">f8")),
        np.rec.fromarrays(XYZ.T[::-1], names="z,y,x"),
    ],
    ids=["rows", "columns", "Fortran order", "records"],
)
def test_npy(tmp_path, array):
    np.save(tmp_path / "a.npy", array)
    assert_array_equal(frames_of(tmp_path / "a.npy")[0].position, XYZ)


@pytest.mark.parametrize(
    "arrays",
    [
        {"positions": np.stack([XYZ, -XYZ]), "time": np.arange(2)},
        {axis: np.stack([XYZ[:, k], -XYZ[:, k]]) for k, axis in enumerate("xyz")},
    ],
    ids=["one array", "three arrays"],
)
def test_npz_frames_with_a_constant_column(tmp_path, arrays):
    np.savez_compressed(tmp_path / "a.npz", mass=np.arange(20.0), **arrays)
    frames = frames_of(tmp_path / "a.npz")
    assert_array_equal([frame.position for frame in frames], [XYZ, -XYZ])
    assert_array_equal(frames[1].keys["value"], np.arange(20))


def test_arrays_in_doubt(tmp_path):
    np.save(tmp_path / "a.npy", np.ones((3, 6)))
    with pytest.raises(FileError, match="each row or in each column"):
        frames_of(tmp_path / "a.npy")
    np.savez(tmp_path / "a.npz", old=XYZ, new=-XYZ)
    with pytest.raises(FileError, match=r"--columns.*old \(20, 3\), new \(20, 3\)"):
        frames_of(tmp_path / "a.npz")
    assert_array_equal(frames_of(tmp_path / "a.npz", columns=["new"])[0].position, -XYZ)


def test_nothing_is_unpickled(tmp_path, caplog):
    class Tripwire:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "unpickled"),)

    objects = np.array([Tripwire()])
    np.save(tmp_path / "a.npy", objects)
    with pytest.raises(FileError, match="Python objects"):
        frames_of(tmp_path / "a.npy")
    np.savez(tmp_path / "a.npz", pos=XYZ, settings=objects)
    assert_array_equal(frames_of(tmp_path / "a.npz")[0].position, XYZ)
    assert "'settings' is left out" in caplog.text
    assert not (tmp_path / "unpickled").exists()
