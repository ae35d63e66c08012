"""What a seed stands for on a client's route: its options, and faults among a program's calls."""

from dataclasses import dataclass, field

import numpy as np

from reliability.simulation.observation import EXTRA
from reliability.simulation.program import Call
from reliability.simulation.reference import ballast

TIMEOUT = 3.0  # The client's. A busy machine must never reach it by itself.
TIGHT_FLAGS = ("--max-memory", "12M", "--max-message", "1M")
BALLAST_ROWS = 200_000  # A few of these fill the kernel's buffers.
FAULTS = 3


@dataclass
class Plan:
    language: str
    drop: bool = False
    reconnect: bool = False
    shared_memory: bool = False  # There is then no relay.
    tight: bool = False  # The server has little memory.
    disk: int | None = None  # The bytes that its recording may have.
    ending: str = "close"
    # An action is a Call, or a method of the job or of the world and its arguments.
    actions: list = field(default_factory=list, repr=False)
    # The labels of steps at which the server is bound to be behind.
    unchecked: set = field(default_factory=set, repr=False)


def plan_shared_memory(seed, reference):
    """Some steps are batches that are large enough to go in pieces, or even in parts."""
    plan, calls = Plan("python", shared_memory=True, tight=not _is_large(reference)), []
    for call in reference.calls:
        calls.append(call)
        if call.label:
            rows = {0: 25_000, 4: 25_000, 8: 100_000}.get((seed + int(call.label)) % 12)
            if rows:
                extra = [ballast(rows), Call("remove", {"prefix": EXTRA})]
                calls = [Call("batch", {"calls": [*extra, *calls]})]
            plan.actions += calls
            calls = []
    return plan


def _is_large(reference):
    return any(got["count"] > 1000 for one in reference.scenes[1:] for got in one["get"].values())


