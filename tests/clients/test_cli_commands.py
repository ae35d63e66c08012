"""The `spritecast` command, against real servers."""

import fcntl
import json
import os
import pty
import struct
import subprocess
import sys
import termios
import time
from contextlib import ExitStack, suppress

import av
import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import spritecast as sc
from support.files import command
from support.scenes import eventually

PIPE = subprocess.PIPE


@pytest.fixture
def launch(server_path):
    """Starts the command as a program, which ends with the test."""
    with ExitStack() as stack:

        def launch(*words, **options):
            options = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE, "text": True} | options
            program = [sys.executable, "-m", "spritecast", *map(str, words)]
            process = stack.enter_context(subprocess.Popen(program, **options))
            stack.callback(process.terminate)
            return process

        yield launch


@pytest.fixture
def scene(start_server):
    with sc.connect(start_server("--size", "320x180").address) as scene:
        yield scene


@pytest.fixture
def walk(tmp_path):
    """Four frames, in which the second of two atoms walks along x through a box."""
    comment = 'Lattice="10 0 0 0 8 0 0 0 6"'
    path = tmp_path / "walk.xyz"
    path.write_text("".join(f"2\n{comment}\nN 1 1 1\nO {3 + 2 * k} 1 3\n" for k in range(4)))
    return path


@pytest.fixture
def recording(tmp_path, server_path):
    """Five steps, in which a red square moves right, 20 pixels at a time."""
    path = tmp_path / "run.scast"
    with sc.spawn(headless=True, size=(120, 60), record=path) as scene:
        scene.camera(position=(60, 0, 100), target=(60, 0, 0), projection="orthographic", height=60)
        for k in range(5):
            scene.create("a", [[20 + 20 * k, 0]], size=10, shape="square", color="red")
            scene.step()
            scene.sync()
            time.sleep(0.03)
    return path


