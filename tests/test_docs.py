"""The docs' Python samples run, their links lead somewhere, and their pictures can be remade."""

import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest

from pictures.catalogue import MAKERS
from support.samples import FENCE, program

ROOT = Path(__file__).resolve().parents[1]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
LINK = re.compile(r"""\]\(([^)\s]+)[^)]*\)|(?:src|href)="([^"]+)\"""")


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    slugs = {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a (?:id|name)="([^"]+)"', prose(page)))


def links(page):
    found = LINK.findall(re.sub(r"`[^`\n]*`", "", prose(page)))
    targets = [unquote(markdown or html) for markdown, html in found]
    return [target for target in targets if not re.match(r"\w+:", target)]


@pytest.mark.parametrize("page", [page for page in PAGES if program(page)], ids=lambda p: p.name)
def test_samples_run(page, tmp_path):
    script = tmp_path / f"{page.stem}_page.py"
    script.write_text(program(page))
    subprocess.run([sys.executable, script], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), link


def test_every_page_and_picture_is_linked():
    linked = {(p.parent / link.partition("#")[0]).resolve() for p in PAGES for link in links(p)}
    files = {*ROOT.glob("docs/**/*.md"), *ROOT.glob("docs/images/*")}
    assert not files - linked


def test_a_script_makes_every_picture():
    made = {name for names in MAKERS.values() for name in names}
    drawn_by_the_benchmark = {"performance.png"}
    assert {path.name for path in ROOT.glob("docs/images/*")} == made | drawn_by_the_benchmark
