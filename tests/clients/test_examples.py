"""Each Python example runs against a real server, and draws a picture."""

import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import spritecast as sc
from support.scenes import eventually

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = sorted(path.stem for path in (ROOT / "clients/examples").glob("[!_]*.py"))


def command(name, *flags):
    return [sys.executable, ROOT / "clients/examples" / f"{name}.py", *flags]


@contextmanager
def running(name, server):
    with subprocess.Popen(command(name, "--connect", server.address)) as process:
        try:
            with sc.connect(server.address) as scene:
                yield scene
            assert process.poll() is None
        finally:
            process.terminate()


def colors(picture):
    return len(np.unique(np.ascontiguousarray(picture[..., :3]).view("V3")))


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_draws_and_is_in_the_gallery(name, tmp_path):
    if name == "mesa_flock" and sys.version_info < (3, 11):
        pytest.skip("Mesa 3 needs Python 3.11")
    flags = ("--steps", "12", "--scale", "0.4", "--picture", "a.png")
    subprocess.run(command(name, *flags), cwd=tmp_path, check=True)
    assert colors(np.asarray(Image.open(tmp_path / "a.png"))) > 300
    assert f"examples/{name}.py" in (ROOT / "docs/gallery.md").read_text()
    if name == "two_stream":
        assert (tmp_path / "a-panels.pdf").read_bytes().count(b"/Subtype /Image") >= 2


def test_the_field_answers_clicks_and_keys(start_server):
    server = start_server("--backend", "cpu")
    with running("field", server) as scene:
        eventually(lambda: "meadow" in scene)

        def fill_follows_key():
            scene.input("key", key="2")
            return scene.get("meadow")["style"]["fill"] == "white"

        eventually(fill_follows_key)
        scene.clock(rate=0)
        scene.sync(frame=True)
        assert 0 < scene.stats()["sprites_drawn"] < len(scene["meadow"]) / 10
        x, hit = next((x, hit) for x in range(1280) if (hit := scene.pick(x, 360)))
        before = scene.get("meadow")["sprites"]["frame"]
        for kind in ("down", "up"):
            scene.input(kind, x=x, y=360)

        def changed():
            return np.flatnonzero(scene.get("meadow")["sprites"]["frame"] != before).tolist()

        assert eventually(changed) == [hit["index"]]


def test_the_cloth_follows_its_slider_a_drag_and_a_pause(start_server):
    with running("cloth", start_server("--backend", "cpu", "--size", "580x290")) as scene:

        def knots():
            return scene.get("net")["sprites"]["position"]

        eventually(lambda: scene.stats()["steps"])
        scene.input("control", id="wind", value=-40)
        eventually(lambda: knots()[:, 0].mean() < 19)
        scene.input("down", x=60, y=30)  # The first peg, which the wind does not move.
        scene.input("move", x=20, y=10)
        eventually(lambda: np.allclose(knots()[0, :2], (-4, -2), atol=0.2))
        scene.input("up", x=20, y=10)
        eventually(lambda: not knots()[0].any())

        scene.input("key", key="space")
        paused_at = scene.stats()["steps"]
        time.sleep(0.3)
        assert scene.stats()["steps"] <= paused_at + 1
        scene.input("key", key="space")
        eventually(lambda: scene.stats()["steps"] > paused_at + 1)


def test_the_ship_turns_while_a_key_is_held(start_server):
    with running("orbiter", start_server("--backend", "cpu")) as scene:

        def heading_soon():
            later = scene.stats()["steps"] + 3
            eventually(lambda: scene.stats()["steps"] >= later)
            return scene.get("ship")["sprites"]["direction"].tolist()

        heading_soon()
        scene.input("key", key="left")
        assert heading_soon() != heading_soon()
        scene.input("key_up", key="left")
        eventually(lambda: heading_soon() == heading_soon())


def test_a_click_follows_a_sheep_through_reordering_until_it_dies(start_server):
    server = start_server("--backend", "cpu", "--size", "320x180")
    with sc.connect(server.address) as scene:
        scene.clock(rate=0)  # The example then waits after its first turn.
    with running("wolves", server) as scene:

        def look():
            """The turn, each sheep's row and place, and the middle of the view, all of one turn."""
            step, sheep, camera = scene.stats()["steps"], scene.get("sheep"), scene.camera()
            if scene.stats()["steps"] != step:
                return look()
            x, y, width, height = camera["rect"]
            places = enumerate(sheep["sprites"]["position"][:, :2])
            herd = dict(zip(sheep["data"]["id"].tolist(), places, strict=True))
            return step, herd, (x + width / 2, y + height / 2)

        def play_a_turn():
            step = scene.stats()["steps"]
            scene.clock(rate=1)
            eventually(lambda: scene.stats()["steps"] > step)
            scene.clock(rate=0)
            return look()

        eventually(lambda: scene.stats()["steps"])
        herd = look()[1]
        left, bottom, width, height = scene.camera()["rect"]
        data = scene.get("sheep")["data"]
        oldest = data["id"][data["turns left"].argmin()]
        x, y = herd[oldest][1]
        for kind in ("down", "up"):
            scene.input(kind, x=320 * (x - left) / width, y=180 - 180 * (y - bottom) / height)
        assert eventually(lambda: scene.camera().get("follow"))["key"] == oldest

        rows = set()
        step, herd, middle = look()
        while oldest in herd:
            last_step, (row, last_place) = step, herd[oldest]
            assert middle == pytest.approx(last_place, abs=1e-4)
            rows.add(row)
            step, herd, middle = play_a_turn()
        assert len(rows) > 1
        assert "follow" not in scene.camera()
        stride = 0.18
        assert np.hypot(*(middle - last_place)) < stride * (step - last_step + 1)
        assert play_a_turn()[2] == play_a_turn()[2] == middle


def test_rebound_streams_into_the_real_window(start_server, display, tmp_path):
    server = start_server("--size", "640x360", headless=False)

    def screen():
        subprocess.run(["import", "-window", "root", tmp_path / "screen.png"], check=True)
        return np.asarray(Image.open(tmp_path / "screen.png").convert("RGB"))

    with running("rebound_disc", server) as scene:
        eventually(lambda: scene.stats()["steps"] > 2)
        eventually(lambda: colors(screen()) > 5000)
        first = screen()
        eventually(lambda: (screen() != first).any(axis=2).sum() > 20_000)
