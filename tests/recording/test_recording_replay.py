"""A replay shows what was seen live, wherever it is entered."""

import time

import numpy as np
import pytest
from pytest import approx

from recording.scast import file_header, parse, write_recording
from recording.scast import record as plain_record
from support.wire import RpcError


class Witness:
    """Marks steps on a live server, and keeps what each looked like."""

    def __init__(self, server):
        self.server = server
        self.wire = server.connect()
        self.seen = {}

    def step(self, look=True):
        """The clock is held while it looks, and runs between steps."""
        self.wire.call("clock", rate=0)
        step = self.wire.call("step")["step"]
        if look:
            self.seen[step] = self.wire.picture(), self.wire.call("list")
        self.wire.call("clock", rate=20)

    def check(self, play, *flags, **options):
        assert self.wire.call("sync")["errors"] == []
        self.server.stop()
        assert len({picture.tobytes() for picture, _ in self.seen.values()}) > len(self.seen) / 2
        player = play(*flags, **options)
        wire, steps = player.connect(), list(self.seen)
        for step in [*steps[::-1], *steps, *np.random.default_rng(0).permutation(steps)]:
            assert wire.call("playback", step=step)["step"] == step
            assert np.array_equal(wire.picture(), self.seen[step][0]), f"step {step}"
            assert wire.call("list") == self.seen[step][1]
        assert "warning" not in player.log()
        return player


def ballast(wire, rows=4000):
    """Makes the file long enough for keyframes, and leaves the scene as it was."""
    wire.notify("create", id="ballast", sprites={"position": np.zeros((rows, 3))})
    wire.notify("remove", id="ballast")


def test_a_lively_scene(record, play, backend):
    random = np.random.default_rng(1)
    live = Witness(record(backend=backend))
    wire = live.wire

    def rows(count):
        return random.uniform(-1, 1, (count, 3))

    def send_texture():
        pixels = random.integers(0, 256, (4, 12, 4), np.uint8)
        wire.notify("texture", id="sheet", pixels=pixels, columns=3)

    send_texture()
    wire.call("camera", position=[1, 2, 4])
    style = {"texture": "sheet", "size": 0.4, "fps": 7, "sequence": [2, 0, 1, 1], "spin": 1}
    wire.call("create", id="flames", sprites={"position": rows(9)}, style=style)
    style = {"capacity": 25, "lifetime": 4, "fade": True, "acceleration": [0, -0.1, 0]}
    wire.call("create", id="sparks", sprites={"position": []}, style=style)
    for step in range(16):
        wire.notify("append", id="sparks", sprites={"position": rows(7), "drift": rows(7) / 9})
        if step % 5 == 0:
            sprites = {"position": rows(30).astype("f4"), "value": random.random(30)}
            style = {"colormap": ["#ff0000", "#00ffff"], "size": 0.2, "shape": "sphere"}
            wire.notify(
                "create", id=step, sprites=sprites, style=style, transform={"spin": [0, 1, 0]}
            )
            wire.notify(
                "animate", id=step, duration=2, loop="pingpong", sprites={"position": rows(30)}
            )
            wire.notify("animate", id="flames", duration=3, style={"color": random.random(3)})
        if step == 7:
            send_texture()
            wire.notify("view", background="#203040", grid=True, box=[[-1] * 3, [1] * 3])
            wire.notify("remove", id="flames", indices=[0, 4])
            wire.notify("remove", id=0)
        wire.notify("update", id="flames", sprites={"position": rows(1)}, indices=[step % 7])
        ballast(wire)
        live.step()
    live.check(play, backend=backend)


def test_links_trails_texts_data_and_parts(record, play):
    random = np.random.default_rng(3)
    live = Witness(record())
    wire = live.wire

    def rows(count):
        data = {"q": random.random(count), "t": random.choice(list("abcdef"), count).tolist()}
        return {"sprites": {"position": random.uniform(-1, 1, (count, 3))}, "data": data}

    style = {"size": 0.1, "trail": 3, "color_by": "t", "capacity": 24, "repeat": [2, 1, 1]}
    wire.call("create", id="a", **rows(20), style=style, links={"pairs": [[0, 9], [8, 19]]})
    wire.call("camera", position=[1, 2, 5], follow={"id": "a", "index": 5})
    for step in range(14):
        wire.notify("update", id="a", **rows(4), offset=step)
        wire.notify("append", id="a", **rows(2))
        wire.notify("remove", id="a", indices=[step])
        wire.notify("update", id="a", style={"where": {"q": {"min": step / 40}}})
        for index in range(3):
            names = {"position": random.uniform(-1, 1, (1, 3)), "text": [f"{step}.{index}"]}
            wire.notify("create", id="names", part=[index, 3], sprites=names)
            ballast(wire, 1500)
        if step == 5:
            cell = {"origin": [-1, -1, -1], "vectors": [[2, 0, 0], [1, 2, 0], [0, 0, 2]]}
            wire.notify("view", cell=cell, clip=[[0, 1, 0, 0.5]], outline=1)
        if step == 9:
            wire.notify("camera", follow=None)
        live.step()
    wire.notify("create", id="never", part=[0, 2], **rows(1))
    live.check(play)


