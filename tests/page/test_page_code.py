"""The view as code: what is copied is run, and must give the picture that is saved."""

import os
import re
import subprocess
import sys

import numpy as np
from PIL import Image
from playwright.sync_api import expect

import spritecast as sc
from page.parts import MARKUP, button, downloaded, field, saved, section, spot, type_in
from support.browser import web_view
from support.files import dump
from support.scenes import eventually

ODD = f"it's $(touch ran) \\ \n{MARKUP}"


def turn(page):
    page.mouse.move(*spot(page, 0.5))
    page.mouse.down()
    page.mouse.move(*spot(page, 0.6), steps=2)
    page.mouse.up()


def assert_code_gives_what_is_saved(page, folder, kinds=("Python", "a command")):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button(page, "Save a picture").click()
    field(page, "Width").fill("900")
    field(page, "Transparent background").check()
    for kind in kinds:
        button(page, f"Copy as {kind}").click()
        expect(page.locator("#copied")).to_have_text("Copied.")
        code = page.evaluate("navigator.clipboard.readText()")
        runner = sys.executable if kind == "Python" else "bash"
        path = f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}"
        subprocess.run(
            [runner, "-c", code], cwd=folder, check=True, env=os.environ | {"PATH": path}
        )
        (folder / "view.png").rename(folder / f"{kind}.png")
    wanted = np.asarray(Image.open(downloaded(page, button(page, "Save PNG").click)))
    assert wanted.shape[1] == 900 and 0.2 < (wanted[..., 3] == 0).mean() < 0.99
    for kind in kinds:
        assert np.array_equal(Image.open(folder / f"{kind}.png"), wanted), kind
    assert not (folder / "ran").exists()


def test_a_past_step_of_a_running_program(open_page, tmp_path):
    xyz = np.random.default_rng(0).normal(size=(300, 3))
    with sc.spawn(headless=True, backend="cpu", history="16M") as scene:
        for step in range(3):
            data = {ODD: xyz[:, 0] + step, "kind": [ODD, "b"] * 150}
            scene.create(ODD, xyz * (1 + step), data=data, size=0.3, shape="sphere")
            scene.step(values={"energy": step})
        scene.view(plot="energy")
        page = open_page(scene.web())
        button(page, "Step back").click()
        expect(page.locator("#moment")).to_have_text("1 / 2")
        before = scene.camera()
        turn(page)
        section(page, "Look")
        field(page, "Colour").select_option(index=2)
        type_in(page, "Size, typed", 1.5)
        field(page, "Filter").select_option("kind")
        page.get_by_label("kind: it's").uncheck()
        section(page, "Slice")
        field(page, "Slice").select_option("z")
        type_in(page, "Slice from, typed", -3)
        assert_code_gives_what_is_saved(page, tmp_path)
        assert scene.camera() == before  # Nobody notices what is done in the past.


def test_a_late_frame_of_a_file_changes_only_its_colours(open_page, tmp_path, monkeypatch):
    def frame(k):
        rows = (
            f"{i + 1} 1 {i % 3 * (1 + k)} {i // 3} {i % 2} {i * (5 - k)} {i % 4}" for i in range(9)
        )
        return dump("id type x y z heat load", *rows, step=100 * k)

    (tmp_path / "my run.dump").write_text("".join(map(frame, range(4))))
    monkeypatch.delenv("DISPLAY", raising=False)
    words = "show", "my run.dump", "--color-by", "heat", "--colormap", "magma", "--legend", "Heat"
    command = [sys.executable, "-m", "spritecast", *words]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as show:
        try:
            found = (re.search(r"--connect (\S+)", line) for line in show.stderr)
            with web_view(next(filter(None, found))[1]) as link:
                page = open_page(link)
                expect(page.locator("#moment")).to_contain_text("3 / 3")
                button(page, "Step back").click()
                expect(page.locator("#moment")).to_have_text("2 / 3 · timestep 200")
                turn(page)
                section(page, "Look")
                assert page.locator("#controls *").count() == 0
                field(page, "Colour").wait_for()
                before = saved(page)
                field(page, "Colour").select_option("load")
                after = eventually(lambda: ((now := saved(page)) != before).any() and [now])[0]
                solid = [picture[60:, :330, :3].any(axis=2) for picture in (before, after)]
                assert (solid[0] != solid[1]).mean() < 0.01
                field(page, "Colour").select_option("(as sent)")
                eventually(lambda: np.array_equal(saved(page), before))
                assert_code_gives_what_is_saved(page, tmp_path)
        finally:
            show.terminate()