class Planner:
    """`option` is "drop", "reconnect" or None. A client with one of them may have both."""

    def __init__(self, seed, reference, language, option):
        self.random = np.random.default_rng([seed, *f"{language} {option}".encode()])
        self.reference, self.option = reference, option
        self.made = self.end = 0  # The program's calls so far, and by the end of this fault.
        both = bool(option) and self.chance(0.6)
        self.plan = Plan(
            language,
            drop=both or option == "drop",
            reconnect=both or option == "reconnect",
            tight=self.chance(0.15) and not _is_large(reference),
            disk=self.number(100, 20_000) if self.chance(0.1) else None,
        )

    def chance(self, probability):
        return bool(self.random.random() < probability)

    def number(self, least, most):
        return int(self.random.integers(least, most + 1))

    def one_of(self, options):
        return options[self.random.integers(len(options))]

    def do(self, *action):
        self.plan.actions.append(action)

    def send(self, call):
        self.plan.actions.append(call)

    def settle(self):
        self.do("settle", self.made)

    def changes(self, *, checked=True, before_steps=()):
        """The program's calls up to the end of this fault."""
        for call in self.reference.calls[self.made : self.end]:
            if call.label:
                self.plan.actions += before_steps
                self.plan.unchecked.update([] if checked else [call.label])
            self.send(call)
        self.made = self.end

    def under_load(self, odds, *fault):
        """A fault, and then so much that a dropping client must start to drop."""
        is_heavy = self.plan.drop and not self.plan.tight and self.chance(odds)
        self.do(*fault)
        self.plan.actions += [ballast(BALLAST_ROWS)] * (2 * is_heavy)
        self.changes(before_steps=[ballast(BALLAST_ROWS // 2)] * is_heavy)
        self.plan.actions += [Call("remove", {"prefix": EXTRA})] * is_heavy

    # ---- Faults, each with the calls that go with it ----

    def weather(self):
        self.do("set_weather", self.one_of([0, 0.002]), self.one_of([0, 20, 100]))
        self.changes()

    def pause(self):
        self.do("hold", self.one_of(["link", "server"]), self.random.uniform(0.01, 0.1))
        self.changes()

    def stall(self):
        """It lasts until the calls are made, so whatever waits, waits for the whole time-out."""
        what = self.one_of(["link", "link", "server"])
        self.under_load(0.6 if what == "link" else 0.1, "hold", what, None)
        self.do("release")

    def cut(self):
        self.do("cut_after", self.one_of([0, self.number(1, 300), self.number(1, 5000)]))
        self.changes()

    def restart(self):
        """The new server must show what the old one did, and go on as it would have."""
        self.settle()
        self.do("kill")
        self.do("start")
        self.settle()
        self.changes()

    def absence(self):
        self.under_load(0.1, "kill")
        self.do("start")

    def replay_at_the_address(self):
        self.settle()
        self.do("kill")
        self.do("start_player")
        self.do("meet_player")
        self.absence()

    def persons_pause(self):
        """By the clock that the job has set, all lifetimes end within a millisecond."""
        time = self.reference.scenes[self.made]["time"]
        self.settle()
        self.send(Call("clock", {"time": time, "rate": 1e4}))
        self.do("sync")
        self.do("pause_at", time)
        self.do("sync")
        self.changes()
        self.send(Call("clock", {"time": self.reference.scenes[self.made]["time"], "rate": 0}))

    def intrusion(self):
        """Another client takes the job's ids, and then clears. The job learns it from a refusal."""
        self.settle()
        self.do("take_ids")
        self.changes(checked=False)
        self.do("sync")
        objects = self.reference.scenes[self.made]["get"]
        self.do("clear" if objects else "remove_taken_ids")
        for id, got in objects.items():
            self.send(Call("update", {"id": id, "style": {"layer": got["style"]["layer"]}}))
        self.do("recover", self.made)

    def shortage(self):
        """Another client uses up the memory for a while."""
        self.settle()
        self.do("take_memory")
        self.changes(checked=False)
        self.send(ballast(70_000, "late"))
        self.do("sync")
        self.do("free_memory")
        self.do("recover", self.made, EXTRA + "late")
        self.send(Call("remove", {"id": EXTRA + "late"}))

    def interrupt(self):
        self.settle()
        # Only a call that shows at once tells whether it was made.
        scenes = self.reference.scenes[self.made : self.made + 2]
        is_visible = self.made < self.end and any(
            scenes[0][key] != scenes[1][key] for key in ("get", "picture")
        )
        if is_visible and not (call := self.reference.calls[self.made]).label:
            self.made += 1
            self.do("interrupt", call, self.number(1, self.one_of([30, 120])), self.made)
        self.changes()

    def interrupt_in_stall(self):
        self.settle()
        self.do("hold", "link", None)
        self.do("interrupt", ballast(3 * BALLAST_ROWS), self.number(1, 250), self.made)
        self.send(Call("remove", {"prefix": EXTRA}))
        self.changes()

    def overfill(self):
        self.send(ballast(1, "huge"))
        self.settle()
        self.do("overfill", ballast(1_200_000, "huge"))
        self.settle()
        self.changes()

    def abandon(self):
        self.settle()
        self.do("abandon_picture")
        self.changes()

    def _faults(self):
        plan, is_python = self.plan, self.plan.language == "python"
        both = plan.drop and plan.reconnect
        weights = {
            self.weather: 2,
            self.pause: 2,
            self.stall: 2 if plan.drop else 0.1 * plan.reconnect,
            self.cut: 3 * plan.reconnect,
            self.absence: plan.reconnect,
            self.replay_at_the_address: 0.5 * both,
            self.persons_pause: 2,
            self.intrusion: 2 * both,
            self.shortage: 5 * (plan.drop and plan.tight),
            self.interrupt: 3 * is_python,
            self.interrupt_in_stall: 0.5 * (is_python and plan.drop and not plan.tight),
            self.overfill: plan.tight,
            self.abandon: 0.05 * (not plan.tight and not plan.disk),
        }
        odds = np.array(list(weights.values()), float)
        faults = list(self.random.choice(list(weights), FAULTS, p=odds / odds.sum()))
        own = {"drop": [self.stall], "reconnect": [self.restart, self.restart, self.absence]}
        if self.option:
            faults[self.number(0, FAULTS - 1)] = self.one_of(own[self.option])
        return faults

    def make(self):
        plan, count = self.plan, len(self.reference.calls)
        # The first two calls hold the clock and set the camera.
        self.end, *ends = sorted(self.number(2, count) for _ in range(FAULTS + 1))
        self.changes()
        for _ in range(3 * bool(plan.disk)):  # Time enough for the news of a full disk to come.
            self.do("idle", 0.11)
            self.send(ballast(500))
        for fault in self._faults():
            self.end = ends.pop(0)
            fault()
        self.settle()
        plan.ending, self.end = self.one_of(["close", "exit"]), count
        if not self.option and self.chance(0.5):
            plan.ending = "loss"
            self.do("cut_after", self.number(0, 400))
        elif plan.drop and self.chance(0.2):
            self.under_load(0.5, "hold", "link", 0.1)
        self.changes()
        return plan
