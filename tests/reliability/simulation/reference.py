"""The plain route, which the others must agree with, and the check of a recording against it."""

import random

import numpy as np

from reliability.simulation.observation import EXTRA, Observer, difference
from reliability.simulation.program import Call
from reliability.simulation.tree import serve


def _figure_label(program):
    """A figure shows the title, the legend and the like, and is slow to draw, so one step has it.

    A recording's charts show later steps too, so only its last can be compared.
    """
    has_charts = any(call.method == "view" and call.args.get("plot") for call in program)
    return program[-1].label if has_charts else "6"


def ballast(rows, id="ballast"):
    sprites = {"position": np.zeros((rows, 3), "f4")}
    return Call("create", {"id": EXTRA + id, "sprites": sprites, "style": {"visible": False}})


class Reference:
    """A program that has gone through a plain socket, and the scene after each of its calls."""

    def __init__(self, program, folder):
        self.calls, self.scenes, self.steps = [], [None], {}
        self._figure_label = _figure_label(program)
        self.recording = folder / "plain.scast"
        server = serve(folder / "plain.log", "--record", self.recording)
        try:
            with Observer(server) as wire:
                for call in program:
                    self._send(wire, call)
        finally:
            server.stop()

    def _pictures(self, label):
        return ("picture", "figure") if label and label == self._figure_label else ("picture",)

    def _send(self, wire, call):
        if wire.ask(call)[0][0]:
            return  # An older server may refuse it, and so may any once others are left out.
        self.calls.append(call)
        self.scenes.append(wire.scene(self._pictures(call.label)))
        if call.label:
            self.steps[call.label] = self.scenes[-1]
            if len(self.steps) % 3 == 0:  # It is long enough for a keyframe to follow.
                wire.results(ballast(4000), ("remove", {"id": EXTRA + "ballast"}))

    def has_had(self, scene):
        return not scene["ids"] or any(not difference(scene, had) for had in self.scenes[1:])

    def check_replay(self, recording, seed, unchecked=()):
        """Seeks to the steps in random order. Returns their labels, and the last scene."""
        player = serve(recording.with_suffix(".played"), "--play", recording)
        try:
            with Observer(player) as wire:
                labels = self._check_steps(wire, seed, unchecked)
                wire.results(("playback", {"time": 1e6}))
                return labels, wire.scene()
        finally:
            player.kill()

    def _check_steps(self, wire, seed, unchecked):
        steps = list(range(wire.results(("playback", {}))[0]["steps"]))
        random.Random(seed).shuffle(steps)
        labels, wrong = {}, {}
        for step in steps:
            place, panel = wire.results(("playback", {"step": step}), ("panel", {}))
            label = panel["timeline"]["label"]
            if place["step"] in labels:
                continue  # The program skipped this number.
            assert label in self.steps, f"a step has the label {label!r}"
            labels[place["step"]] = label
            if label not in unchecked:
                scene = wire.scene(self._pictures(label))
                wrong[int(label)] = difference(scene, self.steps[label])
        for label in sorted(wrong):
            assert not wrong[label], f"step {label}: {wrong[label]}"
        return [labels[step] for step in sorted(labels)]


def check_recording(seed, reference):
    labels, last = reference.check_replay(reference.recording, seed)
    assert labels == list(reference.steps), f"it has the steps {labels}"
    assert not (wrong := difference(last, reference.scenes[-1])), f"at the end: {wrong}"
    return len(labels)
