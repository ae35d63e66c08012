"""With `drop` and `reconnect`, from Python and from C, the viewer has a plain client's scene."""

import socket
import time
from contextlib import suppress
from ctypes import c_double
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

import spritecast as sc
from recording import scast
from reliability.simulation.clients import CClient, Lost, PythonClient, Refused
from reliability.simulation.tree import link_c_library
from support.long_jobs import FLAGS, frozen, memory_under
from support.scenes import eventually
from support.wire import pack

BOTH = SimpleNamespace(drop=True, reconnect=True)
PIXEL = np.full((1, 1, 4), 255, "u1")


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return link_c_library(tmp_path_factory.mktemp("c"))


class Job:
    def __init__(self, client):
        self.client = client

    def __call__(self, method, **args):
        self.client.call(method, args)

    def place(self, method, id, rows, **args):
        sprites = {"position": np.array(rows, "f4"), **args.pop("sprites", {})}
        self(method, id=id, sprites=sprites, **args)

    def settle(self):
        """Waits for a server, and until it has all the calls."""

        def has_synced():
            with suppress(Lost):
                self("stats")
                self("sync")
                return True

        eventually(has_synced)


@pytest.fixture(params=["python", "c"])
def start_job(request, library):
    clients = []

    def start(address):
        is_c = request.param == "c"
        clients.append(CClient(address, BOTH, library) if is_c else PythonClient(address, BOTH))
        return Job(clients[-1])

    yield start
    for client in clients:
        with suppress(Lost, Refused):
            client.call("close", {})


@pytest.fixture
def server(start_server):
    return start_server(*FLAGS)


@pytest.fixture
def job(start_job, server):
    return start_job(server.address)


@pytest.fixture
def restart(server, start_server, job):
    def restart():
        job.settle()
        server.kill()
        wire = start_server(*FLAGS, "--listen", server.address).connect()
        job.settle()
        return wire

    return restart


def xs(wire, id):
    return wire.call("get", id=id)["sprites"]["position"][:, 0].tolist()


def ids(wire):
    return [item["id"] for item in wire.call("list")["objects"]]


def test_values_outlast_a_stall_and_a_restart(job, server, start_server, restart):
    values = np.random.default_rng(0).normal(size=9000)
    values[[4321, 7000]] = 99, np.nan
    with frozen(server):
        job("texture", id="filler", pixels=np.zeros((1500, 1500, 4), "u1"))
        for value in values.tolist():
            job("step", label="x" * 1000, values={"e": value})
    job.settle()
    wire = server.connect()
    assert wire.call("stats")["steps"] == len(values)
    wire.call("samples", name="whole", steps=np.arange(len(values)), values=values)
    whole = wire.call("series", name="whole")
    assert {4321, 7000} <= {*whole["steps"].tolist()}
    np.testing.assert_equal(wire.call("series", name="e"), whole)
    np.testing.assert_equal(restart().call("series", name="e"), whole)


def test_a_step_is_dropped_or_kept_whole(start_job, start_server, tmp_path):
    server = start_server(*FLAGS, "--record", tmp_path / "r.scast")
    job, rows = start_job(server.address), np.zeros((100_000, 3))
    for id in ("a", "b", "still"):
        job.place("create", id, rows[: 1 if id != "a" else None])
    job.settle()
    for first in (0, 15):
        with frozen(server):
            for step in range(first, first + 15):
                job.place("update", "a", rows + step)
                job.place("update", "b", rows[:1] + step)
                job("step", label=f"t = {step}")
        job.settle()
    server.stop()
    player, seen = start_server(*FLAGS, "--play", tmp_path / "r.scast").connect(), set()
    for wanted in range(30):
        seen.add(step := player.call("playback", step=wanted, rate=0)["step"])
        assert (xs(player, "a")[0], xs(player, "b")) == (step, [step])
    assert {14, 29} <= seen and len(seen) < 30 and ids(player) == ["a", "b", "still"]
    for step in sorted(seen, reverse=True)[1:]:  # A person steps back over the gaps.
        player.call("input", type="key", key="left")
        assert player.call("playback")["step"] == step


