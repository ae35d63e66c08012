"""A viewer never harms the job: not when it is stopped or full, nor when the job is interrupted."""

import itertools
import os
import resource
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import spritecast as sc
from spritecast import _server_process
from spritecast._wire import connection, event_dispatch
from support.long_jobs import FLAGS, fill_link, flood_with_events, frozen, memory_under
from support.scenes import eventually, flat_scene, run_script

COUNT, STEPS = 100_000, 60


@pytest.fixture(scope="module")
def lasting_server(start_lasting_server):
    return start_lasting_server(*FLAGS)


@pytest.fixture
def server(lasting_server):
    with sc.connect(lasting_server.address) as scene:
        scene.clear()
    return lasting_server


def resize_and_restyle(scene, points, step):
    scene.update("a", points[: COUNT - step])
    scene.update("a", opacity=1 - step / 200)


def in_a_batch(scene, points, step):
    with scene.batch():
        scene.create("a", points)
        scene.texture("t", np.zeros((256, 256, 4), np.uint8))
        scene.clock(time=step)


def under_new_names(scene, points, step):
    scene.remove(prefix="a")
    scene.create(f"a{step}" if step < STEPS - 1 else "a", points)


def everything_else(scene, points, step):
    scene.clear()
    scene.create("a", points)
    scene.camera(position=(step, 0, 9))
    scene.on("key", print)
    scene.off("key")
    scene.slider("step", 0, STEPS, step)
    scene.timeline(steps=step + 1)


def ring(scene, points, step):
    scene.update("a", capacity=COUNT)
    scene.append("a", points)
    scene["a"][-1].update(points[0])  # This needs its length.


STEPPERS = {
    "update": lambda scene, points, step: scene.update("a", points),
    "create": lambda scene, points, step: scene.create("a", points),
    "animate": lambda scene, points, step: scene["a"].animate(0, points),
    "slice": lambda scene, points, step: scene["a"][:].update(points),
    "indices": lambda scene, points, step: scene["a"][::-1].update(points),
    **{
        f.__name__: f
        for f in (resize_and_restyle, in_a_batch, under_new_names, everything_else, ring)
    },
}


@pytest.mark.parametrize(
    ("name", "is_ours"),
    [*((name, True) for name in STEPPERS), ("resize_and_restyle", False), ("indices", False)],
)
def test_drop_never_blocks_and_the_last_state_arrives(server, name, is_ours):
    """A wait for the stopped server would end in a time-out, which raises."""
    points = np.zeros((COUNT, 3), np.float32)
    with (
        sc.connect(server.address) as other,
        sc.connect(server.address, drop=True, timeout=9) as scene,
    ):
        (scene if is_ours else other).create("a", points)
        assert len(sprites := scene["a"]) == COUNT
        with frozen(server), memory_under((20 if is_ours else 45) * points.nbytes):
            for step in range(STEPS):
                points[:] = step
                STEPPERS[name](scene, points, step)
                scene.step()
        assert (sprites.get()["sprites"]["position"] == STEPS - 1).all()
        assert list(scene.list()) == ["a"]


def test_endless_small_calls_stay_in_bounded_memory(server):
    with sc.connect(server.address, drop=True) as scene:
        sprites = scene.create("a", np.zeros((500, 3)))
        steps = scene.stats()["steps"]
        with frozen(server):
            fill_link(scene)
            with memory_under(4 << 20):
                for step in range(20_000):
                    sprites[step % 500].update((step, 0))
                    scene.step()
        assert sprites.get()["sprites"]["position"][:, 0].tolist() == [*range(19_500, 20_000)]
        assert scene.stats()["steps"] == steps + 20_000


def test_with_drop_an_answer_is_waited_for_only_if_it_is_read(server):
    with sc.connect(server.address, drop=True, timeout=9) as scene:
        with frozen(server):
            camera = scene.camera(position=(1, 2, 3))
        assert camera["position"] == [1, 2, 3] and scene.camera(**camera) == scene.camera()


@pytest.mark.parametrize("options", [{}, {"drop": True}, {"reconnect": True}], ids=str)
def test_an_interrupt_at_any_line_leaves_the_scene_working(options):
    with ThreadPoolExecutor(1) as pool:  # Raising from a tracer spoils its thread's exc_info.
        pool.submit(interrupt_everywhere, options).result()


def interrupt_everywhere(options):
    """Each round is interrupted one line of the client later, until one runs to its end."""
    points = np.zeros((30_000, 3), np.float32)
    package = os.path.dirname(sc.__file__)

    def interrupt_at(lines):
        def trace(frame, event, _):
            if event == "line" and next(lines) == 0:
                raise KeyboardInterrupt
            return trace if frame.f_code.co_filename.startswith(package) else None

        return trace

    with flat_scene(timeout=9, **options) as scene:
        sprites = scene.create("a", points)
        for line in itertools.count(0, 1 if "SPRITECAST_SEEDS" in os.environ else 5):
            try:
                sys.settrace(interrupt_at(itertools.count(-line)))
                sprites.update(points)
                sprites[0].update((1.0, 1.0))
                with scene.batch():
                    scene.step()
                scene.sync()
                sys.settrace(None)
                break
            except KeyboardInterrupt:
                sys.settrace(None)
            sprites[1].update((line, 0))
            assert sprites.get()["sprites"]["position"][1, 0] == line
        assert line > 100


