"""The options that make a figure of a file, checked on a server."""

import numpy as np
import pyarrow.csv
import pyarrow.parquet
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.style import row_filter
from spritecast._files.style.options import StyleOptions
from support.files import INPUTS, command, dump, frames_of

ROWS = [f"{k + 1} {k % 2 + 1} {k - 4} {2 * k + 1} 1.5 0 {k}.5 0" for k in range(8)]
TABLE = "x,y,mass [kg],kind,vx,vy,id\n" + "".join(
    f"{k}.5,0,{k / 10},{'ab'[k % 2]} c,{3 * k},{4 * k},{2**60 + k}\n" for k in range(4)
)


@pytest.fixture
def show(shown):
    def show(path, *words):
        assert command("show", path, "--connect", shown.address, "--fps", 0, *words) == 0
        return shown.get(min(shown.list(), key=len))

    return show


@pytest.fixture
def atoms(write):
    return write("a.dump", dump("id type x y z vx vy vz", *ROWS))


def drawn(scene, size=(320, 180)):
    scene.screenshot(size=size)
    return scene.stats()["sprites_drawn"]


def test_every_column_becomes_data(show, write):
    data = show(write("a.csv", TABLE))["data"]
    assert list(data) == ["mass [kg]", "kind", "vx", "vy", "id", "speed"]
    assert data["id"].tolist() == [2**60 + k for k in range(4)]
    assert data["kind"]["names"] == ["a c", "b c"]


def test_columns_past_the_protocols_limit_are_spoken_of(show, write, capsys):
    text = "x,y," + ",".join(f"q{k}z" for k in range(70)) + "\n" + "1.5," * 71 + "1\n"
    assert len(show(write("a.csv", text), "--where", "q69z == 1")["data"]) == 64
    assert "q63z and later do not" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("x > 1.5", [2, 3]),
        ("0.1<=mass [kg]<0.3", [1, 2]),
        ("'mass [kg]' = 0 or kind == b c and x < 2", [0, 1]),
        ("kind not in ('a c', z) && vx != 3", [3]),
        ("vx IN [0, 9]", [0, 3]),
        ("speed >= 10", [2, 3]),
        (f"id == {2**60 + 1}", [1]),
    ],
)
def test_where(write, text, rows):
    (frame,) = frames_of(write("a.csv", TABLE), StyleOptions(where=[row_filter.parse(text)]))
    assert np.flatnonzero(frame.keys["data"]["--where"]).tolist() == rows


GAPS = "x,y,n,t,ok\n" + "".join(
    f"{k}.5,1,{n},{t},{ok}\n"
    for k, (n, t, ok) in enumerate(
        [(-(2**60) - 1, "2024-03-01", True), ("", "2024-03-03", False), (-(2**60), "", "")]
    )
)


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("n < 5", [0, 2]),
        ("n == 0 or x < 1", [0]),
        (f"n == {-(2**60)}", [2]),
        (f"n != {-(2**60)}", [0, 1]),
        ("2024-03-01 12:00 < t <= 2024-03-03T00:00Z", [1]),
        ("t == 2024-03-01", [0]),
        ("ok == true", [0]),
        ("ok == False", [1]),
    ],
)
def test_where_with_gaps_times_and_truths(write, form, text, rows):
    path = write("a.csv", GAPS)
    if form == "parquet":
        pyarrow.parquet.write_table(pyarrow.csv.read_csv(path), path := path.with_suffix(".pq"))
    (frame,) = frames_of(path, StyleOptions(where=[row_filter.parse(text)]))
    assert np.flatnonzero(frame.keys["data"]["--where"]).tolist() == rows


def test_a_range_of_times(show, write):
    got = show(write("a.csv", GAPS), "--color-by", "t", "--range", "1970-01-01", "2024-03-02")
    assert list(got["style"]["range"]) == [0, 1709337600]


def test_the_types_0_and_1_differ_in_hue(write):
    (frame,) = frames_of(write("a.csv", "x,y,type\n0.5,0,0\n1,1,1\n"), StyleOptions())
    assert [int(np.argmax(color)) for color in frame.keys["colormap"]] == [0, 2]


def test_an_xyz_chain_at_whole_numbers_is_no_column_of_ids(write):
    text = "4\n\n" + "".join(f"Ar {k} 0 0\n" for k in range(4))
    (frame,) = frames_of(write("a.xyz", text), StyleOptions())
    assert frame.position[:, 0].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    "text",
    ["", "x", "x >", "x < y", "__import__('os').getpid()", "(x < 1 or x > 2) and y == 0", "x ! 1"],
)
def test_where_is_only_parsed(text):
    with pytest.raises(ValueError, match="as in: type == 2"):
        row_filter.parse(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [("kind < 2", "holds text"), ("vx == b", "holds numbers"), ("x + 1 > 2", "no column 'x . 1'")],
)
def test_a_where_that_does_not_fit_the_file(write, text, message):
    with pytest.raises(FileError, match=message):
        frames_of(write("a.csv", TABLE), StyleOptions(where=[row_filter.parse(text)]))


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ([], 8),
        (["--where", "type == 2", "--where", "y < 10"], 2),
        (["--slice", "x=-1:1.5"], 3),
        (["--slice", "y=:4"], 2),
    ],
)
def test_rows_that_are_drawn(show, shown, atoms, words, count):
    show(atoms, *words)
    assert drawn(shown) == count


