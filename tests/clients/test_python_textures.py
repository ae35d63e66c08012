"""Images and sheets, checked by what the server draws."""

import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from support.scenes import flat_scene

RNG = np.random.default_rng(0)
FRAMES = RNG.integers(0, 256, (3, 6, 4, 4), np.uint8) | np.array([0, 0, 0, 255], np.uint8)


@pytest.fixture
def scene():
    with flat_scene() as scene:
        yield scene


def assert_shows(scene, texture, expected, time=0, **style):
    """One texel a pixel, `time` seconds after its birth, the sprite is `expected` over black."""
    expected = np.asarray(expected, float)
    height, width = expected.shape[:2]
    scene.camera(rect=(0, 0, width, height))
    scene.clock(time=0)
    scene.create("a", (width / 2, height / 2), texture=texture, **style)
    scene.clock(time=time)
    picture = scene.screenshot(size=(width, height))[..., :3]
    np.testing.assert_allclose(picture, expected[..., :3] * expected[..., 3:] / 255, atol=2)


def test_every_kind_of_image(scene, tmp_path):
    pixels = FRAMES[0]
    image = Image.fromarray(pixels)
    for name in ("a.png", "a.bmp", "a.tiff"):
        image.save(tmp_path / name)
    files = [str(tmp_path / "a.png"), tmp_path / "a.bmp", (tmp_path / "a.tiff").read_bytes()]
    arrays = [pixels, pixels[..., :3], pixels / 255, pixels.tolist(), np.asfortranarray(pixels)]
    for source in (image, *files, *arrays):
        assert_shows(scene, scene.texture("t", source), pixels)
    gray, wide = pixels[..., 0], pixels[..., 0].astype(np.uint16) * 257
    for source in (gray, wide, Image.fromarray(wide), pixels[..., [0, 3]]):
        assert_shows(scene, scene.texture("t", source), pixels[..., [0, 0, 0, 3]])


def test_bad_images(scene, tmp_path):
    with pytest.raises(ValueError, match="from 0 to 1"):
        scene.texture("t", FRAMES[0] * 1.0)
    with pytest.raises(ValueError, match="want shape"):
        scene.texture("t", FRAMES)
    with pytest.raises(ValueError, match="known image format"):
        scene.texture("t", b"words")
    with pytest.raises(FileNotFoundError, match=r"absent\.png"):
        scene.texture("t", tmp_path / "absent.png")
    with pytest.raises(TypeError, match=r"scene\.texture"):
        scene.create("a", (0, 0), texture=FRAMES[0])


@pytest.mark.parametrize("suffix", ["gif", "png"])
def test_an_animation_keeps_its_uneven_timing(scene, tmp_path, suffix):
    first, *rest = (Image.fromarray(frame[..., :3]) for frame in FRAMES)
    path = tmp_path / f"a.{suffix}"
    first.save(path, save_all=True, append_images=rest, duration=[100, 30, 250])
    texture = scene.texture("t", path)
    for time, frame in [(0.095, 0), (0.105, 1), (0.135, 2), (0.375, 2), (0.385, 0)]:
        assert_shows(scene, texture, FRAMES[frame], time)
    scene["a"].update(texture=scene.texture("still", FRAMES[0]))
    assert scene.get("a")["style"]["fps"] == 0
    with pytest.raises(TypeError, match="leave out columns"):
        scene.texture("t", path, columns=2)


def write_atlas(folder, as_hash=False, **meta):
    """Frame 0 is whole, 1 is trimmed, and 2 is trimmed and turned. Gives the frames as meant."""
    meant = FRAMES.copy()
    meant[1:, :2] = meant[1:, :, :1] = 0
    atlas = np.zeros((6, 11, 4), np.uint8)
    atlas[:, :4], atlas[:4, 4:7] = meant[0], meant[1, 2:, 1:]
    atlas[:3, 7:] = Image.fromarray(meant[2, 2:, 1:]).transpose(Image.Transpose.ROTATE_270)
    Image.fromarray(atlas).save(folder / "art.png")
    entries = [
        {
            "filename": f"f{number}",
            "frame": {"x": x, "y": 0, "w": 4 - left, "h": 6 - top},
            "rotated": number == 2,
            "spriteSourceSize": {"x": left, "y": top, "w": 4 - left, "h": 6 - top},
            "sourceSize": {"w": 4, "h": 6},
            "duration": 100 * (number + 1),
        }
        for number, (x, left, top) in enumerate([(0, 0, 0), (4, 1, 2), (7, 1, 2)])
    ]
    frames = {entry.pop("filename"): entry for entry in entries} if as_hash else entries
    document = {"frames": frames, "meta": {"image": "C:\\art\\art.png", **meta}}
    (folder / "sheet.json").write_text(json.dumps(document), encoding="utf-8-sig")
    return meant


