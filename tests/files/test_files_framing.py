"""How `show` frames what it reads: planes, the axis that is up, and points that travel."""

from importlib.metadata import version

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._files.style.options import StyleOptions
from support.files import INPUTS, command, dump, frames_of

GRID = np.mgrid[0.5:6, 0.5:6].reshape(2, -1).T
CLOUD = np.random.default_rng(0).random((300, 3))


@pytest.fixture
def show(shown):
    def show(path, *words):
        assert command("show", path, "--connect", shown.address, "--fps", 0, *words) == 0
        camera = shown.camera()
        towards = np.subtract(camera["position"], camera["target"])
        return camera | {"towards": towards / np.linalg.norm(towards)}

    return show


def lit(scene):
    return scene.screenshot()[..., :3].any(axis=2)


def drawn(scene):
    scene.screenshot()
    return scene.stats()["sprites_drawn"]


@pytest.mark.parametrize("name", ["flat-lz0.gsd", "flat.extxyz", "thin", "thick"])
def test_a_flat_cell_is_a_2d_scene(show, shown, write, name):
    path = INPUTS / name
    if path.suffix == ".gsd" and int(version("gsd").split(".")[0]) < 5:
        pytest.skip("this file's schema is newer than that gsd")
    if half := {"thin": 0.5, "thick": 50}.get(name):
        rows = [f"1 {x} {y} 0" for x, y in GRID]
        path = write("a.dump", dump("type x y z", *rows, box=f"pp pp pp\n0 6\n0 6\n-{half} {half}"))
    camera = show(path, "--size", 0.3)
    assert camera["projection"] == "orthographic"
    assert_allclose(camera["towards"], [0, 0, 1])
    assert drawn(shown) == 36
    picture = shown.screenshot(overlay=True)[..., :3].any(axis=2)
    rows = np.flatnonzero(picture.sum(axis=1) > 120)  # the box's edges
    assert any(abs(gap * camera["height"] / 180 - 6) < 0.1 for gap in (rows - rows[:, None]).flat)


def test_a_flat_cell_is_repeated_in_its_plane(show, shown):
    show(INPUTS / "flat.extxyz", "--replicate", 2)
    assert drawn(shown) == 4 * 36


def test_a_scene_takes_a_flat_cell_but_not_a_degenerate_one(shown):
    shown.call("view", cell=sc.read(INPUTS / "flat.extxyz")[0].cell)
    for third in ([1, 1, 0], [0, 0, 0]):
        second = [0, 1, 0] if any(third) else [2, 0, 0]
        with pytest.raises(sc.Error, match="lie in one plane"):
            shown.call("view", cell={"vectors": [[1, 0, 0], second, third]})


@pytest.mark.parametrize(
    ("axis", "up", "towards", "upward"),
    [(1, "z", [0, -1, 0], 2), (0, "z", [1, 0, 0], 2), (2, "y", [0, 0, 1], 1)],
)
def test_any_plane_of_two_axes_is_seen_face_on(show, tmp_path, axis, up, towards, upward):
    np.save(tmp_path / "a.npy", np.insert(GRID, axis, 2.5, axis=1))
    camera = show(tmp_path / "a.npy", "--up", up)
    assert_allclose([camera["towards"], camera["up"]], [towards, np.eye(3)[upward]], atol=1e-9)


def test_a_constant_column_never_colours(write):
    (frame,) = frames_of(INPUTS / "sph-2d.csv")
    assert frame.colored_by == "speed"
    (frame,) = frames_of(write("a.csv", "x,y,z,heat,vx,vy\n0,0,1,5,0,0\n1,1,2,5,0,0\n"))
    assert frame.colored_by == "z"


def test_a_run_from_rest_is_coloured_by_speed(write):
    frames = (dump("x y z vx vy vz", "0 0 1 0 0 0", f"1 1 2 {v} 0 0") for v in (0, 3))
    assert frames_of(write("a.dump", "".join(frames)))[1].keys["value"].tolist() == [0, 3]


@pytest.mark.parametrize("axis", range(3))
def test_the_axis_that_is_up(show, tmp_path, axis):
    np.save(tmp_path / "a.npy", CLOUD)
    camera = show(tmp_path / "a.npy", "--up", "xyz"[axis])
    assert_allclose(camera["up"], np.eye(3)[axis])
    assert camera["towards"][axis] == pytest.approx(0.4, abs=0.01)
    (frame,) = frames_of(tmp_path / "a.npy", StyleOptions(up=axis))
    assert_allclose(frame.keys["value"], CLOUD[:, axis])


@pytest.mark.parametrize("last", [CLOUD + np.array([0, 0, 200]), CLOUD / 50], ids=["far", "small"])
def test_the_frame_on_show_is_framed(show, shown, tmp_path, last):
    np.save(tmp_path / "a.npy", [CLOUD, last])
    show(tmp_path / "a.npy", "--size", "2px")
    assert drawn(shown) == 300
    assert lit(shown).any(axis=1).sum() > 60
    assert_allclose(frames_of(tmp_path / "a.npy")[1].keys["range"], np.sort(last[:, 2])[[0, -1]])


def test_an_axis_on_another_scale_gets_a_word(tmp_path, caplog):
    np.save(tmp_path / "a.npy", CLOUD * (5000, 5000, 1))
    frames_of(tmp_path / "a.npy")
    assert "units" not in caplog.text
    np.save(tmp_path / "a.npy", CLOUD * (1, 1, 5000))
    frames_of(tmp_path / "a.npy")
    assert "z spans 5" in caplog.text