def test_replicas_are_drawn_and_framed(show, shown, atoms):
    assert list(show(atoms, "--replicate", "2x3")["style"]["repeat"]) == [2, 3, 1]
    assert_allclose(shown.camera()["target"][1:], [30, 1.5])


def test_bonds_by_elements_or_by_length(show, atoms):
    links = show(INPUTS / "gly.dcd", "--topology", INPUTS / "gly.psf", "--bonds")["links"]
    assert (sorted(links["pairs"].tolist()), links["shape"]) == ([[0, 1], [1, 2], [2, 3]], "rod")
    assert len(frames_of(atoms, StyleOptions(bonds=2.5))[0].keys["links"]["pairs"]) == 7
    with pytest.raises(FileError, match="give a length"):
        frames_of(atoms, StyleOptions(bonds=0))


def test_a_flat_cells_thickness_hides_no_bonds(atoms):
    assert frames_of(atoms, StyleOptions(bonds=2.5))[0].keys["links"]["max_length"] == 5


def test_arrows(show, shown, atoms):
    show(atoms, "--arrows", "--arrow-scale", 0.5)
    arrows = shown.get("a.dump (arrows)")
    assert arrows["sprites"]["direction"][3].tolist() == [0, 3.5, 0]
    assert (arrows["style"]["shape"], arrows["style"]["length"]) == ("arrow", 0.5)
    show(atoms)
    assert list(shown.list()) == ["a.dump"]


def test_a_trail_follows_its_track_and_not_its_row(show, write):
    rows = ["0,7,1.5,1", "0,8,2.5,2", "1,9,3.5,3", "1,8,2.5,4"]
    path = write("a.csv", "\n".join(["t,track_id,x,y", *rows]))
    state = show(path, "--frames-by", "t", "--trail", 5)
    assert state["style"]["trail"] == 5
    assert state["style"]["key"] == "track_id"
    assert_allclose(state["sprites"]["position"][:, 0], [3.5, 2.5])


@pytest.mark.parametrize("ids", [("7", "8", "9"), ("a", "b", "c"), ("", "8", "")])
def test_only_a_point_that_stays_has_a_trail(show, shown, write, ids):
    gone, stays, born = ids
    rows = [f"0,{gone},0.5,0", f"0,{stays},0.5,40", f"1,{stays},60.5,40"]
    rows += [f"1,{born},60.5,0", "1,12,60.5,20"]
    show(write("a.csv", "\n".join(["t,id,x,y", *rows])), "--frames-by", "t", "--trail", 5)
    shown.camera(rect=(20, -10, 20, 60))
    lit = shown.screenshot(size=(20, 60))[..., :3].any(axis=2)
    assert lit[49:51].any(axis=0).all()
    assert not lit[:45].any()


def test_ids_that_repeat_get_a_note_and_no_key(show, write, capsys):
    state = show(write("a.csv", "id,x,y\n41,0.5,1\n5,1.5,2\n41,2.5,4\n"))
    assert (state["count"], state["style"]["key"]) == (3, None)
    assert "id 41 repeats" in capsys.readouterr().err


def test_a_scale_bar_takes_the_files_unit(tmp_path, atoms, capsys, server_path):
    pictures = []
    for words in ([], ["--scale-bar"]):
        path = tmp_path / "a.png"
        size = ("--resolution", "400x300")
        assert command("show", INPUTS / "gly.pdb", "--screenshot", path, *size, *words) == 0
        with Image.open(path) as picture:
            pictures.append(np.asarray(picture))
    assert pictures[0].shape[:2] == (300, 400)
    assert np.count_nonzero(pictures[0] != pictures[1]) > 100
    assert command("show", atoms, "--screenshot", path, "--scale-bar") == 1
    assert "as in --scale-bar nm" in capsys.readouterr().err


def test_spheres_darken_each_other_unless_told_not_to(show, shown, write):
    rows = [f"Cu {x} {y} {z}" for x, y, z in 2.2 * np.indices((4, 4, 4)).reshape(3, -1).T]
    path = write("a.xyz", "\n".join(["64", "", *rows, ""]))
    light = []
    for words in ([], ["--occlusion", 0]):
        show(path, *words)
        light.append(shown.screenshot()[..., :3].sum())
    assert light[0] < 0.97 * light[1]
    show(path, "--occlusion", 0, "--shadows")
    assert shown.screenshot()[..., :3].sum() < 0.97 * light[1]


