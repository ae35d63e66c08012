"""Image files that the server decodes, and exported sheets, checked by what is drawn."""

import io
import json
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image, ImageOps

import spritecast as sc
from support.files import INPUTS
from support.scenes import flat_scene

PIXELS = np.random.default_rng(0).integers(0, 256, (23, 37, 3), np.uint8)


@pytest.fixture(scope="module")
def scene(server_path):
    with flat_scene() as scene:
        yield scene


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def drawn(scene, data):
    scene.call("texture", id="t", image=data)
    scene.create("a", (0, 0), texture="t", anchor=(0, 0))
    return scene.screenshot()[..., :3]


def assert_shows(picture, image, within=0):
    expected = np.zeros(picture.shape)
    expected[: image.height, : image.width] = image.convert("RGB")
    assert_allclose(picture, expected, atol=within)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
@pytest.mark.parametrize(
    ("kind", "options"),
    [("BMP", {}), ("TGA", {}), ("TGA", {"rle": True}), ("TGA", {"orientation": 1})],
)
def test_tga_and_bmp(scene, mode, kind, options):
    image = Image.fromarray(PIXELS).convert(mode)
    data = saved(image, kind, **options)
    assert_shows(drawn(scene, data), image)
    with pytest.raises(sc.Error, match=f"the {kind} cannot be decoded .it is cut short"):
        drawn(scene, data[:-60])


def test_a_bmp_whose_rows_run_downwards(scene):
    data = bytearray(saved(Image.fromarray(PIXELS[::-1]), "BMP"))
    data[22:26] = (-len(PIXELS)).to_bytes(4, "little", signed=True)
    assert_shows(drawn(scene, bytes(data)), Image.fromarray(PIXELS))


def test_other_bytes_are_refused(scene):
    with pytest.raises(sc.Error, match="PNG, JPEG, TGA or BMP"):
        drawn(scene, saved(Image.fromarray(PIXELS), "GIF"))


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_with_stray_bytes_loads_upright(scene, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif[0x112] = orientation
    data = saved(Image.fromarray(PIXELS), "JPEG", exif=exif, subsampling=0)
    stray = data.replace(b"\xff\xe1", b"\1\2\xff\xe1", 1)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    assert_shows(drawn(scene, stray), upright, within=3)
    for whole in (data, stray):
        with pytest.raises(sc.Error, match="the JPEG cannot be decoded"):
            drawn(scene, whole[:-200])


def test_a_phaser_3_sheet(scene):
    assert scene.texture("sheet", INPUTS / "phaser3.json").names == ["f0", "f1"]


def test_a_frame_stands_on_its_pivot(scene):
    scene.create("a", (20, 20), texture=scene.texture("sheet", INPUTS / "pivot.json")["f0"])
    rows = np.flatnonzero(scene.screenshot()[..., :3].any(axis=(1, 2)))
    assert rows.tolist() == list(range(12, 20))


def test_a_tag_past_the_end_is_named(scene):
    with pytest.raises(ValueError, match=r"tag 'walk' runs from frame 2 to 5.*frames are 0 to 1"):
        scene.texture("sheet", INPUTS / "tags-past-end.json")


def tagged(scene, folder, *tags):
    document = json.loads((INPUTS / "tags-past-end.json").read_text())
    document["meta"]["frameTags"] = [{"name": "a", "from": 0, "to": 1, **tag} for tag in tags]
    shutil.copy(INPUTS / "s.png", folder)
    (folder / "s.json").write_text(json.dumps(document))
    return scene.texture("sheet", folder / "s.json")["a"]


def test_two_tags_of_one_name(scene, tmp_path, caplog):
    assert tagged(scene, tmp_path, {}, {"from": 1}).sequence == (1,)
    assert "two tags are named 'a'" in caplog.text


@pytest.mark.parametrize(
    ("direction", "sequence"), [("forward", [0, 1, 0, 1]), ("pingpong", [0, 1, 0])]
)
def test_a_tag_repeats_as_often_as_it_says(scene, tmp_path, direction, sequence):
    scene.create(
        "a", (0, 0), texture=tagged(scene, tmp_path, {"repeat": "2", "direction": direction})
    )
    style = scene.get("a")["style"]
    assert (list(style["sequence"]), style["loop"]) == (sequence, False)


def test_an_apngs_default_image_is_not_played(scene):
    default, *frames = (Image.new("RGB", (4, 4), name) for name in ("red", "lime", "blue"))
    data = saved(default, "PNG", save_all=True, append_images=frames, default_image=True)
    texture = scene.texture("sheet", data)
    scene.create("a", (2, 2), texture=texture)
    assert texture.sequence == (0, 1)
    assert scene.screenshot()[2, 2, :3].tolist() == [0, 255, 0]
