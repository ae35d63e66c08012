"""Parts of one time are one frame, and other files are not taken for parts."""

import numpy as np
import pytest

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS, dump


def atoms(step, *ids):
    return dump("id x y z", *(f"{id} {id}.5 {step} 1" for id in ids), step=step)


def table(*xs, ids=None):
    rows = (f"{x},0.5" + (f",{ids[k]}" if ids else "") for k, x in enumerate(xs))
    return "\n".join(["x,y,id" if ids else "x,y", *rows, ""])


def counts(path, **options):
    return [len(frame.position) for frame in sc.read(path, **options)]


@pytest.mark.parametrize("given", ["", "*.vtk"])
def test_phases(given, caplog):
    pytest.importorskip("vtkmodules")
    frames = sc.read(INPUTS / "two-phases" / given)
    assert [f.data["group"].tolist() for f in frames] == [["Oil"] * 25 + ["Water"] * 40] * 3
    assert "ParticleData_Oil_1.vtk and ParticleData_Water_1.vtk are parts of one" in caplog.text
    assert counts(INPUTS / "two-phases" / "*_2.vtk") == [65]


@pytest.mark.parametrize("given", ["", "dump.*"])
def test_ranks(given):
    frames = sc.read(INPUTS / "per_rank" / given)
    assert [(f.step, f.data["id"].tolist()) for f in frames] == [
        (k, [1, 2, 3, 4]) for k in (0, 100)
    ]


@pytest.mark.parametrize("form", ["d.{step}.{rank}", "d.{rank}.{step}", "cpu{rank}/d{step}.dump"])
def test_atoms_keep_their_rows_as_they_move_between_ranks(tmp_path, form):
    for step, ranks in enumerate([[(), (1, 3), (2,)], [(3,), (), (2, 1)]]):
        for rank, ids in enumerate(ranks):
            path = tmp_path / form.format(step=step, rank=rank)
            path.parent.mkdir(exist_ok=True)
            path.write_text(atoms(step, *ids))
    frames = sc.read(tmp_path / form.format(step="*", rank="*"))
    assert [frame.position[:, 0].tolist() for frame in frames] == [[1.5, 2.5, 3.5]] * 2
    assert frames[1].data["part"].tolist() == ["2", "2", "0"]


@pytest.mark.parametrize("ranks", [2, 70])
def test_a_trajectory_for_each_rank(write, tmp_path, ranks):
    for rank in range(ranks):
        write(f"dump.{rank}", atoms(0, rank) + atoms(5, rank) + atoms(9, rank) * (rank != 1))
    frames = sc.read(tmp_path)
    assert [(frames[k].step, len(frames[k].position)) for k in (1, 0)] == [(5, ranks), (0, ranks)]
    with pytest.raises(FileError, match="the part 1 ends after 2 frames, and others go on"):
        len(frames)


def test_parts_that_fall_out_of_step(write, tmp_path):
    write("dump.0", atoms(0, 1) + atoms(5, 1))
    write("dump.1", atoms(0, 2) + atoms(6, 2))
    with pytest.raises(FileError, match=r"dump\.1 and dump\.0 .* step 6 and the other at step 5"):
        sc.read(tmp_path)[1]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({f"a{t}_rank{r}.csv": table(t + r / 2) for t in (1, 2) for r in (0, 1)}, [2, 2]),
        ({f"a{t}_{r}.csv": table(t + r / 2, ids=[r]) for t in (1, 2) for r in (0, 1)}, [2, 2]),
        ({"gas.dump": atoms(0, 1, 2), "wall.dump": atoms(0, 3)}, [3]),
        (
            {
                "foam_2.csv": table(7),
                "foam_3.csv": table(8),
                **{f"water_{t}.csv": table(t) for t in (1, 2, 3)},
            },
            [1, 2, 2],
        ),
        ({f"a{t}_{r}.csv": table(t + r / 2) for t in (1, 2) for r in (0, 1)}, [1] * 4),
        (
            {f"a{t}_{r}.csv": table(t + r / 2, ids=[2 * t + r]) for t in (1, 2) for r in (0, 1)},
            [1] * 4,
        ),
        ({f"a{t}.csv": table(t, ids=[t]) for t in range(3)}, [1] * 3),
        ({f"replica.{r}": atoms(0, 1, 2).replace(".5", f".{r}") for r in (0, 1)}, [2, 2]),
        ({f"{run}_{t}.csv": table(t) for run in "ab" for t in (1, 2)}, [1] * 4),
        (
            {f"{run}_{t}.dump": atoms(t + len(run), t) for run in ("a", "bb") for t in (1, 2)},
            [1] * 4,
        ),
        ({"co2.xyz": "1\n\nC 1 0 0\n", "n2.xyz": "2\n\nN 0 0 0\nN 1 1 1\n"}, [1, 2]),
    ],
    ids=[
        "called ranks",
        "ids that are apart",
        "one step and other atoms",
        "a phase that starts late",
        "nothing tells",
        "ids that count rows",
        "frames of new ids",
        "replicas",
        "the same points twice",
        "other steps",
        "unrelated",
    ],
)
def test_what_makes_parts(write, tmp_path, files, expected):
    for name, text in files.items():
        write(name, text)
    assert counts(tmp_path / "*") == expected


