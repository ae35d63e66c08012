"""For tests of `drop` and `reconnect`: a stopped server, a cap on memory, and random edits."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from support.scenes import eventually
from support.wire import pack

FLAGS = ("--backend", "cpu", "--size", "64x48")
WORDS = ["Fe", "O", "H", "Å", "Zn"]


@contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitpid(server.process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


def fill_link(scene):
    """Sends a stopped server more than its socket holds, so that later calls have to wait."""
    session = scene._context.session
    written = session._connection._wrote_at
    scene.texture("filler", np.zeros((1500, 1500, 4), np.uint8))
    eventually(lambda: session._connection._wrote_at > written)


def memory_of(pid, field):
    return int(Path(f"/proc/{pid}/status").read_text().partition(f"{field}:")[2].split()[0]) << 10


@contextmanager
def memory_under(limit):
    """A cap on how far this process grows."""
    Path("/proc/self/clear_refs").write_text("5")  # It resets the peak.
    before = memory_of("self", "VmHWM")
    yield
    assert memory_of("self", "VmHWM") - before < limit


def plain(value):
    if isinstance(value, np.ndarray):
        return (value.round(3) if value.dtype.kind == "f" else value).tolist()
    if not isinstance(value, dict):
        return value
    if value.keys() == {"codes", "names"}:
        return [value["names"][code] for code in value["codes"]]
    return {key: plain(item) for key, item in value.items()}


def snapshot(scene):
    """All that can be asked of a scene. An object with no rows has no columns to speak of."""
    states = [(name, plain(scene.get(name))) for name in scene.list()]
    for _, state in states:
        if not state["count"]:
            state["sprites"] = state["data"] = None
    return states, scene.camera(), scene.clock(), scene.screenshot().tobytes()


class RandomEdits:
    """Makes each call on all of `scenes`. The first is asked what is there, and the rest never.

    With `ages`, rows also expire, and leave rings.
    """

    def __init__(self, seed, scenes, ages):
        self.rng, self.scenes, self.ages = np.random.default_rng(seed), scenes, ages
        self.time = 0
        self.do(lambda scene: scene.clock(time=0, rate=0))
        self.do(lambda scene: scene.camera(rect=(0, 0, 64, 48)))

    def do(self, call):
        for scene in self.scenes:
            call(scene)

    def run(self, count):
        edits = [getattr(self, name) for name in dir(self) if name.startswith("edit_")]
        for _ in range(count):
            name = str(self.rng.choice(["a/0", "a/1", "b"]))
            if name in self.scenes[0]:
                self.rng.choice(edits)(name, self.scenes[0].get(name))
            else:
                self.edit_create(name, None)

    def column(self, key, count):
        rng = self.rng
        match key:
            case "position":
                return rng.integers(0, 48, (count, rng.integers(2, 4))).astype(
                    rng.choice(["f4", "i8"])
                )
            case "color":
                return rng.integers(2, 256, (count, 3)) if rng.integers(2) else np.ones((count, 4))
            case "text" | "kind":
                codes = rng.integers(0, len(WORDS), count)
                is_coded = not count or rng.integers(2)
                if key == "kind" and is_coded:
                    return {"codes": codes, "names": WORDS}
                return [WORDS[code] for code in codes]
            case "serial":
                return rng.integers(2**62, 2**63, count)
        return rng.integers(1, 5, count).astype(float)

    def columns(self, count, names):
        keys = {name: self.column(name, count) for name in names}
        data = {name: keys.pop(name) for name in ("kind", "serial", "mass") if name in keys}
        return keys | ({"data": data} if data else {})

    def some(self, names):
        return [name for name in names if self.rng.integers(3) == 0]

    def names(self, state):
        return [*state["sprites"], *state["data"]]

    def edit_create(self, name, state):
        if state and self.rng.integers(3):
            return
        optional = ["color", "size", "kind", "serial", "mass", *["lifetime"] * self.ages]
        keys = self.columns(self.rng.integers(1, 9), ["position", *self.some(optional)])
        if self.rng.integers(3) == 0:
            keys["capacity"] = int(self.rng.integers(4, 12))
        self.do(lambda scene: scene.create(name, **keys))

    def edit_whole(self, name, state):
        names = self.some(["position", "color", "size_px", "text", "kind", "serial", "mass"])
        keys = self.columns(state["count"], names)
        if state["count"]:
            self.do(lambda scene: scene.update(name, **keys))

    def edit_resize(self, name, state):
        keys = self.columns(self.rng.integers(0, 9), self.names(state))
        self.do(lambda scene: scene.update(name, **keys))

    def edit_rows(self, name, state):
        if count := state["count"]:
            start = int(self.rng.integers(count))
            rows = [start, slice(start, None), self.rng.integers(0, count, 3)][self.rng.integers(3)]
            keys = self.columns(np.arange(count)[rows].size, self.some(self.names(state)))
            self.do(lambda scene: scene[name][rows].update(**keys))

    def edit_append(self, name, state):
        keys = self.columns(self.rng.integers(1, 7), self.names(state))
        self.do(lambda scene: scene.append(name, **keys))

    edit_append_more = edit_append

    def edit_remove_rows(self, name, state):
        if state["count"] and (self.ages or state["style"]["capacity"] is None):
            rows = self.rng.integers(0, state["count"], 2)
            self.do(lambda scene: scene[name][rows].remove())

    def edit_links(self, name, state):
        pairs = self.rng.integers(0, max(state["count"], 1), (6 * bool(state["count"]), 2))
        links = [pairs, pairs, "strip", None, {"size": 2}, {"size_px": 2}][self.rng.integers(6)]
        self.do(lambda scene: scene.update(name, links=links))

    def edit_style(self, name, state):
        choices = [{"size": 3}, {"size_px": 5}, {"size": None}, {"color": "red"}, {"text": None}]
        choices += [{"data": None, "where": None}, {"transform": {"scale": self.rng.uniform(1, 2)}}]
        if self.ages:
            choices += [{"lifetime": 2}, {"lifetime": None}, {"capacity": None}, {"capacity": 5}]
        if "mass" in state["data"] and state["count"]:
            choices.append({"where": {"mass": {"min": 2}}})
        keys = self.rng.choice(choices)
        self.do(lambda scene: scene.update(name, **keys))

    def edit_batch(self, name, state):
        keys = self.columns(self.rng.integers(1, 9), self.names(state))

        def call(scene):
            with scene.batch():
                scene.update(name, **keys)
                scene.animate(name, 0, opacity=keys["position"][0, 0] / 48)
                scene.step()

        self.do(call)

    def edit_scene(self, name, state):
        shade = self.rng.uniform()
        match self.rng.integers(16):
            case 0:
                self.do(lambda scene: scene.remove(name))
            case 1:
                self.do(lambda scene: scene.remove(prefix="a/"))
            case 2:
                self.do(lambda scene: scene.clear())
            case 3 | 4:
                self.do(lambda scene: scene.view(background=(0.0, 0.0, shade)))
            case _ if self.ages:
                self.time += 0.75
                self.do(lambda scene: scene.clock(time=self.time))


def flood_with_events(wire, count=60_000):
    """Makes more `control` events than the server and the system will hold for a client."""
    name = "x" * 255
    wire.call("control", id=name, type="slider", max=count)
    moves = ({"type": "control", "id": name, "value": value + 1} for value in range(count))
    wire.send(b"".join(pack([2, "input", [move]]) for move in moves))
    wire.call("sync")
    return count