def test_what_is_made_again_after_a_dropped_clear_is_not_stale(start_job, start_server, tmp_path):
    server = start_server(*FLAGS, "--record", tmp_path / "r.scast")
    job, rows = start_job(server.address), np.zeros((100_000, 3))
    job.place("create", "made twice", rows[:1])
    job.settle()
    with frozen(server):
        for step in range(15):
            if step == 10:
                job("clear")
            job.place("create", "large", rows)
            job("step")
        job.place("create", "made twice", rows[:1])
    job.settle()
    server.stop()
    _, records = scast.parse((tmp_path / "r.scast").read_bytes())
    assert [record.args.get("id") for record in records].count("made twice") == 2


def test_a_trail_keeps_the_dropped_steps(job, server):
    rows = np.full((50_000, 3), np.nan)
    job.place("create", "a", rows, style={"trail": 64, "size_px": 2})
    job("camera", rect=[-1.2, -1.2, 2.4, 2.4])
    job.settle()
    with frozen(server):
        for step in range(35):
            rows[0] = np.cos(step / 10), np.sin(step / 10), 0
            for _ in range(3):
                job.place("update", "a", rows)
            job("step")
    job.settle()
    with sc.connect(server.address) as scene:
        y, x = np.nonzero(scene.screenshot(size=(240, 240))[..., 0])
    radii = np.hypot(x - 119.5, y - 119.5) / 100
    assert len(radii) > 300 and radii.min() > 0.98 and radii.max() < 1.02


def test_what_had_no_room_is_sent_again(start_job, start_server):
    server = start_server(*FLAGS, "--max-memory", "32M", "--max-message", "1M")
    job, rows = start_job(server.address), np.zeros((80_000, 3), "f4")
    with sc.connect(server.address) as other:
        job.place("create", "gas", rows[:1000])
        job.settle()
        with pytest.raises(sc.Error, match="memory"):
            for number in count():
                other.create(f"hog{number}", rows)
        for _ in range(3):
            job.place("append", "gas", rows)
        with suppress(Refused):  # C says so here, and Python in a warning.
            job("sync")
        assert other.list()["gas"] == 1000
        if isinstance(job.client, PythonClient):
            assert len(job.client.scene["gas"]) == 241_000
        other.remove(prefix="hog")
        eventually(lambda: other.list()["gas"] == 241_000)
        job.settle()


def test_the_hud_says_stale_for_as_long_as_a_client_does(server):
    wire = server.connect()
    with sc.connect(server.address) as scene:
        scene.create("a", (0, 0))

        def is_warning(stale):
            wire.send(pack([2, "hello", [{"_time": 0, "_stale": stale}]]))
            wire.call("sync")
            picture = scene.screenshot(size=(640, 120), overlay=True).astype(int)
            return (picture[..., 0] - picture[..., 2] > 80).any()

        assert [is_warning(stale) for stale in (False, True, False)] == [False, True, False]


def test_a_ring_keeps_its_order(job, restart):
    job.place("create", "ring", [(0, 0)], style={"capacity": 10})
    for x in range(1, 15):
        job.place("append", "ring", [(x, 0)])
    job("remove", id="ring", indices=np.array([7]))
    wire = restart()
    for x in range(15, 20):
        job.place("append", "ring", [(x, 0)])
    job.settle()
    assert sorted(xs(wire, "ring")) == [*range(10, 20)]


def test_motion_and_ages_go_on_after_a_restart(job, restart):
    job("clock", time=0, rate=0)
    thrown = {"sprites": {"drift": np.array([(5, 0)], "f4")}, "style": {"acceleration": [0, -10]}}
    job.place("create", "landed", [(0, 0)], **thrown)
    job.place("animate", "landed", [(1, 0)], duration=1)
    job.place("create", "fading", [(9, 9)], style={"opacity": 0})
    job("animate", id="fading", style={"opacity": 1}, duration=8)
    job.place("create", "sparks", np.full((100, 3), -9), style={"lifetime": 1})
    job("clock", time=2)
    wire = restart()
    assert wire.call("get", id="fading")["style"]["opacity"] == 0.25
    assert wire.call("query", box=[[-10] * 3, [-8] * 3])["count"] == 0
    wire.call("clock", time=12)
    assert wire.call("get", id="landed")["sprites"]["position"].tolist() == [[1, 0, 0]]
    assert wire.call("get", id="fading")["style"]["opacity"] == 1


