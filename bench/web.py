"""The browser view of a million sprites: its frame rate, and the delay from input to picture.

Headless Chromium, `spritecast web` and the server all run on this machine. Both figures are taken
in the page, when a decoded frame is handed to the canvas.
"""

import os
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright

import cloud
import programs
import spritecast as sc

COUNT = 1_000_000
SECONDS = 8
INPUTS = 30
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

# Runs before the page's own script.
PROBE = """
window.probe = { frames: [], bytes: [], input: 0 };
const show = ImageBitmapRenderingContext.prototype.transferFromImageBitmap;
ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
  show.call(this, bitmap);
  probe.frames.push(performance.now());
};
const decode = createImageBitmap;
window.createImageBitmap = (jpeg) => (probe.bytes.push(jpeg.size), decode(jpeg));
addEventListener("pointermove", (event) => (probe.input = event.timeStamp), true);
"""


def settle(page: Page) -> None:
    """Waits until the sharp frame has come and nothing follows it."""
    page.wait_for_function("() => performance.now() - probe.frames.at(-1) > 800", polling=100)
    page.evaluate("probe.frames = []; probe.bytes = []")


def delays(page: Page, scene: sc.Scene) -> list[float]:
    """Milliseconds from each move of a drag, made while the picture is still, to its frame."""
    page.wait_for_function("() => probe.frames.length")  # A page that is connecting drops input.
    page.mouse.move(600, 360)
    page.mouse.down()
    taken = []
    for step in range(INPUTS):
        settle(page)
        before = scene.camera()
        page.mouse.move(610 + 10 * step, 360)
        page.wait_for_function("() => probe.frames.length", polling=100)
        taken.append(page.evaluate("probe.frames[0] - probe.input"))
        cloud.check(scene.camera() != before, "the drag did not move the camera")
    page.mouse.up()
    return taken


def flow(page: Page, scene: sc.Scene) -> tuple[float, float]:
    """Frames a second, and bytes a frame, while the cloud turns."""
    settle(page)
    scene.call("update", id="cloud", transform={"spin": [0, 0.5, 0]})
    page.wait_for_timeout(SECONDS * 1000)
    times, sizes = page.evaluate("[probe.frames, probe.bytes]")
    return (len(times) - 1) / (times[-1] - times[0]) * 1000, statistics.median(sizes)


def main() -> None:
    browser_path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    cloud.check(browser_path, "install chromium, or set CHROMIUM to its path")
    with programs.server() as scene, sync_playwright() as playwright:
        xyz, colors = cloud.positions(COUNT), cloud.colors(COUNT)
        scene.create("cloud", xyz, color=colors, size_px=cloud.SIZE_PX)
        cloud.check_picture(scene.screenshot(), xyz)
        command = [sys.executable, "-m", "spritecast", "web", "--connect", scene.address]
        with subprocess.Popen([*command, "--port", "0"], stdout=subprocess.PIPE, text=True) as web:
            try:
                assert web.stdout
                browser = playwright.chromium.launch(executable_path=browser_path, args=FLAGS)
                page = browser.new_page(viewport={"width": cloud.WIDTH, "height": cloud.HEIGHT})
                page.add_init_script(PROBE)
                page.goto(web.stdout.readline().strip())
                waits = delays(page, scene)
                rate, size = flow(page, scene)
            finally:
                web.terminate()
    print(f"{COUNT:,} sprites, {cloud.WIDTH}x{cloud.HEIGHT}, cpu back end")
    print(f"frame rate        {rate:.1f} a second")
    print(f"frame size        {size / 1e3:.0f} kB ({rate * size * 8 / 1e6:.0f} Mbit/s)")
    print(f"input to picture  {statistics.median(waits):.0f} ms median, {max(waits):.0f} ms worst")


if __name__ == "__main__":
    main()