def decode(path):
    with av.open(str(path)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def red_x(picture):
    return np.nonzero(picture[..., 0].astype(int) - picture[..., 1] > 80)[1].mean() + 0.5


def test_show_sends_every_frame_and_exits(scene, walk, capsys):
    assert command("show", walk, "--connect", scene.address) == 0
    assert scene.list() == {"walk.xyz": 2}
    assert scene.stats()["steps"] == 4
    assert_array_equal(scene.get("walk.xyz")["sprites"]["position"], [[1, 1, 1], [9, 1, 3]])
    assert "2 points at x, y, z, coloured by species" in capsys.readouterr().err


@pytest.mark.parametrize("tilt", [0, 4])
def test_the_whole_box_is_in_view(scene, tmp_path, tilt):
    path = tmp_path / "a.xyz"
    path.write_text(f'1\nLattice="10 0 0 {tilt} 8 0 0 0 6"\nH 5 4 3\n')
    assert command("show", path, "--connect", scene.address) == 0
    assert list(scene.list()) == ["a.xyz"]
    scene.view(title=None)
    rows, columns = np.nonzero(scene.screenshot()[..., :3].any(axis=2))
    assert 0 < rows.min() < 45 and 135 < rows.max() < 179
    assert columns.min() > 0 and columns.max() < 319


def test_show_options(scene, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("a;b;heat\n1,5;2;10\n3;4;30\n")
    options = "--columns b,a --color-by heat --size 7px --colormap magma --range -5 50"
    assert command("show", path, "--connect", scene.address, *options.split()) == 0
    state = scene.get("a.csv: heat")
    assert_array_equal(state["sprites"]["position"], [[2, 1.5, 0], [4, 3, 0]])
    assert_array_equal(state["sprites"]["value"], [10, 30])
    style = state["style"]
    assert (style["size_px"], style["colormap"], style["range"]) == (7, "magma", [-5, 50])
    assert scene.camera()["flip_y"] is False and "rect" in scene.camera()
    assert command("show", path, "--connect", scene.address, "--columns", "b,heat") == 0
    assert list(scene.list()) == ["a.csv: a"]


def test_frames_that_are_empty_or_gain_columns(scene, tmp_path):
    path = tmp_path / "a.xyz"
    grown = "2\nProperties=pos:R:3:heat:R:1\n0 0 0 5\n1 1 1 6\n"
    path.write_text("0\n\n1\n\nH 0 0 0\n0\n\n2\n\nH 0 0 0\nO 1 1 1\n" + grown)
    assert command("show", path, "--connect", scene.address, "--fps", 0) == 0
    assert scene.list() == {"a.xyz: heat": 2}
    assert scene.stats()["steps"] == 5


def test_show_leaves_another_scenes_camera_alone(scene, walk):
    scene.create("mine", [[0, 0, 0]])
    camera = scene.camera(position=(1, 2, 3), target=(0, 0, 0))
    assert command("show", walk, "--connect", scene.address, "--fps", 0) == 0
    assert scene.camera() == camera
    assert list(scene.list()) == ["mine", "walk.xyz"]


def test_a_pipe_that_ends_before_its_last_frame_leaves_the_older_video(tmp_path, launch):
    (video := tmp_path / "a.mp4").write_bytes(b"older")
    command = launch("video", "-", video, "--frames", "0:9", "--resolution", "64x48")
    _, said = command.communicate("0 0 0\n1 1 1\n\n" * 2)
    assert command.returncode == 1 and "it ended at frame 1, before frame 9" in said
    assert (tmp_path / "older-a.mp4").read_bytes() == b"older"


def test_piped_frames_show_as_they_come_and_the_camera_follows(scene, launch):
    show = launch("show", "-", "--connect", scene.address)

    def send(text):
        steps = scene.stats()["steps"]
        print(text + "\n", file=show.stdin, flush=True)
        eventually(lambda: scene.stats()["steps"] > steps)
        scene.screenshot()
        return scene.stats()["sprites_drawn"]

    assert send("0 0 0\n1 1 1") == 2
    assert send("0 0 0\n50 9 9\n-70 2 40") == 3
    chosen = scene.camera(position=(0, 0, 9), target=(0, 0, 0), up=(0, 1, 0))
    send("9e3 0 0")
    assert scene.camera() == chosen
    _, errors = show.communicate("1 2 three\n")
    assert show.returncode == 1
    assert "stdin: line 10, column 3: 'three' is not a number" in errors
    assert list(scene.list().values()) == [1]


def test_loop_goes_on_until_it_is_stopped(scene, walk, launch):
    show = launch("show", walk, "--connect", scene.address, "--loop", "--fps", 200)
    eventually(lambda: scene.stats()["steps"] > 10)
    show.terminate()
    assert "Traceback" not in show.communicate()[1]
    assert show.returncode == 143


def test_a_progress_bar_on_a_terminal(scene, walk, launch):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert launch("show", walk, "--connect", scene.address, stderr=theirs).wait() == 0
    os.close(theirs)
    shown = b""
    with open(ours, "rb", 0) as terminal, suppress(OSError):
        while part := terminal.read(4096):
            shown += part
    assert b"frame 4 100%" in shown


@pytest.mark.parametrize("closed", ["window", "command"])
def test_the_window_and_the_command_end_together(walk, launch, display, closed):
    show = launch("show", walk, "--loop", "--backend", "cpu", "--size", "160x120")
    (server,) = eventually(lambda: psutil.Process(show.pid).children())
    listening = eventually(lambda: [c for c in server.net_connections() if c.status == "LISTEN"])
    with sc.connect(f"127.0.0.1:{listening[0].laddr.port}") as scene:
        eventually(lambda: scene.stats()["steps"] and scene.stats()["frames"])
        (server if closed == "window" else show).terminate()
        assert scene.wait(60)
    assert show.wait() == (0 if closed == "window" else 143)


def test_every_sample_file_fills_a_picture(shared_data, tmp_path, server_path):
    paths = sorted((shared_data / "particles").iterdir())
    assert paths
    for path in paths:
        out = tmp_path / "out.png"
        assert command("show", path, "--screenshot", out, "--size", "640x360") == 0
        with Image.open(out) as picture:
            middle = np.asarray(picture)[40:-10, 120:-120, :3].any(axis=2)
        assert 0.002 < middle.mean() < 0.7, path.name


def test_screenshot_and_stats(scene, tmp_path, capsysbinary):
    scene.create("a", [[0, 0, 0], [1, 1, 0]], size=0.5, color="red")
    where = ("--connect", scene.address)
    assert command("screenshot", tmp_path / "a.png", *where, "--size", "64x48") == 0
    with Image.open(tmp_path / "a.png") as picture:
        assert_array_equal(picture.convert("RGBA"), scene.screenshot(size=(64, 48), supersample=2))
    assert command("screenshot", "-", *where) == 0
    assert capsysbinary.readouterr().out.startswith(b"\x89PNG")
    assert command("stats", *where, "--json") == 0
    assert json.loads(capsysbinary.readouterr().out)["sprites"] == 2
    assert command("stats", *where) == 0
    assert [b"sprites", b"2"] in map(bytes.split, capsysbinary.readouterr().out.splitlines())


@pytest.mark.parametrize("name", ["serve", "demo", "play"])
def test_commands_that_become_the_server(launch, request, name):
    file = [request.getfixturevalue("recording")] if name == "play" else []
    server = launch(name, "--headless", *file, "--listen", "127.0.0.1:0")
    with sc.connect(server.stdout.readline().removeprefix("listening on ").strip()) as scene:
        if name == "play":
            assert scene.playback(step=4)["steps"] == 5
        assert bool(scene.list()) == (name != "serve")
    server.terminate()
    assert server.wait() == 0


def test_video_of_a_recording_by_step_at_another_size(recording, tmp_path):
    assert command("video", recording, tmp_path / "a.mp4", "--size", "240x120", "--every", 2) == 0
    pictures = decode(tmp_path / "a.mp4")
    assert pictures[0].shape == (120, 240, 3)
    assert_allclose([red_x(picture) for picture in pictures], [40, 120, 200], atol=1)


def test_video_of_a_recording_by_time(recording, tmp_path):
    with sc.spawn(headless=True, play=recording) as scene:
        speed = scene.playback()["duration"] * 10 / 19.5
    assert command("video", recording, tmp_path / "a.webm", "--fps", 10, "--speed", speed) == 0
    pictures = decode(tmp_path / "a.webm")
    places = [round(red_x(picture) / 20) for picture in pictures if picture[..., 0].max() > 128]
    assert len(pictures) == 21
    assert places == sorted(places) and places[-1] == 5


def test_orbit_turns_about_the_target(recording, tmp_path):
    assert command("video", recording, tmp_path / "a.gif", "--fps", 2, "--orbit", 90) == 0
    wanted = [60 + (20 * k - 40) * np.cos(np.radians(45 * k)) for k in range(5)]
    assert_allclose([red_x(picture) for picture in decode(tmp_path / "a.gif")], wanted, atol=1)


def test_video_of_a_trajectory(walk, tmp_path, server_path):
    assert command("video", walk, tmp_path / "a.mp4", "--size", "320x180", "--size", 2) == 0
    places = [red_x(picture) for picture in decode(tmp_path / "a.mp4")]
    assert len(places) == 4 and np.all(np.diff(places) > 5)


def test_a_still_orbits_once(tmp_path, server_path):
    (tmp_path / "a.csv").write_text("x,y,z,color\n1,0,0,red\n-1,0,1,blue\n")
    options = ("--orbit", 120, "--fps", 2, "--size", "160x120", "--size", "12px")
    assert command("video", tmp_path / "a.csv", tmp_path / "a.mp4", *options) == 0
    places = [red_x(picture) - 80 for picture in decode(tmp_path / "a.mp4")]
    assert len(places) == 6 and places[0] > 10 and places[3] < -10


def test_an_orbit_backs_off_from_points_that_spread(tmp_path, server_path):
    rows = "".join(f"{t},0,0,0,blue\n{t},1,1,{10**t},red\n" for t in range(4))
    (tmp_path / "a.csv").write_text("t,x,y,z,color\n" + rows)
    options = ("--frames-by", "t", "--orbit", "--size", "160x120", "--size", "12px")
    assert command("video", tmp_path / "a.csv", tmp_path / "a.mp4", *options) == 0
    assert abs(red_x(decode(tmp_path / "a.mp4")[3]) - 80) < 5


def test_a_torn_trajectory_keeps_its_sound_frames(walk, tmp_path, capsys, server_path):
    walk.write_text(walk.read_text() + "2\n\nN 1 1 1\n")
    assert command("video", walk, tmp_path / "a.mp4", "--size", "64x48") == 1
    assert "walk.xyz: line 17 announces 2 rows" in capsys.readouterr().err
    assert len(decode(tmp_path / "a.mp4")) == 4


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("show missing.csv", "missing.csv: No such file or directory"),
        ("show .", ".: it has no numbered files in it"),
        ("show bad.csv", r"the columns are a\x1b[2J, b"),
        ("show walk.xyz --colormap virdis", "did you mean 'viridis'"),
        ("show walk.xyz --range 2 1", "LOW must be below HIGH"),
        ("show walk.xyz --screenshot a.bmp", ".png or a .jpg"),
        ("show - --loop", "not a pipe"),
        ("show a.scast", "spritecast play"),
        ("video walk.xyz a.avi", ".mp4"),
        ("video walk.xyz nowhere/a.mp4", "no folder 'nowhere'"),
        ("video walk.xyz a.mp4 --by time", "only a recording has a clock"),
        ("video a.scast a.mp4 --color-by x", "--color-by is not for a recording"),
        ("video missing.scast a.mp4", "missing.scast"),
    ],
)
def test_a_failure_names_its_cause_and_writes_nothing(walk, monkeypatch, capsys, words, message):
    monkeypatch.chdir(walk.parent)
    (walk.parent / "bad.csv").write_text("a\x1b[2J,b\n1,2\n")
    assert command(*words.split()) == 1
    assert message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["bad.csv", "walk.xyz"]