def test_the_camera_follows_the_same_sprite_after_a_restart(job, restart):
    job.place("create", "a", [(0, 0), (1, 0), (2, 0)])
    job("camera", follow={"id": "a", "index": 2})
    job("remove", id="a", indices=np.array([0]))
    assert restart().call("camera")["follow"] == {"id": "a", "index": 1}


def test_a_fit_that_no_viewer_saw_measures_texts(job, server, start_server):
    labels = {"id": "a", "sprites": {"position": np.eye(2), "text": ["WWWW\nii", "é"]}}
    calls = [("create", labels | {"style": {"size": 2}}), ("camera", {"fit": True})]
    job.settle()
    plain = server.connect()
    expected = [plain.call(method, **args) for method, args in calls][-1]
    server.kill()
    for method, args in calls:
        job(method, **args)
    viewer = start_server(*FLAGS, "--listen", server.address).connect()
    job.settle()
    assert viewer.call("camera") == expected


@pytest.mark.parametrize("removed", [{}, {"indices": np.array([1])}], ids=["object", "row"])
def test_the_camera_stays_where_dropped_steps_lost_its_sprite(job, server, removed):
    rows = np.zeros((100_000, 3))
    job.place("create", "a", rows)
    job("camera", follow={"id": "a", "index": 1})
    job.settle()
    with frozen(server):
        for step in range(20):
            job.place("update", "a", rows + step)
        job("remove", id="a", **removed)
        for _ in range(5):
            job.place("create", "b", rows)
            job("step")
    job.settle()
    camera = server.connect().call("camera")
    assert camera["target"] == [19, 19, 19] and "follow" not in camera


@pytest.mark.parametrize("is_paused", [False, True])
def test_rows_expire_by_the_viewers_clock(job, server, is_paused):
    person = server.connect()
    job.settle()
    if is_paused:
        person.call("input", type="key", key="space")
        job.settle()
    job.place("create", "a", np.zeros((5, 3)), style={"lifetime": 0.05})
    job.settle()
    time.sleep(0.1)
    job.place("append", "a", [(1, 1)])
    rows = 6 if is_paused else 1
    job.place("update", "a", [(9, 9)], indices=np.array([rows - 1]))
    job.settle()
    assert xs(person, "a") == [*[0] * (rows - 1), 9]
    if isinstance(job.client, PythonClient):
        assert len(job.client.scene["a"]) == rows


def test_a_replay_at_the_address_ends_no_job(job, server, start_server, tmp_path):
    with sc.spawn(headless=True, backend="cpu", record=tmp_path / "old.scast") as old:
        old.create("old", (0, 0))
    job.place("create", "gas", [(0, 0)])
    job.settle()
    server.kill()
    replay = start_server(*FLAGS, "--listen", server.address, "--play", tmp_path / "old.scast")
    wire = replay.connect()
    for x in count():
        job.place("update", "gas", [(x, 0)])
        with suppress(Lost):
            job("stats")
            break
    job.place("update", "gas", [(-1, 0)])
    job("step")
    job("stats")
    assert "gas" not in ids(wire)
    replay.kill()
    wire = start_server(*FLAGS, "--listen", server.address).connect()
    eventually(lambda: ids(wire) == ["gas"])
    assert xs(wire, "gas") == [-1]


@pytest.mark.parametrize("method", ["clear", "create"])
def test_what_another_client_takes_away_comes_back_in_order(job, server, method):
    other, values = server.connect(), {"value": np.ones(2, "f4")}
    job("texture", id="t", pixels=PIXEL)
    for id in "ab":
        job.place("create", id, np.zeros((2, 3)), sprites=values, style={"texture": "t"})
    job.settle()
    theirs = {"id": "a", "sprites": {"position": np.zeros((9, 3)), "value": np.ones(9)}}
    other.call(method, **(theirs if method == "create" else {}))
    for id in "ba":
        job.place("update", id, [(1, 0), (2, 0)])
        job.settle()
    assert ids(other) == ["a", "b"] and xs(other, "a") == xs(other, "b") == [1, 2]
    assert other.call("get", id="a")["style"]["texture"] == "t"