def test_an_interrupt_at_either_end_of_a_batch_leaves_none_open(server):
    """Even while its traceback lives on, as it does in a notebook."""

    def interrupt(*_):
        if next(events) == 0:
            raise KeyboardInterrupt

    kept = []
    with sc.connect(server.address) as scene:
        for moment in itertools.count():
            events = itertools.count(-moment)
            try:
                sys.setprofile(interrupt)
                with scene.batch():
                    pass
                sys.setprofile(None)
                break
            except KeyboardInterrupt as error:
                kept.append(error)
            scene.sync()  # In a batch, this raises.
    assert len(kept) > 8


@pytest.mark.slow
def test_real_interrupts_with_drop(server):
    code = """
        import random, signal, sys, time, numpy as np
        points = np.zeros((500_000, 3), "f4")
        scene = sc.connect(sys.argv[1], drop=True, timeout=9)
        sprites = scene.create("a", points)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for _ in range(100):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(0.0002, 0.003))
                while True:
                    sprites.update(points)
            except KeyboardInterrupt:
                scene.sync()
    """
    assert run_script(code, server.address, check=True).stderr == ""


def test_the_last_state_arrives_however_the_process_ends(server, tmp_path):
    code = """if True:
        import multiprocessing, sys, threading, numpy as np, spritecast as sc
        kept = []

        def job(name, keep=True):
            scene = sc.connect(sys.argv[1], drop=True)
            sprites = scene.create(name, np.zeros((300_000, 3)))
            for step in range(8):
                sprites.update(np.full((300_000, 3), step))
            kept.extend([scene] * keep)

        def outlast_main():
            threading.main_thread().join()
            job("thread")

        if __name__ == "__main__":
            for method in ("fork", "spawn"):
                worker = multiprocessing.get_context(method).Process(target=job, args=(method,))
                worker.start()
                worker.join()
            with multiprocessing.get_context("fork").Pool(1) as pool:
                pool.apply(job, ("pool", False))
            job("dropped", False)
            job("main")
            if sys.version_info < (3, 12):  # Later ones start no thread after the main one ends.
                threading.Thread(target=outlast_main).start()
            sys.exit(0)
    """
    (tmp_path / "job.py").write_text(code)
    subprocess.run([sys.executable, tmp_path / "job.py", server.address], check=True, timeout=60)
    with sc.connect(server.address) as scene:
        assert scene.list().keys() >= {"fork", "spawn", "pool", "dropped", "main"}
        assert all((scene.get(name)["sprites"]["position"] == 7).all() for name in scene.list())


@pytest.mark.parametrize("options", [{}, {"drop": True, "reconnect": True}], ids=str)
def test_the_viewers_full_disk_is_a_warning(start_server, tmp_path, options, caplog):
    server = start_server(*FLAGS, "--record", tmp_path / "r.scast")
    server.check_exit = False
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (100_000, 100_000))
    with sc.connect(server.address, **options) as scene:
        for _ in range(3):
            scene.create("a", np.random.default_rng(0).random((COUNT, 3)))
            scene.step()
            scene.sync()
    assert "recording" in caplog.text


def test_a_split_upload_is_whole_or_nothing(caplog):
    small, large = np.zeros((1000, 3), np.float32), np.zeros((5_000_000, 3), np.float32)
    with flat_scene(max_memory="40M", max_message="4M") as scene:
        sprites = scene.create("a", small)
        for upload in (
            lambda: scene.create("a", large),
            lambda: (sprites.append(large), scene.sync()),
        ):
            with pytest.raises(sc.Error) as caught:
                upload()
                scene.sync()
            assert caught.value.code == "limit_exceeded"
            assert scene.list() == {"a": 1000}
        with sc.connect(scene.address, drop=True) as job:
            job.create("b", small)
            job.sync()
            job.create("b", large)
            job.sync()
            assert len(job["b"]) == len(large)
        assert "memory" in caplog.text and scene.list() == {"a": 1000, "b": 1000}


