"""A server that is absent, slow, killed or restarted."""

import signal
import socket
import threading
import time

import numpy as np
import pytest

import spritecast as sc
from support.long_jobs import FLAGS, RandomEdits, frozen, memory_under, snapshot
from support.scenes import eventually
from support.tunnel import Tunnel

LARGE = (500_000, 3)


@pytest.fixture
def server(start_server):
    return start_server(*FLAGS)


@pytest.fixture
def restart(server, start_server):
    return lambda *flags: start_server(*FLAGS, "--listen", server.address, *flags)


def test_no_server_and_the_wrong_kind_of_server():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(ConnectionError, match=f"cannot reach .* at {address}"):
            sc.connect(address)

        def answer():
            with listener.accept()[0] as peer:
                peer.recv(99)
                peer.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        listener.listen()
        threading.Thread(target=answer).start()
        with pytest.raises(sc.Disconnected, match="is not a spritecast server"):
            sc.connect(address)
    with pytest.raises(ValueError, match="HOST:PORT"):
        sc.connect("127.0.0.1:port")


def test_tokens(start_server, monkeypatch):
    server = start_server(*FLAGS, env={"SPRITECAST_TOKEN": "a-long-enough-secret"})
    for token in (None, "wrong"):
        with pytest.raises(sc.Error) as caught:
            sc.connect(server.address, token=token, reconnect=True)
        assert caught.value.code == "unauthorized"
    monkeypatch.setenv("SPRITECAST_TOKEN", "a-long-enough-secret")
    with sc.connect(server.address) as scene:
        assert scene.list() == {}


def test_a_dead_server_is_a_clear_exception_every_time(server):
    with sc.connect(server.address) as scene:
        sprites = scene.create("a", (0, 0))
        server.kill()
        assert scene.wait(30) and not scene.connected
        for call in (scene.sync, scene.step, lambda: sprites.update((1.0, 1.0))):
            with pytest.raises(sc.Disconnected, match=f"{server.address} has closed"):
                call()


@pytest.mark.parametrize("call", [sc.Scene.stats, lambda s: s.create("a", np.zeros((2**21, 3)))])
def test_a_frozen_server_times_out(server, call):
    with sc.connect(server.address, timeout=1) as scene, frozen(server):
        with pytest.raises(TimeoutError, match="for 1 s"):
            call(scene)
        assert not scene.connected


def test_ctrl_c_in_mid_message_leaves_the_scene_usable(server):
    points = np.zeros((2**21, 3))
    with sc.connect(server.address) as scene:
        sprites = scene.create("a", (0, 0))
        main = threading.main_thread().ident
        previous = signal.signal(signal.SIGUSR1, signal.default_int_handler)
        with frozen(server), pytest.raises(KeyboardInterrupt):
            threading.Timer(0.3, signal.pthread_kill, (main, signal.SIGUSR1)).start()
            sprites.update(points)
        signal.signal(signal.SIGUSR1, previous)
        assert scene.list() == {"a": 1} and not scene.wait(0)


@pytest.mark.parametrize("pattern", ["plain", "batch", "resizing", "two columns", "rows"])
def test_drop_never_stalls_and_the_newest_state_arrives(server, pattern):
    points = np.zeros(LARGE, np.float32)
    with sc.connect(server.address, drop=True, timeout=20) as scene:
        sprites = scene.create("a", points)
        with frozen(server), memory_under(8 * points.nbytes):
            for step in range(40):
                points[:] = step
                if pattern == "batch":
                    with scene.batch():
                        sprites.update(points)
                        scene.step()
                    continue
                sprites.update(points[step:] if pattern == "resizing" else points)
                if pattern == "two columns":
                    sprites.update(value=points[:, 0])
                if pattern == "rows":
                    sprites[step].update((39.0, 39.0, 39.0))
                scene.step()
        state = sprites.get()
        assert all((column == 39).all() for column in state["sprites"].values())
        assert state["count"] == LARGE[0] - 39 * (pattern == "resizing")
        assert scene.stats()["steps"] == 40


def test_a_restarted_server_gets_the_same_scene(server, restart):
    with sc.connect(server.address, reconnect=True) as scene:
        RandomEdits(0, [scene], ages=False).run(40)
        texture = scene.texture("t", np.full((2, 2, 3), 200))
        ring = scene.create("ring", capacity=5, texture=texture)
        for x in range(4):
            ring.append([(x, 9), (x, 19)], value=x)
        ring.animate(2, opacity=0, loop="pingpong")
        scene.create("large", np.arange(30_000.0).reshape(-1, 3), visible=False)
        scene.create("gone", (0, 0)).remove()
        scene.view(legend=ring, tripod=True, clip=[(1, 0, 0, 30)])
        before = snapshot(scene)
        server.kill()
        eventually(lambda: not scene.connected)
        restart("--max-message", "64K")
        eventually(lambda: scene.connected)
        assert snapshot(scene) == before
        scene.clock(time=1)
        ring.append((0, 0), value=9)
        assert ring.get()["style"]["opacity"] == 0.5
        assert ring.get()["sprites"]["value"].tolist() == [2, 3, 3, 9, 2]


