"""HDF5's layouts, against their specifications and the libraries that write them."""

import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.style.options import StyleOptions
from support.files import INPUTS, command, frames_of

h5py = pytest.importorskip("h5py")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

XYZ = np.random.default_rng(0).random((6, 3))
DENSITY = StyleOptions(density=True)


def written(path, datasets, attributes=()):
    """`attributes` has those of each group or dataset."""
    with h5py.File(path, "w") as file:
        file.update(datasets)
        for name, own in dict(attributes).items():
            (file[name] if name in file else file.create_group(name)).attrs.update(own)
    return path


def snapshot(path, datasets=(), groups=(), **header):
    header = {"NumPart_Total": [6], "BoxSize": 8.0, "Time": 1.0} | header
    datasets = {"PartType0/Coordinates": XYZ} | dict(datasets)
    return written(path, datasets, {"Header": header} | dict(groups))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("fill_id.h5md", [2]),
        ("id-column.h5", [30] * 3),
        ("const-shape-1.h5", [50]),
        ("late_*.h5", [4]),
        ("variable.h5", [4]),
        ("locs-pandas.hdf5", [50]),
        ("h5part.h5", [20] * 3),
        ("pysph.hdf5", [40]),
    ],
)
def test_the_particles_of_each_frame(name, counts):
    frames = sc.read(INPUTS / name)
    assert [len(frame.position) for frame in frames] == counts
    assert all(np.isfinite(frame.position).all() for frame in frames)


def test_a_black_hole_weighs_its_dynamical_mass():
    (frame,) = frames_of(INPUTS / "swift_black_hole.hdf5", DENSITY)
    assert frame.keys["weight"].sum() == 1000


def test_rows_with_no_mass_are_counted(tmp_path, caplog):
    extra = {"PartType0/Masses": np.ones(6), "PartType3/Coordinates": XYZ[:2]}
    frames_of(snapshot(tmp_path / "a.hdf5", extra), DENSITY)
    assert re.search("2 of 8 rows .* density", caplog.text)


def test_each_type_has_its_own_name_for_its_kernel(tmp_path):
    (frame,) = frames_of(INPUTS / "gizmo_new.hdf5", DENSITY)
    assert_allclose(frame.keys["size"], [0.02, 0.2, 0.6])
    extra = {"PartType0/SmoothingLength": np.full(6, 0.5), "PartType4/Coordinates": XYZ[:1]}
    path = snapshot(tmp_path / "a.hdf5", extra | {"PartType4/StellarHsml": [2.0]})
    assert frames_of(path, DENSITY)[0].keys["size"].tolist() == [1] * 6 + [4]


def test_a_stretched_box():
    assert_array_equal(sc.read(INPUTS / "arepo_long_x.hdf5")[0].cell["vectors"], np.diag([4, 1, 1]))


@pytest.mark.parametrize(
    ("config", "header", "box"),
    [
        ({"LONG_Z_BITS": 2.0}, {}, [8, 8, 2]),
        ({"LONG_Y": 0.5, "TWODIMS": ""}, {}, [8, 4, 0]),
        ({}, {"BoxSize": [2.0, 3, 1], "Dimension": [2]}, [2, 3, 0]),
        ({}, {"BoxSize": [2.0, 3]}, [2, 3, 0]),
    ],
)
def test_each_codes_box(tmp_path, config, header, box):
    path = snapshot(tmp_path / "a.hdf5", groups={"Config": config}, **header)
    assert_array_equal(sc.read(path)[0].cell["vectors"], np.diag(box))


@pytest.mark.parametrize(
    ("header", "units"),
    [
        ({"UnitLength_in_cm": 3.085678e21, "HubbleParam": 0.7}, "kpc/h"),
        ({"UnitLength_In_CGS": 3.085678e21 / 0.7, "HubbleParam": 0.7}, "kpc/h"),
        ({"UnitLength_In_CGS": 3.085678e18, "HubbleParam": 1.0}, "pc"),
    ],
)
def test_each_codes_unit(tmp_path, header, units):
    assert sc.read(snapshot(tmp_path / "a.hdf5", **header))[0].units == units


