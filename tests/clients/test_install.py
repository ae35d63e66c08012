"""`pip install` in each documented way, into a new environment outside the checkout."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SPAWN = """
import os, spritecast as sc
with sc.spawn(headless=True, size=(8, 8)) as scene:
    scene.create("a", (0, 0), color="red")
    print(scene.screenshot()[4, 4].tolist(), os.readlink(f"/proc/{scene.pid}/exe"))
"""

pytestmark = pytest.mark.timeout(600)


def run(*command, check=True, cwd="/", **variables):
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("SPRITECAST_", "PYTHONPATH"))}
    env = kept | {"PATH": "/usr/local/bin:/usr/bin:/bin"} | variables
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture
def source(tmp_path):
    """A repository of the checkout's files as they are now, committed or not."""
    folder = tmp_path / "source"
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", folder)
    run("git", "add", ".", cwd=folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    run("git", *identity, "-c", "commit.gpgsign=false", "commit", "-m", "Copy", cwd=folder)
    return folder


def pip(python, *arguments, **options):
    """Needs no network: the build tools and the dependencies are this environment's."""
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    return run(python, "-m", "pip", *arguments, *offline, **options)


def new_environment(folder):
    """It sees this environment's packages, but not its `.pth` files, and so not its spritecast."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/python*/site-packages")
    (packages / "outer.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def assert_works(python):
    pixel, _, server = run(python, "-c", SPAWN).stdout.strip().rpartition(" ")
    assert pixel == "[255, 0, 0, 255]"
    assert Path(server).is_relative_to(python.parents[1])
    assert "serve" in run(python.with_name("spritecast"), "--help").stdout


@pytest.mark.slow
def test_a_wheel_a_path_and_a_git_url_each_hold_the_server(source, tmp_path):
    # The first two share a build folder, so that the server is compiled twice and not three times.
    quick = {"SKBUILD_CMAKE_ARGS": "-DCMAKE_C_FLAGS_RELEASE=-O0"}
    shared = quick | {"SKBUILD_BUILD_DIR": str(tmp_path / "build")}
    pip(sys.executable, "wheel", source, "--wheel-dir", tmp_path, **shared)
    (wheel,) = tmp_path.glob("spritecast-*-py3-none-linux_*.whl")
    routes = {
        "wheel": (wheel, {}),
        "path": (source, shared),
        "git": (f"git+file://{source}", quick | {"CMAKE_ARGS": "-DSPRITECAST_GL=OFF"}),
    }
    pythons = {name: new_environment(tmp_path / name) for name in routes}
    for name, (target, variables) in routes.items():
        pip(pythons[name], "install", "--ignore-installed", target, **variables)
    shutil.rmtree(source)
    shutil.rmtree(tmp_path / "build")
    for python in pythons.values():
        assert_works(python)


def test_the_client_alone_needs_no_compiler(source, tmp_path, start_server):
    python = new_environment(tmp_path / "client")
    bare = {"PATH": str(tmp_path / "nothing")}
    pip(python, "install", "--ignore-installed", source, SPRITECAST_CLIENT_ONLY="1", **bare)
    assert "cannot find spritecast-server" in run(python, "-c", SPAWN, check=False, **bare).stderr
    code = "import sys, spritecast as sc; print(sc.connect(sys.argv[1]).list())"
    address = start_server("--backend", "cpu").address
    assert run(python, "-c", code, address).stdout == "{}\n"
    dropping = code.replace("[1]", "[1], drop=True")
    refusal = run(python, "-c", dropping, address, check=False, **bare).stderr
    assert "drop and reconnect need spritecast-journal" in refusal


def test_a_missing_library_names_the_packages_to_install(source, tmp_path):
    hidden = {"PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    result = pip(sys.executable, "wheel", source, "--wheel-dir", tmp_path, check=False, **hidden)
    assert result.returncode and "libuv1-dev" in result.stdout + result.stderr


def test_an_old_libuv_is_refused_by_its_version(tmp_path):
    (tmp_path / "libuv.pc").write_text("Name: libuv\nDescription:\nVersion: 1.43.0\n")
    command = shutil.which("cmake"), "-S", ROOT, "-B", tmp_path / "build"
    result = run(*command, check=False, PKG_CONFIG_PATH=str(tmp_path))
    assert result.returncode
    assert "libuv 1.44 or later is needed, and this system has 1.43.0" in result.stderr