def test_a_large_scene_of_small_steps_stays_in_view(record, play):
    """Its automatic camera is not refitted at every step."""
    server = record()
    with server.connect() as wire:
        for id in range(300):
            wire.notify("create", id=id, sprites={"position": [[0, id / 300]]})
        for step in range(40):
            style = {"color": "#ff0000", "layer": 1}
            wire.notify("create", id="far", sprites={"position": [[2.0**step, 0]]}, style=style)
            wire.notify("step")
        wire.call("sync")
    server.stop()
    wire = play().connect()
    pictures = {}
    for step in (39, 7, 20, 21, 7, 39):
        wire.call("playback", step=step)
        picture = wire.picture()
        assert (picture[..., :3] == [255, 0, 0]).all(axis=2).any()
        assert np.array_equal(pictures.setdefault(step, picture), picture)


@pytest.mark.parametrize("every", [1, 3])
def test_the_automatic_camera_replays_whichever_frames_were_drawn_live(record, play, every):
    live = Witness(record())
    random = np.random.default_rng(2)
    for step in range(24):
        cloud = random.normal(size=(50, 3)) * 1.2 ** min(step, 36 - 2 * step)
        live.wire.call("create", id="a", sprites={"position": cloud})
        ballast(live.wire)
        live.step(look=step % every == 0)
    live.check(play)


def test_a_recording_with_no_refits_holds_its_camera_still_between_steps(play, path):
    calls = []
    for size in (1, 0.95, 0.9, 50, 48):
        calls += [(0, "create", {"id": "a", "sprites": {"position": [[-size, 0], [size, 1]]}})]
        calls += [(0, "step", {})]
    write_recording(path, calls)
    wire, distances = play().connect(), {}
    for step in (4, 2, 0, 3, 1):
        wire.call("playback", step=step)
        distances[step] = wire.call("camera")["position"][2]
    assert distances[0] == distances[1] == distances[2] < distances[3] == distances[4]


def test_what_a_person_did_live_is_replayed(record, play):
    live = Witness(record())
    live.wire.call("create", id="a", sprites={"position": np.eye(3)}, style={"size": 0.3})
    for inputs in [
        [{"type": "down", "x": 10, "y": 10}, {"type": "up", "x": 40, "y": 30}],
        [{"type": "wheel", "delta": -2}],
        [{"type": "key", "key": "x"}],
        [{"type": "key", "key": "f"}],
    ]:
        for args in inputs:
            live.wire.call("input", **args)
        live.step()
    live.check(play)


def test_the_refused_parts_of_a_batch_stay_refused(record, play):
    live = Witness(record("--max-memory", "16M"))
    dot = {"sprites": {"position": [[0, 0, 0]]}}
    too_many = {"position": np.zeros((2_000_000, 2), np.uint8)}
    calls = [
        ["update", {"id": "a", "style": {"color": "#ff0000"}}],
        ["create", {"id": "a", **dot}],
        ["create", {"id": "big", "sprites": too_many}],
        ["create", {"id": "b", **dot, "colour": 1}],
        ["update", {"id": "a", "style": {"size_px": 30}}],
    ]
    results = live.wire.call("batch", calls=calls)["results"]
    codes = [error and error["code"] for error, _ in results]
    assert codes == ["not_found", None, "limit_exceeded", "invalid_argument", None]
    live.step()
    live.check(play)


def long_run(record, path):
    """Its file is written again in format 1, whose keyframes are made when it is opened."""
    live = Witness(record())
    cloud = np.random.default_rng(3).random((20_000, 3))
    live.wire.call("camera", rect=[0, 0, 2, 1.5])
    live.wire.call("create", id="trail", sprites={"position": []}, style={"color": "#ff0000"})
    for step in range(80):
        live.wire.notify("create", id="gas", sprites={"position": cloud + step / 200})
        live.wire.notify("append", id="trail", sprites={"position": [[1.8, step / 60, 2]]})
        live.step(look=step % 13 == 0)
    live.wire.call("sync")
    size, records = parse(path.read_bytes())
    calls = (plain_record(r.moment, r.method, r.args, time=r.time) for r in records)
    path.unlink()
    path.write_bytes(file_header(size=size) + b"".join(calls))
    return live


def bytes_read(server):
    with open(f"/proc/{server.process.pid}/io") as figures:
        return int(figures.readline().removeprefix("rchar:"))


