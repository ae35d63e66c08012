"""A live run's history: for calls, and for a person who pauses and scrubs."""

import numpy as np
import pytest

import spritecast as sc
from support.scenes import eventually
from support.wire import RpcError

SIZE = [200, 100]


def advance(wire, steps, rows=1):
    """At step n, the rows are at x = n."""
    for _ in range(steps):
        step = wire.call("stats")["steps"]
        sprites = {"position": np.tile(np.float32([step, 5, 0]), (rows, 1))}
        style = {"size": 1, "shape": "square"}
        wire.call("update" if step else "create", id="a", sprites=sprites, style=style)
        wire.call("step", label=f"at {step}")


def shown_step(wire):
    return int(np.nonzero(wire.picture(size=SIZE)[50, :, 0])[0].mean() // 10)


def kept_steps(wire):
    def is_kept(step):
        try:
            return wire.call("pick", x=0, y=0, step=step) is None
        except RpcError:
            return False

    return [*filter(is_kept, range(wire.call("stats")["steps"]))]


@pytest.fixture
def serve(start_server):
    def serve(*flags):
        server = start_server("--backend", "cpu", "--size", "200x100", *flags)
        wire = server.connect()
        wire.call("camera", rect=[-0.5, 0, 20, 10])
        return server, wire

    return serve


def test_calls_see_a_past_step_through_the_present_camera(serve):
    _, wire = serve("--history", "8M")
    advance(wire, 6)
    wire.call("remove", id="a")
    wire.call("camera", rect=[-5.5, 0, 20, 10])
    assert wire.call("get", id="a", step=2)["sprites"]["position"].tolist() == [[2, 5, 0]]
    assert wire.call("pick", x=75, y=50, step=2)["id"] == "a"
    assert np.nonzero(wire.picture(step=2)[50, :, 0])[0].tolist() == [*range(70, 80)]
    wire.call("step", number=20)
    with pytest.raises(RpcError, match=r"not_found.*9 is not kept; the nearest are 5 and 20"):
        wire.call("screenshot", step=9)
    assert wire.call("stats")["history"] == 7


def test_by_default_it_is_kept_only_while_someone_watches(serve):
    server, wire = serve()
    advance(wire, 3)
    with pytest.raises(RpcError, match=r"not_found.*--history"):
        wire.call("get", id="a", step=2)
    watcher = server.connect()
    watcher.call("subscribe", events=["changed"])
    advance(wire, 3)
    assert kept_steps(wire) == [3, 4, 5]
    watcher.close()
    eventually(lambda: wire.call("stats")["history"] == 0)


@pytest.mark.parametrize("trail", [0, 3])
def test_a_full_history_is_thinned_towards_the_past_and_stays_within_its_size(serve, trail):
    _, wire = serve("--history", "16M")
    advance(wire, 1, rows=25_000)
    wire.call("update", id="a", style={"trail": trail})
    before = wire.call("stats")["memory"]
    advance(wire, 199, rows=25_000)
    assert 12e6 < wire.call("stats")["memory"] - before < 19.5e6
    kept = kept_steps(wire)
    assert kept[0] == 0 and kept[-3:] == [197, 198, 199] and np.diff(kept).max() < 50


def test_steps_share_what_did_not_change(serve):
    _, wire = serve("--history", "8M")
    advance(wire, 1, rows=1_000_000)
    for step in range(30):
        wire.call("update", id="a", offset=step * 30_000, sprites={"position": [[0, 0, 0]]})
        wire.call("step")
    assert wire.call("stats")["history"] == 31


def test_it_gives_way_to_a_call_that_needs_the_room(serve):
    _, wire = serve("--history", "1G", "--max-memory", "32M")
    advance(wire, 100, rows=25_000)
    assert 30 < wire.call("stats")["history"] < 100
    wire.call("create", id="b", sprites={"position": np.zeros((2_000_000, 3), "f4")})
    assert wire.call("stats")["history"] < 30


def test_a_person_rewinds_while_the_job_and_the_others_notice_nothing(serve):
    server, job = serve("--history", "8M")
    job.call("subscribe", events=["click", "drag", "hover", "seek"])
    advance(job, 6)
    person, other = server.connect(), server.connect()

    def press(key):
        person.call("input", type="key", key=key)
        return shown_step(person)

    assert press("space") == 5
    advance(job, 4)
    assert [shown_step(wire) for wire in (person, other, job)] == [5, 9, 9]
    assert job.call("clock")["rate"] == 1
    assert [press(key) for key in ("left", "left", "right", "home")] == [4, 3, 4, 0]
    panel = person.call("panel")
    assert (panel["playing"], panel["timeline"]["label"]) == (False, "at 0")
    assert (other.call("panel")["timeline"]["live"], panel["timeline"]["live"]) == (True, False)
    for kind in ("move", "down", "up"):
        person.call("input", type=kind, x=5, y=50)
    job.call("sync")
    assert not job.events
    assert press("end") == 9
    assert [press("space"), advance(job, 1), press("space")] == [9, None, 10]
    person.call("input", type="seek", step=7, playing=True)
    eventually(lambda: person.call("panel")["timeline"]["live"])


def test_single_steps_get_across_those_that_are_not_kept(serve):
    _, wire = serve("--history", "8M")
    for number in (0, 10, 30):
        wire.call("step", number=number)
    reached = []
    for key in ("left", "left", "left", "right", "right"):
        wire.call("input", type="key", key=key)
        reached.append(wire.call("panel")["timeline"]["step"])
    assert reached == [10, 0, 0, 10, 30]


def test_python_saves_the_kept_steps_and_what_came_after(server_path, tmp_path):
    with sc.spawn(headless=True, backend="cpu", history="64M") as scene:
        clouds = np.random.default_rng(0).normal(size=(8, 100_000, 3)).astype("f4")
        for step, cloud in enumerate(clouds):
            scene.create("a", cloud)
            scene.step(values={"n": step})
        assert np.array_equal(scene.get("a", step=2)["sprites"]["position"], clouds[2])
        scene.create("last", [(0, 0)])
        scene.save(tmp_path / "a.scast", precision=0.001)
        scene.save(tmp_path / "b.scast")
        with pytest.raises(ValueError, match=r"\.scast or \.html"):
            scene.save(tmp_path / "a.png")
    for name, error in (("a", 0.000501), ("b", 0)):
        with sc.spawn(headless=True, backend="cpu", play=tmp_path / f"{name}.scast") as scene:
            assert scene.playback(step=7)["steps"] == 8
            assert np.abs(scene.get("a")["sprites"]["position"] - clouds[7]).max() <= error
            assert scene.series("n")["values"].tolist() == [*range(8)] and "last" not in scene
            scene.playback(time=1e6)
            assert "last" in scene
