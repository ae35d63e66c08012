"""An exported file in Chromium, with no network. `scripts/test wasm` runs this."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import spritecast as sc
from spritecast._api import export
from support.browser import chromium
from support.files import command, dump
from support.scenes import eventually
from viewer.reading import reads

MARKUP = "</script><img src=x onerror=alert(1)>&amp;<!--"
SIZE = {"width": 640, "height": 400}
STEPS = 12

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """A red ball that moves to the right, beside a green one, and a recording of the same."""
    folder = tmp_path_factory.mktemp("saved")
    with sc.spawn(headless=True, backend="cpu", history="16M") as scene:
        scene.camera(position=(0, 0, 12), target=(0, 0, 0))
        scene.view(title=MARKUP, plot="energy", legend=MARKUP)
        scene.slider("speed", 0, 1, 0.5)
        ball = scene.create("ball", [(0, 0, 0)], shape="sphere", size=2, color="red")
        scene.create(MARKUP, [(0, 3, 0)], data={"kind": ["leaf"]}, color_by="kind", size=1)
        for step in range(STEPS):
            ball.update(position=[((step - STEPS + 1) / 2, 0, 0)], data={"mass": [step + 30]})
            scene.step(MARKUP, values={"energy": step % 5})
        scene.save(folder / "a.html")
        scene.save(folder / "a.scast")
    return folder / "a.html"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def open_file(browser):
    """`open_file(path, **options)` gives a page, which may not fail or ask for anything."""
    events, contexts = [], []

    def opened(path, **options):
        contexts.append(browser.new_context(offline=True, **{"viewport": SIZE} | options))
        page = contexts[-1].new_page()
        for name in ("pageerror", "dialog", "console"):
            page.on(name, lambda event: events.append(event))
        page.on("request", lambda asked: asked.url == path.as_uri() or events.append(asked))
        page.goto(path.as_uri())
        expect(page.locator("#notice")).to_have_text("")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert events == []


def picture(page):
    return np.asarray(Image.open(io.BytesIO(page.locator("canvas").screenshot())).convert("RGBA"))


def ball_at(page):
    """Across the picture, from 0 to 1."""
    red, green, blue = picture(page)[..., :3].astype(int).transpose(2, 0, 1)
    columns = np.nonzero((red > 90) & (green + blue < 20))[1]
    return columns.mean() / red.shape[1] if len(columns) else np.nan


def test_it_has_the_servers_pixels_with_the_legend_and_the_chart(open_file, saved):
    page = open_file(saved)
    box = page.locator("canvas").bounding_box()
    with sc.spawn(headless=True, backend="cpu", play=saved.with_suffix(".scast")) as scene:
        scene.playback(step=STEPS - 1)
        size = round(box["width"]), round(box["height"])
        expected = scene.screenshot(size=size, supersample=2, overlay="figure")
    with page.expect_download() as download:
        eventually(lambda: ball_at(page) > 0)
        page.keyboard.press("s")
    assert np.array_equal(Image.open(download.value.path()), expected)
    eventually(lambda: np.array_equal(picture(page)[120:], expected[120:]))  # below the HUD


def test_it_plays_steps_and_orbits_and_shows_tips(open_file, saved):
    page = open_file(saved)
    eventually(lambda: abs(ball_at(page) - 0.5) < 0.01)
    page.mouse.move(320, 142)
    eventually(lambda: reads(picture(page)[142:, 320:], "mass: 41"))
    page.mouse.move(5, 390)
    page.get_by_label("Timeline").fill("0")
    expect(page.locator("#moment")).to_contain_text("0 / 11")
    eventually(lambda: ball_at(page) < 0.25)
    page.get_by_label("Play", exact=True).click()
    expect(page.locator("#moment")).to_contain_text("11 / 11")
    page.get_by_label("Timeline").fill("3")
    eventually(lambda: ball_at(page) < 0.35)
    page.mouse.move(100, 250)
    page.mouse.down()
    page.mouse.move(450, 250, steps=5)
    page.mouse.up()
    eventually(lambda: ball_at(page) > 0.55)


def test_users_text_stays_text_and_no_control_pretends_to_work(open_file, saved):
    page = open_file(saved)
    expect(page).to_have_title(MARKUP)
    expect(page.locator("#moment")).to_have_text(f"11 / 11 · {MARKUP}")
    page.get_by_role("button", name="Controls and objects").click()
    expect(page.locator("#objects label")).to_have_text(["ball", MARKUP])
    assert page.locator("img, #controls *").count() == 0
    page.get_by_label("ball").uncheck()
    eventually(lambda: np.isnan(ball_at(page)))


def test_a_phone_steps_by_touch(open_file, saved):
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page = open_file(saved, **phone, device_scale_factor=2)
    expect(page.locator("#moment")).to_contain_text("11 / 11")
    page.get_by_label("Step back").tap()
    expect(page.locator("#moment")).to_contain_text("10 / 11")
    eventually(lambda: 0.3 < ball_at(page) < 0.47)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_command_takes_every_nth_frame_of_a_file_with_its_options(open_file, tmp_path):
    frames = (dump("id x y z", f"1 {k} 1 1", "2 1 5 5", step=100 * k) for k in range(7))
    (tmp_path / "a.dump").write_text("".join(frames))
    words = "--every", 3, "--title", "Melt", "--precision", 0.01
    assert command("export", tmp_path / "a.dump", tmp_path / "a.html", *words) == 0
    page = open_file(tmp_path / "a.html")
    expect(page).to_have_title("Melt")
    expect(page.locator("#moment")).to_have_text("6 / 6 · timestep 600")
    page.get_by_label("Step back").click()
    expect(page.locator("#moment")).to_have_text("3 / 6 · timestep 300")


def test_past_its_size_the_export_refuses_and_leaves_the_older_file(
    saved, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(export, "MOST_HTML_BYTES", 100)
    (tmp_path / "a.html").write_text("older")
    assert command("export", saved.with_suffix(".scast"), tmp_path / "a.html") == 1
    assert "--every" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
