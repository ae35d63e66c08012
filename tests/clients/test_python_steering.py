"""Controls, the timeline and their events."""

import queue
import threading

import pytest

import spritecast as sc
from support.long_jobs import FLAGS, frozen
from support.scenes import eventually, flat_scene


@pytest.fixture
def scene():
    with flat_scene() as scene:
        yield scene


@pytest.fixture
def person(scene):
    with sc.connect(scene.address) as person:
        yield person


def panel(person):
    return {control["id"]: control["value"] for control in person.call("panel")["controls"]}


def test_each_kind_of_control(scene, person):
    heard = queue.Queue()
    with scene.batch():
        dt = scene.slider("dt", 0.001, 0.1, value=0.01, on_change=heard.put)
    controls = [dt, scene.toggle("on"), scene.button("go"), scene.choice("map", ["a", "b"])]
    assert [control.value for control in controls] == [0.01, False, 0, "a"]
    for control, value in zip(controls, [0.05, True, None, "b"], strict=True):
        person.input("control", id=control, value=value)
    eventually(lambda: [control.value for control in controls] == [0.05, True, 1, "b"])
    assert heard.get(timeout=30) == 0.05
    dt.value = 0.1
    assert scene.control("dt", max=0.02).value == dt.value == 0.02
    controls[1].remove()
    scene.remove(control="go")
    assert panel(person) == {"dt": 0.02, "map": "b"} and heard.empty()


def test_a_bad_value_names_its_control(scene):
    dt = scene.slider("dt", 0, 1)
    for misuse in (
        lambda: scene.control("dt", value=2),
        lambda: scene.control("dt", value="high"),
        lambda: scene.control("dt", value=True),
        lambda: scene.toggle("dt", 3),
        lambda: scene.control("dt", min=3),
        lambda: scene.choice("dt", ["a"], "b"),
        lambda: setattr(dt, "value", -1),
    ):
        with pytest.raises((ValueError, TypeError, sc.Error), match="dt"):
            misuse()
    assert dt.value == 0 and panel(scene) == {"dt": 0}


def test_a_slow_handler_holds_nothing_up_and_gets_the_last_value(scene, person):
    release, heard, presses = threading.Event(), [], []
    level = scene.slider("x", 0, 500, on_change=lambda x: (release.wait(30), heard.append(x)))
    scene.button("go", on_change=presses.append)
    for value in range(1, 501):
        person.input("control", id="x", value=value)
    for _ in range(3):
        person.input("control", id="go")
        scene.sync()
    eventually(lambda: level.value == 500)
    assert not heard
    release.set()
    eventually(lambda: presses == [1, 2, 3])
    assert heard[-1] == 500 and len(heard) <= 2


def test_the_new_events(scene, person):
    heard = queue.Queue()
    scene.create("a", [(10, 10), (40, 30)], size=8, data={"id": [5, 6]})
    scene.timeline(steps=9, step=0, playing=False)
    for event in ("seek", "key_up", "select", "drag"):
        scene.on(event, heard.put)
    person.input("seek", step=4)
    assert heard.get(timeout=30) == {"step": 4, "playing": False}
    for kind in ("key", "key_up"):
        person.input(kind, key="w")
    assert heard.get(timeout=30)["key"] == "w"
    for modifiers in (["ctrl"], []):
        for kind, x, y in (("down", 10, 10), ("move", 60, 40), ("up", 60, 40)):
            person.input(kind, x=x, y=y, modifiers=modifiers)
    assert sorted(heard.get(timeout=30)["hits"][0]["indices"].tolist()) == [0, 1]
    start = heard.get(timeout=30)
    assert (start["phase"], start["hit"]["data"]) == ("start", {"id": 5})


def test_a_new_server_gets_the_controls_as_a_person_left_them(start_server):
    server = start_server(*FLAGS)
    with sc.connect(server.address, reconnect=True, drop=True) as scene:
        with frozen(server):
            dt = scene.slider("dt", 0, 1, value=0.25)
            scene.timeline(steps=9, step=2)
            assert dt.value == 0.25
        scene.input("control", id="dt", value=0.5)
        eventually(lambda: dt.value == 0.5)
        server.kill()
        eventually(lambda: not scene.connected)
        scene.toggle("late", True)
        start_server(*FLAGS, "--listen", server.address)
        eventually(lambda: scene.connected)
        assert panel(scene) == {"dt": 0.5, "late": True}
        assert scene.call("panel")["timeline"]["step"] == 2
        scene.input("control", id="dt", value=1)
        eventually(lambda: dt.value == 1)
