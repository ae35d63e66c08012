"""LAMMPS' files, XYZ, PTS and CSV, against the programs that write them."""

import shutil
import subprocess
from pathlib import Path

import ase
import ase.io
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from support.files import INPUTS, colors_of, command, dump, frames_of

RED, WHITE, GREY = [255, 13, 13], [255, 255, 255], [144, 144, 144]
CELL = [[5, 0, 0], [1.5, 4, 0], [-1, 0.5, 6]]
NEW_LAMMPS = Path(__file__).parents[2] / "build" / "engines" / "lmp" / "bin" / "lmp"
SYSTEM = """
units real
atom_style {style}
region box prism -1 4 2 6 -3 3 1.5 -1 0.5
create_box 2 box
create_atoms 1 random 30 {seed} NULL
set group all type/fraction 2 0.5 {seed}
region hole block INF 0 INF INF INF INF
delete_atoms region hole compress no
{masses}
velocity all create 300 {seed} loop geom
fix move all nve
variable where atom x*y+z
"""


def lammps(folder, *commands, program="lmp", style="atomic", seed=7):
    """Runs two steps. Gives each atom's id and position, as LAMMPS itself prints them."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    masses = "" if style in ("sphere", "ellipsoid") else "mass 1 15.999\nmass 2 1.008"
    truth = "write_dump all custom truth id x y z modify sort id format float %.17g"
    lines = [SYSTEM.format(style=style, seed=seed, masses=masses), *commands, truth, ""]
    words = [program, "-log", "none", "-screen", "none"]
    subprocess.run(words, input="\n".join(lines), text=True, cwd=folder, check=True)
    return np.loadtxt(folder / "truth", skiprows=9)


def assert_agrees(frame, truth):
    assert_array_equal(frame.data["id"], truth[:, 0])
    assert_allclose(frame.position, truth[:, 1:], atol=1e-4)
    assert_allclose(frame.cell["origin"], [-1, 2, -3], atol=1e-12)
    assert_allclose(frame.cell["vectors"], CELL, atol=1e-12)


DUMPS = {
    "atom": ("atom", ""),
    "unscaled": ("atom", "scale no image yes"),
    "aligned": ("custom id type x y z", 'format line "%6d %2d %16.9f %-16.9e %-20.9g"'),
    "sorted": ("custom zs ys xs v_where element id", "sort -1 element O H"),
    "twice": ("custom id type type x x y z", ""),
}


def test_dumps(tmp_path):
    commands = []
    for name, (form, options) in DUMPS.items():
        style, _, columns = form.partition(" ")
        commands.append(f"dump {name} all {style} 1 {name} {columns}")
        commands.append(f"dump_modify {name} units yes time yes {options}")
    truth = lammps(tmp_path, *commands, "timestep 0.25", "run 2")
    for name in DUMPS:
        frames = sc.read(tmp_path / name)
        assert [(f.step, f.time, f.units) for f in frames] == [(k, k / 4, "Å") for k in range(3)]
        assert_agrees(frames[2], truth)


@pytest.mark.parametrize("style", ["charge", "full", "sphere", "hybrid charge bond"])
def test_data_files(tmp_path, style):
    truth = lammps(tmp_path, "run 2", "write_data a.data", style=style, seed=len(style))
    assert_agrees(sc.read(tmp_path / "a.data")[0], truth)


@pytest.mark.slow
def test_the_forms_of_newer_lammps(tmp_path):
    """The engine tests install it."""
    commands = [
        "labelmap atom 1 OW 2 HW",
        "compute v all property/atom vx vy",
        "dump y all yaml 1 a.yaml id type x y z c_v[*]",
        "dump_modify y thermo yes units yes time yes",
        "run 2",
        "write_data a.data types labels",
    ]
    truth = lammps(tmp_path, *commands, program=str(NEW_LAMMPS))
    frames, (data,) = sc.read(tmp_path / "a.yaml"), sc.read(tmp_path / "a.data")
    assert [(f.step, f.time, f.units) for f in frames] == [(k, k, "Å") for k in range(3)]
    assert_agrees(frames[2], truth)
    assert_agrees(data, truth)
    assert_allclose(frames[2].data["c_v[2]"], data.data["vy"], rtol=1e-5)
    assert_array_equal(data.data["element"], np.where(frames[2].data["type"] == 1, "O", "H"))


def test_a_local_dump_does_not_break_the_dump_beside_it(tmp_path, caplog):
    commands = [
        "pair_style zero 2\npair_coeff * *",
        "compute pairs all property/local patom1 patom2",
        "dump pairs all local 1 dump.1 index c_pairs[*]",
        "dump atoms all atom 1 dump.2",
    ]
    truth = lammps(tmp_path, *commands, "run 2")
    frames = sc.read(tmp_path / "dump.*")
    assert len(frames) == 3
    assert_agrees(frames[2], truth)
    assert "dump.1 is a local dump" in caplog.text
    with pytest.raises(ValueError, match=r"dump\.1: line 3: it is a local dump"):
        sc.read(tmp_path / "dump.1")


def test_a_column_that_is_dumped_twice():
    (frame,) = frames_of(INPUTS / "dump.grains")
    assert frame.keys["size"].tolist() == [0.02, 0.04, 0.02]
    first, second, third = colors_of(frame.keys).tolist()
    assert first == third != second


def test_units_hold_for_every_frame(tmp_path):
    path = INPUTS / "units.lammpstrj"
    units = [frame.units for frame in sc.read(path)]
    assert len(units) > 1 and set(units) == {"Å"}
    options = "--scale-bar", "--resolution", "160x90", "--backend", "cpu"
    assert command("video", path, tmp_path / "%d.png", *options) == 0
    assert len(list(tmp_path.glob("*.png"))) == len(units)


def test_a_yaml_dump():
    frames = sc.read(INPUTS / "dump.yaml")
    assert [frame.step for frame in frames] == [0, 1]
    assert frames[1].position.tolist() == [[0, 0, 0], [1, 0.5, 0], [-3, 2, 3]]
    assert frames[1].cell["origin"].tolist() == [-4, -4, -4]
    assert frames[1].cell["vectors"].tolist() == [[8, 0, 0], [1.5, 8, 0], [-1, 2, 8]]


@pytest.mark.parametrize("masses", ["1 15.999\n2 1.008", "HW 1.008\nOW 15.999"])
@pytest.mark.parametrize("types", [("OW", "HW"), ("1", "2")])
def test_masses_follow_type_labels(write, masses, types):
    text = (INPUTS / "labels.data").read_text().replace("1 15.999\n2 1.008", masses)
    text = text.replace(" OW ", f" {types[0]} ").replace(" HW ", f" {types[1]} ")
    (frame,) = sc.read(write("a.data", text))
    assert frame.data["mass"].tolist() == [15.999, 1.008, 1.008]
    assert frame.data["element"].tolist() == ["O", "H", "H"]


@pytest.mark.parametrize(
    ("mass", "element"),
    [
        *((mass, None) for mass in (16.043, 16.04, 14.027, 14.02, 16.023, 72)),
        *((15.9994, "O"), (16, "O"), (14.01, "N"), (35.5, "Cl"), (58.71, "Ni"), (47.88, "Ti")),
    ],
)
def test_a_mass_gives_an_element_only_if_it_is_its_own(write, mass, element):
    text = (INPUTS / "methane.data").read_text().replace("16.043", str(mass))
    assert sc.read(write("a.data", text))[0].data.get("element", [None])[0] == element


@pytest.mark.parametrize(
    ("box", "origin", "vectors"),
    [
        ("2 1 0 avec\n0 3 1 bvec\n1 0 4 cvec\n7 8 9 abc origin", [7, 8, 9], [2, 3, 4]),
        ("0 6 xlo xhi\n1 5 ylo yhi", [0, 1, -0.5], [6, 4, 1]),
    ],
    ids=["general", "by default"],
)
def test_a_data_files_box(write, box, origin, vectors):
    text = f"title\n\n1 atoms\n1 atom types\n{box}\n\nAtoms # atomic\n\n1 1 1 2 0\n"
    cell = sc.read(write("a.data", text))[0].cell
    assert (cell["origin"].tolist(), np.diag(cell["vectors"]).tolist()) == (origin, vectors)


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.xyz", "2\n\n{} 0 0 0\n{} 1 0 0\n"),
        ("a.extxyz", "2\nProperties=pos:R:3:species:S:1\n0 0 0 {}\n1 0 0 {}\n"),
        ("a.dump", dump("id element x y z", "1 {} 0 0 0", "2 {} 1 0 0")),
    ],
    ids=["XYZ", "extended XYZ", "dump"],
)
def test_each_frame_has_its_own_elements(write, name, frame):
    frames = frames_of(write(name, frame.format("O", "H") + frame.format("C", "O")))
    assert [colors_of(frame.keys).tolist() for frame in frames] == [[RED, WHITE], [GREY, RED]]


@pytest.mark.parametrize(
    "options",
    [{}, {"columns": ["symbols", "positions", "numbers"]}, {"plain": True}, {"vec_cell": True}],
    ids=str,
)
def test_what_ase_writes(tmp_path, options):
    random = np.random.default_rng(1)
    images = []
    for count in (7, 1, 12):
        numbers, places = random.integers(1, 90, count), random.normal(0, 40, (count, 3))
        atoms = ase.Atoms(numbers, places, cell=random.normal(0, 9, (3, 3)), pbc=True)
        atoms.info |= {"note": 'no Lattice="1 2" here', "map": {"a": [1, 2]}, "time": count / 2}
        atoms.set_momenta(random.normal(size=(count, 3)))
        atoms.new_array("name", np.array(["C1'"] * count))
        atoms.new_array("fixed", random.random(count) < 0.5)
        images.append(atoms)
    ase.io.write(path := tmp_path / "a.xyz", images, **options)
    for frame, atoms in zip(sc.read(path), images, strict=True):
        assert_allclose(frame.position, atoms.positions, atol=1e-8)
        assert frame.data["species"].tolist() == atoms.get_chemical_symbols()
        if "plain" not in options:
            assert_allclose(frame.cell["vectors"], atoms.cell, atol=1e-8)
        if not options:
            assert_allclose(frame.data["momenta[2]"], atoms.get_momenta()[:, 2], atol=1e-8)
            assert (frame.time, frame.data["name"][0]) == (atoms.info["time"], "C1'")


@pytest.mark.parametrize(
    "lattice",
    [
        'Lattice = "5 0 0 1.5 4 0 -1 0.5 6"',
        '"Lattice"={5 0 0 1.5 4 0 -1 0.5 6}',
        "Lattice=[5, 0, 0, 1.5, 4, 0, -1, 0.5, 6] pbc=[T, T, F]",
        "tags=[a, b] Lattice=[ [5, 0, 0], [1.5d0, 4, 0], [-1, .5, 6] ] relaxed",
    ],
)
def test_the_spellings_of_a_lattice(write, lattice):
    assert sc.read(write("a.xyz", f"1\n{lattice}\nH 0 0 0\n"))[0].cell["vectors"].tolist() == CELL


def test_the_box_of_lammps_extended_xyz_holds_its_atoms(write):
    comment = 'Timestep=5 Lattice="4 0 0 0 4 0 0 0 4" Properties=species:S:1:pos:R:3'
    (frame,) = sc.read(write("a.xyz", f"2\n{comment}\nO -1.5 10.5 1\nH 1.5 13.5 3\n"))
    assert (frame.step, frame.cell["origin"].tolist()) == (5, [-2, 10, 0])


def test_a_flat_lattice():
    (frame,) = sc.read(INPUTS / "flat.extxyz")
    assert len(frame.position) == 36
    assert_array_equal(frame.cell["vectors"], np.diag([6, 6, 0]))


def test_a_pts_file_of_two_scans(write, caplog):
    (frame,) = frames_of(INPUTS / "two.pts")
    assert frame.position[:, 0].tolist() == [1.5, 2.5, 3.5, 4.5]
    assert frame.keys["color"].tolist() == [[200, 10, 10], [10, 200, 10], *[[10, 10, 200]] * 2]
    assert "WARNING" not in caplog.text
    assert len(sc.read(write("cut.pts", "3\n1.5 2 3\n4.5 5 6\n"))[0].position) == 2
    assert "announce 3 rows, but it has 2" in caplog.text


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"sep": "\t", "na_rep": "NA", "encoding": "utf-16", "index": False},
        {"sep": " ", "na_rep": "nan", "index": False},
        {"quoting": 1, "lineterminator": "\r\n", "compression": "gzip"},
    ],
    ids=str,
)
def test_what_pandas_writes(tmp_path, options):
    pandas = pytest.importorskip("pandas")
    random = np.random.default_rng(2)
    places = random.normal(size=(80, 3)) * 10.0 ** random.integers(-9, 9, (80, 3))
    table = pandas.DataFrame(places, columns=["x", "y", "z"])
    table["id"] = pandas.array([*random.integers(2**62, 2**63, 79).tolist(), None], "Int64")
    table["name"] = random.choice(["Åsa", "a, b; c", 'a "b"', "007"], 80)
    table["seen"] = np.datetime64("2024-03-15T10:20:30") + np.arange(80)
    table.to_csv(path := tmp_path / "a.csv", **options)
    (frame,) = sc.read(path)
    assert_array_equal(frame.position, places)
    assert frame.data["id"].tolist() == [*table["id"][:-1], None]
    assert frame.data["name"].tolist() == table["name"].tolist()
    assert_array_equal(frame.data["seen"], table["seen"])


@pytest.mark.parametrize("name", ["units.lammpstrj", "dump.yaml", "labels.data", "flat.extxyz"])
def test_a_cut_file_gets_one_line_with_the_place(write, name):
    content = (INPUTS / name).read_bytes()[:420]
    for size in range(60, len(content), 13):
        try:
            list(sc.read(write(name, content[:size])))
        except ValueError as error:
            assert str(error).startswith(f"{name}: ") and "line" in str(error), size
            assert "not readable" not in str(error), size