def test_a_snapshots_odd_datasets_never_refuse_it(tmp_path, caplog):
    extra = {
        "PartType0/Metallicity": np.ones((6, 11)),
        "PartType0/Tensor": np.arange(54.0).reshape(6, 3, 3),
        "PartType0/Abundance/Iron": np.arange(6).astype(">f4"),
        "PartType0/Short": [1, 2],
        "PartType0/Gone": h5py.ExternalLink("gone.h5", "/a"),
        "PartType4/Coordinates": XYZ[:1],
        "PartType4/Metallicity": [0.5],
    }
    (frame,) = sc.read(snapshot(tmp_path / "a.hdf5", extra))
    assert (frame.data["Tensor[8]"][1], frame.data["Abundance/Iron"][5]) == (17, 5)
    assert (frame.data["Metallicity[10]"][0], frame.data["Metallicity"][6]) == (1, 0.5)
    assert "'Short' is left out: its shape is (2,), and there are 6 particles" in caplog.text
    assert "'Gone' is left out: it is a link to gone.h5, which is missing" in caplog.text


@pytest.mark.parametrize("given", ["", "*", "snap_000?.hdf5"])
def test_a_virtual_snapshot_and_its_parts_play_once(given):
    frames = sc.read(INPUTS / "swift-virtual" / given)
    assert [len(frame.position) for frame in frames] == [80, 80]
    assert not np.array_equal(frames[0].position, frames[1].position)


def test_a_part_that_is_cut_or_left_from_another_run(tmp_path):
    first = snapshot(tmp_path / "a.0.hdf5", NumFilesPerSnapshot=2)
    other = snapshot(tmp_path / "a.1.hdf5", NumFilesPerSnapshot=2, Time=3.0)
    with pytest.raises(FileError, match=r"a\.1\.hdf5 is of time 3, and the first of 1"):
        sc.read(first)[0]
    size = other.stat().st_size
    other.write_bytes(other.read_bytes()[:1000])
    with pytest.raises(FileError, match=rf"a\.1\.hdf5: it is cut at byte 1000 of {size}$"):
        sc.read(first)[0]


@pytest.mark.slow
@pytest.mark.parametrize("dimension", [2, 3])
def test_against_swiftsimio(tmp_path, dimension):
    swift, unyt = pytest.importorskip("swiftsimio"), pytest.importorskip("unyt")

    def quantity(values, unit, power):
        return swift.cosmo_array(values, unit, comoving=True, scale_factor=1, scale_exponent=power)

    box = [3.0, 2.0, 1.0][:dimension]
    writer = swift.Writer(boxsize=quantity(box, unyt.Mpc, 1), dimension=dimension)
    for k, kind in enumerate((writer.gas, writer.dark_matter)):
        kind.coordinates = quantity(XYZ / (k + 1) * [1, 1, dimension - 2], unyt.Mpc, 1)
        kind.velocities = quantity(XYZ, unyt.km / unyt.s, 0)
        kind.masses = quantity(XYZ[:, k], unyt.msun, 0)
    writer.gas.internal_energy = quantity(XYZ[:, 0], (unyt.km / unyt.s) ** 2, -2)
    writer.gas.smoothing_lengths = quantity(XYZ[:, 2], unyt.Mpc, 1)
    writer.write(str(tmp_path / "a.hdf5"))
    theirs, (ours,) = swift.load(str(tmp_path / "a.hdf5")), sc.read(tmp_path / "a.hdf5")
    kinds = theirs.gas, theirs.dark_matter
    position = np.concatenate([kind.coordinates.to_value(ours.units) for kind in kinds])
    assert_allclose(ours.position, position, 1e-4)
    assert_array_equal(ours.data["ParticleIDs"], np.concatenate([k.particle_ids.v for k in kinds]))
    edges = theirs.metadata.boxsize.to_value(ours.units)[:dimension]
    assert_allclose(np.diag(ours.cell["vectors"]), [*edges, 0][:3], 1e-4)