def two_runs(form, rows, names=("run_a", "run_b")):
    """They differ in their points and in how many they have, and agree in all else."""
    return {
        f"{name}_000{t}.{form}": rows(t, [k + (1 + run) / 4 for k in range(3 + run)])
        for run, name in enumerate(names)
        for t in (1, 2)
    }


def as_table(_, xs):
    return table(*xs)


def as_xyz(step, xs):
    return f"{len(xs)}\nstep={step}\n" + "".join(f"Ar {x} 0 0\n" for x in xs)


def as_dump(step, xs):
    return dump("id x y z", *(f"{k + 1} {x} 0 0" for k, x in enumerate(xs)), step=step)


@pytest.mark.parametrize(
    "files",
    [
        two_runs("xyz", as_xyz),
        two_runs("dump", as_dump),
        two_runs("csv", as_table),
        two_runs("csv", as_table, ("new", "old")),
        two_runs("csv", as_table, ("water", "water_viscous")),
        two_runs("xyz", as_xyz, ("gas", "liquid")),
        two_runs("xyz", as_xyz, ("run1", "run2")),
        two_runs("csv", as_table, ("oil/out", "water/out")),
    ],
    ids=lambda files: next(iter(files)),
)
def test_two_runs_are_not_joined(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    assert counts([tmp_path / name for name in files]) == [3, 3, 4, 4]


def test_what_joins_parts_that_have_no_ids(write):
    phases = two_runs("csv", as_table, ("PartFluid", "PartBound"))
    assert counts([write(*file) for file in phases.items()]) == [7, 7]
    domains = {
        f"d_{t}_{r}.xyz": as_xyz(t, range(9 * r, 10 * r + 3)) for t in (1, 2) for r in (0, 1)
    }
    assert counts([write(*file) for file in domains.items()]) == [7, 7]


def test_a_folders_logs_are_no_phase(write, tmp_path, caplog):
    for t in (1, 2):
        write(f"grains_{t}.csv", table(t))
        write(f"stats_{t}.csv", "energy,heat\n1,2\n")
    assert counts(tmp_path) == [1, 1]
    assert "the files grains_*.csv are played, and the folder's others are not" in caplog.text


def test_columns_that_only_some_parts_have(write, tmp_path):
    write("oil_1.csv", f"x,y,id,name\n1,2,{2**60 + 1},b\n")
    write("sand_1.csv", "x,y,name,heat\n3,4,a,7.5\n5,6,b,8\n")
    (frame,) = sc.read(tmp_path)
    assert (frame.data["name"].tolist(), frame.data["id"][0]) == (["b", "a", "b"], 2**60 + 1)
    np.testing.assert_array_equal(frame.data["heat"], [np.nan, 7.5, 8])


def test_parts_with_no_header(write, tmp_path):
    write("rank0.txt", "0.5 1.5\n")
    write("rank1.txt", "2.5 3.5\n")
    assert sc.read(tmp_path)[0].position.tolist() == [[0.5, 1.5, 0], [2.5, 3.5, 0]]


def test_parts_are_joined_before_they_are_split_into_frames(write, tmp_path):
    write("rank0.csv", "t,x,y\n0,1,1\n1,2,1\n")
    write("rank1.csv", "t,x,y\n1,3,1\n2,4,1\n")
    assert counts(tmp_path, frames_by="t") == [1, 2, 1]


@pytest.mark.parametrize("given", ["", "*"])
def test_the_pieces_of_vtks_parallel_files_do_not_play_by_themselves(write, tmp_path, given):
    pytest.importorskip("vtkmodules")
    kind = 'type="Float32" NumberOfComponents="3"'
    for step in (0, 1):
        for rank in (0, 1):
            points = (
                f'<Points><DataArray {kind} format="ascii">{step} {rank} 0</DataArray></Points>'
            )
            piece = f'<PolyData><Piece NumberOfPoints="1">{points}</Piece></PolyData>'
            write(f"a_{step}_{rank}.vtp", f'<VTKFile type="PolyData">{piece}</VTKFile>')
        pieces = "".join(f'<Piece Source="a_{step}_{rank}.vtp"/>' for rank in (0, 1))
        whole = f"<PPolyData><PPoints><PDataArray {kind}/></PPoints>{pieces}</PPolyData>"
        write(f"a_{step}.pvtp", f'<VTKFile type="PPolyData">{whole}</VTKFile>')
    assert counts(tmp_path / given) == [2, 2]


def test_a_folder_named_parquet_is_one_table(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    made = pyarrow.table({"x": [1.0, 2, 3], "y": [4.0, 5, 6], "tile": [7, 7, 8]})
    for step in (1, 2):
        parquet.write_to_dataset(made, tmp_path / f"a{step}.parquet", partition_cols=["tile"])
        (tmp_path / f"a{step}.parquet" / "_SUCCESS").touch()
    assert counts(f"{tmp_path}/a1.parquet/") == [3]
    assert counts(tmp_path / "a1.parquet", frames_by="tile") == [2, 1]
    assert counts(tmp_path) == counts(tmp_path / "a*") == [3, 3]
