"""`cmake --install`, then the C and Fortran examples built elsewhere, as the docs show."""

import re
import shutil

import numpy as np
import pytest
from PIL import Image

from support.native import ROOT, STRICT, pkg_config, run


@pytest.fixture(scope="module")
def prefix(server_path, tmp_path_factory):
    """An installation that was moved afterwards, so that no path in it can be absolute."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", server_path.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


def installed(prefix, *words):
    (package,) = prefix.rglob("spritecast.pc")
    return pkg_config(*words, "spritecast", env={"PKG_CONFIG_PATH": package.parent})


def by_cmake(prefix, folder, name):
    options = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_BUILD_TYPE=Release"]
    run("cmake", "-S", folder, "-B", folder / "build", *options)
    run("cmake", "--build", folder / "build")
    return folder / "build" / name


def by_pkg_config(prefix, folder, name):
    if (folder / f"{name}.c").exists():
        command = ["cc", f"{name}.c"]
    else:
        command = ["gfortran", *installed(prefix, "--variable=fortran_module"), f"{name}.f90"]
    run(*command, "-O2", *STRICT, *installed(prefix, "--cflags", "--libs"), "-o", name, cwd=folder)
    return folder / name


@pytest.mark.parametrize("build", [by_cmake, by_pkg_config])
@pytest.mark.parametrize(
    ("language", "name", "objects"),
    [("c", "lorenz", {"lorenz": 30_000}), ("fortran", "vortices", {"dye": 60_000, "cores": 3})],
)
def test_example(prefix, start_server, tmp_path, build, language, name, objects):
    folder = shutil.copytree(ROOT / "clients/examples" / language, tmp_path / "example")
    server = start_server("--size", "320x180")
    run(build(prefix, folder, name), server.address, tmp_path / "picture.png")

    wire = server.connect()
    assert {item["id"]: item["count"] for item in wire.call("list")["objects"]} == objects
    assert (wire.call("stats")["steps"], wire.call("stats")["non_finite"]) == (200, 0)
    with Image.open(tmp_path / "picture.png") as picture:
        assert 0.05 < np.asarray(picture.convert("RGB")).any(axis=2).mean() < 0.6


def test_the_server_is_installed(prefix):
    assert "spritecast" in run(prefix / "bin/spritecast-server", "--version")


def test_the_static_library_has_only_its_own_names(prefix):
    (library,) = prefix.rglob("libspritecast.a")
    names = re.findall(r"^\w+ \w (\w+)$", run("nm", "-g", "--defined-only", library), re.MULTILINE)
    assert "scast_connect" in names and all(name.startswith("scast_") for name in names)


def test_cpp_can_use_the_header(prefix, start_server, tmp_path):
    (tmp_path / "main.cpp").write_text("""
        #include <spritecast.h>
        int main(int, char **argv) {
            scast_options options{};
            options.address = argv[1];
            scast_client *client = scast_connect(&options);
            scast_arg args[] = {scast_number("time", 7), scast_number("rate", 0), {}};
            return scast_call(client, "clock", args) || scast_close(client);
        }""")
    flags = installed(prefix, "--cflags", "--libs")
    run("c++", "-std=c++11", "-pedantic", *STRICT, "main.cpp", *flags, cwd=tmp_path)
    server = start_server()
    run(tmp_path / "a.out", server.address)
    assert server.connect().call("clock") == {"time": 7, "rate": 0}


@pytest.mark.slow
def test_the_client_builds_alone_and_exports_only_its_header(tmp_path):
    options = ["-DBUILD_SHARED_LIBS=ON", "-DCMAKE_BUILD_TYPE=Unoptimised"]
    run("cmake", "-S", ROOT / "clients/c", "-B", tmp_path, *options)
    run("cmake", "--build", tmp_path, "--parallel", 2)
    library = tmp_path / "libspritecast.so"
    header = (ROOT / "clients/c/include/spritecast.h").read_text()
    exported = [
        line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()
    ]
    assert "scast_connect" in exported
    for_fortran = ["scast_private_hold", "scast_private_read"]
    assert [name for name in exported if f"{name}(" not in header] == for_fortran
    needed = re.findall(r"NEEDED +lib(\w+)", run("objdump", "-p", library).replace("-", ""))
    assert sorted(needed) == ["c", "m", "msgpackc"]
