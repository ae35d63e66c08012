"""Binary formats, in files that their own libraries wrote."""

import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.style.options import StyleOptions
from support.files import INPUTS, command, frames_of

XYZ = (np.random.default_rng(0).random((40, 3)) * 8 + 1).round(3)
HEAT = np.arange(40) / 4
IDS = np.arange(40, dtype=np.uint64) + 2**60


def gadget(path, rows=slice(None), parts=1, **header):
    """The first 30 particles are gas, and the rest dark matter whose mass is in the header."""
    with pytest.importorskip("h5py").File(path, "w") as file:
        file.create_group("Header").attrs.update(
            {"NumPart_Total": [30, 10], "MassTable": [0, 5.0], "NumFilesPerSnapshot": parts}
            | {"BoxSize": 10.0, "Time": 0.5, "Redshift": 1.0, **header}
        )
        for name, part in (("PartType0", slice(30)), ("PartType1", slice(30, 40))):
            file[f"{name}/Coordinates"] = XYZ[part][rows]
            file[f"{name}/ParticleIDs"] = IDS[part][rows]
        file["PartType0/Masses"] = HEAT[:30][rows]
        file["PartType0/SmoothingLength"] = np.full(30, 0.25)[rows]


def plain_hdf5(path):
    with pytest.importorskip("h5py").File(path, "w", userblock_size=512) as file:
        file["run/positions"], file["run/heat"] = XYZ, HEAT


def universe(frames=1):
    mda = pytest.importorskip("MDAnalysis")
    made = mda.Universe.empty(40, trajectory=True)
    made.add_TopologyAttr("names", ["CA", "OW"] * 20)
    return made.load_new(np.stack([XYZ + k for k in range(frames)]))


def with_mdanalysis(path):
    made = universe()
    with sys.modules["MDAnalysis"].Writer(str(path), n_atoms=40, convert_units=False) as writer:
        writer.write(made.atoms)


def openpmd(path, steps=(0,)):
    io = pytest.importorskip("openpmd_api")
    series = io.Series(str(path), io.Access.create)
    for step in steps:
        iteration = series.iterations[step]
        iteration.time, iteration.time_unit_SI = step / 2, 1e-15
        species = iteration.particles["electrons"]
        dataset = io.Dataset(XYZ.dtype, [40])
        for k, axis in enumerate("xyz"):
            within, offset = species["position"][axis], species["positionOffset"][axis]
            within.reset_dataset(dataset).store_chunk(np.array(XYZ[:, k] - 1 + step) * 1e3)
            offset.reset_dataset(dataset).make_constant(0.5)
            within.unit_SI, offset.unit_SI = 1e-3, 2
        species["heat"].reset_dataset(dataset).store_chunk(HEAT)
        series.flush()
    series.close()


def arrow_table():
    columns = dict(zip("xyz", XYZ.T, strict=True)) | {"heat": HEAT}
    return pytest.importorskip("pyarrow").table(columns)


def parquet(path):
    pytest.importorskip("pyarrow.parquet").write_table(arrow_table(), path, row_group_size=7)


def arrow(path):
    ipc, table = pytest.importorskip("pyarrow.ipc"), arrow_table()
    opener = ipc.new_stream if path.suffix == ".arrows" else ipc.new_file
    with opener(str(path), table.schema) as writer:
        writer.write(table)


def vtk(path, shift=0):
    model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
    from vtkmodules import vtkCommonCore, vtkIOLegacy, vtkIOXML
    from vtkmodules.util.numpy_support import numpy_to_vtk

    dataset = model.vtkUnstructuredGrid() if path.suffix == ".vtu" else model.vtkPolyData()
    points, heat = vtkCommonCore.vtkPoints(), numpy_to_vtk(HEAT, deep=True)
    points.SetData(numpy_to_vtk(XYZ + shift, deep=True))
    heat.SetName("heat")
    dataset.SetPoints(points)
    dataset.GetPointData().AddArray(heat)
    writer = vtkIOXML.vtkXMLDataSetWriter()
    if path.suffix == ".vtk":
        writer = vtkIOLegacy.vtkPolyDataWriter()
        writer.SetFileType(
            vtkIOLegacy.VTK_BINARY if "binary" in path.name else vtkIOLegacy.VTK_ASCII
        )
    writer.SetFileName(str(path))
    writer.SetInputData(dataset)
    assert writer.Write()


