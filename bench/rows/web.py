"""The browser view of a million sprites, on this machine and over a slow link.

Headless Chromium, the page's server and ours all run here. Times are taken in the page, when a
decoded picture is handed to the canvas.
"""

import itertools
import statistics
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from playwright.sync_api import Page

import cloud
import programs
import spritecast as sc
from result import Result, fps, ms
from timing import median_seconds

sys.path.append(str(programs.ROOT / "tests"))
from support.browser import chromium  # type: ignore[import-not-found]
from support.links import SlowLink  # type: ignore[import-not-found]

COUNT = 1_000_000
SECONDS = 6
TURN = 0.5  # Of the pointer, in pixels for each millisecond.

# Runs before the page's own script, and notes each picture. A picture's age is counted from the
# last input that the server had applied when it drew it, which the picture's `heard` gives.
PROBE = """
window.probe = { pictures: [], inputs: [], heard: new Map() };
const transmit = WebSocket.prototype.send;
WebSocket.prototype.send = function (text) {
  if (!probe.socket) {
    probe.socket = this;
    this.addEventListener("message", ({ data }) => {
      const message = typeof data === "string" ? JSON.parse(data) : {};
      if (message.type === "picture") probe.heard.set(message.bytes, message.heard);
    });
  }
  if (!/"(arrived|size|visible)"/.test(text.slice(0, 20))) probe.inputs.push(performance.now());
  transmit.call(this, text);
};
const decode = createImageBitmap;
window.createImageBitmap = (jpeg) => ((probe.bytes = jpeg.size), decode(jpeg));
const show = ImageBitmapRenderingContext.prototype.transferFromImageBitmap;
ImageBitmapRenderingContext.prototype.transferFromImageBitmap = function (bitmap) {
  const { width } = bitmap, time = performance.now(), { bytes } = probe;
  show.call(this, bitmap);
  probe.pictures.push({ time, width, bytes, age: time - probe.inputs[probe.heard.get(bytes) - 1] });
};
"""
# A hand that goes round a circle, and moves 60 times a second.
ORBIT = """async ([seconds, turn]) => {
  const canvas = document.querySelector("canvas"), start = performance.now();
  probe.pictures = [];
  for (let time = 0; time < seconds * 1000; time = performance.now() - start) {
    const angle = 0.1 + (time * turn) / 200;
    const at = { clientX: 640 + 200 * Math.sin(angle), clientY: 300 + 60 * Math.cos(angle) };
    canvas.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...at }));
    await new Promise((resume) => setTimeout(resume, 1000 / 60));
  }
  return probe.pictures;
}"""


def _sharp_picture(page: Page) -> dict[str, float]:
    """Waits until pictures have stopped, and gives the last."""
    page.wait_for_function(
        "() => performance.now() - probe.pictures.at(-1)?.time > 1800", polling=200
    )
    return dict(page.evaluate("probe.pictures.at(-1)"))


@contextmanager
def _page(slow: bool) -> Iterator[Page]:
    with programs.server() as scene, chromium() as browser:
        xyz, colors = cloud.positions(COUNT), cloud.colors(COUNT)
        scene.create("cloud", xyz, color=colors, size_px=cloud.SIZE_PX)
        cloud.check_picture(scene.screenshot(), xyz)
        link, before = scene.web(), scene.camera()
        with SlowLink(link) if slow else nullcontext() as relay:
            page = browser.new_page(viewport={"width": cloud.WIDTH, "height": cloud.HEIGHT + 43})
            page.add_init_script(PROBE)
            page.goto(relay.link if relay else link)
            yield page
        cloud.check(scene.camera() != before, "the drag did not move the camera")


def _orbit(slow: bool) -> tuple[float, list[float], float]:
    """The seconds between pictures, each one's age, and their median width."""
    with _page(slow) as page:
        _sharp_picture(page)
        page.mouse.move(640, 360)
        page.mouse.down()
        pictures = page.evaluate(ORBIT, [SECONDS, TURN])
        page.mouse.up()
        last = _sharp_picture(page)
    largest = max(picture["bytes"] for picture in pictures)
    cloud.check(last["width"] == cloud.WIDTH and last["bytes"] > largest, "it did not sharpen")
    ages = [picture["age"] / 1000 for picture in pictures]
    cloud.check(np.isfinite(ages).all(), "a picture showed none of the drag")
    return SECONDS / len(pictures), ages, statistics.median(p["width"] for p in pictures)


