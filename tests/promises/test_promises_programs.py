"""Programs written for the first release keep working."""

import json
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from clients.test_mpi import mpiexec
from support.native import ROOT, msgpack_flags, run

# That suite compares whole screenshots, though its own rule is that a client ignores the keys that
# it does not know. A screenshot now has `frame`, a new number each time.
CONFORMANCE = """
import sys
from spritecast._cli import main
from spritecast._conformance import connection

def decode(read, whole=connection.decode):
    match message := whole(read):
        case [1, _, _, {"format": _} as picture]:
            del picture["frame"]
    return message

connection.decode = decode
main(sys.argv[1:])
"""
NO_LONGER_REFUSED = {"the key size": "[1, 2, 3]"}  # Three sizes are an ellipsoid's diameters.


def test_its_conformance_suite(first_python, tmp_path):
    flags = ("conformance", "--backend", "cpu", "--junit", tmp_path / "cases.xml")
    run(sys.executable, "-c", CONFORMANCE, *flags, env=first_python)
    cases = list(ElementTree.parse(tmp_path / "cases.xml").iter("testcase"))
    failures = {case.get("name"): case[0].get("message") for case in cases if len(case)}
    assert (len(cases), failures.keys()) == (334, NO_LONGER_REFUSED.keys()), failures
    assert all(value in failures[name] for name, value in NO_LONGER_REFUSED.items())


def test_its_python_client_passes_its_tests(first, first_python):
    # That one test wants the server to have no key that the client lacks.
    chosen = ("-m", "not gl", "-k", "not test_the_keywords_are_the_servers")
    paths = [f"tests/clients/test_python_{part}.py" for part in ("scene", "sprites", "textures")]
    run(sys.executable, "-m", "pytest", "-q", *chosen, *paths, cwd=first, env=first_python)


def test_its_python_client_drops_and_reconnects(first_python, start_server):
    server = start_server("--backend", "cpu")
    code = """if True:
        import sys, numpy as np, spritecast as sc
        assert not hasattr(sc.Scene, "slider")
        with sc.connect(sys.argv[1], drop=True, reconnect=True) as scene:
            sprites = scene.create("a", np.zeros((100_000, 3)))
            for step in range(20):
                sprites.update(np.full((100_000, 3), step))
    """
    run(sys.executable, "-c", code, server.address, env=first_python)
    assert (server.connect().call("get", id="a")["sprites"]["position"] == 19).all()


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGB"))


@pytest.mark.parametrize(
    "name",
    ["collisions", "field", "forest", "fountain", "lammps_impact", "mesa_flock", "rebound_disc"],
)
def test_its_python_examples_with_todays_client(first, server_path, tmp_path, name):
    example = first / "clients/examples" / f"{name}.py"
    run(sys.executable, example, "--steps", 12, "--picture", "a.png", cwd=tmp_path)
    assert len(np.unique(pixels(tmp_path / "a.png")[::3, ::3].copy().view("V3"))) > 200


def test_its_mpi_examples_with_todays_client(first, start_server, tmp_path):
    folder, server = first / "clients/examples/mpi", start_server("--backend", "cpu")
    mpiexec(2, folder / "one_window.py", "--connect", server.address, "--steps", 3, cwd=tmp_path)
    assert server.connect().call("stats")["sprites"] == 200 * 200
    mpiexec(2, folder / "merged.py", "a.png", "--stars", 20_000, "--frames", 1, cwd=tmp_path)
    (picture,) = tmp_path.glob("*.png")
    assert (pixels(picture).max(axis=2) > 60).sum() > 30_000


def test_its_notebook_with_todays_client(first, server_path, tmp_path):
    cells = json.loads((first / "clients/examples/notebook/tour.ipynb").read_text())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    run(sys.executable, "-c", "\n".join([*code, "scene.screenshot('a.png')"]), cwd=tmp_path)
    assert 0.1 < pixels(tmp_path / "a.png").any(axis=2).mean() < 0.7


@pytest.mark.parametrize(
    ("example", "library", "objects"),
    [
        ("c/lorenz.c", "first", {"lorenz": 30_000}),
        ("c/lorenz.c", "today's", {"lorenz": 30_000}),
        ("fortran/vortices.f90", "today's", {"dye": 60_000, "cores": 3}),
    ],
)
def test_its_compiled_examples(first, start_server, tmp_path, example, library, objects):
    clients = (first if library == "first" else ROOT) / "clients"
    sources = [first / "clients/examples" / example]
    if example.endswith(".f90"):
        sources.insert(0, clients / "fortran/spritecast.f90")
    sources += (clients / "c/src").glob("*.c")
    flags = [f"-I{clients / 'c/include'}", *msgpack_flags(), "-pthread", "-lm"]
    run("gfortran", *sources, *flags, "-o", "example", cwd=tmp_path)
    server = start_server("--backend", "cpu", "--size", "320x180")
    run(tmp_path / "example", server.address, tmp_path / "a.png")
    wire = server.connect()
    assert {item["id"]: item["count"] for item in wire.call("list")["objects"]} == objects
    assert wire.call("stats")["steps"] == 200
    assert 0.05 < pixels(tmp_path / "a.png").any(axis=2).mean() < 0.6
