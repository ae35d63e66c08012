"""A file that is cut or mangled is read, or its fault is given a place. Nothing goes unsaid."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS

POSCAR = "salt\n1.0\n4 0 0\n0 4 0\n0 0 4\nNa Cl\n1 2\nDirect\n0 0 0\n.5 .5 .5\n.5 0 0\n"
PQR = "".join(f"ATOM {k} N ALA 1 {k}.0 1.0 2.0 -0.3 1.85\n" for k in (1, 2, 3))


@pytest.mark.parametrize("suffix", ["npz", "h5"])
def test_an_array_of_another_length_gets_a_note(tmp_path, caplog, suffix):
    arrays = {"pos": np.ones((5, 3)), "mass": np.ones(5), "edges": np.ones(7), "dt": 0.1}
    if suffix == "npz":
        np.savez(tmp_path / "a.npz", **arrays)
    else:
        with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
            file.update(arrays)
    assert list(sc.read(tmp_path / f"a.{suffix}")[0].data) == ["mass"]
    assert set(caplog.messages) == {"'edges' is left out: it does not have a row for each point"}


@pytest.mark.parametrize("start", ["---\ncreator: 'LAMPS'\n", "---\n", ""])
def test_a_yaml_dump_is_known_by_its_keys(write, start):
    text = (INPUTS / "dump.yaml").read_text().replace("---\ncreator: LAMMPS\n", start)
    assert [len(frame.position) for frame in sc.read(write("a.yaml", text))] == [3, 3]


def test_a_yaml_dumps_mangled_line_is_named(write):
    text = (INPUTS / "dump.yaml").read_text().replace("creator:", "creator")
    with pytest.raises(FileError, match="line 2: wanted a key of a YAML dump, got 'creator LAM"):
        sc.read(write("a.yaml", text))[0]


@pytest.mark.parametrize(
    ("library", "name", "text", "fault"),
    [
        ("ase", "POSCAR", POSCAR[:-7], "cut short at line 10"),
        ("ase", "POSCAR", POSCAR.replace("0 4 0", "0 x 0"), "damaged at line 5, or just before"),
        ("MDAnalysis", "a.pqr", PQR[:-12], "cut short at line 3"),
        ("MDAnalysis", "a.pqr", PQR.replace("2 N ALA", ""), "damaged at line 2"),
    ],
)
def test_a_librarys_fault_has_a_place(write, library, name, text, fault):
    pytest.importorskip(library)
    with pytest.raises(FileError, match=rf"^{name}: not readable as \w+: it is {fault}"):
        sc.read(write(name, text))[0]


def test_a_cut_traj_says_where_it_ends(write):
    ase, path = pytest.importorskip("ase.io"), write("a.traj", "")
    ase.write(path, ase.read(write("POSCAR", POSCAR)))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(FileError, match="it is cut short at byte 200"):
        sc.read(path)[0]


@pytest.mark.parametrize("name", ["cell-data.vtk", "ghost_0.vtp"])
def test_vtk_in_a_terminals_colours(write, name):
    pytest.importorskip("vtkmodules")
    lines = (INPUTS / name).read_text().splitlines()
    (frame,) = sc.read(write(name, "".join(f"\x1b[32m{line}\x1b[0m\n" for line in lines)))
    assert_allclose(frame.position, sc.read(INPUTS / name)[0].position)


def test_molden(write, capfd):
    pytest.importorskip("ase")
    atoms = "[Molden Format]\n[Atoms] (AU)\nO1 1 8 0 0 0\nHa 2 1 2.0 0 1.0\n"
    (frame,) = sc.read(write("a.molden", atoms + "[GTO]\n1 0\ns 1 1.0\n"))
    assert frame.data["species"].tolist() == ["O", "H"]
    assert_allclose(frame.position[1], [1.058354, 0, 0.529177], atol=1e-6)
    assert sc.read(write("a.molden", atoms.replace("(AU)", "Angs")))[0].position[1, 0] == 2
    steps = "".join(f"2\n\nO 0 0 0\nH {x} 0 0\n" for x in (1, 3))
    frames = sc.read(write("a.molden", f"{atoms}[GEOMETRIES] XYZ\n{steps}[GEOCONV]\nenergy\n"))
    assert [(frame.position[1, 0], frame.units) for frame in frames] == [(1, "Å"), (3, "Å")]
    with pytest.raises(FileError, match=r"line 4: .* this row has 5"):
        sc.read(write("a.molden", atoms[:-4]))[0]
    assert not capfd.readouterr().out
