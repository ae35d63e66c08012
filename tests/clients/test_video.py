"""`scene.video`, with every file decoded again."""

import av
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageSequence

import spritecast as sc

COLORS = [(230, 40, 30), (20, 200, 60), (30, 60, 220), (128, 128, 128)]


@pytest.fixture
def scene(start_server):
    with sc.connect(start_server("--size", "96x64").address) as scene:
        scene.camera(rect=(0, 0, 96, 64))
        yield scene


def decode(path):
    """The pictures, and the time of each."""
    with av.open(str(path)) as container:
        frames = list(container.decode(video=0))
        # PyAV 13 heeds a frame's colour matrix only if another is asked for.
        pictures = [f.to_ndarray(format="rgb24", dst_colorspace="ITU601") for f in frames]
        return pictures, [f.time for f in frames]


def plain(color, shape=(16, 16)):
    return np.full((*shape, len(color)), color, np.uint8)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm", ".gif"])
def test_frames_keep_their_order_place_colour_and_time(scene, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    with scene.video(path, fps=20) as video:
        for k, color in enumerate(COLORS):
            scene.create("a", [[12 + 24 * k, 16]], size=20, shape="square", color=color)
            video.add()
    pictures, times = decode(path)
    assert_allclose(times, [0, 0.05, 0.1, 0.15], atol=1e-3)
    for k, picture in enumerate(pictures):
        assert picture.shape == (64, 96, 3)
        wanted = np.zeros((4, 3))
        wanted[k] = COLORS[k]
        assert_allclose(picture[16, 12::24], wanted, atol=8)
        assert picture[40:].max() < 8


def test_a_gif_loops_in_another_decoder_too(scene, tmp_path):
    with scene.video(tmp_path / "out.gif", fps=10) as video:
        for color in COLORS:
            video.add(plain(color))
    with Image.open(tmp_path / "out.gif") as gif:
        assert (gif.info["loop"], gif.info["duration"]) == (0, 100)
        shown = [frame.convert("RGB").getpixel((8, 8)) for frame in ImageSequence.Iterator(gif)]
    assert_allclose(shown, COLORS, atol=1)


def test_still_pixels_of_a_gif_hold_still(scene, tmp_path):
    random = np.random.default_rng(0)
    sent = np.repeat(random.integers(0, 256, (1, 32, 32, 3), np.uint8), 5, 0)
    sent[:, :, 16:] = (
        random.integers(0, 256, (5, 32, 16, 3)) * np.eye(3)[[0, 1, 2, 0, 0], None, None]
    )
    sent[4] = sent[3]
    with scene.video(tmp_path / "out.gif") as video:
        for picture in sent:
            video.add(picture)
    with Image.open(tmp_path / "out.gif") as gif:
        by_pillow = np.array([np.array(one.convert("RGB")) for one in ImageSequence.Iterator(gif)])
    assert_array_equal(by_pillow, decode(tmp_path / "out.gif")[0])
    assert (by_pillow[:, :, :16] == by_pillow[0, :, :16]).all()
    assert_allclose(by_pillow[1:, :, 16:].astype(int), sent[1:, :, 16:], atol=4)


@pytest.mark.parametrize(
    ("name", "second"), [("a.png", "a-00001.png"), ("5%_%03d.png", "5%_001.png")]
)
def test_numbered_pictures_are_exact(scene, tmp_path, name, second):
    scene.view(background=(0, 0, 0, 0))
    scene.create("a", [[40, 30]], size=30, color="orange")
    with scene.video(tmp_path / name, size=(33, 21), supersample=3) as video:
        video.add()
        video.add()
    assert len(list(tmp_path.iterdir())) == video.frames == 2
    with Image.open(tmp_path / second) as picture:
        assert_array_equal(picture, scene.screenshot(size=(33, 21), supersample=3))


@pytest.mark.parametrize(("suffix", "shape"), [(".mp4", (22, 34)), (".webm", (21, 33))])
def test_odd_sides_and_transparency(scene, tmp_path, suffix, shape):
    with scene.video(tmp_path / f"out{suffix}") as video:
        video.add(plain((200, 100, 0, 128), (21, 33)))
    (picture,), _ = decode(tmp_path / f"out{suffix}")
    assert_allclose(picture, plain((100, 50, 0), shape).astype(int), atol=4)


def test_nothing_is_touched_before_the_first_frame(scene, tmp_path):
    (tmp_path / "kept.mp4").write_text("another rank's")
    with scene.video(tmp_path / "kept.mp4") as video, scene.video(tmp_path / "none.mp4"):
        video.add(None)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["another rank's"]


def test_a_failed_simulation_leaves_its_frames(scene, tmp_path):
    with pytest.raises(ZeroDivisionError), scene.video(tmp_path / "out.mp4") as video:
        video.add()
        video.add()
        raise ZeroDivisionError
    assert len(decode(tmp_path / "out.mp4")[0]) == 2
    with pytest.raises(ValueError, match="is closed"):
        video.add()


def test_a_name_with_a_colon_is_a_file(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scene.video("run:1.mp4") as video:
        video.add()
    assert len(decode(tmp_path / "run:1.mp4")[0]) == 1


def test_misuse(scene, tmp_path):
    with pytest.raises(ValueError, match=r"\.mp4.*not as '.*out\.avi'"):
        scene.video(tmp_path / "out.avi")
    with pytest.raises(ValueError, match=r"fps: want 0\.01 to 50"):
        scene.video(tmp_path / "out.gif", fps=60)
    with pytest.raises(TypeError, match="fsp"):
        scene.video(tmp_path / "out.mp4", fsp=60)
    with pytest.raises(FileNotFoundError):
        scene.video(tmp_path / "missing" / "out.mp4").add()
    with scene.video(tmp_path / "out.mp4") as video:
        video.add()
        with pytest.raises(ValueError, match="16x16, but the video is 96x64"):
            video.add(plain((1, 2, 3)))
        with pytest.raises(ValueError, match="want uint8"):
            video.add(np.zeros((64, 96, 3)))
    assert len(decode(tmp_path / "out.mp4")[0]) == 1
