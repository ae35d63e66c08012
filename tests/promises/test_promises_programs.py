"""Programs written for the last release keep working."""

import json
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image

from clients.test_mpi import mpiexec
from support.native import LIBRARY, ROOT, msgpack_flags, run
from support.samples import program

# The cases of that suite which hold a rule that has changed, each with words from its entry in
# the changelog.
CHANGED = {
    "additive sprites add, after alpha ones": "hides light and densities that lie behind it",
    "arguments are one map": "Nil for `args` means no arguments",
    "a sequence, played backwards": "with a negative `fps` shows the `frame` that it starts on",
    "a later call takes over from the present value": "no longer stops the others' animation",
}
CASES = 447


def test_its_conformance_suite(released_python, tmp_path):
    flags = ("conformance", "--backend", "cpu", "--junit", tmp_path / "cases.xml")
    code = "import sys; from spritecast._cli import main; main(sys.argv[1:])"  # with no exit status
    run(sys.executable, "-c", code, *flags, env=released_python)
    cases = list(ElementTree.parse(tmp_path / "cases.xml").iter("testcase"))
    failures = {case.get("name"): case[0].get("message") for case in cases if len(case)}
    assert (len(cases), failures.keys()) == (CASES, CHANGED.keys()), failures
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split())
    assert [words for words in CHANGED.values() if words not in changelog] == []


def test_its_python_client_passes_its_tests(release, released_python):
    paths = [f"tests/clients/test_python_{part}.py" for part in ("scene", "sprites", "textures")]
    if not hasattr(matplotlib.colormaps, "get_cmap"):  # That test itself needs Matplotlib 3.6.
        paths += ["--deselect", f"{paths[1]}::test_matplotlib_colormaps"]
    run(
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "-m",
        "not gl",
        *paths,
        cwd=release,
        env=released_python,
    )


def test_its_python_client_drops_and_reconnects(released_python, start_server):
    server = start_server("--backend", "cpu")
    code = """if True:
        import os, sys, numpy as np, spritecast as sc
        assert sc.__file__.startswith(os.environ["PYTHONPATH"])
        with sc.connect(sys.argv[1], drop=True, reconnect=True) as scene:
            sprites = scene.create("a", np.zeros((100_000, 3)))
            for step in range(20):
                sprites.update(np.full((100_000, 3), step))
    """
    run(sys.executable, "-c", code, server.address, env=released_python)
    assert (server.connect().call("get", id="a")["sprites"]["position"] == 19).all()


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


def changed_since(release, pattern):
    """Those of its files that differ today. The others are run by the tests of today's."""
    paths = [path.relative_to(release) for path in sorted(release.glob(pattern))]
    assert paths
    today = {path: (ROOT / path).read_bytes() for path in paths if (ROOT / path).exists()}
    return [release / path for path in paths if (release / path).read_bytes() != today.get(path)]


def test_its_python_examples_with_todays_client(release, server_path, tmp_path):
    for example in changed_since(release, "clients/examples/[!_]*.py"):
        flags = ("--steps", 12, "--scale", 0.4, "--picture", "a.png")
        run(sys.executable, example, *flags, cwd=tmp_path)
        assert len(np.unique(pixels(tmp_path / "a.png").copy().view("V3"))) > 300, example


def test_the_samples_of_its_manual_with_todays_client(release, server_path, tmp_path):
    todays = {program(page).replace("\n", "") for page in ROOT.glob("docs/*.md")}
    for page in changed_since(release, "docs/*.md"):
        if program(page).replace("\n", "") not in todays:
            run(sys.executable, "-c", program(page), cwd=tmp_path)


def test_its_mpi_examples_with_todays_client(release, start_server, tmp_path):
    folder, server = release / "clients/examples/mpi", start_server("--backend", "cpu")
    mpiexec(2, folder / "one_window.py", "--connect", server.address, "--steps", 3, cwd=tmp_path)
    assert server.connect().call("stats")["sprites"] == 200 * 200
    mpiexec(2, folder / "merged.py", "a.png", "--stars", 20_000, "--frames", 1, cwd=tmp_path)
    (picture,) = tmp_path.glob("*.png")
    assert (pixels(picture).max(axis=2) > 60).sum() > 30_000


def test_its_notebook_with_todays_client(release, server_path, tmp_path):
    cells = json.loads((release / "clients/examples/notebook/tour.ipynb").read_text())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    run(sys.executable, "-c", "\n".join([*code, "scene.screenshot('a.png')"]), cwd=tmp_path)
    assert 0.1 < pixels(tmp_path / "a.png").any(axis=2).mean() < 0.7


@pytest.mark.parametrize(
    ("example", "library", "objects"),
    [
        ("c/lorenz.c", "release", {"lorenz": 30_000}),
        ("c/lorenz.c", "today's", {"lorenz": 30_000}),
        ("fortran/vortices.f90", "today's", {"dye": 60_000, "cores": 3}),
    ],
)
def test_its_compiled_examples(release, start_server, tmp_path, example, library, objects):
    clients = (release if library == "release" else ROOT) / "clients"
    sources = [release / "clients/examples" / example]
    if example.endswith(".f90"):
        sources.insert(0, clients / "fortran/spritecast.f90")
    sources += (clients / "c/src").glob("*.c") if library == "release" else [LIBRARY]
    flags = [f"-I{clients / 'c/include'}", *msgpack_flags(), "-pthread", "-lm"]
    run("gfortran", *sources, *flags, "-o", "example", cwd=tmp_path)
    server = start_server("--backend", "cpu", "--size", "320x180")
    run(tmp_path / "example", server.address, tmp_path / "a.png")
    wire = server.connect()
    assert {item["id"]: item["count"] for item in wire.call("list")["objects"]} == objects
    assert wire.call("stats")["steps"] == 200
    assert 0.05 < pixels(tmp_path / "a.png").any(axis=2).mean() < 0.6
