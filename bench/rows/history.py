"""Keeping a live run's past steps, going back to one, and sending them as an HTML file."""

import itertools
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import cloud
import spritecast as sc
from programs import ROOT, server
from result import Result, ms
from rows.against_peers import MILLION
from timing import median_of_turns, median_seconds, peak_megabytes, turn

sys.path.append(str(ROOT / "tests"))
from support.browser import chromium  # type: ignore[import-not-found]

KEPT = 20
# Runs before the page's own script. Each picture asks for the next, by a turn of the wheel.
PROBE = """
const show = ImageBitmapRenderingContext.prototype.transferFromImageBitmap;
ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
  window.width = bitmap.width;
  show.call(this, bitmap);
  window.onpicture?.();
};
window.frameSeconds = (count) => new Promise((done) => {
  const times = [];
  (window.onpicture = () => {
    if (times.push(performance.now() / 1000) > count) {
      window.onpicture = null;
      return done(times.slice(1).map((time, i) => time - times[i]));
    }
    const turn = { deltaY: times.length % 2 ? 1 : -1, clientX: 640, clientY: 360 };
    document.querySelector("canvas").dispatchEvent(new WheelEvent("wheel", turn));
  })();
});
"""


def _run(scene: sc.Scene, count: int = MILLION) -> cloud.Stream:
    xyz, colors = cloud.positions(count), cloud.colors(count)
    sprites = scene.create("cloud", xyz, color=colors, size_px=cloud.SIZE_PX)

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        sprites.update(position=xyz)
        scene.step()
        return scene.screenshot()

    return cloud.Stream(draw, count)


def history() -> list[Result]:
    """The cloud's loop with a `step` in each frame, with `--history 512M` and with none.

    The history is full before the timing starts. The memory is the process's peak.
    """
    with server(history="512M") as keeping, server() as plain:
        streams = _run(keeping), _run(plain)
        for _ in range(100):
            streams[0]()
        assert keeping.pid
        early = peak_megabytes(keeping.pid)
        ours, without = median_seconds(*streams)
        for _ in range(700):
            streams[0]()
        streams[0].check()
        cloud.check(keeping.stats()["history"] > KEPT, "few steps are kept")
        late = peak_megabytes(keeping.pid)
    times = ms(ours), f"without: {ms(without)}", ours / without
    memory = f"{late:.0f} MB", f"after 100: {early:.0f} MB", late / early
    return [
        Result("Live frames of 1M rows with a history", *times, "≤", 1.15),
        Result("Its memory after over 800 steps", *memory, "≤", 1.1),
    ]


def rewind() -> list[Result]:
    """Pictures of one kept step of the cloud after another, against pictures of the present."""
    with server(history="512M") as scene:
        stream = _run(scene)
        pictures = [stream() for _ in range(KEPT)]
        cloud.check(np.array_equal(scene.screenshot(step=4), pictures[4]), "step 4 is wrong")
        steps = itertools.cycle(range(KEPT))
        past, still = median_seconds(lambda: scene.screenshot(step=next(steps)), scene.screenshot)
    against = f"a still frame: {ms(still)}"
    return [Result("Going to a kept step of 1M rows", ms(past), against, past / still, "≤", 1.5)]


def html() -> list[Result]:
    """One step of the cloud as an HTML file. Its data is the recording in base64.

    In Chromium, a frame runs from a turn of the wheel to its picture on the canvas, with the page's
    sampling turned off. The server draws the same picture on one thread.
    """
    with tempfile.TemporaryDirectory() as folder, server(threads=1) as scene, chromium() as browser:
        _run(scene).check()
        path = Path(folder, "cloud.html")
        scene.save(path)
        scene.save(path.with_suffix(".scast"))
        size, data = path.stat().st_size, path.with_suffix(".scast").stat().st_size * 4 / 3
        before, _, after = path.read_text("utf-8").partition("draft: true")
        cloud.check(after, "the page may draw a sample")
        path.write_text(f"{before}draft: false{after}", "utf-8")
        viewport: Any = {"width": cloud.WIDTH, "height": cloud.HEIGHT + 43}
        page = browser.new_page(viewport=viewport, bypass_csp=True)
        page.add_init_script(PROBE)
        page.goto(path.as_uri())
        page.wait_for_function("() => window.width === 1280")
        ours, native = median_of_turns(
            lambda: list(page.evaluate("frameSeconds(8)")), lambda: turn(scene.screenshot), turns=6
        )
    sizes = f"{size / 1e6:.2f} MB", f"its data: {data / 1e6:.2f} MB", (size - data) / 1e6
    times = ms(ours), f"the server on one thread: {ms(native)}", ours / native
    return [
        Result("An HTML file, beyond its data", *sizes, "≤", 1, "MB"),
        Result("Its frame of 1M discs in Chromium", *times, "≤", 4),
    ]


ROWS = {"history": history, "rewind": rewind, "html": html}