def web() -> list[Result]:
    """Orbiting the cloud in a page on the same machine, with a picture of 1280 x 720."""
    period, ages, width = _orbit(slow=False)
    ours = f"{fps(period)}, {width:.0f} px wide"
    against = f"a picture's median age: {ms(statistics.median(ages))}"
    return [Result("Orbiting 1M in a page", ours, against, 1 / period, unit="fps")]


def slow_link() -> list[Result]:
    """The same through a relay of 10 Mbit/s that adds 50 ms each way.

    A picture's age runs from the newest move of the pointer that it shows, so it holds both ways
    of the link. Every picture of the drag counts, and one of full size must follow it.
    """
    period, ages, width = _orbit(slow=True)
    measure = "Orbiting 1M over 10 Mbit/s, 50 ms each way"
    median = f"median {ms(statistics.median(ages))}"
    return [
        Result(measure, fps(period), f"{width:.0f} px wide", 1 / period, "≥", 20, "fps"),
        Result(
            "The same: the oldest picture", ms(max(ages)), median, max(ages) * 1e3, "≤", 250, "ms"
        ),
    ]


def look() -> list[Result]:
    """One person changes the colours, the sizes or the filter of 1M rows, and takes a picture.

    Only the look is sent. It is held against another picture of what they then see.
    The slowest of the three is given.
    """
    with programs.server() as scene:
        xyz = cloud.positions(COUNT)
        sizes = np.full(COUNT, cloud.SIZE_PX, np.float32)
        scene.create("cloud", xyz, size_px=sizes, data={"a": xyz[:, 0], "b": xyz[:, 1]})
        scene.call("input", type="join")

        def race(*looks: dict[str, Any]) -> list[float]:
            turns = itertools.cycle(looks)

            def change() -> cloud.Bytes:
                scene.call(
                    "input", type="look", _look={"objects": [{"id": "cloud", **next(turns)}]}
                )
                return scene.screenshot()

            cloud.check((change() != change()).any(), "the look does not show")
            return median_seconds(change, scene.screenshot, seconds=1.5)

        races = [
            race({"color_by": "a"}, {"color_by": "z", "colormap": "magma"}),
            race({"scale": 0.9}, {"scale": 1.1}),
            race({"where": {"a": {"min": -2}}}, {"where": {"b": {"max": 2}}}),
        ]
    ours, frame = max(races, key=lambda times: times[0] / times[1])
    measure = "A change of look on 1M rows, with no rows sent"
    return [Result(measure, ms(ours), f"a frame: {ms(frame)}", ours / frame, "≤", 2, "frames")]


def _pictures_a_second(address: str) -> float:
    """What a page's session does for a person who drags without a pause."""
    # Other rows import this file with the baseline's client, which lacks that module.
    from spritecast._web.server_connection import QUICK

    with sc.connect(address) as person:
        person.call("input", type="join")
        person.input("down", x=640, y=360)
        count, end = 0, time.perf_counter() + SECONDS / 2
        while time.perf_counter() < end:
            person.input("move", x=640 + 5 * (count := count + 1), y=360)
            shot = person.call("screenshot", **QUICK)
        cloud.check(not shot["sampled"], "only a sample was drawn")
    return count / (SECONDS / 2)


def people() -> list[Result]:
    """Each has a connection and a camera, and takes the page's JPEG picture after each move.

    No browser runs, as four would take the server's two cores. The slowest of the four is given.
    """
    with programs.server() as scene, ThreadPoolExecutor(4) as pool:
        scene.create(
            "cloud", cloud.positions(COUNT), color=cloud.colors(COUNT), size_px=cloud.SIZE_PX
        )
        scene.screenshot()
        alone = _pictures_a_second(scene.address)
        slowest = min(pool.map(_pictures_a_second, [scene.address] * 4))
    rates = fps(1 / slowest), f"one person: {fps(1 / alone)}", slowest / alone
    return [Result("Each of four people orbiting 1M", *rates, "≥", 0.2)]


ROWS = {"web": web, "slow_link": slow_link, "look": look, "people": people}
