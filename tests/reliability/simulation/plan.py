"""What a seed stands for: a client, its calls, the faults among them, and the scene after each."""

from dataclasses import dataclass, field

import numpy as np

from reliability import model

IDS = ["a", "a/1", "a/2", "b"]
COUNTS = [1, 2, 5, 30, 9000]
TIMEOUT = 3.0  # The client's. A busy machine must never reach it by itself.
TIGHT_FLAGS = ("--max-memory", "12M", "--max-message", "1M")
BALLAST_ROWS = 200_000  # A few of these fill the kernel's buffers.


@dataclass
class Call:
    method: str
    args: dict
    after: int  # The scene's place in `Plan.scenes`.
    interrupt: int | None = None  # How far into the client's code Ctrl-C comes.

    def __repr__(self):
        sprites = {name: np.shape(rows) for name, rows in self.args.get("sprites", {}).items()}
        args = {**self.args, "sprites": sprites} if sprites else self.args
        interrupted = f" interrupted at {self.interrupt}" if self.interrupt else ""
        return f"{self.method} {args}{interrupted}"


@dataclass
class Plan:
    language: str
    drop: bool
    reconnect: bool
    tight: bool  # The server has little memory.
    disk: int | None  # The bytes that its recording may have.
    ending: str = "close"
    # A step is a Call, or a method of the job or of the world and its arguments.
    steps: list = field(default_factory=list, repr=False)
    scenes: list = field(default_factory=lambda: [{}], repr=False)


