"""One seed: a job, a relay and a real server, and the checks that they leave the planned scene."""

import multiprocessing
import resource
import signal
import threading
import time
from contextlib import ExitStack, suppress

import numpy as np

from reliability.simulation.job import work
from reliability.simulation.plan import TIGHT_FLAGS, TIMEOUT
from reliability.simulation.relay import Relay
from support.server import Server
from support.wire import Wire, pack

FLAGS = ("--backend", "cpu", "--threads", 1, "--size", "64x64")


def scene_of(wire):
    objects = {item["id"]: wire.call("get", id=item["id"]) for item in wire.call("list")["objects"]}
    return {id: {**got["sprites"], "layer": got["style"]["layer"]} for id, got in objects.items()}


def difference(actual, expected):
    if actual.keys() != expected.keys():
        return f"the objects are {sorted(actual)}, not {sorted(expected)}"
    for id, item in expected.items():
        if actual[id].keys() != item.keys():
            return f"{id} has {sorted(actual[id])}, not {sorted(item)}"
        for key, wanted in item.items():
            if np.shape(actual[id][key]) != np.shape(wanted):
                return f"{key} of {id} has shape {np.shape(actual[id][key])}, not {wanted.shape}"
            if not np.array_equal(actual[id][key], wanted):
                return f"{key} of {id} has the wrong values"
    return None


class World:
    """The job calls its public methods."""

    def __init__(self, seed, plan, program, folder):
        self.plan, self._program, self._folder = plan, program, folder
        self.reached = 0
        self._relay = Relay(seed)
        self._running = ExitStack()
        self._starts = 0
        self._server = self._timer = None

    def _serve(self, *flags):
        self._starts += 1
        server = Server(self._program, self._folder / f"{self._starts}.log", *FLAGS, *flags)
        self._running.callback(server.kill)
        return server

    def start(self):
        self._recording = self._folder / f"{self._starts}.scast"
        self._server = self._serve("--record", self._recording, *TIGHT_FLAGS * self.plan.tight)
        if self.plan.disk:
            resource.prlimit(self._server.process.pid, resource.RLIMIT_FSIZE, (self.plan.disk,) * 2)
        self._relay.port = self._server.port

    def kill(self):
        self._relay.port = None
        assert self._server.process.poll() is None, f"the server died:\n{self._server.log()}"
        self._server.kill()

    def set_weather(self, delay, splits):
        self._relay.delay, self._relay.splits = delay, splits

    def cut_after(self, size):
        self._relay.cut_after = size

    def hold(self, what, seconds):
        self.release()
        if what == "link":
            self._relay.flowing.clear()
        else:
            self._server.process.send_signal(signal.SIGSTOP)
        if seconds:
            self._timer = threading.Timer(seconds, self.release)
            self._timer.start()

    def release(self):
        if self._timer:
            self._timer.cancel()
        self._relay.flowing.set()
        self._server.process.send_signal(signal.SIGCONT)

    def heal(self):
        self.cut_after(None)
        self.release()

    def differ(self, scene):
        with Wire(self._server.address) as wire:
            return difference(scene_of(wire), self.plan.scenes[scene])

    def count_rows(self):
        with Wire(self._server.address) as wire:
            return wire.call("stats")["sprites"]

    def abandon_picture(self):
        """Another client asks for a picture that takes many seconds, and leaves."""
        position = np.random.default_rng(0).standard_normal((10_000, 3))
        style = {"size_px": 4000, "opacity": 0.01, "blend": "additive"}
        with Wire(self._server.address, TIMEOUT) as wire:
            wire.call("create", id="slow", sprites={"position": position}, style=style)
            with Wire(self._server.address) as leaver:
                leaver.send(pack([0, 1, "screenshot", [{"size": [1280, 720]}]]))
                time.sleep(0.02)
            wire.call("remove", id="slow")
            try:
                wire.call("screenshot")
            except TimeoutError:
                raise AssertionError("an abandoned picture holds up the next") from None

    def _follow(self, library):
        """Runs the job to its end."""
        ours, theirs = multiprocessing.Pipe()
        arguments = (self.plan, theirs, self._relay.address, library)
        job = multiprocessing.get_context("fork").Process(target=work, args=arguments)
        job.start()
        self._running.callback(job.join)
        self._running.callback(job.kill)
        theirs.close()
        self._relay.start()
        with suppress(EOFError):
            while True:
                assert ours.poll(6 * TIMEOUT), "the job hangs"
                name, *arguments = ours.recv()
                assert name != "fail", arguments[0]
                if name == "reach":
                    self.reached = arguments[0]
                else:
                    ours.send(getattr(self, name)(*arguments))
        job.join()
        assert job.exitcode == 0, f"the job ended with status {job.exitcode}"

    def _is_planned(self, scene):
        return any(not difference(scene, planned) for planned in self.plan.scenes)

    def _last_scene(self):
        """A program that exits leaves its last calls with the kernel, so they may take a moment."""
        wire, deadline = self._server.connect(), time.monotonic() + TIMEOUT
        while wire.call("stats")["clients"] > 1 and time.monotonic() < deadline:
            time.sleep(0.005)
        scene = scene_of(wire)
        if self.plan.ending == "loss":
            assert self._is_planned(scene), "a cut left a scene that the job never had"
        else:
            assert not (wrong := difference(scene, self.plan.scenes[-1])), f"at the end, {wrong}"
        return scene

    def _check_recording(self, scene):
        self._server.check_exit = not self.plan.disk  # It says so if its recording is not whole.
        self._server.stop()
        assert self._server.process.returncode in (0, 1)
        player = self._serve("--play", self._recording).connect()
        player.call("playback", time=1e6)
        played = scene_of(player)
        if self._server.process.returncode == 0:
            assert not (wrong := difference(played, scene)), f"in the recording, {wrong}"
        elif not self.plan.drop and not self.plan.reconnect:
            assert self._is_planned(played), "a full disk left a scene that the job never had"

    def run(self, library):
        with self._running:
            self.start()
            self._follow(library)
            self.heal()
            self._check_recording(self._last_scene())
