"""Finding, starting and ending a server."""

import gc
import os
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from urllib.error import URLError
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import numpy as np
import psutil
import pytest

import spritecast as sc
from support.scenes import eventually, flat_scene, is_running, run_script


def test_closing_or_dropping_a_scene_ends_its_server():
    with flat_scene() as scene:
        assert is_running(scene.pid)
    assert not is_running(scene.pid)
    with pytest.raises(sc.Disconnected, match="closed"):
        scene.step()
    scene = flat_scene()
    pid, sprites = scene.pid, scene.create("a", (0, 0))
    del scene
    gc.collect()
    assert sprites.get()["count"] == 1
    del sprites
    eventually(lambda: not is_running(pid))


def test_a_server_outlives_the_thread_that_spawned_it():
    with ThreadPoolExecutor(1) as pool:
        scene = pool.submit(flat_scene).result()
    with scene:
        assert not scene.wait(0.2) and scene.list() == {}


@pytest.mark.parametrize("headless", [True, False], ids=["asked", "dead display"])
def test_a_headless_server_dies_with_its_parent_even_if_a_fork_lives(headless):
    code = f"""
        import os, time
        scene = sc.spawn(headless={headless}, backend="cpu")
        child = os.fork()
        if not child:
            os.closerange(1, 3)
            time.sleep(60)
            os._exit(0)
        print(scene.pid, child, scene.headless, flush=True)
        os.kill(os.getpid(), 9)
    """
    result = run_script(code, env={**os.environ, "DISPLAY": "not a display"})
    server, child, is_headless = result.stdout.split()
    try:
        assert is_headless == "True"
        eventually(lambda: not is_running(int(server)))
    finally:
        os.kill(int(child), signal.SIGKILL)


def test_a_fork_cannot_use_or_break_its_parents_scene():
    code = """
        import os, sys
        with sc.spawn(headless=True, backend="cpu") as scene:
            if not os.fork():
                scene.step()
            os.wait()
            print(scene.list())
    """
    result = run_script(code, check=True)
    assert "does not survive a fork" in result.stderr and result.stdout == "{}\n"


def test_the_window_of_show_outlives_its_script(display):
    code = """
        scene = sc.show([[0, 0, 0], [1, 1, 0]])
        print(scene.pid, scene.address)
    """
    pid, address = run_script(code, check=True).stdout.split()
    try:
        with sc.connect(address) as scene:
            assert not scene.wait(0.3) and scene.list() == {"points": 2}
    finally:
        os.kill(int(pid), signal.SIGTERM)


@pytest.mark.parametrize("count", [1, 30, 100_000])
def test_show_picks_a_sensible_size(count, caplog):
    with sc.show(np.random.default_rng(0).normal(size=(count, 3)) * 1e9) as scene:
        lit = scene.screenshot()[..., :3].any(axis=2)
    assert 100 < lit.sum() < lit.size / 4
    assert "no display" in caplog.text


def test_a_token_is_in_no_command_line():
    with flat_scene(token="a-long-enough-secret") as scene:
        assert "secret" not in " ".join(psutil.Process(scene.pid).cmdline())
        with pytest.raises(sc.Error, match="token"):
            sc.connect(scene.address)


def test_a_killed_server_is_explained():
    with flat_scene() as scene:
        os.kill(scene.pid, signal.SIGKILL)
        with pytest.raises(sc.Disconnected, match="killed by signal 9"):
            scene.sync()


def test_a_server_that_does_not_start_says_why(tmp_path):
    with pytest.raises(sc.Error, match=r"did not start.*absent\.scast"):
        sc.spawn(play=tmp_path / "absent.scast")


def test_the_search_for_the_server(server_path, tmp_path, monkeypatch):
    monkeypatch.setenv("SPRITECAST_SERVER", str(tmp_path / "absent"))
    with pytest.raises(sc.Error, match=r"SPRITECAST_SERVER is .*absent"):
        sc.spawn()
    monkeypatch.delenv("SPRITECAST_SERVER")
    monkeypatch.setattr("sys.executable", str(tmp_path / "python"))
    monkeypatch.setattr("spritecast._server_process.__file__", str(tmp_path / "_server_process.py"))
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    with pytest.raises(sc.Error, match="cannot find spritecast-server"):
        sc.spawn()
    for folder in (tmp_path / "path", tmp_path, tmp_path / "_bin"):
        folder.mkdir(exist_ok=True)
        (folder / "spritecast-server").symlink_to(server_path)
        with flat_scene() as scene:
            assert psutil.Process(scene.pid).cmdline()[0] == str(folder / "spritecast-server")


def test_missing_libraries_are_named_with_their_packages(tmp_path, monkeypatch):
    """The stand-in is linked against two libraries that are then deleted."""
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    names = ["libspng.so.99", "libuv.so.99"]
    for name in names:
        command = ["cc", "-shared", f"-Wl,-soname,{name}", "main.c", "-o", name]
        subprocess.run(command, cwd=tmp_path, check=True)
    subprocess.run(["cc", "main.c", "-Wl,--no-as-needed", *names], cwd=tmp_path, check=True)
    for name in names:
        (tmp_path / name).unlink()
    monkeypatch.setenv("SPRITECAST_SERVER", str(tmp_path / "a.out"))
    with pytest.raises(sc.Error, match="apt-get install libspng0 libuv1"):
        sc.spawn()


def test_spawn_shares_memory_and_leaves_no_socket_behind(tmp_path, monkeypatch):
    too_deep = tmp_path / ("x" * 120)
    too_deep.mkdir()
    with tempfile.TemporaryDirectory() as short:
        for folder, is_shared in ((short, True), (too_deep, False)):
            monkeypatch.setattr(tempfile, "tempdir", str(folder))
            with flat_scene() as scene:
                maps = [region.path for region in psutil.Process(scene.pid).memory_maps()]
                assert any("memfd" in path for path in maps) == is_shared
                assert scene.address.startswith("127.0.0.1:") and scene.list() == {}
            assert not os.listdir(folder)


def test_it_runs_without_what_windows_lacks():
    code = """if True:
        import os, select, signal, socket, numpy
        lacking = {
            os: "fork register_at_fork pread getuid killpg",
            select: "poll epoll",
            signal: "SIGKILL SIGSTOP SIGALRM",
            socket: "AF_UNIX MSG_DONTWAIT MSG_WAITALL recv_fds",
        }
        import subprocess
        for module, names in lacking.items():
            for name in names.split():
                delattr(module, name)
        socket.socket.sendmsg = None
        import spritecast as sc
        for drop in (False, True):
            with sc.spawn(headless=True, backend="cpu", size=(640, 480), drop=drop) as scene:
                scene.create("a", numpy.zeros((100_000, 3)))
                assert scene.screenshot()[240, 320].tolist() == [255] * 4
    """
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)


def test_a_desktop_with_no_window_gets_the_page(monkeypatch):
    opened = []
    monkeypatch.setattr("spritecast._open_scene._IS_DESKTOP", True)
    monkeypatch.setattr("webbrowser.open", opened.append)
    with sc.spawn(backend="cpu") as scene:
        assert opened == [scene.web()]
        page = build_opener(ProxyHandler({}), HTTPCookieProcessor()).open(opened[0], timeout=30)
        assert page.status == 200
    with pytest.raises(URLError):
        build_opener(ProxyHandler({})).open(opened[0], timeout=30)
