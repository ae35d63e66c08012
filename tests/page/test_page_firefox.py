"""The page's main jobs in Firefox."""

import pytest
from playwright.sync_api import expect

import spritecast as sc
from page.parts import (
    BLACK,
    BLUE,
    GREEN,
    LEFT,
    RED,
    RIGHT,
    button,
    do_the_main_jobs,
    shows,
    spot,
)
from support.browser import firefox
from support.scenes import eventually


@pytest.mark.slow
def test_firefox(wire, link):
    with firefox() as context:
        page = context.new_page()
        page.goto(link)
        shows(page, RIGHT, GREEN)
        do_the_main_jobs(page, page, wire, eventually)
        button(page, "Restore the view").click()
        shows(page, RIGHT, BLUE)
        shows(page, LEFT, BLACK)


@pytest.mark.slow
def test_an_html_file_in_firefox(tmp_path):
    with sc.spawn(headless=True) as scene:
        scene.camera(rect=(0, 0, 2, 0.5))
        scene.create("a", [(0.5, 0.25)], size=0.2, color="red", data={"mass": [2.5]})
        scene.save(tmp_path / "a.html")
    with firefox() as context:
        page = context.new_page()
        page.goto((tmp_path / "a.html").as_uri())
        shows(page, LEFT, RED)
        page.mouse.click(*spot(page, LEFT))
        expect(page.locator("#marks")).to_contain_text("2.5")
