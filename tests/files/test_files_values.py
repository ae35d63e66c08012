"""The numbers that a file gives for each frame, and their charts."""

from pathlib import Path

import ase
import gsd.hoomd
import h5py
import numpy as np
import pytest
from ase.calculators.singlepoint import SinglePointCalculator
from PIL import Image

import spritecast as sc
from support.files import command
from support.scenes import eventually

ENERGY = [-1.5, -2.5, 9, np.nan, -3, -3.25]


@pytest.fixture
def run(write):
    comments = (f"fixed=1 a={k} b={-k} energy={e} Temp={k * k}" for k, e in enumerate(ENERGY))
    return write("run.xyz", "".join(f"2\n{line}\nH 0 0 0\nH 1 1 1\n" for line in comments))


@pytest.mark.parametrize(
    ("comment", "values"),
    [
        (
            'energy=-3.5e1 pbc="T T T" note="a=1 b" v="1 2" Step=4 "in K"=2',
            {"energy": -35, "in K": 2},
        ),
        ("i =  7, time =  3.500, E =  -34.25", {"E": -34.25}),
        (" energy: -5.07 gnorm: 1.0D-3 xtb: 6.4.1 (abc)", {"energy": -5.07, "gnorm": 0.001}),
        ("written at 12:30, e=1,5", {}),
    ],
)
def test_an_xyz_comment(write, comment, values):
    assert sc.read(write("a.xyz", f"1\n{comment}\nH 0 0 0\n"))[0].values == values


def test_a_gsd_log(tmp_path):
    frame = gsd.hoomd.Frame()
    frame.particles.N, frame.particles.position = 1, [[0, 0, 0]]
    logged = {"md/Thermo/pressure": [2.5], "lj/energy": [1], "bond/energy": [3], "tensor": [1, 2]}
    frame.log = logged | {"particles/charge": [4]}
    with gsd.hoomd.open(tmp_path / "a.gsd", "w") as file:
        file.append(frame)
    assert sc.read(tmp_path / "a.gsd")[0].values == {
        "pressure": 2.5,
        "lj/energy": 1,
        "bond/energy": 3,
    }


def test_h5md_observables_have_their_own_steps(tmp_path):
    with h5py.File(tmp_path / "a.h5md", "w") as file:
        file.create_group("h5md").attrs["version"] = [1, 1]
        file["particles/all/position/value"] = np.zeros((3, 2, 3))
        file["particles/all/position/step"] = [0, 10, 20]
        for name, steps in {"energy": [0, 5, 10, 15, 20], "all/pressure": [0, 20]}.items():
            file[f"observables/{name}/value"] = np.add(steps, 0.5)
            file[f"observables/{name}/step"] = steps
    assert [frame.values for frame in sc.read(tmp_path / "a.h5md")][1:] == [
        {"energy": 10.5},
        {"energy": 20.5, "all/pressure": 20.5},
    ]


def test_an_ase_trajectory(tmp_path):
    atoms = ase.Atoms("H", info={"temperature": 300, "name": "one"})
    atoms.calc = SinglePointCalculator(atoms, energy=-2, charges=[0.5])
    atoms.write(tmp_path / "a.traj")
    assert sc.read(tmp_path / "a.traj")[0].values == {"temperature": 300, "energy": -2}


def test_show_charts_three_that_change_and_keeps_all(run, shown):
    shown.samples("of another file", [0], [1])
    assert command("show", run, "--connect", shown.address, "--fps", 0) == 0
    assert np.array_equal(shown.series("energy")["values"], ENERGY, equal_nan=True)
    assert shown.series("fixed")["steps"].tolist() == [*range(6)]
    chosen = shown.screenshot(size=(640, 480), overlay="figure")
    shown.view(plot=["Temp", "energy", "a"])
    assert (chosen == shown.screenshot(size=(640, 480), overlay="figure")).all()
    with pytest.raises(sc.Error, match="no series"):
        shown.series("of another file")


def test_a_paused_player_reads_ahead_and_a_click_goes_to_the_spike(run):
    with sc.show(run, plot="energy") as scene:
        eventually(lambda: len(scene.series("energy")["steps"]) == 6)
        picture = scene.screenshot(overlay=True)
        rows, columns = np.nonzero((picture[..., :3] == (0x68, 0xB8, 0xF0)).all(axis=2))
        for kind in ("down", "up"):
            scene.input(kind, x=columns[0], y=rows[0])
        eventually(lambda: scene.stats()["steps"] == 3)
        assert scene.call("panel")["timeline"]["step"] == 2
        assert scene.series("energy")["steps"].tolist() == [*range(6)]


def test_a_saved_picture_has_charts_only_if_they_are_asked_for(run, tmp_path, capsys):
    def saved(*words):
        path = tmp_path / "a.png"
        assert command("show", run, "--screenshot", path, "--backend", "cpu", *words) == 0
        return np.asarray(Image.open(path))

    assert (saved() != saved("--plot", "b")).any(axis=2).sum() > 1000
    assert command("show", run, "--screenshot", tmp_path / "b.png", "--plot", "enrgy") != 0
    assert "no value 'enrgy'; did you mean 'energy'?" in capsys.readouterr().err


def test_a_chosen_frame_is_charted_at_its_number_after_those_before_it(run, write, tmp_path):
    def saved(path, *words):
        words = "--screenshot", tmp_path / "a.png", "--backend", "cpu", "--plot", "a", *words
        assert command("show", path, *words) == 0
        return np.asarray(Image.open(tmp_path / "a.png"))[-130:, -340:]

    lines = Path(run).read_text().splitlines(keepends=True)
    start = write("start.xyz", "".join(lines[: len(lines) // 6 * 4]))
    assert (saved(run, "--frames", 3) == saved(start)).all()


def test_a_video_has_the_whole_curve_from_its_first_frame(run, tmp_path):
    words = "--plot", "a", "--every", 2, "--resolution", "480x360", "--backend", "cpu"
    assert command("video", run, tmp_path / "v.png", *words) == 0
    first, _, last = (np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("v*.png")))
    curves = [
        np.nonzero((one[..., :3] == (0x68, 0xB8, 0xF0)).all(axis=2))[1] for one in (first, last)
    ]
    assert min(map(np.ptp, curves)) > 110
