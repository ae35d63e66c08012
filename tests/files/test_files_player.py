"""`spritecast show` as a player, steered as a person would."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest

import spritecast as sc
from spritecast._files import showing
from spritecast._files.model.table import Hints
from spritecast._files.playback.player import Player
from spritecast._files.sources.file_series import open_source
from spritecast._files.style.options import StyleOptions
from support.files import dump
from support.scenes import eventually

FRAMES = [
    dump("id type x y z heat", f"1 1 {k} 2 1 5", "2 2 -4 18 2 7", step=100 * k) for k in range(6)
]


@pytest.fixture
def path(write):
    return write("a.dump", "".join(FRAMES))


@contextmanager
def playing(scene, source, fps=100, **options):
    """Gives the faults that the player reports."""
    faults = []
    with sc.connect(scene.address) as own:
        player = Player(source, StyleOptions())
        player.open(own)

        def play():
            with suppress(sc.Disconnected):
                player.play(fps, on_fault=faults.append, **options)

        thread = threading.Thread(target=play)
        thread.start()
        yield faults
    thread.join()


def source_of(path):
    return open_source([str(path)], Hints())


def timeline(scene):
    return scene.call("panel")["timeline"] or {}


def frame_on_show(scene):
    return scene.get(next(iter(scene.list())))["sprites"]["position"][0, 0]


def reaches(scene, k):
    eventually(lambda: timeline(scene).get("label") == f"timestep {100 * k}")
    eventually(lambda: timeline(scene)["step"] == frame_on_show(scene) == k)


def test_pause_step_and_seek(shown, path):
    with playing(shown, source_of(path), fps=0.01):
        eventually(lambda: timeline(shown).get("steps") == 6)
        shown.input("key", key="space")
        shown.input("seek", step=4)
        reaches(shown, 4)
        for key, k in (("left", 3), ("left", 2), ("right", 3)):
            shown.input("key", key=key)
            reaches(shown, k)
        assert not shown.call("panel")["playing"]


def test_a_pause_holds_and_speed_counts(shown, path):
    with playing(shown, source_of(path), fps=0.1):
        eventually(lambda: timeline(shown).get("steps") == 6)
        shown.input("seek", playing=False, rate=1000)
        time.sleep(0.2)
        assert frame_on_show(shown) == 0
        shown.input("seek", playing=True)
        reaches(shown, 5)
        eventually(lambda: not shown.call("panel")["playing"])
        shown.input("seek", playing=True, rate=1)
        reaches(shown, 0)


def test_the_first_frame_does_not_wait_for_the_index(shown, path):
    source, gate = source_of(path), threading.Event()

    def index():
        for load in source.index():
            yield load
            gate.wait(30)

    with playing(shown, replace(source, index=index)):
        assert frame_on_show(shown) == 0
        gate.set()
        reaches(shown, 5)


def test_a_damaged_frame_pauses_and_can_be_passed(shown, write):
    path = write("a.dump", "".join(FRAMES).replace("1 1 3 2", "1 1 oops 2"))
    with playing(shown, source_of(path)) as faults:
        assert "line 43, x: 'oops' is not a number" in str(eventually(lambda: faults)[0])
        eventually(lambda: not shown.call("panel")["playing"])
        shown.input("seek", playing=True)
        reaches(shown, 5)


def test_a_file_shown_twice_has_its_own_numbers(shown, path):
    for _ in range(2):
        with playing(shown, source_of(path)):
            reaches(shown, 5)
            assert timeline(shown)["steps"] == 6
        eventually(lambda: not timeline(shown))


def test_follow_plays_what_a_job_adds(shown, write):
    path = write("a.dump", FRAMES[0] + FRAMES[1])
    words = ["-m", "spritecast", "show", path, "--follow", "--connect", shown.address]
    with subprocess.Popen([sys.executable, *words], stderr=subprocess.PIPE, text=True) as show:
        try:
            reaches(shown, 1)
            with path.open("a") as file:
                file.write(FRAMES[2])
            reaches(shown, 2)
            shown.input("seek", step=0, playing=False)
            reaches(shown, 0)
        finally:
            show.terminate()
        assert "Traceback" not in show.communicate()[1]


def test_a_scene_is_closed_while_its_player_asks_why_the_server_went(path, monkeypatch):
    faults, asking, closed = [], threading.Event(), threading.Event()
    monkeypatch.setattr(threading, "excepthook", faults.append)
    scene = sc.spawn(headless=True)
    child = scene._context.process._child
    wait = child.wait

    def wait_until_closed(seconds):
        if threading.current_thread().name == "spritecast-player":
            asking.set()
            closed.wait(30)
        return wait(seconds)

    monkeypatch.setattr(child, "wait", wait_until_closed)
    monkeypatch.setattr(
        Player, "_update_timeline", lambda _: (child.kill(), wait(30), scene.list())
    )
    before = set(threading.enumerate())
    showing.show(path, lambda: scene, {})
    assert asking.wait(30)
    (player,) = (t for t in set(threading.enumerate()) - before if t.name == "spritecast-player")
    scene.close()
    closed.set()
    player.join()
    assert not faults
