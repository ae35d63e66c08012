from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from page.parts import LEFT, RED, shows, squares
from support.browser import chromium, web_view
from support.scenes import eventually

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server("--backend", "cpu")


@pytest.fixture(scope="module")
def link(server):
    with web_view(server.address) as printed:
        yield printed


@pytest.fixture
def wire(server):
    with squares(server) as wire:
        eventually(lambda: wire.call("panel")["people"] == 0)  # So the next page leads.
        yield wire
        for control in wire.call("panel")["controls"]:
            wire.call("remove", control=control["id"])


@pytest.fixture
def open_page(browser):
    """`open_page(link, **options)` gives a page. No script of it may fail."""
    errors = []
    with ExitStack() as contexts:

        def opened(link, **options):
            options = {"viewport": {"width": 700, "height": 400}} | options
            page = contexts.enter_context(browser.new_context(**options)).new_page()
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(link)
            return page

        yield opened
    assert errors == []


@pytest.fixture
def page(wire, open_page, link):
    page = open_page(link)
    shows(page, LEFT, RED)
    return page
