"""Films and pictures under signals, full disks and unusual paths."""

import os
import resource
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from io import BytesIO

import av
import numpy as np
import psutil
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import spritecast as sc
from support.files import command
from support.scenes import eventually

MOVIES = [".mp4", ".mov", ".mkv", ".webm", ".gif"]
PIPE = subprocess.PIPE
NOISE = np.random.default_rng(0).integers(0, 256, (40, 48, 64, 3), np.uint8)


@pytest.fixture(scope="module")
def scene(start_lasting_server):
    with sc.connect(start_lasting_server("--size", "64x48").address) as scene:
        yield scene


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def greys(source):
    with av.open(source if isinstance(source, BytesIO) else str(source)) as container:
        return [frame.to_ndarray(format="rgb24").mean() for frame in container.decode(video=0)]


def add_greys(video, count):
    for k in range(count):
        video.add(np.full((48, 64, 3), 5 * k % 256, np.uint8))


def film(scene, path, count):
    with scene.video(path) as video:
        add_greys(video, count)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@contextmanager
def full_disk(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


JOB = """
import signal, sys, spritecast as sc
signal.signal(signal.SIGHUP, signal.SIG_DFL)
scene = sc.spawn(headless=True, size=(64, 48), backend="cpu")
videos = [scene.video("run" + suffix) for suffix in sys.argv[1:]]
for k in range(20):
    scene.view(background=(10 * k, 10 * k, 10 * k))
    for video in videos:
        video.add()
assert signal.getsignal(signal.SIGTERM) == signal.getsignal(signal.SIGHUP) == signal.SIG_DFL
print(scene.pid, flush=True)
input()
"""


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_job_that_is_ended_leaves_its_films_and_the_older_ones(tmp_path, ending):
    for suffix in MOVIES:
        (tmp_path / f"run{suffix}").write_text("older")
    with subprocess.Popen([sys.executable, "-c", JOB, *MOVIES], stdin=PIPE, stdout=PIPE) as job:
        os.kill(int(job.stdout.readline()), ending)
        job.send_signal(ending)
        assert job.wait() == -ending
    for suffix in MOVIES:
        assert_allclose(greys(f"run{suffix}"), np.arange(19) * 10, atol=3)
        assert (tmp_path / f"older-run{suffix}").read_text() == "older"
    assert len(os.listdir()) == 2 * len(MOVIES)


@pytest.mark.parametrize("suffix", MOVIES[:4])
def test_a_finished_film_is_an_ordinary_one(scene, tmp_path, suffix):
    path = tmp_path / f"a{suffix}"
    path.write_text("older")
    film(scene, path, 300)
    assert os.listdir() == [path.name]
    data = path.read_bytes()
    if suffix in (".mp4", ".mov"):
        assert b"mvex" not in data and data.index(b"moov") < data.index(b"mdat")
    else:
        assert data.count(b"\x1c\x53\xbb\x6b") == 2  # The cues, and the entry that points to them.
    with av.open(str(path)) as container:
        assert container.duration == pytest.approx(10e6, abs=2e3)
        container.seek(9_900_000)
        frames = list(container.decode(video=0))
        assert 0 < frames[0].time <= 9.9
        assert frames[-1].to_ndarray(format="rgb24").mean() == pytest.approx(5 * 299 % 256, abs=3)


@pytest.mark.parametrize("suffix", MOVIES)
def test_a_full_disk_gives_a_true_count_and_keeps_the_older_film(scene, tmp_path, caplog, suffix):
    path = tmp_path / f"a{suffix}"
    with scene.video(path) as video:
        for picture in NOISE:
            video.add(picture)
    older = path.read_bytes()
    with (
        full_disk(len(older) // 2),
        pytest.raises(OSError, match=f"too large: '{path}'"),
        scene.video(path) as video,
    ):
        for picture in NOISE:
            video.add(picture)
    assert 10 < video.frames == len(greys(path)) < 25
    assert contents(tmp_path) == {path.name: path.read_bytes(), f"older-a{suffix}": older}
    assert f"the older one is kept as {tmp_path}/older-a{suffix}" in caplog.text


@pytest.mark.parametrize(("name", "first"), [("a.mp4", "a.mp4"), ("a.png", "a-00000.png")])
def test_a_film_with_no_room_at_all_changes_nothing(scene, tmp_path, name, first):
    (tmp_path / first).write_text("older")
    with full_disk(100), pytest.raises(OSError, match="too large"), scene.video(name) as video:
        video.add(NOISE[0])
    assert video.frames == 0
    assert contents(tmp_path) == {first: b"older"}


def test_a_film_that_can_get_no_index_still_plays(scene, caplog):
    with scene.video("a.mp4") as video:
        add_greys(video, 9)
        os.rename("a.mp4", "moved.mp4")
    assert len(greys("moved.mp4")) == video.frames == 9
    assert "a.mp4 plays, but got no index" in caplog.text


def test_one_failure_after_another_keeps_every_older_film(scene, tmp_path):
    film(scene, "a.mp4", 5)
    for count in (4, 3):
        with pytest.raises(ZeroDivisionError), scene.video("a.mp4") as video:
            add_greys(video, count)
            raise ZeroDivisionError
    film(scene, "a.mp4", 2)
    lengths = {name: len(greys(name)) for name in os.listdir()}
    assert lengths == {"a.mp4": 2, "older-a.mp4": 5, "older2-a.mp4": 4}


@pytest.mark.parametrize("name", ["f.png", "1%d.png"])
def test_a_shorter_sequence_leaves_no_old_frame_and_takes_no_other(scene, tmp_path, caplog, name):
    frame = ("f-%05d.png" if name == "f.png" else name).__mod__
    others = ["f.png", "f-7.png", "f-00004.jpg", "g-00004.png", "104.png", frame(2024)]
    for other in others:
        (tmp_path / other).write_text("mine")
    film(scene, name, 6)
    os.chmod(frame(1), 0o640)
    film(scene, name, 3)
    assert set(os.listdir()) == {*others, *map(frame, range(3))}
    assert stat.S_IMODE(os.stat(frame(1)).st_mode) == 0o640
    assert f"{frame(2024)} is named like the video's frames" in caplog.text


def test_a_sequence_that_is_cut_short_is_not_mixed_with_the_older(scene, tmp_path):
    film(scene, "f.png", 4)
    older = {f"older-{name}": data for name, data in contents(tmp_path).items()}
    with full_disk(2000), pytest.raises(OSError, match="f-00002"), scene.video("f.png") as video:
        add_greys(video, 2)
        video.add(NOISE[0])
    now = contents(tmp_path)
    assert video.frames == 2 and now.keys() - older.keys() == {"f-00000.png", "f-00001.png"}
    assert older.items() < now.items()


def test_a_picture_that_fails_keeps_the_older_one(scene, tmp_path, capsys):
    (tmp_path / "a.png").write_text("older")
    (tmp_path / "a.csv").write_text("x,y\n0,0\n1,1\n")
    before = contents(tmp_path)
    with full_disk(1000):
        with pytest.raises(OSError, match=r"too large: 'a\.png'"):
            scene.screenshot("a.png", size=(999, 999))
        assert command("screenshot", "a.png", "--connect", scene.address, "--size", "999x999") == 1
        assert command("show", "a.csv", "--screenshot", "a.png") == 1
    assert capsys.readouterr().err.count("spritecast: a.png: File too large\n") == 2
    assert contents(tmp_path) == before


def write(scene, path):
    film(scene, path, 3) if path.suffix != ".jpg" else scene.screenshot(path)


def is_whole(data, suffix):
    if suffix == ".jpg":
        return Image.open(BytesIO(data)).convert("L").size == (64, 48)
    return len(greys(BytesIO(data))) == 3


@pytest.mark.parametrize("suffix", [".jpg", ".mp4"])
def test_links_and_modes_stay(scene, tmp_path, suffix):
    link, real = tmp_path / f"link{suffix}", tmp_path / "elsewhere" / "real"
    real.parent.mkdir()
    link.symlink_to(real)
    write(scene, link)
    (tmp_path / "plain").touch()
    assert real.stat().st_mode == (tmp_path / "plain").stat().st_mode
    real.write_text("older")
    real.chmod(0o604)
    write(scene, link)
    assert link.is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o604
    assert is_whole(real.read_bytes(), suffix) and os.listdir(real.parent) == ["real"]


@pytest.mark.parametrize("suffix", [".jpg", *MOVIES])
def test_a_pipe_is_written_to(scene, tmp_path, suffix):
    os.mkfifo(pipe := tmp_path / f"a{suffix}")
    with ThreadPoolExecutor() as pool:
        data = pool.submit(pipe.read_bytes)
        write(scene, pipe)
    assert pipe.is_fifo() and is_whole(data.result(), suffix)


@pytest.mark.parametrize("suffix", [".jpg", ".mp4"])
def test_a_link_to_standard_output_is_written_to(scene, tmp_path, capfdbinary, suffix):
    (tmp_path / f"a{suffix}").symlink_to("/dev/stdout")
    write(scene, tmp_path / f"a{suffix}")
    assert is_whole(capfdbinary.readouterr().out, suffix)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_the_command_counts_the_frames_that_a_signal_leaves(tmp_path, ending):
    (tmp_path / "a.csv").write_text("x,y,z\n0,0,0\n1,1,1\n")
    words = ["video", "a.csv", "a.mp4", "--size", "64x48", "--duration", "600"]
    with subprocess.Popen(
        [sys.executable, "-m", "spritecast", *words],
        stderr=PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as job:
        eventually(lambda: os.path.exists("a.mp4") and os.path.getsize("a.mp4") > 5000)
        (server,) = psutil.Process(job.pid).children()
        job.send_signal(ending)
        server.send_signal(ending)
        said = job.stderr.read()
    assert job.returncode == 128 + ending
    assert f"a.mp4: {len(greys('a.mp4'))} frames" in said
