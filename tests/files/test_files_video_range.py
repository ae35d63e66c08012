"""The colours' scale in a video of a file."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

from support.files import command


def frames(tmp_path, name, *options):
    pattern = tmp_path / "out%d.png"
    assert command("video", tmp_path / name, pattern, "--size", "320x180", *options) == 0
    return np.array([np.asarray(Image.open(tmp_path / f"out{k}.png")) for k in range(3)], int)


@pytest.mark.parametrize("name", ["a.csv", "a.xyz"])
def test_the_scale_is_that_of_all_the_frames(tmp_path, server_path, name):
    heats = [(2, 3), (2, 9), (1, 4)]
    rows = "".join(f"{t},0,0,0,{a}\n{t},1,1,1,{b}\n" for t, (a, b) in enumerate(heats))
    (tmp_path / "a.csv").write_text("t,x,y,z,heat\n" + rows)
    head = "2\nProperties=species:S:1:pos:R:3:heat:R:1\n"
    (tmp_path / "a.xyz").write_text("".join(f"{head}C 0 0 0 {a}\nC 1 1 1 {b}\n" for a, b in heats))
    options = ["--color-by", "heat", *["--frames-by", "t"] * (name == "a.csv")]
    wanted = frames(tmp_path, name, *options, "--range", 1, 9)
    assert_array_equal(frames(tmp_path, name, *options), wanted)
    assert np.any(frames(tmp_path, name, *options, "--range", 2, 3)[0] != wanted[0])


def test_a_density_that_grows_gets_brighter(tmp_path, server_path):
    points = np.random.default_rng(0).random((200, 2))
    rows = "".join(f"{t},{x},{y},{2**t}\n" for t in range(3) for x, y in points)
    (tmp_path / "a.csv").write_text("t,x,y,m\n" + rows)
    pictures = frames(tmp_path, "a.csv", "--frames-by", "t", "--weight", "m", "--size", 0.2)
    light = pictures[:, 60:120, 130:190, :3].mean(axis=(1, 2, 3))
    assert light[0] * 1.2 < light[1] < light[2] / 1.2