def gsd(path, frames=1):
    hoomd = pytest.importorskip("gsd.hoomd")
    with hoomd.open(path, "w") as file:
        for k in range(frames):
            frame = hoomd.Frame()
            frame.configuration.step, frame.configuration.box = 100 * k, [20, 30, 40, 0.5, 0, 0]
            frame.particles.N, frame.particles.position = 40, XYZ + k
            frame.particles.types, frame.particles.typeid = ["A", "B"], np.arange(40) % 2
            frame.bonds.N, frame.bonds.group, frame.bonds.types = 1, [[3, 4]], ["AB"]
            frame.log["particles/heat"] = HEAT
            file.append(frame)


def las(path, offset=0, red=0):
    laspy = pytest.importorskip("laspy")
    scan = laspy.create(point_format=7, file_version="1.4")
    scan.header.scales, scan.header.offsets = [0.001] * 3, [offset] * 3
    scan.add_extra_dim(laspy.ExtraBytesParams("heat", "f8"))
    scan.x, scan.y, scan.z = XYZ.T + offset
    scan.heat, scan.red = HEAT, np.full(40, red)
    scan.return_number = np.arange(40) % 5
    scan.write(path)


def pcd(path):
    pypcd4 = pytest.importorskip("pypcd4")
    rgb = np.full(40, 0xFF3300, np.uint32).view(np.float32)
    names, types = (*"xyz", "heat", "rgb"), [np.float32] * 5
    cloud = pypcd4.PointCloud.from_points([*XYZ.T, HEAT, rgb], names, types)
    cloud.save(path, pypcd4.Encoding(path.stem))


def ply(path):
    mesh = pytest.importorskip("trimesh").Trimesh(XYZ, [[0, 1, 2]], process=False)
    mesh.vertex_attributes["heat"] = HEAT
    path.write_bytes(mesh.export(file_type="ply", encoding=path.stem))


def amber(path):
    """Restart files have six numbers to a line, and trajectories ten."""
    restart = path.suffix != ".mdcrd"
    form, count = ("{:12.7f}", 6) if restart else ("{:8.3f}", 10)
    lines = ["".join(map(form.format, row)) for row in XYZ.reshape(-1, count)]
    path.write_text(
        "\n".join(["title", "   40", *lines, ""] if restart else ["title", *lines * 2, ""])
    )


