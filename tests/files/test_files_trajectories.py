"""Molecular and crystal formats, held to the libraries and engines that write them."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

RANDOM = np.random.default_rng(0)
TILTED = [20, 22, 24, 80, 85, 70]


def universe(start=0.0):
    """Three frames of atoms that fill a tilted cell, whose origin is `start` of its edges."""
    mda = pytest.importorskip("MDAnalysis")
    edges = mda.lib.mdamath.triclinic_vectors(TILTED)
    made = mda.Universe.empty(300, 100, atom_resindex=np.arange(300) // 3, trajectory=True)
    made.add_TopologyAttr("names", ["OW", "HW1", "HW2"] * 100)
    made.add_TopologyAttr("resnames", ["SOL"] * 100)
    made.add_TopologyAttr("resids", np.arange(100) + 7)
    position = (RANDOM.random((3, 300, 3)) + start) @ edges
    return made.load_new(position, velocities=position / 9, dimensions=TILTED, dt=2.5)


def written(path, made):
    mda = pytest.importorskip("MDAnalysis")
    single = path.suffix in (".gro", ".pqr", ".crd")
    options = {".dcd": {"dt": 2.5}, ".ncdf": {"velocities": True}}.get(path.suffix, {})
    with mda.Writer(str(path), n_atoms=300, multiframe=not single, **options) as writer:
        for _ in made.trajectory[: 1 if single else 3]:
            writer.write(made.atoms)
    return mda.Universe(str(path), to_guess=())


@pytest.mark.parametrize("suffix", ["dcd", "xtc", "trr", "ncdf", "gro", "pdb", "pqr", "crd"])
def test_what_mdanalysis_writes(tmp_path, suffix):
    theirs = written(path := tmp_path / f"a.{suffix}", made := universe())
    frames = sc.read(path)
    assert len(frames) == len(theirs.trajectory)
    for frame, step in zip(frames, theirs.trajectory, strict=True):
        assert_allclose(frame.position, step.positions, atol=1e-4)
        if suffix not in ("pqr", "crd"):
            assert_allclose(
                frame.cell["vectors"], made.trajectory.ts.triclinic_dimensions, atol=1e-3
            )
            assert not frame.cell["origin"].any()
        if step.has_velocities:
            assert_allclose(frame.data["velocity[2]"], step.velocities[:, 2], atol=1e-4)
        if hasattr(theirs.atoms, "names"):
            for name in ("name", "resname", "resid"):
                assert_array_equal(frame.data[name], getattr(theirs.atoms, name + "s"))
        else:
            assert frame.time == pytest.approx(2.5 * step.frame)
        assert frame.units == "Å"


@pytest.mark.parametrize("suffix", ["dcd", "xtc", "ncdf"])
@pytest.mark.parametrize("start", [-0.5, 3.2])
def test_a_cell_with_no_origin_holds_the_atoms(tmp_path, suffix, start):
    written(path := tmp_path / f"a.{suffix}", universe(start))
    cell = sc.read(path)[2].cell
    assert_allclose(cell["origin"] @ np.linalg.inv(cell["vectors"]), [start] * 3, atol=0.01)


def test_a_cell_starts_where_its_topology_says(tmp_path):
    dcd = pytest.importorskip("MDAnalysis.lib.formats.libdcd")
    (atoms,) = sc.read(INPUTS / "offset-box.data")
    with dcd.DCDFile(str(tmp_path / "a.dcd"), "w") as file:
        file.write_header("Written by LAMMPS", len(atoms.position), 0, 5, 2.0, 1)
        for side in (20, 22):  # as a barostat has it
            file.write(atoms.position + 10, [side, 90, side, 90, 90, side])
    first, second = sc.read(tmp_path / "a.dcd", topology=INPUTS / "offset-box.data")
    assert_allclose([first.cell["origin"], second.cell["origin"]], [[-10] * 3, [-11] * 3])
    assert (second.time, second.units) == (10, None)  # in the run's own units


def test_a_cell_holds_a_lattice_that_has_begun_to_move(tmp_path):
    dcd = pytest.importorskip("MDAnalysis.lib.formats.libdcd")
    lattice = np.indices((4, 4, 4)).reshape(3, -1).T
    with dcd.DCDFile(str(tmp_path / "a.dcd"), "w") as file:
        file.write_header("Written by LAMMPS", 64, 0, 5, 2.0, 1)
        for heat in (0, 0.03):
            file.write(10 + RANDOM.normal(lattice, heat) % 4, [4, 90, 4, 90, 90, 4])
    assert_allclose(sc.read(tmp_path / "a.dcd")[0].cell["origin"], [10] * 3, atol=0.05)


def test_a_topology_in_another_unit_does_not_place_the_cell(tmp_path):
    """LAMMPS writes an XTC file of a run in reduced units as if they were nm."""
    xdr = pytest.importorskip("MDAnalysis.lib.formats.libmdaxdr")
    (atoms,) = sc.read(INPUTS / "offset-box.data")
    with xdr.XTCFile(str(tmp_path / "a.xtc"), "w") as file:
        file.write(atoms.position + 100, 20 * np.eye(3), 0, 0)
    (frame,) = sc.read(tmp_path / "a.xtc", topology=INPUTS / "offset-box.data")
    within = frame.position - frame.cell["origin"]
    assert within.min() >= 0 and within.max() <= 200


@pytest.mark.parametrize("suffix", ["gro", "pdb", "pqr"])
def test_a_backbone_trace_is_not_calcium(tmp_path, suffix):
    mda = pytest.importorskip("MDAnalysis")
    made = mda.Universe.empty(3, 3, atom_resindex=range(3), trajectory=True)
    made.add_TopologyAttr("names", ["CA"] * 3)
    made.add_TopologyAttr("resnames", ["ALA", "GLY", "CA"])
    made.add_TopologyAttr("resids", [1, 2, 3])
    made.atoms.write(path := tmp_path / f"a.{suffix}")
    assert sc.read(path)[0].data["species"].tolist() == ["C", "C", "Ca"]


def test_a_dcd_that_is_cut_in_its_first_frame(tmp_path):
    written(path := tmp_path / "a.dcd", universe())
    path.write_bytes(path.read_bytes()[:1500])
    with pytest.raises(FileError, match="it is cut at byte 1500, in its first frame"):
        sc.read(path)


def test_gro_with_more_decimals_and_touching_fields(write):
    row = "99999LIG     C1    1" + "".join(f"{v:10.5f}" for v in (-100.12345, -200.5, 3))
    frames = sc.read(write("a.gro", f"a t= 2.5 step= 7\n1\n{row}\n1 2 3 0 0 .4 0 .5 .6\n" * 2))
    assert_allclose(frames[1].position, [[-1001.2345, -2005, 30]])
    assert_allclose(frames[1].cell["vectors"], [[10, 0, 0], [4, 20, 0], [5, 6, 30]])
    assert (frames[1].time, frames[1].step, frames[1].data["resid"][0]) == (2.5, 7, 99999)
    with pytest.raises(FileError, match=r"a\.gro: line 4: '\*+' is not a number"):
        sc.read(write("a.gro", f"a\n2\n{row}\n{row[:-10]}{'*' * 10}\n1 1 1\n"))[0]


def test_gro_with_a_damaged_velocity_and_a_huge_box(write, caplog):
    row = "    1SOL     OW    1" + "   1.000" * 3
    text = f"a\n2\n{row}{'  0.5000' * 3}\n{row}\n{'4000.00000' * 3}\n"
    (frame,) = sc.read(write("a.gro", text))
    assert_array_equal(frame.cell["vectors"], 40000 * np.eye(3))
    assert "'velocity' is left out: line 4: a number is missing" in caplog.text


@pytest.mark.parametrize("count", [3, 4])
@pytest.mark.parametrize("moving", [False, True])
@pytest.mark.parametrize("boxed", [False, True])
def test_an_amber_restart(write, count, moving, boxed):
    def rows(values):
        cells = [f"{value:12.7f}" for value in np.ravel(values)]
        return "".join("".join(cells[k : k + 6]) + "\n" for k in range(0, len(cells), 6))

    position = RANDOM.random((count, 3)) * 9
    text = f"title\n{count:5}  0.2500000E+02\n{rows(position)}"
    text += rows(-200 - position) * moving + rows([9, 10, 11, 90, 90, 90]) * boxed
    (frame,) = sc.read(path := write("a.rst7", text))
    theirs = pytest.importorskip("MDAnalysis").coordinates.INPCRD.INPReader(str(path)).ts
    assert_allclose(frame.position, theirs.positions, 1e-6)
    assert (frame.time, bool(frame.data), bool(frame.cell)) == (25, moving, boxed)
    if moving:
        assert_allclose(frame.data["velocity[0]"], -20.455 * (200 + position[:, 0]))
    if boxed:
        assert_allclose(frame.cell["vectors"], np.diag([9, 10, 11]), atol=1e-9)


def test_mmcif_has_its_authors_numbers():
    (frame,) = sc.read(INPUTS / "auth-ids.cif")
    assert frame.data["resid"].tolist() == [21, 21, 301, 401, 402]
    assert set(frame.data["chain"]) == {"H"}
    assert frame.data["species"].tolist() == ["N", "C", "Zn", "O", "O"]
    assert frame.bonds.tolist() == [[0, 1]]


def test_mmcif_and_pdb_that_gemmi_writes_agree(tmp_path):
    gemmi = pytest.importorskip("gemmi")
    written(tmp_path / "a.pdb", universe())
    structure = gemmi.read_structure(str(tmp_path / "a.pdb"))
    structure.setup_entities()
    for model in structure:
        model[0][0][0].name = "O5'"  # which CIF quotes
    structure.write_pdb(str(tmp_path / "a.pdb"))
    structure.make_mmcif_document().write_file(str(tmp_path / "a.cif"))
    for cif, pdb in zip(sc.read(tmp_path / "a.cif"), sc.read(tmp_path / "a.pdb"), strict=True):
        assert_allclose(cif.position, pdb.position)
        assert_allclose(cif.cell["vectors"], pdb.cell["vectors"])
        for name in ("name", "resname", "resid", "chain"):
            assert_array_equal(cif.data[name], pdb.data[name])


def test_xdatcar_with_numbers_that_touch():
    _, second = sc.read(INPUTS / "fused" / "XDATCAR")
    assert_allclose(second.position, [[-0.4, -0.8, -1.2], [2.4, 2, 2]])


@pytest.mark.parametrize("name", ["XDATCAR", "a.traj", "a.cif"])
@pytest.mark.parametrize("changing", [False, True])
def test_what_ase_writes(tmp_path, name, changing):
    ase, io = pytest.importorskip("ase"), pytest.importorskip("ase.io")
    images = [
        ase.Atoms("Li2F3", scaled_positions=RANDOM.random((5, 3)), cell=TILTED, pbc=True)
        for _ in range(3)
    ]
    if changing:  # As VASP does when the cell changes, each frame has a head.
        images[1].set_cell([9, 9, 9], scale_atoms=True)
        images[1].symbols = "Na2F3"
    path = tmp_path / name
    if changing and name == "XDATCAR":
        path.write_text("".join(io.write(path, [one]) or path.read_text() for one in images))
    else:
        io.write(path, images)
    frames = sc.read(path)
    assert len(frames) == 3
    for k in (2, 0, 1):
        assert_allclose(frames[k].position, images[k].positions, atol=1e-6)
        assert_allclose(frames[k].cell["vectors"], images[k].cell, atol=1e-5)
        assert frames[k].data["species"].tolist() == images[k].get_chemical_symbols()


@pytest.mark.parametrize(
    "name", ["a.cif", "POSCAR", "a.crd", "cell-data.vtk", "version5.pcd", "XDATCAR"]
)
@pytest.mark.parametrize(
    "save",
    [lambda text: text.replace("\n", "\r").encode(), lambda text: text.encode("utf-16")],
    ids=["CR", "UTF-16"],
)
def test_text_as_an_editor_saves_it(tmp_path, write, name, save):
    path = tmp_path / name
    if (INPUTS / name).exists():
        shutil.copy(INPUTS / name, path)
    elif name == "a.crd":
        written(path, universe())
    else:
        crystal = pytest.importorskip("ase.build").bulk("NaCl", "rocksalt", 5.6)
        pytest.importorskip("ase.io").write(path, [crystal])
    position = sc.read(path)[0].position
    assert_array_equal(sc.read(write(name, save(path.read_text())))[0].position, position)