def test_an_xz_plane_and_its_vectors_share_their_axes():
    (frame,) = frames_of(INPUTS / "plane_xz.h5", StyleOptions(arrows="momentum"))
    assert frame.position.tolist() == [[0, 0, 0], [1, 0, 3], [2, 0, 1], [3, 0, 2]]
    assert frame.arrows["direction"].tolist() == [[0, 0, 1]] * 4


def test_cylindrical_positions_and_vectors_become_cartesian(tmp_path):
    path = shutil.copy(INPUTS / "cylinder_rtz.h5", tmp_path)
    with h5py.File(path, "r+") as file:
        file["data/0/particles/e"].update({"v/r": np.full(4, 2.0), "v/t": np.ones(4)})
    (frame,) = sc.read(path)
    r, t = np.arange(1, 5), np.arange(4)
    assert_allclose(frame.position, np.transpose([r * np.cos(t), r * np.sin(t), r + 4]))
    assert_allclose(frame.data["v_x"] + 1j * frame.data["v_y"], (2 + 1j) * np.exp(1j * t))


def test_a_file_of_meshes_alone_is_refused():
    with pytest.raises(FileError, match=r"^late_0\.h5: this openPMD file holds no particles"):
        sc.read(INPUTS / "late_0.h5")


def write_openpmd(io, path, random):
    series = io.Series(str(path), io.Access.create)
    axes = random.choice(["xyz", "xy", "xz", "z"])
    for step in sorted(random.choice(200, 3, replace=False).tolist()):
        iteration = series.iterations[step]
        iteration.time, iteration.time_unit_SI = random.random(), 1e-12
        for name in ["ions", "electrons"][: random.integers(1, 3)]:
            count, species = int(random.choice([0, 1, 7, 30])), iteration.particles[name]
            wanted = [(species["id"], "u8"), (species["weighting"], "f4")]
            for record in ("position", "positionOffset", "momentum"):
                wanted += [(species[record][a], random.choice(["f4", "f8", "i4"])) for a in axes]
            for part, kind in wanted:
                numbers = (100 * random.random(count + 1)).astype(kind)
                if not count:
                    part.make_empty(numbers.dtype, 1)
                    continue
                part.reset_dataset(io.Dataset(numbers.dtype, [count]))
                if kind == "u8":
                    part.store_chunk(numbers[1:] + np.uint64(2**63))
                    continue
                part.unit_SI = random.choice([1, 1e-6])
                if random.random() < 0.3:
                    part.make_constant(numbers[:1])
                else:
                    part.store_chunk(numbers[1:].copy())
        series.flush()
    series.close()


@pytest.mark.parametrize("seed", range(8))
def test_against_openpmd_api(tmp_path, seed):
    io = pytest.importorskip("openpmd_api")
    path = tmp_path / ("a_%T.h5" if seed % 2 else "a.h5")
    write_openpmd(io, path, np.random.default_rng(seed))
    series = io.Series(str(path), io.Access.read_only)

    def loaded(record, axis=None):
        if axis and axis not in record:
            return 0
        part = record[axis] if axis else record
        numbers = np.zeros(0) if part.empty else part.load_chunk()
        series.flush()
        return numbers.astype(float) * part.unit_SI if axis else numbers

    for frame, step in zip(sc.read(tmp_path / "a*.h5"), series.iterations, strict=True):
        iteration, position, ids = series.iterations[step], [np.zeros((0, 3))], []
        for _, species in iteration.particles.items():
            ids += loaded(species["id"]).tolist()
            axes = [
                loaded(species["position"], a) + loaded(species["positionOffset"], a) for a in "xyz"
            ]
            position.append(np.transpose(np.broadcast_arrays(*axes)))
        assert (frame.step, frame.units) == (step, "m")
        assert frame.time == iteration.time * iteration.time_unit_SI
        assert_allclose(frame.position, np.concatenate(position))
        assert list(frame.data.get("id", [])) == ids


