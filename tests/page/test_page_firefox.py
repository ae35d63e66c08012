"""The page's main jobs in Firefox, through its own driver. scripts/test-slow installs both."""

import io
import shutil

import numpy as np
import pytest
from PIL import Image

import spritecast as sc
from page.parts import BLACK, BLUE, LEFT, RED, RIGHT
from support.links import free_port
from support.scenes import eventually

pytestmark = pytest.mark.slow


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self._first("css selector", selector)

    def _first(self, way, what):
        def usable():
            found = self.driver.find_elements(way, what)
            return [each for each in found if each.is_displayed() and each.is_enabled()]

        return eventually(usable)[0]

    def control(self, label):
        return self.find(f'[aria-label="{label}"]')

    def press(self, text):
        path = f'//*[self::button or self::summary or self::option][.="{text}"]'
        self._first("xpath", path).click()

    def place(self, across):
        box = self.find("canvas").rect
        return round(across * box["width"]), round(box["height"] / 2)

    def drag(self, start, end):
        mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(*self.place(start)).pointer_down()
        mouse.pointer_move(*self.place(end)).pointer_up().perform()

    def shows(self, across, color):
        def there():
            with Image.open(io.BytesIO(self.driver.screenshot(format="binary"))) as picture:
                x, y = self.place(across)
                return np.allclose(picture.convert("RGB").getpixel((x, y - 20)), color, atol=12)

        eventually(there)


@pytest.fixture
def firefox(tmp_path):
    from marionette_driver.marionette import Marionette

    program = shutil.which("firefox-esr") or shutil.which("firefox")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    log = str(tmp_path / "firefox.log")
    driver = Marionette(
        bin=program, port=free_port(), headless=True, prefs=downloads, gecko_log=log
    )
    try:
        driver.start_session()
        yield Firefox(driver)
    finally:
        driver.quit(in_app=False, clean=True)


@pytest.mark.parametrize("live", [True, False])
def test_the_main_jobs(firefox, tmp_path, live):
    with sc.spawn(headless=True, backend="cpu", history="16M") as scene:
        scene.camera(rect=(0, 0, 2, 0.5))
        squares = scene.create("a", [(0.5, 0.25), (1.5, 0.25)], data={"heat": [1.5, 2.5]})
        for color in "red", "blue":
            squares.update(color=color, shape="square", size=0.2)
            scene.step()
        if not live:
            scene.save(tmp_path / "a.html")
        firefox.driver.navigate(scene.web() if live else (tmp_path / "a.html").as_uri())
        firefox.shows(LEFT, BLUE)
        firefox.control("Step back").click()
        firefox.shows(LEFT, RED)
        firefox.drag(RIGHT, RIGHT)
        eventually(lambda: "2.5" in firefox.find("#marks").text)
        firefox.press("Clear")

        firefox.control("Controls and objects").click()
        firefox.press("Look")
        firefox.find('[aria-label="Filter"] option:nth-child(2)').click()
        firefox.control("heat, from").send_keys("2\ue007")  # Enter
        firefox.shows(LEFT, BLACK)
        firefox.drag(0.5, 0.25)
        firefox.shows(0.5, RED)

        firefox.control("Save a picture").click()
        firefox.press("Copy as Python")
        assert '{"heat": {"min": 2}}' in firefox.find("#code").get_property("value")
        firefox.press("Save PNG")
        eventually(lambda: any(path.stat().st_size for path in tmp_path.glob("spritecast-*.png")))
        if live:
            dt = scene.slider("dt", 0, 1)
            firefox.control("dt").send_keys("\ue010")  # End
            eventually(lambda: dt.value == 1)