@pytest.mark.parametrize("drop", [False, True])
def test_a_camera_that_was_set_in_part_comes_back_whole(server, restart, drop):
    with sc.connect(server.address, reconnect=True, drop=drop) as scene:
        scene.camera(position=(3, -6, 3), up=(0, 0, 1))
        scene.create("a", [(5, 5, 5), (6, 6, 6)])
        before = scene.camera()
        server.kill()
        eventually(lambda: not scene.connected)
        restart()
        eventually(lambda: scene.connected)
        assert scene.camera() == before and before["target"] == [0, 0, 0]


def test_a_new_server_with_too_little_memory_does_not_end_the_job(server, restart, caplog):
    with sc.connect(server.address, reconnect=True, drop=True) as scene:
        sprites = scene.create("a", np.zeros(LARGE))
        scene.sync()
        server.kill()
        eventually(lambda: not scene.connected)
        restart("--max-memory", "8M", "--max-message", "1M")
        eventually(lambda: scene.connected)
        sprites.update(opacity=0.5)
        scene.sync()
        assert scene.list() == {} and "memory" in caplog.text


def test_a_simulation_goes_on_in_bounded_memory(server, restart, caplog):
    points, keys = np.zeros((10_000, 3)), []
    with sc.connect(server.address, reconnect=True) as scene:
        sprites = scene.create("a", points)
        scene.on("key", keys.append)
        server.kill()
        sparks = scene.create("sparks", lifetime=2)
        with memory_under(12 * points.nbytes):
            for step in range(300):
                scene.clock(time=step, rate=0)
                sprites.update(points + step)
                sparks.append(points[:1000])
                scene.step()
            scene.sync()
        with pytest.raises(sc.Disconnected):
            scene.screenshot()
        assert "Going on without it" in caplog.text
        restart()
        eventually(lambda: scene.connected)
        assert scene.list() == {"a": 10_000, "sparks": 2000}
        assert (sprites.get()["sprites"]["position"] == 299).all()
        scene.input("key", key="k")
        eventually(lambda: keys)


def test_a_job_may_start_before_its_server(server, restart):
    server.kill()
    with sc.connect(server.address, reconnect=True) as scene:
        scene.create("a", (0, 0))
        watcher = restart().connect()
        eventually(lambda: watcher.call("list")["objects"])


def test_a_server_that_thaws_catches_up(server):
    with sc.connect(server.address, reconnect=True, timeout=1) as scene:
        worn = scene.texture("worn", np.zeros((1, 1, 4)))
        kept, gone = scene.create("kept", (0, 0), texture=worn), scene.create("gone", (0, 0))
        slider = scene.slider("dt")
        scene.view(background="red")
        with frozen(server):
            scene.sync()
            assert not scene.connected
            gone.remove()
            kept.update(np.ones((4, 3)), texture=None)
            scene.remove(texture=worn)
            slider.remove()
            scene.view(background=None)
        eventually(lambda: scene.connected)
        assert scene.list() == {"kept": 4}
        assert (scene.stats()["textures"], scene.call("panel")["controls"]) == (0, [])
        assert not scene.screenshot()[0, 0, :3].any()


def test_calls_left_in_a_stalled_link_do_not_undo_the_restored_scene(server):
    server.connect().call("create", id="large", sprites={"position": np.zeros((300_000, 3))})
    with sc.connect(server.address, drop=True, reconnect=True, timeout=1) as scene:
        sprites = scene.create("a", (0, 0))
        scene.sync()
        with frozen(server):
            for step in range(200):
                scene["large"][0].remove()  # The server takes many turns over these.
                sprites.update((step, 0))
            scene.sync()
            assert not scene.connected
            sprites.update((-1, 0))
            time.sleep(0.3)  # By now it has dialled again.
        eventually(lambda: scene.connected and scene.stats()["clients"] == 2)
        assert sprites.get()["sprites"]["position"].tolist() == [[-1, 0, 0]]


def test_calls_held_in_a_tunnel_do_not_undo_the_restored_scene(server):
    wire = server.connect()

    def position():
        return wire.call("get", id="a")["sprites"]["position"].tolist()

    with (
        Tunnel(server.port) as tunnel,
        sc.connect(tunnel.address, drop=True, reconnect=True, timeout=1) as scene,
    ):
        sprites = scene.create("a", (0, 0))
        scene.sync()
        with tunnel.holding():
            sprites.update((1, 0))
            scene.sync()  # It times out.
            sprites.update((-1, 0))
            eventually(lambda: position() == [[-1, 0, 0]])
        assert position() == [[-1, 0, 0]]


def test_a_removal_that_a_broken_link_lost_is_made_again(server):
    with sc.connect(server.address, reconnect=True) as scene:
        scene.create("a/1", (0, 0))
        link = scene._context.session._connection
        link._send = lambda data, patient: link.fail(sc.Disconnected("cut"))
        scene.remove(prefix="a/")
        eventually(lambda: scene._context.session._connection is not link)
        assert scene.list() == {}
