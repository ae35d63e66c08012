"""A picture is a function of the scene and a viewport, and each person has a viewport."""

import numpy as np
import pytest
from pytest import approx

from recording.scast import parse
from support.scenes import eventually

SMALL = ("--size", "96x64", "--backend", "cpu")


def random_calls(random):
    """A scene that grows, shrinks and drifts under the automatic camera."""
    yield "clock", {"rate": 0, "time": 0}
    for number in range(60):
        rows = random.normal(size=(20, 3)) * 10 ** random.uniform(-1, 1) + random.normal(size=3)
        sprites = {"position": rows, "drift": random.normal(size=(20, 3))}
        yield "create", {"id": number % 2, "sprites": sprites, "style": {"size_px": 3}}
        yield [
            ("step", {}),
            ("clock", {"time": number / 10}),
            ("update", {"id": number % 2, "sprites": {"position": rows * random.uniform(0.2, 2)}}),
            ("remove", {"id": number % 2}),
            ("view", {"grid": bool(number % 3)}),
        ][random.integers(5)]
        if number in (35, 40):
            yield "input", {"type": "wheel", "delta": 1} if number == 35 else {"type": "restore"}


def look_somehow(wire, random):
    size = random.integers(8, 120, 2).tolist()
    method, args = [
        ("screenshot", {"size": size}),
        ("screenshot", {"size": size, "overlay": True, "draft": True}),
        ("screenshot", {"camera": {"fit": True}}),
        ("sync", {"frame": True}),
        ("pick", {"x": 4, "y": 4, "size": size}),
        ("query", {"rect": [0, 0, 9, 9]}),
        ("camera", {}),
    ][random.integers(7)]
    wire.call(method, **args)


@pytest.mark.parametrize("seed", range(3))
def test_pictures_change_neither_the_camera_nor_later_pictures_nor_the_recording(
    start_server, tmp_path, seed
):
    paths = [tmp_path / "unwatched.scast", tmp_path / "watched.scast"]
    servers = [start_server(*SMALL, "--record", path) for path in paths]
    unwatched, watched = (server.connect() for server in servers)
    watched.call("subscribe", events=["camera"])
    random, seen = np.random.default_rng(seed), {}
    for number, (method, args) in enumerate(random_calls(random)):
        unwatched.call(method, **args)
        result = watched.call(method, **args)
        watched.call("sync")
        watched.events.clear()
        before = paths[1].read_bytes()
        for _ in range(2):
            look_somehow(watched, random)
        if method == "step":
            seen[result["step"]] = watched.picture()
        watched.call("sync")
        assert (paths[1].read_bytes(), list(watched.events)) == (before, [])
        if number % 17 == 16:
            assert unwatched.call("camera") == watched.call("camera")
            assert np.array_equal(unwatched.picture(), watched.picture())
    for server in servers:
        server.stop()
    # The records' real times and the requests' numbers differ.
    first, second = (
        [(each.kind, each.method, each.args) for each in parse(path.read_bytes())[1]]
        for path in paths
    )
    assert first == second
    replay = start_server("--play", paths[0], "--backend", "cpu").connect()
    for step in random.permutation(list(seen)):
        replay.call("playback", step=step)
        assert np.array_equal(replay.picture(), seen[step])


def test_the_automatic_camera_comes_to_rest_on_a_spinning_scene(start_server):
    wire = start_server(*SMALL).connect()
    ring = [[np.cos(angle), np.sin(angle)] for angle in range(7)]
    wire.call("create", id="a", sprites={"position": ring}, transform={"spin": [0, 0, 9]})
    eventually(lambda: wire.call("camera") == wire.call("camera"))


def test_pictures_of_a_spinning_scene_come_to_share_one_camera(start_server):
    wire = start_server(*SMALL).connect()
    ring = [[np.cos(angle), np.sin(angle)] for angle in range(7)]
    unseen = {"opacity": 0}
    wire.call("create", id="a", sprites={"position": ring}, style=unseen)
    wire.call("update", id="a", transform={"spin": [0, 0, 9]})
    wire.call("create", id="b", sprites={"position": [[0.5, 0.3], [-0.4, 0]]}, style={"size": 0.4})

    def still():
        first = wire.picture()
        return all(np.array_equal(wire.picture(), first) for _ in range(50))

    eventually(still)


@pytest.fixture
def people(start_server):
    """A leader and another person."""
    server = start_server(*SMALL)
    wires = server.connect(), server.connect()
    for wire in wires:
        wire.call("input", type="join")
    wires[0].call("clock", rate=0)
    return wires


def test_a_camera_stays_automatic_for_those_who_have_not_moved(people):
    leader, other = people
    leader.call("create", id="a", sprites={"position": np.eye(3)}, style={"size_px": 3})
    first = other.picture()
    leader.call("input", type="key", key="x")
    assert np.array_equal(other.picture(), first)
    leader.call("update", id="a", sprites={"position": np.eye(3) + 1000})
    assert other.picture()[..., :3].any() and not leader.picture()[..., :3].any()
    other.call("input", type="lead")
    assert other.call("camera")["target"] == approx([1000.5] * 3)


def test_a_persons_move_is_no_change_for_the_others(people):
    for watcher, mover in (people, people[::-1]):
        watcher.call("subscribe", events=["changed"])
        assert watcher.event()[0] == "changed"
        watcher.picture()
        mover.call("input", type="wheel", delta=1)
        watcher.call("sync")
        assert list(watcher.events) == []


def test_only_the_person_who_moves_gets_a_sample(people):
    leader, other = people
    cloud = np.random.default_rng(0).random((600_000, 3), np.float32)
    leader.call(
        "create", id="a", sprites={"position": cloud}, style={"size_px": 30, "opacity": 0.01}
    )
    leader.call("camera", fit=True)

    def sampled(wire):
        other.call("input", type="wheel", delta=0.01)
        return wire.call("screenshot", draft=True)["sampled"]

    eventually(lambda: sampled(other))
    assert not sampled(leader)


def test_an_own_camera_keeps_to_the_followed_sprite_and_stays_where_it_went(people):
    leader, other = people
    leader.call("create", id="a", sprites={"position": [[0, 0, 0]]}, style={"size_px": 5})
    leader.call("camera", position=[0, 0, 9], follow={"id": "a"})
    other.call("input", type="key", key="x")
    leader.call("update", id="a", sprites={"position": [[50, 60, 70]]})
    centred = other.picture()
    assert centred[32, 48, :3].all()
    leader.call("create", id="b", sprites={"position": [[50, 60, 70]]}, style={"size_px": 5})
    leader.call("remove", id="a", indices=[0])
    assert np.array_equal(other.picture(), centred)
    leader.call("input", type="down", x=0, y=0, button="right")
    leader.call("input", type="up", x=30, y=0, button="right")
    assert np.array_equal(other.picture(), centred)