def test_an_unused_texture_and_the_following_come_back_too(job, server):
    other = server.connect()
    job("texture", id="t", pixels=PIXEL)
    job.place("create", "a", [(0, 0), (1, 0)])
    job("camera", follow={"id": "a", "index": 1})
    job.settle()
    other.call("create", id="a", sprites={"position": np.zeros((1, 3))})
    other.call("clear")
    job.place("update", "a", [(0, 0), (2, 0)])
    job.settle()
    assert other.call("camera")["follow"] == {"id": "a", "index": 1}
    other.call("update", id="a", style={"texture": "t"})


def test_a_step_is_not_restored_with_a_later_control(job, restart):
    job("step", label="before")
    job("control", id="later", type="button")
    panel = restart().call("panel")
    assert len(panel["controls"]) == 1 and (panel["timeline"] or {}).get("label") != "before"


def test_a_slider_stays_within_the_jobs_own_range(job, server):
    other = server.connect()
    if isinstance(job.client, PythonClient):
        slider = job.client.scene.slider("dt", 0, 0.01)
    else:
        job("subscribe", events=["control"])
        job("control", id="dt", type="slider", max=0.01)
    job.settle()
    other.call("control", id="dt", type="slider", max=100)
    other.call("input", type="control", id="dt", value=80)
    job.settle()
    assert other.call("panel")["controls"][0]["max"] == 0.01
    if isinstance(job.client, PythonClient):
        assert slider.value == 0
    else:
        assert not job.client.library.scast_event(job.client.client, c_double(0))


def test_another_clients_texture_serves_and_an_absent_one_is_refused(job, server, restart):
    other = server.connect()
    other.call("texture", id="theirs", pixels=PIXEL)
    job.place("create", "a", [(1, 0)], style={"texture": "theirs"})
    job.place("create", "b", [(2, 0)])
    job.settle()
    assert other.call("get", id="a")["style"]["texture"] == "theirs"
    job("remove", id="a")
    for method, args in (
        ("create", {"id": "b", "sprites": {"position": [[3, 0]]}, "style": {"texture": "absent"}}),
        ("texture", {"id": "cut", "image": b"\x89PNG" + bytes(12) + b"\0\0\0\1" * 2}),
    ):
        with pytest.raises(Refused, match=r"absent|PNG"):
            job(method, **args)
            job("sync")
    wire = restart()
    assert (ids(wire), xs(wire, "b"), wire.call("stats")["textures"]) == (["b"], [2], 0)


def test_meshes_come_back_and_another_clients_serves(job, server, restart):
    def store(call, id, side):
        call("mesh", id=id, vertices=[[0, 0], [side, 0], [0, side]], triangles=[[0, 1, 2]])

    other = server.connect()
    store(other.call, "theirs", 1)
    for id, side in (("own", 1), ("own", 9), ("gone", 1)):
        store(job, id, side)
    job.place("create", "a", [(1, 0)], style={"mesh": "theirs"})
    job.settle()
    assert other.call("get", id="a")["style"]["mesh"] == "theirs"
    job("update", id="a", style={"mesh": "own"})
    job("remove", mesh="gone")
    with pytest.raises(Refused, match="absent"):
        job("update", id="a", style={"mesh": "absent"})
        job("sync")
    wire = restart()
    assert (wire.call("get", id="a")["style"]["mesh"], wire.call("stats")["meshes"]) == ("own", 1)
    assert wire.call("query", sphere={"center": [9, 0, 0], "radius": 0.5})["count"] == 1


def test_the_cause_of_a_refused_upload_is_named(start_server, caplog):
    server = start_server(*FLAGS, "--max-memory", "8M", "--max-message", "1M")
    with sc.connect(server.address, reconnect=True) as scene:
        scene.create("a", np.zeros((500_000, 3)))
    assert "stale" in caplog.text and "not enough memory" in caplog.text


def test_an_empty_scene_stays_small_while_the_viewer_is_away(start_job):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        job = start_job(f"127.0.0.1:{unused.getsockname()[1]}")
        with memory_under(2 << 20):
            for number in range(5000):
                job.place("create", f"bullet{number}", [(0, 0)])
                job("remove", id=f"bullet{number}")