@pytest.mark.parametrize("options", [{}, {"drop": True}, {"reconnect": True}], ids=str)
def test_a_batch_over_the_message_limit_is_whole(start_server, options, caplog, monkeypatch):
    server = start_server(*FLAGS, "--max-message", "64K")
    witness, seen, send = server.connect(), [], connection.Connection._send
    points = np.arange(30_000.0).reshape(-1, 3)

    def send_and_look(link, data, patient):
        for start in range(0, len(data), 30_000):
            send(link, data[start : start + 30_000], patient)
            seen.append(len(witness.call("list")["objects"]))

    monkeypatch.setattr(connection.Connection, "_send", send_and_look)
    with sc.connect(server.address, **options) as scene:
        with scene.batch():
            scene.create("a", points[:1])
            scene.create("b", points, links=[[0, 9999]], data={"t": ["x"] * 10_000})
            scene.create("c", points[:2000])
            scene.create("d", points[:2000])
            scene["b"][np.arange(10_000)[::-1]].update(points)
        assert scene.list() == {"a": 1, "b": 10_000, "c": 2000, "d": 2000}
        assert np.array_equal(scene["b"].get()["sprites"]["position"], points[::-1])
        assert len(seen) > 8 and set(seen) <= {0, 4}
        monkeypatch.undo()
        with pytest.raises(sc.Error, match="absent"):
            with scene.batch():
                scene.create("a", points)
                scene.create("b", points, texture="absent")
                scene.create("c", points[:3])
            scene.sync()
        assert scene.list() == {"a": 10_000, "b": 10_000, "c": 3, "d": 2000}
    assert not caplog.text


def test_events_that_the_server_has_dropped_are_reported(start_server, monkeypatch, caplog):
    server, go = start_server(*FLAGS), threading.Event()
    monkeypatch.setattr(
        event_dispatch.EventDispatcher, "post", lambda *_: go.wait(60)
    )  # Nothing is read.
    with sc.connect(server.address) as scene:
        scene.on("control", print)
        flood_with_events(server.connect())
        go.set()
        scene.sync()
    assert caplog.text.count("events were lost") == 1


@pytest.mark.parametrize(("limit", "count", "lost"), [(None, 12_000, 0), (100, 130, 30)])
def test_events_wait_for_a_slow_callback_and_a_loss_is_reported(
    server, limit, count, lost, monkeypatch, caplog
):
    monkeypatch.setattr(event_dispatch, "_MAX_WAITING", limit or event_dispatch._MAX_WAITING)
    heard, go = [], threading.Event()
    with sc.connect(server.address) as scene:
        button = scene.button("go", on_change=lambda value: (heard.append(value), go.wait(60)))
        scene.input("control", id="go")
        eventually(lambda: heard)
        for _ in range(count):
            scene.input("control", id="go")
        eventually(lambda: button.value == count + 1)
        scene.sync()
        go.set()
        eventually(lambda: heard[-1] == count + 1 and (not lost or "caught up" in caplog.text))
        button.remove()
    assert heard == [1, *range(lost + 2, count + 2)]
    assert f"{lost} events were lost" in caplog.text if lost else not caplog.text


@pytest.mark.parametrize("way", ["tcp", "unix", "spawn"])
def test_a_forked_child_is_refused_and_its_parent_goes_on(start_server, way):
    """With no options, a Unix socket has shared memory, and a burst of small calls goes there."""
    code = """
        import os, sys, numpy as np
        points = np.ones((100_000, 3), "f4")

        def child(scene, sprites, closes):
            def batch():
                with scene.batch():
                    scene.step()

            for call in (
                lambda: sprites[0].update((2.0, 2.0, 2.0)),
                lambda: sprites.update(points * 2),
                lambda: scene.create("b", points),
                batch, scene.step, scene.sync, scene.list, scene.screenshot,
            ):
                try:
                    call()
                    print("not refused:", call)
                except sc.Disconnected as error:
                    assert "does not survive a fork" in str(error), error
            if closes:
                scene.close()
            with sc.connect(scene.address) as own:
                own.create("own")
            sys.exit()

        for options in ({}, {"drop": True}, {"reconnect": True}):
            if sys.argv[1]:
                scene = sc.connect(sys.argv[1], **options)
            else:
                scene = sc.spawn(headless=True, backend="cpu", **options)
            sprites = scene.create("a", points * 0)
            for closes in (False, True):
                for row in range(200):
                    sprites[row].update((1.0, 1.0, 1.0))
                if not (pid := os.fork()):
                    child(scene, sprites, closes)
                sprites.update(points)
                assert os.waitpid(pid, 0)[1] == 0
                sprites[1].update((1.0, 1.0, 1.0))
                assert (sprites.get()["sprites"]["position"] == 1).all()
                assert scene.list() == {"a": 100_000, "own": 0}
            scene.close()
    """
    with tempfile.TemporaryDirectory() as folder:
        address = {"tcp": None, "unix": f"unix:{folder}/socket", "spawn": ""}[way]
        if way != "spawn":
            server = start_server(
                *FLAGS, "--listen", "127.0.0.1:0", "--listen", f"unix:{folder}/socket"
            )
        done = run_script(code, server.address if address is None else address)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    assert "spritecast" not in done.stderr


def test_a_start_that_times_out_names_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(_server_process, "_LEAST_START_SECONDS", 0)
    stuck = tmp_path / "server"
    stuck.write_text("#!/bin/sh\nexec sleep 60\n")
    stuck.chmod(0o755)
    monkeypatch.setenv("SPRITECAST_SERVER", str(stuck))
    with pytest.raises(sc.Error, match=r"timed out after 0.2 s.* the recording 'long.scast'"):
        sc.spawn(play="long.scast", timeout=0.2)