@pytest.mark.parametrize("as_hash", [True, False])
def test_an_atlas_is_untrimmed_and_turned_back(scene, tmp_path, as_hash):
    directions = ["forward", "reverse", "pingpong", "pingpong_reverse"]
    tags = [{"name": name, "from": 0, "to": 2, "direction": name} for name in directions]
    meant = write_atlas(tmp_path, as_hash, frameTags=tags)
    texture = scene.texture("t", tmp_path / "sheet.json", filter="nearest")
    for number, time in enumerate([0.05, 0.25, 0.35]):
        assert_shows(scene, texture, meant[number], time)
        assert_shows(scene, texture[f"f{number}"], meant[number], 9)
    sequences = ["".join(map(str, texture[name].sequence)) for name in directions]
    assert sequences == ["011222", "222110", "01122211", "22211011"]
    with pytest.raises(KeyError, match="did you mean 'reverse'"):
        texture["revers"]


def test_a_broken_atlas_names_its_fault(scene, tmp_path):
    write_atlas(tmp_path)
    path = tmp_path / "sheet.json"
    good = path.read_text(encoding="utf-8-sig")
    faults = {
        "lacks 'frames'": "{}",
        "line 1": good[:-9],
        "'f2' lies outside": good.replace('"x": 7', '"x": 9'),
        "its image is not at": good.replace("art.png", "other.png"),
    }
    for message, text in faults.items():
        path.write_text(text)
        with pytest.raises((ValueError, FileNotFoundError), match=message):
            scene.texture("t", path)


def picture_of(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def test_a_real_aseprite_export(scene, shared_data):
    strip = np.hsplit(picture_of(shared_data / "sprites/16x16Deliveryman.png"), 6)
    texture = scene.texture("t", shared_data / "sprites/16x16Deliveryman.json")
    for tag, time, frame in [("idle", 0.99, 0), ("idle", 1.02, 1), ("idle", 1.06, 0)]:
        assert_shows(scene, texture[tag], strip[frame], time)
    for step in range(5):
        assert_shows(scene, texture["walk"], strip[2 + step % 4], 0.05 + step / 10)


def test_a_real_texturepacker_export(scene, shared_data):
    atlas = picture_of(shared_data / "sprites/test-trim-rotation.png")
    texture = scene.texture("t", shared_data / "sprites/test-trim-rotation.json")
    turned, small = np.zeros((2, 101, 200, 4), np.uint8)
    turned[:, 102:158] = atlas[2:58, 2:103].transpose(1, 0, 2)[::-1]
    small[25:75, 75:125] = atlas[60:110, 54:104]
    assert_shows(scene, texture, turned)
    assert_shows(scene, texture["stone_element_50px_1.png"], small)


def test_a_real_gif_and_a_real_grid(scene, shared_data):
    texture, start = scene.texture("t", shared_data / "sprites/example.gif"), 0
    with Image.open(shared_data / "sprites/example.gif") as gif:
        for frame in ImageSequence.Iterator(gif):
            assert_shows(scene, texture, frame.convert("RGBA"), start + 0.005)
            start += frame.info["duration"] / 1000
    path = shared_data / "sprites/runner.png"
    texture = scene.texture("t", path, columns=8, rows=3)
    assert_shows(scene, texture, picture_of(path)[32:64, 64:96], frame=10)


def test_values_may_have_any_type_and_layout(scene):
    values = np.arange(6).reshape(2, 3)
    expected = np.dstack([values * 51] * 3 + [np.full_like(values, 255)])
    for source in (values, values.tolist(), np.asfortranarray(values + 1e12)):
        assert_shows(scene, scene.texture("t", values=source), expected, colormap="gray")
    expected[0, 1] = 0
    hidden = scene.texture("t", values=np.ma.masked_equal(values, 1))
    assert_shows(scene, hidden, expected, colormap="gray")
    with pytest.raises(ValueError, match=r"values: want shape \(height, width\)"):
        scene.texture("t", values=[1, 2])
    with pytest.raises(TypeError, match="one of image and values"):
        scene.texture("t", FRAMES[0], values=values)