def test_a_server_that_has_gone(start_server, capsys):
    server = start_server()
    server.kill()
    assert command("stats", "--connect", server.address) == 1
    assert server.address in capsys.readouterr().err


def test_a_missing_extra_is_named(walk, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "av", None)
    monkeypatch.setitem(sys.modules, "h5py", None)
    assert command("video", walk, walk.with_suffix(".mp4")) == 1
    assert "'video' extra" in capsys.readouterr().err
    (snapshot := walk.with_suffix(".h5")).write_bytes(b"\x89HDF\r\n\x1a\n" + bytes(100))
    assert command("show", snapshot) == 1
    assert "'hdf5' extra" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["show", "video", "screenshot", "stats", "web", "conformance"])
def test_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        command(name, "--help")
    assert f"usage: spritecast {name}" in capsys.readouterr().out


def test_kinds_get_a_key_and_the_background_can_be_chosen(scene, tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("x,y,cluster\n0,0,b\n1,1,a\n")
    assert command("show", path, "--connect", scene.address, "--background", "white") == 0
    assert scene.get("a.csv")["style"]["color_by"] == "cluster"
    assert scene.screenshot()[0, 0].tolist() == [255, 255, 255, 255]


def test_a_recordings_video_has_no_timeline(recording, tmp_path):
    options = ("--size", "480x240", "--overlay", "--background", "white")
    assert command("video", recording, tmp_path / "a.mp4", *options) == 0
    picture = decode(tmp_path / "a.mp4")[2]
    assert picture[:40].min() < 150 and picture[-60:].min() > 240