@pytest.mark.parametrize("seed", range(4))
def test_against_mdanalysis(tmp_path, seed):
    mda, random = pytest.importorskip("MDAnalysis"), np.random.default_rng(seed)
    path, unit = str(tmp_path / "a.h5md"), ["Angstrom", "nm"][seed % 2]
    made = mda.Universe.empty(9, trajectory=True, velocities=True)
    options = {"compression": "gzip"} if seed < 2 else {"n_frames": 3, "chunks": False}
    units = {"lengthunit": unit, "timeunit": "ps", "velocityunit": "nm/ps"}
    with mda.Writer(path, n_atoms=9, **units, **options) as writer:
        for k in range(3):
            made.atoms.positions, made.atoms.velocities = 10 * random.random((2, 9, 3))
            made.dimensions = [*(10 + random.random(3)), 80, 95, 100] if seed else None
            made.trajectory.ts.data["step"], made.trajectory.ts.time = 50 * k, k / 4
            writer.write(made.atoms)
    theirs = mda.coordinates.H5MD.H5MDReader(path, convert_units=False)
    for frame, ts in zip(sc.read(path), theirs, strict=True):
        assert_array_equal(frame.position, ts.positions)
        assert_array_equal(frame.data["velocity[2]"], ts.velocities[:, 2])
        assert (frame.step, frame.time) == (ts.data["step"], ts.time)
        assert frame.units == unit.replace("Angstrom", "Å")
        if seed:
            assert_allclose(frame.cell["vectors"], ts.triclinic_dimensions, atol=1e-5)
        else:
            assert frame.cell is None
    theirs.close()


def test_h5md_species_bonds_and_boundaries_below_the_root(tmp_path):
    species = np.array([8, 1, 1, 8], h5py.enum_dtype({"O": 8, "H": 1}, "i4"))
    datasets = {"position": XYZ[:4], "species": species, "id": [30, 10, 20, 40]}
    datasets = {f"run/particles/all/{name}": array for name, array in datasets.items()}
    datasets |= {"run/particles/all/box/edges": [5.0, 6, 1], "run/particles/few/position": XYZ[:2]}
    box = {"boundary": np.array([b"periodic", b"periodic", b"none"])}
    path = written(tmp_path / "a.h5", datasets, {"run/h5md": {}, "run/particles/all/box": box})
    with h5py.File(path, "r+") as file:
        pairs = [[30, 10], [20, 30], [40, 99]]
        bonds = file.create_dataset("run/connectivity/bonds", data=pairs, fillvalue=99)
        bonds.attrs["particles_group"] = file["run/particles/all"].ref
    (frame,) = sc.read(path)
    assert frame.data["species"].tolist() == ["H", "H", "O", "O"]
    assert frame.bonds.tolist() == [[2, 0], [1, 2]]
    assert_array_equal(frame.cell["vectors"], np.diag([5, 6, 0]))


def test_an_h5md_sample_with_no_step_yet_is_no_frame(tmp_path):
    datasets = {"particles/a/position/value": [XYZ] * 3, "particles/a/position/step": [0, 5]}
    frames = sc.read(written(tmp_path / "a.h5", datasets, {"h5md": {}}))
    assert [frame.step for frame in frames] == [0, 5]


@pytest.mark.filterwarnings("ignore:::tables")
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"complib": "blosc:lz4", "complevel": 5},
        {"format": "table"},
        {"format": "table", "data_columns": True, "complib": "zlib", "complevel": 1},
    ],
    ids=str,
)
def test_against_pandas(tmp_path, caplog, options):
    pandas, _ = pytest.importorskip("pandas"), pytest.importorskip("tables")
    columns = {"n": np.arange(6) + 2**60, "z": XYZ[:, 2], "x": XYZ[:, 0].astype("f4")}
    columns |= {"y": XYZ[:, 1], "ok": XYZ[:, 0] > 0.5, "gène": list("abcabc")}
    if "blosc" not in options.get("complib", ""):  # where pandas fails to write them
        columns["seen"] = pandas.date_range("2020-01-01", periods=6)
    if tabled := "format" in options:
        columns["kind"] = pandas.Categorical(["u", None, "v"] * 2)
    path = tmp_path / "a.h5"
    pandas.DataFrame({"loss": [1.0]}).to_hdf(path, key="fit", **options)
    made = pandas.DataFrame(columns, pandas.Index(range(10, 16), name="id"))
    made.to_hdf(path, key="run/locs", **options)
    theirs, (ours,) = pandas.read_hdf(path, "run/locs").reset_index(), sc.read(path)
    assert_array_equal(ours.position, theirs[["x", "y", "z"]])
    for name in theirs.keys().drop(["x", "y", "z", "kind" if tabled else "gène"]):
        assert_array_equal(ours.data[name], theirs[name])
    if tabled:
        assert ours.data["kind"].tolist() == ["u", "", "v"] * 2
    else:
        assert "'gène' is left out: it is pickled" in caplog.text