class Planner:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.scene = model.Scene()
        self.plan = Plan(
            language=self.one_of(["python", "c"]),
            drop=self.chance(0.6),
            reconnect=self.chance(0.6),
            tight=self.chance(0.25),
            disk=self.number(100, 200_000) if self.chance(0.2) else None,
        )

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def number(self, least, most):
        return int(self.random.integers(least, most + 1))

    def one_of(self, options):
        return options[self.random.integers(len(options))]

    def do(self, *step):
        self.plan.steps.append(step)

    def call(self, method, **args):
        if method == "create":
            self.scene.create(**args, style={}, transform={})
        elif method != "step":
            getattr(self.scene, method)(**args)
        scene = {
            id: {
                **{name: rows.astype("f4") for name, rows in item.columns.items()},
                "layer": item.style.get("layer", 0),
            }
            for id, item in self.scene.objects.items()
        }
        self.plan.steps.append(Call(method, args, len(self.plan.scenes)))
        self.plan.scenes.append(scene)

    def columns(self, names, count):
        # Nothing lives to the end of its lifetime.
        return {
            name: self.random.integers(9000, 9999, (count, *model.WIDTHS[name])).astype("f4")
            for name in names
        }

    def some(self, names):
        return [name for name in names if self.chance(0.5)]

    def change(self):
        id, count = self.one_of(IDS), self.one_of(COUNTS)
        target = self.scene.objects.get(id)
        kind = self.number(0, 19) if target else 0
        if kind < 2:
            names = ["position", *self.some(["value", "lifetime"])]
            return self.call("create", id=id, sprites=self.columns(names, count))
        names, part = self.some(target.columns) or ["position"], min(count, target.count)
        style = {"style": {"layer": self.number(0, 9)}}
        if kind < 6:
            sprites = self.columns([*names, *self.some(["value"])], target.count)
            self.call("update", id=id, sprites=sprites, **(style if self.chance(0.3) else {}))
        elif kind < 9:
            self.call("update", id=id, sprites=self.columns(target.columns, count))
        elif kind < 11:
            offset = self.one_of([0, target.count - part])
            self.call("update", id=id, sprites=self.columns(names, part), offset=offset)
        elif kind < 12:
            indices = self.random.permutation(target.count)[:part]
            self.call("update", id=id, sprites=self.columns(names, part), indices=indices)
        elif kind < 14:
            self.call("append", id=id, sprites=self.columns(target.columns, count))
        elif kind < 15 and "value" in target.columns:
            self.call("update", id=id, sprites={"value": None})
        elif kind < 16 and target.count > 1:
            self.call("remove", id=id, indices=np.array([self.number(0, target.count - 1)]))
        elif kind < 17:
            self.call("remove", **{self.one_of(["id", "id", "prefix"]): id})
        elif kind < 19:
            self.call("update", id=id, **style)
        else:
            self.call(self.one_of(["step", "step", "clear"]))
        return None

    def changes(self, most):
        for _ in range(self.number(1, most)):
            self.change()

    def under_load(self, *fault):
        """A fault, and then so much that a dropping client must start to drop."""
        heavy = self.plan.drop and not self.plan.tight and self.chance(0.7)
        if heavy:
            self.call("create", id="z", sprites={"position": np.zeros((BALLAST_ROWS, 3), "f4")})
        self.do(*fault)
        for step in range(1, 4 * heavy):
            position = np.full((BALLAST_ROWS - step, 3), step, "f4")
            self.call("update", id="z", sprites={"position": position})

    # ---- Faults, each with the calls that go with it ----

    def weather(self):
        self.do("set_weather", self.one_of([0, 0.002]), self.one_of([0, 20, 200]))
        self.changes(6)

    def pause(self):
        self.do("hold", self.one_of(["link", "server"]), self.random.uniform(0.01, 0.1))
        self.changes(6)

    def stall(self):
        """It lasts until the calls are made, so whatever waits, waits for the whole time-out."""
        self.under_load("hold", self.one_of(["link", "server"]), None)
        self.changes(25)
        self.do("release")

    def cut(self):
        self.do("cut_after", self.one_of([0, self.number(1, 300), self.number(1, 200_000)]))
        self.changes(8)

    def kill(self):
        self.under_load("kill")
        self.changes(20)
        self.do("start")

    def interrupt(self):
        self.do("settle", len(self.plan.scenes) - 1)
        self.change()
        self.plan.steps[-1].interrupt = self.number(1, self.one_of([30, 120]))

    def interrupt_in_stall(self):
        position = np.zeros((3 * BALLAST_ROWS, 3), "f4")
        self.call("create", id="z", sprites={"position": position[:1]})
        self.do("settle", len(self.plan.scenes) - 1)
        self.do("hold", "link", None)
        self.call("update", id="z", sprites={"position": position})
        self.plan.steps[-1].interrupt = self.number(1, 250)
        self.call("remove", id="z")

    def overfill(self):
        self.do("settle", len(self.plan.scenes) - 1)
        self.do("overfill", self.one_of(IDS))
        self.do("settle", len(self.plan.scenes) - 1)

    def abandon(self):
        self.do("settle", len(self.plan.scenes) - 1)
        self.do("abandon_picture")

    def make(self):
        plan, is_python = self.plan, self.plan.language == "python"
        faults = {
            self.weather: 2,
            self.pause: 2,
            self.stall: 3 if plan.drop else 0.3 * plan.reconnect,
            self.cut: 3 * plan.reconnect,
            self.kill: 2 * plan.reconnect,
            self.interrupt: 3 * is_python,
            self.interrupt_in_stall: 2 * (is_python and plan.drop and not plan.tight),
            self.overfill: 3 * plan.tight,
            self.abandon: 0.3 * (not plan.tight and not plan.disk),
        }
        weights = np.array(list(faults.values()))
        self.changes(8)
        for _ in range(3 * bool(plan.disk)):  # Time enough for the news of a full disk to come.
            self.do("idle", 0.11)
            self.changes(2)
        for _ in range(4):
            self.random.choice(list(faults), p=weights / weights.sum())()
        self.do("settle", len(plan.scenes) - 1)
        plan.ending = self.one_of(["close", "exit"])
        if not plan.drop and not plan.reconnect and self.chance(0.5):
            plan.ending = "loss"
            self.do("cut_after", self.number(0, 400))
        elif plan.drop:
            self.under_load("hold", "link", 0.1)
        self.changes(6)
        return plan