@pytest.mark.parametrize(("words", "total"), [(["--density"], 4), (["--weight", "vx"], 18)])
def test_a_density_holds_all_the_weight(show, shown, write, words, total):
    assert show(write("a.csv", TABLE), *words, "--log")["style"]["norm"] == "log"
    _, field, area = shown.screenshot(field=next(iter(shown.list())))
    assert_allclose(field.sum() * area, total, rtol=0.01)


@pytest.mark.parametrize("kinds", [40, 60])
def test_a_density_of_labels_gives_each_a_colour_of_its_own(show, shown, write, kinds):
    rows = "".join(f"{k % 8}.5,{k // 8}.5,cell {k}\n" for k in range(kinds))
    words = "--density", "--color-by", "name", "--legend", "cell type"
    style = show(write("a.csv", "x,y,name\n" + rows), *words)["style"]
    assert (style["blend"], style["norm"], style["color_by"]) == ("density", "log", "cell type")
    (listed,) = shown.call("list", details=True)["objects"]
    colors = np.array(listed["_categories"]["colors"])
    gaps = np.linalg.norm(colors[:, None] - colors, axis=2)[np.triu_indices(kinds, 1)]
    assert gaps.min() > 0.08


def test_a_log_scale_starts_above_zero(write):
    (frame,) = frames_of(write("a.csv", TABLE), StyleOptions(color_by=["vx"], log=True))
    assert (frame.keys["norm"], frame.keys["range"]) == ("log", (3, 9))


def test_an_outlier_is_left_outside_and_spoken_of(show, shown, tmp_path, capsys):
    points = np.random.default_rng(0).normal(size=(3001, 3))
    points /= np.maximum(np.linalg.norm(points, axis=1), 1)[:, None]
    points[17] = 1e6
    np.save(tmp_path / "a.npy", points)
    show(tmp_path / "a.npy")
    said = capsys.readouterr().err
    assert "1 of 3001 points lie far from the rest, outside the view; the first is row 18" in said
    assert drawn(shown) == 3000
    assert shown.screenshot()[..., :3].any(axis=2).mean() > 0.05


@pytest.mark.parametrize("depth", [0, 30])
@pytest.mark.parametrize("size", [(800, 900), (200, 900), (900, 200)])
def test_the_view_fits_every_shape_of_picture(show, shown, tmp_path, depth, size):
    np.save(tmp_path / "a.npy", np.random.default_rng(0).random((500, 3)) * (360, 160, depth))
    show(tmp_path / "a.npy")
    assert drawn(shown, size) == 500


def test_a_stray_in_an_array_is_left_outside_too(server_path, caplog):
    points = np.random.default_rng(0).normal(size=(3001, 3))
    points[0] = 1e6
    with sc.show(points) as scene:
        assert np.count_nonzero(scene.screenshot(size=(320, 180))[..., :3].any(axis=2)) > 1000
    assert "1 of 3001 points lie far from the rest" in caplog.text


@pytest.mark.parametrize(
    ("side", "right", "up"),
    [
        ("front", "x", "z"),
        ("back", "-x", "z"),
        ("left", "-y", "z"),
        ("right", "y", "z"),
        ("top", "x", "y"),
        ("bottom", "x", "-y"),
    ],
)
def test_a_view_from_one_side(show, shown, write, side, right, up):
    rows = ["o,0,0,0"]
    for k, axis in enumerate("xyz"):
        rows += [f"{sign}{axis},{'0,' * k}{sign}1{',0' * (2 - k)}" for sign in ("", "-")]
    show(write("a.csv", "\n".join(["name,x,y,z", *rows, ""])), "--view", side, "--size", 0.4)
    height = shown.camera()["height"]
    assert shown.pick(160 + 180 / height, 90)["data"]["name"] == right
    assert shown.pick(160, 90 - 180 / height)["data"]["name"] == up


@pytest.mark.parametrize(("frames", "count", "last"), [("2", 1, 2), ("1:3", 3, 3), ("3:", 2, 4)])
def test_some_frames(show, shown, write, capsys, frames, count, last):
    path = write("a.dump", "".join(dump("id x y z", f"1 {k} 2 1") for k in range(5)))
    before = shown.stats()["steps"]
    assert show(path, "--frames", frames)["sprites"]["position"][0, 0] == last
    assert shown.stats()["steps"] == before + count
    assert command("show", path, "--frames", 5) == 1
    assert "a.dump: --frames: it has 5, which are counted from 0" in capsys.readouterr().err


def test_a_title_and_a_legends_heading(show, shown, atoms, tmp_path):
    show(atoms, "--color-by", "vy", "--legend", "v (Å/ps)")
    assert list(shown.list()) == ["a.dump: v (Å/ps)"]
    assert show(atoms, "--legend", "metal")["style"]["color_by"] == "metal"
    inks = []
    for title in ([], ["--title", ""], ["--title", "An impact"]):
        assert command("video", atoms, tmp_path / "a.png", "--size", "640x360", *title) == 0
        corner = np.array(Image.open(tmp_path / "a-00000.png").convert("L"))[:70, :180]
        inks.append(np.count_nonzero(corner > 150))
    assert inks[0] < inks[1] < inks[2]
