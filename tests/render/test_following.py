"""The camera keeps to one sprite, and stays where it was when that goes, live and in a replay."""

import numpy as np
import pytest

from support.stage import SIZE_FLAGS

THREE = [[0, 0], [100, 0], [200, 0]]


def create(position=THREE, style=None, **columns):
    return "create", {"id": "p", "sprites": {"position": position, **columns}, "style": style or {}}


def update(position=None, **columns):
    return "update", {"id": "p", "sprites": columns | ({"position": position} if position else {})}


def append(position, **columns):
    return "append", {"id": "p", "sprites": {"position": position, **columns}}


def remove(*indices):
    return "remove", {"id": "p"} | ({"indices": indices} if indices else {})


def at(time):
    return "clock", {"time": time}


MOVE = update([[0, 0], [500, 0], [200, 0]])
MORTAL = create(drift=[[0, 0], [100, 0], [0, 0]], lifetime=[9, 4, 9])
MANY = create(np.column_stack([np.arange(40_000.0), np.zeros(40_000)]))
# The calls before and after row 1 is followed; the camera's x and the followed row at the end.
STORIES = {
    "an earlier row goes": (create(), [remove(0)], 100, 0),
    "a later row goes": (create(), [remove(2)], 100, 1),
    "it moves after being numbered anew": (create(), [remove(0), update([[7, 0], [8, 0]])], 7, 0),
    "its row goes": (create(), [MOVE, remove(1)], 500, None),
    "its row goes and comes back": (create(), [remove(1, 2), append([[1, 0]])], 100, None),
    "its object goes": (create(), [MOVE, remove()], 500, None),
    "its prefix goes": (create(), [MOVE, ("remove", {"prefix": ""})], 500, None),
    "its object is made again": (create(), [("clear", {}), create([[1, 0], [2, 0]])], 2, 1),
    "it is made with too few rows": (create(), [MOVE, create([[1, 0]])], 500, None),
    "a resize keeps it": (create(), [update([[1, 0], [2, 0]])], 2, 1),
    "a resize cuts it off": (create(), [MOVE, update([[1, 0]]), update(THREE)], 500, None),
    "it has no place": (create(), [MOVE, update([[0, 0], [np.nan, 0], [0, 0]])], 500, 1),
    "it expires": (MORTAL, [at(6)], 500, None),
    "the clock goes back": (MORTAL, [at(6), at(1)], 200, 1),
    "it is moved when expired": (MORTAL, [at(6), update(THREE)], 500, None),
    "an edit ends its life": (MORTAL, [at(3), update(lifetime=[9, 0, 9])], 400, None),
    "a rect is set when it has expired": (
        MORTAL,
        [at(6), ("camera", {"rect": [0, 0, 10, 10]})],
        5,
        None,
    ),
    "an append drops an earlier row": (
        create(lifetime=[1, 9, 9]),
        [at(2), append([[3, 0]], lifetime=[9])],
        100,
        0,
    ),
    "an append drops it": (
        create(lifetime=[9, 1, 9]),
        [at(2), append([[3, 0]], lifetime=[9])],
        100,
        None,
    ),
    "a ring replaces another": (create(style={"capacity": 3}), [append([[3, 0]])], 100, 1),
    "a ring replaces it": (create(style={"capacity": 3}), [append([[3, 0], [4, 0]])], 100, None),
    "a late block of many changes": (MANY, [remove(39_000), append([[3, 0]])], 1, 1),
}


def where(wire):
    camera = wire.call("camera")
    return camera["rect"][0] + 5, camera.get("follow", {}).get("index")


def tell(wire, story, pictures=False):
    first, calls, *_ = story
    wire.call("clock", time=0, rate=0)
    wire.call(first[0], **first[1])
    wire.call("camera", rect=[0, 0, 10, 10], follow={"id": "p", "index": 1})
    for method, args in calls:
        wire.call(method, **args)
        if pictures:
            wire.picture()


@pytest.mark.parametrize("pictures", [False, True])
@pytest.mark.parametrize("name", STORIES)
def test_the_camera_keeps_to_its_sprite(cpu, name, pictures):
    try:
        tell(cpu, STORIES[name], pictures)
        assert where(cpu) == STORIES[name][2:]
        camera = cpu.call("camera")
        assert cpu.call("camera", **camera) == camera
    finally:
        cpu.call("camera", follow=None)


def test_a_row_in_a_late_block_is_numbered_anew(cpu):
    cpu.call(MANY[0], **MANY[1])
    try:
        cpu.call("camera", rect=[0, 0, 10, 10], follow={"id": "p", "index": 39_500})
        cpu.call("remove", id="p", indices=[39_000, 39_900])
        assert where(cpu) == (39_500, 39_499)
    finally:
        cpu.call("camera", follow=None)


@pytest.mark.parametrize("own_camera", [False, True])
def test_a_replay_agrees(start_server, tmp_path, own_camera):
    live = start_server("--backend", "cpu", *SIZE_FLAGS, "--record", tmp_path / "run.scast")
    wire = live.connect()
    for story in STORIES.values():
        tell(wire, story)
        wire.call("step")
    live.stop()
    wire = start_server("--backend", "cpu", "--play", tmp_path / "run.scast").connect()
    if own_camera:
        wire.call("playback", step=0)
        wire.call("camera", flip_y=False)
    for step, (name, story) in reversed(list(enumerate(STORIES.items()))):
        wire.call("playback", step=step)
        assert where(wire) == story[2:], name
        assert wire.call("camera")["flip_y"] != own_camera


@pytest.mark.parametrize("automatic", [False, True])
def test_a_replay_keeps_a_camera_that_was_restored(start_server, tmp_path, automatic):
    live = start_server("--backend", "cpu", *SIZE_FLAGS, "--record", tmp_path / "run.scast")
    wire = live.connect()
    wire.call("clock", time=0, rate=0)
    wire.call("create", id="a", sprites={"position": [[0.3, 7.1, 2.9]]}, style={"lifetime": 1})
    wire.call("clock", time=2)
    wire.call("camera", position=[2, 3, 7], target=[1, 1, 1])
    history = {"automatic": automatic, "from_rect": ["flip_y"]}
    follow = {} if automatic else {"follow": {"id": "a", "index": 0}}
    wire.call("camera", fov=30, history=history, **follow)
    wire.call("create", id="far", sprites={"position": [[900, 0, 0], [0, 0, 0]]})
    seen = wire.call("camera")
    live.stop()
    wire = start_server("--backend", "cpu", *SIZE_FLAGS, "--play", tmp_path / "run.scast").connect()
    wire.call("playback", time=1e6)
    assert wire.call("camera") == seen
