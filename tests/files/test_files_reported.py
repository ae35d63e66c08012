"""Files modelled on those that people have reported as misread by other programs."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS, colors_of, command, dump, frames_of

GLYCINE = [[1.2, 2.3, 3.4], [2.6, 2.4, 3.5], [3.2, 3.8, 3.6], [2.5, 4.8, 3.9]]
CRYST1 = (INPUTS / "gly.pdb").read_text().splitlines(keepends=True)[0]
BOX = "title\n\n2 atoms\n2 atom types\n\n-1 9 xlo xhi\n-2 9 ylo yhi\n-3 9 zlo zhi\n"


@pytest.mark.parametrize(
    ("name", "options", "first"),
    [
        ("storm.csv", {}, [1500.5, 2200.25, 0]),
        ("napari.csv", {}, [33.25, 120.5, 4]),
        ("sphere.data", {}, [1.5, 2.5, 3.5]),
        ("offset-box.data", {}, [-9, -9, -9]),
        ("pcl.ply", {}, [1, 2, 3]),
        ("trackmate.csv", {}, [11.5, 21.5, 0]),
        ("trackmate.csv", {"columns": "POSITION_X,POSITION_Y"}, [11.5, 21.5, 0]),
        ("trackmate.csv", {"columns": "X,Y"}, [11.5, 21.5, 0]),
    ],
)
def test_the_first_point(name, options, first):
    assert sc.read(INPUTS / name, **options)[0].position[0].tolist() == first


ROWS = [(k + 1, 1 + k // 3, 1500.5 + 7 * k**2, 2200.25 - k, 130.5) for k in range(6)]


@pytest.mark.parametrize(
    ("name", "columns", "advice"),
    [
        ("a.csv", (0, 1, 2, 3, 4), "3,4,5"),
        ("a.csv", (1, 0, 2, 3, 4), "3,4,5"),
        ("a.txt", (0, 2, 3), "2,3"),
        ("a.npy", (0, 1, 2, 3), "3,4"),
        ("a.xyz", (0, 1, 2, 3, 4), "3,4,5"),
    ],
)
def test_counters_are_not_taken_for_positions(tmp_path, name, columns, advice):
    rows = [[row[k] for k in columns] for row in ROWS]
    text = "".join(" ".join(map(str, row)) + "\n" for row in rows)
    (tmp_path / name).write_text("6\n\n" * name.endswith("xyz") + text)
    if name.endswith("npy"):
        np.save(tmp_path / name, rows)
    with pytest.raises(FileError, match=f"may be an id or x; give --columns {advice} or"):
        frames_of(tmp_path / name)


def test_a_counter_that_may_be_x_is_spoken_of(write, caplog):
    frames_of(write("a.txt", "0 1.5 2.5\n0 2.5 3.5\n1 0.5 4.5\n"))
    assert "column 1 is whole numbers" in caplog.text


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("v 1 2 3\nv 4 5 6\nv 7 8 9\nf 1 2 3\n", "an OBJ mesh"),
        ("OFF\n3 1 0\n1 2 3\n4 5 6\n7 8 9\n3 0 1 2\n", "an OFF mesh"),
        ('[{"x": 1, "y": 2},\n{"x": 3, "y": 4}]', "JSON"),
        ((INPUTS / "gly.pdb").read_text(), "a PDB file"),
        ((INPUTS / "chloro.gro").read_text().replace("test", "a test"), "a GRO file"),
    ],
    ids=range(5),
)
def test_another_format_is_not_read_as_a_table(write, text, kind):
    with pytest.raises(FileError, match=f"a.txt: it is {kind}"):
        frames_of(write("a.txt", text))


def test_a_data_files_box_starts_where_it_says():
    cell = sc.read(INPUTS / "offset-box.data")[0].cell
    assert_array_equal(cell["origin"], [-10] * 3)
    assert_array_equal(cell["vectors"], 20 * np.eye(3))


def test_a_data_file_and_a_dump_agree(write):
    rows = ["7 2 4 5 6 1 0 0", "3 1 1.5 2 3 0 -1 0"]
    text = BOX + "2 -1 0.5 xy xz yz\n\nAtoms # atomic\n\n" + "\n".join(rows)
    bounds = "xy xz yz pp pp pp\n-2 11 2\n-2 9.5 -1\n-3 9 0.5"
    (data,) = frames_of(write("data.melt", text))
    (dumped,) = frames_of(write("a.dump", dump("id type x y z ix iy iz", *rows, box=bounds)))
    assert data.position.tolist() == dumped.position.tolist() == [[1.5, 2, 3], [4, 5, 6]]
    assert_array_equal(data.cell.origin, dumped.cell.origin)
    assert_array_equal(data.cell.edges, dumped.cell.edges)
    assert_array_equal(colors_of(data.keys), colors_of(dumped.keys))


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize(
    ("style", "row"),
    [
        ("atomic", "{id} 2 {xyz}"),
        ("charge", "{id} 2 -0.5 {xyz} 0 1 0"),
        ("molecular", "{id} 7 2 {xyz}"),
        ("angle", "{id} 7 2 {xyz}"),
        ("full", "{id} 7 2 -0.5 {xyz} 0 0 0"),
        ("sphere", "{id} 2 0.5 2.5 {xyz}"),
        ("ellipsoid", "{id} 2 0 2.5 {xyz}"),
        ("dipole", "{id} 2 0.1 {xyz} 0.5 0 0"),
    ],
)
def test_atom_styles(write, style, row, named):
    rows = "\n".join(row.format(id=k, xyz=f"{k}.5 2.5 3.5") for k in (1, 2))
    frame = sc.read(write("a.data", f"{BOX}\nAtoms{f' # {style}' * named}\n\n{rows}\n"))[0]
    assert frame.position.tolist() == [[1.5, 2.5, 3.5], [2.5, 2.5, 3.5]]
    assert frame.data["type"].tolist() == [2, 2]


def test_a_data_files_velocities_and_bonds_go_by_id(write):
    sections = "Atoms\n\n9 1 1 1 1\n4 2 2 2 2\n\nVelocities\n\n4 4 0 0\n9 9 0 0\n\nBonds\n\n1 1 9 4"
    frame = sc.read(write("a.lmp", f"{BOX}1 bonds\n\n{sections}"))[0]
    assert frame.data["vx"].tolist() == frame.data["id"].tolist() == [4, 9]
    assert frame.bonds.tolist() == [[1, 0]]


def test_a_velocity_never_goes_to_another_atom(write):
    start = f"{BOX}\nAtoms\n\n9 1 1 1 1\n4 2 2 2 2\n\nVelocities\n\n9 9 0 0\n"
    with pytest.raises(FileError, match="line 18: the velocity of an atom that is not in the file"):
        sc.read(write("a.lmp", start + "12 12 0 0\n"))[0]
    assert_array_equal(sc.read(write("a.lmp", start + "9 9 0 0\n"))[0].data["vx"], [np.nan, 9])


def test_spheres_have_their_diameters():
    assert frames_of(INPUTS / "sphere.data")[0].keys["size"].tolist() == [1, 2, 0.5]


def test_two_types_of_one_mass_have_two_colours():
    first, second, third = colors_of(frames_of(INPUTS / "lj.data")[0].keys).tolist()
    assert first != second == third


@pytest.mark.parametrize(
    ("name", "called"),
    [("gly.cif", "gly.cif"), ("gly.ncdf", "a.ncdf"), ("gly.ncdf", "a.crd"), ("gly.pdb", "a.ent")],
)
def test_usual_extensions(tmp_path, name, called):
    assert_allclose(
        sc.read(shutil.copy(INPUTS / name, tmp_path / called))[0].position, GLYCINE, 1e-6
    )


@pytest.mark.parametrize("name", ["gly.pdb", "chloro.gro", "gly.cif", "lj.data"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("ATOM ", "ATOM\xa0", 1),
        lambda text: text + "\n  \n",
    ],
    ids=["a mark", "UTF-16", "CR", "a no-break space", "blank lines"],
)
def test_a_structure_as_an_editor_saves_it(write, name, save):
    (frame,) = sc.read(write(name, save((INPUTS / name).read_text().removeprefix(CRYST1))))
    assert_array_equal(frame.position, sc.read(INPUTS / name)[0].position)


def test_elements_from_atoms_names(write):
    species = sc.read(INPUTS / "chloro.gro")[0].data["species"]
    assert species.tolist() == ["C", "Cl", "Br", "O", "H", "Na", "Cl"]
    species = sc.read(INPUTS / "gly.dcd", topology=INPUTS / "gly.psf")[0].data["species"]
    assert species.tolist() == ["N", "C", "C", "O"]
    names = ["1HH1", " CA ", " HG ", " NE2", "HD21", "FE  "]
    rows = (
        f"ATOM  {k:5} {name} ARG A   1    {k:8.3f}{0:8.3f}{0:8.3f}"
        for k, name in enumerate(names, 1)
    )
    species = sc.read(write("a.pdb", "\n".join([*rows, "END\n"])))[0].data["species"]
    assert species.tolist() == ["H", "C", "H", "N", "H", "Fe"]


def test_a_force_fields_types_are_not_taken_for_elements(write):
    atoms = {"C1": "ca", "O5": "OS", "HO2": "HO", "X": "Ca", "CL1": "cl", "N1": "N.ar"}
    rows = [f"{k} {name} {k} 0 0 {kind} 1 LIG 0" for k, (name, kind) in enumerate(atoms.items(), 1)]
    head = "@<TRIPOS>MOLECULE\na\n6 0\nSMALL\nUSER_CHARGES\n\n@<TRIPOS>ATOM"
    (frame,) = sc.read(write("a.mol2", "\n".join([head, *rows, "@<TRIPOS>BOND\n"])))
    assert frame.data["species"].tolist() == ["C", "O", "H", "Ca", "Cl", "N"]


def test_a_massless_site_does_not_hide_its_water(write):
    atoms = {"OW": (0, 0), "HW1": (0.076, 0.059), "HW2": (-0.076, 0.059), "MW": (0, 0.015)}
    rows = [f"    1SOL  {n:>5}    1{x:8.3f}{y:8.3f}{0:8.3f}" for n, (x, y) in atoms.items()]
    (frame,) = frames_of(write("a.gro", "\n".join(["TIP4P", "4", *rows, "1 1 1\n"])))
    oxygen, *_, site = frame.keys["size"]
    assert 0.15 + site / 2 < oxygen / 2
    assert colors_of(frame.keys)[0].tolist() == [255, 13, 13]


def test_a_lattice_written_as_a_matrix():
    cell = sc.read(INPUTS / "lattice-matrix.xyz")[0].cell
    assert cell["vectors"].tolist() == [[5, 0, 0], [1, 6, 0], [2, 3, 7]]


def test_gaussian_splats_have_their_own_colours():
    assert_array_equal(frames_of(INPUTS / "splat.ply")[0].keys["color"], 255 * np.eye(3))


def test_a_track_keeps_its_colour():
    first, second = frames_of(
        INPUTS / "trackmate.csv", columns=["POSITION_X", "POSITION_Y"], frames_by="FRAME"
    )
    assert first.keys["size"].tolist() == [3, 3]
    assert_array_equal(colors_of(first.keys), colors_of(second.keys))
    assert len(np.unique(colors_of(first.keys), axis=0)) == 2


@pytest.mark.parametrize("shade", ["0,0,0", "9,0,20"])
def test_black_points_are_visible(shown, write, shade):
    path = write("a.csv", (INPUTS / "black2d.csv").read_text().replace("0,0,0", shade))
    assert command("show", path, "--connect", shown.address) == 0
    picture = shown.screenshot()[..., :3].astype(int)
    assert np.count_nonzero(np.abs(picture - picture[0, 0]).max(axis=2) > 100) > 30


def test_the_files_that_a_shell_lists_are_frames(shown):
    before = shown.stats()["steps"]
    files = sorted(INPUTS.glob("dump.*.lammpstrj"), reverse=True)
    assert command("show", *files, "--connect", shown.address) == 0
    assert shown.stats()["steps"] == before + 2
    assert shown.get("dump.*.lammpstrj")["sprites"]["position"][0, 0] == 2.5


def test_a_librarys_warnings_are_our_notes(shown):
    words = ["-m", "spritecast", "show", INPUTS / "gly.pdb", "--connect", shown.address]
    said = subprocess.run([sys.executable, *words], capture_output=True, text=True).stderr
    assert "space group" in said
    assert all(line.startswith("spritecast: gly.pdb: ") for line in said.splitlines())


def test_a_gro_file_says_that_it_is_scaled(shown, capsys):
    assert command("show", INPUTS / "chloro.gro", "--connect", shown.address) == 0
    assert "in Å, ten times the file's nm" in capsys.readouterr().err
    assert_allclose(shown.get("chloro.gro")["sprites"]["position"][0], [3, 5, 5])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("empty.data", "it has no atoms"),
        ("packed.ply", "a compressed Gaussian splat PLY is not read"),
        ("scan.ptx", "Leica PTX files are not read"),
        ("gly.psf", "it names atoms but gives no positions"),
    ],
)
def test_a_refusal_is_one_line(capsys, name, message):
    assert command("show", INPUTS / name) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"spritecast: {name}: {message}")
