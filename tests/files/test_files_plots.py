"""Any columns of a file on labelled axes."""

import h5py
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._api.queries import view_settings
from support.files import command, dump

RANDOM = np.random.default_rng(0).uniform(-1, 1, (4, 200))
TABLE = pd.DataFrame(
    {
        "x [m]": 1e-3 * RANDOM[0],
        "y [m]": 1e-3 * RANDOM[1],
        "vx [m/s]": 3e7 * RANDOM[2],
        "px": 2e-23 * RANDOM[3],
        "umap1": RANDOM[0],
        "umap2": 2 * RANDOM[1],
    }
)


@pytest.fixture
def show(shown, write):
    def show(*words, path=None):
        path = path or write("a.csv", TABLE.to_csv(index=False))
        assert command("show", path, "--connect", shown.address, "--fps", 0, *words) == 0
        return view_settings(shown.call("list", _viewport=[1, 1]))

    return show


def filled(scene):
    """The shares of the plot's width and height that the points span."""
    lit = scene.screenshot(size=(320, 180), ticks=False)[..., :3].any(axis=2)
    return [np.ptp(np.flatnonzero(lit.any(axis=axis))) / lit.shape[1 - axis] for axis in (0, 1)]


@pytest.mark.parametrize(
    ("words", "labels", "stretch"),
    [
        ("--columns x,vx", ["x [m]", "vx [m/s]"], True),
        ("--columns x,px --density", ["x [m]", "px"], True),
        ("--columns umap1,umap2", ["umap1", "umap2"], False),
        ("--columns umap1,umap2 --stretch", ["umap1", "umap2"], True),
        ("--no-stretch", ["x [m]", "y [m]"], False),
    ],
)
def test_two_columns_are_a_plot_that_is_stretched_if_they_differ(
    show, shown, words, labels, stretch
):
    assert [show(*words.split())["ticks"][axis] for axis in "xy"] == labels
    camera = shown.camera()
    assert (camera.get("stretch", False), camera["flip_y"]) == (stretch, False)
    across, down = filled(shown)
    assert down > 0.85 and (across > 0.85) == stretch


@pytest.mark.parametrize("words", ["", "--columns y,x"])
def test_positions_are_no_plot(show, words):
    assert not show(*words.split()).get("ticks")


@pytest.mark.parametrize("words", ["--slice z", "--arrows"])
def test_options_about_space_are_refused_on_other_axes(write, tmp_path, capsys, words):
    path = write("a.dump", dump("id x y z vx vy vz", "1 1 1 1 -5 0 1", "2 2 3 2 7 1 0"))
    picture = "--screenshot", tmp_path / "a.png"
    assert command("show", path, "--columns", "x,vx", *picture, *words.split()) != 0
    assert "axes" in capsys.readouterr().err


def test_three_unlike_columns_are_scaled_by_the_powers_of_ten_that_their_labels_name(show, shown):
    view = show("--columns", "x,vx,px")
    assert view["ticks"] == {"x": "x (10⁻⁴ m)", "y": "vx (10⁷ m/s)", "z": "px (10⁻²³)"}
    got = shown.get(next(iter(shown.list())))
    true = TABLE[["x [m]", "vx [m/s]", "px"]].to_numpy()
    assert_allclose(got["sprites"]["position"] * [1e-4, 1e7, 1e-23], true)
    assert_allclose(got["data"]["vx [m/s]"], TABLE["vx [m/s]"])


def test_a_phase_space_has_no_cell_and_widens_with_later_frames(show, shown, write):
    frames = [dump("id x y z vx", "1 1 1 1 -5", f"2 2 3 1 {speed}") for speed in (5, 900)]
    view = show("--columns", "x,vx", path=write("a.dump", "".join(frames)))
    assert not view.get("cell")
    left, bottom, width, height = shown.camera()["rect"]
    assert_allclose([left, width, bottom], [0.96, 1.08, -5.4])
    assert 900 < bottom + height < 1200


def test_openpmd_gives_the_units(show, tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.attrs.update(openPMD="1.1.0", basePath="/data/%T/", particlesPath="particles/")
        electrons = file.create_group("data/0/particles/e")
        for name, values in zip(("position/x", "position/y", "momentum/x"), RANDOM, strict=False):
            electrons[name] = values
        electrons["momentum"].attrs["unitDimension"] = [1.0, 1, -1, 0, 0, 0, 0]
    ticks = show("--columns", "x,momentum_x", path=tmp_path / "a.h5")["ticks"]
    assert (ticks["x"], ticks["y"]) == ("x (m)", "momentum_x (kg m/s)")


@pytest.mark.parametrize("keys", [{"columns": ["x", "vx"]}, {}])
def test_python_shows_columns_of_a_table_or_an_array_of_unlike_ranges(server_path, keys):
    with sc.show(TABLE if keys else TABLE[["x [m]", "vx [m/s]"]].to_numpy(), **keys) as scene:
        assert min(filled(scene)) > 0.85
