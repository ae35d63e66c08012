"""Uses an installed wheel as a newcomer would. It needs nothing that the wheel does not bring.

Usage: python journey.py README.md [--window]
"""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from importlib.metadata import files
from pathlib import Path

import numpy as np

import spritecast as sc

RED, BLUE = [255, 0, 0, 255], [0, 0, 255, 255]
ODD_NAME = "my données 粒子 Ж"


def middle(scene):
    picture = scene.screenshot()
    return picture[picture.shape[0] // 2, picture.shape[1] // 2].tolist()


def command(*words):
    subprocess.run([sys.executable, "-m", "spritecast", *words], check=True)


def shows(path):
    """The share of a picture's pixels that are not black, as the server itself decodes it."""
    with sc.spawn(headless=True, size=(64, 64)) as scene:
        scene.texture("picture", path)
        scene.create("a", (0, 0), texture="picture", size_px=64)
        return scene.screenshot()[..., :3].any(axis=2).mean()


def the_wheel_holds_the_server_and_the_licences():
    held = [path.as_posix() for path in files("spritecast")]
    assert any("_bin/spritecast-server" in path for path in held)
    for name in [
        "libuv",
        "msgpack-c",
        "libspng",
        "libjpeg-turbo",
        "zlib",
        "libdeflate",
        "xxhash",
        "zstd",
        "cglm",
        "stb",
        "dejavu",
        "glfw",
        "glad",
    ]:
        assert any(f"/licenses/{name}/" in path for path in held), name
    (notice,) = (p for p in files("spritecast") if p.as_posix().endswith("/licenses/NOTICE"))
    for words in "the Independent JPEG Group", "2019 Google LLC", "END OF TERMS AND CONDITIONS":
        assert words in notice.read_text(), words


def a_long_job_finds_its_journal():
    with sc.spawn(headless=True, drop=True, reconnect=True) as scene:
        scene.create("a", (0, 0)).append((1, 1))
        assert len(scene["a"]) == scene.list()["a"] == 2


def the_readme_example():
    example = re.search(r"```python\n(.*?)```", README, re.DOTALL)[1]
    names = {}
    exec(example, names)
    close_window(names["scene"])
    assert 0.02 < shows("stars.png") < 0.9


def a_recording_plays():
    path = Path(ODD_NAME + ".scast").absolute()
    with sc.spawn(headless=True, size=(32, 32), record=path) as scene:
        dot = scene.create("a", (0, 0), color="red")
        scene.step()
        dot.update(color="blue")
        scene.step()
    assert path.name in os.listdir()
    with sc.spawn(headless=True, play=path) as scene:
        for step, color in (1, BLUE), (0, RED):
            scene.playback(step=step)
            assert middle(scene) == color
    try:
        sc.spawn(headless=True, record=path).close()
    except sc.Error as error:
        assert "never overwritten" in str(error) and ODD_NAME in str(error), error
    else:
        raise AssertionError("a recording was overwritten")


def a_scene_is_saved_as_a_page():
    with sc.spawn(headless=True) as scene:
        scene.create("a", (0, 0))
        scene.save(ODD_NAME + ".html")
    assert 500_000 < Path(ODD_NAME + ".html").stat().st_size < 1_100_000


def a_file_is_shown():
    Path(ODD_NAME + ".csv").write_text("x,y,z\n0,0,0\n1,1,1\n", encoding="utf-8")
    command("show", ODD_NAME + ".csv", "--size", "0.5", "--screenshot", ODD_NAME + ".jpg")
    assert 0.01 < shows(ODD_NAME + ".jpg") < 0.9


def points_are_shown():
    with sc.show(np.zeros((1, 3)), color="red", size_px=4000) as scene:
        assert not (WINDOW and scene.headless)
        assert middle(scene) == RED
        while WINDOW and not scene.stats()["frames"]:
            time.sleep(0.1)
    close_window(scene)


def gl_draws():
    for headless in True, False:
        with sc.spawn(headless=headless, backend="gl", size=(64, 64)) as scene:
            scene.create("a", (0, 0), color="blue")
            assert (middle(scene), scene.headless) == (BLUE, headless)
        close_window(scene)


def close_window(scene):
    if not scene.headless:
        os.kill(scene.pid, 15)


README = Path(sys.argv[1]).read_text(encoding="utf-8")
WINDOW = "--window" in sys.argv
STEPS = [
    the_wheel_holds_the_server_and_the_licences,
    the_readme_example,
    a_recording_plays,
    a_scene_is_saved_as_a_page,
    a_file_is_shown,
    points_are_shown,
    a_long_job_finds_its_journal,
    *([gl_draws] if WINDOW else []),
]

os.environ.pop("SPRITECAST_SERVER", None)
with contextlib.ExitStack() as stack:
    folder = stack.enter_context(tempfile.TemporaryDirectory(ODD_NAME, ignore_cleanup_errors=True))
    stack.callback(os.chdir, os.getcwd())
    os.chdir(folder)
    for step in STEPS:
        step()
        print("pass ", step.__name__.replace("_", " "), flush=True)
