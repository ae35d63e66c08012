"""The viewer's WebAssembly module draws what the server draws. `scripts/test wasm` runs this."""

import io
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from recording.scast import file_header, record
from support.wasm import replay

TESTS = Path(__file__).resolve().parents[1]


def assert_draws_as_the_server(start_server, path):
    pixels, log = replay(path, overlay="figure")
    assert not log or "no room for scratch data" in log  # for the keyframes that format 1 lacks
    wire = start_server("--play", path, "--backend", "cpu").connect()
    expected = []
    for step in range(wire.call("playback")["steps"]):
        wire.call("playback", step=step)
        expected.append(wire.picture(overlay="figure"))
    drawn = np.frombuffer(pixels, np.uint8).reshape(np.shape(expected))
    assert (drawn != expected).any(axis=3).sum(axis=(1, 2)).tolist() == [0] * len(expected)
    return drawn


def image_file(kind):
    file = io.BytesIO()
    Image.fromarray(np.arange(192, dtype=np.uint8).reshape(8, 8, 3)).save(file, kind)
    return file.getvalue()


def write(path, calls):
    records = (record(index / 10, *call) for index, call in enumerate(calls))
    path.write_bytes(file_header(size=(320, 240)) + b"".join(records))
    return path


def test_format_1(start_server):
    assert len(assert_draws_as_the_server(start_server, TESTS / "recording/format1.scast")) == 3


def test_every_primitive_and_pass(start_server, tmp_path):
    random = np.random.default_rng(1)

    def cloud(count, **widths):
        columns = {"position": 3, **widths}
        return {name: random.normal(size=(count, n)).astype("f4") for name, n in columns.items()}

    def colored(count, **widths):
        return {**cloud(count, **widths), "color": random.integers(0, 256, (count, 4), np.uint8)}

    scenes = [
        (colored(20000), {"size_px": 3}),
        (colored(500, drift=3), {"shape": "square", "size": 0.4, "blend": "alpha", "spin": 1}),
        (colored(500), {"shape": "glow", "size": 0.6, "blend": "additive"}),
        (cloud(2000), {"shape": "sphere", "size": 0.3}),
        (cloud(200, orientation=4), {"shape": "ellipsoid", "size": [0.2, 0.4, 0.8]}),
        (cloud(200, direction=3), {"shape": "arrow", "size": 0.05}),
        (cloud(50), {"texture": "PNG", "size": 0.6, "billboard": "none"}),
        (cloud(50), {"texture": "BMP", "size": 0.6}),
        (cloud(20), {"text": "Wasm", "size": 0.4}),
        (cloud(20000), {"blend": "density", "size": 0.2}),
    ]
    calls = [
        *(("texture", {"id": kind, "image": image_file(kind)}) for kind in ("PNG", "BMP")),
        ("camera", {"position": [3, 2, 6], "target": [0, 0, 0]}),
        (
            "view",
            {
                "occlusion": 0.5,
                "outline": 0.5,
                "title": "AV Wave: Å µm \N{MULTIPLICATION SIGN}10⁻³ Ω ж 字",
            },
        ),
    ]
    for sprites, style in scenes:
        calls += [("create", {"id": "a", "sprites": sprites, "style": style}), ("step", {})]
    drawn = assert_draws_as_the_server(start_server, write(tmp_path / "all.scast", calls))
    assert len(drawn) == len(scenes)
    for picture in drawn:
        assert len(np.unique(picture.view("u4"))) > 20


def test_a_jpeg_is_refused_by_name(tmp_path):
    calls = [("texture", {"id": "t", "image": image_file("JPEG")}), ("step", {})]
    assert "this build reads no JPEG" in replay(write(tmp_path / "jpeg.scast", calls))[1]


def test_random_programs():
    command = TESTS.parent / "scripts/simulate", "1", "8", "--route=wasm"
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0 and "; 0 steps agree" not in done.stdout, done.stdout + done.stderr