@pytest.mark.parametrize("form", ["Step#{}/pos", "run/t_{}/fluid/coords", "frames/{}", "{}/data"])
def test_numbered_groups_are_frames(tmp_path, form):
    path = written(tmp_path / "a.h5", {form.format(k): XYZ[:k] + k for k in (0, 2, 10)})
    frames = sc.read(path)
    assert [(frame.step, len(frame.position)) for frame in frames] == [(0, 0), (2, 2), (10, 6)]
    assert_array_equal(frames[2].position, XYZ + 10)


def test_h5part_and_pysph_state_their_times(tmp_path):
    steps = {f"Step#{k}/{axis}": XYZ[:, 0] for k in range(2) for axis in "xyz"}
    path = written(tmp_path / "a.h5part", steps, {"Step#1": {"TIME": [2.5]}})
    assert [frame.time for frame in sc.read(path)] == [None, 2.5]
    with h5py.File(path := shutil.copy(INPUTS / "pysph.hdf5", tmp_path), "r+") as file:
        file.create_group("solver_data").attrs["t"] = 0.25
        file["particles/fluid/arrays"].update({"rho": np.ones(20), "unstored": np.zeros(0)})
    (frame,) = sc.read(path)
    assert (frame.time, list(frame.data)) == (0.25, ["rho", "group"])
    assert frame.data["group"].tolist() == ["boundary"] * 20 + ["fluid"] * 20


def test_numbered_sets_and_numbered_axes_are_not_frames(tmp_path):
    sets = {f"rank_{k}/positions": [XYZ + k] * 3 for k in range(2)}
    assert [len(f.position) for f in sc.read(written(tmp_path / "a.h5", sets))] == [12] * 3
    (frame,) = sc.read(written(tmp_path / "a.h5", {f"pos_{k}": XYZ[:, k] for k in range(3)}))
    assert_array_equal(frame.position, XYZ)


def test_a_filter_is_loaded_when_needed_and_an_unknown_one_is_named(tmp_path):
    plugin = pytest.importorskip("hdf5plugin")
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("positions", data=np.tile(XYZ, (99, 1)), **plugin.Zstd())
        file.create_dataset("heat", (594,), "f4", compression=40000, allow_unknown_filter=True)
    code = "import spritecast as sc; print(len(sc.read('a.h5')[0].position))"
    run = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "594\n"
    assert "'heat' is left out: /heat needs the filter 40000" in run.stderr


def test_a_file_that_a_job_holds_open_for_swmr(tmp_path):
    code = (
        "import h5py; file = h5py.File('a.h5', 'w', libver='latest'); file['pos'] = [[1., 2, 3]];"
        "file.swmr_mode = True; print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=tmp_path, **pipes) as job:
        job.stdout.readline()
        assert sc.read(tmp_path / "a.h5")[0].position.tolist() == [[1, 2, 3]]
        job.communicate(b"\n")


def test_a_damaged_dataset_is_named(tmp_path, capfd):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("positions", data=XYZ, compression="gzip")
        dataset.id.write_direct_chunk((0, 0), b"not what gzip wrote")
    assert command("show", path, "--screenshot", tmp_path / "a.png") == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert line.startswith("spritecast: a.h5: /positions is damaged: ")
