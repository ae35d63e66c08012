"""The Fortran module against a real server. The calls are in native/driver.f90."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from support.native import ROOT, STRICT, build_sanitized, outcomes, run

XYZ = np.arange(1, 13).reshape(4, 3)
TOKEN = "a-long-enough-secret"
KINDS = {
    "usual": [],
    "integer-8": ["-fdefault-integer-8"],
    "real-8": ["-fdefault-real-8"],
    "both": ["-fdefault-integer-8", "-fdefault-real-8"],
    "double-8": ["-fdefault-real-8", "-fdefault-double-8"],
    "all": ["-fdefault-integer-8", "-fdefault-real-8", "-fdefault-double-8"],
}
TRAPS = "-ffpe-trap=invalid,zero,overflow,underflow,denormal"


@pytest.fixture(scope="module", params=KINDS)
def done(request, sanitized_library, start_lasting_server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fortran")
    sources = [ROOT / "clients/fortran/spritecast.f90", Path(__file__).parent / "native/driver.f90"]
    compiler = ["gfortran", "-std=f2008", "-fcheck=bounds", TRAPS, *KINDS[request.param]]
    if KINDS[request.param]:  # Sanitizers make these slow to compile, and leaks show without.
        run(*compiler, *STRICT, "-c", *sources, cwd=folder)
        sources = [f"{path.stem}.o" for path in sources]
    driver = build_sanitized(folder, sanitized_library, compiler, *sources)
    server = start_lasting_server(env={"SPRITECAST_TOKEN": TOKEN})
    program = subprocess.run([driver, server.address], cwd=folder, capture_output=True, text=True)
    assert program.returncode == 0, program.stderr
    wire = server.connect()
    wire.call("hello", token=TOKEN)
    return SimpleNamespace(
        results=outcomes(program.stdout), log=program.stderr, wire=wire, folder=folder
    )


@pytest.mark.parametrize(
    ("id", "rows"),
    [
        *[(id, XYZ) for id in ("double", "single", "section", "separate", "components")],
        ("flat", XYZ * [1, 1, 0]),
        ("empty", XYZ[:0]),
        ("rows", XYZ[[3, 1, 2, 3, 0]]),
        *[(id, XYZ[[0, 3, 2, 3]]) for id in ("numbered", "named")],
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_positions(done, id, rows):
    np.testing.assert_allclose(done.wire.call("get", id=id)["sprites"]["position"], rows, atol=1e-5)


def test_a_steps_values_can_be_read_back(done):
    assert done.wire.call("series", name="energy")["values"].tolist() == [-2.5, -5]


def test_values_are_indexed_by_x_and_then_by_y_from_the_top(done):
    levels = done.wire.picture()[:2, 40:45, 0] / 17
    assert levels.tolist() == [[0, 1, 2, 3, 4], [5, 6, 7, 8, 15]]


def test_columns_and_named_values(done):
    got = done.wire.call("get", id="all")
    expected = {
        "size": XYZ[:, 0],
        "color": np.c_[XYZ, [255] * 4],
        "value": XYZ[:, 1],
        "rotation": XYZ[:, 2],
        "spin": [1, 2, 3, 4],
        "frame": [4, 3, 2, 1],
        "lifetime": XYZ[:, 0] + 1,
        "drift": XYZ[::-1],
    }
    for name, values in expected.items():
        np.testing.assert_allclose(got["sprites"][name], values, atol=1e-5, err_msg=name)
    style = {"shape": "square", "visible": False, "opacity": 0.5, "range": [1, 2]}
    assert {key: got["style"][key] for key in style} == style
    assert [color[:3] for color in got["style"]["colormap"]] == [[1, 0, 0], [0, 0, 1]]
    assert got["transform"]["scale"] == 2
    rows = done.wire.call("get", id="rows")
    assert (rows["sprites"]["size_px"].tolist(), rows["style"]["shape"]) == (
        [1, 2, 3, 4, 5],
        "disc",
    )


def test_links_texts_data_and_nested_values(done):
    got = done.wire.call("get", id="molecule")
    assert got["sprites"]["text"] == list("abcd")
    assert got["sprites"]["mirror_x"].tolist() == [0, 0, 1, 1]
    assert got["sprites"]["weight"].tolist() == XYZ[:, 0].tolist()
    assert got["sprites"]["direction"].tolist() == XYZ.tolist()
    assert got["data"]["charge"].tolist() == XYZ[:, 1].tolist()
    assert got["data"]["element"] == ["C", "O", "Cl", ""]
    assert got["data"]["seen"]["times"].tolist() == XYZ[:, 0].tolist()
    assert got["data"]["track"]["integers"].tolist() == [7, 8, 0, 0]
    assert got["data"]["track"]["missing"].tolist() == [0, 0, 1, 1]
    assert (got["links"]["shape"], got["style"]["layer"]) == ("rod", -1)
    assert got["style"]["where"] == {"charge": {"min": 3}, "element": {"in": ["C", "O"]}}


def test_values_have_any_length_and_integers_are_exact(done):
    odd, got = 2**53 + 1, done.wire.call("get", id="long")
    assert got["sprites"]["position"][:, 0].tolist() == [0, 6001]
    assert got["style"]["text"] == "c" * 1025
    assert got["style"]["where"] == {
        "serial": {"min": odd, "not": [*range(odd + 1, odd + 3001)]},
        "name": {"in": ["a" * 4000, "", "bb"]},
    }
    assert done.results["serials"] == (0, f"{odd} {odd + 6001} {odd} -1")


def test_strange_numbers_arrive_and_spring_no_trap(done):
    got = done.wire.call("get", id="strange")
    np.testing.assert_array_equal(got["data"]["single"][1:], [2.0**-149, -np.inf, -1.5])
    assert sorted(got["style"]["where"]["single"]["in"]) == [-1.5, 2.0**-149]


def test_events_and_answers(done):
    assert done.results["event"] == (0, "control dt 0.50")
    assert done.results["quiet"] == (0, "")
    assert done.results["pairs"] == (0, "0 1 2 3")
    assert done.results["elements"] == (0, "3 1 2 7 5 6")
    assert done.results["meshes"] == (0, "1")


def test_texture_and_screenshot(done):
    with Image.open(done.folder / "a.png") as picture:
        assert picture.convert("RGB").getcolors() == [(32 * 16, (0, 255, 0))]


@pytest.mark.parametrize(
    ("label", "status", "cause"),
    [
        ("sync", 0, ""),
        ("count", 1, "value: 3 rows, but another column has 4"),
        ("transposed", 1, "as in (3, n)"),
        ("lengths", 1, "position: x, y and z must have one length"),
        ("offset", 1, "offset: it is negative"),
        ("kept", 3, "not connected"),
        ("old", 1, "not: this long value is no longer kept"),
        ("title", 2, "got 20000"),
        ("strange", 2, "invalid_argument"),
        ("typo", 2, "siez"),
        ("close", 2, "not_found: update: "),
    ],
)
def test_stat_and_error(done, label, status, cause):
    assert done.results[label][0] == status
    assert cause in done.results[label][1]


def test_without_stat_a_repeated_failure_is_logged_once(done):
    assert done.log == "spritecast: not connected\n"