WRITERS = {
    "snap.hdf5": gadget,
    "plain.h5": plain_hdf5,
    "beam.h5": openpmd,
    "a.parquet": parquet,
    **dict.fromkeys(("a.feather", "a.arrows"), arrow),
    **dict.fromkeys(("a.vtk", "binary.vtk", "a.vtp", "a.vtu"), vtk),
    "a.gsd": gsd,
    **dict.fromkeys(("a.las", "a.laz"), las),
    **dict.fromkeys(("ascii.pcd", "binary.pcd", "binary_compressed.pcd"), pcd),
    **dict.fromkeys(("ascii.ply", "binary.ply"), ply),
    **dict.fromkeys(("a.h5md", "a.crd", "a.coor", "a.ncdf"), with_mdanalysis),
    **dict.fromkeys(("a.inpcrd", "a.rst7", "amber.crd"), amber),
}

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("name", WRITERS)
def test_whole_cut_empty_and_mislabelled(tmp_path, capfd, name):
    path = tmp_path / name
    WRITERS[name](path)
    frame = sc.read(path)[0]
    assert_allclose(frame.position, XYZ, atol=1e-5)
    if WRITERS[name] not in (gadget, with_mdanalysis, amber):
        assert_array_equal(frame.data["heat"], HEAT)
    whole = path.read_bytes()
    for content in (whole[: len(whole) * 2 // 3], b"", b"Dear reader,\nthis is a letter.\n"):
        path.write_bytes(content)
        capfd.readouterr()
        assert command("show", path, "--screenshot", tmp_path / "a.png") == 1
        (line,) = capfd.readouterr().err.splitlines()
        assert line.startswith(f"spritecast: {name}: ")


@pytest.mark.parametrize("name", ["snap.hdf5", "a.parquet", "a.vtp", "a.gsd", "a.laz", "ascii.pcd"])
def test_a_signature_outweighs_an_extension(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_allclose(sc.read((tmp_path / name).rename(tmp_path / "a.csv"))[0].position, XYZ, 1e-6)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("snap.hdf5", "h5py", "hdf5"),
        ("a.vtp", "vtkmodules.vtkIOXML", "vtk"),
        ("a.gsd", "gsd.hoomd", "gsd"),
        ("a.laz", "lazrs", "scans"),
        ("a.coor", "MDAnalysis", "mdanalysis"),
    ],
)
def test_a_missing_library_gives_its_install_line(
    tmp_path, monkeypatch, capsys, name, module, extra
):
    WRITERS[name](tmp_path / name)
    monkeypatch.setitem(sys.modules, module, None)
    assert command("show", tmp_path / name) == 1
    assert f'pip install ".[{extra}]"' in capsys.readouterr().err


def test_a_snapshot_in_several_files(tmp_path):
    for number in (9, 10):
        for part in (0, 1):
            gadget(tmp_path / f"snap_{number}.{part}.hdf5", slice(part, None, 2), 2, Time=number)
    frames = sc.read(tmp_path / "snap_*.hdf5")
    assert [frame.time for frame in frames] == [9, 10]
    (frame,) = sc.read(tmp_path / "snap_9.1.hdf5")
    order = np.argsort(frame.data["ParticleIDs"])
    assert_array_equal(frame.data["ParticleIDs"][order], IDS)
    assert_array_equal(frame.position[order], XYZ)
    assert_array_equal(frame.data["Masses"][order], [*HEAT[:30], *[5] * 10])
    assert frame.data["type"].tolist() == ["gas"] * 30 + ["dark matter"] * 10
    (tmp_path / "snap_9.0.hdf5").unlink()
    with pytest.raises(FileError, match=r"of its 2 parts, snap_9\.0\.hdf5 is missing"):
        sc.read(tmp_path / "snap_9.1.hdf5")[0]


@pytest.mark.parametrize(("code", "diameter"), [("", 0.5), ("SWIFT", 0.5 * 1.825742)])
def test_a_density_uses_masses_and_smoothing_lengths(tmp_path, code, diameter):
    gadget(tmp_path / "a.hdf5", Code=code)
    (frame,) = frames_of(tmp_path / "a.hdf5", StyleOptions(density=True))
    assert_allclose(frame.keys["size"][:30], diameter)
    assert frame.keys["weight"].sum() == HEAT[:30].sum() + 50
    assert (frame.keys["shape"], frame.label) == ("glow", "time 0.5, redshift 1")


def test_following_a_snapshot_whose_parts_come_one_by_one(tmp_path):
    for part in (0, 1):
        gadget(tmp_path / f"snap.{part}.hdf5", slice(part, None, 2), 2)
    last = tmp_path / "snap.1.hdf5"
    whole = last.read_bytes()
    last.write_bytes(whole[:999])
    threading.Timer(0.4, last.write_bytes, [whole]).start()
    assert len(next(iter(sc.read(tmp_path / "snap.*.hdf5", follow=True))).position) == 40


def test_a_file_that_the_program_has_open(tmp_path):
    plain_hdf5(tmp_path / "a.h5")
    with pytest.importorskip("h5py").File(tmp_path / "a.h5"):
        assert_array_equal(sc.read(tmp_path / "a.h5")[0].position, XYZ)


def test_a_trr_frame_of_velocities_alone_is_not_drawn_at_the_origin(tmp_path):
    xdr = pytest.importorskip("MDAnalysis.lib.formats.libmdaxdr")
    with xdr.TRRFile(str(tmp_path / "a.trr"), "w") as file:
        for step, position in enumerate([XYZ / 10, None]):
            file.write(position, XYZ, None, np.eye(3), step, step, 0, 40)
    first, second = sc.read(tmp_path / "a.trr")
    assert_allclose(first.position, XYZ, 1e-6)
    assert np.isnan(second.position).all()


def test_a_virtual_dataset_whose_file_is_missing(tmp_path):
    h5py = pytest.importorskip("h5py")
    layout = h5py.VirtualLayout((40, 3), "f8")
    layout[:] = h5py.VirtualSource("gone.h5", "positions", (40, 3))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_virtual_dataset("positions", layout)
    with pytest.raises(FileError, match=r"gone\.h5, which is missing"):
        sc.read(tmp_path / "a.h5")[0]


def test_h5md_elements_keep_their_own_steps(tmp_path):
    with pytest.importorskip("h5py").File(tmp_path / "a.h5", "w") as file:
        file.create_group("h5md")
        group = file.create_group("particles/all")
        group["position/value"], group["position/step"] = [XYZ, XYZ + 1, XYZ + 2], 10
        group["heat/value"], group["heat/step"] = [HEAT, 2 * HEAT], [0, 20]
        group["id"], group["box/edges"] = np.arange(40)[::-1] - 1, [9.0, 10, 11]
    frames = sc.read(tmp_path / "a.h5")
    assert [(f.step, "heat" in f.data) for f in frames] == [(0, True), (10, False), (20, True)]
    assert_array_equal(frames[2].position, XYZ[-2::-1] + 2)
    assert_array_equal(frames[2].data["heat"], 2 * HEAT[-2::-1])
    assert_array_equal(frames[2].cell["vectors"], np.diag([9, 10, 11]))


def test_openpmd_iterations_in_numeric_order(tmp_path):
    openpmd(tmp_path / "a.h5", steps=(2, 10))
    frames = sc.read(tmp_path / "a.h5")
    assert [(frame.step, frame.units) for frame in frames] == [(2, "m"), (10, "m")]
    assert_allclose(frames[1].time, 5e-15)
    assert_allclose(frames[1].position, XYZ + 10)


def test_parquet_lists_texts_and_nulls(tmp_path):
    pyarrow, files = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    kind = pyarrow.array(["a", None]).dictionary_encode()
    columns = {"pos": [[1.0, 2, 3], [4, 5, 6]], "kind": kind, "n": [None, 2], "id": IDS[:2]}
    files.write_table(pyarrow.table(columns | {"v": [{"x": 1}, {"x": 2}]}), tmp_path / "a.parquet")
    (frame,) = sc.read(tmp_path / "a.parquet")
    assert frame.position.tolist() == [[1, 2, 3], [4, 5, 6]]
    for name, values in {"kind": ["a", ""], "n": [np.nan, 2], "id": IDS[:2], "v.x": [1, 2]}.items():
        assert_array_equal(frame.data[name], values)


def test_a_file_of_many_blocks(tmp_path):
    pyarrow, files = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    values = np.random.default_rng(0).random((1_200_000, 4), np.float32) * np.float32(1e30)
    table = pyarrow.table(list(values.T), ["x", "y", "vx", "vy"])
    files.write_table(table, tmp_path / "a.parquet", use_dictionary=False)
    (frame,) = frames_of(tmp_path / "a.parquet")
    assert_array_equal(frame.position[:, :2], values[:, :2])
    assert_allclose(frame.keys["value"], np.hypot(*values.T[2:]), 1e-6)


def test_a_pvd_plays_by_time_and_joins_parts(tmp_path):
    entries = ""
    for k, time in enumerate((10, 2.5, 2.5)):
        vtk(tmp_path / f"{k}.vtp", shift=k)
        entries += f'<DataSet timestep="{time}" file="{k}.vtp"/>'
    text = f'<VTKFile type="Collection"><Collection>{entries}</Collection></VTKFile>'
    (tmp_path / "a.pvd").write_text(text)
    early, late = sc.read(tmp_path / "a.pvd")
    assert (early.time, late.time) == (2.5, 10)
    assert_allclose(early.position, np.concatenate([XYZ + 1, XYZ + 2]))


def test_gsd_frames_types_box_and_bonds(tmp_path):
    gsd(tmp_path / "a.gsd", frames=3)
    frame = sc.read(tmp_path / "a.gsd")[-1]
    assert_allclose(frame.position, XYZ + 2, 1e-6)
    assert (frame.step, frame.bonds.tolist(), frame.data["type"][1]) == (200, [[3, 4]], "B")
    assert frame.cell["vectors"].tolist() == [[20, 0, 0], [15, 30, 0], [0, 0, 40]]
    assert frame.cell["origin"].tolist() == [-17.5, -15, -20]


def test_scans_keep_millimetres_and_colours(tmp_path, monkeypatch):
    monkeypatch.setattr("spritecast._files.readers.las._CHUNK", 13)
    las(tmp_path / "a.laz", offset=5.6e6, red=65535)
    (frame,) = frames_of(tmp_path / "a.laz")
    assert_allclose(frame.position - 5.6e6, XYZ, atol=1e-6)
    assert frame.keys["color"][0].tolist() == [255, 0, 0]
    assert_array_equal(frame.keys["data"]["return_number"], np.arange(40) % 5)
    pcd(tmp_path / "binary.pcd")
    assert frames_of(tmp_path / "binary.pcd")[0].keys["color"][0].tolist() == [255, 51, 0]


def test_charmm_coordinates_that_end_in_blank_lines(tmp_path):
    with_mdanalysis(path := tmp_path / "a.crd")
    path.write_text(path.read_text() + "\n \n")
    assert_allclose(sc.read(path)[0].position, XYZ, 1e-6)


def test_an_amber_trajectory_needs_its_topology(tmp_path):
    amber(tmp_path / "a.mdcrd")
    with_mdanalysis(tmp_path / "a.crd")
    _, frame = sc.read(tmp_path / "a.mdcrd", topology=tmp_path / "a.crd")
    assert_allclose(frame.position, XYZ, 1e-6)
    assert frame.data["species"][:2].tolist() == ["C", "O"]
    with pytest.raises(FileError, match="give --topology"):
        sc.read(tmp_path / "a.mdcrd")
    with pytest.raises(FileError, match=r"it has 4 atoms, but a\.crd has 40"):
        sc.read(INPUTS / "gly.dcd", topology=tmp_path / "a.crd")[0]


def atoms():
    return pytest.importorskip("ase").Atoms("CO" * 20, XYZ)


@pytest.mark.parametrize(
    "make",
    [
        atoms,
        lambda: [atoms(), atoms()],
        lambda: universe(frames=2).atoms,
        lambda: arrow_table().to_pandas()[["heat", "z", "y", "x"]],
        arrow_table,
    ],
    ids=["Atoms", "a list of Atoms", "MDAnalysis", "pandas", "Arrow"],
)
def test_show_takes_other_libraries_objects(server_path, make):
    with sc.show(make(), size=0.25) as scene:
        state = scene.get("points")
    assert_allclose(state["sprites"]["position"], XYZ, 1e-6)
    assert state["data"].keys() & {"species", "heat"}
    assert state["style"]["size"] == 0.25


def test_show_notes_a_data_frames_unusable_column_once(server_path, caplog):
    frame = pytest.importorskip("pandas").DataFrame({"x": [1], "y": [2], "z": [3], "psi": [1j]})
    with sc.show(frame):
        assert caplog.messages.count("'psi' is left out: it holds complex numbers") == 1


def test_show_takes_a_path(server_path):
    with sc.show(INPUTS / "storm.csv", color_by="sigma [nm]") as scene:
        state = scene.get("points")
        assert state["data"][state["style"]["color_by"]][0] == 130.5
        assert scene.call("panel")["title"] == "storm.csv"