def test_seeking_in_format_1_larger_than_memory_reads_little_of_it(record, play, path, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    player = long_run(record, path).check(play, "--max-memory", "12M", env={"TMPDIR": scratch})
    assert path.stat().st_size > 3 * 12e6
    wire = player.connect()
    for step in (79, 3, 70, 69):
        before = bytes_read(player)
        wire.call("playback", step=step)
        assert bytes_read(player) - before < path.stat().st_size / 10
    assert not list(scratch.iterdir())


def test_seeking_works_with_no_room_for_keyframes(record, play, path, full_disk):
    player = long_run(record, path).check(play, preexec_fn=full_disk(1_200_000))
    assert "no room for scratch data" in player.log()


@pytest.fixture
def mover(path, play):
    """A sprite that is at x = t, in a recording of 100 s with marks at 10 s and 20 s."""
    sprites = {"position": [[0, 0, 0]], "drift": [[1, 0, 0]]}
    calls = [(0, "create", {"id": "a", "sprites": sprites}), (10, "step", {}), (20, "step", {})]
    late = [(100, "camera", {"rect": [0, 0, 9, 9]}), (100, "view", {"background": "#ff0000"})]
    write_recording(path, calls + late)
    return play().connect()


def test_seeks_clamp_and_motion_goes_on_between_calls(mover):
    assert mover.call("playback") == {
        "time": 0,
        "duration": 100,
        "step": None,
        "steps": 2,
        "rate": 0,
    }
    for args, moment, step in [
        ({"time": 14.5}, 14.5, 0),
        ({"time": 1e9}, 100, 1),
        ({"step": 0}, 10, 0),
        ({"step": 99}, 20, 1),
        ({"time": -5}, 0, None),
    ]:
        state = mover.call("playback", **args)
        assert (state["time"], state["step"]) == (moment, step)
        assert mover.call("get", id="a")["sprites"]["position"][0, 0] == approx(moment)


def test_it_plays_both_ways_and_pauses_at_the_ends(mover):
    for rate, end, step in [(2000, 100, 1), (-2000, 0, None)]:
        state = mover.call("playback", rate=rate)
        while state["rate"]:
            time.sleep(0.01)
            state = mover.call("playback")
        assert (state["time"], state["step"]) == (end, step)


def test_a_client_may_change_only_how_it_is_seen(mover):
    with pytest.raises(RpcError, match="unsupported"):
        mover.call("clear")
    mover.call("camera", rect=[500, 0, 5, 5])
    mover.call("view", background="#0000ff")
    for moment in (100, 0, 100):
        mover.call("playback", time=moment)
        assert mover.call("camera")["rect"] == [500, 0, 5, 5]
        assert mover.picture()[0, 0].tolist() == [0, 0, 255, 255]


def test_a_run_that_nobody_watched_plays_as_if_each_step_had_been_seen(record, play, start_server):
    unseen, seen = record(), start_server("--size", "160x120", "--backend", "cpu")
    witness, wire = Witness(seen), unseen.connect()
    for spread in (10, 8, 6, 2, 1.5, 9, 30, 20):
        for client in (wire, witness.wire):
            client.call("create", id="a", sprites={"position": [[0, 0], [spread, spread]]})
        wire.call("step")
        witness.step()
    unseen.stop()
    witness.check(play)


def test_a_batch_in_parts_replays_as_it_was_accepted(record, play):
    witness = Witness(record())
    wire, rng = witness.wire, np.random.default_rng(0)

    def part(name, index, **more):
        sprites = {"position": rng.normal(size=(3000, 3))}
        return {"id": name, "part": [index, 2], "sprites": sprites, **more}

    for step in range(6):
        wire.notify("create", **part("a", 0))
        wire.call("batch", part=[0, 4], calls=[["clear", {}], ["create", part("a", 1)]])
        wire.notify("create", **part("b", 0))
        wire.call("batch", part=[1, 4], calls=[["create", part("b", 1, style={"texture": "no"})]])
        wire.call("create", id="between", sprites={"position": [[0, 0]]})
        wire.call("batch", part=[2, 4], calls=[])
        wire.call("batch", part=[3, 4], calls=[["camera", {"fit": step % 2 == 0}]])
        assert [(one["id"], one["count"]) for one in wire.call("list")["objects"]] == [("a", 6000)]
        witness.step()
    wire.call("batch", part=[0, 2], calls=[["clear", {}]])
    witness.check(play)


def test_a_clients_own_follow_keeps_to_its_sprite(record, play):
    server = record()
    wire = server.connect()
    wire.call("create", id="a", sprites={"position": [[x, 0] for x in range(8)]})
    wire.call("camera", follow={"id": "a", "index": 7})
    for _ in range(7):
        wire.call("step")
        ballast(wire, 20_000)
        wire.call("remove", id="a", indices=[0])
    server.stop()
    wire = play().connect()
    first = wire.call("playback", step=0)["step"]
    wire.call("camera", follow={"id": "a", "index": 5})
    for step in (4, 1, 6, 0, 5):
        wire.call("playback", step=first + step)
        camera = wire.call("camera")
        assert camera["target"] == approx([5, 0, 0])
        assert camera.get("follow") == ({"id": "a", "index": 5 - step} if step < 6 else None)
